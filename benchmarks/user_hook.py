"""Measure the hooks of `init --global` as the client runs them, in floors. It exits 1 if a target is missed.

python -m benchmarks.user_hook [--rounds 21] [--cpu]
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path

from benchmarks.floors import Case, Process, always, measure, print_floors
from benchmarks.hooks import PROMPT, SOURCES, TOOL_FLOORS
from benchmarks.sandbox import sandbox
from support.conversation import SETTINGS, Conversation
from support.repository import Repository
from support.user_hooks import WithUserHooks, commands_in, user_commands

IDLE_FLOORS = 0.3
SHELL = {"tool_name": "Bash", "tool_input": {"command": "git status"}, "tool_response": {"stdout": ""}}
EVENTS = {
    "SessionStart": {"source": "startup"},
    "UserPromptSubmit": {"prompt": PROMPT},
    "PreToolUse": SHELL,
    "PostToolUse": SHELL,
    "Stop": {},
}


def case(chat: Conversation, event: str, command: str = "") -> Case:
    payload = json.dumps(chat.payload(event, **EVENTS[event]))
    argv = ["sh", "-c", command or user_commands(event)[0]]
    return always(Process(argv, payload, chat.repo.root, os.environ | chat.env))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument(
        "--cpu", action="store_true", help="compare CPU time, which a busy machine moves less"
    )
    options = parser.parse_args()
    with sandbox() as box:
        repo = box.project("set-up", SOURCES).repo
        [own] = commands_in(repo.root / SETTINGS, "PostToolUse")
        repo.data("init", "--global")
        new = Repository.create(box.folder / "new")
        if "Reply yes or no" not in WithUserHooks(new).start().person:
            raise RuntimeError("No offer was made.")
        served, nowhere = WithUserHooks(repo), Conversation(Repository(Path.home()))
        served.start()
        repo.settle()
        cases = {(f"{event}, not set up", IDLE_FLOORS): case(Conversation(new), event) for event in EVENTS}
        cases["UserPromptSubmit, outside a repository", IDLE_FLOORS] = case(nowhere, "UserPromptSubmit")
        cases["PreToolUse, set up, no checks", IDLE_FLOORS] = case(served, "PreToolUse")
        cases["PostToolUse, set up", TOOL_FLOORS] = case(served, "PostToolUse")
        cases["The same by a project's own hook", TOOL_FLOORS] = case(Conversation(repo), "PostToolUse", own)
        timings = measure(cases, options.rounds)
        handled = [entry for entry in repo.log("hook") if entry["name"] == "PostToolUse"]
        if len(handled) != 2 * (options.rounds + 1) or new.private.exists():
            raise RuntimeError("The hooks did not do what was timed.")
    sys.exit(not print_floors("The user's hook", timings, options.cpu))


if __name__ == "__main__":
    main()
