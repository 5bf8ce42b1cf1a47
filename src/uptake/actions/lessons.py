"""Remember, propose, edit, confirm, forget and restore a lesson, and close a session."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from uptake.actions.follow_up import follow_up, update_uncommitted
from uptake.actions.lesson_view import LessonView, checked_views, view_of
from uptake.core.anchor import Anchor
from uptake.core.errors import UptakeError
from uptake.core.ids import new_id
from uptake.lessons import edit
from uptake.lessons.drafts import LessonDraft, checked, required
from uptake.lessons.edit import SaveOutcome
from uptake.lessons.owning_session import session_for
from uptake.project import Project
from uptake.store import handovers, lesson_files, questions, sessions
from uptake.store.handovers import Handover
from uptake.store.lessons import Lesson, LessonStatus


@dataclass(frozen=True)
class Saved:
    view: LessonView
    written: list[str]  # the person's files that were updated with it
    outcome: str = SaveOutcome.REVISED  # from `propose`: proposed, known or declined
    moved_from: str | None = None  # its handle in the other scope


@dataclass(frozen=True)
class Purged:
    handles: list[str]  # the one that was named comes first
    written: list[str]


@dataclass(frozen=True)
class Closed:
    note: Handover
    session_number: int | None
    learned: Saved | None


def draft_of(
    project: Project,
    now: float,
    content: str | None,
    *,
    files: Sequence[str] = (),
    folder: str | None = None,
    question: str | None = None,
    session: str | None = None,
    **fields: Any,
) -> LessonDraft:
    """`files` start at `folder`, or else the current one. An answered `question` gives what is left out."""
    anchors = _anchors(project, files, folder)
    if question:
        from uptake.review.lesson_drafts import draft_from

        known = draft_from(project, questions.require(project.store, question))
        content = known.content if content is None else content
        anchors = anchors or known.anchors
        fields["context"] = fields.get("context") or known.context
    return LessonDraft(content or "", anchors=anchors, session=session_for(project, session, now), **fields)


def remember(project: Project, draft: LessonDraft, now: float) -> Saved:
    lesson, outcome = edit.remember(project, draft, now)
    return _saved(project, lesson, now, outcome)


def propose(project: Project, draft: LessonDraft, now: float) -> Saved:
    """For an agent. The view is of the proposal, or of the lesson that answers it already."""
    from uptake.wrapup import agent_proposals

    lesson, outcome = agent_proposals.propose(project, draft, now)
    return Saved(view_of(project, lesson), [], outcome)


def revise(
    project: Project,
    name: str,
    now: float,
    *,
    files: Sequence[str] = (),
    more_tags: Sequence[str] = (),
    scope: str | None = None,
    **fields: Any,
) -> Saved:
    """`fields` are a draft's. One that is None stays as it is, and one that is empty is cleared."""
    lesson = edit.require(project, name)
    given = {field: value for field, value in fields.items() if value is not None}
    if more_tags:
        given["tags"] = [*given.get("tags", lesson.tags), *more_tags]
    if files:
        given["anchors"] = _anchors(project, files)
    # A draft checks and cleans them. It needs some text, but only the given fields are taken from it.
    changes = edit.changes_from(replace(LessonDraft(lesson.handle), **given), given)
    if scope and scope != lesson.scope:
        with _erasing(project, lesson) as written:
            moved = edit.move(project, lesson, scope, now, **changes)
        written += update_uncommitted(project, [lesson], now)
        return replace(_saved(project, moved, now), written=written, moved_from=lesson.handle)
    revised = edit.revise(project, lesson, "edited", now, **changes)
    outcome = SaveOutcome.UNCHANGED if revised.head == lesson.head else SaveOutcome.REVISED
    return _saved(project, revised, now, outcome)


def confirm(project: Project, name: str, now: float) -> Saved:
    """It is true as it stands: of today's code, and over any rival text."""
    from uptake.lessons.anchoring import reanchor

    lesson = edit.require(project, name)
    anchors = reanchor(project, lesson, strict=True)
    lesson = edit.revise(project, lesson, "confirmed", now, anchors=anchors, content=lesson.content)
    return _saved(project, lesson, now)


def forget(project: Project, name: str, now: float) -> Saved:
    lesson = edit.forget(project, edit.require(project, name), now)
    return Saved(view_of(project, lesson), follow_up(project, [lesson], now))


def purge(project: Project, name: str, now: float) -> Purged:
    lesson = edit.require(project, name)
    with _erasing(project, lesson) as written:
        erased = edit.purge(project, lesson, now)
    written += update_uncommitted(project, erased, now)
    if any(lesson_files.is_shared(project.store, each.id) for each in erased):
        project.warn("It has a file, which `uptake sync git` removes. Any commit that has its text keeps it.")
    if lesson.merged_into and (keeper := edit.find(project, lesson.merged_into)):
        project.warn(f"{keeper.handle} says the same and took its tags. Purge that one too.")
    return Purged([each.handle for each in erased], written)


def restore(project: Project, name: str, now: float) -> Saved:
    from uptake.lessons.curation import merge

    lesson = edit.require(project, name)
    if lesson.status == LessonStatus.ACTIVE:
        hint = f"`uptake show {lesson.handle}` has its history."
        raise UptakeError("active", f"{lesson.handle} is active already.", hint)
    if lesson.status in edit.UNKEPT:
        message = f"{lesson.handle} is {lesson.status}, and was never active."
        raise UptakeError("not_approved", message, f"`uptake approve {lesson.handle}` makes it so.")
    return _saved(project, merge.restore(project, lesson, now), now, restored=True)


def close(
    project: Project, summary: str, learned: str | None, next: str | None, session: str | None, now: float
) -> Closed:
    """Leave a note for the next session. What was learned becomes a lesson, so that it outlasts the note."""
    note = Handover(
        id=new_id(now),
        session=session_for(project, session, now),
        at=now,
        summary=required("summary", summary),
        next=checked("next step", next),
        learned=checked("learned text", learned),
        lesson=None,
    )
    lesson = None
    with project.store.writing():
        if note.learned:
            draft = LessonDraft(note.learned, source="close", session=note.session)
            lesson, _ = edit.remember(project, draft, now)
            note.lesson = lesson.id
        handovers.add(project.store, note)
    saved = _saved(project, lesson, now) if lesson else None
    return Closed(note, sessions.number_of(project.store, note.session), saved)


def _anchors(project: Project, files: Sequence[str], folder: str | None = None) -> list[Anchor]:
    if not any(files):
        return []
    from uptake.lessons.anchoring import anchor_to, joined

    return joined([], [anchor_to(project, file, folder) for file in files if file])


def _saved(
    project: Project, lesson: Lesson, now: float, outcome: str = SaveOutcome.REVISED, restored: bool = False
) -> Saved:
    [view] = checked_views(project, [(lesson, None)], now)
    return Saved(view, follow_up(project, [lesson], now, restored), outcome)


@contextmanager
def _erasing(project: Project, lesson: Lesson) -> Iterator[list[str]]:
    """Its places are erased with it, so they are read first. Yields the list of files that will change."""
    from uptake.wrapup.routes import update_files

    placed = update_files.placed_with_duplicates(project, lesson)
    changed: list[str] = []
    yield changed
    changed += update_files.withdraw(project, placed)
