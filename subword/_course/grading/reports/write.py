"""Write everything that `subword grade` leaves in its output folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from subword._course.grading import worksheet
from subword._course.grading.notebook.assignment import Assignment
from subword._course.grading.reports import (
    canvas,
    export,
    feedback,
    lateness,
    ledger,
    moodle,
    outputs,
    overrides,
    people,
    summary,
    written,
)
from subword._course.grading.reports.class_report import class_report, markers_page
from subword._course.grading.reports.gradebook import Student, add_up, gradebook_rows
from subword._course.grading.results import Result, Submission
from subword._course.grading.sheets import NoHeader, read_sheet, sheet_bytes
from subword._course.grading.wording import list_briefly, one_line
from subword._support.errors import SubwordError

GRADEBOOK, SHEET, REPORT = "gradebook.csv", written.NAME, "report.html"


def check_folder(out: Path, assignment: Assignment) -> None:
    """Refuse, before any grading, a folder that `write_reports` would refuse after it."""
    overrides.parse(_read_folder(out, assignment, {}).overrides, assignment)


def write_reports(
    out: Path,
    assignment: Assignment,
    rows: Sequence[tuple[Submission, Result]],
    *,
    isolated: bool,
    warnings: Sequence[str] = (),
) -> list[str]:
    """Merge the teacher's marks, write every report, and return a summary for the terminal."""
    before = _read_folder(out, assignment, written.current_entries(assignment, rows))
    rules = overrides.parse(before.overrides, assignment)
    rows = people.keep_names(rows, before.people)
    earlier = people.earlier_names(rows, before.people)
    rows = overrides.pair_up(rules, rows, overrides.Names(rows, earlier, before.people))
    assigned, gone = overrides.assign(rules, rows, overrides.Names(rows, earlier, before.people))
    late = lateness.judge([one for one, _ in rows], assigned, rules)
    current = written.current_entries(assignment, rows)
    entries = written.carry_over(before.entries, current, rows, earlier)
    pages = feedback.page_names(out, list(assigned))
    students = add_up(assignment, rows, entries, pages, assigned, late)

    sheets = {GRADEBOOK: sheet_bytes(gradebook_rows(assignment, students))}
    if entries or (out / SHEET).exists():
        sheets = {SHEET: sheet_bytes(written.sheet_rows(assignment, entries, rows))} | sheets
    exported = _export(assignment, students)
    sheets |= exported.files
    after = replace(
        ledger.new_ledger(assignment),
        entries=entries,
        people=people.people_of(rows, before.people),
        overrides=before.overrides,
    )
    _write_sheets(out, sheets, before, after)
    feedback.write_feedback(out, assignment, students)
    files = [GRADEBOOK, overrides.NAME, *(name for name in sheets if name != GRADEBOOK)]
    if current and not outputs.is_foreign(out / written.PAGE):
        outputs.write_page(out, out / written.PAGE, markers_page(assignment, students))
        files.insert(files.index(SHEET), written.PAGE)
    report = class_report(
        assignment,
        students,
        isolated=isolated,
        warnings=warnings,
        files=files,
        remarks=exported.remarks,
    )
    outputs.write_page(out, out / REPORT, report)

    uncounted = [entry for key, entry in entries.items() if key not in current]
    return [
        *summary.of_class(students),
        *summary.of_overrides(students, gone),
        *summary.of_marking(out, students, uncounted),
        *exported.remarks,
        f"Wrote {GRADEBOOK}, {REPORT} and {feedback.FOLDER}/ in {out}.",
    ]


