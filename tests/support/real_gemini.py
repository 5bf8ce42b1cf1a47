"""The real Gemini CLI. Its own terminal interface, in tmux, is the only lasting session that shows hooks."""

import html
import json
import re
import shlex
import time
from contextlib import contextmanager

from support.conversation import Told
from support.mock_model import Reply
from support.processes import wait_until
from support.real_client import KEY, RealClient

_READY, _BUSY = "Type your message", "esc to cancel"
_NOTICE = re.compile(r"^\N{INFORMATION SOURCE}\s+((?:.*\n)+?)(?=\S|\n)", re.MULTILINE)


class RealGemini(RealClient):
    name = "gemini"

    def configure(self):
        self.settings = self.home / ".gemini" / "settings.json"
        self.settings.parent.mkdir()
        self._turns = self.home / "turns"
        self._turns.touch()
        count = {"type": "command", "name": "count", "command": f"echo >> {shlex.quote(str(self._turns))}"}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"name": "gemini-2.5-pro"},  # or each prompt is first sent to a router
            "ui": {"useAlternateBuffer": False, "showSpinner": False},  # each of its frames is a redraw
            "hooks": {"AfterAgent": [{"hooks": [count]}]},
        }
        self.settings.write_text(json.dumps(settings))
        trusted = {str(self.repo.root): "TRUST_PARENT"}  # linked worktrees stand beside it
        self.settings.with_name("trustedFolders.json").write_text(json.dumps(trusted))
        # Without the last, the whole program is loaded twice.
        return {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_NO_RELAUNCH": "1",
        }

    def properties(self, request):
        """Gemini CLI takes no schema, so uptake ends the system prompt with it."""
        system = "".join(part["text"] for part in request.body.get("systemInstruction", {}).get("parts", ()))
        found = re.search(r'^\{"type": "object".*', system, re.MULTILINE)
        return list(json.loads(found[0])["properties"]) if found else []

    def edit(self, path, old, new):
        change = {"file_path": path, "instruction": "Change it", "old_string": old, "new_string": new}
        return (Reply(tool="replace", args=change),)

    def shell(self, command):
        return (Reply(tool="run_shell_command", args={"command": command}),)

    def headless(self, prompt, cwd=""):
        return self.repo.run(self.binary, "--approval-mode=yolo", stdin=prompt, cwd=cwd)

    @contextmanager
    def session(self, *args, cwd=None, approval="yolo"):
        """Yields `send(prompt)`, which returns what the screen and the model got from hooks in that turn."""
        with self.in_terminal([f"--approval-mode={approval}", *args], (400, 400), cwd, _READY, leave="/quit"):
            yield self._send

    def screen(self):
        return re.sub(r" +\n", "\n", self.tmux("capture-pane", "-p", "-S", "-")).strip()

    def wait_for(self, text):
        wait_until(lambda: text in self.screen(), repr(text))

    def type(self, text):
        """Paste a line and send it. An Enter that comes too soon is taken as part of it."""
        # Keys that come all at once can be lost. The space closes the list of commands.
        self.tmux("set-buffer", "--", f"{text} ", ";", "paste-buffer", "-p")
        wait_until(lambda: _READY not in self.screen(), "the typing")
        self.tmux("run-shell", "sleep 0.3", ";", "send-keys", "Enter")
        pressed = time.monotonic()

        def sent():
            nonlocal pressed
            screen = self.screen()
            in_box = _READY not in screen and text[-20:] in "".join(screen.splitlines()[-8:])
            if in_box and time.monotonic() > pressed + 3 and not self.has_exited():
                self.tmux("send-keys", "Enter")
                pressed = time.monotonic()
            return not in_box or self.has_exited()

        wait_until(sent, "the line to be sent")

    def _send(self, prompt):
        turns, shown, given = self._turns.stat().st_size, len(self._notices()), len(self._contexts())
        self.type(prompt)
        wait_until(lambda: self._turns.stat().st_size > turns, "the turn's end")
        wait_until(lambda: _READY in (screen := self.screen()) and _BUSY not in screen, "the next prompt")
        said = {"person": "\n".join(self._notices()[shown:]), "agent": "\n".join(self._contexts()[given:])}
        return Told(**said, output={name: text for name, text in said.items() if text})

    def _notices(self):
        found = [text for text in _NOTICE.findall(self.screen()) if "[uptake]" in text]
        return [re.sub(r"(?m)^ +| *\[uptake\]", "", text).strip() for text in found]

    def _contexts(self):
        """What hooks have added to the conversation: each request's new part is its last."""
        added = (json.dumps(r.body["contents"][-1]) for r in self.requests() if r.tools)
        found = re.findall(r"<hook_context>(.*?)</hook_context>", "\n".join(added))
        return [html.unescape(json.loads(f'"{text}"')) for text in found]
