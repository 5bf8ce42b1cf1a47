"""The Python API. Its names are exported by `uptake`."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any, Literal, Self

from uptake import project
from uptake.actions import lessons, operation, recall
from uptake.actions.lesson_view import LessonView
from uptake.core.files import file_error
from uptake.core.git_fetch import for_a_command
from uptake.core.repo import require_repo
from uptake.core.settings import require_plan

Scope = Literal["project", "personal"]


@dataclass(frozen=True, kw_only=True)
class Lesson:
    id: str
    content: str
    title: str | None
    context: str | None
    category: str
    tags: tuple[str, ...]
    topic: str | None
    status: str
    scope: str
    session: str | None
    files: tuple[str, ...]
    stale: bool
    created_at: datetime
    score: float | None  # its rank in `recall`, or its similarity from 0 to 1 in `related`


class Project:
    """A repository's lessons, with the user's personal ones. Threads may share it."""

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        self._repo = require_repo(os.fspath(path))
        self.warnings: list[str] = []  # how the latest call fell short, if it did

    def remember(
        self,
        content: str,
        *,
        title: str | None = None,
        context: str | None = None,
        category: str | None = None,
        tags: Sequence[str] = (),
        topic: str | None = None,
        scope: Scope = "project",
        files: Sequence[str] = (),
        session: str | int | None = None,
        plan_approved: bool = False,
    ) -> Lesson:
        """Keep a lesson. `files` are PATH or PATH::SYMBOL, from the repository's root."""
        with self._opened() as (opened, now):
            require_plan(opened.settings, plan_approved, "plan_approved=True")
            draft = lessons.draft_of(
                opened,
                now,
                content,
                title=title,
                context=context,
                category=category,
                tags=_listed(tags),
                topic=topic,
                scope=scope,
                files=_listed(files),
                folder=opened.root,
                session=_named(session),
            )
            return _public(lessons.remember(opened, draft, now).view)

    def recall(
        self,
        query: str = "",
        *,
        category: str | None = None,
        tags: Sequence[str] = (),
        session: str | int | None = None,
        scope: Scope | None = None,
        status: str = "active",
        limit: int = 10,
    ) -> list[Lesson]:
        """The best matches, or with no query the newest lessons."""
        with self._opened(only_reads=True) as (opened, now):
            found = recall.recall(
                opened,
                query,
                now,
                category=category,
                tags=_listed(tags),
                session=_named(session),
                scope=scope,
                status=status,
                limit=limit,
            )
            return [_public(each) for each in found]

    def related(self, lesson: Lesson | str, *, limit: int = 5) -> list[Lesson]:
        """The lessons most like this one, which may be given by its id."""
        name = lesson if isinstance(lesson, str) else lesson.id
        with self._opened(only_reads=True) as (opened, now):
            return [_public(each) for each in recall.related(opened, name, limit, now)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Nothing stays open between calls."""

    @contextmanager
    def _opened(self, only_reads: bool = False) -> Iterator[tuple[project.Project, float]]:
        warnings: list[str] = []
        self.warnings = warnings
        try:
            with (
                for_a_command(warnings),
                operation.opened(self._repo, warnings, time.time(), only_reads=only_reads) as opened,
            ):
                yield opened, time.time()
        except OSError as error:
            raise file_error(error) from error


def open_project(path: str | os.PathLike[str] = ".") -> Project:
    """The git repository that holds `path`."""
    return Project(path)


def _named(session: str | int | None) -> str | None:
    return None if session is None else str(session)


def _listed(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _public(view: LessonView) -> Lesson:
    values: dict[str, Any] = view.public() | {
        "tags": tuple(view.lesson.tags),
        "files": tuple(view.lesson.places),
        "created_at": datetime.fromtimestamp(view.lesson.at, UTC),
        "score": view.score,
    }
    return Lesson(**{field.name: values[field.name] for field in fields(Lesson)})
