"""Put a rebuilt notebook's cells in an order in which each finds the names that it uses."""

import ast
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from subword._course.grading.notebook import syntax
from subword._course.grading.run.steps import TRUSTED, Step

MAX_MOVED = 100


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
        elif step.place >= 0 and names & syntax.introduced(own_work(tree)):
            found = step
    return found


def own_work(tree: ast.Module) -> ast.Module:
    """Leave out the imports: a library's function of the same name is not a student's answer."""
    return ast.Module([node for node in tree.body if not isinstance(node, syntax.IMPORTS)], [])


def with_helpers(steps: list[Step], asked: Mapping[int, set[str]]) -> tuple[list[Step], list[str]]:
    """Bring forward the definitions of names that would be undefined when they are needed.

    In a live kernel, a helper works from wherever it stands. `asked` has, for the place of each
    answer, the names that its solution binds. Return the steps, and notes.
    """
    trees = [syntax.parse(step.source) for step in steps]
    latest: dict[str, tuple[Step, ast.Module]] = {}
    for step, tree in zip(steps, trees, strict=True):
        if step.kind not in TRUSTED and not step.retry:
            latest |= {name: (step, part) for name, part in _makings(tree).items()}
    # One question's answer does not stand in for another's that has the same name.
    answers = {name for name, (step, _) in latest.items() if name in asked.get(step.place, ())}
    known, done = set(syntax.BUILTINS), []
    moved: dict[str, list[str]] = defaultdict(list)
    unnoted: dict[str, list[str]] = defaultdict(list)

    def fetch(names: set[str], moved: dict[str, list[str]]) -> list[Step]:
        """What a definition needs comes before it."""
        found: list[Step] = []
        waiting, seen = sorted(names, reverse=True), set()
        # `import *` may have defined anything.
        while waiting and "*" not in known and sum(map(len, moved.values())) < MAX_MOVED:
            if (name := waiting[-1]) in known or name not in latest:
                waiting.pop()
                continue
            owner, part = latest[name]
            if name not in seen:
                seen.add(name)
                waiting += sorted(syntax.needed(part) - seen)
                continue
            known.add(name)
            moved[owner.name].append(f"`{name}`")
            found.append(replace(owner, kind="added", source=syntax.unparse(part.body), place=-1))
        return found

    start = 0
    for end in (index + 1 for index, step in enumerate(steps) if step.kind == "check"):
        stretch = list(zip(steps[start:end], trees[start:end], strict=True))
        by_the_check = set().union(*(syntax.bound(t) for step, t in stretch if not step.retry))
        for step, tree in stretch:
            needs = syntax.needed(tree) - (answers if step.kind in TRUSTED else set())
            if all(isinstance(node, syntax.DEFINITIONS + syntax.IMPORTS) for node in tree.body):
                needs -= by_the_check  # A function needs its names only when it is called.
            # A retry may never run, so what it needs is not worth a note.
            done += [*fetch(needs, unnoted if step.retry else moved), step]
            known.update(() if step.retry else syntax.bound(tree))
        start = end
    notes = [
        f"The code in {cell} defines {', '.join(names)} too late, so that part was also run "
        "earlier, where it was needed."
        for cell, names in moved.items()
    ]
    return done + steps[start:], notes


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
