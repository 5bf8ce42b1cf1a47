"""Time the prompt hook, `recall` and `import` on large stores, in floors. It exits 1 if a target is missed.

python -m benchmarks.lesson_speed [--rounds 15] [--sizes 10000 100000] [--long]
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from benchmarks.floors import Process, Result, always, conditions, measure, print_table, run
from benchmarks.hooks import Player
from benchmarks.lesson_sets import as_jsonl, crowd, documents, paragraphs
from benchmarks.sandbox import Project, sandbox

LESSON = "The ledger reconciler skips refunds unless the settlement file is sorted by merchant."
PROMPT = "make the ledger reconciler handle refunds, then add a test and run it in the docker container"
TRACEBACK = """Traceback (most recent call last):
  File "/srv/app/orders/views.py", line 88, in create_order
    session.commit()
sqlalchemy.exc.OperationalError: (psycopg2.errors.DeadlockDetected) deadlock detected
DETAIL: Process 311 waits for ShareLock on transaction 5120; blocked by process 312."""


@contextmanager
def prompted(project: Project, text: str, prints: str = "") -> Iterator[Process]:
    """In a new session, to which nothing has been delivered."""
    player = Player(project)
    player.prompt("ok")
    process = player.timed().prompt(text)
    yield Process(process.argv, process.stdin, process.cwd, process.env, prints)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--long", action="store_true", help="lessons of 4,000 characters")
    args = parser.parse_args()
    rows, every = [], []
    with sandbox() as box:
        for size in args.sizes:
            project = box.project(str(size), {"README.md": "A project.\n"})
            project.repo.configure({"curation.auto": False, "model.backend": "builtin"})
            project.repo.data("remember", LESSON)
            loading = run(
                project.command("import", as_jsonl(project, (documents if args.long else crowd)(size)))
            )
            hook, search = (2, 5) if size <= 10_000 else (3, None)
            cases = {
                ("Prompt hook, a lesson delivered", hook): partial(prompted, project, PROMPT, LESSON),
                ("Prompt hook, a traceback", hook): partial(prompted, project, TRACEBACK),
                ("Prompt hook, small talk", hook): partial(prompted, project, "yes, go ahead"),
                ("Prompt hook, 1 MB", None): partial(
                    prompted, project, (" ".join(paragraphs()) * 2)[: 10**6]
                ),
                ("`recall`, keywords", search): always(
                    project.command("recall", "ledger test", prints="ledger")
                ),
                ("`recall`, a traceback", search): always(project.command("recall", TRACEBACK, prints="l-")),
            }
            timings = measure(cases, args.rounds)
            every += timings.values()
            for (name, target), timing in timings.items():
                floors = Result(timing.floors, target or float("inf"))
                rows.append([name, f"{size:,}", target or "", floors, f"{timing.ms:.0f}"])
            floor = min(floor.seconds for floor in every[-1].floor_runs)
            rows.append(
                [
                    "`import`, once",
                    f"{size:,}",
                    "",
                    f"{loading.seconds / floor:.0f}",
                    f"{loading.seconds * 1000:.0f}",
                ]
            )
    print(conditions(every), end="\n\n")
    return print_table(["Case", "Lessons", "Target", "Floors", "ms"], rows)


if __name__ == "__main__":
    sys.exit(not main())
