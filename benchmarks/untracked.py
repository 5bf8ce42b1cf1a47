"""Measure what 20,000 untracked files, and a 50 MB notebook, cost. It exits 1 if a target is missed.

python -m benchmarks.untracked [--rounds 21] [--turns 20]

The figures are CPU time. Each kind of output gets a repository of its own, in which a program adds a file
before every other prompt. The worker's time is that of one turn with an edit and a command.
"""

from __future__ import annotations

import argparse
import fcntl
import itertools
import json
import statistics
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from benchmarks.floors import Process, Result, always, conditions, measure, print_table, run
from benchmarks.sandbox import Project, Sandbox, sandbox
from support import sample
from support.conversation import Conversation
from support.notebooks import notebook

FILES, HOOK_FLOORS, MEGABYTES = 20_000, 2.5, 5
SHAPES = {
    "None": "",
    "JSON in 200 folders": "results/run{folder}/case{number}.json",
    "Python in one folder": "results/case{number}.py",
    "A 50 MB notebook": "",
}
STATUS = ["git", "--no-optional-locks", "status", "--porcelain", "--untracked-files=all"]


class Setting:
    def __init__(self, box: Sandbox, name: str) -> None:
        self.box, self.shape, self.numbers = box, SHAPES[name], itertools.count()
        self.has_notebook = "notebook" in name
        self.project: Project = box.project(name.replace(" ", "-"), {sample.PATH: sample.SOURCE})
        self.repo, self.chat = self.project.repo, Conversation(self.project.repo)
        self.repo.configure({"model.backend": "builtin"})
        for _ in range(FILES if self.shape else 1):
            self.add_output()

    @contextmanager
    def no_worker(self) -> Iterator[None]:
        """Hold the lock by which hooks know that there is one."""
        with open(self.repo.private / "worker.started", "a") as claim:
            fcntl.flock(claim, fcntl.LOCK_EX)
            yield

    def add_output(self) -> None:
        number = next(self.numbers)
        if self.shape:
            rows = {f"row{row}": number * row for row in range(60)}
            self.repo.write(self.shape.format(folder=number % 200, number=number), json.dumps(rows, indent=1))
        elif self.has_notebook:
            self.repo.write("analysis.ipynb", notebook("x = 1", run=number, padding=50_000_000))

    @contextmanager
    def prompt(self, grows: bool) -> Iterator[Process]:
        if grows:
            self.add_output()
        payload = self.chat.payload("UserPromptSubmit", prompt="Carry on.", prompt_id=str(uuid.uuid4()))
        began = time.time()
        with self.no_worker():
            yield self.project.hook(self.chat, "UserPromptSubmit", json.dumps(payload))
        if not self.project.store.row("SELECT 1 FROM baseline WHERE at > ?", began):
            raise RuntimeError("The hook took no snapshot.")

    def turn(self, number: int) -> float:
        """The CPU seconds that the worker takes for it."""
        seconds = 0.0
        steps = (
            self.add_output,
            self.chat.prompt,
            partial(self.chat.edit, sample.PATH, f">= {500 + number}", f">= {501 + number}"),
            partial(self.chat.bash, "touch results.log"),
            self.chat.stop,
        )
        for step in steps:
            with self.no_worker():
                step()
            if self.project.store.row("SELECT 1 FROM job"):
                seconds += run(
                    Process([sys.executable, "-I", "-m", "uptake.worker", str(self.repo.root)])
                ).cpu_seconds
        return seconds

    def megabytes(self, copies_before: int) -> float:
        own = sum(file.stat().st_size for file in self.repo.private.glob("record.db*"))
        return (own + copies_size(self.box) - copies_before) / 1e6


def copies_size(box: Sandbox) -> int:
    return sum(file.stat().st_size for file in (box.folder / "home").rglob("copy.db*"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--turns", type=int, default=20)
    options = parser.parse_args()
    rows, all_timings = [], []
    with sandbox() as box:
        for name in SHAPES:
            copies_before = copies_size(box)
            setting = Setting(box, name)
            worker = statistics.median(map(setting.turn, range(options.turns)))
            cases = {
                "same": partial(setting.prompt, grows=False),
                "grown": partial(setting.prompt, grows=True),
                "status": always(Process(STATUS, cwd=setting.repo.root)),
            }
            timings = measure(cases, options.rounds)
            status = timings["status"].cpu_floors
            beyond = [Result(timings[each].cpu_floors - status, HOOK_FLOORS) for each in ("same", "grown")]
            stored = Result(setting.megabytes(copies_before), MEGABYTES)
            rows.append([name, f"{status:.2f}", *beyond, f"{worker:.2f}", stored])
            all_timings += timings.values()
            if failed := [entry for entry in setting.repo.log("hook") if entry.get("detail")]:
                raise RuntimeError(f"The hook failed: {failed[0]}")
    header = ["Untracked", "`git status`, floors", "Prompt beyond it", "After new output", "Worker, s", "MB"]
    met = print_table(header, rows)
    print(conditions(all_timings))
    sys.exit(not met)


if __name__ == "__main__":
    main()
