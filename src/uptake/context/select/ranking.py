"""Score a workspace's files, and the pieces of the likeliest, for a task."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from heapq import nlargest

from uptake.code.related_tests import likeness, subject_terms
from uptake.context.chunks import CODE, CONFIG, DOC, TEST
from uptake.context.select import features
from uptake.context.select.features import PieceMatch, Values
from uptake.context.select.indexing import Index
from uptake.context.select.task import Task
from uptake.store import workspace_index as tables
from uptake.store.workspace_index import FileRow
from uptake.text.terms import terms_of

# Feature -> its weight. Each feature runs from 0 to 1. `benchmarks/select_weights.py` fits them.
WEIGHTS = {
    "words": 1.1, "title": 0.8, "pairs": 1.7, "phrase": 1.7, "rare": 1.4, "pieces": 2.4, "covers": 1.5,
    "defines": 0.1, "path": 1.6, "scope": 2.2, "mentioned": 1.7, "deep": 0.8, "size": 1.3,
}  # fmt: skip
TEST_WEIGHTS = {
    "words": 1.9, "title": 0.6, "pairs": 1.6, "phrase": 1.4, "rare": 1.7, "pieces": 2.0, "covers": 0.5,
    "path": 1.8, "scope": 2.1, "mentioned": 1.5, "size": 1.4, "namesake": 1.4, "uses": 1.7, "checks": 1.0,
}  # fmt: skip
# The same where there is a history. `benchmarks/select_history.py` fits them.
PAST_WEIGHTS = {
    "words": 0.9, "title": 0.4, "pairs": 1.9, "phrase": 0.9, "rare": 0.5, "pieces": 0.6, "best": 1.0,
    "covers": 0.5, "defines": 0.5, "path": 1.3, "scope": 1.9, "mentioned": 2.3, "deep": 0.8, "size": 0.2,
    "similar": 1.5, "recent": 1.5, "often": 1.0,
}  # fmt: skip
PAST_TEST_WEIGHTS = {
    "words": 1.7, "title": 0.0, "pairs": 1.8, "phrase": 1.1, "rare": 0.6, "pieces": 1.5, "covers": 0.0,
    "path": 0.9, "scope": 1.9, "mentioned": 1.3, "size": 0.0, "namesake": 1.1, "uses": 0.8, "checks": 0.3,
    "similar": 1.8, "recent": 1.3, "often": 0.1,
}  # fmt: skip
FULL = 12  # evidence that gives a score of 1
_ENOUGH_PAST = 20  # commits; with fewer, the weights lie between the two sets
_PRIORS = {CODE: 1.0, TEST: 0.85, CONFIG: 0.6, DOC: 0.55}
_WEIGHED = {CODE: 28, TEST: 18, CONFIG: 2, DOC: 4}  # files of each kind whose pieces are scored
_ASIDES = frozenset("example examples sample samples demo demos benchmark benchmarks bench scripts".split())
_ABOUT_DOCS = frozenset("doc document readm guid tutori changelog".split())  # as stems
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts", ".pyi")
_CHECK = re.compile(r"^test|assert|expect")
_LARGE_FILE = 5000  # terms
_LEADING = 5  # files whose tests are looked for
_RARE_USE = 40  # files
_NAMESAKE = 0.7


@dataclass
class Ranked:
    file: FileRow
    prior: float
    weights: dict[str, float]
    features: dict[str, float] = field(default_factory=dict)
    matches: list[PieceMatch] = field(default_factory=list)  # one for each piece, in the file's order
    names: dict[int, list[str]] = field(default_factory=dict)  # the task's, by the start of their piece
    tests: str = ""  # the likely file that it is a test of

    @property
    def score(self) -> float:
        evidence = sum(self.weights.get(name, 0) * value for name, value in self.features.items())
        return self.prior * evidence / FULL


def rank(index: Index, task: Task, always: Collection[int] = ()) -> list[Ranked]:
    """Best first. If the task matches nothing, there are only the files in `always`."""
    rarity = features.rarities(index, task.terms)
    worth = features.worth_of(task, rarity)
    words, title = features.by_words(index, task, worth)
    past = features.by_history(index, task)
    files = [file for n, file in index.files.items() if n in words or n in past.similar or n in always]
    defines, named = features.by_definitions(index, task)
    paths, scopes = features.by_paths(task, worth, files)
    mentioned, deep = features.by_mentions(task, files)
    found = {
        "words": _shares(words),
        "title": _shares(title),
        "defines": _shares(defines),
        "path": _shares(paths),
        "rare": features.by_rare_words(index, task, worth),
        "scope": scopes,
        "mentioned": mentioned,
        "deep": deep,
        "phrase": features.by_phrases(index, task, rarity),
        "pairs": features.by_pairs(index, task, worth),
        "similar": _past_shares(index, task, past.similar),
        "recent": _past_shares(index, task, past.recent),
        "often": _past_shares(index, task, past.often),
    }
    found["size"] = {file.n: _bulk(file) for file in files}
    sources = _weigh(index, task, worth, found, [file for file in files if file.kind != TEST], always)
    tests = [file for file in files if file.kind == TEST]
    leading = [each for each in sources if each.file.kind == CODE][:_LEADING]
    found |= _by_code(index, leading, tests)
    ranked = sources + _weigh(index, task, worth, found, tests, always)
    for each in ranked:
        each.names = named.get(each.file.n, {})
        if each.file.kind == TEST:
            likely = (source.file.path for source in leading)
            each.tests = next((path for path in likely if likeness(path, each.file.path) >= _NAMESAKE), "")
    if not _is_matched(task, rarity, ranked, past.said):
        return [each for each in ranked if each.file.n in always]
    return sorted(ranked, key=_order)


def _order(each: Ranked) -> tuple[float, str]:
    return -each.score, each.file.path


def _weigh(
    index: Index,
    task: Task,
    worth: dict[str, float],
    found: dict[str, Values],
    files: list[FileRow],
    always: Collection[int],
) -> list[Ranked]:
    """Read the pieces of the likeliest files, and add what they show: a file is as good as its functions."""
    weights = _weights(len(index.past), are_tests=any(file.kind == TEST for file in files))
    ranked = [Ranked(file, _prior(task, file), weights) for file in _likeliest(files, found, weights, always)]
    title = {term: worth[term] / task.terms[term] for term in task.title & worth.keys()}
    pieces: Values = {}
    best: Values = {}
    covers: Values = {}
    checks: Values = {}
    for each in ranked:
        each.matches = features.matches_in(index, worth, each.file)
        matches = [match for match in each.matches if match.terms and not match.piece.boilerplate]
        pieces[each.file.n] = sum(nlargest(3, (match.score for match in matches)))
        best[each.file.n] = max((match.score for match in matches), default=0)
        # How much of the task's first line one function has, with the help of its path.
        in_path = title.keys() & each.file.path_terms.split()
        covered = {frozenset(in_path | title.keys() & match.terms) for match in matches}
        covers[each.file.n] = max((sum(map(title.__getitem__, terms)) for terms in covered), default=0)
        if each.file.kind == TEST:  # a test case, rather than a helper or sample data
            checks[each.file.n] = any(_CHECK.search(match.piece.terms) for match in matches)
    found = found | {
        "pieces": _shares(pieces),
        "best": _shares(best),
        "covers": _shares(covers),
        "checks": checks,
    }
    for each in ranked:
        each.features = {
            name: values[each.file.n] for name, values in found.items() if values.get(each.file.n)
        }
    return sorted(ranked, key=_order)


def _shares(values: Values) -> Values:
    """Of the best, so that no signal's scale depends on the task's length or the workspace's size."""
    best = max(values.values(), default=0)
    return {n: value / best for n, value in values.items() if value}


