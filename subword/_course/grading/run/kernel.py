"""The IPython kernel in which cells run. It keeps no output, and says how each cell ended."""

import _thread
import ast
import gc
import io
import json
import linecache
import math
import numbers
import os
import shutil
import signal
import sys
import threading
import tokenize
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from decimal import Decimal
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from ipykernel.displayhook import ZMQShellDisplayHook
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell
from IPython.core.error import StdinNotImplementedError, UsageError
from traitlets import Type
from traitlets.config import Config

from subword._course.grading.run.names import Names
from subword._course.grading.run.steps import TRUSTED, CellRun, Rules, Step
from subword._engine.formats import files, hub
from subword._support.errors import SubwordError

KEPT_CHARACTERS = 10_000
# With Python's own 700, loading a vocabulary spends much of its time looking for garbage.
OBJECTS_BETWEEN_COLLECTIONS = 20_000

# What the student's machine may have had: a module, a file, a keyboard or a magic.
_LACKING = (ImportError, OSError, StdinNotImplementedError, UsageError)


class LastValue(ZMQShellDisplayHook):
    """Keeps what Jupyter would show below a cell, if a mark can depend on it."""

    value: float | None = None

    def __call__(self, result: Any = None) -> None:
        if type(result).__name__ in ("bool", "bool_"):  # NumPy has its own.
            self.value = None if result else False
        elif isinstance(result, numbers.Real | Decimal):
            try:
                self.value = float(result)
            except OverflowError:
                self.value = -math.inf if result < 0 else math.inf


class Shell(ZMQInteractiveShell):
    displayhook_class = Type(LastValue)
    rewrite: Callable[[ast.Module], ast.Module] | None = None
    """Set while a student's cell runs."""
    lacking: tuple[type[Exception], ...] = _LACKING

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run one statement, and say whether the cell stops there.

        Once this machine has lacked something, a student's cell goes on past its errors.
        """
        first = result and result.error_in_exec
        stops = await super().run_code(code_obj, result, async_=async_)
        error = result and result.error_in_exec
        is_ordinary = isinstance(error, Exception) and not isinstance(error, MemoryError)
        if stops and self.rewrite and is_ordinary and isinstance(first or error, self.lacking):
            result.error_in_exec = first or error
            return False
        return bool(stops)

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Nobody reads it, and it takes longer than most checks."""

    showsyntaxerror = showindentationerror = showtraceback

    def ask_exit(self) -> None:
        raise SystemExit

    def transform_ast(self, node: Any) -> Any:
        return super().transform_ast(self.rewrite(node) if self.rewrite else node)


