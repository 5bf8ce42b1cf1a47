"""Other people's notes: proposals that show their author, and that go when their commit does."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from uptake.project import Project
from uptake.store import lessons, proposals, state
from uptake.store.database import Store
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.proposals import Proposal

if TYPE_CHECKING:
    from uptake.lessons.drafts import LessonDraft

WATCHED = "extract:proposed"  # lesson id -> the commit of its note, and the note's file if it has one
REREAD = "extract:reread"  # set when a note has gone: its branch may come back


def author_of(store: Store, lesson: Lesson) -> str | None:
    """None unless it was proposed from somebody else's words."""
    proposal = proposals.find(store, lesson.id)
    return proposal.parts.get("author") if proposal else None


def waiting(store: Store) -> list[tuple[Lesson, str]]:
    """Each with its author."""
    proposed = lessons.every(store, LessonStatus.PROPOSED)
    return [(each, author) for each in proposed if (author := author_of(store, each))]


def is_new(store: Store, content: str) -> bool:
    """One that was rejected does not return. One that went with its branch does."""
    twin = lessons.with_content(store, content)
    return twin is None or (twin.status == LessonStatus.NOTED and bool(author_of(store, twin)))


def propose(
    project: Project, draft: LessonDraft, author: str, where: str, now: float, replaces: Sequence[str] = ()
) -> Lesson:
    """For a text that `is_new`. `replaces` has the handle of a lesson whose comment it rewords."""
    from uptake.core.plain_text import clean, clip, one_line
    from uptake.lessons import edit

    store, author = project.store, clip(one_line(clean(author)), 200)
    with store.writing():
        if gone := lessons.with_content(store, draft.content):
            lesson = lessons.revise(
                store, gone, draft.source, "found again", now, status=LessonStatus.PROPOSED
            )
        else:
            lesson = edit.add(project, draft, now, LessonStatus.PROPOSED)
        lessons.add_evidence(store, lesson, draft.source, where, now)
        proposal = Proposal(
            lesson=lesson.id,
            at=now,
            kind=proposals.FACT,
            gates={"author": {"verdict": "ask", "reason": f"Written by {author} ({where})."}},
            signals=[],
            parts={"author": author, "store_only": True, "contradicts": list(replaces)},
        )
        proposals.put(store, proposal)
    return lesson


def drop_given_up(project: Project, now: float) -> None:
    """Those whose branch is gone."""
    if watched := state.get(project.store, WATCHED):
        from uptake.core.git_authors import given_up

        gone = given_up(project.root, list({commit for commit, _ in watched.values() if commit}))
        drop(project.store, [id for id, (commit, _) in watched.items() if commit in gone], now)


def drop(store: Store, ids: Iterable[str], now: float) -> None:
    """They are no longer put to the person. Those that were approved or rejected stay so."""
    if not (dropped := set(ids)):
        return
    with store.writing():
        for lesson in filter(None, (lessons.find(store, id) for id in dropped)):
            if lesson.status == LessonStatus.PROPOSED:
                lessons.revise(store, lesson, "uptake", "its note is gone", now, status=LessonStatus.NOTED)
                state.put(store, REREAD, True)
        watched = state.get(store, WATCHED, {})
        state.put(store, WATCHED, {id: each for id, each in watched.items() if id not in dropped})
