"""When a mistake comes back, ask why its lesson did not prevent it."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import takewhile
from typing import Any

from uptake.core.anchor import Anchor
from uptake.core.errors import UptakeError
from uptake.core.paths import is_private
from uptake.core.plain_text import one_line
from uptake.lessons.already_loaded import is_loaded
from uptake.lessons.anchoring import anchor_to, joined
from uptake.lessons.curation import parse
from uptake.lessons.curation.contrast import contrast
from uptake.lessons.search import ranking
from uptake.project import Project
from uptake.store import deliveries, lessons, proposals, sessions
from uptake.store.lesson_queries import Filters
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.pairs import PairVerdict
from uptake.store.signals import PERSON, Signal
from uptake.wrapup.candidates import LessonCandidate, is_fix
from uptake.wrapup.keywords import telling_words
from uptake.wrapup.routes.destinations import agents

NEVER_DELIVERED, WRONG_MOMENT, IGNORED = "never_delivered", "wrong_moment", "ignored"
EXPLANATIONS = {
    NEVER_DELIVERED: "the agent was never given it in that session",
    WRONG_MOMENT: "the agent was given it too late, before a compaction, or only in a subagent",
    IGNORED: "the agent had it, and did not follow it",
}
_SAME, _SAME_IN_LONGER = 0.7, 0.25  # of the shorter text's telling words, and of the longer one's
_SAME_PROMPT = 0.5  # seconds between a prompt's hook and its row in the transcript
_COMPARED = 10
_FORBIDDEN = re.compile(r"(?:\b(?:never|not|instead of|rather than)|n't)\b[^,;:.]*", re.IGNORECASE)


def compare(one: str, other: str) -> str:
    """DUPLICATE, CONFLICT or DISTINCT."""
    if parse.essence(one_line(one)) == parse.essence(one_line(other)):
        return PairVerdict.DUPLICATE
    ours, theirs = telling_words(one).keys(), telling_words(other).keys()
    fewer, more = sorted((len(ours), len(theirs)))
    if len(ours & theirs) < max(2, _SAME * fewer, _SAME_IN_LONGER * more):
        return PairVerdict.DISTINCT
    return (
        PairVerdict.DUPLICATE if _same_choice(one, other) else contrast(parse.read(one), parse.read(other))[0]
    )


def _same_choice(one: str, other: str) -> bool:
    """As in "Store cents, never floats" and "Never store floats, use cents", where a verb has moved."""
    forbidden = [set(telling_words(" ".join(_FORBIDDEN.findall(text)))) for text in (one, other)]
    wanted = [set(telling_words(_FORBIDDEN.sub("", text))) for text in (one, other)]
    return all(a and b and (a <= b or b <= a) for a, b in (forbidden, wanted))


def are_twins(one: LessonCandidate, other: LessonCandidate) -> bool:
    if one.parts.get("symptoms") or other.parts.get("symptoms"):
        return one.parts.get("symptoms") == other.parts.get("symptoms")
    return compare(one.content, other.content) == PairVerdict.DUPLICATE


def among_active(
    project: Project, candidate: LessonCandidate, named: Lesson | None
) -> tuple[Lesson | None, list[str]]:
    """The lesson that already says it, and the handles of those that say the opposite.

    `named` is a model's choice, which stands unless the two contradict each other.
    """
    hits = ranking.rank(
        project, project.stores, candidate.content, Filters(statuses=[LessonStatus.ACTIVE]), _COMPARED
    )
    verdicts = [(hit.lesson, _verdict(project, candidate, hit.lesson)) for hit in hits]
    same = [lesson for lesson, verdict in verdicts if verdict == PairVerdict.DUPLICATE]
    if (
        named
        and named.status == LessonStatus.ACTIVE
        and compare(candidate.content, named.content) != PairVerdict.CONFLICT
    ):
        same.insert(0, named)
    return next(iter(same), None), [
        lesson.handle for lesson, verdict in verdicts if verdict == PairVerdict.CONFLICT
    ]


def earlier_proposal(project: Project, candidate: LessonCandidate, status: LessonStatus) -> Lesson | None:
    """One that says the same, or is a remedy for the same lesson."""
    for lesson in lessons.every(project.store, status):
        proposal = proposals.find(project.store, lesson.id)
        if candidate.repeats:
            if proposal and proposal.repeats == candidate.repeats:
                return lesson
        elif _verdict(project, candidate, lesson) == PairVerdict.DUPLICATE:
            return lesson
    return None


def _verdict(project: Project, candidate: LessonCandidate, lesson: Lesson) -> str:
    evidence = lessons.evidence(project.store_for(lesson.scope), lesson)
    # Two failures are worded alike, so only the error itself tells whether they are one.
    if errors := candidate.parts.get("symptoms"):
        texts = [lesson.content, *(item["text"] for item in evidence)]
        return (
            PairVerdict.DUPLICATE
            if any(error in text for error in errors for text in texts)
            else PairVerdict.DISTINCT
        )
    verdict = compare(candidate.content, lesson.content)
    if verdict != PairVerdict.DISTINCT:
        return verdict
    # A model or an edit may have reworded either one, but the person's own words are still there.
    said_now = [signal.quote for signal in candidate.signals if signal.source == PERSON]
    said_then = [item["text"] for item in evidence if item["source"] == PERSON]
    # One prompt can hold two rules, so this very quote proves nothing.
    times = {item["at"] for item in evidence}
    is_new = all(signal.at not in times for signal in candidate.signals)
    again = is_new and any(
        compare(now, then) == PairVerdict.DUPLICATE for now in said_now for then in said_then
    )
    return PairVerdict.DUPLICATE if again else PairVerdict.DISTINCT


def active_since(project: Project, lesson: Lesson) -> float:
    history = lessons.revisions(project.store_for(lesson.scope), lesson)
    spell = takewhile(lambda revision: revision.fields["status"] == LessonStatus.ACTIVE, reversed(history))
    return min((revision.at for revision in spell), default=lesson.at)


def why_it_failed(project: Project, lesson: Lesson, signal: Signal) -> str:
    store = project.store
    session = sessions.find(store, signal.session or "")
    if is_loaded(store, lesson.handle, project.root, session.agent if session else agents(project)[0]):
        return IGNORED
    given = [each for each in deliveries.of_lesson(store, lesson.id) if each.session == signal.session]
    if not given:
        return NEVER_DELIVERED
    context = str(sum(at < signal.at for at in sessions.compactions(store, signal.session or "")))
    # A correction's own words bring the lesson up, and so does the error, when it is too late.
    in_time = (
        each.context == context
        and each.at < signal.at - _SAME_PROMPT
        and not (is_fix(signal) and each.moment == "error")
        for each in given
    )
    return IGNORED if any(in_time) else WRONG_MOMENT


def better_trigger(project: Project, lesson: Lesson, evidence: list[Signal]) -> dict[str, Any]:
    """Changes that would have brought the lesson up in time: the task's own words, and the files edited."""
    changes: dict[str, Any] = {}
    prompts = (one_line(signal.detail.get("prompt", ""))[:160] for signal in reversed(evidence))
    task = next((prompt for prompt in prompts if len(telling_words(prompt)) > 1), "")
    if task and task not in (lesson.context or "") and len(lesson.context or "") < 1000:
        changes["context"] = "; ".join(filter(None, (lesson.context, f'for tasks like "{task}"')))
    paths = [path for signal in evidence for path in signal.detail.get("paths", [])]
    if lesson.scope == lessons.PROJECT and (anchors := anchors_of(project, paths[-3:])):
        changes["anchors"] = joined(anchors, lesson.anchors)
    return changes


def anchors_of(project: Project, paths: list[str]) -> list[Anchor]:
    """For those that exist in the work tree."""
    found = []
    for path in paths:
        place = path.partition("::")[0].partition("*")[0]
        is_hidden = ".git" in place.lower().split("/") or is_private(
            place, project.settings["privacy.ignore"]
        )
        if place.strip("./") and place.isprintable() and not is_hidden:
            with suppress(UptakeError, OSError):
                found.append(anchor_to(project, place, project.root))
    return joined([], found)
