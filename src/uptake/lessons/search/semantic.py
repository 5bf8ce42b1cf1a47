"""What lessons mean, as vectors. It needs the `semantic` extra, and does nothing without it."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from importlib.machinery import PathFinder
from typing import TYPE_CHECKING

from uptake.core.batching import batched
from uptake.core.plain_text import count
from uptake.project import Project
from uptake.store import vectors as kept
from uptake.store.database import Store
from uptake.store.lesson_queries import Filters
from uptake.store.lessons import Lesson, numbered

if TYPE_CHECKING:
    from uptake.lessons.embedding import Matrix, Model

_EXTRA = ("onnxruntime", "tokenizers", "huggingface_hub", "numpy")
_BATCH = 256
_SEARCH_SECONDS = 15  # that one search may spend on lessons that have no vector yet


def is_wanted(project: Project) -> bool:
    turned_off = os.environ.get("UPTAKE_SEMANTIC", "").lower() in ("0", "false", "off", "no")
    return not turned_off and all(map(PathFinder.find_spec, _EXTRA)) and project.settings["search.semantic"]


def vectors(project: Project, store: Store, lessons: Sequence[Lesson]) -> Matrix | None:
    """A unit row for each of these lessons of `store`, or None without the extra or its model."""
    if not (model := _model(project)):
        return None
    known = kept.of(store, lessons)
    missing = [lesson for lesson in lessons if (lesson.n, lesson.digest) not in known]
    for batch in batched(missing, _BATCH):
        known |= {(x.n, x.digest): value for x, value in _made(model, store, batch)}
    return model.matrix([known[lesson.n, lesson.digest] for lesson in lessons])


def closeness(project: Project, store: Store, text: str, filters: Filters) -> dict[int, float]:
    """The cosine of `text` with each lesson that passes the filters, by number."""
    if (
        not is_wanted(project)
        or not (found := kept.passing(store, filters))
        or not (model := _model(project))
    ):
        return {}
    known = {n: value for n, value in found.items() if value}
    missing, deadline = sorted(found.keys() - known.keys()), time.monotonic() + _SEARCH_SECONDS
    while missing and time.monotonic() < deadline:
        known |= {
            lesson.n: value for lesson, value in _made(model, store, numbered(store, missing[-_BATCH:]))
        }
        del missing[-_BATCH:]
    if missing:
        project.warn(
            f"Search by meaning has yet to read {count(len(missing), 'lesson')}. Each search reads more."
        )
    cosines = model.matrix(list(known.values())) @ model.matrix(model.embed([text]))[0]
    return dict(zip(known, cosines.tolist(), strict=True))


def _made(model: Model, store: Store, lessons: Sequence[Lesson]) -> list[tuple[Lesson, bytes]]:
    made = list(zip(lessons, model.embed([lesson.content for lesson in lessons]), strict=True))
    kept.keep(store, made)
    return made


def _model(project: Project) -> Model | None:
    if not is_wanted(project):
        return None
    try:
        from uptake.lessons import embedding

        return embedding.load(project.store, time.time())
    except Exception as error:  # the runtime and the tokenizer raise no narrower kind
        project.warn(
            f"Search by meaning is off, so only words are compared: {str(error).rstrip('.')}. "
            "`uptake config set search.semantic false` stops this warning."
        )
        return None
