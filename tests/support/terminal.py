"""Claude Code's terminal interface in tmux, for seeing what a person sees."""

import json
import time

from support.processes import wait_until
from support.real_claude import PERMISSIONS
from support.real_client import KEY


class Terminal:
    """Use it in a `with`. The client starts as for a person who has used it in this folder before."""

    def __init__(self, claude, permissions=PERMISSIONS):
        self.claude, self.permissions = claude, permissions

    def __enter__(self):
        claude = self.claude
        earlier_use = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(claude.repo.root): {"hasTrustDialogAccepted": True}},
        }
        (claude.home / ".claude.json").write_text(json.dumps(earlier_use))
        self.claude.tmux(
            "new-session", "-d", "-x", "110", "-y", "150", "env", claude.binary, *self.permissions
        )
        claude.tmux("set-option", "-g", "remain-on-exit", "on")
        self.wait_for("\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}")
        return self

    def __exit__(self, *_):
        self.claude.tmux("kill-server")

    def screen(self):
        return self.claude.tmux("capture-pane", "-p", "-S", "-").strip()

    def shows(self, text):
        """However the lines are wrapped."""
        return "".join(text.split()) in "".join(self.screen().split())

    def wait_for(self, text):
        try:
            wait_until(lambda: self.shows(text), repr(text))
        except AssertionError as error:
            error.add_note(self.screen())
            raise

    def type(self, text):
        """Type a prompt and send it."""
        self.claude.tmux("send-keys", "-l", text)
        self.wait_for(text)  # an Enter that arrives with the text is taken as part of a paste
        self.claude.tmux("send-keys", "Enter")

    def exit(self):
        self.type("/exit")
        wait_until(
            lambda: self.claude.tmux("display-message", "-p", "#{pane_dead}").strip() == "1", "the exit"
        )

    def choose(self, text):
        """Take the first option of the dialog that shows `text`. A new dialog ignores keys for a moment."""

        def closed():
            self.claude.tmux("send-keys", "Enter")
            time.sleep(1)
            return not self.shows(text)

        self.wait_for(text)
        wait_until(closed, "the dialog to close")
