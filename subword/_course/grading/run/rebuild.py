"""Rebuild a submission: the teacher's cells from the source, and the student's in among them."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, replace

from nbformat import NotebookNode

from subword._course.grading.notebook import syntax
from subword._course.grading.notebook.assignment import Assignment
from subword._course.grading.notebook.cells import (
    Question,
    answers_to,
    grade_id_of,
    is_answer,
    is_run,
    label_of,
    name_cell,
    name_cells,
    role_of,
)
from subword._course.grading.run.ordering import (
    in_working_order,
    stand_ins,
    with_helpers,
    with_retries,
)
from subword._course.grading.run.pairing import Pairing
from subword._course.grading.run.scoring import MAX_NOTES, Plan
from subword._course.grading.run.steps import Kind, Step
from subword._course.grading.run.written import MAX_TEXT, beside, for_marker, misplaced, strays

MAX_ADDED = 1000

_FENCED = re.compile(r"^```.*\n([\s\S]*?)^```", re.MULTILINE)


@dataclass(frozen=True)
class Rebuilt:
    plan: Plan
    """With the checks as they were released. No hidden test is in it."""
    texts: dict[str, str]
    notes: list[str]
    images: dict[str, dict[str, str]]
    """For each written question, as in `Answer.images`."""
    used: set[int]
    """The student's cells that make up an answer."""
    cut: list[str]
    """What did not fit into a written answer."""


def rebuild(assignment: Assignment, cells: list[NotebookNode], pairing: Pairing) -> Rebuilt:
    draft = _Draft(assignment, cells, pairing)
    for slot in range(len(assignment.released)):
        draft.fill(slot)
    notes = draft.notes
    if draft.stand_ins:
        where = "; ".join(
            f"{label} in {name_cells(found)}" for label, found in draft.stand_ins.items()
        )
        notes.append(
            f"Where an answer cell was blank or missing, other code was taken instead: {where}."
        )
    if sum(cell.cell_type == "code" for cell in cells) > MAX_ADDED + len(assignment.released):
        notes.append(f"Only the first {MAX_ADDED:,} added cells were run.")
    ordered = in_working_order(draft.steps)
    if ordered != draft.steps:
        notes.append("The answers ran in this notebook's own order, since they rest on it.")
    steps, moves = with_helpers(with_retries(ordered), draft.asked)
    notes += moves[:MAX_NOTES]

    slot_of = {grade_id_of(cell): slot for slot, cell in enumerate(assignment.released)}
    plan, texts, images, cut = Plan(steps, {}), {}, {}, []
    for question in assignment.questions:
        name, slot = question.grade_id, slot_of[question.grade_id]
        slots = [slot] if question.check is None else answers_to(assignment.released, slot)
        indices = dict.fromkeys(index for slot in slots for index in draft.used.get(slot, []))
        if question.check is None:
            parts = [draft.misplaced.get(index, cells[index]) for index in indices]
            texts[name], images[name], left_out = for_marker(parts)
            cut += [f"In {question.label}, the marker does not get {what}." for what in left_out]
        else:
            answers = [draft.answers[slot] for slot in slots if slot in draft.answers]
            plan.answers[name] = [steps.index(step) for step in answers]
            wanted = syntax.bound(syntax.parse_all(assignment.cells[s].source for s in slots))
            if again := [
                i for i in _replacing(plan, question, wanted & draft.tested) if i not in indices
            ]:
                notes.append(
                    f"The answer to {question.label} is defined again before its check, in "
                    f"{name_cells(again)}. The last version to run was checked."
                )
            texts[name] = "\n\n".join(cells[i].source for i in (*indices, *again))[:MAX_TEXT]
            if slots and not indices and not wanted & draft.definers.keys():
                plan.blank.add(name)
    used = {index for indices in draft.used.values() for index in indices}
    return Rebuilt(plan, texts, notes, images, used, cut)


def _replacing(plan: Plan, question: Question, names: set[str]) -> list[int]:
    """Find the added cells between an answer and its check that define these names again."""
    check = plan.checks_of(question)[0]
    return [
        step.place
        for step in plan.steps[max(plan.answers[question.grade_id], default=check) : check]
        if step.kind == "added" and step.place >= 0 and not step.retry
        if names & syntax.introduced(syntax.parse(step.source))
    ]


