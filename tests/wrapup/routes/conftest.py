"""Proposals, and the decisions on them, in this process: the command line would take most of the time."""

import time

import pytest

from uptake.actions.wrap_up import undo
from uptake.lessons import edit
from uptake.lessons.anchoring import anchor_to
from uptake.lessons.drafts import LessonDraft
from uptake.project import Project
from uptake.store import proposals
from uptake.store.lessons import LessonStatus
from uptake.wrapup import approval


class Desk:
    def __init__(self, repo):
        self.repo = repo

    def propose(self, text="Use pnpm, not npm.", kind="behaviour", files=(), parts=None, **fields):
        with Project.at(self.repo.root) as project, project.store.writing():
            anchors = [anchor_to(project, file, project.root) for file in files]
            lesson = edit.add(
                project, LessonDraft(text, anchors=anchors, **fields), time.time(), LessonStatus.PROPOSED
            )
            proposal = proposals.Proposal(
                lesson=lesson.id, at=lesson.at, kind=kind, gates={}, signals=[], parts=parts or {}
            )
            proposals.put(project.store, proposal)
            return lesson.handle

    def review(self, handle):
        with Project.at(self.repo.root) as project:
            return approval.review(project, edit.require(project, handle))

    def approve(self, handle, route=None):
        with Project.at(self.repo.root) as project:
            self.warnings = project.warnings
            return approval.approve(project, edit.require(project, handle), time.time(), route).route

    def keep(self, *args, route=None, **fields):
        """Propose and approve. Returns the handle."""
        handle = self.propose(*args, **fields)
        self.route = self.approve(handle, route)
        return handle

    def undo(self):
        """The files kept for an edit by hand."""
        with Project.at(self.repo.root) as project:
            return undo(project, time.time()).kept

    def tree(self):
        """Every name, mode and byte in the work tree."""
        paths = [path for path in self.repo.root.rglob("*") if ".git" not in path.parts]
        return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


@pytest.fixture
def desk(repo):
    return Desk(repo)
