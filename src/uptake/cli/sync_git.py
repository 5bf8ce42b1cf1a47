"""`sync git`."""

from __future__ import annotations

import click

from uptake.cli.contested import list_contested
from uptake.cli.framework import Data, Run, command
from uptake.cli.safety import check_write, plan_option
from uptake.cli.sync_output import follow_others
from uptake.core.git import git
from uptake.core.plain_text import count, first_few
from uptake.core.repo import LESSONS_FOLDER

_LISTED = 20


@command("sync git")
@click.option("--dry-run", is_flag=True, help="List the files that would change, and write none.")
@plan_option
def git_command(run: Run, dry_run: bool, plan_approved: bool) -> Data:
    """Write the project's approved lessons to .uptake/lessons/, for you to commit."""
    from uptake.context.workspace import Workspace
    from uptake.sync.git import pull, push

    project = run.project
    news = pull.read_folder(project, run.now)
    changes = push.plan(project)
    written, removed = (
        [f"{LESSONS_FOLDER}/{name}" for name in names] for names in (changes.write, changes.remove)
    )
    if not dry_run and (written or removed):
        workspace = Workspace(project.root, project, project.settings)
        check_write(workspace, plan_approved, f"{project.root}/{(written + removed)[0]}")
        push.carry_out(project, changes)
    if arrived := pull.summary(news):
        run.say(arrived)
    for done, planned, paths in (("Wrote", "Would write", written), ("Removed", "Would remove", removed)):
        if paths:
            run.say(f"{planned if dry_run else done} {count(len(paths), 'file')}:")
            run.table([(path,) for path in paths[:_LISTED]] + [("…",)] * (len(paths) > _LISTED))
    if elsewhere := [lesson.handle for lesson in changes.elsewhere]:
        named = first_few(elsewhere, _LISTED)
        run.say(
            f"Left alone, since their files are on another branch, in a stash or not checked out: {named}."
        )
    updated = [] if dry_run else follow_others(run)
    broken, unmerged = _faults(run)
    conflicts = unmerged + list_contested(run)
    if (written or removed) and not dry_run:
        _next_step(run, (written + removed)[0])
    elif not (written or removed or broken or conflicts or elsewhere):
        run.say(f"{LESSONS_FOLDER}/ is up to date.")
    return {
        "synced": not dry_run,
        "dry_run": dry_run,
        "written": written,
        "removed": removed,
        "received": {"added": news.added, "revised": news.revised, "removed": news.removed},
        "updated": updated,
        "elsewhere": elsewhere,
        "skipped": broken,
        "conflicts": conflicts,
    }


def _faults(run: Run) -> tuple[list[Data], list[Data]]:
    """Every file that could not be read, and those of them that git could not merge."""
    from uptake.store import lesson_files, lessons
    from uptake.sync.git.file_format import MERGE_CONFLICT

    broken, unmerged = [], []
    for each in lesson_files.stamps(run.project.store, run.project.root).values():
        if each.fault:
            fault = {"file": f"{LESSONS_FOLDER}/{each.name}", "reason": each.fault}
            run.project.warn(f"{fault['file']} was left as it is. {each.fault}")
            broken.append(fault)
            if each.fault == MERGE_CONFLICT:
                lesson = lessons.find(run.project.store, each.lesson or "-")
                unmerged.append({"ids": [lesson.handle] if lesson else [], **fault})
    return broken, unmerged


def _next_step(run: Run, path: str) -> None:
    if git(run.project.root, "check-ignore", "--", path, check=False):
        run.project.warn(
            f"Git ignores {LESSONS_FOLDER}/. `git check-ignore -v {path}` shows the rule to remove."
        )
    else:
        run.say(f"Review and commit them: git add {LESSONS_FOLDER}")
