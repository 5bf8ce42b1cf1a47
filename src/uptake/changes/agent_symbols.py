"""The symbols in the work tree that an agent wrote, by the record or by git history."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from uptake.changes.blame import inferred
from uptake.code import history
from uptake.code.cells import is_cell
from uptake.code.complexity import risk
from uptake.code.index_rows import Located
from uptake.code.similarity import Similarity
from uptake.code.symbol_diff import symbol_changes
from uptake.code.symbol_index import SymbolIndex
from uptake.code.symbols import unnumbered
from uptake.code.versions import Trace, digest_of
from uptake.core.git_history import log
from uptake.store import cards, change_log

# Strongest first. A symbol of unknown authorship is listed because the person answered a question on it.
AUTHORSHIPS = ("agent", "inferred", "uncertain", "unknown")
_VERSIONS = 5  # the latest of a symbol, compared with what is there now

Record = dict[str, Any]


class Scope(NamedTuple):
    """Part of the repository. Each field that is given narrows it."""

    path: str = ""  # a file or folder, from the root
    symbol: str = ""  # with its members
    revisions: str | None = None

    def holds(self, symbol: Located) -> bool:
        if self.path and not f"{symbol.path}/".startswith(f"{self.path}/"):
            return False
        if is_cell(self.symbol):  # cells that share a name are no overloads of each other
            return symbol.name == self.symbol
        return not self.symbol or f"{symbol.name.replace('#', '.')}.".startswith(
            f"{self.symbol.replace('#', '.')}."
        )


@dataclass
class Written:
    symbol: Located
    authorship: str = AUTHORSHIPS[-1]
    changes: int = 0
    callers: int = 0
    cards: list[Record] = field(default_factory=list)  # see `store.cards.graded`

    @property
    def risk(self) -> float:
        return risk(self.symbol.branches, self.changes, self.callers)

    @property
    def latest_card(self) -> Record | None:
        """The latest answer about the code as it is now."""
        return next((c for c in reversed(self.cards) if c["body_digest"] == self.symbol.body_digest), None)


def written(index: SymbolIndex, scope: Scope) -> list[Written]:
    """In the order of the files."""
    within = _changed_in(index, history.resolve(index.root, scope.revisions)) if scope.revisions else None
    store = index.project.store
    changes, graded = change_log.changed_symbols(store), cards.graded(store)
    found = index.read(lambda: _written(index, changes, graded))
    return [each for each in found if scope.holds(each.symbol) and (within is None or each.symbol in within)]


def _changed_in(index: SymbolIndex, span: history.Span) -> set[Located]:
    root, new = index.root, str(span.new)
    if log(root, new, "^HEAD", limit=1):
        index.project.warn(f"Only code in the work tree counts, and {span.title} is not checked out here.")
    paths = list(filter(index.is_code, history.paths_in(index.view, span)))
    files = history.pair_up(root, *history.both_sides(index.view, span, paths))
    traces = (
        Trace(each.path, each.name, each.after.body_digest) for each in symbol_changes(files) if each.after
    )
    return set(index.follow(traces).values())


def _written(index: SymbolIndex, changes: list[Record], graded: list[Record]) -> list[Written]:
    followed = index.follow(map(_trace, [*changes, *graded]))
    changes_of, cards_of = _by_symbol(changes, followed), _by_symbol(graded, followed)
    commits, found = inferred(index), []
    callers = index.callers() if commits or followed else {}
    for symbol in {*commits, *changes_of, *cards_of}:
        own, answered = changes_of.get(symbol, []), cards_of.get(symbol, [])
        claims = ["inferred"] if symbol in commits else []
        if _remains(index, symbol, own, answered):
            claims += [record["authorship"] or "unknown" for record in (*own, *answered)]
        if claims:
            times = max(len(own), commits.get(symbol, 0))
            calling = callers.get(unnumbered(symbol.name).rpartition(".")[2], 0)
            found.append(Written(symbol, min(claims, key=AUTHORSHIPS.index), times, calling, answered))
    return sorted(found, key=lambda each: (each.symbol.path, each.symbol.start_line, each.symbol.name))


def _trace(record: Record) -> Trace:
    return Trace(record["path"], record["symbol"], record["body_digest"])


def _by_symbol(records: list[Record], followed: dict[Trace, Located]) -> dict[Located, list[Record]]:
    found = defaultdict(list)
    for record in records:
        if symbol := followed.get(_trace(record)):
            found[symbol].append(record)
    return found


def _remains(index: SymbolIndex, symbol: Located, own: list[Record], answered: list[Record]) -> bool:
    """Whether any of the recorded code is here. It may be rewritten, undone, or on another branch."""
    bodies = [record["body_digest"] for record in (*own, *answered)]
    if not bodies or symbol.body_digest in bodies:
        return bool(bodies)
    key, stamp = digest_of(symbol[:2]), digest_of([symbol.body_digest, bodies])
    compare = partial(_compare, index, symbol, own, answered)
    return bool(index.versions.remembered("remains", key, compare, stamp, symbol.path))


def _compare(index: SymbolIndex, symbol: Located, own: list[Record], answered: list[Record]) -> bool:
    versions, before = index.versions, None
    # An answer is about the whole symbol. Without one, only what the agent added to it counts.
    if not answered:
        first, bodies = own[0], {record["body_digest"] for record in own}
        earlier = versions.committed_by(first["path"], first["symbol"], first["at"])
        before = next((each for each in earlier if each.body_digest not in bodies), None)
    if before and before.body_digest == symbol.body_digest:
        return False
    now = versions.similarity_now(symbol.path, symbol.name)
    recorded = [
        versions.similarity_then(_trace(each)) for each in (*own[-_VERSIONS:], *answered[-_VERSIONS:])
    ]
    known = [then.without(Similarity.of(before)) if before else then for then in recorded if then]
    # With nothing to compare, it stays listed.
    return not (now and known) or any(then.survives_in(now) for then in known if now)
