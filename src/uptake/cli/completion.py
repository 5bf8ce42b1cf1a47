"""`completion`, and what the shell is offered when it asks."""

from __future__ import annotations

import click

from uptake.cli.framework import Data, Run, command
from uptake.core.options import OPTIONS


@command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def completion_command(run: Run, shell: str) -> Data:
    """Print the script that makes Tab complete uptake's commands in a shell.

    \b
    eval "$(uptake completion bash)"   in ~/.bashrc
    eval "$(uptake completion zsh)"    in ~/.zshrc, after compinit
    uptake completion fish > ~/.config/fish/completions/uptake.fish
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    kind = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    root = click.get_current_context().find_root().command
    script = kind(root, {}, "uptake", "_UPTAKE_COMPLETE").source()
    run.verbatim(script.rstrip("\n"))
    return {"shell": shell, "script": script}


def offer_values(completed: click.Command) -> None:
    """Commands check their own paths and keys, for better messages. Completion needs to know the types."""
    for part in completed.commands.values() if isinstance(completed, click.Group) else ():
        offer_values(part)
    for param in completed.params:
        shown = (param.metavar or "").lstrip("[")
        if shown.startswith(("FILE", "PATH", "DIR")):
            param.type = click.Path(file_okay=shown != "DIR")
        elif param.name == "key":
            param.type = click.Choice(list(OPTIONS))
