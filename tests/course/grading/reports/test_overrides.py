"""Marks that a teacher sets, deadlines, penalties and pairs."""

import csv

import pytest

from subword import SubwordError
from subword._course.grading.notebook.cells import Question
from subword._course.grading.results import Listed
from tests.course.grading.reports.reporting import (
    Folder,
    Page,
    assignment,
    graded,
    handed_in,
    ungraded,
)

A, B = graded("a", mistake="Subtracts"), graded("b")
DUE = "everyone,due,2026-10-24 23:59 Europe/Berlin,"  # The clocks go back that night.
TEN = assignment(questions=[Question("add", 2, "pass"), Question("why", 8, None)])


@pytest.fixture
def out(tmp_path):
    return Folder(tmp_path)


def override(out, *lines):
    text = "\n".join(["student,what,value,reason", *lines])
    (out.path / "overrides.csv").write_text(text, "utf-8")


def cells(out, *columns):
    return [tuple(row[column] for column in columns) for row in out.book.values()]


def test_a_mark_is_set_with_its_reason_and_outlasts_reruns_and_the_sheet(out):
    out.grade(A, B)
    with (out.path / "overrides.csv").open("a", encoding="utf-8", newline="") as sheet:
        csv.writer(sheet).writerows([["A", "add", "1,5", "Appeal."], ["b", "Score", "9", "Oral."]])
    typed = (out.path / "overrides.csv").read_bytes()
    for _ in range(2):
        out.grade(A, B)
        assert cells(out, "add", "score", "final") == [("1.5", "2", "2"), ("2", "9", "9")]
        assert "set this mark to 1.5, in place of 0. Appeal." in out.page("a").text
        assert "set your score to 9, in place of 2.5. Oral." in out.page("b").text
        assert "Appeal" not in out.page("b").text
        (out.path / "overrides.csv").unlink()
    assert (out.path / "backups" / "overrides-1.csv").read_bytes() == typed
    override(out)
    out.grade(A, B)
    assert cells(out, "score") == [("0.5",), ("2.5",)]


def test_a_refused_appeal_is_recorded_too(out):
    override(out, "a,add,0,It subtracts.")
    out.grade(A)
    assert "kept this mark at 0. It subtracts." in out.page("a").text


def test_a_students_row_comes_before_their_groups_and_that_before_everyones(out):
    team = [handed_in(graded(name), group="Greens") for name in "gh"]
    override(out, "h,add,0.5,Own.", "greens,add,1,Team.", "Everyone,add,2,Void.", "n,add,1,Paper.")
    out.grade(A, *team, ungraded("m", "missing"), ungraded("n", "missing"))
    assert cells(out, "add") == [("2",), ("1",), ("0.5",), ("0",), ("1",)]
    assert "Paper." in out.page("n").text


def test_a_row_for_a_student_who_has_left_waits_for_their_return(out):
    override(out, "a,add,2,Appeal.")
    out.grade(A, B)
    assert "no longer in the class: a." in out.grade(B)


@pytest.mark.parametrize(
    ("time", "days"),
    [
        ("Saturday, 24 October 2026, 11:59 PM", 0),
        ("Sunday, October 25, 2026, 12:00 AM", 1),
        ("Sonntag, 25. Oktober 2026, 23:59", 1),  # 25 hours, but the same time on the next day.
        ("lunes, 26 de octubre de 2026, 00:00", 2),
        ("2026-10-24 21:59:59.9 UTC", 0),
        ("2026-10-24 22:00:00 UTC", 1),
        ("2026-10-24 18:30 America/New_York", 1),
        ("2026-10-25T03:29+05:30", 0),
    ],
)
def test_each_day_that_has_begun_costs_the_penalty(out, time, days):
    override(out, DUE, "everyone,penalty,5% a day,")
    out.grade(handed_in(B, handed_in=time), source=TEN)
    expected = "2", "late" if days else "", str(days), f"{days / 2:g}", f"{2 - days / 2:g}"
    assert cells(out, "score", "late", "days_late", "penalty", "final") == [expected]


def test_the_page_shows_the_penalty_apart_and_an_extension_lifts_it(out):
    rows = [handed_in(graded(name), handed_in="2026-10-27 09:00 UTC") for name in "abcd"]
    personal = ["b,due,2026-10-28 12:00 UTC,Ill.", "c,penalty,9 points,", "d,penalty,0,Waived."]
    override(out, DUE, "everyone,penalty,0.5 points a day,", *personal)
    assert 'the column "final"' in out.grade(*rows, source=TEN)
    assert cells(out, "penalty", "final") == [("1.5", "0.5"), ("0", "2"), ("2", "0"), ("0", "2")]
    for words in (
        "2 earned, less 1.5 for lateness, makes 0.5",
        "10:00 Europe/Berlin, which counts as 3",
    ):
        assert words in out.page("a").text
    assert "Your own deadline was 2026-10-28 12:00 UTC. Ill." in out.page("b").text
    assert "a graded 2 1.5 0.5 3 days late" in Page(out.path / "report.html").text


def test_canvas_says_who_was_late_but_not_by_how_much(out):
    rows = handed_in(A, upload="a_1_2_x"), handed_in(B, late=True, upload="b_LATE_3_4_x")
    override(out, DUE, "everyone,penalty,10%,")
    out.grade(*rows, source=TEN)
    assert cells(out, "penalty", "notes") == [("0", ""), ("1", "")]
    for rule in "everyone,penalty,10% a day,", "everyone,penalty,1%,\nb,due,2026-11-01 9:00 UTC,":
        override(out, DUE, rule)
        with pytest.raises(SubwordError, match="For b, the work is marked late, but"):
            out.grade(*rows, source=TEN)
    override(out, DUE, "everyone,penalty,5% a day,", "b,handed in,2026-10-27 9:00 UTC,")
    out.grade(*rows, source=TEN)
    assert out.book["b"]["penalty"] == "1.5"


