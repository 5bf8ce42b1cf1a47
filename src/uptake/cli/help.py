"""`uptake help`: every command by task, or one command's options."""

from __future__ import annotations

import click

from uptake.cli.command_list import TASKS, summary
from uptake.cli.framework import Data, Run, command

_EXAMPLES = {
    "Set up": ("uptake init --agent claude", "uptake config set questions.per_hour 2"),
    "Check your understanding": ("uptake walk", "uptake coverage src/"),
    "Teach the agent": ('uptake remember "Use pnpm here, never npm."', 'uptake recall "package manager"'),
    "Wrap up a session": ('uptake note "The cache hid the real error."', "uptake wrap-up"),
    "Select context": ('uptake select --focus "why do retries never stop?"',),
    "Move your record": ("uptake sync git --dry-run",),
    "Stay in control": ("uptake pause --for 2h",),
}


@command("help")
@click.argument("names", nargs=-1, metavar="[COMMAND]...")
def help_command(run: Run, names: tuple[str, ...]) -> Data:
    """List every command, or the options of one."""
    run.only_reads = True
    root = click.get_current_context().find_root()
    text = _options_of(root, names) if names else _every_command(root)
    run.verbatim(text)
    return {"text": text}


def _options_of(ctx: click.Context, names: tuple[str, ...]) -> str:
    for name in names:
        if not isinstance(ctx.command, click.Group):
            break
        _, found, _ = ctx.command.resolve_command(ctx, [name])  # it fails with the nearest name
        assert found
        ctx = click.Context(found, ctx, name)
    return ctx.get_help()


def _every_command(root: click.Context) -> str:
    formatter = root.make_formatter()
    for task, names in TASKS.items():
        with formatter.section(task):
            formatter.write_dl([(name, summary(name)) for name in names])
            formatter.write_paragraph()
            for example in _EXAMPLES[task]:
                formatter.write(f"{'':{formatter.current_indent}}$ {example}\n")
    formatter.write_paragraph()
    formatter.write_text("`uptake help COMMAND` lists a command's options.")
    return formatter.getvalue().rstrip()
