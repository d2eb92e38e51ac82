"""Put a rebuilt notebook's cells in an order in which each finds the names that it uses."""

import ast
from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace

from subword._course.grading.notebook import syntax
from subword._course.grading.run.steps import TRUSTED, Step

MAX_MOVED = 100

_ASSIGNMENTS = (ast.Assign, ast.AnnAssign)

_Latest = dict[str, tuple[Step, ast.Module]]
"""For each name, the last cell to introduce it, and the statements that do."""


def in_working_order(steps: list[Step]) -> list[Step]:
    """Take the student's own order, if it leaves fewer names undefined than the source's.

    The teacher's cells never pass one another, and none passes a cell that came before it, so no
    order takes from a check anything that it rests on.
    """
    places, latest = [], -1
    for step in steps:
        latest = max(latest, step.place)
        places.append(step.place if step.place >= 0 else latest)
    theirs = [steps[index] for index in sorted(range(len(steps)), key=places.__getitem__)]
    return theirs if theirs != steps and _undefined(theirs) < _undefined(steps) else steps


def _undefined(steps: list[Step]) -> int:
    known, count = set(syntax.BUILTINS), 0
    for step in steps:
        tree = syntax.parse(step.source)
        count += len(syntax.needed(tree) - known)
        known |= syntax.bound(tree)
    return count


def with_retries(steps: list[Step]) -> list[Step]:
    """Follow each check with the added cell below it that last defines its answer, and itself.

    A student who corrects an answer in a new cell, and runs the check again, sees it pass. The two
    steps run only if the check fails, so a cell that merely plays with the name costs nothing.
    """
    done: list[Step] = []
    answered: set[str] = set()
    for index, step in enumerate(steps):
        tree = syntax.parse(step.source)
        if step.kind == "answer":
            is_first = _last_graded(done) == "check"
            answered = syntax.bound(tree) | (set() if is_first else answered)
        done.append(step)
        wanted = answered & syntax.read(tree) if step.kind == "check" else set()
        if wanted and (later := _last_to_define(wanted, steps[index + 1 :])):
            done += [replace(later, retry=step.question), replace(step, retry=step.question)]
    return done


def _last_graded(steps: list[Step]) -> str:
    return next((step.kind for step in reversed(steps) if step.kind in ("answer", "check")), "")


def _last_to_define(names: set[str], steps: list[Step]) -> Step | None:
    """Once the assignment's own cells give a name a new meaning, it is another question's."""
    found = None
    for step in steps:
        tree = syntax.parse(step.source)
        if step.kind != "added":
            names = names - syntax.bound(tree)
        elif step.place >= 0:
            plain = (n for n in tree.body if isinstance(n, (*syntax.DEFINITIONS, *_ASSIGNMENTS)))
            found = step if any(syntax.bound(node) & names for node in plain) else found
    return found


def stand_ins(step: Step, asked: Mapping[int, set[str]]) -> set[str]:
    """Return the names for which a student's cell can take the place of a blank answer.

    An import is not their work. In an answer cell, a variable is more likely that answer's own.
    """
    body = syntax.parse(step.source).body
    kinds = syntax.DEFINITIONS if step.place in asked else ast.stmt
    own = [n for n in body if isinstance(n, kinds) and not isinstance(n, syntax.IMPORTS)]
    return syntax.bound(ast.Module(own, [])) - asked.get(step.place, set())


def with_helpers(steps: list[Step], asked: Mapping[int, set[str]]) -> tuple[list[Step], list[str]]:
    """Bring forward the definitions of names that would be undefined when they are needed.

    In a live kernel, a helper works from wherever it stands. `asked` has, for the place of each
    answer, the names that its solution binds. Return the steps, and notes.
    """
    trees = [syntax.parse(step.source) for step in steps]
    for_students: _Latest = {}
    for_teachers: _Latest = {}
    for step, tree in zip(steps, trees, strict=True):
        if step.kind not in TRUSTED and not step.retry:
            for_students |= (made := {name: (step, part) for name, part in _makings(tree).items()})
            offered = stand_ins(step, asked) if step.place in asked else made.keys()
            for_teachers |= {name: made[name] for name in offered & made.keys()}
    known, done = set(syntax.BUILTINS), []
    moved: dict[str, list[str]] = defaultdict(list)
    unnoted: dict[str, list[str]] = defaultdict(list)

    def fetch(names: set[str], first: _Latest, moved: dict[str, list[str]]) -> list[Step]:
        """What a definition needs comes before it."""
        found: list[Step] = []
        waiting, seen = sorted(names & first.keys(), reverse=True), set()
        # `import *` may have defined anything.
        while waiting and "*" not in known and sum(map(len, moved.values())) < MAX_MOVED:
            if (name := waiting[-1]) in known or name not in for_students:
                waiting.pop()
                continue
            owner, part = first.get(name) or for_students[name]
            if name not in seen:
                seen.add(name)
                waiting += sorted(syntax.needed(part) - seen)
                continue
            known.add(name)
            moved[owner.name].append(f"`{name}`")
            found.append(
                replace(owner, kind="added", source=_sparing(part, known - {name}), place=-1)
            )
        return found

    start = 0
    for end in (index + 1 for index, step in enumerate(steps) if step.kind == "check"):
        stretch = list(zip(steps[start:end], trees[start:end], strict=True))
        by_the_check = set().union(*(syntax.bound(t) for step, t in stretch if not step.retry))
        for step, tree in stretch:
            needs = syntax.needed(tree)
            latest = for_teachers if step.kind in TRUSTED else for_students
            if all(isinstance(node, syntax.DEFINITIONS + syntax.IMPORTS) for node in tree.body):
                needs -= by_the_check  # A function needs its names only when it is called.
            # A retry may never run, so what it needs is not worth a note.
            done += [*fetch(needs, latest, unnoted if step.retry else moved), step]
            known.update(() if step.retry else syntax.bound(tree))
        start = end
    notes = [
        f"The code in {cell} defines {', '.join(names)}. That part was also run earlier, "
        "where it was needed."
        for cell, names in moved.items()
    ]
    return done + steps[start:], notes


def _sparing(part: ast.Module, known: set[str]) -> str:
    """Return the code with other names for its variables that would overwrite known ones."""
    part = deepcopy(part)
    statements = ast.Module([n for n in part.body if not isinstance(n, syntax.DEFINITIONS)], [])
    taken = syntax.bound(statements) & known
    for node in ast.walk(statements):
        if isinstance(node, ast.Name) and node.id in taken:
            node.id += "_"
    return syntax.unparse(part.body)


def _makings(tree: ast.Module) -> dict[str, ast.Module]:
    """For each name that a cell introduces, the statements that define it, or fill it as data."""
    found = {name: ast.Module([], []) for name in syntax.introduced(tree)}
    data: set[str] = set()
    for node in tree.body:
        names = set() if isinstance(node, ast.Delete) else syntax.bound(node) & found.keys()
        for name in names | (data & syntax.altered(ast.Module([node], []))):
            found[name].body.append(node)
        if not isinstance(getattr(node, "value", None), ast.Constant | ast.Lambda | None):
            data |= names
    return found
