"""`sync git`, `sync postgres` and `sync notion`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from uptake.actions import sync
from uptake.cli.contested import list_contested
from uptake.cli.framework import Data, Run, command, format_options
from uptake.cli.from_pr import for_a_log
from uptake.cli.lessons import say_written
from uptake.cli.progress import progress_bar
from uptake.cli.safety import plan_option
from uptake.core.plain_text import count, first_few
from uptake.core.repo import LESSONS_FOLDER

if TYPE_CHECKING:
    from uptake.sync.notion.publish import Change

_LISTED_FILES, _LISTED_ENTRIES = 20, 30
_VERBS = {"added": "add", "updated": "update", "removed": "remove"}

strict_option = click.option("--strict", is_flag=True, help="Fail, and not only warn, if it is not set up.")


@command("sync git")
@click.option("--dry-run", is_flag=True, help="List the files that would change, and write none.")
@plan_option
def git_command(run: Run, dry_run: bool, plan_approved: bool) -> Data:
    """Write the project's approved lessons to .uptake/lessons/, for you to commit."""
    from uptake.sync.git.pull import summary

    done = sync.with_git(run.project, dry_run, plan_approved, run.now)
    if arrived := summary(done.received):
        run.say(arrived)
    for did, would, paths in (
        ("Wrote", "Would write", done.written),
        ("Removed", "Would remove", done.removed),
    ):
        if paths:
            run.say(f"{would if dry_run else did} {count(len(paths), 'file')}:")
            shown = paths if len(paths) <= _LISTED_FILES else [*paths[:_LISTED_FILES], "…"]
            run.table([(path,) for path in shown])
    if done.elsewhere:
        why = "their files are on another branch, in a stash or not checked out"
        run.say(f"Left alone, since {why}: {first_few(done.elsewhere, _LISTED_FILES)}.")
    say_written(run, done.updated)
    conflicts = [
        {"ids": [each.lesson] if each.lesson else [], "file": each.file, "reason": each.reason}
        for each in done.broken
        if each.is_unmerged
    ] + list_contested(run)
    if done.to_commit:
        run.say(f"Review and commit them: git add {LESSONS_FOLDER}")
    elif not (done.written or done.removed or done.broken or conflicts or done.elsewhere):
        run.say(f"{LESSONS_FOLDER}/ is up to date.")
    return {
        "synced": not dry_run,
        "dry_run": dry_run,
        **{name: getattr(done, name) for name in ("written", "removed", "updated", "elsewhere")},
        "received": {name: getattr(done.received, name) for name in ("added", "revised", "removed")},
        "skipped": [{"file": each.file, "reason": each.reason} for each in done.broken],
        "conflicts": conflicts,
    }


@command("sync postgres")
@strict_option
@plan_option
def postgres_command(run: Run, strict: bool, plan_approved: bool) -> Data:
    """Exchange approved lessons, and by choice your own record, with a PostgreSQL server.

    \b
    UPTAKE_POSTGRES_URL=postgresql://me@db.example.com/team uptake sync postgres
    """
    with progress_bar(run, "Syncing") as progress:
        done = sync.with_postgres(run.project, strict, plan_approved, progress, run.now)
    if done is None:
        return {"synced": False}
    tally, personal = done.tally, run.project.settings["sync.personal"]
    what = "lessons and your own record" if personal else "approved lessons only"
    moved = f"Sent {count(tally.pushed, 'record')} and received {tally.pulled:,}"
    run.say(f"{moved if tally.pushed or tally.pulled else 'Nothing new'} ({what}).")
    return {
        "synced": True,
        "personal": personal,
        "pushed": tally.pushed,
        "pulled": tally.pulled,
        "skipped": [{"count": number, "reason": reason} for reason, number in tally.skipped.items()],
        "updated": say_written(run, done.updated),
        "conflicts": list_contested(run),
    }


@command("sync notion")
@click.option("--page", metavar="ID|URL", help=f"Default: {sync.NOTION_PAGE}, else sync.notion_page.")
@click.option("--note", metavar="FILE", help='Publish this Markdown, and no lessons. "-" is stdin.')
@click.option("--title", help="What the note is known by. Default: its opening heading, else its name.")
@click.option("--prune", is_flag=True, help="Also remove lessons that this clone has never heard of.")
@click.option("--dry-run", is_flag=True, help="Show what would change. The page is only read.")
@strict_option
@plan_option
def notion_command(run: Run, **options: Any) -> Data:
    """Publish the project's approved lessons, or a note, to a Notion page.

    The token comes from NOTION_TOKEN. A rerun updates the page, from any clone.
    """
    is_misplaced = options["title"] is not None if options["note"] is None else options["prune"]
    if is_misplaced:
        raise click.UsageError("--title goes with --note, and --prune without it.")
    with progress_bar(run, "Publishing") as progress:
        done = sync.to_notion(run.project, progress, **options)
    if done is None:
        return {"synced": False}
    return _report(run, done.changes, options["dry_run"]) | {"synced": done.synced, "page": done.page}


def _report(run: Run, changes: list[Change], dry_run: bool) -> Data:
    totals = {kind: sum(each.outcome == kind for each in changes) for kind in (*_VERBS, "unchanged")}
    done = [f"{verb if dry_run else kind} {totals[kind]:,}" for kind, verb in _VERBS.items() if totals[kind]]
    summary = f"{'would ' if dry_run else ''}{', '.join(done)}".capitalize() if done else "Nothing to change"
    run.say(f"{summary}; {count(totals['unchanged'], 'entry', 'entries')} up to date.")
    made = [each for each in changes if each.outcome in _VERBS]
    for each in made if dry_run else made[:_LISTED_ENTRIES]:
        if dry_run:  # in full, since this is how to see what would leave the machine
            run.say(f"{_VERBS[each.outcome]} {each.name}", bold=True)
            run.paragraph(each.text, "  ")
        else:
            run.say(f"  {each.outcome} {each.name}  {for_a_log(each.text)[:70]}")
    if not dry_run and len(made) > _LISTED_ENTRIES:
        run.say(f"  … and {len(made) - _LISTED_ENTRIES:,} more.")
    listed = [{"outcome": each.outcome, "id": each.name, "text": each.text} for each in made]
    return totals | {"changes": listed, "dry_run": dry_run}


@click.group("sync", commands=[git_command, postgres_command, notion_command])
@format_options
def sync_command() -> None:
    """Share lessons through git, PostgreSQL or Notion."""
