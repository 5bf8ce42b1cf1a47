"""The `uptake` command. A subcommand's module is imported only when it runs."""

from __future__ import annotations

import gc
import io
import os
import sys
from importlib import import_module
from itertools import pairwise
from typing import TYPE_CHECKING

import click

from uptake.cli.command_list import DAILY, MODULES, function_of, summary
from uptake.cli.framework import Run, format_options
from uptake.core.errors import UptakeError
from uptake.core.plain_text import inert

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_ALIASES = {"verify": "quiz"}
# What people type from habit, or from another tool.
_GUESSES = {
    **dict.fromkeys(("add", "learn", "learn-add", "save"), "remember"),
    **dict.fromkeys(("find", "search", "list", "lessons", "learn-search", "learn-show"), "recall"),
    **dict.fromkeys(("install", "setup"), "init"),
    "version": "--version",
    "grade": "override",
    "why": "deliveries",
    "learn-curate": "curate",
    "sync-knowledge": "sync notion",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = _ALIASES.get(cmd_name, cmd_name)
        if name not in MODULES:
            return None
        command: click.Command = getattr(import_module(f"uptake.cli.{MODULES[name]}"), function_of(name))
        if ctx.resilient_parsing:
            from uptake.cli.completion import offer_values

            offer_values(command)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and not args[0].startswith("-") and not self.get_command(ctx, args[0]):
            import difflib

            typed, known = args[0].lower(), self.list_commands(ctx)
            near = [_GUESSES[typed]] if typed in _GUESSES else difflib.get_close_matches(typed, known, n=2)
            guess = f" Did you mean {' or '.join(near)}?" if near else ""
            ctx.fail(f"No such command {args[0]!r}.{guess}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Every day"):
            formatter.write_dl(list(DAILY.items()))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        names = [name for name in self.list_commands(ctx) if name.startswith(incomplete)]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [CompletionItem(name, help=summary(name)) for name in names] + options


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND [ARGS]...]",
    epilog="`uptake help` lists every command, and `uptake help COMMAND` its options.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="uptake", message="uptake %(version)s")
@format_options
@click.pass_context
def uptake(ctx: click.Context) -> None:
    """Keep up with your coding agent.

    Run `uptake` alone, from any folder, to go through what waits in all your projects. It takes about two
    minutes.
    """
    if ctx.invoked_subcommand is None:
        from uptake.cli.front_door import front_door_command

        ctx.invoke(front_door_command)


def main() -> None:
    gc.set_threshold(50_000)  # a command makes many objects at its start, and few cycles
    _prepare_streams()
    try:
        code = _run(sys.argv[1:])
        sys.stdout.flush()
    except OSError as error:
        # Python would try once more at exit to write what is still buffered.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(f"uptake: The output could not be written: {error.strerror}.")
    gc.freeze()  # or Python would search them all for cycles on its way out
    sys.exit(code)


def _prepare_streams() -> None:
    """Neither a closed stream nor a terminal's encoding may make a command fail."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="replace")
            if sys.platform == "win32":  # a pipe would get the ANSI code page, and agents read UTF-8
                stream.reconfigure(encoding="utf-8", errors="replace", newline=None if mode == "r" else "\n")


def _run(args: list[str]) -> int:
    try:
        if args[:1] == ["slash"]:
            from uptake.cli.slash import run_slash

            run_slash(uptake, args[1:])
            return 0
        # On Windows click would expand `%NAME%`, `~` and `*` in every argument, a lesson's text included.
        return uptake.main(prog_name="uptake", standalone_mode=False, windows_expand_args=False) or 0
    except click.Abort:
        return 130
    except click.ClickException as error:
        if _asks_for_json(args):
            failure = UptakeError("usage", error.format_message(), "See --help.")
            Run(_command_named(args), as_json=True).report(None, failure)
        else:
            shown = io.StringIO()
            error.show(shown)
            click.echo(inert(shown.getvalue()), nl=False, err=True)
        return error.exit_code


def _asks_for_json(args: list[str]) -> bool:
    """For arguments that click could not parse."""
    words = [arg.lower() for arg in args[: args.index("--") if "--" in args else None]]
    return "--json" in words or "--format=json" in words or ("--format", "json") in pairwise(words)


def _command_named(args: list[str]) -> str:
    """As the JSON of a successful run would name it."""
    names: list[str] = []
    command: click.Command = uptake
    for arg in args:
        if isinstance(command, click.Group) and (found := command.get_command(click.Context(uptake), arg)):
            names.append(str(found.name))
            command = found
    return " ".join(names) or "uptake"
