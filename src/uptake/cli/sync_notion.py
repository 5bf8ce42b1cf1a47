"""`sync notion`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from uptake.cli.framework import Data, Run, command
from uptake.cli.from_pr import for_a_log
from uptake.cli.progress import progress_bar
from uptake.cli.safety import check_plan, plan_option
from uptake.cli.sync_output import skip, strict_option
from uptake.core.errors import UptakeError
from uptake.core.plain_text import count

if TYPE_CHECKING:
    from uptake.sync.notion.publish import Change

_TOKENS = ("NOTION_TOKEN", "NOTION_API_KEY")
_PAGE = "NOTION_PARENT_PAGE_ID"
_LISTED = 30
_VERBS = {"added": "add", "updated": "update", "removed": "remove"}


@command("sync notion")
@click.option("--page", metavar="ID|URL", help=f"Default: {_PAGE}, else sync.notion_page.")
@click.option("--note", metavar="FILE", help='Publish this Markdown, and no lessons. "-" is stdin.')
@click.option("--title", help="What the note is known by. Default: its opening heading, else its name.")
@click.option("--prune", is_flag=True, help="Also remove lessons that this clone has never heard of.")
@click.option("--dry-run", is_flag=True, help="Show what would change. The page is only read.")
@strict_option
@plan_option
def notion_command(
    run: Run,
    page: str | None,
    note: str | None,
    title: str | None,
    prune: bool,
    dry_run: bool,
    strict: bool,
    plan_approved: bool,
) -> Data:
    """Publish the project's approved lessons, or a note, to a Notion page.

    The token comes from NOTION_TOKEN. A rerun updates the page, from any clone.
    """
    from uptake.sync.notion import notes, publish
    from uptake.sync.notion.page import Page, page_id

    if (note is None and title is not None) or (note is not None and prune):
        raise click.UsageError("--title goes with --note, and --prune without it.")
    project = run.project
    check_plan(project.settings, plan_approved or dry_run)
    if project.settings.problems:
        raise UptakeError("bad_setting", project.settings.problems[0], "Nothing is sent until it is fixed.")
    given = None if note is None else notes.read(None if note == "-" else Path(note), title)
    token = next(filter(None, (os.environ.get(name, "").strip() for name in _TOKENS)), "")
    named = (page or os.environ.get(_PAGE) or project.settings["sync.notion_page"]).strip()
    id = named and page_id(named)
    target = None
    if token and id:
        target = Page(id, token)
        run.closing.callback(target.close)
    else:
        lacking = "No Notion page is named." if token else "There is no Notion token."
        skipped = skip(run, strict, lacking, f"Use --page or set {_PAGE}." if token else f"Set {_TOKENS[0]}.")
        if not dry_run:
            return skipped
    blocks = target.blocks() if target else []
    changes = notes.plan(project, given, blocks) if given else publish.plan(project, blocks, prune)
    if target and not dry_run:
        with progress_bar(run, "Publishing") as progress:
            publish.carry_out(target, changes, progress)
    return _report(run, changes, dry_run) | {"synced": bool(target) and not dry_run, "page": id or None}


def _report(run: Run, changes: list[Change], dry_run: bool) -> Data:
    totals = {kind: sum(each.outcome == kind for each in changes) for kind in (*_VERBS, "unchanged")}
    done = [f"{verb if dry_run else kind} {totals[kind]:,}" for kind, verb in _VERBS.items() if totals[kind]]
    summary = f"{'would ' * dry_run}{', '.join(done)}".capitalize() if done else "Nothing to change"
    run.say(f"{summary}; {count(totals['unchanged'], 'entry', 'entries')} up to date.")
    made = [each for each in changes if each.outcome in _VERBS]
    for each in made if dry_run else made[:_LISTED]:
        if dry_run:  # in full, since this is how to see what would leave the machine
            run.say(f"{_VERBS[each.outcome]} {each.name}", bold=True)
            run.paragraph(each.text, "  ")
        else:
            run.say(f"  {each.outcome} {each.name}  {for_a_log(each.text)[:70]}")
    if not dry_run and len(made) > _LISTED:
        run.say(f"  … and {len(made) - _LISTED:,} more.")
    listed = [{"outcome": each.outcome, "id": each.name, "text": each.text} for each in made]
    return totals | {"changes": listed, "dry_run": dry_run}
