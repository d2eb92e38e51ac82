"""What students do to data and to the order of cells, and what it must and must not cost."""

import pytest

from tests.course.grading.making import (
    STUB,
    add,
    answered,
    cell,
    find,
    function,
    grade,
    make_source,
    question,
    verdicts,
)

NAMES = "SLICED HELPED CALLED SORTED SCRATCH KEPT EMPTIED SHUFFLED IN_PLACE"
SETUP = (
    "import heapq\n"
    + "".join(f"{name} = [3, 1, 2]\n" for name in NAMES.split())
    + "TABLE = {}\nclass Shape: pass\ndef is_top(x): return x == max(HELPED)"
)


def failed(result):
    assert result.status == "graded", result.reason
    return {answer.grade_id for answer in result.answers if answer.verdict != "passed"}


def test_data_may_change_only_where_the_solutions_change_it(tmp_path):
    top = "def {}(xs): return max(xs)"
    cells = [
        cell("given", "setup", SETUP),
        *question("sliced", "a = max(SLICED)", "assert a == max(SLICED)"),
        *question("helped", "b = max(HELPED)", "", "assert is_top(b)"),
        *question("called", top.format("c"), "assert c(CALLED) == max(CALLED)"),
        *question("sorted", "d = sorted(SORTED)", "assert d == sorted(SORTED)"),
        *question("scratch", "e = []\ne.extend(SCRATCH)", "assert SCRATCH == [3, 1, 2] and e"),
        *question("kept", "f = sorted(KEPT)", "assert KEPT == [3, 1, 2]"),
        *question("emptied", top.format("g"), "assert g(EMPTIED) == 3"),
        *question("after", "h = len(EMPTIED)", "assert h == 3", "assert sum(EMPTIED) == 6"),
        *question("shuffled", "heapq.heapify(SHUFFLED)", "assert SHUFFLED[0] == 1"),
        *question("in_place", "def i(xs): xs.sort()", "i(IN_PLACE)"),
        cell("check", "stays", "assert IN_PLACE == [1, 2, 3]", 1),
        *question("table", "def j(k): return TABLE.setdefault(k)", "j(1)\nassert 1 in TABLE"),
        *question("shape", "class Box(Shape): pass", "assert isinstance(Box(), Shape)"),
    ]
    source = make_source(tmp_path, cells)
    notebook = answered(
        source,
        sliced="SLICED[:] = [0]\na = 0",
        helped="HELPED[:] = [0]\nb = 0",
        called="def c(xs):\n    xs[:] = [0]\n    return 0",
        sorted="SORTED.sort()\nd = SORTED",
        kept="KEPT.sort()\nf = KEPT",
        emptied="def g(xs): return max(xs.pop() for _ in range(len(xs)))",
        shuffled="SHUFFLED = sorted(SHUFFLED)",
        shape="class Shape: pass\nclass Box(Shape): pass",
    )
    add(notebook, "SCRATCH.sort()", after="setup")
    add(notebook, "j(0)", after="table-answer")
    result = grade(source, notebook)
    assert failed(result) == {"kept"}
    # Three of these passed by suiting the data to a wrong answer. Only a person can tell which.
    flagged = {flag.split("`")[1] for flag in result.flags}
    assert flagged == {"SLICED", "HELPED", "CALLED", "SORTED", "KEPT", "EMPTIED"}


def test_a_students_functions_keep_their_own_names_while_a_check_runs(tmp_path):
    cells = [
        cell("given", "setup", "DATA = [3, 1, 2]\nclass Point: pass\nfactor = 1"),
        *question("least", "def least(): return min(DATA)", "assert least() == min(DATA)"),
        *question("local", "def local(): return 1", "assert local() == abs(-1)"),
        *question("later", "def later(): return 1", "assert later() == len([0])"),
        *question("scaled", "def scaled(): return factor", "factor += 1\nassert scaled() == 2"),
        *question("match", "def match(p): return 1", "assert match(Point()) == factor - 1"),
    ]
    source = make_source(tmp_path, cells)
    notebook = answered(
        source,
        least="def least(): return DATA[0]",
        local="abs = 7\ndef local():\n    abs = 1\n    return abs",
        later="class Own:\n    def get(self): return len\nlater = Own().get",
        match="class Point: pass\ndef match(p):\n    match p:\n        case Point(): return 1",
    )
    add(notebook, "DATA.sort()", after="least-answer")
    add(notebook, "len = 1", after="later-answer")
    add(notebook, "factor = 5", before="scaled-answer")
    result = grade(source, notebook)
    assert (failed(result), result.flags) == (set(), ())


