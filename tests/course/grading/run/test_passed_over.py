"""What a student wrote counts, or else both student and teacher are told."""

import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from subword._course.grading import check
from subword._course.grading.notebook.assignment import read_assignment
from subword._course.grading.notebook.notebooks import dump_notebook, parse_notebook
from subword._course.grading.run import written
from subword._course.grading.run.grader import Grader, Settings
from subword._course.grading.run.pairing import pair_up
from subword._course.grading.run.rebuild import rebuild
from subword._course.grading.run.runner import Runner
from subword._course.grading.run.steps import CellRun
from tests.course.grading import making
from tests.course.grading.making import (
    SOLUTIONS,
    STUB,
    add,
    answered,
    cell,
    find,
    function,
    grade,
    make_source,
    question,
)
from tests.course.grading.making import written as written_question

MOUNT = "from google.colab import drive\ndrive.mount('/content/drive')\n"
PNG = "iVBORw0KGgo="


def right(name):
    return f"def {name}(x):\n    return x"


def wrong(name):
    return f"def {name}(x):\n    return None"


def put(notebook, new, after):
    notebook.cells.insert(notebook.cells.index(find(notebook, after)) + 1, new)


COUNTED = ["colab", "file", "set_up", "corrected", "helped", "played", "resting"]
COUNTED += ["in_check", "in_given", "in_other", "fenced", "filled", "called", "stale"]
TOLD = ["markdown", "raw", "demo", "syntax", "commented", "above", "unseen"]


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    """One notebook with a habit for each question, and the result of grading it."""
    cells = [new_markdown_cell("# Habits"), cell("given", "setup", "import math")]
    for name in COUNTED + TOLD:
        solution = function(f"{name}(x)", "return x")
        cells += question(name, solution, f"assert {name}(1) == 1", f"assert {name}(2) == 2")
    source = make_source(tmp_path_factory.mktemp("source"), cells)
    answers = {name: wrong(name) for name in ("corrected", "helped", "above")}
    answers |= dict.fromkeys(["markdown", "raw", "in_check", "in_given", "in_other"], STUB)
    answers |= dict.fromkeys(["demo", "syntax"], STUB)
    notebook = answered(
        source,
        answers,
        colab=MOUNT + right("colab"),
        file="open('C:/mine.txt')\nname = input()\nfile = abs",
        set_up="def set_up(x):\n    return own(x)",
        resting="def resting(x):\n    return corrected(x)",
        fenced=f"My answer:\n\n```python\n{right('fenced')}\n```",
        filled=f"def filled(x):\n    return table[x]\n{right('in_other')}",
        called="called = {n: late(n) for n in (1, 2)}.get",
        stale=f"print(since_deleted(1))\n{right('stale')}",
        commented="# def commented(x):\n#     return x",
        unseen="def unseen(x):\n    return 1",
    )
    notebook.cells[0].source += "\nName: Student A"
    find(notebook, "setup").source += f"\n{MOUNT}{right('own')}"
    add(notebook, wrong("corrected") + "  # Not yet.", right("corrected"), after="corrected")
    add(notebook, right("helper"), "def helped(x):\n    return helper(x)", after="helped")
    add(notebook, wrong("played"), after="played")
    find(notebook, "fenced-answer").cell_type = "markdown"
    add(notebook, "table = {}\nfor n in range(2**2):\n    table[n] = n\n1 / 0", after="filled")
    add(notebook, right("late"), after="called-answer")
    put(notebook, new_markdown_cell("I liked this one."), after="played")
    notebook.cells.append(new_markdown_cell(f"```python\n{right('markdown')}\n```"))
    put(notebook, new_raw_cell("return x"), after="raw-answer")
    find(notebook, "in_check").source = f"{right('in_check')}\nassert in_check(1) == 1"
    find(notebook, "setup").source += "\ndef in_given(x):\n    return +x"
    put(notebook, new_code_cell(right("demo"), metadata={"tags": ["demo"]}), after="demo-answer")
    add(notebook, "def syntax(x)\n    return x", after="syntax-answer")
    add(notebook, right("above"), before="above-answer")
    # The visible check passed, so a second version would be a second guess at the hidden test.
    add(notebook, right("unseen"), after="unseen")
    return notebook, grade(source, notebook)


def test_what_the_student_saw_pass_counts(messy):
    _, result = messy
    got = {answer.grade_id: answer for answer in result.answers}
    assert [name for name, answer in got.items() if answer.earned] == COUNTED
    assert "google" in got["colab"].feedback and "cost nothing" in got["colab"].feedback
    assert got["corrected"].text == right("corrected")
    assert "The answer to fenced is no longer a code cell, but was run." in result.notes
    retried = [note.split()[3] for note in result.notes if "later version" in note]
    assert (retried, result.flags, result.untouched) == (["corrected", "helped"], (), False)


