"""The two sorts of question, and how each tries an answer."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import lru_cache
from importlib import import_module
from random import Random
from typing import Any, Self, TypeVar

from subword.checks._kit import python_mistakes, slips, stock_advice
from subword.checks._kit.compare import first_difference, plain, same, unchanged
from subword.checks._kit.feedback import CheckFailed, NotAttempted, feedback, show
from subword.checks._kit.known_mistakes import Comparison, Mistake, Trial
from subword.checks._kit.watch import Borrowed, Endless, OffLimits, Outcome, run

Case = tuple[Any, ...]
Rows = list[tuple[str, str]]
F = TypeVar("F", bound=Callable[..., object])

# How many inputs a wrong answer is compared with the known mistakes on. One that never ends
# spends the whole budget on each.
_SAMPLE, _SAMPLE_IF_ENDLESS = 200, 8
# Many small edits make a loop endless, so each must first get the failed input right in these.
_LINES_FOR_AN_EDIT = 20_000


class Large(tuple[Any, ...]):
    """A case too long to print, such as a novel. It is tried last, and shown by its label."""

    label: str
    # What each known mistake makes of it, which is too slow to work out at every attempt.
    mistaken: dict[Callable[..., object], Outcome]

    def __new__(cls, label: str, *arguments: object) -> Self:
        case = super().__new__(cls, arguments)
        case.label, case.mistaken = label, {}
        return case


class Flaw(Exception):
    """What is wrong with a result, and the rows that show it. A judge raises one."""

    def __init__(self, advice: str, **rows: str) -> None:
        super().__init__(advice)
        self.rows = [(label.replace("_", " "), text) for label, text in rows.items()]


@dataclass
class Question:
    """What both sorts share. `off_limits` holds modules or functions that would do the work.

    An answer fails if it changes its arguments, unless the statement allows that
    (`may_change_arguments`).
    """

    id: str
    name: str
    _: KW_ONLY
    cases: Callable[[Random], Iterable[Case]] = lambda _: [()]
    off_limits: OffLimits = ()
    lines: int = 200_000
    lines_when_large: int = 50_000_000
    counts_scans: bool = False
    may_change_arguments: bool = False

    def try_out(self, answer: object, seed: int) -> str:
        """Return the line for a pass, or raise the feedback on the smallest input that fails."""
        if not callable(answer):
            advice = (
                f"The check needs a function. Write `{self.name}` with `def`, let it `return` its "
                f'result, and give it without brackets: check("{self.id}", {self.name}).'
            )
            raise CheckFailed(feedback(self._title, [("got", show(answer))], advice))
        cases = _inputs(self.cases, f"{self.id}/{seed}")
        for place, case in enumerate(cases):
            outcome = self._run(answer, case)
            self._require_own_attempt(answer, case, outcome)
            if flaw := self._flaw(case, outcome):
                advice = self._cause(answer, place, outcome, cases) or str(flaw)
                raise self._failure(answer, case, outcome, flaw.rows, advice)
            if change := self._changed_argument(case, outcome):
                was, now = change
                rows = [("given", show(was)), ("left as", show(now))]
                advice = f"The result is right, but your function {stock_advice.changed(was)}"
                raise self._failure(answer, case, outcome, rows, advice)
        count = f": right on {len(cases)} inputs" if cases[1:] else ""
        return f"✓ {self._title}{count}"

    @property
    def _title(self) -> str:
        return f"{self.id} {self.name}"

    @property
    def _ruled_out(self) -> OffLimits:
        return [import_module(home(self.id)), *self.off_limits]

    def _flaw(self, case: Case, outcome: Outcome) -> Flaw | None:
        """What is wrong with an outcome, if anything."""
        raise NotImplementedError

    def _cause(
        self, answer: Callable[..., object], place: int, outcome: Outcome, cases: list[Case]
    ) -> str:
        """Advice on the mistake behind a wrong outcome on `cases[place]`, if it can be told."""
        if isinstance(cases[place], Large):  # Too slow to try again and again.
            return ""
        small = [case for case in cases if not isinstance(case, Large)]
        # Most repairs leave an endless loop as it was, and a right answer needs few of the lines.
        trial = (
            replace(self, lines=self.lines // 20) if isinstance(outcome.error, Endless) else self
        )

        def fails(function: Callable[..., object], case: Case) -> bool:
            return self._flaw(case, trial._run(function, case)) is not None

        def is_right(repaired: Callable[..., object]) -> bool:
            """It mends this input and spoils no other. A second mistake may still be there."""
            if fails(repaired, cases[place]):
                return False
            return not any(fails(repaired, case) and not fails(answer, case) for case in small)

        return python_mistakes.by_experiment(answer, is_right)

    def _require_own_attempt(
        self, answer: Callable[..., object], case: Case, outcome: Outcome
    ) -> None:
        if outcome.error and type(outcome.error).__name__ == "StdinNotImplementedError":
            raise outcome.error  # input(), with nobody there to type.
        if isinstance(outcome.error, NotImplementedError):
            if advice := python_mistakes.leftover_raise(answer, lambda f: self._run(f, case)):
                raise CheckFailed(feedback(self._title, advice=advice))
            advice = (
                "Put your code in place of `raise NotImplementedError()`, run that cell, "
                "then run this one again."
            )
            raise NotAttempted(feedback(f"{self._title}: not attempted", advice=advice))
        if isinstance(outcome.error, Borrowed):
            advice = (
                f"Your answer uses {outcome.error}, which does the work that this "
                "question asks you to do yourself."
            )
            raise CheckFailed(feedback(self._title, advice=advice))

    def _changed_argument(self, case: Case, outcome: Outcome) -> tuple[object, object] | None:
        """An argument as it was given, and as it was left."""
        if self.may_change_arguments:
            return None
        pairs = zip(case, outcome.arguments, strict=True)
        return next(((was, now) for was, now in pairs if not unchanged(now, was)), None)

    def _failure(
        self, answer: Callable[..., object], case: Case, outcome: Outcome, rows: Rows, advice: str
    ) -> CheckFailed:
        rows = [*self._input(answer, case), *rows]
        if printed := outcome.printed.strip():
            rows.append(("printed", "\n".join(printed[:600].splitlines()[:10])))
        return CheckFailed(feedback(self._title, rows, advice))

    def _call(
        self, function: Callable[..., object], case: Case, off_limits: OffLimits = ()
    ) -> Outcome:
        lines = self.lines_when_large if isinstance(case, Large) else self.lines
        return run(
            function, case, lines=lines, off_limits=off_limits, counts_scans=self.counts_scans
        )

    def _run(self, answer: Callable[..., object], case: Case) -> Outcome:
        return self._call(answer, case, self._ruled_out)

    def _input(self, answer: Callable[..., object], case: Case) -> Rows:
        if isinstance(case, Large):
            return [("input", case.label)]
        try:
            names = list(inspect.signature(answer).parameters)
        except (TypeError, ValueError):
            names = []
        written = [f"{names[i]} = {show(v)}" if names[i:] else show(v) for i, v in enumerate(case)]
        return [("input", "\n".join(written))] if case else []


@dataclass(kw_only=True)
class Compute(Question):
    """A question with one right result for each input: build, debug and measure.

    `form` rewrites a result before it is compared, where several spellings are right.
    """

    reference: Callable[..., object]
    form: Callable[[Any], object] = lambda value: value
    mistakes: list[Mistake] = field(default_factory=list)

    def mistake(self, advice: str) -> Callable[[F], F]:
        """Register a usual way to get this wrong. An answer that behaves like it gets `advice`."""

        def register(function: F) -> F:
            self.mistakes.append(Mistake(function, advice))
            return function

        return register

    def _flaw(self, case: Case, outcome: Outcome) -> Flaw | None:
        expected: Any = self.reference(*case)
        if self._agree(outcome, Outcome(expected)):
            return None
        rows = {"expected": show(expected), "yours": stock_advice.described(outcome)}
        place = first_difference(outcome.value, expected)
        if place is not None and place > 8:
            ours, theirs = (show(list(v)[place : place + 4]) for v in (expected, outcome.value))
            rows[f"at [{place}]"] = f"expected {ours}, yours {theirs}"
        advice = (
            stock_advice.general(case, outcome)
            or stock_advice.rounded(outcome.value, expected)
            or stock_advice.wrong_type(plain(outcome.value), plain(expected))
        )
        return Flaw(advice, **rows)

    def _cause(
        self, answer: Callable[..., object], place: int, outcome: Outcome, cases: list[Case]
    ) -> str:
        suspects = self._suspects(cases[place], outcome, cases)
        if not suspects:
            return super()._cause(answer, place, outcome, cases) or self._slip(answer, place, cases)
        comparison = Comparison(self._trials(answer, outcome, cases), self._call, self._agree)
        return (
            comparison.sole_cause(suspects)
            or super()._cause(answer, place, outcome, cases)
            or self._slip(answer, place, cases)
            or comparison.one_of_two_causes(suspects, self.mistakes)
        )

    def _slip(self, answer: Callable[..., object], place: int, cases: list[Case]) -> str:
        """Advice if one small edit makes the answer right on every input that is not large."""
        if isinstance(cases[place], Large):
            return ""
        hasty = replace(self, lines=min(self.lines, _LINES_FOR_AN_EDIT))
        small = [case for case in cases if not isinstance(case, Large)]

        def is_right(edited: Callable[..., object]) -> bool:
            if self._flaw(cases[place], hasty._run(edited, cases[place])):
                return False
            return not any(self._flaw(case, self._run(edited, case)) for case in small)

        return slips.find_slip(answer, is_right)

    def _agree(self, one: Outcome, other: Outcome) -> bool:
        if one.error or other.error:
            return type(one.error) is type(other.error)
        try:
            return same(self.form(one.value), self.form(other.value))
        except (TypeError, ValueError, AttributeError, LookupError):
            return False  # A result of a shape that `form` or `==` cannot take is a wrong one.

    def _suspects(self, case: Case, outcome: Outcome, cases: list[Case]) -> list[Mistake]:
        """The known mistakes that give this very outcome."""
        if not isinstance(case, Large):
            return [m for m in self.mistakes if self._agree(outcome, self._call(m.function, case))]
        # The answer got every small input right, so it has no mistake that shows on one of those.
        small = [other for other in cases if not isinstance(other, Large)]
        suspects = []
        for mistake in self.mistakes:
            function = mistake.function
            if any(self._flaw(other, self._call(function, other)) for other in small):
                continue
            if function not in case.mistaken:
                case.mistaken[function] = replace(self._call(function, case), arguments=())
            if self._agree(outcome, case.mistaken[function]):
                suspects.append(mistake)
        return suspects

    def _trials(
        self, answer: Callable[..., object], outcome: Outcome, cases: list[Case]
    ) -> list[Trial]:
        small = [case for case in cases if not isinstance(case, Large)]
        most = _SAMPLE_IF_ENDLESS if isinstance(outcome.error, Endless) else _SAMPLE
        sample = small[:: len(small) // most + 1]
        return [Trial(c, self._run(answer, c), Outcome(self.reference(*c))) for c in sample]


@dataclass(kw_only=True)
class Construct(Question):
    """A question with many right results. `judge(result, *case)` raises `Flaw` on a wrong one."""

    judge: Callable[..., None]

    def _flaw(self, case: Case, outcome: Outcome) -> Flaw | None:
        if outcome.error or outcome.value is None:
            return Flaw(stock_advice.general(case, outcome), yours=stock_advice.described(outcome))
        try:
            self.judge(outcome.value, *case)
        except Flaw as flaw:
            flaw.rows.insert(0, ("yours", stock_advice.described(outcome)))
            return flaw
        return None


def home(question_id: str) -> str:
    """The module that lists a question.

    >>> home("2.1"), home("P3.4")
    ('subword.checks._set02', 'subword.checks._project3')
    """
    group = question_id.partition(".")[0]
    name = f"project{group[1:]}" if group.startswith("P") else f"set{int(group):02}"
    return f"subword.checks._{name}"


def text_of(rng: Random, letters: Sequence[str], longest: int) -> str:
    return "".join(rng.choices(letters, k=rng.randint(1, longest)))


def tenths(rng: Random, width: int) -> list[float]:
    """A vector whose numbers are short enough to work with by hand."""
    return [rng.randint(-20, 20) / 10 for _ in range(width)]


def words_of(rng: Random, letters: str, most: int, longest: int) -> Iterator[str]:
    """Up to `most` random words. Few letters make for repeats, overlaps and ties."""
    for _ in range(rng.randint(1, most)):
        yield text_of(rng, letters, longest)


@lru_cache(maxsize=256)
def _inputs(cases: Callable[[Random], Iterable[Case]], seed: str) -> list[Case]:
    """From the smallest up. An answer gets copies, so these serve for the next attempt too."""
    return sorted(cases(Random(seed)), key=_size)


def _size(case: Case) -> tuple[bool, int]:
    return (True, 0) if isinstance(case, Large) else (False, len(repr(case)))
