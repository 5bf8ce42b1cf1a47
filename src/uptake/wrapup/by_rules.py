"""Draft candidates with no model. Only what the person stated as a rule, or wrote down, is proposed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from uptake.store.proposals import BEHAVIOUR, FACT, PROCEDURE
from uptake.store.signals import (
    CORRECTION,
    DISCOVERY,
    FRUSTRATION,
    HYPOTHESIS,
    LEARNING_LOOP,
    PERSON,
    Signal,
)
from uptake.wrapup.candidates import LessonCandidate
from uptake.wrapup.keywords import EMPTY
from uptake.wrapup.signals import phrases

_PATH = re.compile(r"[\w.-]+(?:/[\w.-]*)+")


def candidates(signals: Sequence[Signal]) -> Iterator[LessonCandidate]:
    for signal in signals:
        if signal.found_by in ("note", LEARNING_LOOP):
            if signal.kind not in (HYPOTHESIS, FRUSTRATION):
                yield from_words(signal.text, signal)
        elif signal.kind == CORRECTION and signal.source == PERSON:
            if rule := phrases.rule_in(signal.quote):
                yield from_words(rule, signal)
            elif phrases.is_order(signal.quote):
                # It is set aside, and counts if it repeats a lesson or is said in another session.
                candidate = from_words(signal.quote, signal)
                candidate.in_passing = True
                yield candidate


def _sentence(text: str) -> str:
    text = phrases.LEAD_IN.sub("", text).strip()
    first = text.partition(" ")[0].partition("'")[0]
    # A name in code keeps its case.
    if first.isalpha() and (first in EMPTY or phrases.ORDER.match(text)):
        text = text[0].upper() + text[1:]
    return f"{text}." if text[-1:].isalnum() and "\n" not in text else text


def from_words(text: str, signal: Signal) -> LessonCandidate:
    content = _sentence(text)
    candidate = LessonCandidate(FACT, content, [signal], everywhere=bool(phrases.ANY_PROJECT.search(content)))
    if phrases.STEPS.search(content):
        candidate.kind = PROCEDURE
    elif signal.kind != DISCOVERY and phrases.ORDER.search(content):
        candidate.kind, candidate.paths = BEHAVIOUR, [path.rstrip(".") for path in _PATH.findall(content)]
    return candidate
