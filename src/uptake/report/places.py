"""The symbols that the page can open: those on the map, and others that a lesson or a question is about."""

from __future__ import annotations

from collections.abc import Sequence

from uptake.code.index_rows import row_of
from uptake.code.locate import Location, locate
from uptake.code.repo_view import RepoView
from uptake.code.versions import Versions
from uptake.core.anchor import Anchor
from uptake.core.notebooks import is_notebook
from uptake.core.plain_text import inert
from uptake.project import Project
from uptake.review.coverage import Covered

OFF_THE_MAP = ""  # in place of a state


def address_of(each: Covered) -> str:
    """What the page's links know a symbol by."""
    return inert(f"{each.symbol.path}::{each.symbol.name}")


class Places:
    def __init__(self, project: Project, listed: Sequence[Covered]) -> None:
        self._view = RepoView(project.root, project.settings["privacy.ignore"])
        self._versions = Versions(self._view, project.store)
        self._known = {(each.symbol.path, each.symbol.name): each for each in listed}
        self._by_card = {card["id"]: each for each in listed for card in each.cards}  # these follow moves
        self.linked: dict[str, Covered] = {}  # all that an address was given out for

    def of_symbol(self, path: str, name: str) -> str | None:
        """Its address, if the work tree has it and it may be read."""
        is_new = (path, name) not in self._known and self._view.may_read(path)
        if is_new and (symbol := self._view.symbols(path).get(name)):
            script = self._view.text(path) if is_notebook(path) else None
            self._known[path, name] = Covered(row_of(path, symbol), state=OFF_THE_MAP, script=script)
        return self._link(self._known.get((path, name)))

    def of_card(self, question: str) -> str | None:
        return self._link(self._by_card.get(question))

    def of_anchor(self, anchor: Anchor) -> str | None:
        """A symbol's address, or the path of a file or folder."""
        if "glob" in anchor:
            return None
        if "symbol" not in anchor:
            found = self.locate(anchor)
            return inert(found.path.rstrip("/")) if found else None
        if address := self.of_symbol(anchor["path"], anchor["symbol"]):
            return address
        found = self.locate(anchor) if self._view.may_read(anchor["path"]) else None
        return self.of_symbol(found.path, found.symbol.name) if found and found.symbol else None

    def locate(self, anchor: Anchor) -> Location | None:
        return locate(self._versions, anchor)

    def _link(self, each: Covered | None) -> str | None:
        if each is None:
            return None
        self.linked[address_of(each)] = each
        return address_of(each)
