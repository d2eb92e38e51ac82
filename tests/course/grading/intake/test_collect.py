"""Folders and zips as teachers really download them."""

import io
import json
import os
import re
import stat
import struct
import sys
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from subword import SubwordError
from subword._course.grading.intake import choosing, entries
from subword._course.grading.intake import collect as collecting
from subword._course.grading.intake.choosing import Wanted
from subword._course.grading.intake.class_list import class_list
from subword._course.grading.intake.collect import collect
from subword._course.grading.intake.roster import read_roster

ROOT = Path(__file__).parents[4]
SET = "02-one-merge.ipynb"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


def work(text="x", grade_id="q1-answer"):
    metadata = {"nbgrader": {"solution": True, "grade_id": grade_id}} if grade_id else {}
    cell = {"cell_type": "code", "metadata": metadata, "source": text}
    return json.dumps({"nbformat": 4, "cells": [cell]}).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive, warnings.catch_warnings(action="ignore"):
        for name, data in files.items() if isinstance(files, dict) else files:
            info = zipfile.ZipInfo(name) if isinstance(name, str) else name
            archive.writestr(info, data, method)
    return out.getvalue()


def folder(path, files):
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (path / name).mkdir(exist_ok=True)
        else:
            (path / name).write_bytes(data)
            os.utime(path / name, (1e9, 1e9))
    return path


def gather(path, roster=None, grade_ids=(), ignore=(), wanted=None):
    listed = read_roster(roster) if roster else []
    ignore = [*ignore, *([roster] if roster else [])]
    hand_ins = collect(path, wanted or [Wanted(SET, grade_ids)], roster=listed, ignore=ignore)
    found = class_list(hand_ins, [], listed, SET)
    assert len({one.student for one in found}) == len(found)
    return {one.student: one for one in found}


def outcomes(found):
    """Each student's answer, or else their status."""
    return {
        name: json.loads(one.read())["cells"][0]["source"] if one.read else one.status
        for name, one in found.items()
    }


@pytest.fixture
def from_zip(tmp_path):
    def from_zip(data):
        (tmp_path / "class.zip").write_bytes(data if isinstance(data, bytes) else zipped(data))
        return gather(tmp_path / "class.zip")

    return from_zip


@pytest.fixture(params=["folder", "zip", "wrapped zip", "zip in a folder"])
def download(request, tmp_path, from_zip):
    def download(files, **options):
        if request.param == "folder":
            return gather(folder(tmp_path / "in", files), **options)
        wrapper = "Week 2/" if request.param == "wrapped zip" else ""
        data = zipped({wrapper + name: content for name, content in files.items()})
        folder(tmp_path / "in", {"class.zip": data})
        return gather(tmp_path / ("in" if "in a" in request.param else "in/class.zip"), **options)

    return download


def test_plain_names_are_never_merged(download):
    names = ["a", "a (1)", "a-2", "b.c", "cs_101_2_d", "cs_101_2_e", "f_2026_10_12_x", "g-1", "g-2"]
    found = download({f"{name}.ipynb": work(name) for name in names})
    assert list(outcomes(found).items()) == [(name, name) for name in names]
    assert [name for name, one in found.items() if one.notes] == ["a (1)", "a-2"]
    assert found["a-2"].notes == ("This may be a second hand-in by a.",)


def test_a_class_whose_names_begin_alike_is_not_one_canvas_student(download):
    names = ["set_2_1001_a", "set_2_1002_b", "set_2_1003_c"]
    found = download({f"{name}.ipynb": work(name) for name in names})
    assert list(outcomes(found).items()) == [(name, name) for name in names]


