"""Gather the facts about a workspace."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict
from posixpath import dirname
from typing import Any

import msgspec

from uptake.code.naming import folders_above
from uptake.code.pool import Progress
from uptake.context.chunks import CODE, Limits
from uptake.context.lessons import lessons_for
from uptake.context.readme.facts import Facts, LanguageShare, Learned
from uptake.context.readme.graph import Graph
from uptake.context.readme.key_symbols import key_symbols
from uptake.context.readme.manifests import read_manifests
from uptake.context.readme.page import HEADER
from uptake.context.readme.reading_order import declared_entries, entry_points, reading_order
from uptake.context.readme.source_files import SourceFile, is_aside, read_sources
from uptake.context.readme.suites import settle_tests
from uptake.context.select.indexing import with_index
from uptake.context.select.scanning import Policy, scan
from uptake.context.select.selection import select
from uptake.context.workspace import Workspace, place_of
from uptake.core.files import read_bytes
from uptake.core.git_files import warn_if_sparse
from uptake.core.paths import role_of
from uptake.core.plain_text import storable
from uptake.core.redaction import redact
from uptake.lessons.lookup import anchor_checks_of
from uptake.store import lessons
from uptake.store.anchor_checks import AnchorState

_MARKUP = ("CSS", "SCSS", "Sass", "LessCss", "HTML", "Jinja")  # often long, and seldom the place to start
_RELEVANT = 0.5  # of the best match; below it, a neighbour of a good match teaches more
_IMPORTERS_READ = 40  # of one file, to see which of its symbols they use


class _WithoutPages(Workspace):
    """For a policy that reads generated files, among which an earlier page would sway the ranking."""

    def paths(self, meanwhile: Callable[[], object] = lambda: None) -> list[str]:
        return [
            path
            for path in super().paths(meanwhile)
            if role_of(path) not in ("doc", "other")
            or HEADER.encode() not in (read_bytes(self.root, path) or b"")[:100]
        ]


def gather(workspace: Workspace, focus: str, now: float, warnings: list[str], progress: Progress) -> Facts:
    root, policy, paths = workspace.root, Policy.of(workspace.settings), sorted(set(workspace.paths()))
    if workspace.project:
        warn_if_sparse(workspace.project.root, root)
    declaring = [path for path in paths if not is_aside(path)]
    manifests = read_manifests(root, declaring, policy, warnings)
    sources = read_sources(root, paths, policy, progress)
    places = settle_tests(sources)
    graph = Graph(sources, manifests)
    # A package.json that only brings a linter is not what a Python project is about.
    manifests.sort(key=lambda each: (each.path.count("/"), not declared_entries(graph, each)))
    entries = entry_points(graph, manifests)
    matched, wanted = _matches(workspace, focus, sources, progress) if focus else ({}, {})
    if focus and not matched:
        warnings.append("No code matches --focus, so the reading order is the general one.")
    steps = reading_order(graph, entries, matched)
    for step in steps:
        used: Counter[str] = Counter()
        for path in (graph.importers[step.path] + graph.tests[step.path])[:_IMPORTERS_READ]:
            used.update(set(re.findall(r"[\w$]+", scan(root, path, policy).text)))
        step.symbols = key_symbols(
            step.path, scan(root, step.path, policy).text, used, wanted.get(step.path, [])
        )
    own = [source for source in sources.values() if not source.is_test and source.lines]
    tests = [
        sources[path] for path in places if sources[path].lines and sources[path].language not in _MARKUP
    ]
    main = next((each for each in manifests if each.name and "/" not in each.path), None)
    facts = Facts(
        main.name if main else _name(workspace),
        main.description if main else "",
        redact(storable(focus)) if matched else None,
        sorted(_shares(own, lambda source: source.language), key=lambda share: share.name in _MARKUP),
        _folders([source for source in own if source.language not in _MARKUP] or own),
        manifests,
        entries,
        steps,
        _shares(tests, lambda source: places[source.path]),
        _lessons(workspace, focus, [step.path for step in steps], now),
    )
    return msgspec.convert(_portable(asdict(facts), root), Facts)


def _name(workspace: Workspace) -> str:
    is_whole = workspace.project is not None and workspace.project.root == workspace.root
    return storable((is_whole and workspace.settings["project.name"]) or os.path.basename(workspace.root))


def _matches(
    workspace: Workspace, focus: str, sources: dict[str, SourceFile], progress: Progress
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """For each file that `select` finds, the reason and the symbols."""
    # No code is printed, so no budget binds.
    limits = Limits(1_000_000, 100, workspace.settings["select.min_score"])
    if not Policy.of(workspace.settings).skip_generated:
        workspace = _WithoutPages(workspace.root, workspace.project, workspace.settings)
    selection = with_index(workspace, lambda index: select(index, focus, [], limits), progress)
    reasons: dict[str, str] = {}
    names: dict[str, list[str]] = {}
    chunks = [chunk for chunk in selection.chunks if chunk.kind == CODE and chunk.path in sources]
    for chunk in chunks:
        if chunk.path in reasons or chunk.score >= _RELEVANT * chunks[0].score:
            reasons.setdefault(chunk.path, f"For the task: {chunk.reasons[0]}.")
            names.setdefault(chunk.path, []).extend(chunk.symbol.split(", "))
    return reasons, names


def _shares(sources: Iterable[SourceFile], name_of: Callable[[SourceFile], str]) -> list[LanguageShare]:
    shares: dict[str, LanguageShare] = {}
    for source in sources:
        name = name_of(source)
        share = shares.setdefault(name, LanguageShare(name, 0, 0))
        share.files, share.lines = share.files + 1, share.lines + source.lines
    return sorted(shares.values(), key=lambda share: -share.lines)


def _folders(sources: list[SourceFile]) -> list[LanguageShare]:
    """A folder that holds most of the code is opened, since its name alone says little."""
    lines: Counter[str] = Counter()
    for source in sources:
        lines.update(dict.fromkeys(folders_above(source.path), source.lines))

    def place(source: SourceFile) -> str:
        small = [folder for folder in folders_above(source.path) if 2 * lines[folder] <= lines[""]]
        return f"{small[-1]}/" if small else f"{dirname(source.path) or '.'}/*"

    return _shares(sources, place)


def _lessons(workspace: Workspace, focus: str, paths: list[str], now: float) -> list[Learned]:
    """Only the project's own that still hold, since the page may be committed."""
    project = workspace.project
    if project is None or not project.has_store:
        return []
    base = place_of(workspace.root)
    found = list(lessons.every(project.store))[::-1]
    checked = anchor_checks_of(project, found, now)
    near = {
        each.id
        for each, _ in lessons_for(project, [focus] if focus else [], [base + path for path in paths], now)
    }
    kept, policy = [], Policy.of(workspace.settings)
    for lesson in sorted(found, key=lambda lesson: lesson.id not in near):
        places = [place.removeprefix(base) or "./" for place in lesson.places if place.startswith(base)]
        files = [place.partition("::")[0] for place in places]
        is_hidden = any(policy.withholds(base + file) or not workspace.allows(file) for file in files)
        holds = lesson.id not in checked or checked[lesson.id].state == AnchorState.HOLDS
        if holds and not is_hidden and (places or not lesson.anchors):
            text = f"{lesson.title}: {lesson.content}" if lesson.title else lesson.content
            kept.append(Learned(text, places))
    return kept


def _portable(facts: Any, root: str) -> Any:
    """Scripts, docs and lessons can quote a path of this machine."""
    if isinstance(facts, dict):
        return {key: _portable(value, root) for key, value in facts.items()}
    if isinstance(facts, list):
        return [_portable(value, root) for value in facts]
    if isinstance(facts, str):
        for folder, short in ((root, "."), (os.path.expanduser("~"), "~")):
            if folder in facts and folder != os.sep:
                facts = re.sub(rf"(?<![\w.~*-]){re.escape(folder)}(?![\w-])", short, facts)
    return facts
