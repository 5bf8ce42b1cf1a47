"""Run a slash command for a client whose command files cannot do so without asking the person each time."""

from __future__ import annotations

import subprocess
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.agents.turn import Turn

MAX_SECONDS = 240


def add_output(turn: Turn) -> None:
    """The person's words are in the store by now, and the command may wait for a model: hold no lock."""
    argv = [sys.executable, "-I", "-m", "uptake", "slash", "--", turn.event.slash or "", turn.session]
    try:
        done = subprocess.run(
            argv, cwd=turn.event.cwd, stdin=subprocess.DEVNULL, capture_output=True, timeout=MAX_SECONDS
        )
        output = done.stdout.decode(errors="replace").rstrip()
        if done.returncode and not output:
            output = "uptake: The command failed. Run `uptake doctor` for the cause."
    except subprocess.TimeoutExpired:
        output = f"uptake: The command did not finish in {MAX_SECONDS} s. Run it in a terminal."
    turn.reply.to_agent.append(f"<uptake-output>\n{output}\n</uptake-output>")
