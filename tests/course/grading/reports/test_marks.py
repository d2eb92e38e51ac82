"""A teacher's marks reach the gradebook, and nothing loses them."""

import re
from pathlib import Path

import pytest

from subword import SubwordError
from subword._course.grading.notebook.assignment import read_assignment
from subword._course.grading.notebook.cells import Question
from subword._course.grading.reports.write import check_folder, write_reports
from subword._course.grading.results import Answer, Result
from tests.course.grading.making import SOLUTIONS, cell
from tests.course.grading.reports.reporting import Folder, assignment, graded, rows_of, ungraded

A, B = graded("student-a"), graded("student-b", why="For a reason.")


@pytest.fixture
def out(tmp_path):
    return Folder(tmp_path / "out")


@pytest.fixture(params=["typed", "merged"])
def marked(out, request):
    """With one mark in the sheet, either just typed or already taken in by a run."""
    out.grade(A, B)
    out.fill("student-a", mark="2.5", comment="Good.\nSay more.")
    if request.param == "merged":
        out.grade(A, B)
    return out


def refused(out, message, source=None):
    before, source = out.files(), source or assignment()
    with pytest.raises(SubwordError, match=message):
        check_folder(out.path, source)
    with pytest.raises(SubwordError, match=message):
        write_reports(out.path, source, [A, B], isolated=True)
    assert out.files() == before


def test_the_sheet_is_ordered_by_question_and_shows_the_rubric(out):
    summary = out.grade(A, graded("student-b", why=""), ungraded("student-c", "missing"))
    assert [(r["question"], r["student"][-1], r["answer"], r["max"]) for r in out.sheet] == [
        ("why", "a", "Because.", "3"),
        ("why", "b", "", "3"),
        ("why", "c", "", "3"),
        ("how", "a", "Like so.", "4"),
        ("how", "b", "Like so.", "4"),
        ("how", "c", "", "4"),
    ]
    assert out.row("student-b", "how")["rubric"] == "Model answer: RUBRIC for how"
    assert {r["mark"] + r["comment"] for r in out.sheet} == {""}
    assert [row["why"] for row in out.book.values()] == ["", "0", "0"]
    assert "3 written answers wait" in summary


def test_the_rubric_of_a_course_question_has_its_points_and_its_model_answer(out):
    source = read_assignment(SOLUTIONS / "02-one-merge.ipynb")
    skipped = [Answer(f"q2-{n}", "not attempted") for n in range(1, 6)]
    answers = *skipped, Answer("q2-6", "written", text="It does.")
    out.grade((A[0], Result("graded", answers=answers)), source=source)
    (row,) = out.sheet
    assert "| 1 | says in what sense the colleague is right |" in row["rubric"]
    assert "Model answer: You are right that tied pairs" in row["rubric"]


def test_a_task_waits_for_its_mark_and_an_untouched_cell_does_not(out):
    released = [cell("given", "why", "Draw it."), cell("written", "how", "YOUR ANSWER HERE")]
    row = graded("student-a", why="", how="YOUR ANSWER HERE\n")
    out.grade(row, source=assignment(released=released))
    assert (out.book["student-a"]["why"], out.book["student-a"]["how"]) == ("", "0")


def test_marks_merge_and_a_further_run_changes_nothing(marked):
    summary = marked.grade(A, B)
    assert (marked.book["student-a"]["why"], marked.book["student-a"]["score"]) == ("2.5", "5")
    assert marked.book["student-b"]["why"] == ""
    assert "Marked 2.5 / 3 Your teacher's comment Good. Say more." in marked.page("student-a").text
    assert "1 written mark is in" in summary
    assert "3 written answers wait" in summary
    before = marked.files()
    marked.grade(A, B)
    assert marked.files() == before


def test_zero_is_a_mark_and_an_unanswered_question_can_be_given_one(out):
    rows = A, graded("student-b", why="")
    out.grade(*rows)
    out.fill("student-a", mark="0")
    out.fill("student-b", mark="1")
    out.grade(*rows)
    assert [row["why"] for row in out.book.values()] == ["0", "1"]


