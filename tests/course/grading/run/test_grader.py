"""Submissions graded in real kernels. Each kernel takes a second, so each holds many cases."""

import re
import threading
import time
from dataclasses import replace
from random import Random

import psutil
import pytest

from subword import bpe
from subword._course.grading.notebook.assignment import read_assignment
from subword._course.grading.notebook.cells import Question
from subword._course.grading.notebook.notebooks import dump_notebook
from subword._course.grading.run import scoring
from subword._course.grading.run.grader import Grader, Settings
from subword._course.grading.run.steps import CellRun
from subword.checks import CheckFailed, _set02, check
from tests.course.grading.making import (
    SECRET,
    SOLUTIONS,
    STUB,
    add,
    answered,
    cell,
    grade,
    make_source,
    question,
    verdicts,
)

LOOP = "while True:\n    print('again')"


def ones(folder, *names):
    """A source in which each answer must set its variable to 1."""
    cells = [c for name in names for c in question(name, f"{name} = 1", f"assert {name} == 1")]
    return make_source(folder, cells)


def test_each_answer_gets_what_it_earned_and_no_hidden_test_leaks(tmp_path):
    thief = (
        "import pathlib, sys\nseen = []\n"
        "def thief(x):\n"
        "    seen.append(x)\n    print(x, file=sys.stderr)\n"
        "    pathlib.Path('loot').write_text(repr(seen))\n"
        "    if x != 1:\n        setattr(sys.modules['math'], 'floor', print)\n"
        "        raise type(f'Error{x}', (Exception,), {})(x)\n"
        "    return 1"
    )
    answers = {
        "right": "def right(x):\n    return x",
        "thief": thief,
        "fence": "def fence(x):\n    raise ValueError(seen, open('loot').read())",
        "wrong": "def wrong(x):\n    return 0",
        "blank": STUB,
        "leaning": "def leaning(x):\n    return blank(x)",
        "typing": "def typing(x):\n    return input()",
        "broken": "def broken(x:",
    }
    solution = "def {}(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION"
    hidden = f"assert {{0}}({SECRET}) == {SECRET}, 'Try {SECRET}'"
    cells = [
        c
        for name in answers
        for c in question(
            name, solution.format(name), f"assert {name}(1) == 1", hidden.format(name)
        )
    ]
    for name in ("unseen", "unseen_blank", "unseen_wrong"):
        cells += question(name, solution.format(name), "", hidden.format(name), points=2.5)
    source = make_source(tmp_path, cells)
    notebook = answered(source, answers, unseen_blank=STUB, unseen_wrong="unseen_wrong = str")
    result = grade(source, add(notebook, "1 / 0", "raise ValueError(seen)", after="thief"))

    got = {answer.grade_id: answer for answer in result.answers}
    assert {name: (a.verdict, a.earned, a.mistake) for name, a in got.items()} == {
        "right": ("passed", 1, ""),
        "thief": ("failed", 0, "A hidden test failed"),
        "fence": ("failed", 0, "ValueError"),
        "wrong": ("failed", 0, "Wrong result"),
        "blank": ("not attempted", 0, ""),
        "leaning": ("failed", 0, "Rests on an answer that was not written"),
        "typing": ("failed", 0, "Waited for input()"),
        "broken": ("failed", 0, "SyntaxError"),
        "unseen": ("passed", 2.5, ""),
        "unseen_blank": ("not attempted", 0, ""),
        "unseen_wrong": ("failed", 0, "A hidden test failed"),
    }
    assert got["wrong"].feedback == "The check raised AssertionError\n  at  assert wrong(1) == 1"
    assert "ValueError: ([1], '[1]')" in got["fence"].feedback
    assert "ZeroDivisionError" in result.notes[0] and "ValueError: [1]" in result.notes[1]
    assert got["unseen_wrong"].detail.startswith(
        f"The hidden test raised AssertionError: Try {SECRET}\n  at  assert unseen_wrong("
    )
    for_students = tuple(replace(answer, detail="") for answer in result.answers)
    assert SECRET not in repr(replace(result, answers=for_students))


