"""Time `init` in a new clone, as it brings back a large record. It exits 1 if a target is missed.

python -m benchmarks.bring_back [--lessons 100000] [--cpu]

Each lesson is several rows: itself, its revision, its origin and its tags.
"""

from __future__ import annotations

import argparse
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.floors import Process, Result, measure, print_table, run
from benchmarks.importing import empty_project, file_of
from benchmarks.sandbox import sandbox
from support.repository import Repository

FLOORS, MEGABYTES = 1500, 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--lessons", type=int, default=100_000)
    parser.add_argument("--cpu", action="store_true", help="compare processor time, for a busy machine")
    options = parser.parse_args()
    with sandbox() as box:
        project = empty_project(box)
        run(project.command("import", str(file_of(box, "plain", options.lessons))))
        root, remote = project.repo.root, Repository(box.folder / "remote.git")
        project.repo.git("clone", "-q", "--bare", ".", remote.root)
        counted = "SELECT count(*) AS lessons FROM lesson"
        before = project.repo.rows(counted)

        @contextmanager
        def new_clone() -> Iterator[Process]:
            project.end_worker()
            shutil.rmtree(root)
            remote.git("clone", "-q", ".", root)
            yield project.command("init", prints="Your record is back")
            if (after := project.repo.rows(counted)) != before:
                raise RuntimeError(f"{before} were kept, and {after} came back.")

        timing = measure({"init": new_clone}, 1)["init"]
    floors = Result(timing.cpu_floors if options.cpu else timing.floors, FLOORS, "{:,.0f}")
    row = [
        f"{before[0]['lessons']:,}",
        floors,
        FLOORS,
        Result(timing.megabytes, MEGABYTES, "{:.0f}"),
        MEGABYTES,
    ]
    sys.exit(not print_table(["Lessons", "Floors", "Target", "MB", "Target"], [row]))


if __name__ == "__main__":
    main()