def _past_shares(index: Index, task: Task, values: Values) -> Values:
    """Of the best of its kind. Docs and configuration change beside all sorts of work, which says nothing."""
    kinds = (CODE, TEST, DOC) if task.title & _ABOUT_DOCS else (CODE, TEST)
    groups = ({n: value for n, value in values.items() if index.files[n].kind == kind} for kind in kinds)
    return {n: math.sqrt(share) for group in groups for n, share in _shares(group).items()}


def _weights(commits: int, are_tests: bool) -> dict[str, float]:
    plain, with_past = (TEST_WEIGHTS, PAST_TEST_WEIGHTS) if are_tests else (WEIGHTS, PAST_WEIGHTS)
    trust = min(1, commits / _ENOUGH_PAST)
    return {name: trust * weight + (1 - trust) * plain.get(name, 0) for name, weight in with_past.items()}


def _prior(task: Task, file: FileRow) -> float:
    if file.kind == DOC and task.title & _ABOUT_DOCS:
        return 0.75
    if file.kind == CODE and file.path.endswith(_DECLARATIONS) and "type" not in task.title:
        return 0.8
    folders = _ASIDES.intersection(file.path.split("/")[:-1])
    return _PRIORS[file.kind] * (0.7 if folders and task.title.isdisjoint(terms_of(min(folders))) else 1)


