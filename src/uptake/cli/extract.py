"""`extract`."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

import click

from uptake.cli.framework import Data, Run, command
from uptake.cli.lessons import lesson_data
from uptake.core.plain_text import count, first_few, one_line

if TYPE_CHECKING:
    from uptake.lessons.extraction import Extracted

_LISTED = 30
_PLACES_NAMED = 5


@command("extract")
@click.option("--dry-run", is_flag=True, help="Show what would be kept, and change nothing.")
def extract_command(run: Run, dry_run: bool) -> Data:
    """Keep the lessons in commit messages, comments and summaries.

    It reads LEARNING: in commits and comments, and the bullets under "Challenges Encountered" and
    "Learnings Captured" in Markdown. A rerun adds nothing.
    """
    from uptake.lessons.edit import prepare_later
    from uptake.lessons.extraction import ADDED, REVISED, extract

    account = extract(run.project, run.now, dry_run, announce=False)
    if account.lessons and not dry_run:
        prepare_later(run.project, run.now)
    outcomes = Counter(each.outcome for each in account.lessons)
    if account.lessons:
        verbs = {ADDED: "add", REVISED: "revise"} if dry_run else {ADDED: "added", REVISED: "revised"}
        done = (f"{verb} {count(outcomes[kind], 'lesson')}" for kind, verb in verbs.items() if outcomes[kind])
        run.say(f"{'would ' * dry_run}{' and '.join(done)}.".capitalize())
    else:
        run.say("No new lessons in commits, comments or summaries.")
    for each in account.lessons[:_LISTED]:
        run.say(f"{each.lesson.handle} " if each.lesson else "", end="", fg="cyan", bold=True)
        run.say(one_line(each.where) + " (revised)" * (each.outcome == REVISED), dim=True)
        run.paragraph(each.draft.content, "  ")
    if len(account.lessons) > _LISTED:
        run.say(f"… and {len(account.lessons) - _LISTED:,} more.")
    reasons = defaultdict(list)
    for skipped in account.skipped:
        reasons[skipped["reason"]].append(one_line(skipped["where"]))
    for reason, places in reasons.items():
        run.say(f"Skipped {len(places):,} ({first_few(places, _PLACES_NAMED)}): {reason}")
    return {
        "lessons": [_data(run, each, dry_run) for each in account.lessons],
        "added": outcomes[ADDED],
        "revised": outcomes[REVISED],
        "files_read": account.files,
        "skipped": account.skipped,
        "dry_run": dry_run,
    }


def _data(run: Run, each: Extracted, dry_run: bool) -> Data:
    data = lesson_data(run, each.lesson) if each.lesson else {"id": None}
    if dry_run:
        anchors = [{"path": anchor["path"], "symbol": anchor.get("symbol")} for anchor in each.draft.anchors]
        data |= {"content": each.draft.content, "source": each.draft.source, "anchors": anchors}
    return data | {"outcome": each.outcome, "where": each.where}
