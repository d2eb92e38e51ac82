"""The CPU time that grading one notebook takes, for each set and project."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

import psutil

from subword._course.grading.notebook.assignment import read_assignment
from subword._course.grading.run.grader import Grader, Settings
from subword._course.grading.run.runner import Runner
from subword._course.grading.run.steps import Launch, Rules
from tools.benchmarks.bench import BenchmarkError, table
from tools.benchmarks.submissions import MISHAPS, Made, as_expected, make_class, name_of

CORES = 2


class _TimedRunner(Runner):
    """Reads each kernel's clock before it is ended: no parent is told that of a killed sandbox."""

    ended = 0.0

    def start(self, launch: Launch, rules: Rules) -> None:
        self.stop()
        super().start(launch, rules)

    def stop(self) -> None:
        if self._worker:
            kernel = psutil.Process(self._worker.pid).children(recursive=True)
            self.ended += sum(map(_seconds, kernel))
        super().stop()

    def seconds(self) -> float:
        """Of this thread, the worker, and every kernel that has ended."""
        return time.thread_time() + _seconds(psutil.Process(self._start_worker().pid)) + self.ended


def _seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return float(times.user + times.system)


def cost_table(sources: list[Path], count: int, class_size: int) -> str:
    idle: SimpleQueue[_TimedRunner] = SimpleQueue()
    hangs = [*MISHAPS.values()].count("endless loop") * class_size / 100

    def row(source: Path, sample: list[Made]) -> list[object]:
        runner = idle.get()
        try:
            seconds, scores = _grade(runner, source, sample)
        finally:
            idle.put(runner)
        print(f"{seconds:7.2f} s  grade {source.name}", file=sys.stderr)
        minutes = (seconds * class_size + hangs * Settings().timeout) / CORES / 60
        marks = as_expected(sample, scores)
        return [name_of(source), len(sample), f"{seconds:.1f} s", f"{minutes:.1f} min", marks]

    samples = [
        [made for made in make_class(source, 2 * count) if not made.mishap][:count]
        for source in sources
    ]
    with _TimedRunner() as one, _TimedRunner() as other, ThreadPoolExecutor(CORES) as threads:
        for runner in one, other:
            runner.start(Launch(), Rules([], [], True, []))  # A class pays for a worker only once.
            runner.stop()
            idle.put(runner)
        rows = list(threads.map(row, sources, samples))
    computed = f"{class_size} on two cores, computed"
    return table(["Assignment", "Notebooks", "CPU for each", computed, "Marks as expected"], rows)


def _grade(runner: _TimedRunner, source: Path, sample: list[Made]) -> tuple[float, list[float]]:
    grader = Grader(read_assignment(source), Settings())
    grader._runner = runner
    before = runner.seconds()
    results = [grader.grade(made.data) for made in sample]
    seconds = (runner.seconds() - before) / len(sample)
    if failed := [result.reason for result in results if result.status != "graded"]:
        raise BenchmarkError(f"A notebook of {source.name} was not graded. {failed[0]}")
    return seconds, [sum(answer.earned for answer in result.answers) for result in results]
