"""`from-pr`."""

from __future__ import annotations

from pathlib import Path

import click

from uptake.actions.gates import check_plan
from uptake.cli.extract import proposed_data, say_proposed, say_skipped
from uptake.cli.framework import Data, Run, command
from uptake.cli.lessons import lesson_data
from uptake.cli.safety import plan_option
from uptake.core.plain_text import count, one_line


@command("from-pr")
@click.option(
    "--event",
    metavar="FILE",
    envvar="GITHUB_EVENT_PATH",
    required=True,
    help='GitHub\'s JSON for it. "-" is stdin. Default: GITHUB_EVENT_PATH.',
)
@click.option("--dry-run", is_flag=True, help="Show what would be kept, and change nothing.")
@plan_option
def from_pr_command(run: Run, event: str, dry_run: bool, plan_approved: bool) -> Data:
    """Keep the lessons in a merged pull request's description.

    \b
    gh api repos/OWNER/REPO/pulls/42 | uptake from-pr --event -
    """
    from uptake.actions.from_pr import from_pr
    from uptake.exchange.pull_requests.event import read_event

    check_plan(run.project.settings, plan_approved or dry_run)
    request = read_event(None if event == "-" else Path(event))
    summary = from_pr(run.project, request, run.now, dry_run)
    name = f"pull request #{request.number}"
    if not request.is_merged:
        run.say(f"Nothing was added: {name} is not merged.")
    elif not summary.lessons and not summary.proposed:
        run.say(f"No new lessons in {name}.")
    elif summary.lessons:
        run.say(f"{'Would add' if dry_run else 'Added'} {count(len(summary.lessons), 'lesson')} from {name}.")
    for each in summary.lessons:
        run.say(f"{each.lesson.handle if each.lesson else each.where}: ", end="", fg="cyan", bold=True)
        run.say(for_a_log(each.draft.content))
    say_proposed(run, summary.proposed, for_a_log)
    if request.is_merged:
        say_skipped(run, summary.skipped)
    return {
        "pull_request": request.number,
        "merged": request.is_merged,
        "imported": {"lessons": len(summary.lessons), "questions": 0, "signals": 0},
        "lessons": [
            lesson_data(run, each.lesson) if each.lesson else {"id": None, "content": each.draft.content}
            for each in summary.lessons
        ],
        "proposed": proposed_data(summary.proposed),
        "skipped": summary.skipped,
        "dry_run": dry_run,
    }


def for_a_log(text: str) -> str:
    """To end a line with. GitHub Actions takes "::" at a line's start, or "##[" anywhere, for a command."""
    return one_line(text).replace("##[", "## [")
