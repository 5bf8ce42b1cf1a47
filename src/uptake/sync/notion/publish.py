"""Work out how a page differs from the lessons, and bring it in step. Each lesson is one block."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from uptake.core.plain_text import clean
from uptake.lessons.edit import origin_key
from uptake.project import Project
from uptake.project.identity import is_shallow
from uptake.store import lesson_files, lessons, records
from uptake.store.followed import UNSHARED
from uptake.store.lessons import Lesson, LessonStatus
from uptake.sync.git.branches import Branches
from uptake.sync.git.resolved_conflicts import texts_of
from uptake.sync.notion.blocks import Block, Mark, block, digest, label_of, mark_of, spans, text_of
from uptake.sync.notion.page import Page

ADDED, UPDATED, REMOVED, UNCHANGED = "added", "updated", "removed", "unchanged"
_SHORT = 12
_MAX_CODE_SPANS = 20
_MAX_LABEL_CHARS = 2000


@dataclass
class Change:
    outcome: str
    name: str
    text: str = ""
    new: Block | None = None
    old: str | None = None  # the block's id
    # For a note: what goes inside, and the heading to show until all of that is there.
    body: Sequence[Block] = ()
    unfinished: Block | None = None


def plan(project: Project, blocks: Sequence[Block], prune: bool) -> list[Change]:
    """A block that this clone knows nothing of stays: a workflow's clone has only a few of the lessons."""
    label = label_of(project.name)
    known = {each.id: each for each in lessons.every(project.store, None)}
    wanted = {
        id: each
        for id, each in known.items()
        if each.status == LessonStatus.ACTIVE and not each.borrowed and each.source not in UNSHARED
    }
    by_id = {id[-_SHORT:]: id for id in known}
    by_key = {}
    for kind, row in records.every(project.store, ("origin", records.TOMBSTONE)):
        if kind == records.TOMBSTONE:
            by_id[row["id"][-_SHORT:]] = row["id"]
        else:
            by_key[row["key"][:_SHORT]] = row["lesson"]
    by_key |= {origin_key(each.content)[:_SHORT]: id for id, each in wanted.items()}
    changes, branches = [], Branches(project.root)
    for old in blocks:
        if not (mark := mark_of(old)) or mark.id == "note":
            continue
        id = by_id.get(mark.id) or by_key.get(mark.key, "")
        if lesson := wanted.pop(id, None):
            # Someone may have turned it into another kind of block, which an update cannot undo.
            new = _block(lesson, label, old["type"])
            if (now := mark_of(new)) and now.digest == mark.digest:
                changes.append(Change(UNCHANGED, lesson.handle))
            elif not prune and not _has_had(project, branches, lesson, mark.key):
                hint = "Pull it, or replace it with --prune."
                project.warn(f"The page has a wording of {lesson.handle} that this clone lacks. {hint}")
                changes.append(Change(UNCHANGED, lesson.handle))
            else:
                changes.append(Change(UPDATED, lesson.handle, _body(new), new, old["id"]))
        elif id in known and known[id].borrowed:
            continue  # its own repository looks after it
        elif id or (prune and mark.project == label):
            name = known[id].handle if id in known else "lesson"
            # Notion's trash would keep a purged text. The mark stays, for a run that is cut short.
            emptied = block(old["type"], mark.span()) if id and id not in known else None
            changes.append(Change(REMOVED, name, _body(old), emptied, old["id"]))
    for lesson in sorted(wanted.values(), key=lambda each: (each.at, each.id)):
        new = _block(lesson, label)
        changes.append(Change(ADDED, lesson.handle, _body(new), new))
    return changes


def _has_had(project: Project, branches: Branches, lesson: Lesson, key: str) -> bool:
    """Whether the wording with this key is one that the lesson has left behind, here or in git."""
    store = project.store
    twins = lessons.with_duplicates(store, lesson)
    wordings = [revision.fields for each in twins for revision in lessons.revisions(store, each)]
    if any(origin_key(each["content"]).startswith(key) for each in wordings):
        return True
    file = lesson_files.known(store, project.root).get(lesson.id)
    if file is None or not branches.had(file.blob):
        return False
    committed = texts_of(project.root, branches.lineage(file.blob))
    # A workflow's shallow clone has no past to look in, and is as new as can be.
    return is_shallow(project) or any(origin_key(each["content"]).startswith(key) for each in committed)


def carry_out(page: Page, changes: Sequence[Change], progress: Callable[[int, int], None]) -> None:
    due = [each for each in changes if each.outcome != UNCHANGED]
    additions, done = [], 0
    for each in due:
        if each.unfinished and each.new:
            _replace_note(page, each, each.unfinished, each.new)
        elif each.old and each.new:
            page.update(each.old, each.new)
            if each.outcome == REMOVED:
                page.remove(each.old)
        elif each.old:
            page.remove(each.old)
        elif each.new:
            additions.append(each.new)
            continue
        progress(done := done + 1, len(due))
    for made in page.append(page.id, additions):
        progress(done := done + len(made), len(due))


def _replace_note(page: Page, change: Change, unfinished: Block, finished: Block) -> None:
    """The old one goes last, so that a run that is cut short loses nothing."""
    [[made]] = page.append(page.id, [unfinished], after=change.old)
    list(page.append(made["id"], change.body))
    page.update(made["id"], finished)
    if change.old:
        page.remove(change.old)


def _block(lesson: Lesson, label: str, kind: str = "paragraph") -> Block:
    # Redacted again, since the rules may have improved since it was stored.
    title, content, context = (clean(text or "") for text in (lesson.title, lesson.content, lesson.context))
    labels = clean(" · ".join([lesson.category.replace("_", " "), *lesson.tags, *lesson.places]))
    rich_text = spans(title and title + "\n", bold=True)
    for place, piece in enumerate(re.split(r"(?<!`)`([^`\n]+)`(?!`)", content, maxsplit=_MAX_CODE_SPANS)):
        rich_text += spans(piece, code=True) if place % 2 else spans(piece)
    rich_text += spans(context and "\n" + context, italic=True)
    rich_text += spans("\n" + labels[:_MAX_LABEL_CHARS], color="gray")
    published = digest("\0".join((title, content, context, labels)), 8)
    mark = Mark(label, lesson.id[-_SHORT:], origin_key(lesson.content)[:_SHORT], published)
    return block(kind, rich_text + mark.span())


def _body(block: Block) -> str:
    return text_of(block).rstrip().rpartition("\n")[0]
