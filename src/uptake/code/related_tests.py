"""Which tests are about which code. `core.paths.role_of` says whether a file is a test at all."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from uptake.text.terms import terms_of

# These say nothing of what a file is about.
PLAIN_NAMES = frozenset("init index mod main lib src test tests spec".split())

_AFFIX = re.compile(r"^tests?[_-]|[_-](?:tests?|spec|unittest)$|Tests?$")
_HELPERS = ("conftest", "__init__", "helper", "helpers")
_TYPES_ONLY = re.compile(r"/typ(?:es|ing)/|\.test-d\.")  # these run no code


class Hint(NamedTuple):
    """Evidence that a test is related. With no reason it only adds to other evidence."""

    test: str
    score: float
    reason: str = ""


def related_tests(
    sources: Sequence[str],
    tests: Collection[str],
    uses: Iterable[Hint],
    others: Iterable[Hint] = (),
    enough: float = 0.5,
    near_best: float = 0.4,
) -> dict[str, str]:
    """The related tests, best first, each with its reason.

    Those of `tests` are judged by their names. `uses` come from `shared_among`, with the users of a symbol
    as `References` or the select index finds them. A test needs `enough`, and `near_best` of the best score.
    """
    scores: defaultdict[str, float] = defaultdict(float)
    reasons: dict[str, str] = {}
    for test, score, reason in chain(uses, _by_name(sources, tests), others):
        if holds_tests(test):
            scores[test] += score / 2 if _TYPES_ONLY.search(test) else score
            if reason:
                reasons.setdefault(test, reason)
    least = max(enough, near_best * max(scores.values(), default=0))
    ranked = sorted(reasons, key=lambda test: (-scores[test], test))
    return {test: reasons[test] for test in ranked if scores[test] >= least}


def shared_among(users: Collection[str], score: float, reason: str) -> list[Hint]:
    """A name that many tests use says less of each."""
    return [Hint(test, score / len(users) ** 0.5, reason) for test in users]


def _by_name(sources: Sequence[str], tests: Collection[str]) -> Iterator[Hint]:
    best: dict[str, tuple[float, str]] = {}
    for source in sources:
        for test in tests:
            if is_named_after(test, source) or subject_terms(source) & _path_terms(test):
                best[test] = max(best.get(test, (0, "")), (likeness(source, test), source))
    namesakes = defaultdict(list)
    for test, (fit, _) in best.items():
        namesakes[subject_of(test)].append(fit)
    for test, (fit, source) in best.items():
        rivals = sum(other >= fit for other in namesakes[subject_of(test)])
        relation = "after" if is_named_after(test, source) else "like"
        yield Hint(test, fit / rivals**0.5, f"named {relation} {source}")


def holds_tests(test: str) -> bool:
    """As opposed to helping them."""
    return os.path.splitext(os.path.basename(test))[0] not in _HELPERS


def is_named_after(test: str, source: str) -> bool:
    return subject_of(test) in (subject_of(source), _bare(os.path.basename(source)).lower())


def likeness(source: str, test: str) -> float:
    """How far a test's path says that it is about the source, from 0 to 1."""
    named = 1 if is_named_after(test, source) else _overlap(subject_terms(source), subject_terms(test))
    return 0.7 * named + 0.3 * _overlap(_path_terms(source), _path_terms(test))


def subject_of(path: str) -> str:
    """The same for `src/auth.ts`, `tests/auth_tests.py` and `auth/main.go`."""
    return _name_of(path).lower()


@lru_cache(maxsize=4096)
def subject_terms(path: str) -> frozenset[str]:
    return frozenset(terms_of(_name_of(path))) - PLAIN_NAMES


@lru_cache(maxsize=4096)
def _name_of(path: str) -> str:
    """The file's own name or, if that is plain, the nearest folder's that is not."""
    names = [_bare(part) for part in reversed(path.split("/"))]
    return next((name for name in names if name and name.lower() not in PLAIN_NAMES), names[0])


def _bare(part: str) -> str:
    return _AFFIX.sub("", part.partition(".")[0]).strip("_").replace("-", "_")


@lru_cache(maxsize=4096)
def _path_terms(path: str) -> frozenset[str]:
    return frozenset(terms_of(os.path.splitext(path)[0])) - {"test", "src", "lib"}


def _overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return len(ours & theirs) / (len(ours | theirs) or 1)
