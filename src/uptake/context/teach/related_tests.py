"""The tests that exercise some code, told by their calls, their names, their words and their history."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from uptake.code.source_text import cases_in, lines_of
from uptake.code.symbol_diff import SymbolChange
from uptake.code.symbols import symbols
from uptake.context.chunks import TEST, Chunk
from uptake.context.select.terms import terms_of
from uptake.context.teach.enclosing import block_at, kind_at
from uptake.context.teach.neighbours import uses_of
from uptake.context.teach.tree import Tree
from uptake.core.git import git, split_z

_FILES = 3
_WORDS = 40
_COMMITS = 30
_BULK = 15  # files, past which a commit says nothing of what belongs together
_ENOUGH = 0.5  # which shared words alone do not reach
_NEAR_BEST = 0.4
_WORD = re.compile(r"[A-Za-z_]\w{3,60}", re.ASCII)
_AFFIX = re.compile(r"^tests?[_-]|[_-](?:tests?|spec)$|Tests?$")
_TYPES_ONLY = re.compile(r"/typ(?:es|ing)/|\.test-d\.")  # these run no code
_PACKAGE_FILES = ("__init__", "index", "mod", "lib", "main", "tests", "test")


def related_tests(
    tree: Tree, paths: Sequence[str], changes: Sequence[SymbolChange], words: str, since: str | None
) -> list[Chunk]:
    """The best test in each of a few files, best first. History is read back from the commit `since`."""
    tests = [path for path in tree.paths("test", paths) if _holds_tests(path)]
    scores: defaultdict[str, float] = defaultdict(float)
    reasons: dict[str, str] = {}
    calls: defaultdict[str, set[int]] = defaultdict(set)

    def credit(path: str, score: float, reason: str) -> None:
        scores[path] += score
        reasons.setdefault(path, reason)

    for rank, change in enumerate(changes):
        uses = [use for use in uses_of(tree, change) if _holds_tests(use.path)]
        uses = [use for use in uses if kind_at(use.path, tree.text(use.path), use.line) == TEST]
        users = dict.fromkeys(use.path for use in uses)
        for path in users:
            credit(path, len(users) ** -0.5 * 0.7**rank, f"tests {change.symbol.base_name}")
        for use in uses:
            calls[use.path].add(use.line)
    subjects = {_subject(path): path for path in reversed(paths)}
    said = set(terms_of(" ".join([words, *(change.symbol.base_name for change in changes)])))
    namesakes = Counter(map(_subject, tests))
    for path in tests:  # like a name that many tests call, one that many bear says less
        subject = _subject(path)
        share = namesakes[subject] ** -0.5
        if source := subjects.get(subject):
            credit(path, share, f"named after {source}")
        elif name := set(terms_of(subject)):
            scores[path] += 0.7 * share * (len(name & said) / len(name)) ** 2
    for path, share in _changed_with(tree, paths, set(tests), since).items():
        credit(path, 0.8 * share, "often changed with this code")
    weights, fits = _shared_words(tree, changes, words, tests)
    for path, fit in fits.items():
        credit(path, 0.45 * fit, "shares its words")
    for path in filter(_TYPES_ONLY.search, scores):
        scores[path] /= 2
    least = max(_ENOUGH, _NEAR_BEST * max(scores.values(), default=0))
    ranked = sorted((path for path in reasons if scores[path] >= least), key=lambda path: -scores[path])
    return [
        block_at(path, text, _best_line(path, text, calls[path], weights, said), 0.9, reasons[path])
        for path in ranked[:_FILES]
        if (text := tree.text(path))
    ]


def _holds_tests(path: str) -> bool:
    return PurePosixPath(path).stem not in ("conftest", "__init__", "helper", "helpers")


def _subject(path: str) -> str:
    """The same for `src/auth.ts`, `tests/test_auth.py` and `auth/index.js`."""
    place = PurePosixPath(path)
    stem = place.name.partition(".")[0]
    name = place.parent.name if stem in _PACKAGE_FILES else _AFFIX.sub("", stem)
    return name.strip("_").replace("-", "_")


def _changed_with(tree: Tree, paths: Sequence[str], tests: set[str], since: str | None) -> dict[str, float]:
    if since is None or not tests:
        return {}
    log = ("log", f"-{_COMMITS}", "--no-merges", "--full-diff", "--name-only", "-z", "--format=%x01")
    output = git(tree.root, "--literal-pathspecs", *log, since, "--", *paths, check=False)
    commits = ([path.strip() for path in split_z(commit)] for commit in output.split(b"\x01"))
    times = Counter(path for commit in commits if len(commit) <= _BULK for path in commit if path in tests)
    most = max([3, *times.values()])
    return {path: count / most for path, count in times.items() if count > 1}


def _shared_words(
    tree: Tree, changes: Sequence[SymbolChange], words: str, tests: Sequence[str]
) -> tuple[dict[str, float], dict[str, float]]:
    """How telling each word of the change is among the tests, and how well each test fits, up to 1."""
    texts = [*(change.symbol.short_name for change in changes), words]
    for change in changes:
        texts += [text for number, text in change.added if number in change.symbol.code_lines]
        texts += [text for _, text in change.removed]
    found = tree.search(list(dict.fromkeys(_WORD.findall(" ".join(texts))))[:_WORDS], tests)
    spread = Counter(word for counts in found.values() for word in counts)
    weights = {word: math.log((len(tests) + 1) / files) ** 2 for word, files in spread.items()}
    fits = {
        path: sum(weights[word] * count / (count + 2) for word, count in counts.items())
        for path, counts in found.items()
    }
    best = max(fits.values(), default=1)
    return weights, {path: fit / best for path, fit in fits.items()}


def _best_line(path: str, text: str, calls: set[int], weights: dict[str, float], said: set[str]) -> int:
    """In the test that calls the code, or else is most like the change."""
    lines = lines_of(text)
    blocks = cases_in(path, text) or [
        (symbol.start_line, symbol.end_line, symbol.short_name)
        for symbol in symbols(path, text)
        if symbol.kind in ("function", "method") and kind_at(path, text, symbol.end_line) == TEST
    ]

    def likeness(start: int, end: int) -> float:
        return sum(weights.get(word, 0) for word in set(_WORD.findall(" ".join(lines[start - 1 : end]))))

    def worth(block: tuple[int, int, str]) -> tuple[bool, float]:
        start, end, name = block
        named = len(said.intersection(terms_of(name)))
        fit = (1 + likeness(start, end)) * (1 + named) / math.sqrt(20 + end - start)
        return any(start <= line <= end for line in calls), fit

    start, end, _ = max(blocks, key=worth, default=(1, len(lines), ""))
    return max(range(start, end + 1), key=lambda line: (line in calls, likeness(line, line)))
