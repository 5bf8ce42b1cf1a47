"""Which commits wrote the lines of a notebook's cells. Git's own blame and diffs are about its JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from uptake.code.repo_view import RepoView
from uptake.core import git_history
from uptake.core.errors import UptakeError
from uptake.core.git_authors import Written
from uptake.core.git_history import Commit

_MOST_COMMITS = 200  # of one notebook


def origin(view: RepoView, path: str, line: str) -> tuple[str, str] | None:
    """The last commit that added the line, and the file's path there. None if it is not committed."""
    if not view.head or line.strip() not in _lines(view, path, view.head):
        return None
    tip: str | None = view.head
    while tip:
        commits, tip = git_history.log(view.root, tip, paths=[path], merges=False, limit=_MOST_COMMITS), None
        for commit in commits:
            if line.strip() in _added(view, path, commit):
                source = _renamed_from(view, path, commit)
                if source is None or line.strip() not in _lines(view, source, commit.parent):
                    return commit.id, path
                path, tip = source, commit.parent
                break
    raise UptakeError("unknown_author", f"No recent commit added this line of {path}.")


def lines_added(view: RepoView, revisions: Sequence[str], path: str) -> Iterator[tuple[str, Written]]:
    """As `git_authors.lines_added` gives them for other files."""
    for commit in git_history.log(view.root, *revisions, paths=[path], merges=False, limit=_MOST_COMMITS):
        written = Written(commit.author, commit.written_at, False)
        yield from ((line, written) for line in _added(view, path, commit))


def _added(view: RepoView, path: str, commit: Commit) -> set[str]:
    return _lines(view, path, commit.id) - _lines(view, path, commit.parent)


def _lines(view: RepoView, path: str, commit: str | None) -> set[str]:
    text = view.text(path, commit) if commit else None
    return {line.strip() for line in text.split("\n")} if text else set()


def _renamed_from(view: RepoView, path: str, commit: Commit) -> str | None:
    edits = view.edits_between(commit.parent, commit.id) if commit.parent else []
    return next((edit.source for edit in edits if edit.change == "R" and edit.path == path), None)
