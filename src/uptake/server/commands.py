"""`python -m uptake.server.commands`: the slash commands, for Codex, whose sandbox makes .git read-only.

An MCP server runs outside that sandbox. So this one runs nothing but the command that the person typed, as
the prompt hook recorded it, and that command's `may_run`.
"""

from __future__ import annotations

import os
import subprocess
import sys
import time

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from uptake.agents import codex
from uptake.conversation import inbox
from uptake.conversation.slash_commands import last_typed
from uptake.core.errors import UptakeError
from uptake.install import command_files
from uptake.lessons.markup import frameless
from uptake.project import Project
from uptake.store import sessions

_NOT_TYPED = (
    "The user has not typed a command that allows this. One must start their message, as in "
    f"{codex.SLASH}quiz, and uptake's hooks must be trusted in /hooks."
)

server = MCPServer("uptake commands", log_level="WARNING")


@server.tool(structured_output=False)
def run(arguments: list[str], context: Context, input: str = "") -> str:
    """Run an uptake command for a $uptake- skill that the user has invoked, as that skill says.

    `arguments` are the words after `uptake`, and `input` is the command's standard input.
    """
    session = codex.session_of_call(context.request_context.meta or {})
    try:
        words, folder = _allowed(arguments, session)
        done = subprocess.run(
            [sys.executable, "-I", "-m", "uptake", *words],
            input=input.encode(errors="replace"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env=os.environ | {codex.SHELL_VARIABLE: session, codex.SESSION_VARIABLE: session},
        )
    except (UptakeError, OSError, ValueError) as error:
        raise ToolError(str(error)) from None
    output = codex.spelt(frameless(done.stdout.decode(errors="replace")))
    if done.returncode:
        raise ToolError(output)
    return output


def _allowed(arguments: list[str], session: str) -> tuple[list[str], str | None]:
    """The arguments to run, and where."""
    with Project.at() as project:
        if not project.has_store:
            raise ToolError(_NOT_TYPED)
        inbox.catch_up_with(project.repo, project.store, project.settings, session)
        typed, known = last_typed(project.store, session, time.time()), sessions.find(project.store, session)
    slash = next((slash for slash in command_files.load() if slash.name == typed), None)
    # Codex may have started this server for another worktree of the repository.
    folder = known.worktree if known and known.worktree != project.root else None
    if slash and slash.runs and arguments == ["slash", slash.name]:
        return [*arguments, session], folder
    if slash and arguments and arguments[0] in slash.may_run:
        return arguments, folder
    raise ToolError(_NOT_TYPED)


if __name__ == "__main__":
    server.run()
