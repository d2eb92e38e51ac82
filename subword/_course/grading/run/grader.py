"""Grade one submission after another against a trusted source."""

import json
import os
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from nbformat import NotebookNode

from subword._course.colab import without_install
from subword._course.grading.notebook.assignment import Assignment, title_of
from subword._course.grading.notebook.cells import is_answer
from subword._course.grading.notebook.notebooks import NotebookError, parse_notebook
from subword._course.grading.notebook.record import is_untouched_release
from subword._course.grading.notebook.syntax import BUILTINS
from subword._course.grading.results import Answer, Result
from subword._course.grading.run import flags, sandbox, scoring
from subword._course.grading.run.hidden import hidden_tests, mark_hidden, run_hidden
from subword._course.grading.run.pairing import is_lesson, is_same_assignment, pair_up
from subword._course.grading.run.rebuild import rebuild
from subword._course.grading.run.rules import rules_for
from subword._course.grading.run.runner import Runner, RunnerError, require_timeout
from subword._course.grading.run.scoring import Mark, Plan
from subword._course.grading.run.session import Session
from subword._course.grading.run.steps import CellRun, Launch, Step
from subword._course.grading.run.unread import Unread, unread
from subword._support.errors import SubwordError, describe

MIN_MEMORY = 200
MAX_CELLS = 10_000

_UNTOUCHED = (
    "Every question in this notebook is as it was handed out. Perhaps the work was not saved, or "
    "is in another copy, which should then be handed in."
)


@dataclass(frozen=True)
class Settings:
    timeout: int = 60
    """Seconds for one cell."""
    memory: int = 2000
    """Megabytes for one submission."""
    seed: str = ""
    """Secret text that changes the generated inputs of hidden tests."""
    files: Path | None = None
    """A folder of which each run gets a copy as its working directory."""
    isolate: bool = True
    """Whether to use bubblewrap where it works."""
    hidden: tuple[Path, ...] = ()
    """What a student's code must not see, even if it lies among what Python needs."""

    def __post_init__(self) -> None:
        require_timeout(self.timeout)
        if not MIN_MEMORY <= self.memory <= 10**9:
            raise SubwordError(
                f"The memory must be {MIN_MEMORY} MB or more, since Python itself needs that, "
                f"not {describe(self.memory)}."
            )


@dataclass(frozen=True)
class _Outcome:
    plan: Plan
    """As it ran."""
    runs: list[CellRun]
    """One for each step of the plan."""
    marks: dict[str, Mark]
    ran: list[tuple[Step, CellRun]]
    """All that ran, the hidden tests too."""
    values: dict[str, float | None]
    """What each check ended in, with its hidden tests."""

    @property
    def touched(self) -> set[str]:
        """The teacher's names that the answers or added cells changed, in any way."""
        return {name for _, run in self.ran for name in run.changed + run.shadowed} - BUILTINS


