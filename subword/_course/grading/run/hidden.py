"""Run the hidden tests, once everything that a student will read has been gathered.

What a kernel says after it has seen a hidden test may repeat that test, so all that a student
gets from this module is a mark and a choice among sentences of our own or the teacher's.
"""

import ast
import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from subword._course.grading.notebook import syntax
from subword._course.grading.notebook.assignment import Assignment
from subword._course.grading.notebook.cells import grade_id_of, role_of
from subword._course.grading.notebook.regions import HIDDEN_TESTS, lines_in
from subword._course.grading.run.scoring import (
    Mark,
    Plan,
    explain,
    first_sentence,
    known_advice,
    shorten,
)
from subword._course.grading.run.session import Session
from subword._course.grading.run.steps import CellRun, Step

_SEED = re.compile(r"\b((?:seed|PRIVATE_SEED) *= *)(\d[\d_]*)\b")
_CAUSES = {"timeout": "ran out of time", "memory": "ran out of memory", "died": "ended the kernel"}


@dataclass(frozen=True)
class HiddenTests:
    whole: str
    """The check cell, with its hidden tests in their places."""
    alone: str
    """The hidden tests, if they are calls of the course's `check` that can be put off."""
    helpers: str
    """What the hidden tests define, which those of a later question may use."""
    advice: tuple[str, ...]
    """The teacher's words for the known mistakes of a `PrivateQuestion`."""


def hidden_tests(assignment: Assignment, secret: str) -> dict[str, HiddenTests]:
    given = syntax.parse_all(c.source for c in assignment.released if role_of(c) != "check")
    is_course = "subword.checks.check" in syntax.imported(given)
    found = {}
    for cell in assignment.cells:
        inside = lines_in(cell.source, HIDDEN_TESTS) if role_of(cell) == "check" else []
        if not inside:
            continue
        name, lines = grade_id_of(cell) or "", cell.source.split("\n")
        for index in _lines_with_seeds(cell.source).intersection(inside) if secret else ():
            lines[index] = _reseeded(lines[index], f"{secret}\n{name}")
        opening = syntax.parse("\n".join(lines[: inside[-1] + 1])).body
        # The kernel can go back only to a moment at which a visible check ran.
        after_visible = bool(opening) and opening[0].lineno - 1 not in inside
        # A value that ends the cell may be its mark, so that cell must run whole.
        ending = (n for n in syntax.parse(cell.source).body[-1:] if isinstance(n, ast.Expr))
        simple = is_course and after_visible and all(map(_is_plain_check, [*opening, *ending]))
        alone = syntax.unparse(node for node in opening if simple and node.lineno - 1 in inside)
        whole = "\n".join(lines)
        found[name] = HiddenTests(whole, alone, _helpers(whole, inside), tuple(_advice(whole)))
    return found


def _helpers(source: str, inside: list[int]) -> str:
    """A name that is bound twice is left out, since it may be taken away and then put back."""
    body = syntax.parse(source).body
    times = Counter(name for node in body for name in syntax.bound(node))
    return syntax.unparse(
        node
        for node in body
        if node.lineno - 1 in inside and syntax.defines(node)
        if {times[name] for name in syntax.bound(node)} == {1}
    )


def _advice(source: str) -> Iterator[str]:
    for node in ast.walk(syntax.parse(source)):
        match node:
            case ast.Call(ast.Attribute(attr="mistake"), [ast.Constant(str(advice))]):
                yield advice


def _lines_with_seeds(source: str) -> set[int]:
    """Any other seed is left alone, since the test may hold the result that it leads to."""
    found = set()
    for node in ast.walk(syntax.parse(source)):
        match node:
            case ast.Call(ast.Name("check") | ast.Attribute(attr="check"), keywords=keywords):
                found |= {word.lineno - 1 for word in keywords if word.arg == "seed"}
            case ast.Assign([ast.Name("PRIVATE_SEED")]):
                found.add(node.lineno - 1)
    return found


def _reseeded(line: str, secret: str) -> str:
    """Put a number that follows from the secret in place of a public one."""

    def private(match: re.Match[str]) -> str:
        digest = hashlib.sha256(f"{secret}\n{match[2]}".encode(errors="backslashreplace")).digest()
        return f"{match[1]}{int.from_bytes(digest[:4])}"

    return _SEED.sub(private, line)


def _is_plain_check(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(), ast.Name()])):
            return True
    return False


def run_hidden(
    tests: dict[str, HiddenTests],
    due: set[str],
    plan: Plan,
    session: Session,
    new_session: Callable[[list[Step]], Session],
) -> dict[str, CellRun]:
    """Run the tests that are due, given the session in which the plan has just run without them.

    The course's tests need only the answer, so they are tried in that kernel. Any other, and any
    that fails there, runs in its own place in the notebook in a second kernel.
    """
    runs: dict[str, CellRun] = {}
    steps = list(session.replay)
    for name, test in tests.items():
        if test.alone and name in due:
            run = session.run(
                Step("check", test.alone, f"the hidden test of {name}", name, recall=True)
            )
            if run.ending != "error":
                runs[name] = run
    waiting = [i for i, s in enumerate(plan.steps) if s.question in due - runs.keys()]
    for index in waiting:
        steps[index] = replace(steps[index], source=tests[plan.steps[index].question].whole)
    if not waiting:
        return runs
    steps = steps[: waiting[-1] + 1]
    helpers = {name: Step("given", test.helpers) for name, test in tests.items()}
    again = new_session([*steps, *helpers.values()])
    for index, step in enumerate(steps):
        [run] = again.run_all([step])
        if index in waiting:
            runs[step.question] = run
        if step.question in helpers and (index not in waiting or run.ending != "finished"):
            again.run(helpers[step.question])
    return runs


def mark_hidden(tests: HiddenTests, plan: Plan, visible: Mark, run: CellRun) -> Mark:
    question = visible.question
    if run.ending == "finished":
        return replace(visible, status="passed")
    if question.grade_id in plan.blank:
        return Mark(question, "not attempted")
    cause = _CAUSES.get(run.ending, "failed")
    advice = known_advice(question, run, tests.advice)
    opening = "The checks that you can see passed, but a" if visible.counted else "A"
    feedback = [visible.errors, f"{opening} hidden test {cause}.", advice]
    mistake = first_sentence(advice) or f"A hidden test {cause}"
    detail = shorten(f"The hidden test {explain(run)}")
    return Mark(question, "failed", "\n".join(filter(None, feedback)), mistake, detail=detail)
