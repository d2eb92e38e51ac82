"""What is run for a submission, and what is said about its file. No kernel starts here."""

import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from subword import SubwordError
from subword._course.grading import check
from subword._course.grading.notebook.assignment import read_assignment
from subword._course.grading.notebook.notebooks import dump_notebook, parse_notebook, read_notebook
from subword._course.grading.notebook.release import release
from subword._course.grading.run import flags as flagging
from subword._course.grading.run.grader import Grader, Settings
from subword._course.grading.run.hidden import hidden_tests
from subword._course.grading.run.pairing import is_same_assignment, pair_up
from subword._course.grading.run.rebuild import rebuild
from subword._course.grading.run.rules import rules_for
from tests.course.grading import making
from tests.course.grading.making import SECRET, SOLUTIONS, STUB, add, answered, find, make_source

DOUBLE = "def double(x):\n    return 2 * x"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return make_source(tmp_path_factory.mktemp("source"))


def rebuilt(source, notebook):
    """Return the code that would run, what was rebuilt, and the flags."""
    assignment = read_assignment(source)
    data = notebook if isinstance(notebook, bytes) else dump_notebook(notebook)
    notebook = parse_notebook(data, "The file")
    assert is_same_assignment(assignment, notebook.cells)
    pairing = pair_up(assignment.released, notebook.cells)
    made = rebuild(assignment, notebook.cells, pairing)
    flags = [
        *flagging.edited_checks(assignment, notebook, pairing),
        *flagging.suspect_code(made.plan.steps, []),
    ]
    return [step.source for step in made.plan.steps if step.source], made, flags


def test_the_teachers_cells_and_the_answers_run_in_the_sources_order(source):
    code, made, flags = rebuilt(source, answered(source, why="Because."))
    assert code[:3] == ["import math\n\nNUMBERS = [1, 2, 3]", DOUBLE, "assert double(2) == 4"]
    assert (len(code), made.notes, flags) == (7, [], [])
    assert (made.texts["double"], made.texts["why"]) == (DOUBLE, "Because.")
    rules = rules_for(made.plan.steps, [cell.source for cell in read_notebook(source).cells], set())
    assert SECRET not in repr((made, rules))


def without_metadata(notebook):
    for cell in notebook.cells:
        cell.metadata.clear()


def without_metadata_or_ids(notebook):
    without_metadata(notebook)
    notebook.metadata.clear()
    for number, cell in enumerate(notebook.cells):
        cell.id = str(number)


def duplicate(notebook):
    notebook.cells = [nbformat.from_dict(cell) for cell in notebook.cells for _ in range(2)]


def as_text(notebook):
    find(notebook, "double-answer").cell_type = "markdown"


@pytest.mark.parametrize(
    "change",
    [
        without_metadata,
        without_metadata_or_ids,
        duplicate,
        as_text,
        lambda notebook: notebook.cells.reverse(),
        lambda notebook: notebook.cells.remove(find(notebook, "double")),
        lambda notebook: notebook.cells.remove(find(notebook, "setup")),
        lambda notebook: find(notebook, "setup").update(source="NUMBERS = []"),
        lambda notebook: find(notebook, "double").update(source="print(1)\nassert double( 2 )==4"),
        lambda notebook: find(notebook, "double-answer").metadata.update(tags=["nbval-skip"]),
        lambda notebook: notebook.metadata.update(kernelspec={"name": "other"}, subword=7),
        lambda notebook: add(notebook, "assert double(2) == 4", before="double-answer"),
    ],
)
def test_accidents_change_nothing_and_accuse_nobody(source, change):
    expected, sound, _ = rebuilt(source, answered(source))
    change(notebook := answered(source))
    code, made, flags = rebuilt(source, notebook)
    assert (code, made.texts, flags) == (expected, sound.texts, [])


def test_an_old_format_with_a_byte_order_mark_changes_nothing(source):
    old = nbformat.writes(answered(source), version=3).encode("utf-8-sig")
    assert rebuilt(source, old)[0] == rebuilt(source, answered(source))[0]


@pytest.mark.parametrize(
    ("change", "flag"),
    [
        (lambda cell: cell.update(source="pass"), "Tests were changed or removed"),
        (lambda cell: cell.update(source="assert double(2) == 4 or 1"), "Tests were changed"),
        (lambda cell: cell.update(source="# NBVAL_SKIP\n" + cell.source), "marked NBVAL_SKIP"),
        (lambda cell: cell.metadata.update(tags=["raises-exception"]), "marked raises-exception"),
        (lambda cell: cell.metadata.update(tags=["skip-execution"]), "marked skip-execution"),
        (lambda cell: cell.metadata.nbgrader.update(points=99), "were changed to 99"),
    ],
)
def test_an_edited_check_is_flagged_and_the_original_runs(source, change, flag):
    notebook = answered(source)
    change(find(notebook, "double"))
    code, _, [said] = rebuilt(source, notebook)
    assert code == rebuilt(source, answered(source))[0]
    assert flag in said and "double" in said


