"""Turn how each cell ended into a mark and an explanation for each question."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from subword import checks
from subword._course.grading.notebook import syntax
from subword._course.grading.notebook.cells import Question, label_of
from subword._course.grading.run.steps import CellRun, Step
from subword._course.grading.wording import number
from subword._support.errors import SubwordError

Status = Literal["passed", "partial", "failed", "not attempted", "written", "hidden"]

MAX_FEEDBACK_LINES = 40
MAX_LINE_LENGTH = 500
MAX_NOTES = 10

_STUB_ERRORS = ("NotAttempted", "NotImplementedError")
_NO_COST = "The check passed, so that cost nothing here."
# For each way in which a cell can be cut short: the mistake, and the end of a sentence.
_CUT_SHORT = {
    "timeout": (
        "Ran out of time",
        "ran out of time and was stopped. Look for a loop that never ends.",
    ),
    "died": (
        "Ended the kernel",
        "ended the kernel. Look for os._exit(), a crash, or a loop that fills the memory.",
    ),
    "memory": (
        "Ran out of memory",
        "ran out of memory and was stopped. Look for something that grows without end.",
    ),
    "disk": ("Wrote too much", "wrote too much to files, and was stopped."),
    "processes": ("Started too many processes", "started too many processes, and was stopped."),
    "skipped": (
        "Not run",
        "was not run in full, because the cells added before it had used up their time.",
    ),
}


@dataclass(frozen=True)
class Mark:
    question: Question
    status: Status
    feedback: str = ""
    mistake: str = ""
    share: float = 0
    """The points of a "partial" mark."""
    detail: str = ""
    """For the teacher alone."""

    @property
    def counted(self) -> bool:
        return self.status not in ("written", "hidden")

    @property
    def errors(self) -> str:
        """The feedback of a check that passed, for when points are lost after all."""
        return self.feedback.removesuffix(_NO_COST).strip()

    @property
    def earned(self) -> float:
        return self.question.points if self.status == "passed" else self.share


@dataclass(frozen=True)
class Plan:
    """A notebook, ready to run."""

    steps: list[Step]
    answers: dict[str, list[int]]
    """For each check, the steps that answer it."""
    blank: set[str] = field(default_factory=set)
    """The questions for which nothing is known to have been written."""

    def checks_of(self, question: Question) -> list[int]:
        return [i for i, step in enumerate(self.steps) if step.question == question.grade_id]


def mark(question: Question, plan: Plan, runs: Sequence[CellRun]) -> Mark:
    """Pass a check only if it is there and every copy of it ran to its end. Then see `credit`."""
    if question.check is None:
        return Mark(question, "written")
    if not syntax.has_code(question.check):
        return Mark(question, "hidden")
    if not (checks := plan.checks_of(question)):
        missing = "Its check cell is missing. Copy that cell in from a fresh copy of the exercises."
        return Mark(question, "failed", missing)
    answers = plan.answers[question.grade_id]
    broken = [runs[index] for index in answers if runs[index].ending != "finished"]
    failed = next((runs[index] for index in checks if runs[index].ending != "finished"), None)
    if failed is None:
        errors = [run for run in broken if run.ename not in _STUB_ERRORS]
        lines = [f"The answer cell {explain(run)}" for run in errors]
        if errors:
            lines.append(_NO_COST)
        return Mark(question, "passed", shorten("\n".join(lines)))
    feedback = [f"The answer cell {explain(run)}" for run in broken]
    # An answer that calls another question's stub is still an attempt.
    has_stub = not answers or any("NotImplementedError" in plan.steps[i].source for i in answers)
    stopped_at_stub = has_stub and all(run.ename in _STUB_ERRORS for run in broken or [failed])
    if stopped_at_stub or question.grade_id in plan.blank:
        return Mark(question, "not attempted")
    is_feedback = failed.ending == "error" and failed.ename in ("CheckFailed", "NotAttempted")
    if is_feedback:
        feedback.append(failed.evalue)
    elif not broken or failed.ename != "NameError":  # Else it only echoes the answer's error.
        feedback.append(f"The check {explain(failed)}")
    else:
        feedback.append("So the cell did not define what the check needs.")
    if "NameError" in failed.ename + failed.evalue:
        feedback += [
            f"Before that, {step.name} {explain(run)}"
            for step, run in zip(plan.steps[: checks[0]], runs, strict=False)
            if step.kind == "given" and run.ending != "finished"
        ][:1]
    cause = failed if is_feedback or not broken else broken[0]
    return Mark(question, "failed", shorten("\n".join(feedback)), _mistake(question, cause))


def credit(marked: Mark, plan: Plan, value: float | None) -> Mark:
    """Give a check that passed the number that it ended in, if any, as nbgrader does."""
    question, points = marked.question, marked.question.points
    if marked.status != "passed" or value is None or is_no_score(value):
        return marked
    if is_too_high(value, question):
        too_many = "The check ended in a number above its points, which is no mark."
        return Mark(question, "failed", too_many, "The check's number is above its points")
    if number(value) == number(points):
        return marked
    if not value and question.grade_id in plan.blank:
        return Mark(question, "not attempted")
    share = number(value)
    given = f"The check gave {share:g} of its {points:g} points."
    feedback = "\n".join(filter(None, [marked.errors, given]))
    status: Status = "partial" if share else "failed"
    return replace(marked, status=status, feedback=feedback, mistake=given[:-1], share=share)


def is_no_score(value: float) -> bool:
    """nbgrader gives all the points for False, for a negative number and for NaN."""
    return value is False or not value >= 0


def is_too_high(value: float, question: Question) -> bool:
    """nbgrader refuses to grade such a notebook."""
    return round(value, 4) > round(question.points, 4)


def last_value(question: Question, plan: Plan, runs: Sequence[CellRun]) -> float | None:
    return next((runs[index].value for index in reversed(plan.checks_of(question))), None)


def notes_on(plan: Plan, runs: Sequence[CellRun]) -> list[str]:
    """Explain what went wrong outside any question. In itself it costs nothing."""
    claimed = {index for indices in plan.answers.values() for index in indices}
    notes = [
        shorten(f"The code in {step.name} {explain(run)}")
        for index, (step, run) in enumerate(zip(plan.steps, runs, strict=True))
        if run.ending != "finished" and run.ename not in _STUB_ERRORS
        if index not in claimed and step.kind != "check"
    ]
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"{len(notes) - MAX_NOTES} more cells did not reach their end."]
    notes += [
        f"The check of {label_of(step.retry)} fell short where it stands, so it was run again "
        f"after {step.name}, which has a later version of the answer. That version was marked."
        for step in plan.steps
        if step.retry and step.place >= 0
    ]
    if names := sorted({f"`{name}`" for run in runs for name in run.shadowed}):
        used = "the original" if len(names) == 1 else "the originals"
        notes.append(shorten(f"Your code changes {', '.join(names)}. The checks used {used}."))
    return notes


def explain(run: CellRun) -> str:
    """Say what went wrong, continuing a sentence that names the cell."""
    if run.ending in _CUT_SHORT:
        what = _CUT_SHORT[run.ending][1]
    elif run.ename == "StdinNotImplementedError":
        what = "called input(), but nobody types during a check."
    else:
        what = f"raised {run.ename}: {run.evalue}".rstrip(": ")
    return "\n".join([what, *(f"  at  {line}" for line in run.lines)])


def shorten(text: str) -> str:
    lines = text.rstrip().split("\n")
    if len(lines) > MAX_FEEDBACK_LINES:
        lines[MAX_FEEDBACK_LINES:] = ["..."]
    return "\n".join(
        line if len(line) <= MAX_LINE_LENGTH else line[:MAX_LINE_LENGTH] + "..." for line in lines
    )


def known_advice(question: Question, run: CellRun, teachers: Sequence[str] = ()) -> str:
    """Return the teacher's or the course's words for the mistake named, never the kernel's."""
    known = list(teachers)
    with suppress(SubwordError):
        known += [advice for _, advice in getattr(checks._find(question.label), "mistakes", [])]
    message = "".join(run.evalue.split())
    return next((advice for advice in known if message.endswith("".join(advice.split()))), "")