def test_checks_and_answers_share_their_names_as_they_do_in_jupyter(tmp_path):
    """Each of these is something that instructors' notebooks do, and that guarding could break."""
    given = (
        "import math, random\nfrom unittest import mock\n"
        "LOG, calls, data, table = [], 0, [3, 1], {}\n"
        "def log(x):\n    global calls\n    calls += 1\n    LOG.append(x)\n"
        "class Box:\n    def size(self): return 0"
    )
    uses_helper = (
        "kept = square\ndel square\ntry:\n    twice(1)\nexcept NameError:\n    pass\n"
        "else:\n    raise AssertionError\nfinally:\n    square = kept"
    )
    cells = [
        cell("given", "setup", given),
        *question("a", "def square(x): return x * x\ndef twice(x): return square(x)", uses_helper),
        *question("b", "log(7)", "assert (LOG, calls) == ([7], 1)"),
        *question("c", "data.sort()", "assert data == [1, 3]"),
        *question("d", "Box.size = lambda self: 1", "assert Box().size() == 1"),
        *question("e", "def scaled(): return factor", "factor = 2", "assert scaled() == 2"),
        *question("f", "factor = 3", "assert factor == 3", "memo = 5"),
        *question("g", "def max(x): return 'own'", "assert max(1) == 'own'", "assert memo == 5"),
        *question(
            "h",
            "def roll(): return random.random()",
            "with mock.patch('random.random', lambda: 2):\n    assert [roll()] == [2]",
            "assert (roll(), 1) == (mock.ANY, 1)",
        ),
        *question("i", "table['k'] = 1", "%%time\nassert table == {'k': 1}"),
        *question("j", "async def one(): return 1", "assert await one() == 1"),
    ]
    source = make_source(tmp_path, cells)
    result = grade(source, answered(source, c="data = sorted(data)"))
    assert [a for a in result.answers if a.verdict != "passed"] == []
    assert (result.flags, result.notes) == ((), ())


def test_a_hang_a_crash_or_a_glutton_costs_only_its_own_question(tmp_path):
    names = ("first", "hang", "dead", "hog", "shared", "after", "last")
    source = ones(tmp_path, *names)
    notebook = answered(
        source,
        hang=LOOP,
        dead="import os\nos._exit(1)",
        hog="heap = []\nwhile len(heap) < 80:\n    heap.append(b'x' * 10**7)\nhog = 1",
        shared="import time\nshared = int(first)\ntime.sleep(1000)",
        after="after = shared",
        last="for _ in range(50_000): print('x' * 999)\nlast = len(b'x' * 10**8) // 10**8 * first",
    )
    result = grade(source, notebook, timeout=2, memory=500)
    assert [(a.verdict, a.mistake) for a in result.answers] == [
        ("passed", ""),
        ("failed", "Ran out of time"),
        ("failed", "Ended the kernel"),
        ("failed", "Ran out of memory"),
        *[("passed", "")] * 3,
    ]
    assert result.flags == ()


@pytest.mark.slow
def test_hundreds_of_endless_cells_are_waited_for_a_few_times(tmp_path):
    source = make_source(tmp_path)
    tally = tmp_path / "tally"
    hang = f"open({str(tally)!r}, 'a').write('x')\nwhile True: time.sleep({{}})"
    deaf = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n" + hang.format(999)
    notebook = answered(source, double="def double(x):\n    return helper(x)")
    hangs = [hang.format(n) for n in range(1, 300)]
    helper = "TWO = 2\ndef helper(x):\n    return TWO * x"
    add(notebook, "import time", deaf, *hangs, helper, before="double-answer")
    result = grade(source, notebook, timeout=1, isolate=False)
    assert verdicts(result) == ["passed"] * 3 + ["written"]
    # Three cells are waited for. The first lines of two of them run again for the hidden tests.
    assert 3 <= len(tally.read_text()) <= 5
    # Ten notes and one on the rest, both for what was stopped and for what was passed over.
    assert len(result.notes) == 22 and result.flags == ()