@pytest.mark.parametrize("name", TOLD)
def test_what_was_passed_over_and_may_have_cost_points_needs_attention(messy, name):
    _, result = messy
    assert len([text for text in result.passed_over if re.search(rf" {name}\b", text)]) == 1


def test_what_cost_nothing_gets_only_a_note(messy):
    notebook, result = messy
    remark = [cell.source for cell in notebook.cells].index("I liked this one.") + 1
    assert len(result.passed_over) == len(TOLD)
    note = 'What was written in cell {} was neither run nor sent for marking: "{}"'
    assert [told for told in result.notes if "neither run" in told] == [
        note.format(1, "Name: Student A"),
        note.format(remark, "I liked this one."),
    ]


def test_a_later_version_that_does_not_count_costs_nothing_and_is_pointed_out(tmp_path):
    checks = {
        "first": "assert first(0) == 0",
        "second": "assert second(1) == 1",
        "helped": "assert helped(1) == 1",
        "partly": "(partly(1) == 1) / 2 + (partly(2) == 2) / 2",
    }
    cells = [
        c for n, code in checks.items() for c in question(n, function(f"{n}(x)", "return x"), code)
    ]
    source = make_source(tmp_path, cells)
    notebook = answered(
        source,
        first="def first(x):\n    return x or None",
        second="def second(x):\n    return first(x)",
        helped=f"{wrong('inner')}\nouter = lambda x: inner(x)\ndef helped(x):\n    return outer(x)",
        partly="def partly(x):\n    return 1",
    )
    result = grade(
        source, add(notebook, wrong("first"), right("inner"), right("partly"), after="partly")
    )
    assert [answer.earned for answer in result.answers] == [0, 1, 0, 1]
    assert result.passed_over == (
        "Cell 13 redefines `first`, and first ran with that.",
        "Cell 14 has a version of `inner` that helped did not get.",
    )


def test_code_that_came_too_late_or_stands_beside_a_blank_answer_is_pointed_out(tmp_path):
    cells = [question(n, function(f"{n}(x)", "return x"), f"assert {n}(2) == 2") for n in "fg"]
    source = make_source(tmp_path, [*cells[0], *cells[1]])
    notebook = answered(source, f="def f(x):\n    return len(text)", g=STUB)
    add(notebook, "for text in ['aa']: pass", "other = 'a' * 2", after="f")
    result = grade(source, add(notebook, right("draft"), before="g-answer"))
    assert result.passed_over == (
        "Cell 4 defines `text`, but f ran without it.",
        "g has no answer, but cell 7 beside it has a function.",
    )


def test_a_mark_that_the_answer_cell_does_not_explain_is_explained(tmp_path):
    same = [question(n, function(f"{n}(x)", "return x"), f"assert {n}(2) == 2") for n in "fgh"]
    value = "### BEGIN SOLUTION\n{}\n### END SOLUTION".format
    cells = [
        *question("one", value("one = 1"), "assert one == 1"),
        *question("two", value("two = one + 1"), "assert two == 2"),
        *question("six", value("six = 6"), "assert six == 6"),
        *(each for three in same for each in three),
        *question("ten", value("ten = 10"), "assert ten", "assert ten == 10"),
    ]
    source = make_source(tmp_path, cells)
    six = "raise NotImplementedError()\nsix = 6"
    notebook = answered(source, six=six, g=wrong("g"), h=STUB, ten="ten = 1\n1 / 0")
    add(notebook, "one = [5]\nf(one)\none = 5", after="one")
    add(notebook, wrong("f"), before="f")
    notebook.cells.append(new_code_cell("two[0] = 2"))
    add(notebook, right("g"), before="g")
    put(notebook, new_markdown_cell(right("h")), after="h-answer")
    result = grade(source, notebook)
    got = {answer.grade_id: answer for answer in result.answers}
    assert [name for name in got if got[name].earned] == ["one", "g"]
    assert result.passed_over == (
        "Cell 4 redefines `one`, and two ran with that.",
        "Cell 9 has work on six, but stops at `raise NotImplementedError()`.",
        "Cell 13 redefines `f`, and f ran with that.",
        "Cell 21 has `h`, but is not a code cell, so h ran without it.",
        "Cell 26 has a version of `two` that two did not get.",
    )
    assert got["f"].text.endswith(wrong("f")) and got["g"].text.endswith(right("g"))
    assert "The answer to g is defined again before its check, in cell 17" in result.notes[1]
    assert "run earlier" not in str(result.notes) and "cost nothing" not in got["ten"].feedback


