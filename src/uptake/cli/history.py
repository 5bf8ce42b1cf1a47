"""`scan --history`."""

from __future__ import annotations

from collections import Counter

from uptake.actions import history
from uptake.actions.history import History, Scan
from uptake.cli import prompts
from uptake.cli.framework import Data, Run, Shortfall
from uptake.cli.progress import progress_bar
from uptake.cli.signal_data import signal_data
from uptake.core.options import BUILTIN
from uptake.core.plain_text import count
from uptake.core.times import roughly

_AGAIN = "`uptake scan --history` goes on from here."


def summary_of(found: History, now: float) -> str:
    clients = ", ".join(f"{number:,} in {title}" for title, number in found.by_client.most_common())
    age = roughly(max(0, now - found.sessions[-1].seen_at))
    return f"{count(len(found.sessions), 'past session')} of the last {age} ({clients})"


def scan_history(run: Run, since: str | None, dry_run: bool, yes: bool) -> Data:
    found = history.find(run.project, since, run.now)
    if not found.sessions:
        run.say(f"No past session of this repository was found{' in that time' if since else ''}.")
    else:
        read = len(found.sessions) - len(found.unread)
        already = f" {count(read, 'was', 'were')} read before." if read else ""
        run.paragraph(f"Found {summary_of(found, run.now)}.{already}", bold=True)
    return bring_in(run, found, dry_run, yes)


def bring_in(run: Run, found: History, dry_run: bool = False, yes: bool = False) -> Data:
    try:
        with progress_bar(run, "Reading on this machine") as progress:
            scan = history.read(run.project, found, dry_run, progress, run.now)
        run.show_warnings()
        if found.unread:
            _describe(run, scan)
        if scan.plan and not dry_run and (yes or _agrees(run)):
            with progress_bar(run, "The model is reading", at_once=True) as progress:
                history.send(run.project, scan, progress)
    except KeyboardInterrupt:
        run.aside(f"\nStopped. What was read is kept, and {_AGAIN}")
        raise
    if dry_run:
        run.say("Nothing was stored or sent.")
    elif found.sessions:
        _conclude(run, scan)
    data = {
        "sessions": len(found.sessions),
        "unread": len(found.unread),
        "calls": scan.calls,
        "recipients": list(dict.fromkeys(each.recipient for each in scan.plan)),
        "sent": scan.sent,
        "dry_run": dry_run,
        "signals": [signal_data(signal) | {"new": True} for signal in scan.signals],
    }
    if scan.failure:
        left = count(len(scan.plan) - scan.sent, "session")
        message = f"The model has not read {left}. {scan.failure.message}"
        raise Shortfall(scan.failure.code, message, f"{scan.failure.hint} {_AGAIN}".strip(), data)
    return data


def _describe(run: Run, scan: Scan) -> None:
    if run.project.backend == BUILTIN:
        run.paragraph("No model is set, so nothing is sent, and only plainly stated rules are found.")
    if scan.no_recipient:
        run.project.warn(
            f"Only the built-in rules read {count(scan.no_recipient, 'session')}, "
            "whose provider may not be the one that is set here."
        )
    if not scan.plan:
        return
    run.paragraph(f"\nA model would read {count(len(scan.plan), 'session')} in {count(scan.calls, 'call')}:")
    for recipient, number in Counter(each.recipient for each in scan.plan).items():
        run.paragraph(f"- {number:,} to {recipient}", "  ")
    run.paragraph(
        "It gets what you typed, parts of the agent's replies, its latest commands and errors, and the names "
        "of edited files, with secrets redacted. The wrap-up then takes about one call for each 80 notes. "
        "These calls are outside uptake's hourly budget, but your provider counts them. "
        "`uptake scan --history --since 30d` takes only recent sessions."
    )


def _agrees(run: Run) -> bool:
    if not run.interactive:
        run.project.warn("Nothing was sent, since nobody could be asked. `--yes` agrees to it.")
        return False
    agreed = prompts.confirm("Send them?", default=False)
    if not agreed:
        run.say("Nothing was sent, and no later command sends them unasked.")
    return agreed


def _conclude(run: Run, scan: Scan) -> None:
    sessions = count(len({signal.session for signal in scan.signals}), "session")
    found = f"{count(len(scan.signals), 'new note')} from {sessions}." if scan.signals else "No new note."
    waits = history.has_signals_waiting(run.project)
    if waits and not scan.signals:
        found += " Those of an earlier scan still wait."
    step = " `uptake wrap-up` proposes lessons, starting with what you said most often." if waits else ""
    run.paragraph(f"\n{found}{step}")
