"""The sheet on which a teacher marks written answers, and the merging of those marks.

A spreadsheet rewrites names: it drops leading zeros, sees dates, and loses the letters that its
encoding lacks. So each row ends in a key, which it leaves alone. The key stands for the student,
the question, the answer that the row showed, and whether the row was written with a mark.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from nbformat import NotebookNode

from subword._course.grading.notebook.assignment import Assignment
from subword._course.grading.notebook.cells import grade_id_of, role_of
from subword._course.grading.results import Answer, Result, Submission
from subword._course.grading.sheets import read_sheet
from subword._course.grading.wording import number, one_line
from subword._support.errors import SubwordError

NAME, PAGE = "written.csv", "written.html"
COLUMNS = ("student", "question", "mark", "max", "comment", "note", "answer", "rubric", "key")
MAX_CELL = 16_000  # Excel's limit is 32,767, and it counts an emoji twice.
MAX_FAULTS = 5
CHANGED = "Answer changed since marking. Look again, then change the mark or delete this note."
TASK = "(This is a task, which is marked from the notebook itself.)"

_KEY = re.compile(r"k([0-9a-f]{20})-([0-9a-f]{8})-(new|marked|changed)")
_FOOTER = re.compile(r"((grand )?totals?|sum|mean|average)?:?", re.IGNORECASE)
_WIDE = str.maketrans("０１２３４５６７８９．，", "0123456789.,")  # From an East Asian keyboard.
_NUMBER = re.compile(r"[0-9]+[.,]?[0-9]*|[.,][0-9]+")


@dataclass(frozen=True)
class Entry:
    """One student's answer to one written question, and what the teacher made of it."""

    student: str
    question: str
    file: str = ""
    answer: str = ""
    """The latest that could be read. Empty if the question was left unanswered."""
    mark: str = ""
    """As it was typed, because a spreadsheet that wants "2,5" reads "2.5" as a date."""
    comment: str = ""
    marked: str = ""
    """The fingerprint of the answer that the mark was given to."""
    extra: dict[str, str] = field(default_factory=dict)
    """Cells in columns that the teacher added."""

    @property
    def points(self) -> float | None:
        return float(self.mark.replace(",", ".")) if self.mark else None

    @property
    def changed(self) -> bool:
        return bool(self.mark) and self.marked != _fingerprint(self.answer)

    @property
    def worked_on(self) -> bool:
        return bool(self.mark or self.comment or self.extra)


Entries = dict[str, Entry]
"""By `entry_id`."""


def entry_id(student: str, question: str) -> str:
    return _hash(student)[:12] + _hash(question)[:8]


def maxima_of(assignment: Assignment) -> dict[str, float]:
    return {q.grade_id: q.points for q in assignment.questions if q.check is None}


def current_entries(assignment: Assignment, rows: Iterable[tuple[Submission, Result]]) -> Entries:
    """Make an unmarked entry for each student and written question."""
    entries, questions = {}, maxima_of(assignment)
    released = {grade_id_of(cell): cell for cell in assignment.released}
    for submission, result in rows:
        texts = {a.grade_id: _text(a, released.get(a.grade_id)) for a in result.answers}
        for question in questions:
            entry = Entry(submission.student, question, submission.file, texts.get(question, ""))
            entries[entry_id(submission.student, question)] = entry
    return entries


def read_marks(path: Path, assignment: Assignment, known: Entries) -> Entries:
    """Return `known`, updated with what the teacher has typed. A deleted row changes nothing."""
    rows = read_sheet(path, expected=COLUMNS) if path.exists() else []
    if rows:
        _require_columns(path, rows[0])
    typed: Entries = {}
    faults = []
    maxima, class_list = maxima_of(assignment), _by_name(known)
    for row in rows:
        try:
            identity = _identify(row, known, class_list)
            entry = _edited(row, known.get(identity))
            if entry is None:
                continue
            check_mark(entry.mark, maxima.get(entry.question))
            earlier_row = typed.setdefault(identity, entry)
            if (earlier_row.points, earlier_row.comment) != (entry.points, entry.comment):
                raise SubwordError("appears twice, marked differently. Delete one of the two.")
        except SubwordError as error:
            student, question = (one_line(row.get(name, ""), 60) for name in COLUMNS[:2])
            faults.append(f'The row for student "{student}", question "{question}", {error}')
    if faults:
        more = f" And {len(faults) - MAX_FAULTS} more." if len(faults) > MAX_FAULTS else ""
        raise SubwordError(f"{path}: {' '.join(faults[:MAX_FAULTS])}{more}")
    return known | typed