def _export(assignment: Assignment, students: Sequence[Student]) -> export.Export:
    listed = [(s, row) for s in students if (row := s.submission.listed) and row.system]
    # A 0 or a blank would be imported as a mark, so a student whose mark is unknown gets no row.
    known = [
        (s, row)
        for s, row in listed
        if s.final is not None and (s.overridden or not s.submission.uncertain)
    ]
    if not known:
        headings = {heading for s in students for heading in s.submission.details}
        advice = {
            "Canvas ID": "For a canvas.csv to import, give Canvas's gradebook export as --roster.",
            "Moodle number": "For a moodle.csv to import, give Moodle's grading worksheet as "
            f"--roster. Download it with your language set to {worksheet.LANGUAGES}.",
        }
        return export.Export({}, [advice[h] for h in advice if h in headings and not listed])
    system = known[0][1].system
    made = (canvas.export if system == "Canvas" else moodle.export)(assignment, known)
    sent = {student.name for student, _ in known}
    if left_out := [student.name for student in students if student.name not in sent]:
        made.remarks.append(
            f"Nothing goes to {system} for {list_briefly(left_out)}, as there is no certain mark "
            "or no certain row on the roster."
        )
    if any(student.waiting for student, _ in known):
        made.remarks.append("Do not import yet: written answers that wait for a mark count as 0.")
    return made


def _write_sheets(
    out: Path, sheets: dict[str, bytes], before: ledger.Ledger, after: ledger.Ledger
) -> None:
    digests = {name: outputs.digest(content) for name, content in sheets.items()}
    # The marks are safe in the ledger before the sheet that they came from is touched.
    outputs.write(out / ledger.NAME, replace(after, digests=digests).to_json().encode())
    for name, content in sheets.items():
        outputs.write_sheet(out / name, content, before.digests.get(name))
    for name in (before.digests.keys() & export.NAMES) - sheets.keys():
        outputs.remove_sheet(out / name, before.digests[name])
    if not (out / overrides.NAME).exists():
        outputs.write(out / overrides.NAME, sheet_bytes([overrides.COLUMNS, *after.overrides]))
    if after.overrides:
        outputs.back_up(out / overrides.NAME)


def _read_folder(out: Path, assignment: Assignment, current: written.Entries) -> ledger.Ledger:
    """Return what the folder remembers, with the marks that have been typed since."""
    for folder in (out, out / feedback.FOLDER, out / outputs.BACKUPS):
        if folder.exists() and not folder.is_dir():
            raise SubwordError(f"{folder} is a file, where a folder must go. Choose another --out.")
    now, before = ledger.new_ledger(assignment), ledger.read_ledger(out)
    if before and not before.same_assignment(now):
        raise SubwordError(
            f'{out} holds the results of another assignment, "{one_line(before.title, 80)}" '
            f"({one_line(before.name, 80)}). Choose another --out. If this is the same assignment "
            f"under a new name, copy {SHEET} and {overrides.NAME} into the new folder to keep "
            "its marks."
        )
    for name in (SHEET, GRADEBOOK, REPORT, *export.NAMES):
        outputs.require_replaceable(out / name)
    if outputs.is_foreign(out / REPORT):
        raise SubwordError(
            f"{out / REPORT} was not written by `subword grade`. Move it, or choose another --out."
        )
    if before is None:
        _require_same_questions(out, assignment)
        before = now
    entries = written.read_marks(out / SHEET, assignment, current | before.entries)
    if (out / overrides.NAME).exists():
        before = replace(before, overrides=overrides.read_cells(out / overrides.NAME))
    return replace(
        before, entries=entries, people=before.people or people.people_in(out / GRADEBOOK)
    )


def _require_same_questions(out: Path, assignment: Assignment) -> None:
    """With no ledger, only the sheets themselves can say what they are about."""
    ids = {question.grade_id for question in assignment.questions}
    for name, expected in ((GRADEBOOK, ["max_score", *ids]), (SHEET, list(written.COLUMNS))):
        if not (out / name).exists():
            continue
        try:
            rows = read_sheet(out / name, expected=expected)
        except NoHeader:
            if name == SHEET:
                raise
            rows = [{}]
        if name == GRADEBOOK:
            ours = all("max_score" in row and ids & row.keys() for row in rows)
        else:
            named = {row["question"] for row in rows if row.get("question")}
            ours = not named or bool(named & ids)
        if not ours:
            raise SubwordError(
                f"{out / name} has none of the questions of {assignment.name}, so it belongs to "
                "another assignment. Choose another --out."
            )