def test_an_edit_to_a_teachers_cell_is_noticed_though_its_names_are_lost(tmp_path):
    draft = cell("given", "draft", "def draft(x):\n    return 0")
    statement, *rest = question("f", function("f(x)", "return x"), "assert f(1) == 1")
    source = make_source(tmp_path, [statement, draft, *rest, *written_question("why", "Because.")])
    notebook = answered(source, f="def f(x):\n    return draft(x)")
    find(notebook, "draft").source = "def draft(x: int):\n    return x"
    notebook.cells.pop()
    notebook.cells[-1].source += "\n\nMy own words."
    with_names = grade(source, notebook)
    for number, each in enumerate(notebook.cells):
        each.update(id=f"lost-{number}", metadata={})
    without = grade(source, notebook)
    assert without.passed_over == with_names.passed_over != ()
    assert without.answers[1].text == "My own words."


@pytest.mark.slow
def test_a_learners_own_check_agrees(messy, tmp_path):
    (path := tmp_path / "mine.ipynb").write_bytes(dump_notebook(messy[0]))
    with Runner() as runner:
        marks = check.score(check.read_exercises(path), 60, runner).marks
    assert {"colab", "corrected", "played", "resting"} <= {
        m.question.label for m in marks if m.earned
    }


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    cells = making.default_cells()
    cells[-2].source += "\nWhy does one merge save less? See [the lesson](../notebooks/2.ipynb)."
    return make_source(tmp_path_factory.mktemp("source"), [*cells, new_markdown_cell("The end.")])


@pytest.fixture
def unrun(monkeypatch):
    """Grade with no kernel, as if every cell ran without an error."""
    monkeypatch.setattr(Runner, "start", lambda *_: None)
    monkeypatch.setattr(Runner, "run", lambda *_: (CellRun("finished"), True))
    return lambda source, notebook: grade(source, notebook, isolate=False)


@pytest.mark.parametrize(
    ("place", "new", "text"),
    [
        (-3, lambda old: f"{old}\n\nThey overlap.", "They overlap."),
        (-3, lambda old: f"{old} Overlap.", "Overlap."),
        (-1, new_code_cell("# They\n# overlap."), "They\noverlap."),
        (-2, new_code_cell("len('aaa')  # They overlap."), "# They overlap.\n````"),
        (-1, new_code_cell('"""They overlap."""'), '"""They overlap."""\n````'),
        (-1, new_code_cell('answer = """They overlap."""'), '"""They overlap."""\n````'),
        (-1, new_code_cell("print('They overlap.')"), "print('They overlap.')\n````"),
        (-1, new_code_cell("They don't differ."), "They don't differ."),
        (-1, new_raw_cell("They overlap."), "They overlap."),
    ],
)
def test_a_written_answer_in_the_wrong_cell_reaches_the_marker(source, unrun, place, new, text):
    notebook = answered(source, why=STUB)
    if callable(new):
        notebook.cells[place].source = new(notebook.cells[place].source)
    else:
        notebook.cells.insert(place, new)
    result = unrun(source, notebook)
    assert result.answers[-1].text.endswith(text) and "Why" not in result.answers[-1].text
    assert (len(result.notes), result.passed_over) == (1, ())


def test_the_comments_of_another_questions_answer_are_no_written_answer(source, unrun):
    notebook = answered(source, why=STUB)
    notebook.cells.append(new_code_cell("def double(x):\n    return x + x  # Mended."))
    result = unrun(source, notebook)
    assert (result.answers[-1].text, result.notes) == ("", ())


@pytest.mark.parametrize("from_scratch", [False, True])
def test_a_blank_written_answer_takes_the_text_that_stands_elsewhere(source, unrun, from_scratch):
    notebook = answered(source, why=STUB)
    notebook.cells.insert(1, new_markdown_cell("On the last one: they overlap."))
    if from_scratch:
        kept = [c for c in notebook.cells if c.source.startswith(("def ", "On the"))]
        makers = {"code": new_code_cell, "markdown": new_markdown_cell}
        notebook.cells = [makers[c.cell_type](c.source) for c in kept]
    result = unrun(source, notebook)
    assert (result.answers[-1].text, result.passed_over) == ("On the last one: they overlap.", ())


def test_a_remark_on_a_demonstration_is_no_part_of_the_next_question(tmp_path, unrun):
    cells = making.default_cells()
    cells.insert(-2, new_code_cell("shout('a')", metadata={"tags": ["demo"]}))
    source = make_source(tmp_path, cells)
    notebook = answered(source, why="They overlap.")
    notebook.cells.insert(-2, new_markdown_cell("That was loud."))
    result = unrun(source, notebook)
    assert (result.answers[-1].text, result.passed_over, result.unread) == (
        "They overlap.",
        (),
        True,
    )