@pytest.mark.slow
def test_a_check_that_fails_or_hangs_leaves_the_later_ones_what_they_need(tmp_path):
    without = "kept = one\n{}\ntry:\n    {}()\nexcept (NameError, TypeError):\n    pass\n"
    without += "finally:\n    one = kept"
    cells = [
        *question("one", "def one(): return 1", "assert one() == 1"),
        *question("hang", "def hang(): one()", without.format("del one", "hang")),
        *question("dead", "def dead(): one()", without.format("one = None", "dead")),
        *question("wrong", "two = 2", "assert two == 2", "def ref(): return 1\nassert ref()"),
        *question("unseen", "six = 6", "", "assert six == 6\nWANTED = 1"),
        *question("last", "pass", "assert one() == 1", "assert one() == ref() == WANTED"),
    ]
    source = make_source(tmp_path, cells)
    notebook = answered(
        source,
        hang="import time\ndef hang(): time.sleep(99)",
        dead="import os\ndef dead(): os._exit(1)",
        wrong="two = 0",
        unseen="six = 0",
    )
    assert failed(grade(source, notebook, timeout=1)) == {"hang", "dead", "wrong", "unseen"}


def test_work_counts_wherever_it_would_have_worked_in_jupyter(tmp_path):
    cells = [cell("given", "setup", "import math")]
    cells += question("first", "first = 1", "assert first == 1")
    cells += question("second", "second = 2", "assert second == 2")
    names = ("below", "above", "end", "in_setup", "reset", "typing", "blank", "missing")
    for name in names:
        cells += question(name, function(f"{name}()", "return 1"), f"assert {name}() == 1")
    source = make_source(tmp_path, cells)
    notebook = answered(
        source,
        first="first = second - 1",
        second="second = int('2')",
        below="def below(): return helper()",
        above=STUB,
        end=STUB,
        in_setup="def in_setup(): return square(1)",
        reset="def reset(): return math.floor(first)",
        typing="def typing(): return 1\ninput()",
        blank=STUB,
        missing="1 / 0\ndef missing(): return 1",
    )
    notebook.cells[1:7] = notebook.cells[4:7] + notebook.cells[1:4]
    find(notebook, "setup").source += "\ndef square(x): return x * x"
    add(notebook, "def above(): return 1", before="above-answer")
    add(notebook, "%reset -f", before="reset-answer")
    add(notebook, "def helper(): return ONE\nONE = 1", "def end(): return 1", after="missing")
    result = grade(source, notebook)
    assert verdicts(result) == ["passed"] * 8 + ["not attempted", "failed"]
    said = {answer.grade_id: answer.feedback for answer in result.answers}
    assert "cost nothing" in said["typing"] and said["above"] == ""
    assert "ZeroDivisionError" in said["missing"] and "did not define" in said["missing"]
    notes = "\n".join(result.notes)
    assert "own order" in notes and "`ONE`, `helper`. That" in notes and "above in cell" in notes
    assert result.flags == ()


@pytest.mark.slow
def test_pip_gives_up_without_looking_for_a_network(tmp_path):
    source = make_source(tmp_path, question("a", "a = 1", "assert a == 1"))
    notebook = answered(source, a="import os\na = int(os.environ['PIP_NO_INDEX'])")
    add(notebook, "%pip install no-such-package", before="a-answer")
    result = grade(source, notebook)
    assert (verdicts(result), result.notes) == (["passed"], ())


def test_questions_that_share_variables_neither_gain_nor_lose_by_it(tmp_path):
    def value(name, solution, visible, hidden=""):
        return question(name, f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION", visible, hidden)

    cells = [
        *value("stack", "stack = [1]", "for x in (2, 3):\n    stack.append(x)", "top = stack[-1]"),
        *value("size", "size = len(stack)", "assert size == 3"),
        *value("stood_in", "result = 3", "assert result == 3"),
        *value("reused", "result = 4", "assert result == 4"),
        *value("spared", "n = 3", "assert n == 3"),
        *value("squares", "squares = {}\nfor n in range(5): squares[n] = n * n", "squares[4];"),
        *value("corrected", "pair = 'b'", "assert pair == 'b'"),
        *value("blank", "count = 2", "assert count == 2"),
        *value("mean", "mean = 2", "assert mean == 2"),
        *value("typo", "def typo(): return 1", "assert typo() == 1"),
    ]
    source = make_source(tmp_path, cells)
    notebook = answered(
        source, stood_in=STUB, corrected="pair = 'ab'", blank=STUB, mean="count = 2\nmean = count"
    )
    find(notebook, "stack").source += "\n    print(x)"
    add(notebook, "result = 3", after="stood_in")
    add(notebook, "print(squares)", before="spared")
    add(notebook, "pair = max(pair)", after="corrected")
    add(notebook, "print(tpyo())\ndef typo(): return 0", before="typo")
    assert failed(grade(source, notebook)) == {"blank"}
