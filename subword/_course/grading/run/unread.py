"""Find what a student wrote that was neither run nor given to the marker."""

import ast
import re
from collections.abc import Iterator

from nbformat import NotebookNode

from subword._course.grading.notebook import syntax
from subword._course.grading.notebook.assignment import Assignment
from subword._course.grading.notebook.cells import (
    answers_to,
    grade_id_of,
    name_cell,
    name_cells,
    role_of,
)
from subword._course.grading.run.pairing import Pairing
from subword._course.grading.run.rebuild import Rebuilt
from subword._course.grading.run.scoring import MAX_NOTES, Mark, Plan
from subword._course.grading.run.steps import TRUSTED, CellRun, Step
from subword._course.grading.wording import one_line

_NOT_PYTHON = ("SyntaxError", "IndentationError", "TabError")


def unread(
    assignment: Assignment,
    cells: list[NotebookNode],
    pairing: Pairing,
    rebuilt: Rebuilt,
    plan: Plan,
    runs: list[CellRun],
    marks: dict[str, Mark],
) -> tuple[list[str], list[str]]:
    """Return a sentence for each cell that may have cost points, and one for each of the rest."""
    used, texts = rebuilt.used, rebuilt.texts
    lines = _unread_lines(cells, pairing, used, plan, runs)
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
            *_beside_blank(mark, slot, cells, pairing, used),
        ):
            versions.setdefault(index, sentence)
    # What stands above the first question is more likely a name than an answer.
    elsewhere = [i for i in lines if i in pairing.questions or not pairing.questions]
    blank = [
        m.question.label for name, m in marks.items() if m.status == "written" and not texts[name]
    ]
    if blank and elsewhere:
        index = max(elsewhere, key=lambda index: len("".join(lines[index])))
        costly[index] = f"{blank[0]} has no answer, but {_quoted(index, lines[index])}"
    costly |= versions
    rest = {i: "W" + _quoted(i, lines[i])[1:] for i in lines if i not in costly}
    return _in_order(costly), _in_order(rest)


def _quoted(index: int, lines: list[str]) -> str:
    text = one_line(" ".join(lines), 80)
    return f'what was written in cell {index + 1} was neither run nor marked: "{text}"'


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
    """Find the functions that stand beside a blank answer, perhaps under another name."""
    label = mark.question.label
    for index in sorted(pairing.written.keys() - pairing.slots.keys() - used):
        code = syntax.parse(cells[index].source if cells[index].cell_type == "code" else "")
        is_beside_blank = mark.status == "not attempted" and pairing.questions.get(index) == slot
        if is_beside_blank and any(isinstance(node, ast.FunctionDef) for node in code.body):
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
    """Find the cells that define what a check rests on, but for the version that it got."""
    check, slots = assignment.cells[slot], answers_to(assignment.released, slot)
    if role_of(check) != "check":
        return
    right = syntax.parse_all(assignment.cells[answer].source for answer in slots)
    end = next(i for i, step in enumerate(plan.steps) if step.question == grade_id_of(check))
    tested = syntax.bound(right) & syntax.read(syntax.parse(check.source))
    bound = syntax.bound(syntax.parse_all(step.source for step in plan.steps[:end]))
    for name in [*sorted(tested), *sorted(_helpers_of(tested, plan.steps[:end]))]:
        # By its text, since the cell may be Markdown, a comment or faulty Python.
        word = re.escape(name)
        defines = re.compile(rf"\b(?:def|class) +{word}\b|^#* ?{word} *=(?!=)", re.MULTILINE)
        before = [
            (step.kind == "answer" or run.ending == "finished", step.name)
            for step, run in zip(plan.steps[:end], runs, strict=False)
            if step.kind not in TRUSTED and defines.search(step.source)
        ]
        got = next((cell for counts, cell in reversed(before) if counts), "")
        # The assignment may itself use the name again, in another question.
        reuses = {s for s, cell in enumerate(assignment.cells) if defines.search(cell.source)}
        told = f"has another version of `{name}` than the one that was marked in {label}"
        if is_lacking := name not in bound:
            told = f"defines `{name}`, but {label} ran without it"
        for index in pairing.written:
            if name not in tested and index in pairing.slots:
                continue  # Each answer may have a helper of its own by that name.
            source = cells[index].source
            is_late = is_lacking and name in syntax.bound(syntax.parse(source))
            is_other = name_cell(cells[index], index) != got and (is_late or defines.search(source))
            if is_other and pairing.slots.get(index) not in reuses - {*slots}:
                yield index, f"Cell {index + 1} {told}."


def _helpers_of(names: set[str], steps: list[Step]) -> set[str]:
    """Return the other names on which these rest, directly or not, but for the teacher's."""
    own = syntax.parse_all(step.source for step in steps if step.kind not in TRUSTED)
    given = syntax.bound(syntax.parse_all(step.source for step in steps if step.kind in TRUSTED))
    definitions = {name: node for node in own.body for name in syntax.bound(node)}
    not_theirs = (given | syntax.BUILTINS) - definitions.keys()
    found: set[str] = set()
    while waiting := ((names | found) & definitions.keys()):
        found.update(*(syntax.needed(ast.Module([definitions.pop(n)], [])) for n in waiting))
    return found - names - not_theirs
