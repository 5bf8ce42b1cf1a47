"""`slash`: the part of a slash command that runs here. Its output goes into the agent's prompt."""

from __future__ import annotations

import io
import time
from contextlib import redirect_stderr, redirect_stdout

import click

from uptake.agents import AGENTS, adapter
from uptake.conversation import inbox
from uptake.conversation.slash_commands import take_arguments
from uptake.core.errors import UptakeError
from uptake.install.command_files import load
from uptake.lessons.markup import frameless
from uptake.project import Project
from uptake.store import sessions

_SLASH = "/uptake:"


@click.command("slash", hidden=True)
@click.argument("name")
@click.argument("session")
@click.pass_context
def slash_command(ctx: click.Context, name: str, session: str) -> None:
    # A client drops the whole prompt when its command fails, so a failure is told as ordinary output.
    output, spelling = io.StringIO(), _SLASH
    with redirect_stdout(output), redirect_stderr(output):
        try:
            slash = next((slash for slash in load() if slash.name == name and slash.runs), None)
            if slash is None:
                raise UptakeError("not_found", f"There is no /uptake:{name}.", "Run `uptake init` again.")
            with Project.at() as project:
                # The hook may have found the store held. Without its words, `--dry-run` would be a real run.
                while not inbox.replay(project.repo, project.store, project.settings, session):
                    pass
                if (known := sessions.find(project.store, session)) and known.agent in AGENTS:
                    spelling = adapter(known.agent).SLASH
                typed = take_arguments(project.store, session, time.time())
                arguments = slash.arguments(typed, session, project.root)
            ctx.find_root().command.main(arguments, "uptake", standalone_mode=False)
        except UptakeError as error:
            click.echo(f"uptake: {error}")
        except click.ClickException as error:
            click.echo(f"uptake: {error.format_message()}")
    click.echo(frameless(output.getvalue()).replace(_SLASH, spelling), nl=False)
