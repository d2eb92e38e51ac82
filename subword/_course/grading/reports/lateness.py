"""How late a hand-in is, and what that costs. A penalty never rests on a guess."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from subword._course.grading.reports import times
from subword._course.grading.reports.overrides import (
    DUE,
    EVERYONE,
    HANDED_IN,
    NAME,
    PENALTY,
    Override,
    Overrides,
)
from subword._course.grading.results import Submission
from subword._course.grading.wording import list_briefly, one_line
from subword._support.errors import SubwordError


@dataclass(frozen=True)
class Lateness:
    late: bool = False
    handed_in: datetime | None = None
    days: int | None = None
    """A day that has begun counts. None unless both the deadline and the time are known."""
    cost: float = 0
    """In points, however few were earned."""
    doubt: str = ""
    """For the teacher."""


def judge(
    submissions: Sequence[Submission], assigned: Mapping[str, Overrides], rows: Sequence[Override]
) -> dict[str, Lateness]:
    deadline = next((r.time for r in rows if (r.who, r.what) == (EVERYONE, DUE)), None)
    judged = {}
    # Canvas has gone by a deadline of its own, for a partner's file too.
    from_canvas = {one.file for one in submissions if one.upload and not one.added}
    faults: dict[str, list[str]] = {}
    for one in submissions:
        try:
            judged[one.student] = _judge(
                one, assigned[one.student], deadline, one.file in from_canvas
            )
        except SubwordError as error:
            faults.setdefault(str(error), []).append(one.student)
    for fault, students in faults.items():
        raise SubwordError(f"{NAME}: For {list_briefly(students)}, {fault}")
    return judged


def _judge(
    one: Submission, overrides: Overrides, deadline: datetime | None, from_canvas: bool
) -> Lateness:
    due, given = overrides.get(DUE), overrides.get(HANDED_IN)
    penalty = overrides[PENALTY].penalty if PENALTY in overrides else None
    points, daily = (penalty.points, penalty.daily) if penalty else (0, False)
    if given and not due:
        raise SubwordError('a "handed in" row has no deadline to go by. Add a "due" row.')
    if one.status == "missing" and not given:
        return Lateness(one.late)
    if due and due.time and (time := given.time if given else _time_of(one, deadline or due.time)):
        # In one zone, Python subtracts what the clocks show, so summer time moves no deadline.
        time = time.astimezone(due.time.tzinfo)
        days = max(0, math.ceil((time - due.time) / timedelta(days=1)))
        doubt = ""
        from_moodle = one.listed and one.listed.system == "Moodle" and not given
        if from_moodle and due.who == EVERYONE and one.late != (days > 0):
            doubt = (
                f"Moodle says that this was {'late' if one.late else 'not late'}, but the deadline "
                f"in {NAME} says otherwise, and counts. Is there an extension in Moodle?"
            )
        return Lateness(days > 0, time, days, points * (days if daily else days > 0), doubt)
    if one.late and points and (daily or (due and due.who != EVERYONE)):
        if one.handed_in:
            raise SubwordError('the days of lateness cannot be counted. Add a "due" row.')
        raise SubwordError(
            "the work is marked late, but the download does not say when it came. Give each a "
            '"handed in" row, or a "penalty" row of their own, such as 0 or 20%.'
        )
    doubt = "No time of hand-in is known, so it counts as on time." if due and not one.late else ""
    return Lateness(one.late, cost=points * one.late, doubt="" if from_canvas else doubt)


def _time_of(one: Submission, deadline: datetime) -> datetime | None:
    time = times.read_hand_in_time(one.handed_in, deadline.tzinfo)
    if one.handed_in and not time:
        raise SubwordError(
            f'the time of hand-in, "{one_line(one.handed_in, 60)}", cannot be read. Use the '
            'worksheet as Moodle wrote it, or add a "handed in" row.'
        )
    return time