def first_sentence(text: str) -> str:
    return re.split(r"(?<=[.?]) (?=[A-Z`\"])", text)[0].removesuffix(".")


def _mistake(question: Question, run: CellRun) -> str:
    """Name the mistake in words that do not depend on the input or on the student's own text."""
    if run.ending in _CUT_SHORT:
        return _CUT_SHORT[run.ending][0]
    if run.ename in _STUB_ERRORS:
        return "Rests on an answer that was not written"
    if run.ename == "StdinNotImplementedError":
        return "Waited for input()"
    if run.ename != "CheckFailed":
        return "Wrong result" if run.ename == "AssertionError" else run.ename
    if advice := known_advice(question, run):
        return first_sentence(advice)
    if raised := re.search(r"^  yours +(\w*(?:Error|Exception|Exit)):", run.evalue, re.MULTILINE):
        return raised[1]
    message = " ".join(run.evalue.split())
    for sign, mistake in [
        ("it was still running when", "A loop that does not end"),
        ("which does the work that this", "Uses a function that the question rules out"),
        ("The result was None.", "Returns None"),
        ("The result should be of type", "A result of the wrong type"),
        ("changed what it was given", "Changes its arguments"),
    ]:
        if sign in message:
            return mistake
    # What a judge found, less its particulars. It follows the rows, whose labels are lower-case.
    flaw = re.search(r"^  [^a-z\s].*", run.evalue, re.MULTILINE | re.DOTALL)
    if flaw and "Work this input through" not in message:
        sentence = first_sentence(" ".join(flaw[0].split()))
        return re.sub(r"\d+([.,]\d+)*|'\S+'", "…", sentence)[:200]
    return "Wrong result"
