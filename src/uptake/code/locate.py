"""Follow a symbol that was moved, renamed or edited, by one set of rules for coverage, cards and lessons."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from uptake.code import citations, moves
from uptake.code.cells import is_cell
from uptake.code.index_rows import Located, row_of
from uptake.code.languages import language_of
from uptake.code.symbols import Symbol, unnumbered
from uptake.code.versions import Trace, Versions, digest_of
from uptake.core.anchor import Anchor
from uptake.core.paths import role_of
from uptake.store import change_log

_COMPARED = 30  # of the symbols in other files that share nothing but a name with one that has left its place


class Location(NamedTuple):
    path: str
    symbol: Symbol | None = None
    intact: bool = True


class Search(NamedTuple):
    """Where `follow` gets the work tree's symbols."""

    in_files: Callable[[set[str]], Iterable[Located]]
    alike: Callable[[set[Trace]], Iterable[Located]]  # at least those with the name or the body of one


def locate(versions: Versions, anchor: Anchor) -> Location | None:
    """Where the cited code is now. It needs no index, and parses one file unless the symbol has left it."""
    view, home = versions.view, anchor["path"]
    if "symbol" not in anchor:
        return Location(path) if (path := moves.moved_to(view, anchor)) else None
    here = list(view.symbols(home).values())
    namesakes = [s for s in here if s.base_name == citations.base_name(anchor)]
    if intact := next((s for s in namesakes if citations.has_logic(anchor, s, here)), None):
        return Location(home, intact)
    if namesakes and not is_cell(anchor["symbol"]):
        return Location(home, next((s for s in namesakes if s.name == anchor["symbol"]), namesakes[0]), False)
    base = view.known_commit(anchor.get("commit"))
    trace = Trace(home, anchor["symbol"], anchor["body_digest"], base, is_cited=True)
    search = Search(partial(_parsed, versions, anchor), partial(_parsed_alike, versions, anchor))
    if (heir := follow(versions, search, {trace}).get(trace)) is None:
        return None
    there = view.symbols(heir.path)
    symbol = there[heir.name]
    return Location(heir.path, symbol, citations.has_logic(anchor, symbol, list(there.values())))


def follow(
    versions: Versions, search: Search, traces: set[Trace], passed: frozenset[Trace] = frozenset()
) -> dict[Trace, Located]:
    """Where each is now: in its place, or moved or renamed. A deleted one is left out."""
    beside = _grouped(search.in_files({trace.path for trace in traces}), "path")
    placed = {(each.path, each.name): each for inside in beside.values() for each in inside}
    # Adding an overload renumbers the others.
    intact = {(s.path, unnumbered(s.name), s.body_digest): s for s in placed.values()}
    found = {}
    for trace in traces:
        there = placed.get(trace[:2])
        if there is None or there.body_digest != trace.body_digest:
            there = intact.get((trace.path, unnumbered(trace.name), trace.body_digest), there)
        if is_cell(trace.name) and (there is None or there.body_digest != trace.body_digest):
            there = _edited_cell(versions, trace, beside[trace.path])
        if there:
            found[trace] = there
    lost = traces - found.keys()
    alike = list(search.alike(lost))
    twins, namesakes = _grouped(alike, "body_digest"), _grouped(alike, "name")
    for trace in lost:
        candidates = sorted({*twins[trace.body_digest], *namesakes[trace.name], *beside[trace.path]})
        if candidates:
            stamp = digest_of([(s.path, s.name, s.body_digest) for s in candidates])
            choose = partial(_heir, versions, trace, candidates)
            if (heir := versions.remembered("move", digest_of(trace), choose, stamp, trace.path)) >= 0:
                found[trace] = candidates[heir]
    # One that has moved and then changed no longer looks like its record, but history joins the two.
    later = {trace: hop for trace in lost - found.keys() - passed if (hop := versions.successor(trace))}
    if later:
        reached = follow(versions, search, set(later.values()), passed.union(later))
        found |= {trace: reached[hop] for trace, hop in later.items() if hop in reached}
    return found


