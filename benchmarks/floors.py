"""Time whole processes in floors, and print what was measured beside its target.

A floor is the time of `python -I -c "import json, sqlite3"`. Cases run in shuffled rounds, each straight
after a floor of its own, so that load on the machine slows both alike.
"""

from __future__ import annotations

import os
import platform
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

Name = TypeVar("Name", bound=Hashable)

# A child's peak memory starts at its parent's, so the parent must be a process smaller than any measured.
_STOPWATCH = """
import os, sys, time
began = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
os._exit(bool(status))
"""
_RSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Process:
    argv: Sequence[str]
    stdin: str = ""
    cwd: Path | None = None
    env: Mapping[str, str] | None = None
    prints: str = ""  # text that its output must hold, so that a failure cannot pass for speed


# Entered before each run and left after it, untimed: it arranges the state, and then checks or tidies it.
Case = Callable[[], AbstractContextManager[Process]]

_FLOOR = (sys.executable, "-I", "-c", "import json, sqlite3")


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float  # with the children that it waited for
    megabytes: float


@dataclass
class Timing:
    """A case's runs, each with the floor that was measured just before it."""

    runs: list[Run] = field(default_factory=list)
    floor_runs: list[Run] = field(default_factory=list)

    @property
    def ratios(self) -> list[float]:
        return [run.seconds / floor.seconds for run, floor in zip(self.runs, self.floor_runs, strict=True)]

    @property
    def floors(self) -> float:
        return statistics.median(self.ratios)

    @property
    def cpu_floors(self) -> float:
        pairs = zip(self.runs, self.floor_runs, strict=True)
        return statistics.median(run.cpu_seconds / floor.cpu_seconds for run, floor in pairs)

    @property
    def ms(self) -> float:
        return statistics.median(run.seconds for run in self.runs) * 1000

    @property
    def megabytes(self) -> float:
        return max(run.megabytes for run in self.runs)


def run(process: Process) -> Run:
    # A file, unlike a pipe, holds any input whole before the clock starts.
    with tempfile.TemporaryFile() as stdin:
        stdin.write(process.stdin.encode())
        stdin.seek(0)
        argv = [sys.executable, "-I", "-S", "-c", _STOPWATCH, *process.argv]
        done = subprocess.run(
            argv, stdin=stdin, cwd=process.cwd, env=process.env, capture_output=True, encoding="utf-8"
        )
    if done.returncode or process.prints not in done.stdout:
        raise RuntimeError(f"{process.argv} should print {process.prints!r}:\n{done.stdout}{done.stderr}")
    seconds, cpu_seconds, peak = map(float, done.stderr.split()[-3:])
    return Run(seconds, cpu_seconds, peak * _RSS_BYTES / 1e6)


def always(process: Process) -> Case:
    """A case that needs nothing arranged."""
    return partial(_given, process)


@contextmanager
def _given(process: Process) -> Iterator[Process]:
    yield process


def measure(cases: Mapping[Name, Case], rounds: int) -> dict[Name, Timing]:
    """Run each case `rounds` times, after one more round that fills the caches."""
    timings = {name: Timing() for name in cases}
    shuffler = random.Random(0)
    for number in range(rounds + 1):
        for name in shuffler.sample(list(cases), len(cases)):
            with cases[name]() as process:
                floor, measured = run(Process(_FLOOR, env=process.env)), run(process)
            if number:
                timings[name].floor_runs.append(floor)
                timings[name].runs.append(measured)
    return timings


def conditions(timings: Iterable[Timing]) -> str:
    """The machine, the floor and how steady the runs were."""
    timings = list(timings)
    floors = [run.seconds * 1000 for timing in timings for run in timing.floor_runs]
    deviations = [abs(ratio / timing.floors - 1) for timing in timings for ratio in timing.ratios]
    low, middle, high = statistics.quantiles(floors)
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}\n"
        f"A floor was {middle:.1f} ms (quartiles {low:.1f} and {high:.1f}). "
        f"Half of all runs were within {statistics.median(deviations):.0%} of their case's median."
    )


@dataclass(frozen=True)
class Result:
    """A figure that should not exceed its target."""

    measured: float
    target: float
    form: str = "{:.2f}"

    @property
    def met(self) -> bool:
        return self.measured <= self.target

    def __str__(self) -> str:
        return self.form.format(self.measured) + ("" if self.met else " MISSED")


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> bool:
    """Print a Markdown table, and say whether every `Result` in it met its target."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|")
    print()
    return all(cell.met for row in rows for cell in row if isinstance(cell, Result))


def print_floors(title: str, timings: Mapping[tuple[str, float], Timing], cpu: bool) -> bool:
    """Print cases that are known by a name and a target, and say whether all met theirs."""
    rows = [
        [name, target, Result(timing.cpu_floors if cpu else timing.floors, target)]
        for (name, target), timing in timings.items()
    ]
    met = print_table([title, "Target", "Floors"], rows)
    print(conditions(timings.values()))
    return met