class Grader:
    """One worker. Give each thread its own."""

    def __init__(self, assignment: Assignment, settings: Settings) -> None:
        self.assignment, self.settings = assignment, settings
        self._tests = hidden_tests(assignment, settings.seed)
        self._solutions = [
            cell.source for cell in assignment.cells if is_answer(cell) and cell.cell_type == "code"
        ]
        self.free_data: set[str] | None = None
        """The teacher's data that the solutions change. They are run once that comes to matter."""
        self._runner = Runner()
        self._files = _copy_files(settings.files, settings.hidden) if settings.files else None
        self._launch = Launch(
            memory=settings.memory * 10**6,
            isolate=settings.isolate and not sandbox.why_not_isolated(),
            files=self._files.name if self._files else "",
            hidden=[os.path.realpath(path) for path in settings.hidden],
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End this grader's processes. Any thread may call it, and a run is then "not graded"."""
        self._runner.close()
        if self._files:
            self._files.cleanup()

    def grade(self, data: bytes) -> Result:
        """Return what a notebook earns, or why it earns nothing. This does not raise."""
        try:
            return self._grade(parse_notebook(data, "The file"))
        except NotebookError as error:
            return Result(error.status, str(error))
        except RunnerError as error:
            return Result("not graded", str(error))
        except SubwordError as error:
            return Result("corrupt", str(error))
        except Exception as error:  # One submission must never stop the batch.
            return Result("not graded", f"The grader failed on it ({type(error).__name__}).")

    def _grade(self, notebook: NotebookNode) -> Result:
        assignment, cells = self.assignment, without_install(notebook.cells)
        if not any(cell.source.strip() for cell in cells):
            return Result("empty", "The notebook has nothing in its cells.")
        if len(cells) > MAX_CELLS:
            return Result("corrupt", f"The notebook is over the limit of {MAX_CELLS:,} cells.")
        if not is_same_assignment(assignment, cells):
            return Result("wrong assignment", _why_wrong(assignment, cells))
        pairing = pair_up(assignment.released, cells)
        rebuilt = rebuild(assignment, cells, pairing)
        outcome = self._run(rebuilt.plan, self.free_data or set())
        if outcome.touched and self.free_data is None:
            self.free_data = self._data_changed_by_solutions()
            if self.free_data & outcome.touched:
                outcome = self._run(rebuilt.plan, self.free_data)
        plan, runs, marks = outcome.plan, outcome.runs, outcome.marks
        raised = [
            *flags.odd_endings(assignment.questions, outcome.values),
            *flags.suspect_code(plan.steps, self._solutions),
            *flags.changed_data(outcome.ran),
            *flags.edited_checks(assignment, notebook, pairing),
        ]
        texts = rebuilt.texts | {s.retry: s.source for s in plan.steps if s.retry and s.place >= 0}
        left = unread(assignment, cells, pairing, rebuilt.used, plan, runs, marks)
        # A name typed above the first question is no work.
        work = (i in pairing.questions or cells[i].cell_type == "code" for i in pairing.written)
        untouched = not (any(work) or left.costly or any(map(texts.get, plan.answers)))
        if is_untouched_release(notebook):  # Its text may be that of an earlier release.
            untouched, left = True, Unread([], [], has_lines=False)
        return Result(
            "graded",
            reason=_UNTOUCHED if untouched else "",
            answers=tuple(
                _answer(mark, texts[name], rebuilt.images.get(name, {}))
                for name, mark in marks.items()
            ),
            notes=(*rebuilt.notes, *left.rest, *scoring.notes_on(plan, runs)),
            flags=tuple(dict.fromkeys(raised))[: flags.MAX_FLAGS],
            passed_over=(*rebuilt.cut, *left.costly),
            untouched=untouched,
            unread=left.has_lines,
        )

    def _run(self, plan: Plan, free_data: set[str] | None) -> _Outcome:
        sessions: list[Session] = []

        def new_session(steps: list[Step]) -> Session:
            rules = rules_for(steps, self._solutions, free_data)
            sessions.append(Session(self._runner, self._launch, rules, self.settings.timeout))
            return sessions[-1]

        with new_session(plan.steps) as session:
            plan, runs = session.run_plan(plan)
            _require_setup_ran(plan, runs)
            marks = {q.grade_id: scoring.mark(q, plan, runs) for q in self.assignment.questions}
            due = {name for name in self._tests if marks[name].status in ("passed", "hidden")}
            hidden = run_hidden(self._tests, due, plan, session, new_session)
        values = {name: scoring.last_value(m.question, plan, runs) for name, m in marks.items()}
        for name, run in hidden.items():
            marks[name] = mark_hidden(self._tests[name], plan, marks[name], run)
            values[name] = run.value
        marks = {name: scoring.credit(mark, plan, values[name]) for name, mark in marks.items()}
        ran = [pair for session in sessions for pair in session.ran]
        return _Outcome(plan, runs, marks, ran, values)

    def _data_changed_by_solutions(self) -> set[str]:
        """Run them to find out, since code does not show what a call changes."""
        cells = self.assignment.cells
        plan = rebuild(self.assignment, cells, pair_up(self.assignment.released, cells)).plan
        outcome = self._run(plan, None)
        for _, run in outcome.ran:
            _require_not_cut_short("A cell of the solutions", run)
        return outcome.touched


def _answer(mark: Mark, text: str, images: dict[str, str]) -> Answer:
    if mark.status == "hidden":  # A check without any test, which nbgrader passes too.
        mark = replace(mark, status="passed")
    assert mark.status != "hidden"
    name, earned = mark.question.grade_id, mark.earned
    return Answer(name, mark.status, earned, mark.feedback, mark.mistake, text, mark.detail, images)


def _why_wrong(assignment: Assignment, cells: list[NotebookNode]) -> str:
    heading = json.dumps(title_of(cells)[:100], ensure_ascii=False)
    if is_lesson(cells):
        return (
            f"The notebook is a lesson, {heading}, and has no questions. The one to hand in is "
            f"{assignment.name}. The course keeps its sets in exercises/, under the same names as "
            "the lessons in notebooks/."
        )
    own = f" Its own heading is {heading}." if title_of(cells) else ""
    return f"The notebook has too little of {assignment.name} to be taken for it.{own}"


def _require_setup_ran(plan: Plan, runs: list[CellRun]) -> None:
    """A teacher's cell that is cut short before any answer has run is no student's fault."""
    for step, run in zip(plan.steps, runs, strict=True):
        if step.kind != "given" and step.source:
            return
        _require_not_cut_short(f"Before any answer had run, {step.name}", run)


def _require_not_cut_short(subject: str, run: CellRun) -> None:
    if run.cut_short:
        raise RunnerError(
            f"{subject} {scoring.explain(run).partition('. ')[0].removesuffix('.')}. "
            "Raise --timeout or --memory, or run fewer --jobs."
        )


def _copy_files(folder: Path, hidden: tuple[Path, ...]) -> "tempfile.TemporaryDirectory[str]":
    """Copy the data once, following links, and leaving out whatever is hidden."""
    root = folder.resolve()
    secrets = [path for path in map(Path.resolve, hidden) if path not in root.parents]

    def ignore(parent: str, names: list[str]) -> list[str]:
        real = {name: Path(os.path.realpath(Path(parent, name))) for name in names}
        return [name for name in names if any(map(real[name].is_relative_to, secrets))]

    copy = tempfile.TemporaryDirectory(prefix="subword-", ignore_cleanup_errors=True)
    try:
        shutil.copytree(root, copy.name, ignore=ignore, dirs_exist_ok=True)
    except OSError as error:
        copy.cleanup()
        raise SubwordError(
            f"Cannot copy the data files in {folder} ({error!s:.200}). Check that it is a folder, "
            "and that everything in it can be read."
        ) from None
    return copy