def carry_over(
    earlier: Entries,
    current: Entries,
    rows: Iterable[tuple[Submission, Result]],
    earlier_names: Mapping[str, list[str]],
) -> Entries:
    """Put the teacher's work on today's answers, and keep whatever has no place among them."""
    readable = {submission.student for submission, result in rows if result.status == "graded"}
    left = {key: old for key, old in earlier.items() if key not in current and old.worked_on}
    # Adding a roster can rename a student. The same answer in the same file is still theirs.
    renamed = {(e.file, e.question, e.answer): key for key, e in left.items() if e.file}
    entries = {}
    for key, new in current.items():
        old = earlier.get(key, new)
        keys = [entry_id(name, new.question) for name in earlier_names.get(new.student, [])]
        for was in [*keys, renamed.get((new.file, new.question, new.answer), "")]:
            if not old.worked_on and was in left:
                old = left.pop(was)
        if new.student not in readable and old.worked_on:
            new = replace(new, file=old.file, answer=old.answer)
        entries[key] = replace(old, student=new.student, file=new.file, answer=new.answer)
    return entries | left


def sheet_rows(
    assignment: Assignment, entries: Entries, rows: Sequence[tuple[Submission, Result]]
) -> list[list[object]]:
    """Lay the entries out by question, so that a marker keeps one rubric in mind at a time."""
    maxima = maxima_of(assignment)
    order = {question: place for place, question in enumerate(maxima)}
    rubrics = {question: _compact(rubric(assignment, question)) for question in maxima}
    statuses = {submission.student: result.status for submission, result in rows}
    groups = {submission.student: submission.group for submission, _ in rows}
    unread = {submission.student for submission, result in rows if result.unread}
    told = {submission.student for submission, result in rows if submission.told and result.answers}
    added = list(dict.fromkeys(name for entry in entries.values() for name in entry.extra))
    table: list[list[object]] = [[*COLUMNS, *added]]
    for key, entry in sorted(entries.items(), key=lambda e: order.get(e[1].question, len(order))):
        maximum = maxima.get(entry.question)
        state = "changed" if entry.changed else "marked" if entry.mark or entry.comment else "new"
        note = _note(entry, maximum, statuses.get(entry.student), groups.get(entry.student, ""))
        if state == "new" and entry.student in (unread if entry.answer else unread | told):
            note = f"{note} Not all that they handed in was used: see their page.".strip()
        table.append(
            [
                entry.student,
                entry.question,
                entry.mark,
                "" if maximum is None else number(maximum),
                entry.comment,
                note,
                _truncate(entry.answer, "The whole answer is on the student's feedback page."),
                rubrics.get(entry.question, "") if entry.answer else "",
                f"k{key}-{_fingerprint(entry.answer)}-{state}",
                *(entry.extra.get(name, "") for name in added),
            ]
        )
    return table


def _text(answer: Answer, released: NotebookNode | None) -> str:
    """What there is to mark. A task has no cell to answer in, but must not pass for unanswered."""
    if released is not None and role_of(released) == "given":
        return TASK
    untouched = released is not None and answer.text.split() == released.source.split()
    return "" if untouched or answer.verdict == "not attempted" else answer.text.strip()


def rubric(assignment: Assignment, question: str) -> str:
    """The question as students saw it, which often says what earns each point, and its answer."""
    asked = [
        before.source
        for before, cell in pairwise(assignment.released)
        if grade_id_of(cell) == question
        and before.cell_type == "markdown"
        and role_of(before) in (None, "given")
    ]
    if model := assignment.rubrics.get(question):
        asked.append(f"Model answer: {model}")
    return "\n\n".join(asked)


def _compact(rubric: str) -> str:
    """Blank lines and the rules of tables would only make every row taller."""
    lines = [line for line in rubric.split("\n") if line.strip("|-: ")]
    return _truncate("\n".join(lines), "The rest is in the source.")


def _note(entry: Entry, maximum: float | None, status: str | None, group: str) -> str:
    if maximum is None:
        return "Kept, but not counted: the source has no such written question."
    if status is None:
        return "Kept, but not counted: no such student is in the class."
    if (entry.points or 0) > maximum:
        return "Kept, but not counted: the mark is above the maximum."
    if entry.changed:
        return CHANGED
    if status != "graded":
        outcome = "This is their earlier answer." if entry.answer else "Nothing to mark."
        return f"Submission: {status}. {outcome}"
    if not entry.answer and not entry.mark:
        return "Not answered: 0 unless you give a mark."
    picture = f"It has an image: see {PAGE}." if "attachment:" in entry.answer else ""
    shared = f"Group {group}: a mark counts for each member who has none." if group else ""
    return f"{picture} {shared}".strip()


def _truncate(text: str, elsewhere: str) -> str:
    return text if len(text) <= MAX_CELL else f"{text[:MAX_CELL]}\n[Cut here. {elsewhere}]"