class Kernel(IPythonKernel):
    names: Names
    shell_class = Type(Shell)

    async def do_execute(self, code: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        step = Step(source=code, **self.get_parent("shell")["metadata"]["subword"])
        try:
            run = await self._run(step)
        except BaseException as error:  # Such as an interrupt that came just too late for the cell.
            run = _describe(error, {})
        return {
            "status": "ok" if run.ending == "finished" else "error",
            "execution_count": self.execution_count,
            "ename": run.ename,
            "run": asdict(run) | {"value": str(run.value)},  # JSON has no infinity, and no NaN.
        }

    async def _run(self, step: Step) -> CellRun:
        shell, names = cast(Any, self.shell), self.names
        is_teachers = step.kind in TRUSTED
        shell.rewrite = None if is_teachers else names.rewrite
        # An answer that the student saw pass may use a name from a cell that has since gone.
        shell.lacking = (*_LACKING, NameError) if step.kind == "answer" else _LACKING
        shell.ast_node_interactivity = "last_expr" if step.kind == "check" else "none"
        shell.last_execution_result = shell.displayhook.value = None
        recursion_limit = sys.getrecursionlimit()
        error: BaseException | None = None
        with names.teachers_cell(step) if is_teachers else names.students_cell(step):
            try:
                await super().do_execute(step.source, silent=False, store_history=False)
                result = shell.last_execution_result
                if not result.success:
                    error = result.error_before_exec or result.error_in_exec
            except BaseException as raised:  # The cell broke IPython itself.
                error = raised
            _reset_interpreter(recursion_limit)
        run = CellRun("finished") if error is None else _describe(error, shell.user_ns)
        shell.last_execution_result = None  # Its traceback would keep the cell's memory in use.
        value = shell.displayhook.value
        if value is not None and step.kind == "check" and not _ends_in_semicolon(step.source):
            run = replace(run, value=value)
        return replace(run, shadowed=sorted(names.shadowed), changed=sorted(names.changed))

    async def interrupt_request(self, *_: Any) -> None:
        """The inherited way signals the whole process group, and does nothing on Windows."""
        if sys.platform == "win32":
            _thread.interrupt_main()
        else:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


class App(IPKernelApp):
    outstream_class: Any = None  # Colab's ipykernel refuses None as an option.


def _ends_in_semicolon(source: str) -> bool:
    """Jupyter then shows no value. Only a check that has run comes here, but it may hold magics."""
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
    except (SyntaxError, tokenize.TokenError):
        return False
    code = [t.string for t in tokens if t.string.strip() and t.type != tokenize.COMMENT]
    return code[-1:] == [";"]


def _reset_interpreter(recursion_limit: int) -> None:
    """Undo what a debugger or an experiment may leave behind, and would fail the next cell."""
    sys.settrace(None)
    sys.setprofile(None)
    sys.setrecursionlimit(max(recursion_limit, sys.getrecursionlimit()))
    for name in ("stdout", "stderr"):
        if getattr(getattr(sys, name), "closed", True):
            setattr(sys, name, _null_stream())


def _null_stream() -> Any:
    """Printing here is quick, and takes no room however long it goes on."""
    return Path(os.devnull).open("w", encoding="utf-8", errors="backslashreplace")


def _describe(error: BaseException, names: dict[str, Any]) -> CellRun:
    places = [
        (frame.f_code.co_filename, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is names
    ]
    lines = [linecache.getline(*place).strip() for place in places[:1] + places[-1:]]
    try:
        message = str(error)
    except BaseException:
        message = ""
    if isinstance(error, SyntaxError) and not places:
        message, lines = f"{error.msg} (line {error.lineno})", [(error.text or "").strip()]
    # From Python 3.13, code that stops short raises a private kind of SyntaxError.
    name = type(error).__name__.replace("_IncompleteInputError", "SyntaxError")
    return CellRun(
        "error",
        ename=_encodable(name[:100]),
        evalue=_encodable(message[:KEPT_CHARACTERS]),
        lines=[_encodable(line[:500]) for line in dict.fromkeys(lines) if line],
        reached=places[0][1] or 0 if places else 0,
    )


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _set_limits(memory: int, file_size: int) -> None:
    if sys.platform == "win32" or not memory:
        return
    import resource

    limits = {resource.RLIMIT_DATA: memory, resource.RLIMIT_FSIZE: file_size}
    for kind, most in (limits | {resource.RLIMIT_CORE: 0}).items():
        with suppress(ValueError, OSError):  # The limit is lower already, or macOS refuses it.
            resource.setrlimit(kind, (most, most))


def _read_models_once() -> None:
    """A set and its checks load the same models, which are pinned, and cannot be changed."""
    read, read_once = files.read, cache(files.read)

    def either(source: Any, *options: Any, **named: Any) -> Any:
        is_pinned = type(source) is str and source in hub.COURSE
        is_plain = all(option is None for option in (*options, *named.values()))
        return (read_once if is_pinned and is_plain else read)(source, *options, **named)

    files.read = either


def serve(connection: Path) -> None:
    setup = json.loads(connection.with_name("setup.json").read_bytes())
    if setup["files"]:
        shutil.copytree(setup["files"], Path.cwd(), dirs_exist_ok=True)
    config = Config()
    config.HistoryManager.enabled = False
    config.Kernel._execute_sleep = 0.0
    app = App.instance(config=config, kernel_class=Kernel, connection_file=str(connection))
    app.initialize([])
    sys.stdout, sys.stderr = _null_stream(), _null_stream()
    if "" not in sys.path:  # As in Jupyter, a module beside the notebook can be imported.
        libraries = (place for place, path in enumerate(sys.path) if path.endswith("-packages"))
        sys.path.insert(next(libraries, len(sys.path)), "")
    rules = Rules(**setup["rules"])
    for label in rules.questions:
        with suppress(SubwordError):  # Load it now, so that it takes none of a cell's time.
            import_module("subword.checks")._find(label)
    app.kernel.names = Names(app.kernel.shell.user_ns, rules)
    _read_models_once()
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    _set_limits(setup["memory"], setup["file_size"])
    # Until now a fault was worth telling. From now on, only a student's code would write here.
    os.dup2(sys.stderr.fileno(), 2)
    app.start()