class _Draft:
    """The steps in the source's order. A slot counts the source's cells, an index the student's."""

    def __init__(self, assignment: Assignment, cells: list[NotebookNode], pairing: Pairing) -> None:
        self.assignment, self.cells, self.pairing = assignment, cells, pairing
        teachers = [cell for cell in assignment.cells if not is_answer(cell)]
        given = (cell.source for cell in teachers if is_run(cell) and role_of(cell) != "check")
        self.given = syntax.bound(syntax.parse_all(given))
        self.tested = syntax.read(syntax.parse_all(cell.source for cell in teachers))
        self.added = _place_added(assignment.released, cells, pairing)
        self.edits = {
            slot: _additions(original, assignment.cells[slot], cells, edited[-1], self.given)
            for slot, original in enumerate(assignment.released)
            if is_run(original) and not is_answer(original) and (edited := self._edited(slot))
        }
        self.asked = {
            index: syntax.bound(syntax.parse(assignment.cells[slot].source))
            for index, slot in pairing.slots.items()
            if role_of(assignment.cells[slot]) == "answer"
        }
        """For each of the student's answer cells, the names that its solution binds."""
        self.definers = self._definers()
        self.steps = list(self.added[0])
        self.notes: list[str] = []
        self.answers: dict[int, Step] = {}
        self.used: dict[int, list[int]] = {}
        """For an answer's slot, the student's cells that make up the answer."""
        self.stand_ins: dict[str, list[int]] = {}
        """For a question whose answer cell is blank, the added cells that answer it."""
        self.misplaced: dict[int, NotebookNode] = {}
        """The words that a written answer takes from a statement or from a code cell."""

    def fill(self, slot: int) -> None:
        original, copies = self.assignment.released[slot], self.pairing.copies.get(slot, [])
        if is_answer(original):
            self._fill_answer(slot, original, copies)
        elif is_run(original):
            self.steps.append(_trusted(original, slot))
            if slot in self.edits:
                self.steps.append(self.edits[slot])
            if slot in self.edits and role_of(original):
                whole, first = self.assignment.cells[slot], self._edited(slot)[0]
                self.notes += _about_edit(original, whole, self.cells[first], first)
        self.steps += self.added[slot + 1]

    def _edited(self, slot: int) -> list[int]:
        text, copies = self.assignment.released[slot].source, self.pairing.copies.get(slot, [])
        return [index for index in copies if self.cells[index].source.strip() != text.strip()]

    def _definers(self) -> dict[str, list[Step]]:
        """For each name, the student's cells that could stand in for the answer that binds it."""
        added = (step for steps in self.added.values() for step in steps)
        answers = (_step("answer", self.cells, index) for index in self.asked)
        found = defaultdict(list)
        for step in (*added, *self.edits.values(), *answers):
            for name in stand_ins(step, self.asked):
                found[name].append(step)
        return found

    def _fill_answer(self, slot: int, original: NotebookNode, copies: list[int]) -> None:
        self.used[slot] = _versions(original, self.cells, copies)
        self.notes += _about_copies(original, self.cells, copies, self.used[slot])
        if original.cell_type == "code" and (step := self._code_answer(slot, copies)):
            self.answers[slot] = step
            self.steps.append(step)
            if self.cells[step.place].cell_type != "code":
                self.notes.append(
                    f"The answer to {_label(original)} is no longer a code cell, but was run."
                )
        if role_of(original) == "written":
            self._fill_written(slot, original)
        if not copies and not self.used[slot]:
            self.notes.append(
                f"The answer cell of {_label(original)} is missing. "
                "It was deleted, or not in this release."
            )

    def _fill_written(self, slot: int, original: NotebookNode) -> None:
        where = (slot, self.assignment.released, self.cells, self.pairing)
        found = beside(*where)
        is_blank = not self.used[slot] and not found
        for index, part in misplaced(*where).items():
            # A statement can differ because it is of another release, so it is a last resort.
            if index not in found and (is_blank or index not in self.pairing.slots):
                self.misplaced[index] = part
                found.append(index)
        if is_blank:
            found += strays(*where[1:])
        self.used[slot] = sorted({*self.used[slot], *found})
        if found:
            self.notes.append(
                f"What was written in {name_cells(sorted(found))} was sent for marking with "
                f"{_label(original)}, in case it is part of that answer."
            )

    def _code_answer(self, slot: int, copies: list[int]) -> Step | None:
        if self.used[slot]:
            # Splitting a cell makes two copies, of which the first may hold a helper.
            *earlier, final = self.used[slot]
            self.steps += [_step("added", self.cells, index) for index in earlier[-MAX_ADDED:]]
            return _step("answer", self.cells, final)
        stub = _step("answer", self.cells, copies[0]) if copies else None
        solution = self.assignment.cells[slot]
        wanted = (syntax.bound(syntax.parse(solution.source)) & self.tested) - self.given
        found = {name: self.definers[name] for name in wanted & self.definers.keys()}
        if not found:
            return stub
        self.used[slot] = sorted({step.place for steps in found.values() for step in steps})
        self.stand_ins[_label(solution)] = self.used[slot]
        return _without_overwriting(stub, found, self.steps) if stub else None