def test_canvas_has_judged_the_time_of_a_partners_file_too(out):
    override(out, DUE, "b,partner,a,")
    out.grade(handed_in(A, upload="a_1_2_x.ipynb"), B)
    assert "hand-in counts" in (notes := out.book["b"]["notes"]) and "No time" not in notes


def test_what_is_not_known_about_a_time_is_said(out):
    time, listed = "Monday, 26 October 2026, 9:00 AM", Listed("b", system="Moodle")
    listed.row.update({"Identifier": "Participant 1", "Grade": ""})
    override(out, DUE)
    assert "read as Europe/Berlin" in out.grade(A, handed_in(B, handed_in=time, listed=listed))
    assert "No time of hand-in is known" in out.book["a"]["notes"]
    assert "Is there an extension in Moodle?" in out.book["b"]["notes"]
    with pytest.raises(SubwordError, match='For b, the time of hand-in, "10/11/2026 9:00"'):
        out.grade(A, handed_in(B, handed_in="10/11/2026 9:00"))


def test_a_pair_shares_one_hand_in_and_one_marking(out):
    rows = A, B, ungraded("c", "missing")
    override(out, "c,partner,b,")
    out.grade(*rows)
    out.fill("c", mark="3", comment="Both.")
    out.grade(*rows)
    assert cells(out, "status", "why", "score")[1:] == [("graded", "3", "5.5")] * 2
    assert "Both." in out.page("b").text
    out.fill("b", mark="1")
    out.grade(*rows)
    assert cells(out, "why") == [("",), ("1",), ("3",)]


def test_a_pair_has_one_time_of_hand_in_and_other_rows_are_said_to_be_personal(out):
    rows = A, B, ungraded("c", "missing")
    late = [DUE, "everyone,penalty,1 point,", "c,partner,a,", "a,handed in,2026-10-26 10:00 UTC,"]
    override(out, *late, "a,add,2,Appeal.")
    said = out.grade(*rows)
    assert cells(out, "add", "late") == [("2", "late"), ("2", ""), ("0", "late")]
    assert 'for a (add) is theirs alone. For all who share that hand-in, write "a and c"' in said
    override(out, *late, "c,handed in,2026-10-26 10:00 UTC,", "a and c,add,2,Appeal.")
    assert "theirs alone" not in out.grade(*rows)
    assert cells(out, "add") == [("2",)] * 3
    override(out, *late, "c,handed in,2026-10-20 10:00 UTC,")
    with pytest.raises(SubwordError, match='appears twice for the group "a and c"'):
        out.grade(*rows)


def test_a_row_that_gives_less_than_the_work_earns_is_named(out):
    override(out, "a,add,1,Appeal.", "b,add,1,Appeal on the earlier file.")
    assert "gives less than the work now earns: b (add)." in out.grade(A, B)


def test_a_page_has_the_rosters_name_and_a_near_miss_is_pointed_to_it(out):
    row = handed_in(A, listed=Listed("Étudiant, Un"))
    out.grade(row)
    assert "Feedback for Étudiant, Un" in out.page("a").text
    override(out, "un étudiant,add,1,Appeal.")
    out.grade(row)
    assert cells(out, "add") == [("1",)]
    override(out, "Un Etudiant,add,1,Appeal.")
    with pytest.raises(SubwordError, match='Is it "Étudiant, Un"'):
        out.grade(row)


def test_a_label_is_taken_for_its_question_unless_a_spreadsheet_may_have_cut_it(out):
    source = assignment(questions=[Question(f"q2-{n}", 2, "pass") for n in (1, 2, 10)])
    a = ungraded("a", "missing")
    override(out, "a,2.2,1,Why.")
    out.grade(a, source=source)
    assert out.book["a"]["q2-2"] == "1"
    override(out, "a,2.1,1,Why.")
    with pytest.raises(SubwordError, match="such as q2-1"):
        out.grade(a, source=source)


@pytest.mark.parametrize(
    ("row", "says"),
    [
        ("z,add,1,Why.", '"z" and "add" names "z", who is not in the class'),
        ("7,add,1,Why.", 'could mean student "007" or student "7"'),
        ("a,ad,1,Why.", '"a" and "ad" does not say what to change'),
        ("a,add,3,Why.", "above the maximum of 2"),
        ("a,score,+1,Why.", "Type a number"),
        ("a,add,1,", "has no reason"),
        ("a,add,,Why.", "is not complete"),
        ("a,add,1,Why.\nA,add,2,Why.", "appears twice"),
        ("a,due,2026-10-12 23:59,", "and the zone"),
        ("a,due,2026-10-12 23:59 EST,", "and the zone"),
        ("a,due,2026-10-12 23:59 Europe/Nowhere,", "and the zone"),
        ("a,due,2026-02-30 23:59 UTC,", "and the zone"),
        ("a,handed in,2026-10-12 23:59 UTC,", 'Add a "due" row'),
        ("everyone,penalty,0.1,", "Write 10%"),
        ("a,partner,b,\nb,partner,a,", "has a partner row too"),
        ("everyone,partner,a,", "one student on each side"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(out, row, says):
    override(out, row)
    before = out.files()
    with pytest.raises(SubwordError, match=rf"overrides\.csv: .*{says}"):
        out.grade(A, B, graded("007"), graded("7"))
    assert out.files() == before
