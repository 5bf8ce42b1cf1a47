"""Run a hook's command as its client would, to see that it reaches uptake."""

from __future__ import annotations

import json
import os
import subprocess

from uptake.agents.event import PROBE
from uptake.core.provider import NESTED
from uptake.install.shells import Shell

_SECONDS = 20


def probe(shell: Shell, command: str, folder: str, must_serve: bool = True) -> str | None:
    """What went wrong, if anything. With `must_serve`, the hook has to find the repository set up."""
    # For one of uptake's commands, the user's prompt hook starts Python in any folder.
    event = {"hook_event_name": PROBE, "cwd": folder, "prompt": "/uptake:"}
    try:
        done = subprocess.run(
            shell.argv(command),
            input=json.dumps(event).encode(),
            capture_output=True,
            cwd=folder,
            env={name: value for name, value in os.environ.items() if name != NESTED},
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"it did not finish in {_SECONDS} s."
    except FileNotFoundError:
        return f"its shell, {shell.name}, was not found."
    if (json.dumps({PROBE: True}) if must_serve else f'{{"{PROBE}": ').encode() in done.stdout:
        return None
    return done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it gave no sign of life."
