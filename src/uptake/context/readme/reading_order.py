"""Choose the files to read first, and put them in an order in which each follows from an earlier one."""

from __future__ import annotations

import math
import re
from collections import Counter
from functools import partial
from itertools import takewhile
from posixpath import basename, dirname
from shlex import quote

from uptake.code.naming import folders_above
from uptake.code.related_tests import holds_tests, is_named_after, likeness, subject_of
from uptake.context.markdown import code
from uptake.context.readme.facts import EntryPoint, Manifest, ReadingStep
from uptake.context.readme.graph import Graph
from uptake.context.readme.source_files import is_aside
from uptake.core.plain_text import count

STEPS = 12
_OPENING = 2  # entry points among the steps
_SHORT = 60  # lines
_SAME_FOLDER = 0.9  # what a file is worth for each one chosen from its folder
_PLUMBING = re.compile(
    r"util|helper|compat|error|exception|constant|symbols|warning|deprecat|locales?/", re.IGNORECASE
)
_TOPS = ("app", "application", "server", "cli")  # where to begin, if there is no entry point
_CONVENTIONS = {
    "manage.py": "Django's commands start here.",
    **dict.fromkeys(("main.ts", "main.tsx", "main.js", "main.jsx"), "Its name marks it as the start."),
}


def entry_points(graph: Graph, manifests: list[Manifest]) -> list[EntryPoint]:
    """Those that a manifest declares come first."""
    found: dict[str, str] = {}
    for manifest in manifests:
        for entry in declared_entries(graph, manifest):
            found.setdefault(entry.path, entry.why)
    for path in sorted(graph.sources, key=lambda path: (path.count("/"), -len(graph.imports[path]))):
        source = graph.sources[path]
        why = _CONVENTIONS.get(basename(path)) or source.starts
        if basename(path) == "__main__.py":
            why = f"{code(_python_command(graph, path))} starts here."
        if why and not source.is_test and not is_aside(path):
            found.setdefault(path, why)
    return [EntryPoint(path, why) for path, why in found.items()]


def declared_entries(graph: Graph, manifest: Manifest) -> list[EntryPoint]:
    """Those of a manifest's entries whose source is there."""
    named, module = list(manifest.entries), manifest.name.lower().replace("-", "_")
    if module and manifest.path.endswith(("pyproject.toml", "setup.cfg", "setup.py")):
        named.append(EntryPoint(module, f"{code(f'import {module}')} starts here."))
    return [EntryPoint(path, each.why) for each in named if (path := graph.entry(manifest.path, each.path))]


def _python_command(graph: Graph, main: str) -> str:
    packages = list(takewhile(lambda up: up and f"{up}/__init__.py" in graph.sources, folders_above(main)))
    if not packages:
        return f"python {quote(dirname(main) or '.')}"
    return f"python -m {'.'.join(map(basename, reversed(packages)))}"


def reading_order(graph: Graph, entries: list[EntryPoint], matched: dict[str, str]) -> list[ReadingStep]:
    """`matched` has the files that bear on a task, each with its reason."""
    own = [path for path, source in graph.sources.items() if not source.is_test and source.lines]
    own = [path for path in own if not is_aside(path)] or own
    own = [path for path in own if graph.sources[path].family] or own
    weights = {path: _weight(graph, path) for path in own}
    # The second way in is worth an early step only if it belongs to the same package.
    ways_in = [
        each for each in entries[:_OPENING] if each.path.split("/")[0] == entries[0].path.split("/")[0]
    ]
    if ways_in[1:] and _is_wrapper(graph, ways_in[1].path, ways_in[0].path):
        ways_in.pop()
    opening = matched or {entry.path: entry.why for entry in ways_in}
    if matched:
        ties = Counter(near for path in matched for near in {*graph.imports[path], *graph.importers[path]})
        weights = {path: ties[path] * weight for path, weight in weights.items() if path in ties}
    chosen = _choose(weights, list(opening)[:STEPS])
    uses = {path: _uses(graph, path, chosen) for path in chosen}
    order = chosen[: len(opening)] or sorted(chosen, key=lambda path: subject_of(path) not in _TOPS)[:1]
    while left := [path for path in chosen if path not in order]:
        # The weightiest file that those so far lead to, with a leaning to stay on one trail.
        pull = {
            path: 1 + any(path in uses[each] for each in order) + (path in uses[order[-1]]) / 2
            for path in left
        }
        order.append(max(left, key=lambda path: (pull[path] > 1, pull[path] * weights[path])))
    reasons = {entry.path: entry.why for entry in entries} | opening
    return [
        ReadingStep(
            path,
            _why(graph, path, order[:number], reasons.get(path, ""), uses),
            graph.sources[path].lines,
            [target for target in order if target in uses[path]],
            _test_of(graph, path),
        )
        for number, path in enumerate(order)
    ]


