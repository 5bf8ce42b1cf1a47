"""Measure `scan --history` without the model's time. It exits 1 if a target is missed.

python -m benchmarks.history [--sessions 500] [--megabytes 2000]

A model is set and no consent is given, so every transcript is read, and every request's excerpt is prepared.
"""

from __future__ import annotations

import argparse
import statistics
import sys
from pathlib import Path

from benchmarks.capture import MB, realistic, write
from benchmarks.floors import Process, Result, print_table, run
from benchmarks.hooks import SOURCES
from benchmarks.sandbox import sandbox

FLOORS, MEGABYTES = 2000, 100


def lay_out(seed: Path, sessions: int) -> None:
    """Each copy has its own id and corrections, so that none is taken for a fork of another."""
    folder, rows = Path.home() / ".claude/projects/history", seed.read_bytes()
    folder.mkdir(parents=True)
    for number in range(sessions):
        own = rows.replace(b'"session-1"', b'"past-%d"' % number).replace(b"factory", b"factory_%d" % number)
        (folder / f"past-{number}.jsonl").write_bytes(own)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=500)
    parser.add_argument("--megabytes", type=int, default=2000)
    options = parser.parse_args()
    with sandbox() as box:
        project = box.project("history", SOURCES)
        size = options.megabytes * MB // options.sessions
        lay_out(write(box.folder / "seed.jsonl", project.repo.root, realistic, size), options.sessions)
        command = project.command("scan", "--history", "--json", prints=f'"calls": {options.sessions},')
        floor = Process([sys.executable, "-I", "-c", "import json, sqlite3"])
        rows = []
        for name in ("First scan", "Second scan"):
            floors = [run(floor) for _ in range(10)]
            scan = run(command)
            floors += [run(floor) for _ in range(10)]
            took = scan.seconds / statistics.median(each.seconds for each in floors)
            cpu = scan.cpu_seconds / statistics.median(each.cpu_seconds for each in floors)
            peak = Result(scan.megabytes, MEGABYTES, "{:.0f}")
            rows.append([name, Result(took, FLOORS, "{:.0f}"), f"{cpu:.0f}", peak])
        header = ["", f"Floors (target {FLOORS:,})", "CPU floors", f"MB (target {MEGABYTES})"]
        return int(not print_table(header, rows))


if __name__ == "__main__":
    sys.exit(main())
