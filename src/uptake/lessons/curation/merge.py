"""Merge lessons, undo a merge, and settle a pair as the person decides."""

from __future__ import annotations

from collections.abc import Sequence

from uptake.core.anchor import Anchor
from uptake.core.errors import UptakeError
from uptake.lessons.curation.circles import GAVE_WAY
from uptake.lessons.drafts import MAX_ANCHORS, MAX_TAGS
from uptake.project import Project
from uptake.store import checks, lessons, pairs
from uptake.store.database import Store
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.pairs import Gain, PairVerdict
from uptake.store.questions import PERSON

_TAG, _ANCHOR = "tag", "anchor"
_CHECK = ("check", "")


def merge(project: Project, keeper: Lesson, others: Sequence[Lesson], now: float) -> Lesson:
    """By the person's word, and all or none. Returns the keeper as it now stands."""
    store = project.store_for(keeper.scope)
    with store.writing():
        for other in {other.id: other for other in others}.values():
            _check_two(keeper, other)
            if other.scope != keeper.scope:
                message = (
                    f"{keeper.handle} is a {keeper.scope} lesson and {other.handle} a {other.scope} one."
                )
                hint = f"Move it first: `uptake edit {other.handle} --scope {keeper.scope}`."
                raise UptakeError("bad_scope", message, hint)
            keeper = link(store, _active(store, keeper), _active(store, other), PERSON, now)
    return keeper


def link(store: Store, keeper: Lesson, other: Lesson, actor: str, now: float) -> Lesson:
    """Within a transaction, on lessons read in it."""
    gained = _labels(other) - _labels(keeper)
    tags, anchors = _having(other, gained)
    tags, anchors = keeper.tags + tags, keeper.anchors + anchors
    if len(tags) > MAX_TAGS or len(anchors) > MAX_ANCHORS:
        message = f"{keeper.handle} would have over {MAX_TAGS} tags or {MAX_ANCHORS} links to code."
        raise UptakeError("too_large", message, "Remove some with `uptake edit`.")
    if keeper.enforce and other.enforce and keeper.enforce != other.enforce:
        message = f"{keeper.handle} and {other.handle} have different checks, and a lesson holds one."
        raise UptakeError("two_checks", message, "Keep both, or remove one with `uptake enforce ID --off`.")
    lessons.revise(
        store,
        other,
        actor,
        f"merged into {keeper.handle}",
        now,
        status=LessonStatus.MERGED,
        merged_into=keeper.id,
    )
    pairs.add_gains(store, keeper, gained)
    # It stands for both now, so it must not be archived for its own disuse.
    lessons.note_use(store, [keeper], now)
    note, enforce = f"took in {other.handle}", keeper.enforce or other.enforce
    keeper = lessons.revise(store, keeper, actor, note, now, tags=tags, anchors=anchors, enforce=enforce)
    checks.pass_on(store, other, store, keeper, now)
    return keeper


def settle(project: Project, a: Lesson, b: Lesson, keep: Lesson | None, now: float) -> list[Lesson]:
    """Keep one and archive the other, or with None keep both. Returns the two as they now stand."""
    _check_two(a, b)
    both = [_active(project.store_for(lesson.scope), lesson) for lesson in (a, b)]
    if a.scope == b.scope:
        pairs.rule(project.store_for(a.scope), a, b, PERSON, PairVerdict.DISTINCT, "settled", now)
    return [
        lessons.revise(
            project.store_for(each.scope),
            each,
            PERSON,
            GAVE_WAY + keep.handle,
            now,
            status=LessonStatus.ARCHIVED,
        )
        if keep and keep.id != each.id
        else each
        for each in both
    ]


def restore(project: Project, lesson: Lesson, now: float) -> Lesson:
    """Bring a lesson back from the archive, or undo its merge so that curation does not repeat it."""
    store = project.store_for(lesson.scope)
    with store.writing():
        keeper = _keeper_of(store, lessons.find(store, lesson.id) or lesson)
        lesson = lessons.revise(
            store, lesson, PERSON, "restored", now, status=LessonStatus.ACTIVE, merged_into=None
        )
        # Its keeper may have been merged in turn, passing on what it had gained.
        while keeper:
            remaining = lessons.merged_into(store, keeper)
            for other in (keeper, *remaining):
                pairs.rule(store, lesson, other, PERSON, PairVerdict.DISTINCT, "restored", now)
            lost = pairs.gains(store, keeper).difference(*map(_labels, remaining))
            pairs.drop_gains(store, keeper, lost)
            tags, anchors = _having(keeper, _labels(keeper) - lost)
            enforce = {} if _CHECK in lost and keeper.enforce == lesson.enforce else keeper.enforce
            note = f"gave back {lesson.handle}"
            lessons.revise(store, keeper, PERSON, note, now, tags=tags, anchors=anchors, enforce=enforce)
            keeper = _keeper_of(store, keeper)
    return lesson


def _keeper_of(store: Store, lesson: Lesson) -> Lesson | None:
    return lessons.find(store, lesson.merged_into) if lesson.merged_into else None


def _labels(lesson: Lesson) -> set[Gain]:
    labels = {(_TAG, tag.casefold()) for tag in lesson.tags} | {(_ANCHOR, place) for place in lesson.places}
    return labels | {_CHECK} if lesson.enforce else labels


def _having(lesson: Lesson, labels: set[Gain]) -> tuple[list[str], list[Anchor]]:
    """Those of its tags and anchors that are among `labels`."""
    placed = zip(lesson.anchors, lesson.places, strict=True)
    return (
        [tag for tag in lesson.tags if (_TAG, tag.casefold()) in labels],
        [anchor for anchor, place in placed if (_ANCHOR, place) in labels],
    )


def _check_two(a: Lesson, b: Lesson) -> None:
    if a.id == b.id:
        raise UptakeError("same_lesson", f"{a.handle} is named twice.", "Name two different lessons.")


def _active(store: Store, lesson: Lesson) -> Lesson:
    current = lessons.find(store, lesson.id)
    if current is None or current.status != LessonStatus.ACTIVE:
        message = f"{lesson.handle} is {current.status if current else 'erased'}."
        hint = f"`uptake restore {lesson.handle}` brings it back." if current else ""
        raise UptakeError("not_active", message, hint)
    return current