def test_everyone_gets_a_row_and_clutter_gets_none(download):
    found = download(
        {
            "a.IPYNB": work("a"),
            "a.pdf": b"%PDF",
            "b.ipynb.json": work("b"),
            "c/work.ipynb.txt": work("c"),
            "c/.ipynb_checkpoints/work-checkpoint.ipynb": work("old"),
            "c/._work.ipynb": b"\0",
            "d.zip": zipped({"x/work.ipynb": work("d"), "__MACOSX/x/._work.ipynb": b"\0"}),
            "e.json": work("e"),
            "f.pdf": b"%PDF",
            "g/work.html": b"<p>",
            "g/work.py": b"x = 1",
            "h/": b"",
            "i/.DS_Store": b"\0",
            "j.zip": zipped({"work.ipynb": work()})[:-30],
            "k.zip": zipped({"deeper.zip": zipped({"work.ipynb": work()})}),
            "l.txt": b"Sorry.",
            "m.zip": zipped({}),
            "__MACOSX/._a.ipynb": b"\0",
            ".DS_Store": b"\0",
            "Thumbs.db": b"\0",
            "README.md": b"",
            "marks.xlsx": b"",
        }
    )
    assert outcomes(found) == {
        **{name: name for name in "abcde"},
        **dict.fromkeys("fgkl", "not a notebook"),
        **dict.fromkeys("him", "empty"),
        "j": "corrupt",
    }
    assert "work.html" in found["g"].reason
    assert "work.py" in found["g"].reason
    assert "j.zip is damaged or cut short" in found["j"].reason
    assert "once it has been unpacked" in found["k"].reason
    assert found["d"].file.endswith("d.zip/x/work.ipynb")
    assert [name for name, one in found.items() if one.notes] == ["a"]
    assert re.fullmatch(r"Handed in, but not used: .*a\.pdf\.", *found["a"].told)


def test_canvas(download):
    found = download(
        {
            f"studenta_11_900_{SET}": work("old"),
            "studenta_LATE_11_1000_final.ipynb": work("a"),
            "studentb_12_901_set_1_2_x-1.ipynb": work("b"),
            "studentc_13_902_work.ipynb": work("c13"),
            "studentc_LATE_14_903_work.zip": zipped({"studentb_12_999_x.ipynb": work("c14")}),
            "studentd_LATE_15_text.html": b"<p>",
            "LATE_anon_Ab3dE_904_work.ipynb": work("anon"),
            "विद्यार्थी_16_905_work.ipynb": work("e"),
        }
    )
    assert outcomes(found) == {
        "anon_Ab3dE": "anon",
        "studenta": "a",
        "studentb": "b",
        "studentc (13)": "c13",
        "studentc (14)": "c14",
        "studentd": "not a notebook",
        "विद्यार्थी": "e",
    }
    late = [name for name, one in found.items() if one.late]
    assert late == ["anon_Ab3dE", "studenta", "studentc (14)", "studentd"]
    assert "final.ipynb was taken as the latest" in found["studenta"].notes[0]
    assert f"900_{SET}" in found["studenta"].notes[0]
    assert found["studentb"].details == {"Canvas ID": "12"}


def test_numbers_in_a_name_do_not_pass_for_canvass(from_zip):
    names = ["student_7_102_9002_x.ipynb", f"b_103_9003_1234567_{SET}", f"c_2024_12_{SET}"]
    found = from_zip(dict.fromkeys([*names, "d_104_9004_x.ipynb"], work()))
    ids = {name: one.details["Canvas ID"] for name, one in found.items()}
    assert ids == {"b": "103", "c": "2024", "d": "104", "student_7": "102"}


def test_a_file_beside_the_notebook_is_mentioned_and_a_timestamp_is_read(from_zip):
    files = {"a/x.ipynb": work(), "a/helpers.py": b"", "b/set/x.ipynb": work()}
    found = from_zip(files | {"b/set/timestamp.txt": b"2026-10-12 14:58:23.948203 UTC\n"})
    assert "a/helpers.py. A notebook is run alone" in found["a"].told[0]
    assert (found["b"].notes, found["b"].handed_in) == ((), "2026-10-12 14:58:23.948203 UTC")


