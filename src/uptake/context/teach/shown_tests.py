"""The tests that a packet shows, told by their calls, their names, their words and their history."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from uptake.code.references import References
from uptake.code.related_tests import (
    Hint,
    holds_tests,
    is_named_after,
    related_tests,
    shared_among,
    subject_terms,
)
from uptake.code.source_text import cases_in, lines_of
from uptake.code.symbol_diff import SymbolChange
from uptake.code.symbols import symbols
from uptake.context.chunks import TEST, Chunk
from uptake.context.teach.enclosing import block_at, kind_at
from uptake.core.git_history import changed_together
from uptake.text.terms import terms_of

_FILES = 3
_WORDS = 40
_COMMITS = 30
_BULK = 15  # files, past which a commit says nothing of what belongs together
_WORD = re.compile(r"[A-Za-z_]\w{3,60}", re.ASCII)


def tests_of(
    finder: References,
    paths: Sequence[str],
    changes: Sequence[SymbolChange],
    words: str,
    since: str | None,
) -> list[Chunk]:
    """The best test in each of a few files, best first. History is read back from the commit `since`."""
    tests = list(filter(holds_tests, finder.paths("test", paths)))
    calls: defaultdict[str, set[int]] = defaultdict(set)
    uses, tested = [], []
    for rank, change in enumerate(changes):
        users = set()
        for use in finder.to(change.path, change.symbol):
            if holds_tests(use.path) and kind_at(use.path, finder.text(use.path), use.line) == TEST:
                users.add(use.path)
                calls[use.path].add(use.line)
        uses += shared_among(users, 0.7**rank, f"tests {change.symbol.base_name}")
        if users:
            tested.append(change.symbol.short_name)
    # Where the real tests are known, another that has the name is about a namesake.
    of_namesakes = finder.search(list(filter(_WORD.fullmatch, tested)), tests).keys() - calls.keys()
    tests = [test for test in tests if test not in of_namesakes]
    said = set(terms_of(" ".join([words, *(change.symbol.base_name for change in changes)])))
    weights, fits = _shared_words(finder, changes, words, tests)
    others = [
        *_changed_with(finder, paths, set(tests), since),
        *(Hint(test, 0.45 * fit, "shares its words") for test, fit in fits.items()),  # never enough alone
        *_named_in(said, tests),
    ]
    related = related_tests(paths, tests, uses, others)
    if changes and len(tested) == len(changes):  # a guess adds nothing where every change has its own test
        sure = {test for test in related if test in calls or any(is_named_after(test, p) for p in paths)}
        related = {test: reason for test, reason in related.items() if test in sure} or related
    return [
        block_at(path, text, _best_line(path, text, calls[path], weights, said), 0.9, reason)
        for path, reason in list(related.items())[:_FILES]
        if (text := finder.text(path))
    ]


def _named_in(said: set[str], tests: Sequence[str]) -> Iterator[Hint]:
    """Like a name that many tests call, one that many bear says less."""
    namesakes = Counter(map(subject_terms, tests))
    for test in tests:
        if name := subject_terms(test):
            yield Hint(test, 0.7 * (len(name & said) / len(name)) ** 2 / namesakes[name] ** 0.5)


def _changed_with(finder: References, paths: Sequence[str], tests: set[str], since: str | None) -> list[Hint]:
    if since is None or not tests:
        return []
    commits = changed_together(finder.root, since, paths, _COMMITS)
    times = Counter(path for commit in commits if len(commit) <= _BULK for path in commit if path in tests)
    most = max([3, *times.values()])
    reason = "often changed with this code"
    return [Hint(test, 0.8 * count / most, reason) for test, count in times.items() if count > 1]


def _shared_words(
    finder: References, changes: Sequence[SymbolChange], words: str, tests: Sequence[str]
) -> tuple[dict[str, float], dict[str, float]]:
    """How telling each word of the change is among the tests, and how well each test fits, up to 1."""
    texts = [*(change.symbol.short_name for change in changes), words]
    for change in changes:
        texts += [text for number, text in change.added if number in change.symbol.code_lines]
        texts += [text for _, text in change.removed]
    found = finder.search(list(dict.fromkeys(_WORD.findall(" ".join(texts))))[:_WORDS], tests)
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
