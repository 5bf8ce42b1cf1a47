"""The evidence that a file bears on a task. Each function gives values by the file's number."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from heapq import nlargest
from typing import NamedTuple

from uptake.code.related_tests import PLAIN_NAMES
from uptake.context.select.indexing import Index
from uptake.context.select.task import Task
from uptake.store import history_index
from uptake.store import workspace_index as tables
from uptake.store.workspace_index import FileRow, PieceRow

Values = dict[int, float]

_TERMS = 50  # a long task is searched by its most telling ones
_PHRASES = 60  # of each length
_RARE_PHRASE = 12  # files
_RARE_PAIR = 60
_USUAL_PIECE = 60  # terms
_MESSAGE_AGE, _EDIT_AGE = 10, 3  # commits, after which each counts for half


class PieceMatch(NamedTuple):
    piece: PieceRow
    score: float
    terms: set[str]
    name_score: float  # the part of the score that its name earns


class PastEvidence(NamedTuple):
    similar: Values  # the file was edited by commits whose messages read like the task
    recent: Values
    often: Values  # with late edits counting for more
    said: set[str]  # the task's terms that some message has


def rarities(index: Index, terms: Iterable[str]) -> dict[str, float]:
    """Of those that occur at all."""
    total = sum(bool(file.size) for file in index.files.values())
    spreads = {term: tables.spread(index.store, term) for term in terms}
    return {term: math.log1p((max(0, total - n) + 0.5) / (n + 0.5)) for term, n in spreads.items() if n}


def worth_of(task: Task, rarity: dict[str, float]) -> dict[str, float]:
    worth = {term: task.terms[term] * value for term, value in rarity.items()}
    return {term: worth[term] for term in nlargest(_TERMS, worth, key=worth.__getitem__)}


def by_words(index: Index, task: Task, worth: dict[str, float]) -> tuple[Values, Values]:
    """BM25 for the whole task, and for its first line."""
    total = sum(bool(file.size) for file in index.files.values())
    words: Values = defaultdict(float)
    title: Values = defaultdict(float)
    for term, weight in worth.items():
        rows = tables.scores(index.store, term)
        # Take out SQLite's own rarity: it is zero for a term in half of the files, as in a small workspace.
        weight /= max(1e-6, math.log((max(0, total - len(rows)) + 0.5) / (len(rows) + 0.5)))
        for values in (words, title) if term in task.title else (words,):
            for n, score in rows:
                values[n] += weight * score
    return words, title


def by_phrases(index: Index, task: Task, rarity: dict[str, float]) -> Values:
    """Rare runs of words, such as an error message or a quoted line of code."""
    known = (phrase for phrase in task.phrases if all(map(rarity.__contains__, phrase)))
    return _holders(index, known, rarity, _RARE_PHRASE, half=1)


def by_pairs(index: Index, task: Task, worth: dict[str, float]) -> Values:
    """Telling words that stand side by side in the file as they do in the task."""
    known = (pair for pair in task.pairs if all(map(worth.__contains__, pair)))
    return _holders(index, known, worth, _RARE_PAIR, half=2)


def by_rare_words(index: Index, task: Task, worth: dict[str, float]) -> Values:
    """Words of the first line that few files have, such as an error's code. A long task drowns them."""
    return _holders(index, [(term,) for term in worth if term in task.title], worth, _RARE_PHRASE, half=1)


def _holders(
    index: Index, phrases: Iterable[tuple[str, ...]], worth: dict[str, float], most: int, half: float
) -> Values:
    """Each phrase is shared among the files of one kind that hold it. `half` of them give a value of 0.5."""
    values: Values = defaultdict(float)
    for phrase in nlargest(_PHRASES, phrases, key=lambda phrase: sum(map(worth.__getitem__, phrase))):
        found = index.files.keys() & tables.holding(index.store, " ".join(phrase), most)
        kinds = Counter(index.files[n].kind for n in found)
        for n in found:
            values[n] += 1 / kinds[index.files[n].kind]
    return {n: value / (value + half) for n, value in values.items()}


