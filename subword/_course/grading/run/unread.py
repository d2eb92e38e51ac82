"""Find what a student wrote that was neither run nor given to the marker."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from nbformat import NotebookNode

from subword._course.grading.notebook import syntax
from subword._course.grading.notebook.assignment import Assignment
from subword._course.grading.notebook.cells import (
    answers_to,
    grade_id_of,
    is_answer,
    is_run,
    name_cell,
    name_cells,
    role_of,
)
from subword._course.grading.notebook.regions import CODE_STUB
from subword._course.grading.run.pairing import Pairing
from subword._course.grading.run.scoring import MAX_NOTES, Mark, Plan
from subword._course.grading.run.steps import TRUSTED, CellRun, Step
from subword._course.grading.wording import one_line

_NOT_PYTHON = ("SyntaxError", "IndentationError", "TabError")


@dataclass(frozen=True)
class Unread:
    costly: list[str]
    """A sentence for each cell that may have cost points."""
    rest: list[str]
    has_lines: bool
    """Whether any line was passed over, and not only run to no avail."""


def unread(
    assignment: Assignment,
    cells: list[NotebookNode],
    pairing: Pairing,
    used: set[int],
    plan: Plan,
    runs: list[CellRun],
    marks: dict[str, Mark],
) -> Unread:
    """`used` holds the cells that make up the answers."""
    lines = _unread_lines(cells, pairing, used, plan, runs)
    # The cells that were run again for another question.
    again = {step.name for step in plan.steps if step.retry or step.place < 0}
    helping = {index for index in pairing.written if name_cell(cells[index], index) in again}
    costly: dict[int, str] = {}
    versions: dict[int, str] = {}
    for slot, cell in enumerate(assignment.released):
        mark = marks.get(grade_id_of(cell) or "")
        if mark is None or mark.status in ("passed", "hidden"):
            continue
        within = [index for index in lines if pairing.questions.get(index) == slot]
        if role_of(cell) == "given":  # A task is marked from the notebook itself.
            lines = {index: lines[index] for index in lines if index not in within}
            continue
        label = mark.question.label
        for index in within:
            costly[index] = f"In question {label}, {_quoted(index, lines[index])}"
        for index, sentence in (
            *_other_versions(assignment, slot, label, cells, pairing, plan, runs),
            *_beside_blank(mark, slot, cells, pairing, used | helping),
        ):
            versions.setdefault(index, sentence)
    costly |= versions
    rest = {i: "W" + _quoted(i, lines[i])[1:] for i in lines if i not in costly}
    return Unread(_in_order(costly), _in_order(rest), bool(lines))


def _quoted(index: int, lines: list[str]) -> str:
    text = one_line(" ".join(lines), 80)
    return f'what was written in cell {index + 1} was neither run nor sent for marking: "{text}"'


def _in_order(sentences: dict[int, str]) -> list[str]:
    indices = sorted(sentences)
    more = [f"More was passed over in {name_cells(indices[MAX_NOTES:])}."]
    return [sentences[index] for index in indices[:MAX_NOTES]] + more * (len(indices) > MAX_NOTES)


def _unread_lines(
    cells: list[NotebookNode],
    pairing: Pairing,
    used: set[int],
    plan: Plan,
    runs: list[CellRun],
) -> dict[int, list[str]]:
    ran = {
        step.name: step.source
        for step, run in zip(plan.steps, runs, strict=True)
        if step.kind not in TRUSTED and syntax.has_code(step.source)
        if run.ending != "skipped" and (run.ename not in _NOT_PYTHON or run.reached)
    }
    found = {}
    for index, lines in pairing.written.items():
        source = cells[index].source
        code = ran.get(name_cell(cells[index], index), "")
        if index in used or code == source:
            continue
        # Of what is added to one of the teacher's cells, only some statements run.
        kept = {syntax.unparse([node]) for node in syntax.parse(code).body}
        all_lines = source.split("\n")
        run_lines = {
            line
            for node in (syntax.parse(source).body if kept else [])
            if syntax.unparse([node]) in kept
            for line in all_lines[node.lineno - 1 : node.end_lineno]
        }
        if left := [line for line in lines if line not in run_lines]:
            found[index] = left
    return found


def _beside_blank(
    mark: Mark, slot: int, cells: list[NotebookNode], pairing: Pairing, used: set[int]
) -> Iterator[tuple[int, str]]:
    """In a question that counts as not attempted, find the code that may be an attempt."""
    label = mark.question.label
    for index, lines in pairing.written.items():
        is_here = pairing.questions.get(index) == slot and cells[index].cell_type == "code"
        if not is_here or mark.status != "not attempted":
            continue
        source = cells[index].source
        if (
            is_answer(cells[index])
            and CODE_STUB[-1] in source
            and syntax.has_code("\n".join(lines))
        ):
            yield index, f"Cell {index + 1} has work on {label}, but stops at `{CODE_STUB[-1]}`."
        elif index not in pairing.slots.keys() | used and any(
            isinstance(node, ast.FunctionDef) for node in syntax.parse(source).body
        ):
            yield index, f"{label} has no answer, but cell {index + 1} beside it has a function."


def _other_versions(
    assignment: Assignment,
    slot: int,
    label: str,
    cells: list[NotebookNode],
    pairing: Pairing,
    plan: Plan,
    runs: list[CellRun],
) -> Iterator[tuple[int, str]]:
    """Find the cells that define what a check rests on, unless that is plain from the answer."""
    check, slots = assignment.cells[slot], answers_to(assignment.released, slot)
    if role_of(check) != "check":
        return
    right = syntax.parse_all(assignment.cells[answer].source for answer in slots)
    end = next(i for i, step in enumerate(plan.steps) if step.question == grade_id_of(check))
    read = syntax.read(syntax.parse(check.source))
    tested = syntax.bound(right) & read
    bound = syntax.bound(syntax.parse_all(step.source for step in plan.steps[:end]))
    binds = {index: syntax.bound(syntax.parse(cells[index].source)) for index in pairing.written}
    for name in [*sorted(tested), *sorted(_resting_on(read, plan.steps[:end]) - tested)]:
        # By its text, since the cell may be Markdown, a comment or faulty Python.
        word = re.escape(name)
        defines = re.compile(
            rf"\b(?:def|class) +{word}\b|^#* ?{word}(\[.*\])? *=(?!=)", re.MULTILINE
        )
        before = [
            (step, step.kind == "answer" or run.ending == "finished")
            for step, run in zip(plan.steps[:end], runs, strict=False)
            if step.kind not in TRUSTED and defines.search(step.source)
        ]
        counted = [step for step, counts in before if counts] or [step for step, _ in before]
        stopped = {step.place for step, counts in before if not counts}
        got = counted[-1] if counted else Step("added", "")
        # The assignment may itself use the name again, in another question.
        reuses = {s for s, cell in enumerate(assignment.cells) if defines.search(cell.source)}
        replaced = {step.place for step in counted if step.kind == "answer" != got.kind}
        if replaced and reuses and got.place >= 0:
            yield got.place, f"Cell {got.place + 1} redefines `{name}`, and {label} ran with that."
        for index in pairing.written.keys() - replaced:
            cell, place = cells[index], pairing.slots.get(index)
            # Each answer may have a helper of its own by that name.
            is_another_questions = place in reuses - {*slots} or (
                is_answer(cell) and name not in tested
            )
            if is_another_questions or name_cell(cell, index) == got.name:
                continue
            if name not in bound and name in binds[index] and is_run(cell):
                told = f"defines `{name}`, but {label} ran without it"
            elif not defines.search(cell.source):
                continue
            elif not is_run(cell):
                kind = "a demonstration" if cell.cell_type == "code" else "not a code cell"
                told = f"has `{name}`, but is {kind}, so {label} ran without it"
            elif index in stopped:
                told = f"has a version of `{name}`, which {label} uses, but ended in an error"
            else:
                told = f"has a version of `{name}` that {label} did not get"
            yield index, f"Cell {index + 1} {told}."


def _resting_on(names: set[str], steps: list[Step]) -> set[str]:
    """Return these names and all on which they rest, directly or not, but for the teacher's."""
    own = syntax.parse_all(step.source for step in steps if step.kind not in TRUSTED)
    given = syntax.bound(syntax.parse_all(step.source for step in steps if step.kind in TRUSTED))
    definitions = {name: node for node in own.body for name in syntax.bound(node)}
    not_theirs = (given | syntax.BUILTINS) - definitions.keys()
    found = set(names)
    while waiting := (found & definitions.keys()):
        found.update(*(syntax.needed(ast.Module([definitions.pop(n)], [])) for n in waiting))
    return found - not_theirs
