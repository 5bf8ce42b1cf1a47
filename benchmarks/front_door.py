"""Time `uptake` alone with many projects of 10,000 cards each, in floors. It exits 1 if a target is missed.

python -m benchmarks.front_door [--rounds 15] [--cards 10000] [--projects 30 300] [--cpu]

Each project has its own store, settings and entry in the list. To spare the disk, their source files and
git objects are hard links to the first one's. A store of 10,000 cards takes about 20 MB.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.floors import Process, Result, Timing, always, conditions, measure, print_table, run
from benchmarks.review import add_cards, card_files
from benchmarks.sandbox import Project, sandbox
from uptake.core.repo import Repo
from uptake.project import copying, user_config_folder, user_data_folder
from uptake.store import database, state

TARGETS = {30: 6, 300: 10}


def copy_project(first: Project, root: Path) -> None:
    """It has no durable copy yet, which a look neither reads nor makes."""
    shutil.copytree(first.repo.root, root, copy_function=os.link, ignore=shutil.ignore_patterns("uptake"))
    repo = Repo(root=str(root), common=str(root / ".git"))
    os.mkdir(repo.home)
    for name in (database.FILE, "config.toml"):
        shutil.copyfile(first.repo.private / name, repo.private(name))
    copying.enlist(repo, user_data_folder(), user_config_folder())


@contextmanager
def after_work_in(project: Project, look: Process) -> Iterator[Process]:
    """Any write to a store, as by a hook, has that project counted again. A second look leaves it kept."""
    with closing(database.connect(str(project.repo.private / database.FILE))) as store:
        state.put(store, "benchmark", time.time())
    time.sleep(0.05)
    yield look
    run(look)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--cards", type=int, default=10_000)
    parser.add_argument("--projects", type=int, nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument(
        "--cpu", action="store_true", help="compare CPU time, which a busy machine moves less"
    )
    args = parser.parse_args()
    rows: list[list[object]] = []
    timings: list[Timing] = []
    with sandbox() as box:
        files = card_files(args.cards)
        first, made = box.project("first", files), 1
        first.repo.configure({"model.backend": "builtin"})
        add_cards(first, files)
        checking = run(first.command("status", prints="due"))
        for number in sorted(args.projects):
            for index in range(made, number):
                copy_project(first, box.folder / f"project-{index}")
            made = number
            look = replace(first.command(prints=f"Waiting in {number} projects"), cwd=box.folder)
            cold = run(look)
            cases = {
                "Nothing has changed": always(look),
                "One was worked in": partial(after_work_in, first, look),
            }
            for name, timing in measure(cases, args.rounds).items():
                floors, target = timing.cpu_floors if args.cpu else timing.floors, TARGETS[number]
                has_target = name == "Nothing has changed"
                figure = [Result(floors, target), target] if has_target else [f"{floors:.2f}", ""]
                rows.append([number, name, *figure, f"{timing.ms:.0f}"])
                timings.append(timing)
            rows.append([number, "All are counted afresh", "", "", f"{cold.seconds * 1000:.0f}"])
    print(conditions(timings))
    print(f"Building every card of one project and checking its code, once, took {checking.seconds:.1f} s.\n")
    return print_table(["Projects", "Case", "Floors", "Target", "ms"], rows)


if __name__ == "__main__":
    sys.exit(not main())
