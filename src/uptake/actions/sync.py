"""Share lessons through git, PostgreSQL or Notion."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from uptake.actions.follow_up import follow_up
from uptake.actions.gates import check_plan, check_write
from uptake.core.errors import UptakeError
from uptake.core.git import is_ignored
from uptake.core.plain_text import count
from uptake.core.repo import LESSONS_FOLDER
from uptake.lessons.already_loaded import is_outdated
from uptake.lessons.edit import prepare_later
from uptake.project import Project
from uptake.store import foreign_purges, lesson_files, lessons, proposals
from uptake.store.lessons import LessonStatus
from uptake.store.questions import PERSON

if TYPE_CHECKING:
    from uptake.sync.git.pull import News
    from uptake.sync.notion.publish import Change
    from uptake.sync.postgres.streams import SyncTally

Progress = Callable[[int, int], None]
NOTION_PAGE = "NOTION_PARENT_PAGE_ID"
_NOTION_TOKENS = ("NOTION_TOKEN", "NOTION_API_KEY")


@dataclass(frozen=True)
class BrokenFile:
    file: str
    reason: str
    is_unmerged: bool
    lesson: str | None  # its handle


@dataclass(frozen=True)
class GitSync:
    received: News
    written: list[str]
    removed: list[str]
    elsewhere: list[str]  # the handles of lessons whose files are on another branch
    updated: list[str]  # the person's own files
    broken: list[BrokenFile]
    to_commit: bool


@dataclass(frozen=True)
class PostgresSync:
    tally: SyncTally
    updated: list[str]


@dataclass(frozen=True)
class NotionSync:
    changes: list[Change]
    page: str | None
    synced: bool


def with_git(project: Project, dry_run: bool, plan_approved: bool, now: float) -> GitSync:
    from uptake.context.workspace import Workspace
    from uptake.core.git_files import warn_if_sparse
    from uptake.sync.git import pull, push

    warn_if_sparse(project.root, LESSONS_FOLDER)
    received = pull.read_folder(project, now)
    changes = push.plan(project)
    written = [f"{LESSONS_FOLDER}/{name}" for name in changes.write]
    removed = [f"{LESSONS_FOLDER}/{name}" for name in changes.remove]
    to_commit = False
    if not dry_run and (paths := written + removed):
        check_write(Workspace.of(project), plan_approved, f"{project.root}/{paths[0]}")
        push.carry_out(project, changes)
        to_commit = not is_ignored(project.root, paths[0])
        if not to_commit:
            hint = f"`git check-ignore -v {paths[0]}` shows the rule to remove."
            project.warn(f"Git ignores {LESSONS_FOLDER}/. {hint}")
    elsewhere = [lesson.handle for lesson in changes.elsewhere]
    updated = [] if dry_run else _follow_others(project, now)
    return GitSync(received, written, removed, elsewhere, updated, _broken_files(project), to_commit)


def with_postgres(
    project: Project, strict: bool, plan_approved: bool, progress: Progress, now: float
) -> PostgresSync | None:
    """None if no server is named."""
    from uptake.sync import postgres

    _check_may_send(project, plan_approved)
    if not postgres.address(project):
        _skip(project, strict, "No server is named.", f"Set {postgres.VARIABLE} or sync.postgres_url.")
        return None
    tally = postgres.sync(project, now, progress)
    if tally.pulled:
        prepare_later(project, now)
    for reason, number in tally.skipped.items():
        project.warn(f"Skipped {count(number, 'record')} from the server: {reason}")
    return PostgresSync(tally, _follow_others(project, now))


def to_notion(
    project: Project,
    progress: Progress,
    *,
    page: str | None,
    note: str | None,
    title: str | None,
    prune: bool,
    dry_run: bool,
    strict: bool,
    plan_approved: bool,
) -> NotionSync | None:
    """The lessons, or else the file `note`. None if it is not set up, unless this is a dry run."""
    from uptake.sync.notion import notes, publish
    from uptake.sync.notion.page import Page, page_id

    _check_may_send(project, plan_approved or dry_run)
    given = None if note is None else notes.read(None if note == "-" else Path(note), title)
    token = next(filter(None, (os.environ.get(name, "").strip() for name in _NOTION_TOKENS)), "")
    named = (page or os.environ.get(NOTION_PAGE) or project.settings["sync.notion_page"]).strip()
    id = page_id(named) if named else None

    def plan(target: Page | None) -> list[Change]:
        blocks = target.blocks() if target else []
        return notes.plan(project, given, blocks) if given else publish.plan(project, blocks, prune)

    if not token:
        _skip(project, strict, "There is no Notion token.", f"Set {_NOTION_TOKENS[0]}.")
    elif not id:
        _skip(project, strict, "No Notion page is named.", f"Use --page or set {NOTION_PAGE}.")
    else:
        with closing(Page(id, token)) as target:
            changes = plan(target)
            if not dry_run:
                publish.carry_out(target, changes, progress)
        return NotionSync(changes, id, synced=not dry_run)
    return NotionSync(plan(None), id, synced=False) if dry_run else None


def _check_may_send(project: Project, plan_approved: bool) -> None:
    check_plan(project.settings, plan_approved)
    if project.settings.problems:
        raise UptakeError("bad_setting", project.settings.problems[0], "Nothing is sent until it is fixed.")


def _skip(project: Project, strict: bool, lacking: str, remedy: str) -> None:
    """A workflow that runs on forks has no credentials there, and should not fail for that."""
    if strict:
        raise UptakeError("not_configured", lacking, remedy)
    project.warn(f"Nothing was synced. {lacking} {remedy}")


def _follow_others(project: Project, now: float) -> list[str]:
    """Bring what wrap-up wrote in step with what others have done to its lessons. Returns the files."""
    store, changed = project.store, []
    for lesson in lessons.placed(store):
        if lesson.status == LessonStatus.ACTIVE:
            placed = proposals.marked(store, lesson.handle)
            is_due = not lesson.contested and any(is_outdated(store, lesson, each) for each in placed)
        else:  # what curation has retired stays in its file
            is_due = lessons.revisions(store, lesson)[-1].actor in (lessons.GIT, PERSON, foreign_purges.ACTOR)
        if is_due:
            changed.append(lesson)
    return follow_up(project, changed, now)


def _broken_files(project: Project) -> list[BrokenFile]:
    from uptake.sync.git.file_format import MERGE_CONFLICT

    broken = []
    for each in lesson_files.stamps(project.store, project.root).values():
        if each.fault:
            file, lesson = f"{LESSONS_FOLDER}/{each.name}", lessons.find(project.store, each.lesson or "-")
            project.warn(f"{file} was left as it is. {each.fault}")
            broken.append(
                BrokenFile(file, each.fault, each.fault == MERGE_CONFLICT, lesson.handle if lesson else None)
            )
    return broken
