"""`uptake slash NAME SESSION` runs the command behind a slash command, for the agent's prompt."""

from __future__ import annotations

import time

import click

from uptake.actions.slash import PREFIX, expand
from uptake.core.errors import UptakeError
from uptake.lessons.markup import frameless
from uptake.project import Project


def run_slash(uptake: click.Command, args: list[str]) -> None:
    """A client drops the whole prompt when its command fails, so a failure is told as ordinary output."""
    output: list[str] = []
    prefix = PREFIX
    try:
        if len(names := [arg for arg in args if arg != "--"]) != 2:
            raise UptakeError("usage", "`slash` takes a name and a session.", "Run `uptake init` again.")
        with Project.at() as project:
            expansion = expand(project, names[0], names[1], time.time())
        prefix = expansion.prefix
        uptake.main(expansion.arguments, "uptake", standalone_mode=False, obj=output)
    except UptakeError as error:
        output.append(f"uptake: {error}\n")
    except click.ClickException as error:
        output.append(f"uptake: {error.format_message()}\n")
    click.echo(frameless("".join(output)).replace(PREFIX, prefix), nl=False)
