"""The project's lessons, their troubles and their use. Personal ones stay off a page that may be shown."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from uptake.checks.check import check_of, describe
from uptake.checks.summary import summary_of
from uptake.core.plain_text import inert
from uptake.lessons.check_outcomes import CheckOutcome, check_outcomes
from uptake.lessons.curation import parse
from uptake.lessons.curation.compare import compare, entry_of
from uptake.lessons.lookup import anchor_checks_of
from uptake.project import Project
from uptake.report import trends
from uptake.report.places import Places
from uptake.report.size_budget import SizeBudget, clipped
from uptake.store import lessons, pairs, proposals, reporting
from uptake.store.anchor_checks import AnchorState
from uptake.store.lessons import CATEGORIES, PROJECT, Lesson
from uptake.store.pairs import PairVerdict

MOST_COMPARED = 10_000
_REASON_CHARS = 1200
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
    troubled: int
    delivered: int
    came_back: int


def lesson_rows(project: Project, now: float, places: Places, budget: SizeBudget) -> LessonRows:
    store = project.store
    active = sorted(lessons.every(store), key=lambda lesson: (lesson.at, lesson.n))
    verdicts = anchor_checks_of(project, active, now)
    stale = {id: each.reason for id, each in verdicts.items() if each.state == AnchorState.STALE}
    rivals = _conflicts(project, active[-MOST_COMPARED:])
    delivered = Counter(reporting.deliveries_by_lesson(store))
    came_back = Counter(proposals.recurrences(store))
    outcomes = {each.lesson.id: each for each in check_outcomes(project)}
    checks = {lesson.id: _check(project, lesson, outcomes.get(lesson.id)) for lesson in active}
    troubled = {
        lesson.id
        for lesson in active
        if lesson.contested
        or checks[lesson.id].get("checkTrouble")
        or any(lesson.id in each for each in (stale, rivals, came_back))
    }

    def worth(lesson: Lesson) -> tuple[bool, int, float, int]:
        return lesson.id in troubled, delivered[lesson.id], lesson.at, lesson.n

    rows = []
    for lesson in sorted(active, key=worth, reverse=True):
        is_stale = lesson.id in stale
        fields = {
            "id": lesson.handle,
            "at": round(lesson.at),
            "title": inert(lesson.title or ""),
            "text": inert(lesson.content),
            "context": inert(lesson.context or ""),
            "category": lesson.category,
            "tags": [inert(tag) for tag in (*lesson.tags, lesson.topic) if tag],
            "places": _places(lesson, places),
            "delivered": delivered[lesson.id],
            "troubled": lesson.id in troubled,
            "cameBack": came_back[lesson.id],
            "stale": is_stale and inert(stale[lesson.id] or AnchorState.STALE),
            # `confirm` refuses such a lesson.
            "codeGone": is_stale and not all("glob" in a or places.locate(a) for a in lesson.anchors),
            "contested": lesson.contested,
            "conflicts": rivals.get(lesson.id, [])[:_RIVALS],
            **checks[lesson.id],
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
        troubled=len(troubled),
        delivered=sum(delivered[lesson.id] for lesson in active),
        came_back=sum(came_back[lesson.id] for lesson in active),
    )


def _places(lesson: Lesson, places: Places) -> list[tuple[str, str | None]]:
    """What it cites and then what it mentions, each with the address where that now is."""
    found = dict(zip(lesson.places, map(places.of_anchor, lesson.anchors), strict=True))
    for named in lesson.mentioned:
        path, _, symbol = named.partition("::")
        found.setdefault(named, places.of_symbol(path, symbol) if symbol else inert(path.rstrip("/")))
    return [(inert(named), address) for named, address in found.items()]


def _check(project: Project, lesson: Lesson, outcome: CheckOutcome | None) -> dict[str, Any]:
    if (summary := summary_of(project, lesson)) is None:
        return {}
    if not summary["kind"]:
        return {"rule": inert(summary["description"]), "checkTrouble": "broken"}
    if outcome is None:
        rule = f"It would refuse {describe(check_of(lesson.enforce))}."
        return {"rule": inert(rule), "checkTrouble": "waiting"}
    return {
        "rule": inert(summary["description"]),
        "check": [outcome.stopped, outcome.overridden, outcome.corrected],
        "checkTrouble": outcome.needs_repair and "overridden",
        "lastOverridden": outcome.needs_repair and inert(outcome.last_overridden or ""),
    }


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
            found[one].append((by_id[other].handle, clipped(reason, _REASON_CHARS)))
    return dict(found)
