"""Find which of a submission's cells stand for which cells of the release."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile

from nbformat import NotebookNode

from subword._course.grading.notebook import syntax
from subword._course.grading.notebook.assignment import Assignment, title_of
from subword._course.grading.notebook.cells import (
    grade_id_of,
    has_points,
    is_answer,
    nbgrader_of,
    role_of,
)

# A copy of some of the lessons has other links.
_LINK = re.compile(r"\]\([^()\s]*\.(?:ipynb|md)(?:#[^()\s]*)?\)")


@dataclass(frozen=True)
class Pairing:
    slots: dict[int, int]
    """For a cell of the submission, the released cell that it is a copy of."""
    copies: dict[int, list[int]]
    """For a released cell, its copies in the submission."""
    written: dict[int, list[str]]
    """For each cell that has any, the lines that the student wrote and the release has not."""
    questions: dict[int, int]
    """For each cell from the first question on, the released cell with that question's points."""


def pair_up(released: list[NotebookNode], cells: list[NotebookNode]) -> Pairing:
    """Go by grade_id, then by cell ID, then by text, and last by a cell's neighbours."""
    by_name = {grade_id_of(cell): slot for slot, cell in enumerate(released) if grade_id_of(cell)}
    slots = {}
    for index, cell in enumerate(cells):
        name = nbgrader_of(cell).get("grade_id")
        if isinstance(name, str) and name in by_name:
            slots[index] = by_name[name]
    # Some editors drop metadata, some renumber the IDs, and formats before 4.5 have none.
    for key in (
        lambda cell: (cell.id, cell.source.strip()),
        lambda cell: cell.source.strip(),
        lambda cell: None if cell.id.isdigit() and len(cell.id) < 5 else cell.id,
    ):
        taken = set(slots.values())
        vacant = defaultdict(list)
        for slot, cell in enumerate(released):
            if slot not in taken:
                vacant[cell.cell_type, key(cell)].append(slot)
        for index, cell in enumerate(cells):
            found = vacant[cell.cell_type, key(cell)] if key(cell) else []
            # Stubs are all alike, so their text does not say whose they are.
            if (
                index not in slots
                and found
                and not (len(found) > 1 and is_answer(released[found[0]]))
            ):
                slots[index] = found.pop(0)
    # The teacher's cells come first, since an answer is looked for between them.
    for slot in sorted(range(len(released)), key=lambda slot: is_answer(released[slot])):
        if slot not in slots.values():
            slots |= dict.fromkeys(_in_the_gap(slot, released, cells, slots), slot)
    copies = defaultdict(list)
    for index in sorted(slots):
        copies[slots[index]].append(index)
    written, questions = _written(released, cells, slots), _questions(released, cells, slots)
    return Pairing(slots, dict(copies), written, questions)


def _written(
    released: list[NotebookNode], cells: list[NotebookNode], slots: dict[int, int]
) -> dict[int, list[str]]:
    known = {_plain(line) for cell in released for line in cell.source.split("\n")} | {""}
    found = {}
    for index, cell in enumerate(cells):
        lines = [line for line in cell.source.split("\n") if _plain(line) not in known]
        if lines and index in slots and released[slots[index]].cell_type != "code":
            lines = _without_rewordings(lines, cell, released[slots[index]])
        if lines:
            found[index] = lines
    return found


def _plain(line: str) -> str:
    return " ".join(_LINK.sub("]", line).split())


def _without_rewordings(lines: list[str], cell: NotebookNode, original: NotebookNode) -> list[str]:
    """A line that is mostly one that has gone is the teacher's, from another release.

    Of a line that was only added to at its end, the addition is the student's.
    """
    kept = set(map(_plain, cell.source.split("\n")))
    gone = [line.split() for line in map(_plain, original.source.split("\n")) if line not in kept]

    def is_rewording(words: list[str]) -> bool:
        alike = [old for old in gone if 2 * sum(map(set(old).__contains__, words)) > len(words)]
        return bool(alike) and not any(_is_within(old, words) for old in alike)

    def addition(line: str) -> str:
        starts = (old for old in original.source.split("\n") if old and _plain(old) not in kept)
        return line.removeprefix(next(filter(line.startswith, starts), ""))

    return [addition(line) for line in lines if not is_rewording(_plain(line).split())]


