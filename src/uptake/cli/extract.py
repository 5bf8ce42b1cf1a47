"""`extract`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from uptake.actions import exchange
from uptake.actions.lesson_view import public_anchors
from uptake.cli.framework import Data, Run, command
from uptake.cli.lessons import lesson_data
from uptake.core.plain_text import count, first_few, one_line

if TYPE_CHECKING:
    from uptake.lessons.extraction.gather import Extracted

_LISTED = 30
_PLACES_NAMED = 5


@command("extract")
@click.option("--dry-run", is_flag=True, help="Show what would be kept, and change nothing.")
def extract_command(run: Run, dry_run: bool) -> Data:
    """Keep the lessons in commit messages, comments and summaries.

    It reads LEARNING: in commits and comments, and the bullets under "Challenges Encountered" and
    "Learnings Captured" in Markdown. Other people's notes wait for your approval. A rerun adds nothing.
    """
    from uptake.lessons.extraction.gather import archived_note

    summary = exchange.extract(run.project, dry_run, run.now)
    outcomes = Counter(each.outcome for each in summary.lessons)
    if summary.lessons:
        verbs = {"added": "add", "revised": "revise"}
        done = " and ".join(
            f"{verb if dry_run else kind} {count(outcomes[kind], 'lesson')}"
            for kind, verb in verbs.items()
            if outcomes[kind]
        )
        run.say(f"Would {done}." if dry_run else f"{done}.".capitalize())
    elif not summary.proposed:
        run.say("No new lessons in commits, comments or summaries.")
    for each in summary.lessons[:_LISTED]:
        run.say(f"{each.lesson.handle} " if each.lesson else "", end="", fg="cyan", bold=True)
        run.say(one_line(each.where) + (" (revised)" if each.outcome == "revised" else ""), dim=True)
        run.paragraph(each.draft.content, "  ")
    if len(summary.lessons) > _LISTED:
        run.say(f"… and {len(summary.lessons) - _LISTED:,} more.")
    say_proposed(run, summary.proposed)
    if summary.archived:
        run.say(f"Archived {archived_note(summary.archived)}")
    say_skipped(run, summary.skipped)
    return {
        "lessons": [_data(run, each, dry_run) for each in summary.lessons],
        "added": outcomes["added"],
        "revised": outcomes["revised"],
        "proposed": proposed_data(summary.proposed),
        "archived": [each.handle for each in summary.archived],
        "files_read": summary.files,
        "skipped": summary.skipped,
        "dry_run": dry_run,
    }


def say_proposed(run: Run, proposed: list[Extracted], shown: Callable[[str], str] = one_line) -> None:
    if proposed:
        run.say(f"{count(len(proposed), 'note')} by other people, for you to approve in `uptake wrap-up`:")
    for each in proposed[:_LISTED]:
        run.say(f"{each.lesson.handle if each.lesson else 'new'} ", end="", fg="cyan", bold=True)
        run.say(shown(f"{each.where}, by {each.author}: {each.draft.content}"))
    if len(proposed) > _LISTED:
        run.say(f"… and {len(proposed) - _LISTED:,} more.")


def proposed_data(proposed: list[Extracted]) -> list[Data]:
    return [
        {
            "id": each.lesson and each.lesson.handle,
            "content": each.draft.content,
            "author": each.author,
            "where": each.where,
        }
        for each in proposed
    ]


def say_skipped(run: Run, skipped: list[dict[str, str]]) -> None:
    reasons = defaultdict(list)
    for each in skipped:
        reasons[each["reason"]].append(one_line(each["where"]))
    for reason, places in reasons.items():
        run.say(f"Skipped {len(places):,} ({first_few(places, _PLACES_NAMED)}): {reason}")


def _data(run: Run, each: Extracted, dry_run: bool) -> Data:
    data = lesson_data(run, each.lesson) if each.lesson else {"id": None}
    if dry_run:
        anchors = public_anchors(each.draft.anchors)
        data |= {"content": each.draft.content, "source": each.draft.source, "anchors": anchors}
    return data | {"outcome": each.outcome, "where": each.where}