def _edited_cell(versions: Versions, trace: Trace, beside: list[Located]) -> Located | None:
    """Cells share names, and their numbers shift, so only its code tells which one it has become."""
    cells = sorted(each for each in beside if is_cell(each.name))

    def likeliest() -> int:
        base = versions.last_seen_in(trace)
        earlier = {s.body_digest for s in versions.view.symbols(trace.path, base).values()} if base else set()
        new = [c for c in cells if trace.body_digest not in earlier or c.body_digest not in earlier]
        namesakes = [each for each in new if unnumbered(each.name) == unnumbered(trace.name)]
        then, shared = versions.similarity_then(trace), {}
        for each in new if then else ():
            now = versions.similarity_now(each.path, each.name)
            if then and now and (then.survives_in(now) if each in namesakes else then.resembles(now)):
                shared[each] = len(then.phrases & now.phrases), each in namesakes
        if shared:
            return cells.index(max(shared, key=shared.__getitem__))
        return cells.index(namesakes[0]) if [each.name for each in namesakes] == [trace.name] else -1

    stamp = digest_of([(each.name, each.body_digest) for each in cells])
    found: int = versions.remembered("cell", digest_of(trace), likeliest, stamp, trace.path) if cells else -1
    return cells[found] if found >= 0 else None


def _heir(versions: Versions, trace: Trace, candidates: list[Located]) -> int:
    """The index of the likeliest that is new, or -1. One that stood beside the symbol is a look-alike."""
    view, base = versions.view, versions.last_seen_in(trace)
    at = change_log.last_recorded_at(versions.record, trace.path, trace.name)

    def clues(each: Located) -> tuple[bool, bool, bool, bool]:
        same_file = os.path.basename(each.path) == os.path.basename(trace.path)
        same_name = each.name.rpartition(".")[2] == trace.name.rpartition(".")[2]
        return each.body_digest == trace.body_digest, same_name, each.path == trace.path, same_file

    def stood_beside(each: Located) -> bool:
        if base and (earlier := view.symbols(each.path, base).get(each.name)):
            # Unless the symbol has moved onto that name, and replaced what it held.
            return not each.body_digest == trace.body_digest != earlier.body_digest
        return bool(at and change_log.stood_by(versions.record, each.path, each.name, at))

    changed = set(view.may_have_taken_from(trace.path, base)) if base else None
    recent = [each for each in candidates if changed is None or each.path in changed]
    compared = 0
    for each in sorted(recent, key=clues, reverse=True):
        same_body, same_name, same_path, same_file = clues(each)
        if not (same_body or same_path or same_file or trace.is_cited):
            compared += 1
            if compared > _COMPARED:
                continue
        if stood_beside(each):
            continue
        long_enough = each.size > 2 or trace.is_cited  # a body of one line is no proof of anything
        if same_body:
            is_heir = same_name or same_path or long_enough
        elif trace.is_cited and each.name == trace.name:
            is_heir = True
        elif same_name or long_enough:
            then, now = versions.similarity_then(trace), versions.similarity_now(each.path, each.name)
            is_heir = then.resembles(now) if then and now else same_name and same_file
        else:
            is_heir = False
        if is_heir:
            return candidates.index(each)
    return -1


def _parsed(versions: Versions, anchor: Anchor, paths: Iterable[str]) -> Iterator[Located]:
    for path in paths:
        there = list(versions.view.symbols(path).values())
        yield from (row_of(path, s) for s in there if citations.could_be(anchor, path, s, there))


def _parsed_alike(versions: Versions, anchor: Anchor, traces: set[Trace]) -> Iterator[Located]:
    view = versions.view
    for trace in traces:
        base = versions.last_seen_in(trace)
        for path in _receivers(versions, anchor, trace, base):
            there = list(view.symbols(path).values())
            alike = [s for s in there if s.name == trace.name or s.body_digest == trace.body_digest]
            yield from (row_of(path, s) for s in alike if citations.could_be(anchor, path, s, there))
            is_intact = any(s.name == trace.name and citations.has_logic(anchor, s, there) for s in alike)
            if base and is_intact and trace.name not in view.symbols(path, base):
                break  # nothing can be likelier


def _receivers(versions: Versions, anchor: Anchor, trace: Trace, base: str | None) -> Iterator[str]:
    """The files that the symbol could have moved to, those that name it first."""
    name, clue = unnumbered(trace.name).rpartition(".")[2].encode(), anchor.get("clue", "").encode()
    view, later = versions.view, []
    paths = [
        p
        for p in view.may_have_taken_from(trace.path, base)
        if p != trace.path and language_of(p) and role_of(p) != "generated"
    ]
    outside = view.texts(filter(view.is_left_out, paths))
    for path in paths:
        data = outside[path].encode() if path in outside else view.data(path) or b""
        if name in data:
            yield path
        elif data and clue in data:
            later.append(path)
    yield from later


def _grouped(found: Iterable[Located], field: str) -> dict[str, list[Located]]:
    groups = defaultdict(list)
    for each in found:
        groups[getattr(each, field)].append(each)
    return groups