def test_moodle(download):
    found = download(
        {
            "Student A_1_assignsubmission_file_/work.ipynb": work("a1"),
            "Student A_1_assignsubmission_onlinetext_/onlinetext.html": b"<p>",
            "Student A_2_assignsubmission_file/work.ipynb": work("a2"),
            "Student B_3_assignsubmission_file_work.ipynb": work("old"),
            "Student B_3_assignsubmission_file_work (2).ipynb": work("b"),
            "Participant_4_assignsubmission_file_/work.ipynb": work("p"),
            "Student C_5_assignsubmission_file_data.csv": b"1",
        }
    )
    assert outcomes(found) == {
        "Participant 4": "p",
        "Student A (1)": "a1",
        "Student A (2)": "a2",
        "Student B": "b",
        "Student C": "not a notebook",
    }


def test_the_choice_among_a_students_notebooks(download):
    found = download(
        {
            f"a/notebooks/{SET}": work("lesson", None),
            f"a/exercises/{SET}": work("a"),
            f"a/solutions/{SET}": work("solution"),
            "a/exercises/03-other-2.ipynb": work("other", "q3-answer"),
            "b/work.ipynb": work("old"),
            "b/work-2.ipynb": work("older"),
            "b/work-10.ipynb": work("b"),
            "c/work.ipynb": work("c"),
            "c/work-1.ipynb": work()[:-5],
            f"d/{SET}": work("lesson", None),
            "d/mine.ipynb": work("d"),
            f"e/{SET}": (ROOT / "exercises" / SET).read_bytes(),
            "e/a copy.ipynb": work("e", "q2-1-answer"),
            f"f/{SET}": work("f"),
            "f/scratch.ipynb": work("scratch"),
        }
    )
    assert outcomes(found) == {name: name for name in "abcdef"}
    assert "work-1.ipynb is damaged" in found["c"].notes[1]
    assert "named like the assignment" in found["f"].notes[0]


def test_the_questions_tell_renamed_sets_apart(tmp_path):
    files = {"a/x.ipynb": work("one"), "a/y.ipynb": work("two", "q2"), "b.ipynb": work()}
    folder(tmp_path, files)
    assert outcomes(gather(tmp_path, grade_ids=["q1-answer"]))["a"] == "one"
    assert outcomes(gather(tmp_path, grade_ids=["q2"]))["a"] == "two"


def test_the_date_decides_when_nothing_else_does(tmp_path, from_zip):
    dated = [
        (zipfile.ZipInfo(f"a/{name}.ipynb", (2026, 1, day, 0, 0, 0)), work(name))
        for name, day in {"x": 1, "y": 3, "z": 2}.items()
    ]
    assert outcomes(from_zip([*dated, ("b.ipynb", work())]))["a"] == "y"


def test_the_work_is_found_among_more_notebooks_than_are_opened(from_zip):
    many = {f"a/z-{n}.ipynb": work("other") for n in range(choosing.MAX_OPENED + 5)}
    assert outcomes(from_zip(many | {f"a/{SET}": work("a"), "b.ipynb": work()}))["a"] == "a"


@pytest.mark.parametrize(
    ("names", "students"),
    [
        ([f"a/{SET}"], "a"),
        ([f"a/exercises/{SET}", f"a/notebooks/{SET}"], "a"),
        (["a/work.ipynb", "a/work-1.ipynb"], "a"),
        (["class/a.ipynb"], "a"),
        (["x/y/a.ipynb", "x/y/b.ipynb"], "ab"),
        (["x/a/set/work.ipynb", "x/b/set/work.ipynb"], "ab"),
        (["submissions/a.ipynb", "submissions/b.ipynb", "c.ipynb"], "abc"),
        (["x/a_1_5_w.ipynb", "x/b_2_6_w.ipynb", "y/c_3_7_w.ipynb", "y/a_1_8_w.ipynb"], "abc"),
        (["x\\a\\work.ipynb", "x\\b\\work.ipynb"], "ab"),
        (["/home/x/a.ipynb", "/home/x/b.ipynb"], "ab"),
        (["./a.ipynb", "./b.ipynb"], "ab"),
        (["a.ipynb", "A.ipynb"], "Aa"),
    ],
)
def test_a_wrapping_folder_is_told_from_a_students(from_zip, names, students):
    assert list(from_zip({name: work() for name in names})) == list(students)


