"""Nominate pairs by their meaning, where the `semantic` extra is installed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from uptake.core.batching import batched
from uptake.lessons.curation.overlap import Nomination
from uptake.lessons.search import semantic
from uptake.project import Project
from uptake.store import lessons
from uptake.store.database import Store

_BATCH = 2000
_GROUP = 2000  # lessons that are all compared with each other
_ROUNDS = 3


def nominate(project: Project, store: Store, numbers: Sequence[int]) -> list[Nomination]:
    """Pairs of places in `numbers`, of which each is the other's nearest."""
    rows = _vectors(project, store, numbers) if len(numbers) > 1 else None
    if rows is None:
        return []
    import numpy

    everyone, random = numpy.arange(len(rows)), numpy.random.default_rng(0)
    best, nearest = numpy.zeros(len(rows)), everyone.copy()
    for _ in range(_ROUNDS if len(rows) > _GROUP else 1):
        for group in _groups(rows, everyone, random):
            block = rows[group].astype(numpy.float32)
            scores = block @ block.T
            numpy.fill_diagonal(scores, 0)
            top, where = scores.max(axis=1), group[scores.argmax(axis=1)]
            better = top > best[group]
            best[group[better]], nearest[group[better]] = top[better], where[better]
    chosen = (best >= project.settings["curation.meaning"]) & (nearest[nearest] == everyone)
    return [
        Nomination(min(float(best[later]), 1), int(nearest[later]), int(later), "meaning")
        for later in everyone[chosen & (nearest < everyone)]
    ]


def _vectors(project: Project, store: Store, numbers: Sequence[int]) -> Any:
    """At half precision, to halve the memory. A lesson that was purged meanwhile keeps a row of zeros."""
    rows = None
    for numbered in batched(enumerate(numbers), _BATCH):
        places = {n: place for place, n in numbered}
        batch = lessons.numbered(store, places)
        found = semantic.vectors(project, store, batch)
        if found is None:
            return None
        if rows is None:
            import numpy

            rows = numpy.zeros((len(numbers), found.shape[1]), numpy.float16)
        rows[[places[lesson.n] for lesson in batch]] = found
    return rows


def _groups(rows: Any, members: Any, random: Any) -> Iterator[Any]:
    """Halve the members along random directions. Close ones seldom part, and seldom in every round."""
    import numpy

    if len(members) <= _GROUP:
        yield members
        return
    one, other = rows[random.choice(members, 2, replace=False)].astype(numpy.float32)
    chunks = numpy.array_split(members, len(members) // _GROUP)
    along = numpy.concatenate([rows[chunk].astype(numpy.float32) @ (one - other) for chunk in chunks])
    for half in numpy.array_split(members[along.argsort()], 2):
        yield from _groups(rows, half, random)
