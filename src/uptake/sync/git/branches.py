"""Whether a file is missing or old because of the branch, or because somebody meant it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from uptake.core import git_authors, git_files, git_history, git_refs
from uptake.core.repo import LESSONS_FOLDER
from uptake.project.person import Person


def blobs_of(root: str, names: Sequence[str]) -> dict[str, str]:
    """The ids that the files would get in a commit."""
    ids = git_files.ids_now(root, [f"{LESSONS_FOLDER}/{name}" for name in names])
    return dict(zip(names, ids, strict=True))


class _History:
    """What some commits have done to the lesson files."""

    def __init__(self, root: str, *tips: str) -> None:
        self.parents: dict[str, set[str]] = {}  # of each blob, those that it replaced
        self.deleted: set[str] = set()
        self.names: set[str] = set()
        for edit in git_history.edits_under(root, LESSONS_FOLDER, tips) if tips else []:
            self.names.add(name := edit.path.removeprefix(f"{LESSONS_FOLDER}/"))
            if edit.change == "D":
                self.deleted.add(name)
            else:
                self.parents.setdefault(edit.new_blob, set()).add(edit.old_blob)


class Unmerged:
    """What other people have done to the lesson files, on branches that the team has not taken in."""

    def __init__(self, person: Person) -> None:
        self.person, self.root = person, person.repo.root

    def author_of(self, blob: str) -> str | None:
        """Of a version that is theirs, also where a squash or a checkout of the file has copied it."""
        author = self._author(self._anywhere.get(blob, []))
        return author if author and blob not in self._merged.parents else None

    def has_deleted(self, name: str) -> bool:
        deletions = self._checked_out.get(f"{LESSONS_FOLDER}/{name}", [])
        return bool(self._author([each for each in deletions if not each.is_merge]))

    def _author(self, commits: list[git_authors.Written]) -> str | None:
        """Of the first of them, unless that is the person. A merge only brings what its parents had."""
        first = min(
            commits, key=lambda each: (each.is_merge, each.at, self.person.is_(each.author)), default=None
        )
        return first.author if first and not self.person.is_(first.author) else None

    def _written(self, *tips: str) -> dict[str, list[git_authors.Written]]:
        found: dict[str, list[git_authors.Written]] = {}
        revisions = [*tips, *(f"^{ref}" for ref in self.person.trunks)]
        for key, written in git_authors.files_written(self.root, revisions, LESSONS_FOLDER):
            found.setdefault(key, []).append(written)
        return found

    @cached_property
    def _anywhere(self) -> dict[str, list[git_authors.Written]]:
        return self._written("--all", "FETCH_HEAD")

    @cached_property
    def _checked_out(self) -> dict[str, list[git_authors.Written]]:
        return self._written("HEAD", "MERGE_HEAD")

    @cached_property
    def _merged(self) -> _History:
        return _History(self.root, *self.person.trunks)


class Branches:
    def __init__(self, root: str) -> None:
        self.root = root

    def had(self, blob: str) -> bool:
        """Whether this branch has ever had that version."""
        return blob in self._ours.parents

    def had_file(self, name: str) -> bool:
        return name in self._ours.names

    def only_others_have(self, blob: str) -> bool:
        return not self.had(blob) and blob in self._everyones.parents

    def only_others_deleted(self, name: str) -> bool:
        return name not in self._ours.deleted and name in self._everyones.deleted

    def lineage(self, blob: str) -> list[str]:
        """This version, and all that commits on any branch have made into it."""
        found = [blob]
        for each in found:
            found += self._everyones.parents.get(each, set()).difference(found)
        return found

    def ever_had(self, blob: str) -> bool:
        return blob in self._everyones.parents

    def ever_had_file(self, name: str) -> bool:
        return name in self._everyones.names

    def leaves_out(self, name: str) -> bool:
        """Whether a sparse checkout does."""
        return f"{LESSONS_FOLDER}/{name}" in self._left_out

    @cached_property
    def _ours(self) -> _History:
        return _History(self.root, "HEAD")

    @cached_property
    def _everyones(self) -> _History:
        return _History(self.root, "--all", *git_refs.stashes(self.root))

    @cached_property
    def _left_out(self) -> set[str]:
        return git_files.left_out(self.root, LESSONS_FOLDER)
