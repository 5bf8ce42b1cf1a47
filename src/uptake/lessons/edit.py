"""Add, revise, archive and erase lessons."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.core.plain_text import one_line
from uptake.core.provider import current_provider
from uptake.core.spawn_worker import wake
from uptake.lessons.drafts import LessonDraft, tags_of
from uptake.project import Project
from uptake.store import checks, foreign_purges, jobs, lessons, lifecycle, purging
from uptake.store.database import Store
from uptake.store.jobs import JobKind
from uptake.store.lesson_fields import REVISED
from uptake.store.lessons import PERSONAL, RULES, Lesson, LessonStatus
from uptake.store.questions import PERSON

# From a wrap-up, and no lessons until they are approved.
UNKEPT = (LessonStatus.PROPOSED, LessonStatus.NOTED, LessonStatus.REJECTED)


class SaveOutcome(StrEnum):
    """What saving a lesson did to the store."""

    ADDED = "added"
    REVISED = "revised"
    UNCHANGED = "unchanged"


def find(project: Project, name: str) -> Lesson | None:
    return next(filter(None, (lessons.find(store, name) for store in project.stores)), None)


def require(project: Project, name: str) -> Lesson:
    if lesson := find(project, name):
        return lesson
    raise UptakeError("not_found", f"There is no lesson {name!r}.", "`uptake recall` lists them.")


def remember(project: Project, draft: LessonDraft, now: float) -> tuple[Lesson, SaveOutcome]:
    """The lesson, and what became of the draft. The same topic, or the very same text, is the same lesson."""
    _check_scope(draft.scope, draft.anchors)
    store = project.store_for(draft.scope)
    with store.writing():
        known = lessons.on_topic(store, draft.topic) if draft.topic else None
        if known is None and (twin := lessons.with_content(store, draft.content)):
            known = twin if not draft.topic or not twin.topic else None
        if known is None or known.status in UNKEPT:
            return _keep(project, draft, now), SaveOutcome.ADDED
        changes = changes_from(draft, [name for name, value in vars(draft).items() if value])
        if draft.content == known.content:
            known = _keeper_of(store, known)  # saying a duplicate again does not undo its merge
            del changes["content"]
            if draft.anchors:
                from uptake.lessons.anchoring import joined

                changes["anchors"] = joined(known.anchors, draft.anchors)
        changes |= {"topic": known.topic or draft.topic, "tags": tags_of(known.tags + draft.tags)}
        changes |= {"status": LessonStatus.ACTIVE, "merged_into": None}
        lesson = _revise(project, known, draft.source, "remembered again", now, changes)
    return lesson, SaveOutcome.UNCHANGED if lesson.head == known.head else SaveOutcome.REVISED


def adopt(project: Project, draft: LessonDraft, at: float, evidence: str | None = None) -> Lesson | None:
    """Add a lesson found elsewhere. None if it is known, in any state: a forgotten one does not come back."""
    store, key = project.store_for(draft.scope), origin_key(draft.content)
    with store.writing():
        if id := lessons.origin(store, key):
            if evidence and (known := lessons.find(store, id)):
                lessons.add_evidence(store, known, draft.source, evidence, at)
            return None
        lesson = remember(project, draft, at)[0] if draft.topic else _keep(project, draft, at)
        if evidence:
            lessons.add_evidence(store, lesson, draft.source, evidence, at)
    return lesson


def changes_from(draft: LessonDraft, names: Iterable[str]) -> dict[str, Any]:
    """These fields of a draft, as a revision sets them."""
    changes = {name: getattr(draft, name) for name in names if name in REVISED}
    if changes.pop("category", None):
        changes |= {"category": draft.category, "categorised_by": PERSON}
    return changes


def origin_key(content: str) -> str:
    return hashlib.sha256(one_line(content).encode()).hexdigest()[:32]


def was_purged(store: Store, content: str) -> bool:
    origin = lessons.origin(store, origin_key(content))
    return origin is not None and lessons.find(store, origin) is None


def revise(project: Project, lesson: Lesson, note: str, now: float, **changes: Any) -> Lesson:
    """A revision by the person."""
    return _revise(project, lesson, PERSON, note, now, changes)


def forget(project: Project, lesson: Lesson, now: float) -> Lesson:
    return revise(project, lesson, "forgotten", now, status=LessonStatus.ARCHIVED, merged_into=None)


def purge(project: Project, lesson: Lesson, now: float) -> list[Lesson]:
    """Erase a lesson from the store and its backups, with its duplicates, proposals and signals."""
    store = project.store_for(lesson.scope)
    doomed = lessons.with_duplicates(store, lesson)
    traces = purging.Traces(store, project.store, doomed)
    unkept = [each for status in UNKEPT for each in lessons.every(project.store, status)]
    echoes = [each for each in unkept if traces.are_in_proposal(each)]
    traces.add(project.store, echoes)
    doomed += echoes
    traces.erase()  # first, since a rerun could not find them without the lesson
    with store.writing(), project.store.writing():
        for each in doomed:
            lessons.add_origin(project.store_for(each.scope), origin_key(each.content), each.id)
            purging.erase(project.store_for(each.scope), each, now)
            purging.erase_mentions(project.store, each)
    for scope in {lesson.scope, lessons.PROJECT}:
        home = project.home_of(scope)
        purging.scrub(project.store_for(scope))
        lifecycle.replace_backups(project.store_for(scope), home, now)
    return doomed


def move(project: Project, lesson: Lesson, scope: str, now: float, **changes: Any) -> Lesson:
    """To the other scope, with its history and its duplicates. It gets a new handle."""
    _check_scope(scope, changes.get("anchors", lesson.anchors))
    if lesson.status in UNKEPT:
        message = f"{lesson.handle} is {lesson.status}, and no lesson yet."
        raise UptakeError("not_approved", message, f"Run `uptake approve {lesson.handle} --route personal`.")
    source, target = project.store_for(lesson.scope), project.store_for(scope)
    moved: dict[str | None, Lesson] = {}
    with target.writing():
        if twin := lessons.with_content(target, changes.get("content", lesson.content)):
            message = f"The {scope} lesson {twin.handle} says the same."
            raise UptakeError("already_known", message, "Keep that one, or purge it first.")
        for old in lessons.with_duplicates(source, lesson):
            keeper = moved.get(old.merged_into)
            copy = old.but(id="", revised_at=now, anchors=[], merged_into=keeper and keeper.id)
            if copy.status == LessonStatus.MERGED and not keeper:
                copy.status = LessonStatus.ACTIVE
            moved[old.id] = new = lessons.add(target, copy, scope, PERSON, f"moved from {old.handle}")
            lessons.add_origin(target, origin_key(old.content), new.id)
            purging.copy_history(source, target, old, new)
            checks.pass_on(source, old, target, new, now)
        revised = revise(project, moved[lesson.id], "edited", now, **changes)
    for old in lessons.with_duplicates(source, lesson):
        if old.source in (lessons.GIT, lessons.POSTGRES):  # taking a copy withdraws nothing from its author
            foreign_purges.note(source, old.id, kept=False)
    purge(project, lesson, now)  # a later purge, perhaps from another project, could not reach these copies
    return revised


def prepare_later(project: Project, now: float) -> None:
    """Have the worker do for new lessons what a hook cannot."""
    if project.is_set_up and project.backend != BUILTIN:
        jobs.enqueue(project.store, JobKind.WRITE_CUES, "", now, provider=current_provider())
        if project.wakes_worker:
            wake(project.repo)


def add(
    project: Project, draft: LessonDraft, at: float, status: LessonStatus = LessonStatus.ACTIVE
) -> Lesson:
    fields = {name: value for name, value in vars(draft).items() if name != "scope"}
    lesson = Lesson(**fields, at=at, project=project.name, categorised_by=PERSON if draft.category else RULES)
    lesson.status, lesson.category = status, draft.category or category_by_rules(lesson)
    store = project.store_for(draft.scope)
    lessons.add(store, lesson, draft.scope, draft.source)
    if status not in UNKEPT:
        lessons.add_origin(store, origin_key(draft.content), lesson.id)
    return lesson


def _keep(project: Project, draft: LessonDraft, at: float) -> Lesson:
    """A proposal with the very same text becomes this lesson, so that it is not asked about any more."""
    twin = lessons.with_content(project.store_for(draft.scope), draft.content)
    if twin is None or twin.status not in UNKEPT:
        return add(project, draft, at)
    changes = changes_from(draft, vars(draft).keys() - {"content"}) | {"status": LessonStatus.ACTIVE}
    return _revise(project, twin, draft.source, "added", max(at, twin.revised_at), changes)


def _revise(
    project: Project, lesson: Lesson, actor: str, note: str, now: float, changes: dict[str, Any]
) -> Lesson:
    _check_scope(lesson.scope, changes.get("anchors"))
    reworded = changes.get("content", lesson.content) != lesson.content
    if reworded and "category" not in changes and lesson.categorised_by != PERSON:
        changes = changes | {"category": category_by_rules(lesson.but(**changes)), "categorised_by": RULES}
    if reworded and "anchors" not in changes and lesson.anchors:
        from uptake.lessons.anchoring import reanchor

        # New words are about today's code.
        changes = changes | {"anchors": reanchor(project, lesson, strict=False)}
    store = project.store_for(lesson.scope)
    with store.writing():
        revised = lessons.revise(store, lesson, actor, note, now, **changes)
        if revised.status in UNKEPT:
            purging.erase_origins(store, revised)  # its approval may have been undone
        elif reworded or lesson.status in UNKEPT:
            lessons.add_origin(store, origin_key(revised.content), lesson.id)
    return revised


def category_by_rules(lesson: Lesson) -> str:
    from uptake.lessons.categories import categorise

    return categorise(lesson.subject)


def _keeper_of(store: Store, lesson: Lesson) -> Lesson:
    seen = {lesson.id}
    while lesson.merged_into and (keeper := lessons.find(store, lesson.merged_into)):
        if keeper.id in seen:
            break
        seen.add(keeper.id)
        lesson = keeper
    return lesson


def _check_scope(scope: str, anchors: object) -> None:
    if scope == PERSONAL and anchors:
        message = "A personal lesson holds in every project, so it cannot cite this one's files."
        raise UptakeError("bad_scope", message, "Leave out --file, or use --scope project.")