def test_comments_stand_in_for_a_deleted_answer_cell(source, unrun):
    notebook = answered(source)
    notebook.cells[-2] = new_code_cell("# They overlap.")
    assert unrun(source, notebook).answers[-1].text == "They overlap."


@pytest.mark.parametrize("place", [-3, -1])
def test_more_text_in_a_teachers_cell_is_pointed_out(source, unrun, place):
    notebook = answered(source, why="They overlap.")
    notebook.cells[place].source += "\nAnd share a letter."
    result = unrun(source, notebook)
    [told] = result.passed_over
    assert result.answers[-1].text == "They overlap."
    assert told.startswith("In question why") and told.endswith('"And share a letter."')


@pytest.mark.parametrize(("old", "new"), [("../notebooks/2.ipynb", "../README.md"), ("one", "a")])
def test_the_wording_of_another_release_is_not_the_students(source, unrun, old, new):
    notebook = answered(source, why=STUB)
    notebook.cells[-3].source = notebook.cells[-3].source.replace(old, new)
    result = unrun(source, notebook)
    assert (result.answers[-1].text, result.notes, result.passed_over) == ("", (), ())


def test_what_is_past_a_limit_is_pointed_out(source, unrun, monkeypatch):
    monkeypatch.setattr("subword._course.grading.run.rebuild.MAX_ADDED", 1)
    notebook = answered(source, why="a" * (written.MAX_TEXT + 1))
    result = unrun(source, add(notebook, "a = 1", "b = 2", after="double"))
    assert result.notes == (
        'What was written in cell 7 was neither run nor sent for marking: "b = 2"',
    )
    assert result.passed_over == (
        "In why, the marker does not get what follows the first 100,000 characters.",
    )


def test_pasted_images_reach_the_marker_each_under_its_own_name(source):
    notebook = answered(source, why="![a](attachment:image.png) ![b](attachment:my%20plot.svg)")
    find(notebook, "why").attachments = {
        "image.png": {"image/png": [PNG[:4] + "\n", PNG[4:]]},
        "my plot.svg": {"image/svg+xml": PNG},
    }
    second = new_markdown_cell(f"![c](attachment:image.png) ![d](data:image/gif;base64,{PNG})")
    second.attachments = {"image.png": {"image/jpeg": PNG}}
    put(notebook, second, after="why")
    assignment, cells = read_assignment(source), parse_notebook(dump_notebook(notebook), "").cells
    made = rebuild(assignment, cells, pair_up(assignment.released, cells))
    kinds = {"image.png": "png", "image-2": "jpeg", "pasted": "gif"}
    assert made.images["why"] == {n: f"data:image/{k};base64,{PNG}" for n, k in kinds.items()}
    assert made.texts["why"].endswith("![c](attachment:image-2) ![d](attachment:pasted)")
    assert len(made.cut) == 1 and "an image" in made.cut[0]


@pytest.mark.parametrize(
    ("text", "arrives"),
    [
        ("![a](attachment:plot%20(1).png)", True),
        ('<img width=9 src="attachment:plot (1).png">', True),
        (f"![a](data:image/png;base64,{PNG})", True),
        ("![a](plot.png)", False),
        ("![](https://example.org/plot.png)", False),
        ('<IMG src="C:/plot.png">', False),
    ],
)
def test_an_image_reaches_the_marker_or_is_pointed_out(source, unrun, text, arrives):
    notebook = answered(source, why=text)
    find(notebook, "why").attachments = {"plot (1).png": {"image/png": PNG}}
    result = unrun(source, notebook)
    assert len(result.answers[-1].images) == arrives
    assert ["linked to" in told for told in result.passed_over] == ([] if arrives else [True])


def test_an_untouched_notebook_is_called_so(source, unrun):
    notebook = answered(source, dict.fromkeys(["double", "total", "shout", "why"], STUB))
    assert "was not saved" in unrun(source, notebook).reason
    notebook.cells[0].source += "\nName: Student A"
    notebook.cells += [new_code_cell("")]
    notebook.cells.insert(1, new_markdown_cell("Group 3"))
    assert unrun(source, notebook).untouched
    result = unrun(source, add(notebook, "tried = 1", after="double"))
    assert (result.untouched, result.reason) == (False, "")


@pytest.mark.parametrize("name", ["02-one-merge.ipynb", "16-capstone.ipynb"])
def test_a_lesson_handed_in_for_its_set_is_called_so(name):
    """Lesson 16 defines the very function that its set asks for."""
    with Grader(read_assignment(SOLUTIONS / name), Settings(isolate=False)) as grader:
        result = grader.grade((SOLUTIONS.parent / "notebooks" / name).read_bytes())
    assert result.status == "wrong assignment"
    assert "is a lesson" in result.reason and "exercises/" in result.reason