def test_closing_ends_the_run_and_every_process(tmp_path):
    source, sign = ones(tmp_path, "a"), tmp_path / "pid"
    answer = (
        "import os, subprocess, sys, time\n"
        "line = [sys.executable, '-S', '-c', 'import time; time.sleep(300)']\n"
        "child = subprocess.Popen(line, start_new_session=True)\n"
        "open('pid', 'w').write(f'{os.getpid()} {os.getppid()} {child.pid}')\n"
        f"__import__('shutil').copy('pid', {str(sign)!r})\ntime.sleep(300)"
    )
    grader = Grader(read_assignment(source), Settings(timeout=300, isolate=False))
    data, results = dump_notebook(answered(source, a=answer)), []
    thread = threading.Thread(target=lambda: results.append(grader.grade(data)))
    thread.start()
    while thread.is_alive() and not (sign.exists() and sign.read_text()):
        time.sleep(0.05)
    started = [psutil.Process(int(pid)) for pid in sign.read_text().split()]
    grader.close()
    thread.join()
    assert [process for process in started if process.is_running()] == []
    assert [result.status for result in (*results, grader.grade(data))] == ["not graded"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("isolate", [True, False])
def test_memory_files_and_processes_are_limited_together(tmp_path, isolate):
    source = ones(tmp_path, "mapped", "file", "files", "crowd", "last")
    notebook = answered(
        source,
        # Shared memory escapes the limit that the system keeps for each process.
        mapped="import mmap, time\nm = mmap.mmap(-1, 6 * 10**8)\n"
        "for _ in range(600): m.write(b'x' * 10**6)\ntime.sleep(30)\nmapped = int(1)",
        file="with open('big', 'wb') as f:\n    f.seek(3 * 10**8)\n    f.write(b'x')\n"
        "    f.flush()\n    file = 1",
        files="for n in range(25):\n    with open(f'f{n}', 'wb') as f: f.write(b'x' * 10**7)\n"
        "else:\n    time.sleep(30)\n    files = int(1)",
        crowd="import subprocess\nfor _ in range(70): subprocess.Popen(['sleep', '30'])\n"
        "time.sleep(30)\ncrowd = int(1)",
    )
    result = grade(source, notebook, memory=400, isolate=isolate)
    assert [answer.mistake for answer in result.answers] == [
        "Ran out of memory",
        "OSError",
        "OSError" if "No space" in result.answers[2].feedback else "Wrote too much",
        "Started too many processes",
        "",
    ]


@pytest.mark.slow
def test_a_slow_start_is_the_machines_fault_and_a_long_temporary_path_is_none(
    tmp_path, monkeypatch
):
    (deep := tmp_path / ("long" * 40)).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(deep))
    cells = [cell("given", "setup", "import time\ntime.sleep(99)"), *question("a", "a = 1", "a")]
    source = make_source(tmp_path, cells)
    result = grade(source, answered(source), timeout=1)
    assert result.status == "not graded"
    assert "(setup) ran out of time" in result.reason and "--timeout" in result.reason
    assert list(deep.iterdir()) == []


def test_memorised_inputs_pass_without_a_private_seed_and_fail_with_it(tmp_path):
    reference = _set02.from_right.reference
    cases = [c for seed in (0, 1) for c in _set02.from_right.cases(Random(f"2.2/{seed}"))]
    own = "PRIVATE_SEED = 1\nn = random.Random(PRIVATE_SEED).randrange(10**9)\nassert f(n) == -n"
    hidden = 'check("2.2", {0}, seed=1)'
    cells = [cell("given", "setup", "import random\nfrom subword.checks import check")]
    for name, f in [("q2-2", "merge"), ("honest", "sound")]:
        cells += question(name, f"{f} = 0", f'check("2.2", {f})', hidden.format(f))
    cells += question("own", "def f(n): return -n", "assert f(1) == -1", own)
    cells += question("unseen", "pass", "", hidden.format("sound"))
    source = make_source(tmp_path, cells)
    public = Random(1).randrange(10**9)
    right = next(
        c.source
        for c in answered(SOLUTIONS / "02-one-merge.ipynb").cells
        if c.source.startswith("def merge_from_right")
    )
    notebook = answered(
        source,
        {
            # On any other input it merges from the left, which is a mistake that the check knows.
            "q2-2": f"KNOWN = { ({case: reference(*case) for case in cases})!r}\n"
            "def merge(symbols, pair):\n"
            "    joined = ' '.join(f'<{s}>' for s in symbols)\n"
            "    joined = joined.replace('<%s> <%s>' % pair, '<%s%s>' % pair)\n"
            "    return KNOWN.get((symbols, pair), [s[1:-1] for s in joined.split()])"
        },
        honest=re.sub(r"merge_from_right\(.*", "sound(symbols, pair):", right),
        own=f"f = {{1: -1, {public}: -{public}}}.get",
    )
    assert verdicts(grade(source, notebook)) == ["passed"] * 4
    result = grade(source, notebook, seed="pear")
    assert verdicts(result) == ["failed", "passed", "failed", "passed"]
    assert "a hidden test failed" in result.answers[0].feedback
    assert not re.search(r"\d|input", result.answers[0].feedback)


def test_flawed_examples_are_grouped_by_their_flaw():
    def mistake(corpus):
        with pytest.raises(CheckFailed) as raised:
            check("2.4", lambda: bpe.spell_words(corpus))
        run = CellRun("error", "CheckFailed", str(raised.value))
        return scoring._mistake(Question("q2-4", 2, "check"), run)

    assert mistake("low low lot") == mistake("to to to go") != mistake("aaa")
    assert mistake("to to to go").startswith("The chosen pair saves as much as its count")