def _require_columns(path: Path, row: Mapping[str, str]) -> None:
    for name in ("mark",) if "key" in row else ("student", "question", "mark"):
        if name not in row:
            raise SubwordError(f'{path} has no column headed "{name}". Put that heading back.')


def _by_name(known: Entries) -> dict[tuple[str, str], list[str]]:
    found: dict[tuple[str, str], list[str]] = {}
    for key, entry in known.items():
        found.setdefault((normalized(entry.student), normalized(entry.question)), []).append(key)
    return found


def _identify(
    row: Mapping[str, str], known: Entries, by_name: Mapping[tuple[str, str], list[str]]
) -> str:
    """Find the entry that a row is about: by its key, or failing that by its names."""
    student, question = row.get("student", ""), row.get("question", "")
    alike = by_name.get((normalized(student), normalized(question)), [])
    exact = entry_id(student, question)
    if not _has_work(row):
        return key[1] if (key := _key(row)) else exact
    if key := _key(row):
        if exact in known and key[1] not in alike:
            raise SubwordError(
                "has the key of another row, as happens when only some columns are sorted. "
                "If its mark is right for this student and question, empty its key."
            )
        return key[1]
    if not (student and question):
        raise SubwordError("does not say whose mark it is. Fill in the student and the question.")
    # "7" may be itself, or what a spreadsheet has left of "007".
    if len(alike) > 1 and (exact not in known or re.fullmatch("[1-9][0-9]*", student)):
        names = " or ".join(f'"{one_line(known[key].student, 60)}"' for key in alike)
        raise SubwordError(f"has no key, and could be {names}. Put its key back.")
    return alike[0] if len(alike) == 1 else exact


def _edited(row: Mapping[str, str], old: Entry | None) -> Entry | None:
    """Return the entry as the row has it, or None if the teacher has not touched the row."""
    key = _key(row)
    state = key[3] if key else "new"
    # A row that was always blank may be from an older copy of the sheet, or a second marker's.
    if not _has_work(row) and (state == "new" or old is None):
        return None
    old = old or Entry(row.get("student", ""), row.get("question", ""), "", row.get("answer", ""))
    mark = row["mark"].translate(_WIDE) or (old.mark if state == "new" else "")
    comment = row.get("comment", old.comment) or (old.comment if state == "new" else "")
    check_mark(mark, None)
    new = replace(
        old,
        mark=mark,
        comment=old.comment if _is_lossy_copy(comment, old.comment) else comment,
        extra=_extra_cells(row) or (old.extra if state == "new" else {}),
    )
    if state == "changed" and row.get("note") != "" and old.points in (None, new.points):
        return new
    if state != "changed" and old.points == new.points:
        return new
    return replace(new, marked=key[2] if key else _fingerprint(old.answer))


def check_mark(mark: str, maximum: float | None, words_under: str = "comment") -> None:
    if not mark:
        return
    complaint = f'has the mark "{one_line(mark, 30)}"'
    if not _NUMBER.fullmatch(mark):
        raise SubwordError(
            f"{complaint}. Type a number, 0 or more, and put any words under {words_under}."
        )
    if maximum is None:
        return
    if float(mark.replace(",", ".")) > maximum:
        raise SubwordError(f"{complaint}, above the maximum of {number(maximum)}. Lower it.")
    if re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3}", mark) and (
        int(re.sub("[.,]", "", mark)) <= maximum
    ):
        raise SubwordError(
            f"{complaint}, which can be read two ways. Do not separate the thousands."
        )


def _is_lossy_copy(text: str, original: str) -> bool:
    """Whether `text` is `original` as saved in an encoding that puts "?" for what it lacks."""
    lossy = original.encode("cp1252", "replace").decode("cp1252")
    # Some programs put two for an emoji.
    return lossy != original and re.sub(r"\?+", "?", text) == re.sub(r"\?+", "?", lossy)


def _key(row: Mapping[str, str]) -> re.Match[str] | None:
    return _KEY.fullmatch(row.get("key", "").lower())


def _extra_cells(row: Mapping[str, str]) -> dict[str, str]:
    return {name: cell for name, cell in row.items() if cell and name not in COLUMNS}


def _has_work(row: Mapping[str, str]) -> bool:
    about = _key(row) or row.get("question") or row.get("answer")
    if not about and _FOOTER.fullmatch(row.get("student", "")):
        return False
    return bool(row["mark"] or row.get("comment") or _extra_cells(row))


def normalized(name: str) -> str:
    """What a spreadsheet leaves unchanged of a name.

    >>> normalized("'007"), normalized("Student  A")
    ('7', 'student a')
    """
    name = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).lstrip("'")
    return name.lstrip("+0") if re.fullmatch(r"\+?[0-9]+", name) else name


def _fingerprint(answer: str) -> str:
    return _hash(" ".join(answer.split()))[:8]


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
