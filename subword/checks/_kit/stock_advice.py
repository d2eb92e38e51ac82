"""What can be said of a wrong result to any question, when no particular mistake fits."""

from typing import Any

from subword.checks._kit import python_mistakes
from subword.checks._kit.compare import is_list, plain, same
from subword.checks._kit.feedback import show
from subword.checks._kit.watch import Endless, Outcome


def changed(argument: object) -> str:
    kind = next(k for k in type(argument).__mro__ if not k.__module__.startswith("subword"))
    return (
        "changed what it was given, which the caller may still need. "
        f"Build a new {kind.__name__.removeprefix('nd')} instead."
    )


def described(outcome: Outcome) -> str:
    if isinstance(outcome.error, Endless):
        return "no result: it was still running when the check stopped it"
    if outcome.error:
        return f"{type(outcome.error).__name__}: {outcome.error!s:.300}\n{outcome.where()}".strip()
    return show(outcome.value)


def general(case: tuple[Any, ...], outcome: Outcome) -> str:
    match outcome.error:
        case Endless():
            return (
                "A loop may never end: make sure that every path through it moves on. If it does "
                "end, it repeats far more work than it needs to."
            )
        case RecursionError():
            return python_mistakes.too_deep(case)
        case IndexError() | ZeroDivisionError() | ValueError() if any(map(_is_empty, case)):
            return (
                "Part of this input is empty. Does your code take it that there is at least one "
                "item? See what the statement wants for that, and deal with it first."
            )
        case ValueError() if "empty" in str(outcome.error):
            return "`min` and `max` need at least one item. Follow this input: it leaves them none."
        case KeyError():
            return (
                "That key is not in the dict. Either it may be missing, and needs `in` or `get`, "
                "or it is not of the same form as the keys that are there."
            )
        case IndexError():
            return "An index ran past the end. Try this input by hand, and watch the last position."
        case TypeError() if "is not callable" in str(outcome.error):
            return (
                "Round brackets call a function, and this is none. To index, use square ones. If "
                "you have used a name such as `sum` or `len` for a value, here or in another cell, "
                "rename it and restart the kernel."
            )
        case NameError():
            return "Check the spelling, and that you have run the cells above, the first one too."
        case None if outcome.value is None:
            return "The result was None. Follow this input: does it reach a `return` with a value?"
    return ""


def rounded(actual: object, expected: Any) -> str:
    """From two places up, since a wrong result can match to one place by chance."""

    def to(places: int, value: Any) -> Any:
        if is_list(value := plain(value)):
            return [to(places, item) for item in value]
        return round(value, places) if isinstance(value, float) else value

    for places in range(2, 7):
        if same(short := to(places, expected), expected):
            break
        if same(actual, short):
            return f"This is the result rounded to {places} places. Return it unrounded."
    return ""


def _is_empty(value: object) -> bool:
    return isinstance(value, str | bytes | list | tuple | dict) and not value


def wrong_type(actual: object, expected: object) -> str:
    numbers = isinstance(actual, int | float) and isinstance(expected, int | float)
    alike = isinstance(actual, type(expected)) or (is_list(actual) and is_list(expected))
    if actual is None or expected is None or numbers or alike:
        return "Work this input through by hand, then call your function on it in a new cell."
    return f"The result should be of type {type(expected).__name__}, not {type(actual).__name__}."
