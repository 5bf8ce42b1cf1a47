"""The lines of a commit that git-ai's note gives to an agent, by its standard `authorship/3.0.0`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from uptake.core import git_files, git_versions
from uptake.core.git import Unreadable

REF = "refs/notes/ai"
MAX_NOTE_BYTES = 20_000_000  # older ones hold the conversation too

Note = dict[str, list[range]]  # by path, numbered as in that commit

_DIVIDER = re.compile(r"^---\r?$", re.MULTILINE)
_SCHEMA = "authorship/3."
_RANGE = r"[1-9]\d{0,8}(?:-[1-9]\d{0,8})?"
# A path that holds white space is in quotes, with nothing escaped.
_LINE = re.compile(
    rf'(?:  (?P<key>\S+) (?P<lines>{_RANGE}(?:,{_RANGE})*)|"(?P<quoted>[^"]+)"|(?P<path>\S.*?)|)\r?\n'
)
# Besides the standard's keys, real notes have a session's UUID, and the words for a kind of edit.
_AGENT_KEY = re.compile(r"s_[0-9a-f]+(?:::t_[0-9a-f]+)?|[0-9a-f][0-9a-f-]{6,35}|ai_agent|ai_tab")
_PERSON_KEY = re.compile(r"h_[0-9a-f]+|(?:known_)?human")


def parsed(data: bytes) -> Note | None:
    """None if it is malformed, or says nothing of any line."""
    attested, *rest = _DIVIDER.split(data.decode(errors="replace"), maxsplit=1)
    try:
        if not json.loads(rest[0])["schema_version"].startswith(_SCHEMA):
            return None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    note: Note = {}
    path, at = "", 0
    while at < len(attested):
        if not (line := _LINE.match(attested, at)):
            return None
        at, path = line.end(), line["quoted"] or line["path"] or path
        if not (key := line["key"]):
            continue
        ends = [[int(end) for end in each.split("-")] for each in line["lines"].split(",")]
        ranges = [range(each[0], each[-1] + 1) for each in ends]
        if not (path and all(ranges) and (_AGENT_KEY.fullmatch(key) or _PERSON_KEY.fullmatch(key))):
            return None
        note.setdefault(path, []).extend([] if _PERSON_KEY.fullmatch(key) else ranges)
    return note or None


class Notes:
    """Those of one repository, each read when it is first wanted."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._read: dict[str, Note | None] = {}
        self.ids: dict[str, str] = {}  # commit -> its note's blob
        self.lost: set[str] = set()  # the commits whose notes could not be had. The person has been warned
        with suppress(Unreadable):
            self.ids = git_versions.notes(root, REF)

    def of(self, commit: str) -> Note | None:
        """Once it has been loaded."""
        return self._read.get(commit)

    def load(self, commits: Iterable[str]) -> None:
        wanted = {
            commit: self.ids[commit] for commit in commits if commit in self.ids and commit not in self._read
        }
        sizes = git_versions.sizes(self._root, wanted.values())
        self.lost.update(commit for commit, id in wanted.items() if id not in sizes)
        notes: dict[str, Note | None] = {}
        for batch in git_versions.by_size({id: size for id, size in sizes.items() if size <= MAX_NOTE_BYTES}):
            notes.update(zip(batch, map(parsed, git_files.blobs(self._root, batch)), strict=True))
        self._read |= {commit: notes.get(id) for commit, id in wanted.items()}
