"""What passes between the stages of grading: collect, run, report."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

Status = Literal[
    "graded", "missing", "empty", "corrupt", "not a notebook", "wrong assignment", "not graded"
]
"""The last is for a fault of the grader's or of the machine's, which a second run tries again."""

Verdict = Literal["passed", "partial", "failed", "not attempted", "written"]
"""A "partial" answer earned some of its check's points, but not all."""


@dataclass(frozen=True)
class Listed:
    """One student on the roster."""

    name: str
    ids: dict[str, str] = field(default_factory=dict)
    """Each cell that would identify the student by itself, by heading."""
    details: dict[str, str] = field(default_factory=dict)
    """The columns that say who this is. A course system's marks are left behind."""
    group: str = ""
    repeated: bool = False
    system: Literal["", "Canvas", "Moodle"] = ""
    """The course system that exported the roster, and can import marks for it."""
    row: dict[str, str] = field(default_factory=dict)
    """Every cell, as it stands in the sheet."""
    maxima: dict[str, str] = field(default_factory=dict)
    """Canvas's row of Points Possible."""


@dataclass(frozen=True)
class Submission:
    """One student's entry, before it has been opened."""

    student: str
    """Unique within the class. Any text, so never use it as a path."""
    file: str = ""
    """Where it lay in the folder or the archive, for a person to find it again."""
    read: Callable[[], bytes] | None = None
    """Returns the file, or raises `SubwordError`. None if there is nothing to open."""
    status: Status = "graded"
    """With `reason`, why `read` is None."""
    reason: str = ""
    late: bool = False
    """What the course system says."""
    notes: tuple[str, ...] = ()
    """For the teacher, such as which of two hand-ins was taken."""
    details: dict[str, str] = field(default_factory=dict)
    """The roster's own columns for this student, such as an ID or an email address."""
    told: tuple[str, ...] = ()
    """Those of the `notes` that the student sees too."""
    parts: dict[str, "Submission"] = field(default_factory=dict)
    """In place of `read`, for an assignment of several notebooks: by the name of each source."""
    listed: Listed | None = None
    uncertain: bool = False
    """Whether a hand-in that could not be matched may be this missing student's."""
    group: str = ""
    """The group whose hand-in this is."""
    handed_in: str = ""
    """The time, as Moodle's worksheet or nbgrader's timestamp.txt spells it."""
    upload: str = ""
    """The name that Canvas gave the file, by which it takes feedback back."""
    added: bool = False

    @property
    def full_name(self) -> str:
        """The name to call them by: a file's may be a number, or run their names together."""
        return (self.listed and self.listed.name) or self.student

    @property
    def notebooks(self) -> dict[str, Callable[[], bytes]]:
        """The `read` of each part that has one."""
        return {name: one.read for name, one in (self.parts or {"": self}).items() if one.read}

    def noting(self, *notes: str) -> "Submission":
        """The same, with more notes for the teacher."""
        return replace(self, notes=(*self.notes, *notes))

    def telling(self, *notes: str) -> "Submission":
        """The same, with more notes for both the teacher and the student."""
        return replace(self.noting(*notes), told=(*self.told, *notes))


@dataclass(frozen=True)
class Answer:
    """How one question went. A student may see all of it but `detail`."""

    grade_id: str
    verdict: Verdict
    earned: float = 0
    feedback: str = ""
    """Plain text, in which nothing comes from a hidden test."""
    mistake: str = ""
    """One short line that is the same for all who went wrong in the same way."""
    text: str = ""
    """What the student wrote: the code, or the written answer."""
    detail: str = ""
    """For the teacher alone, in plain text: how a hidden test failed."""
    images: dict[str, str] = field(default_factory=dict)
    """For each `attachment:NAME` in a written answer, a `data:` URI of a PNG, JPEG, GIF or WebP."""


@dataclass(frozen=True)
class Result:
    """What a notebook earned. It depends on the file's content, not on its name or its owner."""

    status: Status
    reason: str = ""
    """For student and teacher: why it was not graded, or what to do if it is `untouched`."""
    answers: tuple[Answer, ...] = ()
    """One for each question, in order, if the status is "graded"."""
    notes: tuple[str, ...] = ()
    """For student and teacher, such as which of two copies of an answer was used."""
    flags: tuple[str, ...] = ()
    """For the teacher alone: signs of tampering."""
    passed_over: tuple[str, ...] = ()
    """For student and teacher: what the student wrote that did not count, and may deserve to."""
    untouched: bool = False
    """Whether it was graded, but every question is as it was released."""
    unread: bool = False
    """Whether some line was neither run nor sent for marking. It may belong to a written answer."""
