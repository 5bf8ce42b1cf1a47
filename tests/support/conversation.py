"""Play Claude Code's part: run the installed hooks with its payloads, and do what its tools do."""

import copy
import difflib
import json
import re
import shlex
import sys
import time
import uuid
from dataclasses import dataclass, field

from support import sample
from support.transcript import Transcript

SETTINGS = ".claude/settings.local.json"


@dataclass(frozen=True)
class Told:
    """What the hooks said, and to whom. False if they said nothing."""

    person: str = ""
    agent: str = ""
    output: dict = field(default_factory=dict)

    def __bool__(self):
        return bool(self.output)

    @property
    def lessons(self):
        """The handles of the lessons given to the agent."""
        return re.findall(r"^- \[([lp]-[0-9a-f]{4,}),", self.agent, re.MULTILINE)

    @property
    def handle(self):
        """The last question named to the person, or None."""
        return [None, *re.findall(r"\bq-[0-9a-f]{4,}", self.person)][-1]


def block_in(request):
    """What the agent was last asked to say for uptake."""
    return re.findall(r"<uptake-message>\n(.*?)\n</uptake-message>", request, re.DOTALL)[-1]


def installed_commands(repo, event, subject=""):
    """The commands that the client would run for `event`. `subject` is what its matchers see."""
    groups = json.loads(repo.main.read(SETTINGS)).get("hooks", {}).get(event, [])
    return [
        hook["command"]
        for group in groups
        if not subject or group.get("matcher", "") in ("", "*") or re.fullmatch(group["matcher"], subject)
        for hook in group["hooks"]
    ]


def structured_patch(before, after):
    hunks = []
    for line in list(difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm=""))[2:]:
        if header := re.match(r"@@ -(\d+),?(\d*) \+(\d+),?(\d*)", line):
            numbers = (int(number or 1) for number in header.groups())
            names = ("oldStart", "oldLines", "newStart", "newLines")
            hunks.append(dict(zip(names, numbers, strict=True), lines=[]))
        else:
            hunks[-1]["lines"].append(line)
    return hunks


