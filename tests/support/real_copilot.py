"""The real Copilot CLI. Its own terminal interface, in tmux, is the only lasting session that shows hooks."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from support.conversation import Told
from support.mock_model import Reply
from support.processes import wait_until
from support.real_client import KEY, RealClient

MODEL = "mock/sonnet"
_READY, _DRAWN = "? help", "That was the turn."
_PROMPT = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"


class RealCopilot(RealClient):
    """Its provider is in a file, since it hides one in the environment from hooks."""

    name = "copilot"

    def configure(self):
        self.folder = self.home / ".copilot"
        self.folder.mkdir()
        providers = [{"name": "mock", "type": "anthropic", "baseUrl": self.model.url, "apiKey": KEY}]
        models = [{"id": "sonnet", "provider": "mock", "modelId": "claude-sonnet-4.6"}]
        files = {
            "settings.json": {"model": MODEL, "banner": "never", "scrollbar": False},
            "config.json": {"trustedFolders": [str(self.repo.root.parent)], "appTipShown": True},
        }
        for name, content in files.items():
            (self.folder / name).write_text(f"// As the client heads its files.\n{json.dumps(content)}")
        (self.folder / "providers.json").write_text(json.dumps({"providers": providers, "models": models}))
        # It unpacks 235 MB on its first start, so all tests share that.
        cache = Path(sys.prefix, "copilot")
        variables = {"COPILOT_OFFLINE": "true", "COPILOT_PKG_CACHE_HOME": str(cache)}
        if not cache.exists():
            subprocess.run(
                [self.binary, "--help"], env=os.environ | variables, capture_output=True, check=True
            )
        return variables

    def provider_by_variables(self, kind):
        """In place of the file, for one run."""
        (self.home / "no-providers.json").write_text("{}")
        return {
            "COPILOT_PROVIDER_TYPE": kind,
            "COPILOT_PROVIDER_WIRE_API": "responses",
            "COPILOT_PROVIDER_BASE_URL": self.model.url,
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_PROVIDERS_CONFIG": str(self.home / "no-providers.json"),
        }

    def properties(self, request):
        """Copilot CLI takes no schema, so uptake ends its instructions with it."""
        found = None if request.tools else re.search(r'^\{"type": "object".*', request.text, re.MULTILINE)
        return list(json.loads(found[0])["properties"]) if found else []

    def edit(self, path, old, new):
        return (
            Reply(tool="edit", args={"path": str(self.repo.root / path), "old_str": old, "new_str": new}),
        )

    def shell(self, command):
        return (Reply(tool="bash", args={"command": command, "description": "Run it"}),)

    def headless(self, prompt, *args, **how):
        done = self.repo.run(self.binary, "--allow-all", *args, "-p", prompt, **how)
        assert done.returncode == 0, done.stderr
        return done

    @contextmanager
    def session(self, *args, cwd=None):
        """Yields `send(prompt)`, which returns what the screen and the model got from hooks in that turn."""
        args = ["--allow-all", *args, "--plugin-dir", self._last_hook()]
        with self.in_terminal(args, (400, 300), cwd, _READY, leave="/exit"):
            yield self._send

    def screen(self):
        return re.sub(r"\s+\n", "\n", self.tmux("capture-pane", "-p")).strip()

    def wait_for(self, text):
        wait_until(lambda: text in self.screen(), repr(text))

    def type(self, text):
        """Paste a line and send it. The space closes the list of commands."""
        self.tmux("set-buffer", "--", f"{text} ", ";", "paste-buffer", "-p")
        wait_until(lambda: text[:20] in self._box(), "the typing")

        def sent():
            self.tmux("send-keys", "Enter")
            time.sleep(0.3)
            return text[:20] not in self._box() or self.has_exited()

        wait_until(sent, "the line to be sent")

    def _last_hook(self):
        """A plugin's hooks run after all others, so once its line is drawn, ours are."""
        line = json.dumps({"type": "progress", "message": _DRAWN})
        hook = {"type": "command", "command": f"cat >/dev/null; echo '{line}'"}
        folder = self.home / "last-hook"
        folder.mkdir(exist_ok=True)
        (folder / "plugin.json").write_text('{"name": "last-hook"}')
        (folder / "hooks.json").write_text(json.dumps({"hooks": {"Stop": [hook]}}))
        return folder

    def _box(self):
        return self.screen().rpartition(_PROMPT)[2]

    def _ended_hooks(self):
        files = sorted(self.folder.glob("session-state/*/events.jsonl"), key=os.path.getmtime)
        lines = [line for file in files for line in file.read_text().split("\n")[:-1]]
        return [json.loads(line) for line in lines if line.startswith('{"type":"hook.end"')]

    def _send(self, prompt):
        earlier = len(self._ended_hooks())

        def ended():
            return [row["data"] for row in self._ended_hooks()[earlier:] if "agentId" not in row]

        def shown():
            return self.screen().rpartition(f"{_PROMPT} {prompt[:20]}")[2]

        self.type(prompt)
        wait_until(lambda: any(hook["hookType"] == "agentStop" for hook in ended()), "the turn's end")
        wait_until(lambda: _DRAWN in shown() and _READY in shown(), "the next prompt")
        assert all(hook["success"] for hook in ended()), ended()
        contexts = ((hook.get("output") or {}).get("additionalContext") for hook in ended())
        messages = re.findall(r"(?m)^ ● +(uptake.*(?:\n   .*)*)", shown())
        said = {
            "person": re.sub(r"(?m)^ +", "", "\n".join(messages)),
            "agent": "\n".join(filter(None, contexts)),
        }
        return Told(**said, output={name: text for name, text in said.items() if text})
