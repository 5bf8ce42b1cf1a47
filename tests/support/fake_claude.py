"""A `claude` executable that follows a script and records its calls.

Unscripted, it asks about the sample and gives any answer a 3.

    model.script("selection", logged_out(), asks())                 # in order; the last one repeats
    model.script("grading", not_an_answer(), when="run the tests")  # for prompts with this text
"""

import json
import shlex
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from support.replies import PURPOSES, asks, grades, prepares

USAGE = {
    "input_tokens": 100,
    "output_tokens": 10,
    "cache_read_input_tokens": 40,
    "cache_creation_input_tokens": 7,
}
COST = 0.002


@dataclass(frozen=True)
class Act:
    """What one call does, in this order."""

    shell: str = ""  # a command to run first
    child: bool = False  # start a process that never exits
    sleep: float = 0
    held: bool = False  # wait for `FakeClaude.release`
    stdout: str = ""
    code: int = 0


def _result(**fields):
    return json.dumps({"type": "result", "subtype": "success", "is_error": False, **fields})


def says(reply, **how):
    """A structured reply. `how` is any other field of `Act`."""
    account = {"usage": USAGE, "total_cost_usd": COST, "modelUsage": {"scripted": {}}}
    return Act(stdout=_result(structured_output=reply, result=json.dumps(reply), **account), **how)


def hangs():
    return Act(child=True, sleep=600)


def logged_out(code=1):
    return Act(stdout=_result(is_error=bool(code), result="Not logged in · Please run /login"), code=code)


def fails(status, text="API Error"):
    return Act(stdout=_result(is_error=True, api_error_status=status, result=text), code=1)


def prose(text="I would rather talk about something else."):
    return Act(stdout=_result(result=text, usage=USAGE, total_cost_usd=COST))


def nonsense(text="<html>not json", code=0):
    return Act(stdout=text, code=code)


@dataclass(frozen=True)
class Call:
    argv: list
    stdin: str
    env: dict
    cwd: str
    properties: list  # of its JSON schema
    pid: int


class FakeClaude:
    def __init__(self, home):
        self.folder = home / "fake-claude"
        self.folder.mkdir()
        self.executable = home / "bin" / "claude"
        main = Path(__file__).with_name("fake_claude_main.py")
        program = [sys.executable, "-I", "-S", main, f"{self.folder}/"]  # as `processes.running` finds it
        self.executable.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, program))} "$@"\n')
        self.executable.chmod(0o755)
        self._rules = []
        self.script("selection", asks())
        self.script("grading", grades())
        self.script("preparing", prepares())
        self.script("checks", {"checks": []})

    def script(self, purpose, *replies, when=""):
        """`purpose` is a name in PURPOSES or a schema's property. Replies are dicts or `Act`s.

        A rule with `when` wins over one without, and otherwise the newest wins.
        """
        acts = [asdict(reply if isinstance(reply, Act) else says(reply)) for reply in replies]
        rule = {
            "id": len(self._rules),
            "property": PURPOSES.get(purpose, purpose),
            "when": when,
            "acts": acts,
        }
        self._rules = sorted([rule, *self._rules], key=lambda rule: not rule["when"])
        draft = self.folder / "script.draft"
        draft.write_text(json.dumps(self._rules))
        draft.replace(self.folder / "script.json")

    def log_out(self, code=1):
        """Until `log_in`, every call fails and so does `claude auth status`."""
        (self.folder / "logged-out.json").write_text(json.dumps(asdict(logged_out(code))))

    def log_in(self):
        (self.folder / "logged-out.json").unlink()

    def release(self):
        """Let calls that are `held` go on."""
        (self.folder / "released").touch()

    def calls(self, purpose=None):
        """The `claude -p` calls so far, oldest first."""
        file = self.folder / "calls.jsonl"
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        calls = [Call(**json.loads(line)) for line in lines]
        return [call for call in calls if not purpose or PURPOSES.get(purpose, purpose) in call.properties]
