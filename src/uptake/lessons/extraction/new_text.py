"""Read what is new since the last extraction."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from uptake.changes import crowds
from uptake.code.history import pair_up
from uptake.code.repo_view import RepoView
from uptake.code.symbols import Symbol
from uptake.core.errors import UptakeError
from uptake.core.files import MAX_SOURCE_BYTES, plain_file
from uptake.core.git_files import files_mentioning
from uptake.core.git_history import Commit, log
from uptake.core.git_refs import commit_named
from uptake.core.git_status import differences
from uptake.core.notebooks import is_notebook, place
from uptake.core.passed_over import passed_over
from uptake.core.paths import role_of
from uptake.core.redaction import redact
from uptake.lessons.extraction.markers import MARKS, Passage, passages

COMMIT, COMMENT, SUMMARY = "commit", "comment", "summary"

_SIGNS = (*MARKS, "challenges encountered", "learnings captured")
_SOLOKIT_SUMMARIES = ".session/history/*.md"  # often ignored by git
_SCOPED_SUBJECT = re.compile(r"\A[Ll]earnings?:.*")  # as in "learning: add a page"
# Where projects keep copies of other projects, beyond the folders whose code counts as generated.
COPIED_IN = frozenset(
    """deps _deps dependencies external externals extern 3rdparty 3rd_party 3rd-party thirdparty vendors
    subprojects submodules godeps pods carthage""".split()
)


@dataclass(frozen=True)
class WrittenLesson:
    text: str
    source: str
    where: str
    path: str = ""
    symbol: Symbol | None = None
    at: float | None = None
    commit: Commit | None = None  # whose message has it
    line: int = 0
    last_line: int = 0


def in_commits(view: RepoView, read: Sequence[str]) -> Iterator[WrittenLesson]:
    """Oldest first, from the commits that are checked out and lie beyond those `read`."""
    if not view.head:
        return
    for commit in reversed(log(view.root, view.head, *(f"^{tip}" for tip in read), mentioning=MARKS)):
        for text in in_message(commit):
            where, at = f"commit {commit.short_id}", float(commit.written_at)
            yield WrittenLesson(text, COMMIT, where, at=at, commit=commit)


def in_message(commit: Commit) -> list[str]:
    return [each.text for each in passages(_SCOPED_SUBJECT.sub("", redact(commit.message)).split("\n"))]


def texts_at(view: RepoView, commit: str, path: str) -> set[str]:
    """The notes that a file had in a commit, or with no path those of its message."""
    if not commit_named(view.root, commit):
        return set()
    if not path:
        return set(in_message(log(view.root, commit, limit=1)[0]))
    return {each.text for each in _in_text(path, view.text(path, commit) or "")}


def uncommitted(view: RepoView, agents: Iterable[str]) -> list[str]:
    """Without a crowd of untracked files, but for those in it that are the `agents`'."""
    _, tracked, untracked = differences(view.root)
    return sorted({*tracked, *crowds.apart_from_crowds(untracked), *crowds.among(untracked, agents)})


def files_to_read(
    view: RepoView, since: str | None, dirty: Sequence[str], dirty_then: Sequence[str]
) -> list[str]:
    """Those that may have changed, or at first those in which git finds a sign of a lesson."""
    if view.known_commit(since):
        paths = [*(view.changed_paths(since, view.head) if view.head else ()), *dirty, *dirty_then]
    else:
        paths = [*files_mentioning(view.root, _SIGNS), *dirty]
    summaries = (path.replace(os.sep, "/") for path in glob.glob(_SOLOKIT_SUMMARIES, root_dir=view.root))
    return sorted(path for path in {*paths, *summaries} if view.may_read(path))


def has_signs(view: RepoView, path: str) -> bool:
    data = (view.data(path) or b"").lower()
    return any(sign.encode() in data for sign in _SIGNS)


def why_unread(view: RepoView, path: str) -> str | None:
    """Of a file of text that could not even be searched."""
    if role_of(path) not in ("code", "test", "doc") or view.data(path) is not None:
        return None
    if is_notebook(path):
        return (unread := passed_over(view.root, path)) and unread.reason
    found = plain_file(view.root, path)
    return (
        f"It is over {MAX_SOURCE_BYTES:,} bytes." if found and found[1].st_size > MAX_SOURCE_BYTES else None
    )


def generated(view: RepoView, paths: Sequence[str]) -> set[str]:
    texts: dict[str, str | None] = {
        path: view.text(path) or "\0"
        for path in paths
        if role_of(path) not in ("generated", "lock") and COPIED_IN.isdisjoint(path.lower().split("/")[:-1])
    }
    return set(paths) - {file.path for file in pair_up(view.root, {}, texts)}


def in_file(view: RepoView, path: str) -> list[WrittenLesson]:
    if (text := view.text(path)) is None:
        raise UptakeError("binary", "It has NUL bytes, so it is not read as text.")
    return _in_text(path, text)


def _in_text(path: str, text: str) -> list[WrittenLesson]:
    from uptake.lessons.extraction import comments, summaries

    def note(passage: Passage, source: str, symbol: Symbol | None = None) -> WrittenLesson:
        line, last = passage.line, passage.last_line
        return WrittenLesson(
            passage.text, source, place(path, line, text), path, symbol, line=line, last_line=last
        )

    if path.lower().endswith(summaries.EXTENSIONS):
        tokens = summaries.parse(text)
        kinds = ((SUMMARY, summaries.in_sections(tokens)), (COMMENT, summaries.in_html_comments(tokens)))
        return [note(passage, source) for source, found in kinds for passage in found]
    if not any(mark in text.lower() for mark in MARKS):
        return []
    if (lexer := comments.lexer_for(path, text)) is None:
        raise UptakeError("unknown_language", "Its comment syntax is not known.")
    return [note(passage, COMMENT, symbol) for passage, symbol in comments.in_comments(path, text, lexer)]