class Conversation:
    """One session. Set `repo` to move it to another work tree, or `cwd` to a subfolder."""

    def __init__(self, repo, headless=False, env=None):
        self.repo, self.cwd = repo, ""
        self.session = str(uuid.uuid4())
        self.env = {
            "CLAUDECODE": "1",
            "CLAUDE_PROJECT_DIR": str(repo.root),
            "CLAUDE_CODE_ENTRYPOINT": "sdk-cli" if headless else "cli",
            "CLAUDE_CODE_SESSION_ATTENDED": "0" if headless else "1",
            **(env or {}),
        }
        self._always = {}  # fields of every payload

    def transcript(self):
        """A writer of this session's transcript."""
        return Transcript(self.payload("")["transcript_path"], self.session, self.repo.root)

    def subagent(self):
        """The same session and turn, with tools used by a subagent."""
        other = copy.copy(self)
        other._always = self._always | {"agent_id": uuid.uuid4().hex[:17], "agent_type": "general-purpose"}
        return other

    def payload(self, event, **fields):
        return {
            "session_id": self.session,
            "transcript_path": str(self.repo.root.with_name(f"{self.session}.jsonl")),
            "cwd": str(self.repo.root / self.cwd),
            "permission_mode": "acceptEdits",
            "hook_event_name": event,
            **self._always,
            **fields,
        }

    def fire(self, event, **fields):
        subject = fields.get("tool_name") or fields.get("source") or ""
        return self.send(event, json.dumps(self.payload(event, **fields)), subject)

    def send(self, event, stdin, subject=""):
        """Run the event's hooks on raw input. None may fail, block the turn or continue it."""
        output = {}
        for command in installed_commands(self.repo, event, subject):
            done = self.repo.run(*self._arguments(command), stdin=stdin, cwd=self.cwd, env=self.env)
            assert done.returncode == 0, done.stderr
            output |= json.loads(done.stdout or "{}")
        assert output.keys() <= {"systemMessage", "hookSpecificOutput"}
        specific = output.get("hookSpecificOutput", {})
        relays = "<uptake-message>" in specific.get("additionalContext", "")
        assert not specific or specific["hookEventName"] == event != "SessionEnd"
        assert not specific or event != "Stop" or (relays and self.env["CLAUDE_CODE_ENTRYPOINT"] != "cli")
        return Told(output.get("systemMessage", ""), specific.get("additionalContext", ""), output)

    def start(self, source="startup"):
        return self.fire("SessionStart", source=source)

    def prompt(self, text="Carry on.", mid_turn=False):
        if not mid_turn:
            self._always["prompt_id"] = str(uuid.uuid4())
        return self.fire("UserPromptSubmit", prompt=text)

    def read(self, path=sample.PATH):
        file = {"filePath": str(self.repo.root / path), "content": self.repo.read(path)}
        response = {"type": "text", "file": file}
        given = {"file_path": file["filePath"]}
        return self._used("PostToolUse", "Read", given, time.monotonic(), tool_response=response)

    def edit(self, path=sample.PATH, old=sample.OLD, new=sample.NEW):
        before = self.repo.read(path)
        assert old in before
        after = before.replace(old, new, 1)
        given = {"old_string": old, "new_string": new, "replace_all": False}
        return self._change("Edit", path, before, after, given, {"oldString": old, "newString": new})

    def write(self, path, content):
        before = self.repo.read(path) if (self.repo.root / path).exists() else None
        response = {"type": "create" if before is None else "update", "content": content}
        return self._change("Write", path, before, content, {"content": content}, response)

    def bash(self, command):
        began = time.monotonic()
        done = self.repo.run("sh", "-c", command, cwd=self.cwd)
        if done.returncode:
            error = f"Exit code {done.returncode}\n{done.stderr}"
            return self._used("PostToolUseFailure", "Bash", {"command": command}, began, error=error)
        response = {"stdout": done.stdout, "stderr": done.stderr, "interrupted": False}
        return self._used("PostToolUse", "Bash", {"command": command}, began, tool_response=response)

    def stop(self, message="Done.", again=False):
        """`again` is after a hook has made the turn go on."""
        return self.fire("Stop", stop_hook_active=again, last_assistant_message=message, background_tasks=[])

    def compact(self):
        told = self.fire("PreCompact", trigger="auto", custom_instructions=None)
        assert not told  # it would join the summariser's instructions
        return self.start("compact")

    def end(self, reason="prompt_input_exit"):
        return self.fire("SessionEnd", reason=reason)

    def settle(self):
        self.repo.settle()

    def finish(self):
        """End a turn in which the agent worked for long enough that the worker has caught up."""
        self.settle()
        told = self.stop()
        self.settle()
        return told

    def turn(self, *edit, prompt="Change it."):
        """A whole turn with one edit, by default the sample's. Returns what was told at its end."""
        self.prompt(prompt)
        self.edit(*edit)
        return self.finish()

    def _arguments(self, command):
        """Uptake's own hook needs no shell, and can then be forked."""
        own = [sys.executable, "-I", "-c", "import uptake.hooks.__main__", "-m", "uptake.hooks", "claude"]
        if self.repo.warm_server and command == f"{shlex.join(own)} || true":
            return own[:2] + own[4:]
        return ["sh", "-c", command]

    def _change(self, tool, path, before, after, given, response):
        began = time.monotonic()
        file = str(self.repo.write(path, after))
        patch = [] if before is None else structured_patch(before, after)
        response |= {"filePath": file, "originalFile": before, "structuredPatch": patch}
        return self._used("PostToolUse", tool, {"file_path": file, **given}, began, tool_response=response)

    def _used(self, event, tool, given, began, **result):
        ms = round((time.monotonic() - began) * 1000)
        use = f"toolu_{uuid.uuid4().hex[:24]}"
        return self.fire(event, tool_name=tool, tool_input=given, tool_use_id=use, duration_ms=ms, **result)
