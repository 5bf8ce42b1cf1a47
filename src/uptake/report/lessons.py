"""The project's lessons, their troubles and their use. Personal ones stay off a page that may be shown."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from uptake.lessons.check_outcomes import check_outcomes
from uptake.lessons.curation import parse
from uptake.lessons.curation.compare import compare, entry_of
from uptake.lessons.lookup import anchor_checks_of
from uptake.project import Project
from uptake.report import trends
from uptake.report.size_budget import SizeBudget, clipped
from uptake.store import lessons, pairs, proposals, reporting
from uptake.store.anchor_checks import AnchorState
from uptake.store.lessons import CATEGORIES, PROJECT, Lesson
from uptake.store.pairs import PairVerdict

MOST_COMPARED = 10_000
_MAX_CHARS = 1200
_RIVALS = 3
_BATCH = 200


@dataclass(frozen=True)
class LessonRows:
    rows: list[dict[str, Any]]  # those that fit: the troubled, then the most delivered, then the newest
    total: int
    categories: dict[str, int]
    timeline: trends.Timeline
    stale: int
    conflicting: int
    delivered: int
    came_back: int


def lesson_rows(project: Project, now: float, budget: SizeBudget) -> LessonRows:
    store = project.store
    active = sorted(lessons.every(store), key=lambda lesson: (lesson.at, lesson.n))
    checks = anchor_checks_of(project, active, now)
    stale = {id: check.reason for id, check in checks.items() if check.state == AnchorState.STALE}
    rivals = _conflicts(project, active[-MOST_COMPARED:])
    delivered, came_back = (
        Counter(reporting.deliveries_by_lesson(store)),
        Counter(proposals.recurrences(store)),
    )
    outcomes = {each.lesson.id: each for each in check_outcomes(project)}
    repairs = {id: each.advice for id, each in outcomes.items() if each.advice}

    def worth(lesson: Lesson) -> tuple[bool, int, float, int]:
        troubled = any(lesson.id in each for each in (stale, rivals, came_back, repairs))
        return troubled, delivered[lesson.id], lesson.at, lesson.n

    rows = []
    for lesson in sorted(active, key=worth, reverse=True):
        outcome = outcomes.get(lesson.id)
        fields = {
            "id": lesson.handle,
            "at": round(lesson.at),
            "title": clipped(lesson.title, _MAX_CHARS),
            "text": clipped(lesson.content, _MAX_CHARS),
            "category": lesson.category,
            "tags": [clipped(tag, _MAX_CHARS) for tag in (*lesson.tags, *lesson.places)],
            "delivered": delivered[lesson.id],
            "cameBack": came_back[lesson.id],
            "stale": lesson.id in stale and clipped(stale[lesson.id] or AnchorState.STALE, _MAX_CHARS),
            "conflicts": rivals.get(lesson.id, [])[:_RIVALS],
            "check": outcome and [outcome.stopped, outcome.overridden, outcome.corrected],
            "repair": repairs.get(lesson.id),
        }
        if not budget.takes(row := {name: value for name, value in fields.items() if value}):
            break
        rows.append(row)
    categories = Counter(lesson.category for lesson in active)
    return LessonRows(
        rows=rows,
        total=len(active),
        categories={name: categories[name] for name in CATEGORIES},
        timeline=trends.timeline(((lesson.at, 0) for lesson in active), 1, now),
        stale=len(stale),
        conflicting=len(rivals),
        delivered=sum(delivered[lesson.id] for lesson in active),
        came_back=sum(came_back[lesson.id] for lesson in active),
    )


def _conflicts(project: Project, active: Sequence[Lesson]) -> dict[str, list[tuple[str, str]]]:
    """Lesson id -> the handle of each lesson that it contradicts, and why."""
    entries = []
    for start in range(0, len(active), _BATCH):
        batch = active[start : start + _BATCH]
        parse.foresee(lesson.content for lesson in batch)
        entries += [entry_of(lesson) for lesson in batch]
    by_id = {entry.id: entry for entry in entries}
    reasons = {
        (min(pair.first.id, pair.second.id), max(pair.first.id, pair.second.id)): pair.reason
        for pair in compare(project, PROJECT, sorted(entries, key=lambda entry: entry.n))
        if pair.verdict == PairVerdict.CONFLICT
    }
    # Curation may have judged a pair that only their meaning brought together.
    for ruling in pairs.rulings(project.store):
        marks = [by_id[id].text_mark for id in (ruling.first, ruling.second) if id in by_id]
        if ruling.verdict == PairVerdict.CONFLICT and marks == [ruling.first_text, ruling.second_text]:
            reasons[ruling.first, ruling.second] = ruling.reason
    found = defaultdict(list)
    for ids, reason in reasons.items():
        for one, other in (ids, ids[::-1]):
            found[one].append((by_id[other].handle, clipped(reason, _MAX_CHARS)))
    return dict(found)
