"""Tell the text that we wrote from an edit by hand, whatever a formatter has made of it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from uptake.lessons import edit
from uptake.lessons.already_loaded import mark
from uptake.project import Project
from uptake.store import lessons, proposals
from uptake.store.lessons import Lesson
from uptake.store.proposals import FILE, Placement
from uptake.wrapup.routes import destinations, documents, managed_section


def known(project: Project, handle: str) -> set[str]:
    """The digests of all that we wrote for a lesson.

    0.1.0 kept only digests of the exact text, so its wordings are made again from the lesson's revisions.
    """
    digests, placed = proposals.digests(project.store, handle), proposals.marked(project.store, handle)
    if placed and (lesson := edit.find(project, handle)):
        for revision in lessons.revisions(project.store_for(lesson.scope), lesson):
            words = {name: revision.fields[name] for name in ("content", "title", "context")}
            then = lesson.but(**destinations.portable(project, words))
            digests.update(map(managed_section.wording, _texts(project, then, placed)))
    return digests


def _texts(project: Project, lesson: Lesson, placed: list[Placement]) -> Iterator[str]:
    context = f" ({lesson.context})" if lesson.context else ""
    yield f"- {lesson.content}{context} {mark(lesson.handle)}"
    yield documents.dated_entry(lesson)
    for each in (each for each in placed if each.form == FILE):
        file, proposal = Path(project.root, each.path), proposals.find(project.store, each.lesson)
        yield documents.pointer(lesson, destinations.cited(project, file))
        yield documents.companion(lesson)
        yield documents.scoped_rule(lesson)
        yield documents.skill(lesson, file.parent.name)
        yield documents.solution(lesson, destinations.portable(project, proposal.parts if proposal else {}))
