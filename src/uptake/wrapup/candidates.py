"""What might become a lesson, and the gates that it has to pass."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from uptake.project import Project, guidance
from uptake.store.proposals import CODE, FACT, JUDGMENT
from uptake.store.signals import DISCOVERY, ENVIRONMENT, FAILED, HYPOTHESIS, PERSON, HypothesisOutcome, Signal
from uptake.wrapup import hypotheses
from uptake.wrapup.keywords import telling_words
from uptake.wrapup.signals import phrases

GATES = REUSABLE, DISCOVERED, SPECIFIC, SIGNIFICANT = "reusable", "discovery", "specific", "significant"
PASS, FAIL, ASK = "pass", "fail", "ask"  # ask: only the person can tell

_TOPIC = re.compile(r"^[\W_]*topics?[*_]*:[*_]*[ \t]*(\S.*)", re.IGNORECASE | re.MULTILINE)
_MIN_WORDS = 3
_ECHO = 0.6  # of its telling words


@dataclass
class LessonCandidate:
    kind: str
    content: str
    signals: list[Signal]
    title: str | None = None
    category: str | None = None
    tags: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # that it is about
    everywhere: bool = False
    most_sessions: bool = True  # else it is not worth a line that every session loads
    in_passing: bool = False  # the person's words, which the rules cannot tell to be a rule
    parts: dict[str, Any] = field(default_factory=dict)
    repeats: str | None = None
    contradicts: list[str] = field(default_factory=list)  # handles
    gates: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def passes(self) -> bool:
        return all(gate["verdict"] != FAIL for gate in self.gates.values())

    def rest_on(self, more: Iterable[Signal]) -> None:
        known = {signal.id: signal for signal in (*more, *self.signals)}
        self.signals = sorted(known.values(), key=lambda signal: signal.at)


def is_fix(signal: Signal) -> bool:
    """A command that failed and later passed."""
    return signal.kind == FAILED and "passed" in signal.detail


def parts_of(evidence: Iterable[Signal]) -> dict[str, Any]:
    """What a page about a solved problem takes from the transcript."""
    fixes = list(filter(is_fix, evidence))
    return {
        "symptoms": list(dict.fromkeys(fix.quote for fix in fixes)),
        "command": fixes[0].detail["command"] if fixes else "",
        "files": list(dict.fromkeys(path for fix in fixes for path in fix.detail["paths"])),
    }


def topic_of(project: Project) -> str | None:
    found = _TOPIC.search(guidance.read(project.repo, guidance.PROFILE))
    return found[1].strip() if found else None


def judge(candidate: LessonCandidate, topic: str | None) -> None:
    """Record every gate's verdict. A model's stands only where the evidence does not fail the gate."""
    findings = {
        REUSABLE: _reusable(candidate),
        DISCOVERED: _discovered(candidate),
        SPECIFIC: _specific(candidate, topic),
        SIGNIFICANT: _significant(candidate),
    }
    given = candidate.gates
    candidate.gates = {
        name: given[name] if name in given and verdict != FAIL else {"verdict": verdict, "reason": reason}
        for name, (verdict, reason) in findings.items()
    }


def _fixes(candidate: LessonCandidate) -> list[Signal]:
    return list(filter(is_fix, candidate.signals))


def _recurs(candidate: LessonCandidate) -> bool:
    return bool(candidate.repeats) or len({signal.session for signal in candidate.signals}) > 1


def _reusable(candidate: LessonCandidate) -> tuple[str, str]:
    if _recurs(candidate):
        return PASS, "it has come up before"
    if candidate.in_passing:
        return FAIL, "you did not word it as a standing rule"
    if phrases.STANDING.search(candidate.content):
        return PASS, "it is worded as a standing rule"
    if not candidate.gates and (once := phrases.ONE_OFF.search(candidate.content)):  # no model has judged it
        return FAIL, f'"{once[0]}" ties it to one occasion'
    return ASK, "will this come up again?"


def _discovered(candidate: LessonCandidate) -> tuple[str, str]:
    if any(signal.source == PERSON for signal in candidate.signals):
        return PASS, "you had to say it"
    tries = max((fix.detail["tries"] for fix in _fixes(candidate)), default=0)
    if tries > 1:
        return PASS, f"it failed {tries} times first"
    if any(signal.kind in (DISCOVERY, HYPOTHESIS) for signal in candidate.signals):
        return PASS, "its cause had to be tracked down"
    return ASK, "it was solved at the first try"


def _specific(candidate: LessonCandidate, topic: str | None) -> tuple[str, str]:
    stated = any(signal.source == PERSON and signal.kind != HYPOTHESIS for signal in candidate.signals)
    if not stated and _rests_on_a_guess(candidate):
        return FAIL, "it rests on a guess that was not confirmed"
    if len(candidate.content.split()) < _MIN_WORDS and candidate.content.isascii():
        return FAIL, "it is too short to stand alone"
    if candidate.kind == CODE:
        return _fixed(candidate)
    if not stated and _echoes_a_tool(candidate):
        return FAIL, "only a tool's output says so"
    if candidate.kind == JUDGMENT and not topic:
        return FAIL, 'your profile has no "Topic:" line'
    if candidate.kind == JUDGMENT:
        return ASK, f"does it fit your topic, {topic}?"
    if candidate.kind != FACT:
        return ASK, "can the agent tell when it applies?"
    return (PASS, "you stated it") if stated else (ASK, "the agent said so: is it true?")


def _rests_on_a_guess(candidate: LessonCandidate) -> bool:
    """It has no other evidence, or it names a suspect that no finding does."""
    guesses = [
        s for s in candidate.signals if s.kind == HYPOTHESIS and s.outcome != HypothesisOutcome.CONFIRMED
    ]
    found = " ".join(s.text for s in candidate.signals if s not in guesses)
    claimed, shown = (telling_words(hypotheses.without_denials(t)).keys() for t in (candidate.content, found))
    return not found or any(hypotheses.blamed(guess.quote) & (claimed - shown) for guess in guesses)


def _echoes_a_tool(candidate: LessonCandidate) -> bool:
    """Anyone may have written what a tool printed."""
    printed = [signal for signal in candidate.signals if signal.source == ENVIRONMENT]
    words = telling_words(candidate.content).keys()
    copied = words & telling_words(" ".join(signal.quote for signal in printed)).keys()
    alone = len(printed) == len(candidate.signals) and not _fixes(candidate)
    return alone or len(copied) > _ECHO * len(words)


def _fixed(candidate: LessonCandidate) -> tuple[str, str]:
    """The rules see only a command that is run again, and a fix may show in many other ways."""
    fixes = [fix.detail for fix in _fixes(candidate)]
    if any(fix["paths"] or fix["commands"] or fix["passed"] != fix["command"] for fix in fixes):
        return PASS, "it has the exact error, and the command passed after the fix"
    if len(fixes) == len(candidate.signals):
        return FAIL, "the command passed again with nothing changed, so no fix is known"
    return ASK, "did the fix work?"


def _significant(candidate: LessonCandidate) -> tuple[str, str]:
    if _recurs(candidate):
        return PASS, "it has gone wrong more than once"
    return ASK, "would a later session go wrong without it?"