def test_paths_that_point_outside_write_nothing_and_displace_nobody(tmp_path, from_zip):
    names = ["x/a.ipynb", "x/b.ipynb", "../../c.ipynb", "/d.ipynb", "C:\\e.ipynb", "../a.ipynb"]
    found = from_zip({name: work(name) for name in names})
    assert list(outcomes(found).values()) == names[:5]
    assert [name for name, one in found.items() if "outside" in str(one.notes)] == list("cde")
    assert [path.name for path in tmp_path.rglob("*")] == ["class.zip"]


def test_names_get_one_spelling(from_zip):
    data = zipped({"XXXa.ipynb": work(), "Yb.ipynb": work(), " c\x1b\n.ipynb": work()})
    data = data.replace(b"XXXa", "e\u0301a".encode()).replace(b"Yb.", "üb.".encode("cp437"))
    assert outcomes(from_zip(data)) == {"éa": "x", "üb": "x", r"c\x1b\n": "x"}


def test_two_members_of_one_name_are_both_mentioned(from_zip):
    found = from_zip([("a.ipynb", work()), ("a.ipynb", work("other"))])
    assert found["a"].notes[0].startswith("Of 2 notebooks")


@posix
def test_links_and_pipes_are_not_opened(tmp_path):
    secret = folder(tmp_path / "teacher", {"key.ipynb": work("secret")})
    root = folder(tmp_path / "in", {"a.ipynb": work("a"), "d/": b""})
    (root / "b.ipynb").symlink_to(secret / "key.ipynb")
    (root / "c").symlink_to(secret)
    (root / "d" / "loop").symlink_to(root)
    os.mkfifo(root / "e.ipynb")
    (tmp_path / "link").symlink_to(root)
    found = gather(tmp_path / "link", ignore=[secret / "key.ipynb"])
    assert outcomes(found) == {"a": "a", **dict.fromkeys("bcde", "not a notebook")}
    assert "is a link" in found["c"].reason
    with pytest.raises(SubwordError, match="not a folder, a zip or a notebook"):
        gather(root / "e.ipynb")


def patched(data, name, offset, form, value):
    """Change a field of a member's record in the zip's index."""
    data = bytearray(data)
    struct.pack_into(form, data, data.rindex(name.encode()) - 46 + offset, value)
    return bytes(data)


