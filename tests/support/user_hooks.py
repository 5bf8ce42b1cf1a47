"""Play Claude Code's part with the hooks of the user's settings as well as the project's."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.conversation import SETTINGS, Conversation, Told


def commands_in(file, event):
    groups = json.loads(file.read_text()).get("hooks", {}).get(event, []) if file.exists() else []
    return [hook["command"] for group in groups for hook in group["hooks"]]


def user_commands(event):
    return commands_in(Path(os.environ["HOME"], ".claude/settings.json"), event)


class WithUserHooks(Conversation):
    """All of an event's hooks run at once, as in the client. `more` are commands from elsewhere."""

    more = ()

    def send(self, event, stdin, subject=""):
        def run(command):
            done = self.repo.run("sh", "-c", command, stdin=stdin, cwd=self.cwd, env=self.env)
            assert (done.returncode, done.stderr) == (0, "")
            return json.loads(done.stdout or "{}")

        commands = [*user_commands(event), *commands_in(self.repo.main.root / SETTINGS, event), *self.more]
        with ThreadPoolExecutor() as pool:
            outputs = list(filter(None, pool.map(run, commands)))
        assert len(outputs) <= 1, outputs
        output = outputs[0] if outputs else {}
        context = output.get("hookSpecificOutput", {}).get("additionalContext", "")
        return Told(output.get("systemMessage", ""), context, output)
