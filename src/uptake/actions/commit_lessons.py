"""Commit the files that a review wrote, and none of the person's own changes."""

from __future__ import annotations

from pathlib import Path

from uptake.core import git
from uptake.core.git_commit import commit_only
from uptake.core.git_status import status
from uptake.core.plain_text import clip, count, one_line
from uptake.project import Project
from uptake.wrapup.approval import Review
from uptake.wrapup.routes import managed_section

_SUBJECT_CHARS = 70


class WrittenFiles:
    """Make one before the review begins, and `add` each approval."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._mixed = set(status(project.root)[1])  # files with changes that are not uptake's
        self._texts: dict[str, str] = {}
        self._lessons: list[tuple[str, set[str]]] = []
        self.approvals = 0

    def add(self, review: Review) -> None:
        names = set()
        for write in review.route.writes:
            name = self._project.repo.relative(str(write.path.resolve()))
            if name and write.after != write.before:
                if name in self._texts and write.before != self._texts[name]:
                    self._mixed.add(name)
                self._texts[name] = write.after
                names.add(name)
        self._lessons.append(((review.repeated or review.lesson).content, names))
        self.approvals += 1

    def sort_out(self) -> tuple[list[str], list[str]]:
        """Those that hold only what uptake wrote, and those with other changes too. Git ignores none."""
        root = self._project.root
        changed = git.uncommitted(root, list(self._texts)) if self._texts else []
        ours = [
            name
            for name in changed
            if name not in self._mixed and managed_section.read(Path(root, name)) == self._texts[name]
        ]
        return ours, [name for name in changed if name not in ours]

    def commit(self) -> list[str]:
        ours = self.sort_out()[0]
        if ours:
            texts = [one_line(text) for text, names in self._lessons if not names.isdisjoint(ours)]
            body = "\n".join(f"- {clip(text, _SUBJECT_CHARS)}" for text in texts)
            commit_only(self._project.root, ours, f"Keep {count(len(texts), 'lesson')} for agents\n\n{body}")
        return ours