def test_a_bad_member_costs_only_its_owner(from_zip):
    link = zipfile.ZipInfo("link.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    names = ["good", "locked", "damaged", "huge", "bzip"]
    data = zipped(
        [(f"{name}.ipynb", work(name)) for name in names]
        + [(link, b"good.ipynb"), ("liar.ipynb", b" " * 5_000_000)]
    )
    data = patched(data, "locked.ipynb", 8, "<H", 1)
    data = patched(data, "bzip.ipynb", 10, "<H", zipfile.ZIP_BZIP2)
    data = patched(data, "damaged.ipynb", 16, "<I", 0)
    data = patched(data, "huge.ipynb", 24, "<I", 100_000_001)
    data = patched(data, "liar.ipynb", 24, "<I", 100)
    found = from_zip(data)
    assert found["good"].read() == work("good")
    reasons = {"locked": "password", "huge": "100 MB", "link": "link", "bzip": "compressed"}
    for name, reason in reasons.items():
        assert found[name].read is None
        assert reason in found[name].reason
    for name in "damaged", "liar":
        with pytest.raises(SubwordError, match=f"{name}.ipynb is damaged"):
            found[name].read()


def test_the_limits_on_a_whole_zip(from_zip, monkeypatch):
    monkeypatch.setattr(collecting, "CLASS_LIMITS", entries.Limits(files=4, unpacked=2000))
    monkeypatch.setattr(choosing, "STUDENT_LIMITS", entries.Limits(files=1, unpacked=500))
    files = {
        "a.ipynb": work("x" * 1700),
        "b.ipynb": work("b"),
        "c.zip": zipped({"work.ipynb": work("x" * 500)}),
        "d.zip": zipped({"work.ipynb": work(), "more": b""}),
    }
    found = from_zip(files)
    assert outcomes(found) == {"a": "corrupt", "b": "b", "c": "corrupt", "d": "corrupt"}
    assert "would unpack past the limit" in found["a"].reason
    assert "would unpack past the limit" in found["c"].reason
    assert "limit of 1 files" in found["d"].reason
    with pytest.raises(SubwordError, match="limit of 4 files"):
        from_zip(files | {"e.ipynb": work()})


def test_a_file_that_grew_or_went_is_explained(tmp_path, monkeypatch):
    found = gather(folder(tmp_path, {"a.ipynb": work(), "b.ipynb": work()}))
    monkeypatch.setattr(entries, "MAX_BYTES", 10)
    (tmp_path / "b.ipynb").unlink()
    for name, message in {"a": "over the limit", "b": "Cannot read b.ipynb"}.items():
        with pytest.raises(SubwordError, match=message):
            found[name].read()


def test_a_cut_off_zip_is_refused_even_if_it_ends_in_a_students_zip(from_zip):
    files = {"a.ipynb": work(), "b.zip": zipped({"work.ipynb": work()}), "c.ipynb": work()}
    data = zipped(files, zipfile.ZIP_STORED)
    for end in 0, 40, data.index(b"c.ipynb"), len(data) - 10:
        with pytest.raises(SubwordError, match=r"class\.zip is damaged or cut short"):
            from_zip(data[:end])


def test_the_teachers_files_are_left_out(tmp_path):
    files = ["a.ipynb", "key.ipynb", "out/feedback/a.html", "old/gradebook.csv", "old/report.html"]
    folder(tmp_path, dict.fromkeys(files, work()) | {"list.txt": b"a\n"})
    ignore = [tmp_path / "key.ipynb", tmp_path / "out", tmp_path / "not yet"]
    assert list(gather(tmp_path, ignore=ignore, roster=tmp_path / "list.txt")) == ["a"]


def test_what_may_be_given_as_the_submissions(tmp_path):
    folder(tmp_path, {"a.ipynb": work("a"), "none/.DS_Store": b"", "class.tar": b"x"})
    assert outcomes(gather(tmp_path / "a.ipynb")) == {"a": "a"}
    assert gather(tmp_path / "none") == {}
    for name, message in {"class.tar": "unpack", "gone": "path"}.items():
        with pytest.raises(SubwordError, match=message):
            gather(tmp_path / name)


def test_threads_can_read_one_zip(from_zip):
    files = {f"s{n:02}.ipynb": work(str(n) * 20_000) for n in range(40)}
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda one: one.read(), from_zip(files).values())) == [*files.values()]


def test_a_notebook_with_more_answers_than_the_one_taken_is_pointed_out(tmp_path):
    stub = "# YOUR CODE HERE\nraise NotImplementedError()"
    blank, done = work(stub), work(stub.replace("raise", "1  # raise"))
    files = {f"a/{SET}": blank, "a/final.ipynb": done, f"b/{SET}": done, "b/draft.ipynb": blank}
    found = gather(folder(tmp_path, files))
    assert "more answers in a/final.ipynb" in found["a"].told[0]
    assert "more answers" not in found["b"].told[0]
    folder(tmp_path, {"b/02-one-merge_old.ipynb": blank})  # Of the same date.
    assert gather(tmp_path)["b"].file == f"b/{SET}"
