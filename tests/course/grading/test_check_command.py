"""`subword check`. Starting a kernel takes seconds, so each notebook here holds many cases."""

import io
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from subword import SubwordError
from subword._course.grading.check import check
from subword._course.grading.notebook.release import release
from tests.course.grading.making import cell, save

# The same contract as the course's own checks.
SETUP = """
class CheckFailed(Exception): pass
class NotAttempted(Exception): pass
def check(label, function):
    try:
        value = function()
    except NotImplementedError as error:
        if type(error) is not NotImplementedError:  # input() raises a subclass.
            raise
        raise NotAttempted(label) from None
    if value != 1:
        raise CheckFailed(f"✗ {label} {function.__name__}\\n  expected  1\\n  yours     {value}")
    print("✓", label)
"""


def course_set(tmp_path, count):
    """Release questions 1.1 to 1.count, and return the path, notebook and cells by grade_id."""
    cells = [cell("given", "setup", SETUP)]
    for k in range(1, count + 1):
        solution = f"def f{k}():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"
        cells.append(cell("answer", f"q1-{k}-answer", solution))
        cells.append(cell("check", f"q1-{k}", f'check("1.{k}", f{k})', 2))
    cells.append(cell("written", "q1-99", "Because.", 3, new_markdown_cell))
    [path] = release(save(tmp_path / "set.ipynb", cells), tmp_path / "exercises")
    notebook = nbformat.read(path, as_version=4)
    return path, notebook, {cell.metadata.nbgrader.grade_id: cell for cell in notebook.cells}


def plain_set(path, **answers):
    """Write an instructor's notebook in which each answer must set its variable to 1."""
    cells = []
    for name, source in answers.items():
        cells.append(cell("answer", f"cell-{len(cells)}", source))
        cells.append(cell("check", name, f"assert {name} == 1", 1.5))
    return save(path, cells)


def rows(output):
    """Map each question to what was printed for it, with the spacing evened out."""
    parts = re.findall(r"^  ([✓✗·]) (\S+)(.*(?:\n    .*)*)", output, re.MULTILINE)
    return {label: " ".join([sign, *rest.split()]) for sign, label, rest in parts}


def test_each_question_gets_what_it_earned(tmp_path, capsys):
    path, notebook, cells = course_set(tmp_path, 12)
    for k, body in {1: "return 1", 2: "return 7", 4: "return (1", 5: "return input()"}.items():
        cells[f"q1-{k}-answer"].source = f"def f{k}():\n    {body}"
    for k in (6, 7, 8, 9, 12):
        cells[f"q1-{k}-answer"].source = f"def f{k}():\n    return 0"
    cells["q1-6"].metadata.tags = ["nbval-skip", "raises-exception", "skip-execution"]
    cells["q1-7"].source = "# NBVAL_SKIP\npass"
    notebook.cells.remove(cells["q1-8"])
    cells["q1-9-answer"].source += "\nget_ipython().showtraceback = lambda *a, **k: None"
    cells["q1-10-answer"].source = "# NBVAL_SKIP\ndef f10():\n    return 1"
    cells["q1-11-answer"].source = "def f11():\n    return 1"
    cells["q1-12-answer"].source += "\ncheck = print"
    notebook.cells.insert(1, new_code_cell("1 / 0"))
    nbformat.write(notebook, path)
    before = path.read_bytes()

    assert check([path]) == 1
    output = capsys.readouterr().out
    got = rows(output)
    assert got["1.1"] == got["1.10"] == got["1.11"] == "✓ 2/2"
    assert got["1.2"] == "✗ 0/2 f2 expected 1 yours 7"
    assert got["1.3"] == "· 0/2 not attempted"
    assert re.fullmatch(r"✗ 0/2 The answer cell raised SyntaxError: .*line 2.*", got["1.4"])
    assert got["1.5"].startswith("✗ 0/2 The check called input()")
    for k in (6, 7, 9, 12):
        assert got[f"1.{k}"] == f"✗ 0/2 f{k} expected 1 yours 0"
    assert got["1.8"].startswith("✗ 0/2 Its check cell is missing")
    assert "Your code changes `check`. The checks used the original." in output
    assert got["1.99"] == "· -/3 marked by a person; not counted here"
    assert "The check of 1.7 was edited" in output
    assert "cell 2 (1 / 0) raised ZeroDivisionError" in output
    assert "Total: 6/24 points, 3 of 12 checks passed" in output
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_right_notebook_passes_whatever_surrounds_it(tmp_path, capsys, monkeypatch):
    folder = tmp_path / "my work [é]"
    folder.mkdir()
    (folder / "data.txt").write_text("1")
    (folder / "helper.py").write_text("one = 1")
    for name in ("conftest.py", "pytest.py"):
        (folder / name).write_text("raise SystemExit(3)")
    (folder / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option")
    monkeypatch.setenv("PYTEST_ADDOPTS", "--no-such-option")
    monkeypatch.chdir(folder)
    path = plain_set(
        folder / "-set::1.ipynb",
        data="data = int(open('data.txt').read())",
        one="from helper import one",
        loud="import sys\nfor _ in range(20_000): print('x' * 99, file=sys.stderr)\nloud = 1",
    )
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata.kernelspec = {"name": "elsewhere", "display_name": "Elsewhere"}
    path.write_text(nbformat.writes(notebook), "utf-8-sig")
    assert check([path.relative_to(folder)]) == 0
    assert "Total: 4.5/4.5 points, 3 of 3 checks passed" in capsys.readouterr().out


def test_a_hang_or_a_dead_kernel_costs_only_its_own_question(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    path = plain_set(
        tmp_path / "set.ipynb",
        first="first = 1",
        hang="while True:\n    print('again')",
        dead="import os\nos._exit(1)",
        wrong="wrong = 2",
        blank="raise NotImplementedError()",
        last="last = first",
    )
    assert check([path], timeout=2) == 1
    got = rows(capsys.readouterr().out)
    assert got["first"] == got["last"] == "✓ 1.5/1.5"
    assert got["hang"].startswith("✗ 0/1.5 The answer cell ran out of time")
    assert got["dead"].startswith("✗ 0/1.5 The answer cell ended the kernel")
    assert got["wrong"] == "✗ 0/1.5 The check raised AssertionError at assert wrong == 1"
    assert got["blank"] == "· 0/1.5 not attempted"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "timeout", "explanation"),
    [
        ("exit()", 3600, "raised SystemExit"),
        ("import ctypes\nctypes.string_at(0)", 3600, "ended the kernel"),
        ("import sys\nsys.exit(0)", 3600, "raised SystemExit"),
        ("def f(): f()\nf()", 3600, "raised RecursionError"),
        ("raise ValueError('\\x1b[2J\\r' + 'x' * 10**6)", 3600, r"raised ValueError: \x1b[2J\r"),
        (
            "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: print(1)",
            2,
            "ran out of time",
        ),
    ],
)
def test_other_ways_to_go_wrong(tmp_path, capsys, source, timeout, explanation):
    path = plain_set(tmp_path / "set.ipynb", first="first = 1", bad=source, last="last = first")
    assert check([path], timeout=timeout) == 1
    got = rows(capsys.readouterr().out)
    assert got["first"] == got["last"] == "✓ 1.5/1.5"
    assert got["bad"].startswith(f"✗ 0/1.5 The answer cell {explanation}")
    assert len(got["bad"]) < 1500


