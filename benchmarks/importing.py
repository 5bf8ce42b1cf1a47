"""Time `import` into an empty store, in floors, with its peak memory. It exits 1 if a target is missed.

python -m benchmarks.importing [--rounds 3] [--cpu] [--formats plain solokit engram export]
"""

from __future__ import annotations

import argparse
import json
import statistics
import sys
from pathlib import Path

from benchmarks.floors import Process, Result, Timing, always, conditions, measure, print_table, run
from benchmarks.lesson_sets import crowd
from benchmarks.sandbox import Project, Sandbox, sandbox
from uptake.core.times import timestamp

SMALL, LARGE = 10_000, 100_000
FORMATS = ("plain", "solokit", "engram", "export")


def empty_project(box: Sandbox) -> Project:
    project = box.project(f"project-{len(list(box.folder.iterdir()))}", {"README.md": "A project.\n"})
    project.repo.configure({"curation.auto": False, "model.backend": "builtin", "project.name": "shop"})
    return project


def file_of(box: Sandbox, format: str, size: int) -> Path:
    file = box.folder / f"{format}-{size}"
    lessons = [{name: each[name] for name in ("content", "category", "tags")} for each in crowd(size)]
    dated = [each | {"id": n, "timestamp": timestamp(1.7e9 + 60 * n)} for n, each in enumerate(lessons)]
    if format == "solokit":
        file.write_text(json.dumps({"learnings": dated}, indent=2))
    elif format == "engram":
        rows = [
            {"id": each["id"], "type": "bugfix", "title": each["content"][:40], "content": each["content"]}
            | {"project": "shop", "created_at": each["timestamp"], "updated_at": each["timestamp"]}
            for each in dated
        ]
        file.write_text(json.dumps({"observations": rows}, indent=2))
    else:
        file.write_text("".join(json.dumps(each) + "\n" for each in lessons))
    if format == "export":
        project = empty_project(box)
        run(project.command("import", str(file)))
        file.unlink()
        run(project.command("export", "--to", "jsonl", "--output", str(file)))
    return file


def timed(box: Sandbox, file: Path, size: int, rounds: int) -> Timing:
    """A run is long, so its floor is the middle one of several."""
    timing = Timing()
    for _ in range(rounds):
        command = empty_project(box).command("import", str(file), prints=f"Imported {size:,} lessons")
        floors = measure({"": always(Process(["true"]))}, 15)[""].floor_runs
        timing.floor_runs.append(sorted(floors, key=lambda floor: floor.cpu_seconds)[len(floors) // 2])
        timing.runs.append(run(command))
    return timing


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="at 10,000; the large size runs once")
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, for a busy machine")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    args = parser.parse_args()
    rows, every = [], []
    for format in args.formats:
        with sandbox() as box:
            small = timed(box, file_of(box, format, SMALL), SMALL, args.rounds)
            large = timed(box, file_of(box, format, LARGE), LARGE, 1)
        every += [small, large]
        short, long = (
            statistics.median(run.cpu_seconds if args.cpu else run.seconds for run in timing.runs)
            for timing in (small, large)
        )
        floors = Result(small.cpu_floors if args.cpu else small.floors, 200, "{:.0f}")
        growth, memory = Result(long / short, 12, "{:.1f}"), Result(large.megabytes, 300, "{:.0f}")
        rows.append([format, floors, f"{short:.1f}", growth, memory])
    print(conditions(every), end="\n\n")
    header = ["Format", "10,000: floors (200)", "Seconds", "100,000: times that (12)", "MB (300)"]
    return print_table(header, rows)


if __name__ == "__main__":
    sys.exit(not main())
