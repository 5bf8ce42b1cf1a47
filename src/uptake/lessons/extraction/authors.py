"""Work out whose words a note is: the person's, somebody else's, or text that was copied in."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from uptake.code.repo_view import RepoView
from uptake.core import git_authors, git_history, git_refs
from uptake.core.errors import UptakeError
from uptake.core.git import tracked
from uptake.core.git_history import Commit
from uptake.core.notebooks import is_notebook
from uptake.lessons.extraction import new_text, notebook_authors
from uptake.lessons.extraction.markers import MARKS
from uptake.lessons.extraction.new_text import WrittenLesson
from uptake.project.person import Person

UNKNOWN = "someone whom this clone's history does not name"
_SQUASHED_AUTHOR = re.compile(r"^commit [0-9a-f]{40,64}\n(?:Merge: .*\n)?Author: +(.*)", re.MULTILINE)
_CO_AUTHOR = re.compile(r"^[ \t]*co-authored-by:[ \t]*(.*>)", re.IGNORECASE | re.MULTILINE)
_SUBTREE = re.compile(r"^git-subtree-split: ", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    author: str | None = None  # None is the person
    commit: str = ""  # none for uncommitted work
    is_copied: bool = False


class Authors:
    """For the notes of one extraction. Git is asked once about each file, and only when a note is new."""

    def __init__(self, view: RepoView, person: Person, paths: Sequence[str]) -> None:
        self.view, self.root, self.person, self.paths = view, view.root, person, paths
        self._origins = cache(self._line_origins)
        self._commit = cache(lambda id: git_history.log(self.root, id, limit=1)[0])
        self._later_author = cache(self._other_author_since)
        self._texts_then = cache(lambda id, path: new_text.texts_at(view, id, path))
        self._lines = cache(lambda path: (view.text(path) or "").split("\n"))

    def of(self, note: WrittenLesson) -> Source:
        try:
            return self._of_message(note, note.commit) if note.commit else self._of_lines(note)
        except UptakeError:  # as in a partial clone that is offline. It is not known to be the person's
            return Source(UNKNOWN, note.commit.id if note.commit else self.view.head or "")

    def _of_message(self, note: WrittenLesson, commit: Commit) -> Source:
        source = self._of_commit(commit)
        if source.author is None and self._is_anothers(self._in_messages.get(note.text, []), commit):
            return Source(is_copied=True)
        return source

    def _of_lines(self, note: WrittenLesson) -> Source:
        """It is the person's only if every line is."""
        numbers = range(note.line, max(note.line, note.last_line) + 1)
        origins = [self._origin(note.path, number) for number in numbers]
        paths_then = dict(filter(None, origins))
        commits = sorted(map(self._commit, paths_then), key=lambda each: -each.committed_at)
        for commit in commits:
            if commit.id in self.view.cut_off:  # it seems to have written everything
                return Source(UNKNOWN, commit.id)
            if (source := self._of_commit(commit)).author or source.is_copied:
                return source
        latest = commits[0] if commits and all(origins) else None
        lines = filter(None, (line.strip() for line in self._lines(note.path)[note.line - 1 : numbers[-1]]))
        if self._in_files and all(self._is_anothers(self._in_files.get(line, []), latest) for line in lines):
            return Source(is_copied=True)
        # Blame does not show a line that was taken out, which can turn a note into its opposite.
        other = self._later_author(latest.id, note.path) if latest else None
        if other and not any(note.text in self._texts_then(id, path) for id, path in paths_then.items()):
            return Source(other.author, other.id)
        return Source(None, latest.id if latest else "")

    def _of_commit(self, commit: Commit) -> Source:
        squashed = _SQUASHED_AUTHOR.findall(commit.message)
        if _SUBTREE.search(commit.message) or not all(map(self.person.is_, squashed)):
            return Source(is_copied=True)
        if not self.person.is_(commit.author):
            return Source(commit.author, commit.id)
        # A forge's squash merge names the other authors so, and does not say who wrote what.
        if others := [each for each in _CO_AUTHOR.findall(commit.message) if not self.person.is_(each)]:
            from uptake.changes.agent_commits import is_agent

            return Source(next((each for each in others if not is_agent(each)), None), commit.id)
        return Source(None, commit.id)

    def _is_anothers(self, elsewhere: list[git_authors.Written], ours: Commit | None) -> bool:
        """Whether somebody else wrote the same first, on another branch."""
        first = min(elsewhere, key=lambda each: (each.at, self.person.is_(each.author)), default=None)
        return bool(first and not self.person.is_(first.author) and (not ours or first.at <= ours.written_at))

    def _origin(self, path: str, number: int) -> tuple[str, str] | None:
        if is_notebook(path):
            return notebook_authors.origin(self.view, path, self._lines(path)[number - 1])
        return self._origins(path).get(number)

    def _line_origins(self, path: str) -> dict[int, tuple[str, str]]:
        return (
            git_authors.line_origins(self.root, path) if self.view.head and tracked(self.root, path) else {}
        )

    def _other_author_since(self, commit: str, path: str) -> Commit | None:
        later = git_history.log(self.root, f"{commit}..HEAD", paths=[path])
        return next((each for each in later if not self.person.is_(each.author)), None)

    @cached_property
    def _elsewhere(self) -> list[str]:
        """The commits that git has or has lately had, and that are not checked out."""
        fetched = git_refs.commit_named(self.root, "FETCH_HEAD")
        return ["--all", "--reflog", *filter(None, [fetched]), "^HEAD"]

    @cached_property
    def _in_messages(self) -> dict[str, list[git_authors.Written]]:
        found: dict[str, list[git_authors.Written]] = {}
        for commit in git_history.log(self.root, *self._elsewhere, mentioning=MARKS):
            for text in new_text.in_message(commit):
                found.setdefault(text, []).append(
                    git_authors.Written(commit.author, commit.written_at, False)
                )
        return found

    @cached_property
    def _in_files(self) -> dict[str, list[git_authors.Written]]:
        found: dict[str, list[git_authors.Written]] = {}
        plain = [path for path in self.paths if not is_notebook(path)]
        added = list(git_authors.lines_added(self.root, self._elsewhere, plain))
        for path in filter(is_notebook, self.paths):
            added += notebook_authors.lines_added(self.view, self._elsewhere, path)
        for line, written in added:
            found.setdefault(line, []).append(written)
        return found
