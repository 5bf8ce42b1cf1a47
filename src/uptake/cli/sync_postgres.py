"""`sync postgres`."""

from __future__ import annotations

from uptake.cli.contested import list_contested
from uptake.cli.framework import Data, Run, command
from uptake.cli.progress import progress_bar
from uptake.cli.safety import check_plan, plan_option
from uptake.cli.sync_output import follow_others, skip, strict_option
from uptake.core.errors import UptakeError
from uptake.core.plain_text import count


@command("sync postgres")
@strict_option
@plan_option
def postgres_command(run: Run, strict: bool, plan_approved: bool) -> Data:
    """Exchange approved lessons, and by choice your own record, with a PostgreSQL server.

    \b
    UPTAKE_POSTGRES_URL=postgresql://me@db.example.com/team uptake sync postgres
    """
    from uptake.lessons.edit import prepare_later
    from uptake.sync import postgres

    project = run.project
    check_plan(project.settings, plan_approved)
    if project.settings.problems:
        raise UptakeError("bad_setting", project.settings.problems[0], "Nothing is sent until it is fixed.")
    if not postgres.address(project):
        return skip(run, strict, "No server is named.", f"Set {postgres.VARIABLE} or sync.postgres_url.")
    with progress_bar(run, "Syncing") as progress:
        tally = postgres.sync(project, run.now, progress)
    if tally.pulled:
        prepare_later(project, run.now)
    personal = project.settings["sync.personal"]
    what = "lessons and your own record" if personal else "approved lessons only"
    moved = f"Sent {count(tally.pushed, 'record')} and received {tally.pulled:,}"
    run.say(f"{moved if tally.pushed or tally.pulled else 'Nothing new'} ({what}).")
    for reason, number in tally.skipped.items():
        project.warn(f"Skipped {count(number, 'record')} from the server: {reason}")
    return {
        "synced": True,
        "personal": personal,
        "pushed": tally.pushed,
        "pulled": tally.pulled,
        "skipped": [{"count": number, "reason": reason} for reason, number in tally.skipped.items()],
        "updated": follow_others(run),
        "conflicts": list_contested(run),
    }
