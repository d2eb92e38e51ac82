"""Mistakes that belong to Python, and not to one question.

Most are named only after an experiment: a copy of the answer is repaired in that one way, and
gets the failed input right.
"""

import ast
import difflib
import re
import sys
from collections.abc import Callable, Iterator, Sized
from itertools import islice
from types import BuiltinMethodType
from typing import Any

from subword.checks._kit.editable import EditableCopy, Function
from subword.checks._kit.watch import MOST_CALLS_DEEP, Outcome, is_learners

_MOST_ITEMS = 100_000


class _TrueZero(int):
    def __bool__(self) -> bool:
        return True


def _zero_as_true(value: Any) -> Any:
    is_zero = isinstance(value, int | float) and not isinstance(value, bool) and value == 0
    return _TrueZero() if is_zero else value


def _iterator_as_list(value: Any) -> Any:
    return list(islice(value, _MOST_ITEMS)) if isinstance(value, Iterator) else value


def _tested(node: ast.AST) -> list[ast.expr]:
    """The expressions whose truth this node asks for."""
    match node:
        case ast.If(test=test) | ast.While(test=test) | ast.IfExp(test=test):
            return [test]
        case ast.UnaryOp(op=ast.Not(), operand=test):
            return [test]
        case ast.BoolOp(values=tests) | ast.comprehension(ifs=tests):
            return tests
    return []


def _assigned(node: ast.AST) -> list[ast.expr]:
    return [node.value] if isinstance(node, ast.Assign | ast.AnnAssign) and node.value else []