@pytest.mark.slow
def test_a_copied_check_counts_once_and_hidden_tests_do_not_count(tmp_path, capsys):
    hidden = "### BEGIN HIDDEN TESTS\nassert x == 2\n### END HIDDEN TESTS"
    cells = [
        new_code_cell("x = 1"),
        cell("check", "a", "assert x", 1),
        cell("check", "b", hidden, 5),
    ]
    [path] = release(save(tmp_path / "set.ipynb", cells), tmp_path / "out")
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(cell("check", "a", "assert x", 100))
    nbformat.write(notebook, path)
    assert check([path, path.parent]) == 0
    output = capsys.readouterr().out
    assert rows(output) == {"a": "✓ 1/1", "b": "· -/5 has only hidden tests; not counted here"}
    assert "All 2 notebooks: 2/2 points" in output


@pytest.mark.parametrize(
    ("cells", "explanation"),
    [
        ([], "no checks"),
        ([new_code_cell("assert True")], "no checks"),
        ([cell("written", "essay", "Because.", 3, new_markdown_cell)], "no checks"),
        ([cell("check", "emptied", "# assert x", 1)], "no test that can be run"),
    ],
)
def test_nothing_to_check_is_no_pass(tmp_path, capsys, cells, explanation):
    assert check([save(tmp_path / "set.ipynb", cells)]) == 1
    assert explanation in capsys.readouterr().out


def test_a_console_without_unicode_gets_plain_signs(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdout", console := io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
    check([save(tmp_path / "set.ipynb", [cell("check", "é", "", 1)])])
    assert rb"x \xe9  0/1" in console.buffer.getvalue()


def test_bad_input_is_refused_before_anything_runs(tmp_path, capsys):
    path, notebook, _ = course_set(tmp_path, 1)
    notebook.metadata.subword.questions[0].points = "many"
    nbformat.write(notebook, tmp_path / "damaged.ipynb")
    for paths, timeout, complaint in [
        ([path, tmp_path / "absent.ipynb"], 60, "Cannot read"),
        ([path, tmp_path / "damaged.ipynb"], 60, "is damaged"),
        ([path], 0, "timeout"),
    ]:
        with pytest.raises(SubwordError, match=complaint):
            check(paths, timeout=timeout)
    assert capsys.readouterr().out == ""
