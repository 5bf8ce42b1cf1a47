"""Draft candidates with no model. The person is then the gate."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from uptake.store.proposals import BEHAVIOUR, CODE, FACT, PROCEDURE
from uptake.store.signals import (
    CORRECTION,
    DISCOVERY,
    FRUSTRATION,
    HYPOTHESIS,
    LEARNING_LOOP,
    HypothesisOutcome,
    Signal,
)
from uptake.wrapup import hypotheses
from uptake.wrapup.candidates import LessonCandidate, is_fix, parts_of
from uptake.wrapup.keywords import EMPTY, telling_words
from uptake.wrapup.signals import phrases
from uptake.wrapup.signals.by_rules import what_fixed

_NEAR = 600  # seconds between a stated cause and the fix that it belongs to
_FOUND = re.compile(
    r"^(?:(?:found it|confirmed|til)[.:!,]\s*|(?:so,? |it )?turn(?:s|ed) out,? (?:that )?)+", re.IGNORECASE
)
_PATH = re.compile(r"[\w.-]+(?:/[\w.-]*)+")


def candidates(signals: Sequence[Signal]) -> Iterator[LessonCandidate]:
    causes = [signal for signal in signals if signal.kind == DISCOVERY and _stands(signal, signals)]
    wrong = [signal for signal in signals if signal.outcome == HypothesisOutcome.DISPROVED]
    for fix in filter(is_fix, signals):
        near = [cause for cause in causes if _explains(cause, fix)]
        cause = min(near, key=lambda cause: abs(cause.at - fix.at), default=None)
        causes = [each for each in causes if each is not cause]
        yield _from_fix(fix, cause, [guess for guess in wrong if _explains(guess, fix)])
    for signal in signals:
        was_written_down = signal.found_by in ("note", LEARNING_LOOP)
        is_note = was_written_down and signal.kind not in (HYPOTHESIS, FRUSTRATION, DISCOVERY)
        if is_note or signal.kind == CORRECTION or signal in causes:
            yield _from_words(signal)


def _stands(finding: Signal, signals: Sequence[Signal]) -> bool:
    """An agent states a wrong cause as firmly as the right one, and may only say what the cause was not."""
    return (
        bool(telling_words(_cause(finding)))
        and hypotheses.verdict_on(finding, signals)[0] != HypothesisOutcome.DISPROVED
    )


def _explains(cause: Signal, fix: Signal) -> bool:
    same_task = cause.session == fix.session and cause.detail.get("prompt") == fix.detail.get("prompt")
    return same_task and abs(cause.at - fix.at) < _NEAR


def _cause(finding: Signal) -> str:
    return _sentence(hypotheses.without_denials(_FOUND.sub("", finding.text)))


def _sentence(text: str) -> str:
    text = _FOUND.sub("", phrases.LEAD_IN.sub("", text)).strip()
    first = text.partition(" ")[0].partition("'")[0]
    # A name in code keeps its case.
    if first.isalpha() and (first in EMPTY or phrases.ORDER.match(text)):
        text = text[0].upper() + text[1:]
    return f"{text}." if text[-1:].isalnum() and "\n" not in text else text


def _from_fix(fix: Signal, cause: Signal | None, wrong: list[Signal]) -> LessonCandidate:
    # What was run on a wrong guess is no part of the fix.
    innocent = {stem for guess in wrong for stem in hypotheses.blamed(guess.quote)}
    commands = [each for each in fix.detail["commands"] if innocent.isdisjoint(telling_words(each))]
    steps = fix.detail | {"commands": commands} if commands or fix.detail["paths"] else fix.detail
    why, remedy = _cause(cause) if cause else "", f"It passed {what_fixed(steps)}."
    content = " ".join(filter(None, (f"`{fix.detail['command']}` failed with `{fix.quote}`.", why, remedy)))
    evidence = [fix, cause] if cause else [fix]
    parts = parts_of(evidence) | {"cause": why, "fix": remedy}
    return LessonCandidate(CODE, content, evidence, fix.quote[:100], "gotchas", parts=parts)


def _from_words(signal: Signal) -> LessonCandidate:
    content = _cause(signal) if signal.kind == DISCOVERY else _sentence(signal.text)
    candidate = LessonCandidate(FACT, content, [signal], everywhere=bool(phrases.ANY_PROJECT.search(content)))
    if phrases.STEPS.search(content):
        candidate.kind = PROCEDURE
    elif signal.kind != DISCOVERY and phrases.ORDER.search(content):
        candidate.kind, candidate.paths = BEHAVIOUR, [path.rstrip(".") for path in _PATH.findall(content)]
    return candidate