def test_a_sheet_saved_by_a_spreadsheet_gives_each_student_their_own_mark(out):
    worn = {
        "007": "7",
        "7": "7",
        "123456789012345678": "1,23457E+17",
        "1-2": "01. Feb",
        "学生甲": "???",
        "学生乙": "???",
        "=student": "=student",
        "student é": "'student é",
    }
    rows = [graded(name, why='One; "two",\nthree 😀\n' * 3000) for name in worn]
    out.grade(*rows)
    sheet = out.sheet
    assert max(len(row["answer"].encode("utf-16-le")) // 2 for row in sheet) <= 32_767
    for n, (row, name) in enumerate(zip(sheet, worn.values(), strict=False)):
        row.update(student=name, mark=f"1,{n + 1}", comment=f"- é {n}\n- b", answer="cut")
    out.save(sheet[::-1], delimiter=";", encoding="cp1252")
    for _ in range(2):
        assert "another look" not in out.grade(*rows)
        assert [row["why"] for row in out.book.values()] == [f"1.{n}" for n in range(1, 9)]
        assert "comment - é 1 - b" in out.page("7").text
    assert out.row("007")["mark"] == "1,1"


def test_wide_digits_are_read_and_a_total_is_not_a_mark(out):
    out.grade(A)
    out.fill("student-a", mark="２．５")
    out.save([*out.sheet, {"student": "Total", "mark": "9"}, {"mark": "=SUM(C2:C3)"}])
    assert "not counted" not in out.grade(A)
    assert out.book["student-a"]["why"] == "2.5"
    out.save([*out.sheet, {"student": "student-a", "mark": "1"}])
    refused(out, "Fill in the student and the question")


def test_a_comment_is_not_worn_down_by_a_later_save(out):
    out.grade(A)
    out.fill("student-a", mark="1", comment="Use ▁ here?")
    out.grade(A)
    out.save(out.sheet, encoding="cp1252")
    out.grade(A)
    assert out.row("student-a")["comment"] == "Use ▁ here?"


def test_a_sheet_without_keys_is_matched_by_name(out):
    rows = graded("007"), graded("=student"), A
    out.grade(*rows)
    names = ("7", "'=student", "Student-A", "nobody")
    out.save([{"Student": name, "Question": "why", "Mark": n} for n, name in enumerate(names)])
    summary = out.grade(*rows)
    assert [row["why"] for row in out.book.values()] == ["0", "1", "2"]
    assert "nobody (why)" in summary
    assert out.row("nobody")["mark"] == "3"


def test_a_name_that_could_be_two_students_is_not_guessed(out):
    out.grade(graded("007"), graded("7"))
    out.save([{"student": "7", "question": "why", "mark": "1"}])
    refused(out, 'could be "007" or "7"')


@pytest.mark.parametrize(
    "meanwhile",
    [[B], [ungraded("student-a", "corrupt"), B], [ungraded("student-a", "not graded")], []],
)
def test_a_mark_outlasts_its_students_absence(marked, meanwhile):
    for _ in range(2):
        marked.grade(*meanwhile)
        row = marked.row("student-a")
        assert (row["mark"], row["answer"]) == ("2.5", "Because.")
    assert "another look" not in marked.grade(A, B)
    assert marked.book["student-a"]["why"] == "2.5"


def test_a_mark_outlasts_its_questions_absence(marked):
    questions = [q for q in assignment().questions if q.check]
    assert "student-a (why)" in marked.grade(A, B, source=assignment(questions=questions))
    assert marked.book["student-a"]["score"] == "2.5"
    assert [row["mark"] for row in marked.sheet] == ["2.5"]
    marked.grade(A, B)
    assert marked.book["student-a"]["score"] == "5"


def test_a_mark_follows_a_student_whom_the_roster_renames(marked):
    summary = marked.grade(graded("A, Student", file="student-a.ipynb"), graded("student-c"))
    assert [row["why"] for row in marked.book.values()] == ["2.5", ""]
    assert "not counted" not in summary


def test_two_markers_copies_and_deleted_rows_lose_nothing(out):
    out.grade(A, B)
    second_copy = out.sheet
    out.fill("student-a", mark="1", marker="first")
    out.grade(A, B)
    second_copy[1]["mark"] = "2"
    out.save(second_copy)
    out.grade(A, B)
    out.save(out.sheet[2:])
    out.grade(A, B)
    (out.path / "written.csv").unlink()
    out.grade(A, B)
    assert [row["why"] for row in out.book.values()] == ["1", "2"]
    assert out.row("student-a")["marker"] == "first"


def test_a_mark_can_be_changed_or_taken_back_and_each_edited_sheet_is_kept(out):
    out.grade(A)
    for mark in ("1", "2", ""):
        out.fill("student-a", mark=mark)
        out.grade(A)
        assert out.book["student-a"]["why"] == mark
    copies = sorted((out.path / "backups").iterdir())
    assert [rows_of(copy)[0]["mark"] for copy in copies] == ["1", "2", ""]


@pytest.mark.parametrize("look", [{"note": ""}, {"mark": "3"}])
def test_a_changed_answer_keeps_its_mark_and_asks_for_a_look_until_it_gets_one(marked, look):
    again = graded("student-a", why="On second thoughts.")
    for _ in range(2):
        assert "1 answer needs another look" in marked.grade(again, B)
        assert marked.book["student-a"]["why"] == "2.5"
        assert "changed after it was marked" in marked.book["student-a"]["notes"]
        assert marked.row("student-a")["answer"] == "On second thoughts."
        assert "earlier version" in marked.page("student-a").text
    marked.fill("student-a", **look)
    for _ in range(2):
        assert "another look" not in marked.grade(again, B)
        assert marked.book["student-a"]["why"] == look.get("mark", "2.5")


def test_the_sheet_alone_carries_its_marks_to_a_new_folder(marked, tmp_path):
    new = Folder(tmp_path)
    (tmp_path / "written.csv").write_bytes((marked.path / "written.csv").read_bytes())
    assert "another look" not in new.grade(A, B)
    assert new.book["student-a"]["why"] == "2.5"


def test_a_bad_mark_names_its_row(out):
    out.grade(A, B)
    for mark in ("3.01", "3,5", "-1", "two", "nan", "inf", "1e0", "2/3", "02. Mai", "1.2.3", "=2"):
        out.fill("student-b", mark=mark)
        refused(out, f'student "student-b", question "why", has the mark "{re.escape(mark)}"')


def test_a_lowered_maximum_is_an_error_and_never_counts_too_much(marked):
    lower = assignment(questions=[Question("add", 2, "pass"), Question("why", 2, None)])
    refused(marked, "above the maximum of 2", lower)
    marked.grade(A, B)
    (marked.path / "written.csv").unlink()
    marked.grade(A, B, source=lower)
    assert (marked.book["student-a"]["why"], marked.row("student-a")["mark"]) == ("", "2.5")


def test_a_mark_that_could_be_thousands_is_not_guessed(out):
    large = assignment(questions=[Question("why", 2000, None)])
    out.grade(A, source=large)
    out.fill("student-a", mark="1,500")
    refused(out, "two ways", large)


def test_rows_that_contradict_each_other_are_refused(marked):
    first, second, *rest = marked.sheet
    marked.save([first, second, *rest, first | {"mark": "1"}])
    refused(marked, "appears twice")
    marked.save([first | {"key": second["key"]}, second | {"key": first["key"]}, *rest])
    refused(marked, "key of another row")


def test_an_unreadable_sheet_is_refused_and_left_alone(marked):
    sheet = marked.path / "written.csv"
    good = sheet.read_bytes()
    for content in (b"", b"PK\x03\x04\0", good.replace(b",mark,", b",grade,"), good + b'a,why,"1'):
        sheet.write_bytes(content)
        refused(marked, "written.csv")


def test_a_damaged_ledger_is_refused_with_a_mend_that_works(marked):
    ledger = marked.path / ".marks.json"
    good = ledger.read_bytes()
    for content in (good[:50], b"[]", good.replace(b'"mark": ""', b'"mark": "x"')):
        ledger.write_bytes(content)
        refused(marked, "damaged. Move it")
    ledger.unlink()
    marked.grade(A, B)
    assert marked.book["student-a"]["why"] == "2.5"


def test_another_assignments_folder_is_refused(marked):
    others = {"questions": [Question("other", 1, None)]}
    refused(marked, "another assignment", assignment(**others))
    refused(marked, "another assignment", assignment(name="next.ipynb", title="Products"))
    refused(marked, "another assignment", assignment(title="Products", statements={}))
    for name in (".marks.json", "gradebook.csv"):
        (marked.path / name).unlink()
        refused(marked, "another assignment", assignment(**others))


@pytest.mark.parametrize("edit", [{"name": "new.ipynb"}, {"title": "New"}, {"statements": {}}])
def test_an_edited_source_is_the_same_assignment(marked, edit):
    marked.grade(A, B, source=assignment(**edit))
    assert marked.book["student-a"]["why"] == "2.5"


@pytest.mark.parametrize("name", ["written.csv", "gradebook.csv"])
def test_a_sheet_that_is_open_in_excel_loses_nothing(marked, monkeypatch, name):
    """Windows lets such a file be read, but neither written nor replaced."""
    real_open, real_replace = Path.open, Path.replace

    def locked_open(path, mode="r", *args, **kwargs):
        if path.name == name and mode not in ("r", "rb"):
            raise PermissionError(13, "Permission denied")
        return real_open(path, mode, *args, **kwargs)

    def locked_replace(path, target):
        if target.name == name:
            raise PermissionError(13, "Access is denied")
        return real_replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked_replace)
        with pytest.raises(SubwordError, match=f"{name}: it is open in another program"):
            marked.grade(A, B, graded("student-c"))  # As if it were opened at the last moment.
        patch.setattr(Path, "open", locked_open)
        refused(marked, f"{name}: it is open in another program")
    marked.grade(A, B)
    assert marked.book["student-a"]["why"] == "2.5"


def test_marks_saved_as_a_workbook_are_pointed_out(out):
    out.grade(A)
    (out.path / "written.xlsx").touch()
    assert "written.xlsx is not read" in out.grade(A)


def test_the_marker_is_told_if_some_of_a_students_work_was_not_used(out):
    out.grade(graded("ada", why="See above.", unread=True), graded("ben", why=""))
    assert ["see their page" in out.row(name)["note"] for name in ("ada", "ben")] == [True, False]