def _bare_alternatives(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BoolOp(op=ast.Or(), values=[ast.Compare(), *others]):
            return [node] if any(isinstance(other, ast.Constant) for other in others) else []
    return []


def _compared_with_true(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Compare(ops=[ast.Eq() | ast.Is()], comparators=[ast.Constant(value=True)]):
            return [node.left]
    return []


def _repeated_lists(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BinOp(op=ast.Mult(), left=ast.List()):
            return [node]
    return []


def _looped_over(node: ast.AST) -> list[ast.expr]:
    return [node.iter] if isinstance(node, ast.For) else []


def _copied(value: Any) -> Any:
    return value.copy() if isinstance(value, list | dict | set) else value


def _items_copied(value: Any) -> Any:
    return [_copied(item) for item in value]


def _text_as_false(value: Any) -> Any:
    return False if isinstance(value, str) else value


def _match_as_true(value: Any) -> Any:
    return True if type(value).__name__ == "Match" else value  # From `re` or from `regex`.


def _called(value: Any) -> Any:
    is_a_test = isinstance(value, BuiltinMethodType) and value.__name__.startswith("is")
    return value() if is_a_test and isinstance(value.__self__, str) else value


_REPAIRS = [
    (
        _tested,
        _zero_as_true,
        "In a test, 0 counts as false. Here `{}` was 0, which is a real value, and your code took "
        "it for nothing. Test with `is None` or with `in`.",
    ),
    (
        _assigned,
        _iterator_as_list,
        "A generator can be read only once. `{}` hands out its items as they are asked for, so "
        "the second reading found none. Keep them in a list, with `list(...)`.",
    ),
    (
        _bare_alternatives,
        _text_as_false,
        "`{}` is always true, since a string by itself after `or` counts as true. Write out each "
        "comparison, or test with `in` and a list.",
    ),
    (
        _compared_with_true,
        _match_as_true,
        "`{}` gives a match or None, and never True. Test it by itself, without `== True`.",
    ),
    (
        _repeated_lists,
        _items_copied,
        "`{}` holds one and the same item in every place, so a change to one shows in all. Make "
        "each afresh, in a comprehension: `[... for _ in range(n)]`.",
    ),
    (
        _looped_over,
        _copied,
        "The loop changes `{0}` while it goes through it, and so loses its place. Go through a "
        "copy, `list({0})`, or build a new result.",
    ),
    (_tested, _called, "`{0}` is the method itself, which counts as true. Call it: `{0}()`."),
]


def by_experiment(answer: Function, is_right: Callable[[Function], bool]) -> str:
    """Advice on the first mistake whose repair makes the answer right, if there is one."""
    copy = EditableCopy.of(answer)
    if copy is None:
        return ""
    if is_right(copy.afresh()):
        return _shared_default(copy)
    for name in copy.filled_globals():
        if is_right(copy.afresh(emptied=name)):
            return (
                f"What one call stored was still there in the next. `{name}` is made once, outside "
                "the function, so every input shares it. Make it inside the function."
            )
    for places_in, repair, advice in _REPAIRS:
        places = [place for node in copy.nodes() for place in places_in(node)]
        places = copy.where_it_matters(places, repair, is_right)
        # One at a time, since other tests may be meant to take 0 as false. Then all at once.
        for chosen in [[place] for place in places] + [places] * (len(places) > 1):
            if is_right(copy.afresh(wrapped=dict.fromkeys(chosen, repair))):
                return advice.format(ast.unparse(chosen[0])[:80])
    return ""


def _shared_default(copy: EditableCopy) -> str:
    for name, value in copy.defaults():
        if isinstance(value, dict | list | set) and value:
            return (
                f"A default value is made only once. Every call shares the same `{name}`, so what "
                f"an earlier input left in it was used for this one. Write `{name}=None`, and make "
                "a new one inside the function."
            )
    return ""


def leftover_raise(answer: Function, attempt: Callable[[Function], Outcome]) -> str:
    """Advice if the stub's `raise` comes first in the answer, with the learner's code below it."""
    copy = EditableCopy.of(answer)
    if copy is None:
        return ""
    definition = copy.definitions[0]
    statements = definition.body[1:] if ast.get_docstring(definition) else definition.body
    if len(statements) < 2 or not isinstance(statements[0], ast.Raise):
        return ""
    definition.body = statements[1:]
    # Lines that were given below a stub use names which the learner has yet to define.
    if isinstance(attempt(copy.afresh()).error, NameError | NotImplementedError):
        return ""
    return (
        "The line `raise NotImplementedError()` is still there, above your code. It stops the "
        "function before your code can run. Delete that line, and run the cell again."
    )


def too_deep(arguments: tuple[Any, ...]) -> str:
    """Advice on a `RecursionError`. A step can take up to three calls, as with a cache."""
    if any(isinstance(a, Sized) and 3 * len(a) > MOST_CALLS_DEEP for a in arguments):
        return (
            "This input is too long for recursion. Python allows only about 1,000 calls inside "
            "one another, so go through the input with a loop."
        )
    return (
        "The function goes on calling itself. Each call must get a smaller input, and the "
        "smallest must be answered without another call."
    )


def misnamed(cell: str, error: BaseException | None, names: dict[str, Any]) -> str:
    """Advice if a cell failed because the function that it hands to `check` does not exist."""
    name = error.name if isinstance(error, NameError) else None
    if not name or not re.search(rf"""\bcheck\(\s*["'][^"']+["'],\s*{name}\s*[,)]""", cell):
        return ""
    own = [n for n, f in names.items() if hasattr(f, "__globals__") and is_learners(f.__globals__)]
    advice = f"The check needs a function called `{name}`"
    if alike := difflib.get_close_matches(name, own, n=1, cutoff=0.75):
        return f"{advice}. If that is your `{alike[0]}`, rename it, and run its cell again."
    return f"{advice}. Make sure that yours has that name, and run its cell."


def explain_misnamed_answers() -> None:
    """Listen to the notebook, if any: Python raises that `NameError` before `check` is called."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return

    def after_cell(result: Any) -> None:
        error = result and result.error_in_exec
        if error and (advice := misnamed(result.info.raw_cell, error, shell.user_ns)):
            print(f"✗ {advice}")
            error.args = (f"{error}. {advice}",)  # The grader reports errors, not what is printed.

    shell.events.register("post_run_cell", after_cell)
