"""Tell the person from everyone else, by git's identities."""

from __future__ import annotations

from functools import cache, cached_property

from uptake.core import git_authors, git_history
from uptake.core.repo import Repo


class Person:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._address_of = cache(self._mapped_address)

    def is_(self, author: str) -> bool:
        """`author` is Name <address>. A name alone proves nothing: many people share one."""
        if not self.address or not _address_in(author):
            return False
        if _address_in(author) == self.address:
            return True
        return self._address_of(author) == self._address_of(f"{self._name} <{self.address}>")

    @cached_property
    def address(self) -> str:
        return git_authors.configured_address(self.repo.root).casefold()

    @cached_property
    def trunks(self) -> list[str]:
        return git_authors.trunks(self.repo.root)

    @cached_property
    def _name(self) -> str:
        return git_authors.configured_name(self.repo.root)

    @cached_property
    def _trusts_mailmap(self) -> bool:
        """A branch that is only being looked at could bring a .mailmap that makes its author the person."""
        unmerged = ("--full-history", "HEAD", *(f"^{ref}" for ref in self.trunks))
        commits = git_history.log(self.repo.root, *unmerged, paths=[".mailmap"])
        return all(_address_in(each.author) == self.address for each in commits)

    def _mapped_address(self, author: str) -> str:
        if self._trusts_mailmap:
            return _address_in(git_authors.mailmapped(self.repo.root, author))
        return _address_in(git_authors.mailmapped(self.repo.common, author, next(iter(self.trunks), None)))


def _address_in(author: str) -> str:
    return author.rpartition("<")[2].partition(">")[0].strip().casefold() if "<" in author else ""
