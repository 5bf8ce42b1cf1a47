"""The real OpenCode: as a server, as `opencode run`, and in its own terminal interface."""

import json
import re
import subprocess
import threading
from contextlib import contextmanager
from urllib.request import Request, urlopen

import psutil

from support.conversation import Told
from support.mock_model import Reply
from support.processes import PATIENCE, wait_until
from support.real_client import KEY, RealClient

MODEL = "anthropic/claude-sonnet-4-5"
_FENCES = re.compile(r"\A`{3,}text\n|\n`{3,}\Z")


def seem_installed(folder):
    """Before it loads any plugin, the client waits for npm to put a package in each folder of settings."""
    (folder / "node_modules").mkdir(parents=True, exist_ok=True)
    lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    (folder / "package-lock.json").write_text(json.dumps(lock))


class RealOpenCode(RealClient):
    name = "opencode"

    def configure(self):
        self.folder = self.home / ".config" / "opencode"
        self.settings = self.folder / "opencode.json"
        seem_installed(self.folder)
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": KEY}
        settings = {
            "$schema": "https://opencode.ai/config.json",  # or the client adds it
            "model": MODEL,
            "provider": {"anthropic": {"options": options}},
            "autoupdate": False,
            "agent": {"title": {"disable": True}},
        }
        self.settings.write_text(json.dumps(settings))
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1"}

    def change_settings(self, **settings):
        self.settings.write_text(json.dumps(json.loads(self.settings.read_text()) | settings))

    def properties(self, request):
        """OpenCode takes no schema, so uptake puts it in the system prompt."""
        system = "".join(part["text"] for part in request.body.get("system", ()))
        found = re.search(r'^\{"type": "object".*', system, re.MULTILINE)
        return list(json.loads(found[0])["properties"]) if found else []

    def edit(self, path, old, new):
        return (Reply(tool="edit", args={"filePath": path, "oldString": old, "newString": new}),)

    def shell(self, command):
        return (Reply(tool="bash", args={"command": command, "description": "Run it"}),)

    def headless(self, prompt, *options, cwd=""):
        return self.repo.run(self.binary, "run", *options, stdin=prompt, cwd=cwd)

    @contextmanager
    def session(self, cwd=None):
        """Yields `send(prompt)`, which returns what uptake added to the conversation in that turn."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([self.binary, "serve"], cwd=cwd or self.repo.root, **streams) as server:
            watchdog = threading.Timer(PATIENCE, server.kill)
            try:
                watchdog.start()
                self._url = next(found[0] for line in server.stdout if (found := re.search(r"http\S+", line)))
                watchdog.cancel()
                self._server, self._seen = psutil.Process(server.pid), set()
                self.begin()
                yield self._send
                self.ask("/instance/dispose", {})
                self.wait_for_hooks()
            finally:
                watchdog.cancel()
                server.kill()

    def begin(self):
        self.id = self.ask("/session", {})["id"]

    def ask(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = Request(self._url + path, data, {"Content-Type": "application/json"})
        with urlopen(request, timeout=PATIENCE) as response:
            return json.load(response)

    def prompt(self, text):
        """As the terminal interface sends it. The hook at the turn's end may still be running afterwards."""
        name, _, words = text.removeprefix("/").partition(" ")
        if text.startswith("/") and any(command["name"] == name for command in self.ask("/command")):
            self.ask(f"/session/{self.id}/command", {"command": name, "arguments": words})
        else:
            self.ask(f"/session/{self.id}/message", {"parts": [{"type": "text", "text": text}]})

    def wait_for_hooks(self):
        """Nothing waits for the hook at a turn's end. A request in between lets the server hear its reply."""

        def is_quiet():
            self.ask("/global/health")
            return not self._server.children()

        wait_until(lambda: is_quiet() and is_quiet() and is_quiet(), "the hooks")

    def _send(self, prompt):
        self.prompt(prompt)
        self.wait_for_hooks()
        parts = (part for message in self.ask(f"/session/{self.id}/message") for part in message["parts"])
        ours = [
            part for part in parts if "uptake" in part.get("metadata", ()) and part["id"] not in self._seen
        ]
        self._seen.update(part["id"] for part in ours)
        said = {
            "person": "\n".join(_FENCES.sub("", part["text"]) for part in ours if part.get("ignored")),
            "agent": "\n".join(part["text"] for part in ours if part.get("synthetic")),
        }
        return Told(**said, output={name: text for name, text in said.items() if text})

    def terminal(self, *options, columns=120):
        return self.in_terminal(options, (columns, 70), None, "Ask anything", leave="/exit")

    def screen(self):
        return re.sub(r" +\n", "\n", self.tmux("capture-pane", "-p")).strip()

    def wait_for(self, text):
        """Wherever its lines are broken."""
        wanted = "".join(text.split())
        wait_until(lambda: wanted in "".join(self.screen().split()), repr(text))

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)
        self.wait_for(text[-15:])
        self.tmux("run-shell", "sleep 0.3", ";", "send-keys", "Enter")
