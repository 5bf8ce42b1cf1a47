"""The Python API. Its names are exported by `uptake`."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, Self

from uptake import project
from uptake.core.files import file_error
from uptake.core.repo import require_repo
from uptake.core.settings import require_plan
from uptake.lessons import edit, lookup
from uptake.lessons.drafts import LessonDraft
from uptake.lessons.owning_session import session_for
from uptake.lessons.search import ranking
from uptake.store import lessons, proposals
from uptake.store.anchor_checks import AnchorCheck, AnchorState
from uptake.sync.git.folder import pick_up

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
        from uptake.lessons.anchoring import anchor_to

        with self._opened() as (opened, now):
            require_plan(opened.settings, plan_approved, "plan_approved=True")
            anchors = [anchor_to(opened, file, opened.root) for file in _listed(files)]
            draft = LessonDraft(
                content,
                title,
                context,
                category,
                _listed(tags),
                topic,
                anchors,
                scope,
                session=session_for(opened, _named(session), now),
            )
            lesson, _ = edit.remember(opened, draft, now)
            if proposals.marked(opened.store, lesson.handle):
                from uptake.wrapup.routes.update_files import follow

                follow(opened, lesson, now)
            edit.prepare_later(opened, now)
            return _public(lesson, None, lookup.standings_of(opened, [lesson], now).get(lesson.id))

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
        with self._opened() as (opened, now):
            pick_up(opened, time.time())
            found = lookup.recall(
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
            return [_public(each.lesson, each.score, each.standing) for each in found]

    def related(self, lesson: Lesson | str, *, limit: int = 5) -> list[Lesson]:
        """The lessons most like this one, which may be given by its id."""
        lookup.check_limit(limit)
        with self._opened() as (opened, now):
            hits = ranking.related(
                opened, edit.require(opened, lesson if isinstance(lesson, str) else lesson.id), limit
            )
            checked = lookup.standings_of(opened, [hit.lesson for hit in hits], now)
            return [_public(hit.lesson, hit.score, checked.get(hit.lesson.id)) for hit in hits]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Nothing stays open between calls."""

    @contextmanager
    def _opened(self) -> Iterator[tuple[project.Project, float]]:
        try:
            with project.Project(self._repo) as opened:
                self.warnings = opened.warnings
                yield opened, time.time()
                opened.back_up(time.time())
        except OSError as error:
            raise file_error(error) from error


def open_project(path: str | os.PathLike[str] = ".") -> Project:
    """The git repository that holds `path`."""
    return Project(path)


def _named(session: str | int | None) -> str | None:
    return None if session is None else str(session)


def _listed(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _public(lesson: lessons.Lesson, score: float | None, standing: AnchorCheck | None) -> Lesson:
    plain = ("content", "title", "context", "category", "topic", "status", "scope", "session")
    return Lesson(
        id=lesson.handle,
        tags=tuple(lesson.tags),
        files=tuple(lesson.places),
        stale=bool(standing and standing.state == AnchorState.STALE),
        created_at=datetime.fromtimestamp(lesson.at, UTC),
        score=score,
        **{name: getattr(lesson, name) for name in plain},
    )
