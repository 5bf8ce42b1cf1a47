"""What a task's text says about where to look: its terms, the names that it uses and the paths in it."""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import dataclass

from uptake.core.errors import UptakeError
from uptake.core.plain_text import storable
from uptake.text.terms import terms_of, terms_of_each, words_in

MAX_FOCUS_CHARS = 100_000
_TERMS = 300
_TITLE = 2.0  # what a term of the first line counts for, on top
_ASIDE = re.compile(r"(?im)https?://\S+|<!--[^<]{0,2000}?-->|^[\w-]{1,30}-by: .*|\bline \d+")
# "fix(parser): ..." or "parser: ..."
_LABEL = re.compile(r"([\w/.-]{1,40})(?:\(([^()\n]{1,60})\))?!?: ")
_CHORES = frozenset(
    """fix fixes fixed feat feature chore refactor perf bug bugs issue problem add adds added update improve
    change make use implement support allow remove investigate debug explain understand work works broken
    deprecate deprecated extract rename wrong properly correctly wip code""".split()
)
# How people describe any fault. That code lacks these words does not show that it is beside the point.
_FILLER = frozenset(
    """never always sometimes often still again twice instead anymore already really seems looks happens
    keeps stop stops fails failing crash crashes slow faster bigger smaller better something anything
    everything way need needs want try trying like get gets getting goes going""".split()
)
_HYPHENATED = re.compile(r"\b[A-Za-z]+(?:-[A-Za-z]+)+")  # "add-ons" is `addons` in code
_NAME = re.compile(r"(`?)([A-Za-z_]\w{2,60})(\(?)")
_PATH = re.compile(r"[\w@~-]{1,80}(?:[./\\][\w@-]{1,80}){1,20}")
# Python prints the deepest frame last, and other languages print it first.
_PYTHON_FRAME = re.compile(r'File "([^"\n]{1,300})", line \d')
_OTHER_FRAME = re.compile(r"(?m)^[ \t]{1,20}(?:at [^\n(]{0,200}?\(?)?([\w@~./\\-]{1,300}\.\w{1,4}):\d")


@dataclass(frozen=True)
class Task:
    terms: dict[str, float]
    title: set[str]  # the terms of its first line
    scope: set[str]  # those of a label that opens it
    words: dict[str, str]  # the term of each telling word, taken whole -> the word as typed
    pairs: list[tuple[str, ...]]  # two terms in a row
    phrases: list[tuple[str, ...]]  # three
    names: dict[str, float]  # as typed -> how surely it is meant as code
    spelled: set[str]  # the names that plain words of its first line make: "user list" gives `userlist`
    mentions: list[list[str]]  # the parts of each path or dotted name, in order
    frames: list[list[str]]  # the same for a traceback's files, deepest first

    def spells(self, symbol: str) -> bool:
        return symbol.rpartition(".")[2].replace("_", "").lower() in self.spelled


def read_task(focus: str) -> Task:
    if len(focus) > MAX_FOCUS_CHARS:
        raise UptakeError(
            "too_large", f"The task is over {MAX_FOCUS_CHARS:,} characters.", "Give its telling part."
        )
    focus = storable(focus).strip("\ufeff \t\r\n")
    prose = _ASIDE.sub(" ", focus).strip()
    first = prose.partition("\n")[0][:300]
    joined = terms_of(" ".join(word.replace("-", "") for word in _HYPHENATED.findall(first)))
    title = {*terms_of(_without_chores(first)), *joined}
    label = _LABEL.match(first)
    # A commit's message often repeats its lines.
    lines = terms_of_each(dict.fromkeys(line.strip("*- \t\r") for line in prose.split("\n")))
    chores = set(terms_of(" ".join(_CHORES))) - title
    weights = {
        term: (1 + math.log(times) + _TITLE * (term in title)) * (0.4 if term in chores else 1)
        for term, times in Counter(term for line in (*lines, joined) for term in line).items()
    }
    telling = [word for word in words_in(_without_chores(prose)) if word.lower() not in _FILLER]
    typed = list(dict.fromkeys(telling or words_in(prose)))
    frames = [*reversed(_PYTHON_FRAME.findall(focus)), *_OTHER_FRAME.findall(focus)]
    return Task(
        terms=dict(Counter(weights).most_common(_TERMS)),
        title=title,
        scope=set(terms_of(_without_chores(label[2] or label[1]))) if label else set(),
        words={terms[0]: word for word, terms in zip(typed, terms_of_each(typed), strict=True) if terms},
        pairs=_runs(lines, 2),
        phrases=_runs(lines, 3),
        names=_names(prose, len(first)),
        spelled={"".join(run) for length in (2, 3, 4) for run in _runs([words_in(first.lower())], length)},
        mentions=list(map(_parts, dict.fromkeys(_PATH.findall(focus))))[-300:],
        frames=list(map(_parts, dict.fromkeys(frames)))[:100],
    )


def _without_chores(text: str) -> str:
    return " ".join(word for word in words_in(text) if word.lower() not in _CHORES)


def _runs(lines: list[list[str]], length: int) -> list[tuple[str, ...]]:
    runs = (tuple(line[at : at + length]) for line in lines for at in range(len(line) - length + 1))
    return list(dict.fromkeys(runs))


def _parts(path: str) -> list[str]:
    return re.split(r"[./\\]", path)


def _names(prose: str, title_chars: int) -> dict[str, float]:
    names: dict[str, float] = {}
    for found in _NAME.finditer(prose):
        quoted, name, called = found.groups()
        is_member = prose[found.start() - 1 : found.start()] == "."
        is_code = quoted or called or is_member or "_" in name or not (name[1:].islower() or name.isupper())
        sureness = 1 if is_code else 0.4 if name[0].isupper() else 0.15
        names[name] = max(names.get(name, 0), sureness * (2 if found.start() < title_chars else 1))
    return dict(Counter(names).most_common(500))