def _bulk(file: FileRow) -> float:
    """More work is done in large files than BM25 allows for."""
    return min(1, math.log1p(file.size / 100) / math.log1p(_LARGE_FILE / 100))


def _likeliest(
    files: list[FileRow], found: dict[str, Values], weights: dict[str, float], always: Collection[int]
) -> Iterator[FileRow]:
    scores = dict.fromkeys((file.n for file in files), 0.0)
    for name, values in found.items():
        # Words stand in for the pieces, which are not yet read.
        weight = weights.get(name, 0) * (2 if name in ("words", "title") else 1)
        for n in values.keys() & scores.keys():
            scores[n] += weight * values[n]
    places = Counter(_WEIGHED)
    for file in sorted(files, key=lambda file: (-scores[file.n], file.path)):
        if places[file.kind] > 0 or file.n in always:
            places[file.kind] -= 1
            yield file


def _is_matched(task: Task, rarity: dict[str, float], weighed: Collection[Ranked], said: set[str]) -> bool:
    """Scores are shares of the best, so something always scores well. A stray word or two is no match."""
    words = set(task.words)
    if any(task.names.get(task.words[term], 0) >= 1 for term in words & rarity.keys()):
        return True
    in_code: set[str] = set()
    for each in weighed:
        in_path = words.intersection(each.file.path_terms.split())
        together = (len(in_path | words & match.terms) for match in each.matches if match.terms)
        is_named = "mentioned" in each.features or "scope" in each.features
        if is_named or max(together, default=len(in_path)) > min(3, len(words) / 2):
            return True
        if each.file.kind == CODE:
            if any(task.spells(match.piece.name) for match in each.matches if words & match.terms):
                return True
            names = (words.intersection(match.piece.name_terms.split()) for match in each.matches)
            if len(in_path.union(*names)) * 2 >= len(words) > 0:
                return True
            in_code.update(*(words & match.terms for match in each.matches))
    return len(in_code | words & said) > 0.7 * len(words)


def _by_code(index: Index, leading: list[Ranked], tests: list[FileRow]) -> dict[str, Values]:
    """A test is likely if it is named after likely code, or uses that code's likeliest functions."""
    namesakes: Values = defaultdict(float)
    uses: Values = defaultdict(float)
    for place, source in enumerate(leading):
        trust = 0.7**place
        for test in named_after(source.file, tests):
            namesakes[test.n] = max(namesakes[test.n], trust * likeness(source.file.path, test.path))
        best = nlargest(3, source.matches, key=lambda match: match.score)
        names = {" ".join(terms_of(part)[:1]) for match in best for part in match.piece.name.split(".")}
        module = " ".join(source.file.path_terms.split()[-3:])
        used: Values = defaultdict(float)
        for phrase in sorted({module, *names} - {""}):
            for n in (users := tables.holding(index.store, phrase, _RARE_USE)):
                used[n] += 1 / math.sqrt(len(users))
        for n, value in used.items():
            uses[n] = max(uses[n], trust * min(1, value))
    return {"namesake": namesakes, "uses": uses}


def named_after(source: FileRow, tests: Collection[FileRow]) -> set[FileRow]:
    """Those whose path has a term of the source's name, which the index tells quickly."""
    return {test for term in subject_terms(source.path) for test in tests if term in test.path_terms}
