"""Time a warm `recall` through `uptake mcp`, in floors. It exits 1 if the target is missed.

python -m benchmarks.mcp_recall [--rounds 30] [--size 10000]
"""

from __future__ import annotations

import argparse
import random
import sys
import time
from itertools import cycle

from benchmarks.floors import Process, Result, Run, Timing, conditions, print_table, run
from benchmarks.lesson_sets import as_jsonl, crowd, read
from benchmarks.lesson_speed import LESSON, PROMPT, TRACEBACK
from benchmarks.sandbox import sandbox
from support.mcp_client import serving

_FLOOR = Process([sys.executable, "-I", "-c", "import json, sqlite3"])
_WARM_UP = 3  # rounds


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--size", type=int, default=10_000)
    args = parser.parse_args()
    cases = {
        "Keywords": cycle(["ledger test"]),
        "A task": cycle([PROMPT]),
        "A traceback": cycle([TRACEBACK]),
        "A new query each time": cycle(" ".join(each["content"].split()[:12]) for each in read("lessons")),
        "No query": cycle([""]),
    }
    timings, shuffler = {name: Timing() for name in cases}, random.Random(0)
    with sandbox() as box:
        project = box.project("mcp", {"ledger.py": "def reconcile(rows):\n    return sorted(rows)\n"})
        project.repo.configure({"curation.auto": False, "model.backend": "builtin"})
        anchored = project.repo.remember(LESSON, "--file", "ledger.py::reconcile")
        run(project.command("import", as_jsonl(project, crowd(args.size))))
        began = time.perf_counter()
        with serving(project.repo.root) as server:
            assert anchored in server.recall(PROMPT)
            start = time.perf_counter() - began
            for number in range(_WARM_UP + args.rounds):
                for name in shuffler.sample(list(cases), len(cases)):
                    floor, began = run(_FLOOR), time.perf_counter()
                    result = server.result("recall", query=next(cases[name]))
                    seconds = time.perf_counter() - began
                    assert not result.is_error, result.content
                    if number >= _WARM_UP:
                        timings[name].floor_runs.append(floor)
                        timings[name].runs.append(Run(seconds, 0, 0))
    print(conditions(timings.values()))
    print(f"From starting the server to its first result: {start:.1f} s.\n")
    rows = [[name, 1, Result(timing.floors, 1), f"{timing.ms:.0f}"] for name, timing in timings.items()]
    return print_table(["Query", "Target", "Floors", "ms"], rows)


if __name__ == "__main__":
    sys.exit(not main())