def _is_within(part: list[str], whole: list[str]) -> bool:
    """Whether the words are all there in order, so that the line was only added to."""
    rest = iter(whole)
    return all(any(other.startswith(word) for other in rest) for word in part)


def _questions(
    released: list[NotebookNode], cells: list[NotebookNode], slots: dict[int, int]
) -> dict[int, int]:
    """A question ends at the cell with its points, or at the teacher's code that follows that.

    Added cells go with what they follow.
    """
    graded = [slot for slot, cell in enumerate(released) if has_points(cell)]
    ends = [slot + sum(1 for _ in takewhile(_trails, released[slot + 1 :])) for slot in graded]
    first = next(s for s, cell in enumerate(released) if is_answer(cell) or has_points(cell))
    found, slot = {}, -1
    for index in range(len(cells)):
        slot = slots.get(index, slot)
        if slot >= max(first - 1, 0):
            found[index] = graded[min(bisect_left(ends, slot), len(graded) - 1)]
    return found


def _trails(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and not is_answer(cell) and not has_points(cell)


def _in_the_gap(
    slot: int, released: list[NotebookNode], cells: list[NotebookNode], slots: dict[int, int]
) -> list[int]:
    """Find the cell that stands where a lost cell stood, if there is one."""
    start = next((index + 1 for index in sorted(slots) if slots[index] == slot - 1), None)
    if start is None:
        return []
    end = min((index for index in slots if index >= start), default=len(cells))
    gap = [
        index
        for index in range(start, end)
        if cells[index].cell_type == released[slot].cell_type and cells[index].source.strip()
    ]
    if not is_answer(released[slot]):  # One of the teacher's that was edited still opens alike.
        opening = _opening(released[slot])
        return [index for index in gap if _opening(cells[index]) == opening][:1]
    if released[slot].cell_type != "code":
        return gap[:1]
    wanted = syntax.bound(syntax.parse(released[slot].source))
    binds = {index: syntax.bound(syntax.parse(cells[index].source)) for index in gap}
    if wanted:
        return [index for index in gap if wanted & binds[index]][-1:]
    return [index for index in gap if binds[index]][:1] or gap[:1]


def _opening(cell: NotebookNode) -> str:
    """The first line, as far as any bracket: a heading, or the name of a function."""
    return re.split(r"[(\n]", cell.source.strip())[0]


def is_lesson(cells: list[NotebookNode]) -> bool:
    """A lesson shares its file name with its set, so it is easily handed in by mistake."""
    if any(map(role_of, cells)) or not re.match(r"\d+\. ", title_of(cells)):
        return False
    return "subword.labs" in syntax.imported(syntax.parse_all(cell.source for cell in cells))


def is_same_assignment(assignment: Assignment, cells: list[NotebookNode]) -> bool:
    """Two assignments can share grade_ids such as `q1` and a set-up cell, so ask for more."""
    texts = {cell.source.strip() for cell in cells}
    checks = [q.check.strip() for q in assignment.questions if q.check and syntax.has_code(q.check)]
    names = {grade_id_of(c) for c in assignment.released if role_of(c) not in (None, "given")}
    labelled = any(grade_id_of(cell) in names for cell in cells)
    title = title_of(cells)
    if any(check in texts for check in checks) or (
        labelled and title and title == title_of(assignment.released)
    ):
        return True
    if is_lesson(cells):
        return False  # It may define a function that the set asks for, which is no student's work.
    has_checks = any(role_of(cell) == "check" for cell in cells)
    if has_checks and not labelled and title != title_of(assignment.released):
        return False  # Another assignment, though it may ask for functions of the same names.
    right = syntax.parse_all(c.source for c in assignment.cells if is_answer(c))
    tested = syntax.parse_all(c.source for c in assignment.cells if role_of(c) == "check")
    wanted = syntax.bound(right) & syntax.read(tested)
    defined = wanted & syntax.bound(syntax.parse_all(c.source for c in cells))
    if labelled and not (title and title_of(assignment.released)):
        return bool(defined) or not wanted or not has_checks
    return 2 * len(defined) > len(wanted) or (labelled and bool(defined))
