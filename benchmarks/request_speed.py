"""Time `uptake quiz --dry-run`, as a whole process, in a repository of about 7,000 files: Django 4.1."""

from __future__ import annotations

import argparse
import shutil
import sys
from pathlib import Path

from benchmarks.floors import Process, Result, always, conditions, measure, print_table
from benchmarks.sandbox import sandbox
from benchmarks.select_tasks import commit_all, run, workspace

FLOORS = 40
# The first `if` after each of these is negated.
_EDITS = {
    "django/db/models/deletion.py": "def can_fast_delete(",
    "django/db/models/query.py": "def bulk_update(",
    "django/forms/models.py": "def construct_instance(",
    "django/middleware/csrf.py": "def process_view(",
}


def edit(root: Path) -> None:
    for path, opening in _EDITS.items():
        before, _, after = (root / path).read_text().partition(opening)
        (root / path).write_text(before + opening + after.replace("    if ", "    if not ", 1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the download")
    parser.add_argument("--rounds", type=int, default=11)
    args = parser.parse_args()
    django = workspace(args.cache, "pypi", "django", "4.1")
    with sandbox() as box:
        root = shutil.copytree(django, box.folder / "django", ignore=shutil.ignore_patterns(".git"))
        commit_all(root)
        edit(root)
        run("git", "commit", "-qam", "Edit four functions", cwd=root)
        edit(root)
        run("git", "status", cwd=root)  # settles git's own index, as any use of the repository would
        quiz = [sys.executable, "-I", "-m", "uptake", "quiz", "--dry-run"]
        cases = {"Uncommitted work": quiz, "A commit": [*quiz, "HEAD"]}
        processes = {name: Process(argv, cwd=root, prints="## Callers") for name, argv in cases.items()}
        timings = measure({name: always(process) for name, process in processes.items()}, args.rounds)
    rows = [
        [name, Result(each.floors, FLOORS, "{:.1f}"), f"{each.cpu_floors:.1f}"]
        for name, each in timings.items()
    ]
    is_met = print_table(["Four functions changed", "Floors", "CPU floors"], rows)
    print(conditions(timings.values()))
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
