"""Work out what a new or changed lesson still lacks, and what one that an older uptake stored never had."""

from __future__ import annotations

from uptake.project import Project
from uptake.store import lessons, mentions
from uptake.store.lessons import PROJECT, Lesson

_BATCH = 200  # in one transaction, so that no hook is locked out for long


def catch_up(project: Project, now: float) -> None:
    """It costs one query for each store when there is nothing to do."""
    finder = None
    # A command does not open the user's store for this alone.
    for store in project.stores if project.in_background else [project.store]:
        while batch := mentions.unread(store, _BATCH):
            from uptake.lessons.drafts import COMPOUND
            from uptake.lessons.mentions import Finder

            finder = finder or Finder(project)
            files = {
                lesson.n: finder.file_ending(f"/{lesson.topic}")
                for lesson in batch
                if lesson.source == COMPOUND and _is_from_older_import(lesson)
            }
            is_ours = store is project.store
            weights = finder.in_each(batch) if is_ours else [{} for _ in batch]
            with store.writing():
                for lesson, its_weights in zip(batch, weights, strict=True):
                    if lesson.is_long and lesson.gist is None:
                        lessons.index_afresh(store, lesson)
                    mentions.put(store, lesson, its_weights)
                    if file := files.get(lesson.n):
                        lessons.revise(store, lesson, "uptake", "found its file", now, source_file=file)


def _is_from_older_import(lesson: Lesson) -> bool:
    """Those have only the document's folder and name, as their topic."""
    return lesson.scope == PROJECT and bool(lesson.topic) and not (lesson.source_file or lesson.borrowed)