def _is_wrapper(graph: Graph, path: str, wrapped: str) -> bool:
    return wrapped in graph.imports[path] and graph.sources[path].lines <= _SHORT


def _is_facade(graph: Graph, path: str) -> bool:
    """A file that does little but hand on what others define."""
    return graph.sources[path].lines <= 8 * len(graph.imports[path])


def _uses(graph: Graph, path: str, chosen: list[str]) -> set[str]:
    """What it imports, itself or through facades and short files that are no steps."""
    found, pending = {path}, [path]
    while pending:
        new = set(graph.imports[pending.pop()]) - found
        found |= new
        pending += [
            each
            for each in new
            if each not in chosen and (_is_facade(graph, each) or graph.sources[each].lines <= _SHORT)
        ]
    return found - {path}


def _weight(graph: Graph, path: str) -> float:
    """A file that is much used, uses much and has some substance is where the work is done."""
    users = len(graph.importers[path]) + len(graph.tests[path]) / 4
    for facade in filter(partial(_is_facade, graph), graph.importers[path]):
        users += (len(graph.importers[facade]) + len(graph.tests[facade]) / 4) / len(graph.imports[facade])
    uses = 1 + math.log1p(len(graph.imports[path])) / 2
    size = math.log1p(graph.sources[path].lines) ** 2
    return (1 + math.log1p(users)) * uses * size * (0.5 if _PLUMBING.search(path) else 1)


def _choose(weights: dict[str, float], chosen: list[str]) -> list[str]:
    while len(chosen) < STEPS and (left := [path for path in weights if path not in chosen]):
        taken = Counter(map(dirname, chosen))
        chosen.append(max(left, key=lambda path: weights[path] * _SAME_FOLDER ** taken[dirname(path)]))
    return chosen


def _why(graph: Graph, path: str, earlier: list[str], reason: str, uses: dict[str, set[str]]) -> str:
    importers, imports = graph.importers[path], graph.imports[path]
    if parent := next((each for each in reversed(earlier) if each in importers), None):
        others = f" and {count(len(importers) - 1, 'other file')}" if len(importers) > 1 else ""
        link = f"Used by step {earlier.index(parent) + 1}{others}."
    elif parent := next((each for each in reversed(earlier) if path in uses[each]), None):
        link = f"Reached from step {earlier.index(parent) + 1}, and used by {count(len(importers), 'file')}."
    elif child := next((each for each in earlier if each in imports), None):
        users = f", and is used by {count(len(importers), 'file')}" if importers else ""
        link = f"Builds on step {earlier.index(child) + 1}{users}."
    elif importers:
        link = f"Used by {count(len(importers), 'file')}."
    elif imports:
        link = f"Draws on {count(len(imports), 'file')}."
    else:
        link = "" if reason else "Chosen for its size: no import leads to it."
    return f"{reason} {link}".strip()


def _test_of(graph: Graph, path: str) -> str | None:
    """A test that bears its name and imports it or stands beside it, unless it suits a namesake better."""
    if graph.sources[path].has_tests:
        return path
    named = [each for each in graph.sources.values() if is_named_after(each.path, path)]
    namesakes = [each.path for each in named if not each.is_test]
    tests = [each.path for each in named if each.is_test and holds_tests(each.path)]
    for test in sorted(tests, key=lambda test: -likeness(path, test)):
        is_linked = test in graph.tests[path] or dirname(test) == dirname(path)
        if is_linked and all(likeness(each, test) <= likeness(path, test) for each in namesakes):
            return test
    return None
