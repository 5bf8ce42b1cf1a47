"""Compare the lessons of one store, and say what should become of each similar pair. It changes nothing."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from uptake.lessons.curation import overlap, parse, semantic_pairs
from uptake.lessons.curation.choices import are_rivals, choice_in
from uptake.lessons.curation.contrast import are_plain_opposites, contrast
from uptake.lessons.drafts import MAX_TAGS
from uptake.project import Project
from uptake.store import pairs
from uptake.store.lessons import GIT, POSTGRES, RULES, Lesson
from uptake.store.pairs import PairVerdict, Ruling
from uptake.store.questions import PERSON

SAME = "same"

_SERIES = 8  # more lessons than this that differ only in numbers are a list, and not a disagreement
_KEEPERS = 20


class ComparedLesson(NamedTuple):
    """As little of a lesson as will do, since all of them are in memory at once."""

    n: int
    id: str
    handle: str
    head: str
    text_mark: str
    essence: bytes  # a hash
    precedence: int  # among lessons that say the same, the highest is kept
    pulled: bool
    borrowed: bool
    tags: int
    topic: str | None
    title: int  # a hash, or 0
    context: int  # likewise
    places: int  # likewise
    wording: parse.Wording


class Pair(NamedTuple):
    verdict: str
    first: ComparedLesson  # for SAME, the one to keep
    second: ComparedLesson
    similarity: float
    reason: str
    scope: str
    judged: bool = False  # by a model

    @property
    def is_sure(self) -> bool:
        """Worth telling the person unasked. Most pairs that merely look alike are about two things."""
        a, b = self.first, self.second
        same_case = (a.title, a.context, a.places, a.topic) == (b.title, b.context, b.places, b.topic)
        is_plain = (
            self.verdict == PairVerdict.CONFLICT and same_case and are_plain_opposites(a.wording, b.wording)
        )
        return self.judged or is_plain


def entry_of(lesson: Lesson) -> ComparedLesson:
    texts = [parse.essence(text) for text in (lesson.title, lesson.content, lesson.context)]
    return ComparedLesson(
        *(lesson.n, lesson.id, lesson.handle, lesson.head, pairs.text_mark(lesson)),
        essence=hashlib.sha256(json.dumps(texts).encode()).digest(),
        precedence=4 * (lesson.category == "security")
        + 2 * bool(lesson.topic)
        + (lesson.categorised_by != RULES),
        pulled=lesson.source in (GIT, POSTGRES),
        borrowed=lesson.borrowed,
        tags=len(lesson.tags),
        topic=lesson.topic,
        title=hash(texts[0]),
        context=hash(texts[2]),
        places=hash(frozenset(lesson.places)) if lesson.anchors else 0,
        wording=parse.read(lesson.content),
    )


def compare(project: Project, scope: str, entries: list[ComparedLesson]) -> Iterator[Pair]:
    store = project.store_for(scope)
    rulings = _in_force(pairs.rulings(store), entries)
    parted = {id for ids, ruling in rulings.items() if ruling.actor == PERSON for id in ids}
    merges = list(_repeats(entries, parted, scope))
    yield from merges
    gone = {pair.second.n for pair in merges}
    entries = [entry for entry in entries if entry.n not in gone]
    frames = [hash(frozenset(entry.wording.terms).difference(entry.wording.numbers)) for entry in entries]
    series = Counter(frames)
    nominations = chain(
        overlap.nominate([entry.wording.terms for entry in entries], project.settings),
        overlap.alike_but_for("negations", [hash(entry.wording.tokens) for entry in entries]),
        overlap.alike_but_for("numbers", frames),
        _rivals(entries),
        semantic_pairs.nominate(project, store, [entry.n for entry in entries]),
    )
    seen = set()
    for similarity, earlier, later, measure in nominations:
        if (key := earlier * len(entries) + later) in seen:
            continue
        seen.add(key)
        a, b = entries[earlier], entries[later]
        if ruling := rulings.get((min(a.id, b.id), max(a.id, b.id))):
            if ruling.verdict != PairVerdict.DISTINCT:
                yield Pair(ruling.verdict, a, b, similarity, ruling.reason, scope, judged=True)
        elif series[frames[earlier]] <= _SERIES or a.wording.numbers == b.wording.numbers:
            verdict, reason = contrast(a.wording, b.wording)
            if verdict == PairVerdict.DUPLICATE:
                reason = f"They are alike ({measure} {similarity:.2f})."
            if verdict in (PairVerdict.DUPLICATE, PairVerdict.CONFLICT):
                yield Pair(verdict, a, b, similarity, reason + _caveat(a, b), scope)


def _rivals(entries: list[ComparedLesson]) -> Iterator[overlap.Nomination]:
    """Short lessons that answer one question differently have too few words in common for any share."""
    choices = (choice_in(entry.wording) for entry in entries)
    questions = [hash(choice.question if choice else ()) for choice in choices]
    for pair in overlap.alike_but_for("the choice", questions):
        if are_rivals(entries[pair.earlier].wording, entries[pair.later].wording):
            yield pair


def _in_force(rulings: list[Ruling], entries: Iterable[ComparedLesson]) -> dict[tuple[str, str], Ruling]:
    """The rulings between active lessons whose texts have not changed since."""
    marks = {entry.id: entry.text_mark for entry in entries} if rulings else {}
    return {
        (ruling.first, ruling.second): ruling
        for ruling in rulings
        if (marks.get(ruling.first), marks.get(ruling.second)) == (ruling.first_text, ruling.second_text)
    }


def _repeats(entries: list[ComparedLesson], parted: set[str], scope: str) -> Iterator[Pair]:
    """A lesson that the person has kept apart from another is never merged away unasked."""
    counts = Counter(entry.essence for entry in entries)
    keepers: dict[bytes, list[ComparedLesson]] = {}
    repeated = (entry for entry in entries if counts[entry.essence] > 1)
    shared = {entry.essence for entry in entries if entry.pulled}

    def rank(entry: ComparedLesson) -> tuple[bool, int, str]:
        # Clones must keep the same one, or each deletes the other's. Only its own knows who categorised it.
        if entry.essence in shared:
            return entry.borrowed, -(entry.precedence // 2), entry.id
        return entry.borrowed, -entry.precedence, ""

    for entry in sorted(repeated, key=rank):
        group = keepers.setdefault(entry.essence, [])
        at = next((at for at, keeper in enumerate(group[:_KEEPERS]) if _can_take(keeper, entry)), None)
        if at is None or entry.id in parted:
            group.append(entry)
        else:
            yield Pair(SAME, group[at], entry, 1, "They say the same.", scope)
            group[at] = group[at]._replace(places=group[at].places or entry.places)


def _can_take(keeper: ComparedLesson, other: ComparedLesson) -> bool:
    return (
        not _differ(keeper.places, other.places)
        and not _differ(keeper.topic, other.topic)
        and keeper.tags + other.tags <= MAX_TAGS
    )


def _differ(ours: object, theirs: object) -> bool:
    return bool(ours and theirs and ours != theirs)


def _caveat(a: ComparedLesson, b: ComparedLesson) -> str:
    if _differ(a.places, b.places):
        return " They cite different code."
    return " Their contexts differ." if a.context != b.context else ""
