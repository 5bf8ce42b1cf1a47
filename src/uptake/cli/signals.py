"""`note` and `scan`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from uptake.actions import signals
from uptake.cli.framework import Data, Run, command, text_from
from uptake.cli.signal_data import signal_data
from uptake.core.plain_text import count, one_line

if TYPE_CHECKING:
    from uptake.store.signals import Signal


def show_signal(run: Run, signal: Signal) -> None:
    run.say(signal.handle, end="", fg="cyan")
    run.say(f" · {signal.kind.replace('_', ' ')} · from the {signal.source}", dim=True)
    run.paragraph(one_line(signal.text), "  ")


@command("note", free_text=True)
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--kind", type=click.Choice(signals.KINDS, case_sensitive=False), help="Default: judged from its words."
)
@click.option(
    "--source",
    type=click.Choice(signals.SOURCES, case_sensitive=False),
    help="Default: person, or agent when it runs this.",
)
@click.option("--session", metavar="ID", help="Default: the one that is running.")
def note_command(run: Run, text: tuple[str, ...], **options: str | None) -> Data:
    """Jot something down for the next wrap-up. It is not a lesson yet, and the agent is not given it.

    \b
    uptake note "Maybe the nightly report holds the lock"
    """
    signal = signals.note(run.project, text_from(text, signals.MAX_NOTE_CHARS), run.now, **options)
    run.say(f"Noted {signal.handle} as a {signal.kind.replace('_', ' ')}, for `uptake wrap-up`.")
    return {"signals": [signal_data(signal)]}


@command("scan")
@click.option(
    "--transcript",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Read this transcript, and not the session's own.",
)
@click.option("--session", metavar="ID", help="Default: the one that is running, else the latest.")
@click.option(
    "--history", is_flag=True, help="Read this repository's past sessions. It asks before it sends any."
)
@click.option("--since", metavar="TIME", help="With --history: look back this far, such as 30d.")
@click.option("--dry-run", is_flag=True, help="With --history: only count the sessions and the calls.")
@click.option("--yes", is_flag=True, help="With --history: agree to send them, without being asked.")
def scan_command(
    run: Run,
    transcript: Path | None,
    session: str | None,
    history: bool,
    since: str | None,
    dry_run: bool,
    yes: bool,
) -> Data:
    """Take notes of a session's corrections and failures now, and list those that wait for a wrap-up."""
    if history and (transcript or session):
        raise click.UsageError("--history cannot be combined with --transcript or --session.")
    if history:
        from uptake.cli.history import scan_history

        return scan_history(run, since, dry_run, yes)
    if since or dry_run or yes:
        raise click.UsageError("--since, --dry-run and --yes go with --history.")
    found = signals.scan(run.project, transcript, session, run.now)
    for signal in found.pending:
        show_signal(run, signal)
    total = f"\n{count(len(found.pending), 'note')} for `uptake wrap-up`, {len(found.new)} of them new."
    run.say(total if found.pending else "No note waits in this session. `uptake note TEXT` adds one.")
    listed = [signal_data(signal) | {"new": signal.id in found.new} for signal in found.pending]
    return {"session": found.session, "signals": listed}
