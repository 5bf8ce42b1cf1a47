"""One run of curation, over the project's lessons and then the personal ones."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from uptake.core.batching import batched
from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.core.times import DAY
from uptake.lessons import lookup
from uptake.lessons.categories import categorise
from uptake.lessons.curation import merge, parse
from uptake.lessons.curation.compare import SAME, ComparedLesson, Pair, compare, entry_of
from uptake.lessons.curation.standing import SECURITY, is_standing
from uptake.project import Project
from uptake.store import followed, lessons, outbox, state
from uptake.store.database import Store
from uptake.store.lessons import PERSONAL, PROJECT, RULES, Lesson, LessonStatus
from uptake.store.pairs import PairVerdict
from uptake.store.sessions import latest_number

LAST_RUN = "curated_in_session"

_ACTOR = "uptake"
_BATCH = 200  # in one transaction, so that no hook is locked out for long


class Item(NamedTuple):
    scope: str
    n: int
    handle: str
    reason: str


@dataclass
class CurationReport:
    """What was done, or in a dry run what would be. Pairs come most alike first."""

    merged: list[Pair] = field(default_factory=list)
    suggested: list[Pair] = field(default_factory=list)
    conflicts: list[Pair] = field(default_factory=list)
    archived: list[Item] = field(default_factory=list)
    categorised: list[Item] = field(default_factory=list)
    stale: list[Item] = field(default_factory=list)


def curate(project: Project, now: float, dry_run: bool, background: bool = False) -> CurationReport:
    report = CurationReport()
    for scope, store in zip((PROJECT, PERSONAL), project.stores, strict=False):
        found = list(compare(project, scope, _sweep(project, scope, report, now, dry_run)))
        # Two rules of instruction files stand under their own headings, and are settled in those files.
        rules = {each.n for each in followed.rules(store)}
        found = [pair for pair in found if not {pair.first.n, pair.second.n} <= rules]
        merges = [pair for pair in found if pair.verdict == SAME]
        report.merged += merges if dry_run else _merge(store, merges, now)
        report.suggested += [pair for pair in found if pair.verdict == PairVerdict.DUPLICATE]
        report.conflicts += [pair for pair in found if pair.verdict == PairVerdict.CONFLICT]
    for listed in (report.suggested, report.conflicts):
        listed.sort(key=lambda pair: -pair.similarity)
    report.stale = [_item(*each) for each in lookup.stale(project, now, sys.maxsize)]
    if not dry_run:
        state.put(project.store, LAST_RUN, latest_number(project.store))
        if project.backend != BUILTIN and not state.is_paused(project.store, None, now):
            try:
                _consult(project, report, now, background)
            except UptakeError as error:
                project.warn(f"The lessons were curated without the model. {error}")
    return report


def _sweep(
    project: Project, scope: str, report: CurationReport, now: float, dry_run: bool
) -> list[ComparedLesson]:
    """Categorise and archive. Returns the lessons that stay active."""
    store, entries = project.store_for(scope), []
    sessions, days = project.settings["curation.archive_sessions"], project.settings["curation.archive_days"]
    last_session, last_time = latest_number(store) - sessions, now - days * DAY
    due: list[int] = []
    # Personal lessons record no use, and synced ones may be in use on another machine.
    may_archive = scope == PROJECT and not outbox.is_kept(store)

    def changes(lesson: Lesson) -> dict[str, str]:
        found = {}
        if lesson.categorised_by == RULES:
            category = categorise(lesson.subject)
            found = {"category": category} if category != lesson.category else {}
        if (
            may_archive
            and lesson.used_session <= last_session
            and max(lesson.at, lesson.arrived_at or 0, lesson.used_at or 0) <= last_time
            and lesson.category != SECURITY
            and not is_standing(store, lesson.but(**found))
        ):
            return {"status": LessonStatus.ARCHIVED}
        return found

    def carry_out(lesson: Lesson) -> None:
        wanted = changes(lesson)
        if "status" in wanted:
            note = f"unused for {sessions} sessions and {days} days"
            report.archived.append(_item(lesson, note))
        else:
            note = "categorised"
            report.categorised += [_item(lesson, category) for category in wanted.values()]
        lesson = (
            lesson.but(**wanted) if dry_run else lessons.revise(store, lesson, _ACTOR, note, now, **wanted)
        )
        if lesson.status == LessonStatus.ACTIVE:
            entries.append(entry_of(lesson))

    for some in batched(lessons.every(store), _BATCH):
        parse.foresee(lesson.content for lesson in some)
        for lesson in some:
            if changes(lesson):
                due.append(lesson.n)
            else:
                entries.append(entry_of(lesson))
    for batch in batched(due, _BATCH):
        # Read them again: one may have been used or edited meanwhile.
        with store.writing():
            for lesson in lessons.numbered(store, batch):
                if lesson.status == LessonStatus.ACTIVE:
                    carry_out(lesson)
    return sorted(entries, key=lambda entry: entry.n)


def _merge(store: Store, merges: Sequence[Pair], now: float) -> list[Pair]:
    """Those that were made. A pair of which one has been revised meanwhile waits for the next run."""
    done = []
    heads: dict[int, str] = {}  # of the keepers, which merging itself revises
    for batch in batched(merges, _BATCH):
        with store.writing():
            for pair in batch:
                both = lessons.numbered(store, (pair.first.n, pair.second.n))
                if [each.head for each in both] == [
                    heads.get(pair.first.n, pair.first.head),
                    pair.second.head,
                ]:
                    try:
                        heads[pair.first.n] = merge.link(store, both[0], both[1], _ACTOR, now).head
                    except UptakeError:  # too many tags, so the next run suggests it
                        continue
                    done.append(pair)
    return done


def _consult(project: Project, report: CurationReport, now: float, background: bool) -> None:
    from uptake.lessons.curation.by_model import judge
    from uptake.lessons.search.cues import prepare
    from uptake.models.call import has_calls_to_spare

    if has_calls_to_spare(project, now):
        listed = [*report.conflicts, *report.suggested]
        judged = judge(project, listed, background)
        current = [judged.get(place, pair) for place, pair in enumerate(listed)]
        current.sort(key=lambda pair: not pair.is_sure)
        report.conflicts = [pair for pair in current if pair.verdict == PairVerdict.CONFLICT]
        report.suggested = [pair for pair in current if pair.verdict == PairVerdict.DUPLICATE]
    waiting = [lesson for store in project.stores for lesson in lessons.unprepared(store, _BATCH)]
    prepare(project, now, background)
    for before in waiting:
        after = lessons.find(project.store_for(before.scope), before.id)
        if after and after.category != before.category:
            report.categorised = [item for item in report.categorised if item.handle != after.handle]
            report.categorised.append(_item(after, after.category))


def _item(lesson: Lesson, reason: str) -> Item:
    return Item(lesson.scope, lesson.n, lesson.handle, reason)