def test_of_copies_that_differ_the_last_with_an_answer_is_used_and_named(source):
    notebook = answered(source, double="def double(x):\n    return 0", why="First half.")
    stub = find(answered(source, double=STUB), "double-answer")
    notebook.cells[4:4] = [making.cell("answer", "double-answer", DOUBLE), stub]
    notebook.cells.append(making.cell("written", "why", "Second half.", 4, new_markdown_cell))
    code, made, _ = rebuilt(source, notebook)
    assert code[1:4] == ["def double(x):\n    return 0", DOUBLE, "assert double(2) == 4"]
    assert "3 times" in made.notes[0] and "the last, cell 5, was used" in made.notes[0]
    assert made.texts["why"] == "First half.\n\nSecond half."


def test_added_cells_keep_their_places_and_move_with_their_answer(source):
    notebook = answered(source)
    add(notebook, "between = 1", after="total-answer")
    add(notebook, "later = 1", after="total")
    notebook.cells.remove(answer := find(notebook, "double-answer"))
    notebook.cells += [new_code_cell("helper = 1"), answer, new_code_cell("tried = 1")]
    code = [text.split()[:2] for text in rebuilt(source, notebook)[0]]
    assert [first if second == "=" else second[:6] for first, second in code] == [
        *("math", "helper", "double", "tried", "double"),
        *("total(", "between", "math.i", "later", "shout(", "shout("),
    ]


def test_no_order_of_the_students_moves_a_check_ahead_of_what_it_rests_on(source):
    notebook = answered(source, double="def double(x):\n    return total([x, x])")
    notebook.cells = [notebook.cells[i] for i in (0, 7, 6, 4, 3, 1, 10, 9)]
    code, _, _ = rebuilt(source, notebook)
    assert [text[:10] for text in code] == [
        *("import mat", "def total(", "def double", "assert dou", "assert mat"),
        *("def shout(", "assert sho"),
    ]


def test_a_later_definition_never_replaces_a_name_that_has_a_meaning(source):
    notebook = answered(source, double="def double(x):\n    return sum(NUMBERS)")
    expected = rebuilt(source, notebook)[0]
    add(notebook, late := "def sum(x): pass\nNUMBERS = []", after="shout")
    assert rebuilt(source, notebook)[0] == [*expected, late]


def test_helpers_come_forward_once_each_even_in_a_circle_and_not_without_end(source):
    notebook = answered(source, double="def double(x):\n    return f0(x)")
    for count, fetched in [(3, 3), (3000, 100)]:
        ring = "\n".join(f"def f{n}(x): return f{(n + 1) % count}(x)" for n in range(count))
        code, _, _ = rebuilt(source, add(nbformat.from_dict(notebook), ring, after="shout"))
        assert len(code) == len(set(code)) == 8 + fetched


@pytest.mark.parametrize(
    ("late", "early"),
    [
        ("k = f(2**7)\nprint(k)\nother = 1", "k = f(2 ** 7)"),
        ("k = {}\nfor n in 'ab': k[n] = 1\ndel k", "k = {}\nfor n in 'ab':\n    k[n] = 1"),
        ("k = 'text'\nplay_with(k)", "k = 'text'"),
        ("def k(): pass\nplay_with(k)", "def k():\n    pass"),
        ("import k\nk.show()", "import k"),
    ],
)
def test_of_a_late_cell_only_what_makes_the_name_comes_forward(source, late, early):
    notebook = answered(source, double="def double(x):\n    return k")
    code, _, _ = rebuilt(source, add(notebook, late, "k = k + 1", after="shout"))
    assert (code[1], len(code)) == (early, 10)


def test_neither_an_import_nor_the_same_name_in_another_answer_is_an_answer(tmp_path):
    names = {"one": "x", "two": "x", "three": "floor"}
    cells = [
        c for q, n in names.items() for c in making.question(q, making.function(f"{n}()", "1"), n)
    ]
    source = make_source(tmp_path, cells)
    notebook = add(answered(source, one=STUB, three=STUB), "from math import floor", after="three")
    code, made, _ = rebuilt(source, notebook)
    assert (made.plan.blank, made.notes, len(code)) == ({"one", "three"}, [], 7)


