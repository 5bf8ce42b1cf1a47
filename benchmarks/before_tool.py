"""Measure the hook before a tool as the client runs it, in floors. It exits 1 if a target is missed.

python -m benchmarks.before_tool [--rounds 21] [--cpu]
"""

from __future__ import annotations

import argparse
import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from benchmarks.floors import Process, measure, print_floors
from benchmarks.hooks import EDITED, SOURCES
from benchmarks.sandbox import Project, sandbox
from support.conversation import Conversation
from uptake.checks.check import check_of
from uptake.store import checks, lessons

IDLE_FLOORS, BUSY_FLOORS, CHECKS = 0.3, 1.5, 200
EDIT = {"file_path": EDITED, "old_string": "if self.width <= 0:", "new_string": "if self.width < 1:"}
CALLS = {
    "Shell": ("Bash", {"command": "cd src && git diff --stat | tail -5 && uv run pytest -q 2>&1"}),
    "Edit": ("Edit", EDIT),
}
REFUSED = ("Bash", {"command": "git task0 --force"})


def add_checks(project: Project) -> None:
    """Forty of each kind. Those about commands name the programs that the timed command runs."""
    project.repo.load(f"Rule {number} of this project." for number in range(CHECKS))
    for number, lesson in enumerate(list(lessons.every(project.store))):
        options = (
            {"command": f"git task{number} --force"},
            {"command": f"uv task{number}", "without": "--frozen"},
            {"path": f"generated{number}/**/*.{{js,ts}}"},
            {"adds": f"debug{number}(", "in": "*.py"},
            {"before": f"deploy{number}", "run": "make lint"},
        )[number % 5]
        enforce, now = check_of(options).stored(), time.time()
        checks.accept(
            project.store, lessons.revise(project.store, lesson, "person", "", now, enforce=enforce), now
        )


@contextmanager
def case(project: Project, tool: str, given: dict[str, str], prints: str = "") -> Iterator[Process]:
    chat = Conversation(project.repo)
    payload = chat.payload("PreToolUse", tool_name=tool, tool_input=given)
    yield project.hook(chat, "PreToolUse", json.dumps(payload), prints)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument(
        "--cpu", action="store_true", help="compare CPU time, which a busy machine moves less"
    )
    options = parser.parse_args()
    with sandbox() as box:
        idle, busy = box.project("idle", SOURCES), box.project("busy", SOURCES)
        add_checks(busy)
        cases = {
            (f"{name}, no checks", IDLE_FLOORS): partial(case, idle, *call) for name, call in CALLS.items()
        }
        cases |= {
            (f"{name}, {CHECKS} checks", BUSY_FLOORS): partial(case, busy, *call)
            for name, call in CALLS.items()
        }
        cases[f"Refused, {CHECKS} checks", BUSY_FLOORS] = partial(case, busy, *REFUSED, "deny")
        timings = measure(cases, options.rounds)
        if failed := [entry for entry in busy.repo.log("hook") if entry.get("detail")]:
            raise RuntimeError(f"The hook failed: {failed[0]}")
    sys.exit(not print_floors("Before a tool", timings, options.cpu))


if __name__ == "__main__":
    main()