def _step(kind: Kind, cells: list[NotebookNode], index: int) -> Step:
    """Of an answer cell that was turned to Markdown, the code is in its fences, if it has any."""
    cell = cells[index]
    fenced = "" if cell.cell_type == "code" else "".join(_FENCED.findall(cell.source))
    return Step(kind, fenced or cell.source, name_cell(cell, index), place=index)


def _without_overwriting(stub: Step, definers: dict[str, list[Step]], earlier: list[Step]) -> Step:
    """Take from an untouched answer cell whatever would overwrite an answer in another cell."""
    answered = {
        name
        for name, steps in definers.items()
        for step in steps
        if step in earlier or name in syntax.introduced(syntax.parse(step.source))
    }
    body = syntax.parse(stub.source).body
    return replace(stub, source=syntax.unparse(n for n in body if not syntax.bound(n) & answered))


def _trusted(original: NotebookNode, slot: int) -> Step:
    name = f"the assignment's {name_cell(original, slot)}"
    if role_of(original) == "check":
        return Step("check", original.source, name, grade_id_of(original) or "")
    return Step("given", original.source, name)


def _versions(original: NotebookNode, cells: list[NotebookNode], copies: list[int]) -> list[int]:
    """Keep the copies in which something was written, and of equal ones the last."""
    latest = {cells[index].source.strip(): index for index in copies}
    is_code = original.cell_type == "code"
    return sorted(
        index
        for text, index in latest.items()
        if text and text != original.source.strip() and (syntax.has_code(text) or not is_code)
    )


def _place_added(
    released: list[NotebookNode], cells: list[NotebookNode], pairing: Pairing
) -> dict[int, list[Step]]:
    """Say before which released cell each added one runs.

    It stays behind the cell that it followed, unless that would put it after the answer that it
    came before, as when an answer was moved together with its helper.
    """
    latest, limit = {}, len(released)
    for index in reversed(range(len(cells))):
        if index in pairing.slots and is_answer(released[pairing.slots[index]]):
            limit = pairing.slots[index]
        latest[index] = limit
    # A copy of a check that has lost its metadata is still no work of the student's.
    known = {cell.source.strip() for cell in released if role_of(cell) == "check"}
    added, count, place = defaultdict(list), 0, 0
    for index, cell in enumerate(cells):
        if (slot := pairing.slots.get(index)) is not None:
            if is_answer(released[slot]) or index == pairing.copies[slot][0]:
                place = slot + 1
        elif is_run(cell) and cell.source.strip() not in known and count < MAX_ADDED:
            added[min(place, latest[index])].append(_step("added", cells, index))
            count += 1
    return added


def _additions(
    original: NotebookNode,
    whole: NotebookNode,
    cells: list[NotebookNode],
    index: int,
    given: set[str],
) -> Step:
    """Keep what a student added to a teacher's cell: to a locked one, imports and new names."""
    ours, tests = _statements(original), _statements(whole)

    def is_kept(node: ast.stmt) -> bool:
        if (text := syntax.unparse([node])) in ours:
            return False
        if isinstance(node, syntax.IMPORTS) or role_of(original) is None:
            return True
        # A test that was edited, or a hidden one, must not run a second time.
        if role_of(original) == "check" and (not syntax.defines(node) or text in tests):
            return False
        names = syntax.bound(node)
        return bool(names) and not names & given

    new = filter(is_kept, syntax.parse(cells[index].source).body)
    return Step("added", syntax.unparse(new), name_cell(cells[index], index), place=index)


def _statements(cell: NotebookNode) -> set[str]:
    return {syntax.unparse([node]) for node in syntax.parse(cell.source).body}


def _label(original: NotebookNode) -> str:
    return label_of((grade_id_of(original) or "").removesuffix("-answer"))


def _about_copies(
    original: NotebookNode, cells: list[NotebookNode], copies: list[int], used: list[int]
) -> list[str]:
    label = _label(original)
    if len({cells[index].source.strip() for index in copies}) == 1 or not used:
        return []
    opening = f"The answer to {label} is there {len(copies)} times, and the copies differ."
    if len(used) == 1:
        return [f"{opening} The one that was filled in, cell {used[0] + 1}, was used."]
    if original.cell_type == "code":
        return [f"{opening} They ran in order, so the last, cell {used[-1] + 1}, was used."]
    return [f"{opening} All of them were used, one after another."]


def _about_edit(
    original: NotebookNode, whole: NotebookNode, cell: NotebookNode, index: int
) -> list[str]:
    if cell.source.strip() == whole.source.strip():
        return []
    what = f"The check of {_label(original)}"
    if role_of(original) != "check":
        what = f"The read-only {name_cell(cell, index)}"
    counts = "The original was run: of the changes, only imports and new names count."
    return [f"{what} differs from the assignment's. {counts}"]