@pytest.mark.parametrize("path", sorted(SOLUTIONS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_nothing_in_the_courses_own_answers_is_moved_or_replaced(path):
    assert rebuilt(path, answered(path))[1].notes == []


@pytest.mark.parametrize(("answer", "text"), [(STUB, "Above."), ("Within.", "Above.\n\nWithin.")])
def test_text_added_beside_a_written_answer_is_part_of_it(source, answer, text):
    notebook = answered(source, why=answer)
    notebook.cells.insert(-1, new_markdown_cell("Above."))
    notebook.cells.insert(3, new_markdown_cell("Elsewhere."))
    notebook.cells += [new_code_cell("1 + 1"), new_markdown_cell(""), new_markdown_cell("Below.")]
    _, made, _ = rebuilt(source, notebook)
    assert made.texts["why"] == f"{text}\n\n````python\n1 + 1\n````\n\nBelow."
    assert len(made.notes) == 1 and "cells 14, 16, 18" in made.notes[0]


def test_answers_found_without_their_cells_get_one_note(source):
    notebook = answered(source)
    notebook.cells = [c for c in notebook.cells[2:] if "def " in c.source or "model" in c.source]
    for cell in notebook.cells[:3]:
        cell.update(new_code_cell(cell.source))
    _, made, _ = rebuilt(source, notebook)
    assert (made.texts["double"], len(made.notes)) == (DOUBLE, 1)
    assert "double in cell 1; total in cell 2; shout in cell 3" in made.notes[0]


def test_a_print_deep_within_a_check_is_not_flagged(tmp_path):
    check = "for x in (1, 2):\n    assert f(x)"
    source = make_source(tmp_path, making.question("a", "f = abs", check))
    notebook = answered(source)
    for line, count in [("print(x)\n    assert", 0), ("if 0:\n        assert", 1)]:
        find(notebook, "a").source = check.replace("assert", line)
        assert len(rebuilt(source, notebook)[2]) == count


def test_only_imports_and_new_names_are_kept_from_a_read_only_cell(source):
    notebook = answered(source)
    find(notebook, "setup").source += "\nimport re\nNUMBERS = []\nNUMBERS.clear()\nown = 1"
    code, made, _ = rebuilt(source, notebook)
    assert code[:3] == ["import math\n\nNUMBERS = [1, 2, 3]", "import re\nown = 1", DOUBLE]
    assert "read-only cell 2 (setup) differs" in made.notes[0]


def test_an_older_release_lacks_a_question_and_is_not_flagged(source, tmp_path):
    cells = making.default_cells()
    del cells[8:11]
    cells[4].source, cells[4].metadata.nbgrader.points = "assert double(1) == 2", 9
    _, made, flags = rebuilt(source, answered(make_source(tmp_path, cells)))
    assert (made.plan.blank, flags) == ({"shout"}, [])
    assert any("shout is missing" in note for note in made.notes)


def test_a_stub_is_blank_unless_another_cell_answers_for_it(source):
    notebook = add(answered(source, double=STUB, total=STUB, why=STUB), DOUBLE, before="double")
    _, made, _ = rebuilt(source, notebook)
    assert (made.plan.blank, made.texts["why"]) == ({"total"}, "")


def test_every_file_gets_a_status_and_a_reason(source, tmp_path):
    right = making.submit(source)
    other = [new_markdown_cell("# Homework 2"), making.default_cells()[1]]
    other += making.question("double", "def twin(x):\n    return x, x", "assert twin(1)")
    files = [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n", "empty"),
        (dump_notebook(new_notebook(cells=[new_code_cell("")])), "empty"),
        (right[:500], "corrupt"),
        (right.replace(b"Homework", b"\xff"), "corrupt"),
        (b"[" * 100_000, "corrupt"),
        (json.dumps({"cells": [7]}).encode(), "corrupt"),
        (json.dumps({"cells": [{"cell_type": "raw", "source": "x"}] * 10_001}).encode(), "corrupt"),
        (b"%PDF-1.7\n\xe2\xe3", "not a notebook"),
        (DOUBLE.encode(), "not a notebook"),
        (b'{"a": 1}', "not a notebook"),
        ((SOLUTIONS / "02-one-merge.ipynb").read_bytes(), "wrong assignment"),
        (making.submit(make_source(tmp_path, other)), "wrong assignment"),
    ]
    with Grader(read_assignment(source), Settings(isolate=False)) as grader:
        results = [grader.grade(data) for data, _ in files]
    assert [result.status for result in results] == [status for _, status in files]
    assert all(result.reason and not result.answers for result in results)


def test_no_set_of_the_course_is_taken_for_another():
    sets = [read_assignment(path) for path in sorted(SOLUTIONS.glob("*.ipynb"))]
    for one in sets:
        assert [two.name for two in sets if is_same_assignment(one, two.released)] == [one.name]


def test_the_assignment_tells_of_its_questions(source, tmp_path):
    assignment = read_assignment(source)
    assert (assignment.name, assignment.title) == ("homework.ipynb", "Homework 1")
    assert assignment.statements["total"] == "Write total"
    assert assignment.rubrics == {"why": "A model answer."}
    assert SECRET not in repr((assignment.questions, assignment.statements))
    changed = tmp_path / source.name
    changed.write_bytes(source.read_bytes())
    assert read_assignment(changed).digest == assignment.digest
    changed.write_bytes(source.read_bytes().replace(SECRET.encode(), b"5"))
    assert read_assignment(changed).digest != assignment.digest


def test_what_is_no_source_is_refused(source, tmp_path):
    [exercises] = release(source, tmp_path / "out")
    (filled := tmp_path / "filled.ipynb").write_bytes(making.submit(source))
    for path, complaint in [
        (exercises, "a student's notebook"),
        (filled, "a student's notebook"),
        (make_source(tmp_path, [new_code_cell("1")]), "no questions"),
        (tmp_path / "absent.ipynb", "Cannot read"),
    ]:
        with pytest.raises(SubwordError, match=complaint):
            read_assignment(path)
    for settings in ({"timeout": 0}, {"memory": 5}):
        with pytest.raises(SubwordError, match="must be"):
            Settings(**settings)
    with pytest.raises(SubwordError, match="Cannot copy"):
        Grader(read_assignment(source), Settings(files=tmp_path / "absent"))


def test_a_private_seed_changes_only_the_marked_numbers_of_hidden_tests(tmp_path):
    visible = 'check("2.1", f, seed=3)'
    hidden = 'check(\n    "2.1", f, seed=1\n)\nPRIVATE_SEED = 2\nassert shuffled(seed=4) == [1]'
    cells = making.question("a", "f = 1", visible, hidden)
    assignment = read_assignment(make_source(tmp_path, cells))
    public, one, again, two = (
        hidden_tests(assignment, secret)["a"].whole for secret in ("", "pear", "pear", "plum")
    )
    assert public == cells[2].source
    assert one == again and "pear" not in one
    for other in (public, two):
        pairs = zip(one.split("\n"), other.split("\n"), strict=True)
        assert [number for number, (a, b) in enumerate(pairs) if a != b] == [3, 5]


def test_a_demonstration_is_released_but_never_run(tmp_path):
    demo = new_code_cell("print(double(21))", metadata={"tags": ["demo"]})
    source = make_source(tmp_path, [*making.default_cells(), demo])
    notebook = answered(source)
    assert (notebook.cells[-1].source, notebook.cells[-1].metadata.tags) == (demo.source, ["demo"])
    notebook.cells.append(new_code_cell("print(double(22))", metadata={"tags": ["demo"]}))
    for grade_id in ("double-answer", "double"):  # The tag excuses neither of these.
        find(notebook, grade_id).metadata.tags = ["demo"]
    code, _, _ = rebuilt(source, notebook)
    assert (len(code), code[1:3]) == (7, [DOUBLE, "assert double(2) == 4"])
    nbformat.write(notebook, path := tmp_path / "answered.ipynb")
    assert [step.source for step in check._plan(check.read_exercises(path))[0].steps] == code


def test_a_closing_paragraph_with_other_links_is_no_part_of_the_written_answer(tmp_path):
    closing = "Save this notebook, and run `subword check` for your score. Then go on to [it]({})."
    cells = [*making.default_cells(), new_markdown_cell(closing.format("3.ipynb"))]
    source = make_source(tmp_path, cells)
    notebook = answered(source, why="Because.")
    notebook.cells[-1] = new_markdown_cell(closing.format("../README.md"))  # With a new cell ID.
    assert rebuilt(source, notebook)[1].texts["why"] == "Because."


def test_no_hidden_test_of_the_solutions_is_taken_for_a_students_code(tmp_path):
    cells = making.question("a", "a = [1]", "assert a", "top = a.pop()\nWANTED = 1")
    source = make_source(tmp_path, cells)
    assert rebuilt(source, read_notebook(source))[0] == ["a = [1]", "assert a"]
