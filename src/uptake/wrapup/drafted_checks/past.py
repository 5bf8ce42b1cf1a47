"""The recent past of a repository, read once for any number of drafts: agents' calls, and commits."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from uptake.agents.edits import Edit
from uptake.agents.steps import COMMAND, EDIT, RESULT
from uptake.checks.calls import Call
from uptake.checks.words import program_of
from uptake.core import git_history, git_patches
from uptake.core.git_history import Commit, FileEdit
from uptake.core.git_patches import Patch
from uptake.core.paths import may_read
from uptake.models.routing import is_withheld
from uptake.project import Project
from uptake.store import past_sessions, sessions
from uptake.store.signals import Reading
from uptake.wrapup.history import finding
from uptake.wrapup.signals import sources
from uptake.wrapup.signals.transcripts import Transcript

MOST_COMMITS, MOST_CALLS = 200, 5000
_MOST_BYTES = 200_000_000  # of transcripts
_MOST_LINES = 20_000  # of a commit whose text is read. A larger one was not typed by anybody


@dataclass
class PastCall:
    call: Call
    is_command: bool
    has_passed: bool = False


class SessionCalls(NamedTuple):
    calls: list[PastCall]
    may_quote: bool


class Past:
    """Unless it `is_for_person`, an agent may read the result, and so withheld sessions are only counted."""

    def __init__(self, project: Project, is_for_person: bool = False) -> None:
        self.project, self._is_for_person = project, is_for_person

    @cached_property
    def sessions(self) -> list[SessionCalls]:
        """The latest first, each with its calls in order."""
        found: list[SessionCalls] = []
        size = 0
        for path, may_quote in self._transcripts().items():
            room = MOST_CALLS - sum(len(each.calls) for each in found)
            if room <= 0 or size > _MOST_BYTES:
                break
            with suppress(OSError):  # one that cannot be read must not hide the others
                size += sources.size(path)
                found.append(SessionCalls(list(islice(self._calls_in(path), room)), may_quote))
        return found

    @cached_property
    def programs(self) -> set[str]:
        commands = (command for calls, _ in self.sessions for each in calls for command in each.call.commands)
        return {program_of(command.words[0]) for command in commands if command.words}

    @cached_property
    def commits(self) -> dict[Commit, list[FileEdit]]:
        """The latest first. A first commit is left out, since it adds everything."""
        root = self.project.root
        logged = git_history.log(root, "HEAD", limit=MOST_COMMITS, merges=False)
        ids = [commit.id for commit in logged if commit.parent]
        edits = git_history.counted_edits(root, ids) if ids else {}
        return {commit: edits.get(commit.id, []) for commit in logged if commit.parent}

    @cached_property
    def patches(self) -> dict[Commit, list[Patch]]:
        """Without private files."""
        sizes = {commit: sum(e.added + e.removed for e in edits) for commit, edits in self.commits.items()}
        small = [commit for commit, size in sizes.items() if size <= _MOST_LINES]
        found = git_patches.patches(self.project.root, [commit.id for commit in small]) if small else {}
        return {commit: [p for p in found.get(commit.id, []) if self.may_read(p.path)] for commit in small}

    def may_read(self, path: str) -> bool:
        return may_read(path, self.project.settings["privacy.ignore"])

    def _transcripts(self) -> dict[str, bool]:
        """The latest first, each with whether it may be quoted."""
        project, store = self.project, self.project.store
        found = {each.transcript: True for each in sessions.with_transcripts(store, 0)}
        for each in finding.find(project):
            is_shared = bool(past_sessions.find(store, each.id)) and not is_withheld(project, each.id)
            found.setdefault(each.transcript, self._is_for_person or is_shared)
        there = {os.path.realpath(path): may for path, may in found.items() if path and sources.exists(path)}
        latest_first = sorted(there, key=lambda path: -(sources.written_at(path) or 0))
        return {path: there[path] for path in latest_first}

    def _calls_in(self, path: str) -> Iterator[PastCall]:
        repo, root = self.project.repo, self.project.root
        running: dict[str, PastCall] = {}
        for steps in Transcript(path, Reading(path=path, session="", memory={}, excerpt=[])).rows():
            for step in steps:
                if step.kind == COMMAND:
                    running[step.call] = PastCall(Call(repo, root, step.text), True)
                    yield running[step.call]
                elif step.kind == EDIT:
                    yield PastCall(Call(repo, root, edits=[Edit(path=os.path.join(root, step.text))]), False)
                elif step.kind == RESULT and step.call in running:
                    running.pop(step.call).has_passed = not step.failed
