"""`enforce`."""

from __future__ import annotations

import click

from uptake.actions import enforce
from uptake.cli.framework import Data, Run, command
from uptake.cli.lessons import say_written, show_lesson
from uptake.core.errors import UptakeError


@command("enforce")
@click.argument("id", required=False)
@click.option(
    "--command",
    "words",
    metavar="WORDS",
    multiple=True,
    help='Refuse this command, such as "git push --force". Repeat it for several.',
)
@click.option("--without", metavar="FLAG", help="Refuse the command only when it lacks this flag.")
@click.option("--path", metavar="GLOB", help="Refuse edits of these files.")
@click.option(
    "--adds", metavar="TEXT", multiple=True, help="Refuse edits that add this text. Repeat it for several."
)
@click.option("--in", "within", metavar="GLOB", help="Look for the text only in these files.")
@click.option("--before", metavar="WORDS", help="Refuse this command until the step of --run has passed.")
@click.option("--run", "step", metavar="WORDS", help="The step that must have passed since the last edit.")
@click.option("--block/--no-block", default=None, help="Always refuse, and not only the first time.")
@click.option("--off", is_flag=True, help="Remove the lesson's check.")
@click.option("--draft", is_flag=True, help="Draft checks for all lessons and instruction files, to review.")
def enforce_command(
    run: Run,
    id: str | None,
    words: tuple[str, ...],
    adds: tuple[str, ...],
    within: str | None,
    step: str | None,
    block: bool | None,
    off: bool,
    draft: bool,
    **others: str | None,
) -> Data:
    """Give a lesson a check that refuses a tool call. With no options, accept the check that it came with."""
    options = {"in": within, "run": step, **others}
    options |= {name: "\n".join(lines) for name, lines in (("command", words), ("adds", adds)) if lines}
    has_options = block is not None or any(value is not None for value in options.values())
    if draft:
        from uptake.cli import draft_command

        if id is not None or off or has_options:
            raise click.UsageError("--draft takes no ID and no other option.")
        return draft_command.draft(run)
    if id is None:
        raise click.UsageError("Give a lesson's ID, or --draft.")
    if off and has_options:
        raise UptakeError("bad_check", "--off takes no other option.", "A new check replaces the old one.")
    if off:
        done = enforce.lift(run.project, id, run.now)
    else:
        done = enforce.enforce(run.project, id, options, block, run.now)
    handle = done.view.lesson.handle
    run.say(f"Enforcing {handle}." if done.check else f"{handle} has no check now.")
    show_lesson(run, done.view)
    return {
        "id": handle,
        "check": done.check and done.check.public(),
        "lesson": done.view.public(),
        "written": say_written(run, done.written),
    }
