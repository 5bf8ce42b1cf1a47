"""The real Codex, driven through its app server as its own terminal interface drives it."""

import itertools
import json
import re
import subprocess
from contextlib import contextmanager

from support.conversation import Told
from support.mock_model import Reply
from support.processes import PATIENCE
from support.real_client import KEY, JsonLines, RealClient

_CONFIG = """\
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
plugins = false
daemon_auto_start = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "OPENAI_API_KEY"
request_max_retries = 0
stream_max_retries = 0

[projects.{root}]
trust_level = "trusted"
"""


class RealCodex(RealClient):
    name = "codex"

    def configure(self):
        self.config = self.home / ".codex" / "config.toml"
        self.config.parent.mkdir()
        self.config.write_text(_CONFIG.format(url=self.model.url, root=json.dumps(str(self.repo.root))))
        return {"OPENAI_API_KEY": KEY}

    def edit(self, path, old, new):
        [line] = [line for line in self.repo.read(path).splitlines() if old in line]
        return self.patch(f"*** Update File: {path}\n@@\n-{line}\n+{line.replace(old, new)}")

    def patch(self, text):
        return self.call("apply_patch", f"*** Begin Patch\n{text}\n*** End Patch\n")

    def shell(self, command):
        return self.call("exec_command", {"cmd": command, "login": False})

    def call(self, tool, given):
        """Codex's models use tools from a script."""
        return (Reply(tool="exec", args=f"text(await tools.{tool}({json.dumps(given)}))"),)

    def command(self, *arguments, **more):
        return self.call("mcp__uptake_commands__run", {"arguments": arguments, **more})

    def as_the_skill_says(self):
        """A step: the call that the latest skill spells out."""
        tool, given = re.findall(r"\(`(mcp__\w+)`\) with `(\{.*?\})`", self.latest())[-1]
        return self.call(tool, json.loads(given))[0]

    def result(self):
        """Of the latest tool."""
        sent = self.requests()[-1].body["input"]
        output = [item["output"] for item in sent if item["type"] == "custom_tool_call_output"][-1]
        assert output[0]["text"].startswith("Script completed"), output
        return json.loads(output[-1]["text"])

    def headless(self, prompt):
        """One `codex exec`."""
        return self.repo.run(self.binary, "exec", "--json", "-", stdin=prompt)

    def trust_hooks(self, cwd=None):
        """What the person does in the review at start-up."""
        with self.server() as server:
            hooks = server.hooks(cwd or self.repo.root)
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            server.ask("config/batchWrite", edits=[edit])

    @contextmanager
    def session(self, cwd=None):
        """Under the default sandbox. Yields `send(prompt)`, which returns what Codex took from the hooks."""
        self.trust_hooks(cwd)
        with self.server(cwd) as server:
            thread = server.ask("thread/start", cwd=str(cwd or self.repo.root))["thread"]["id"]

            def send(prompt):
                if prompt == "/compact":
                    server.ask("thread/compact/start", threadId=thread)
                else:
                    server.ask("turn/start", threadId=thread, input=[{"type": "text", "text": prompt}])
                return _told(server.until_turn_ends())

            yield send

    @contextmanager
    def server(self, cwd=None):
        pipe, argv = subprocess.PIPE, [self.binary, "app-server"]
        with subprocess.Popen(argv, cwd=cwd or self.repo.root, stdin=pipe, stdout=pipe, text=True) as process:
            server = _Server(process)
            try:
                server.ask("initialize", clientInfo={"name": "tests", "version": "1"})
                yield server
                process.stdin.close()
                process.wait(PATIENCE)
            finally:
                process.terminate()  # the launcher passes this on, as it could not a kill
                server.reader.join(PATIENCE)


class _Server(JsonLines):
    def __init__(self, process):
        super().__init__(process)
        self._ids, self._events = itertools.count(), []

    def ask(self, method, **params):
        id = next(self._ids)
        self.write({"id": id, "method": method, "params": params})
        while (message := self._next()).get("id") != id:
            pass
        assert "result" in message, message
        return message["result"]

    def hooks(self, cwd):
        [found] = self.ask("hooks/list", cwds=[str(cwd)])["data"]
        assert not found["errors"] and not found["warnings"], found
        return found["hooks"]

    def until_turn_ends(self):
        while not any(event.get("method") == "turn/completed" for event in self._events):
            self._next()
        events, self._events = self._events, []
        return events

    def _next(self):
        message = self.read()
        assert message, f"codex exited, after {self._events[-3:]}"
        self._events.append(message)
        assert not {"id", "method"} <= message.keys(), f"codex asked the person: {message}"
        return message


def _told(events):
    runs = [event["params"]["run"] for event in events if event.get("method") == "hook/completed"]
    refused = [run for run in runs if (run["eventName"], run["status"]) == ("preToolUse", "blocked")]
    assert all(run["status"] == "completed" or run in refused for run in runs), runs
    entries = [entry for run in runs for entry in run["entries"]]
    person, agent = ("\n".join(e["text"] for e in entries if e["kind"] == k) for k in ("warning", "context"))
    return Told(person, agent, {entry["kind"]: entry["text"] for entry in entries})
