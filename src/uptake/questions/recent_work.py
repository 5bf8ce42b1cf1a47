"""The uncommitted work and the latest commits, and which of them are this branch's own."""

from __future__ import annotations

from functools import cached_property

from uptake.code import history
from uptake.code.history import Span
from uptake.code.repo_view import RepoView
from uptake.code.sighting import sight
from uptake.code.symbol_diff import SymbolChange, symbol_changes
from uptake.core.git_authors import trunks
from uptake.core.git_history import log
from uptake.core.git_refs import branch
from uptake.core.paths import role_of
from uptake.project import Project
from uptake.questions.generate import is_askable

_SAMPLED_FILES = 40


class RecentWork:
    """Each span is read once, and only when it is asked for."""

    def __init__(self, project: Project) -> None:
        self.root, self.ignore = project.root, project.settings["privacy.ignore"]
        self._changes: dict[Span, list[SymbolChange]] = {}

    @cached_property
    def spans(self) -> list[Span]:
        """The uncommitted work, then the commits, newest first."""
        return list(history.latest(self.root))

    @cached_property
    def is_on_branch(self) -> bool:
        if not self._trunks:
            return False
        checked_out = branch(self.root)
        return checked_out not in self._trunks if checked_out else len(self.own) > 1

    @cached_property
    def own(self) -> list[Span]:
        """Those that no default branch has."""
        uncommitted = self.spans[0]
        if not uncommitted.old:
            return [uncommitted]
        commits = log(self.root, uncommitted.old, *(f"^{ref}" for ref in self._trunks), merges=False)
        ids = {None, *(commit.id for commit in commits)}
        return [span for span in self.spans if span.new in ids]

    @property
    def before_branch(self) -> list[Span]:
        return [span for span in self.spans if span not in self.own]

    def changes(self, span: Span) -> list[SymbolChange]:
        if span not in self._changes:
            self._changes[span] = symbol_changes(history.file_changes(self.root, span, self.ignore))
        return self._changes[span]

    def current(self, span: Span) -> list[SymbolChange]:
        """Its changes that can be asked about, and that the work tree still has."""
        return [
            change
            for change in filter(is_askable, self.changes(span))
            if span.new is None or sight(self.root, change.path, change.name, change.symbol.digest)
        ]

    def some_code(self) -> list[SymbolChange]:
        """The symbols of a few files, starting with those that were changed lately."""
        view = RepoView(self.root, self.ignore)
        lately = [change.path for changes in self._changes.values() for change in changes]
        paths = dict.fromkeys([*lately, *history.followed(view.paths(), self.ignore)])
        texts = view.read([path for path in paths if role_of(path) == "code"][:_SAMPLED_FILES])
        files = history.pair_up(self.root, {}, texts)
        return list(filter(is_askable, symbol_changes(files)))

    @cached_property
    def _trunks(self) -> list[str]:
        return trunks(self.root)
