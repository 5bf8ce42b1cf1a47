"""A conflict that was resolved in git is not put to anyone again, as when a server brings both texts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from uptake.core import git_files
from uptake.project import Project
from uptake.store import lesson_files, lessons
from uptake.store.lesson_fields import FIELDS, TEXT
from uptake.store.lesson_files import FileState
from uptake.store.lessons import GIT
from uptake.sync.git import file_format
from uptake.sync.git.branches import Branches


def settle_as_git_did(project: Project, now: float) -> bool:
    """Where commits led from each of the other texts to the one in the file. True if any was settled."""
    store, branches, settled = project.store, Branches(project.root), False
    contested = lessons.contested(store)
    known = lesson_files.known(store, project.root) if contested else {}
    for lesson in contested:
        file = known.get(lesson.id)
        if file is None or file.state == FileState.DELETED or not branches.had(file.blob):
            continue
        texts = [_text(vars(lesson)), *(_text(each.fields) for each in lessons.rivals(store, lesson))]
        chosen = next(texts_of(project.root, [file.blob]), None)
        if chosen in texts:
            earlier = list(texts_of(project.root, branches.lineage(file.blob)))
            if chosen and all(text in earlier for text in texts):
                lessons.revise(store, lesson, GIT, "settled in git", now, **chosen)
                settled = True
    return settled


def _text(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: fields.get(name, FIELDS[name].default) for name in TEXT}


def texts_of(root: str, blobs: list[str]) -> Iterator[dict[str, Any]]:
    for data in git_files.blobs(root, [blob for blob in blobs if blob.strip("0")]):
        with suppress(file_format.BadLessonFile):
            yield _text(file_format.parse(data).fields)