def by_definitions(index: Index, task: Task) -> tuple[Values, dict[int, dict[int, list[str]]]]:
    """With the names that are surely meant as code, by file and first line."""
    typed = {name.lower(): name for name in sorted(task.names, key=task.names.__getitem__)}
    rows = tables.definitions(index.store, typed)
    owners = Counter(name for name, _ in {(row["name"], row["file"]) for row in rows})
    best: dict[tuple[int, str], float] = defaultdict(float)
    named: dict[int, dict[int, list[str]]] = defaultdict(dict)
    for lower, n, start, full_name in rows:
        name, (*outer, last) = typed[lower], full_name.split(".")
        weight = task.names[name] ** 2 * (1 if last == name else 0.3) / owners[lower] ** 0.7
        best[n, name] = max(best[n, name], weight * (2 if outer and outer[-1] in task.names else 1))
        if task.names[name] >= 1 and last == name:
            named[n].setdefault(start, []).append(name)
    values: Values = defaultdict(float)
    for (n, _), weight in best.items():
        values[n] += weight
    return {n: math.sqrt(value) for n, value in values.items()}, named


def by_mentions(task: Task, files: Iterable[FileRow]) -> tuple[Values, Values]:
    """Files named by a path or a dotted module, and those deep in a traceback."""
    said = {part for parts in (*task.mentions, *task.frames) for part in parts}
    endings: dict[tuple[str, ...], set[int]] = defaultdict(set)
    for file in files if said else ():
        *folders, name = file.path.split("/")
        stem = name.partition(".")[0]
        is_plain = stem.strip("_") in PLAIN_NAMES
        if stem in said or (is_plain and folders and folders[-1] in said):
            for parts in ([*folders, *name.split(".")], [*folders, stem], folders if is_plain else []):
                for length in range(2, len(parts) + 1):
                    endings[tuple(parts[-length:])].add(file.n)

    def meant(parts: list[str]) -> Collection[int]:
        """The longest match counts."""
        lengths = range(min(len(parts), 20), 1, -1)
        runs = (tuple(parts[at : at + length]) for length in lengths for at in range(len(parts) - length + 1))
        return next((endings[run] for run in runs if run in endings), ())

    mentioned: Values = {}
    for found in map(meant, task.mentions):
        mentioned |= {n: max(mentioned.get(n, 0), 1 / len(found)) for n in found}
    deep: Values = {}
    for depth, found in enumerate(filter(None, map(meant, task.frames))):
        deep = dict.fromkeys(found, 0.6**depth / len(found)) | deep
    return mentioned, deep


def by_paths(task: Task, worth: dict[str, float], files: Iterable[FileRow]) -> tuple[Values, Values]:
    """Paths that have the task's terms, and those that its opening label names."""
    paths: Values = {}
    scopes: Values = {}
    for file in files:
        if found := worth.keys() & file.path_terms.split():
            paths[file.n] = sum(map(worth.__getitem__, found))
            scopes[file.n] = len(found & task.scope) / (len(task.scope) or 1)
    return paths, scopes


def by_history(index: Index, task: Task) -> PastEvidence:
    """Age is counted in commits, so a project that rested for a year is taken up where it was left."""
    found = PastEvidence(defaultdict(float), {}, defaultdict(float), set())
    if not index.past:
        return found
    likeness: dict[int, float] = defaultdict(float)
    for term in nlargest(_TERMS, task.terms, key=task.terms.__getitem__):
        for commit, score in history_index.scores(index.store, term):
            likeness[commit] += task.terms[term] * score
            found.said.add(term)
    numbers = {file.path: n for n, file in index.files.items() if file.size}
    for age, (commit, breadth, paths) in enumerate(index.past):
        # One close message is worth more than many faint ones, and says less of each file the more it edits.
        share = 1 / math.sqrt(breadth)
        worth = likeness.get(commit, 0) ** 2 * share / (age + _MESSAGE_AGE)
        for path in paths:
            if (n := numbers.get(path)) is None:
                continue
            if n not in found.recent:
                found.recent[n] = 1 / math.log2(age + 2)
            found.often[n] += share / (age + _EDIT_AGE)
            if worth:
                found.similar[n] += worth
    return found


def matches_in(index: Index, worth: dict[str, float], file: FileRow) -> list[PieceMatch]:
    """Each of a file's pieces, in order, with BM25 and a bonus for terms in its name."""
    matches = []
    for piece in tables.pieces(index.store, file.n):
        terms = piece.terms.split()
        found = list(filter(worth.__contains__, terms))
        named = set(filter(worth.__contains__, piece.name_terms.split()))
        damping = 1.2 * (0.6 + 0.4 * len(terms) / _USUAL_PIECE)
        score = 0.0
        for term in (matched := named.union(found)):
            times = found.count(term)
            score += worth[term] * (2.2 * times / (times + damping) + (term in named))
        matches.append(PieceMatch(piece, score, matched, sum(map(worth.__getitem__, named))))
    return matches
