"""Tell from later words, in English, whether a suspected cause was the real one. In doubt it stays open."""

from __future__ import annotations

import re
from collections.abc import Sequence

from uptake.store.signals import DISCOVERY, HYPOTHESIS, PERSON, HypothesisOutcome, Signal
from uptake.wrapup.keywords import EMPTY, telling_words

_BLAME = r"(?:the (?:real |root |actual )?(?:cause|culprit|problem|issue|reason|bug)|to blame|at fault)"
_IS = r"(?:'s|\bis|\bwas|\bare|\bwere|\b(?:might|may|could|must|to) be|\blooks?|\bseems?)"
_HEDGE = r"(?:(?:probably|likely|possibly|really|actually|indeed|just|completely|perfectly|most) )*"
_CLAUSE = re.compile(
    r"([.;:!,]\s+|\s*[\u2013\u2014]\s*|\s-\s|\s(?:but|so|while)\s|\s(?=and not|rather than))"
)
# The suspect is named before the first of these, or else after the second.
_NAMED_BEFORE = re.compile(rf"{_IS} {_HEDGE}(?:{_BLAME}|stale|causing)", re.IGNORECASE)
_NAMED_AFTER = re.compile(
    r"\b(?:caused by|due to|because|suspect|think|believe|guess|hypothesis|theory|hunch|maybe|perhaps"
    r"|found it|turn(?:s|ed) out|confirmed|cause|culprit|problem|issue|bug|reason)\b",
    re.IGNORECASE,
)
# "The cache does not expire" blames the cache, so a negation alone clears nothing.
_CLEARS_WHAT_FOLLOWS = re.compile(
    rf"(?:^(?:and )?not|\b(?:it|this|that|cause|culprit|problem|issue|bug)(?: ?{_IS})(?: not|n't| never)"
    r"|rather than|nothing (?:to do|wrong) with|unrelated to|not (?:caused by|due to|related to)"
    r"|rul(?:e[ds]?|ing) out(?! *$)|wrong (?:about|to blame))\b",
    re.IGNORECASE,
)
_CLEARS_WHAT_PRECEDES = re.compile(
    rf"{_IS}(?: not|n't| never) {_HEDGE}(?:{_BLAME}|stale|involved|responsible|it\b)"
    rf"|{_IS} {_HEDGE}(?:fine|ok|okay|innocent|correct|unrelated|working|ruled out|a red herring)\b"
    r"|\bnothing to do with (?:it|this)|\bno (?:difference|effect)|(?:n't| not) (?:help|fix|matter)"
    r"|\bchanged nothing",
    re.IGNORECASE,
)
_ANOTHER_CAUSE = re.compile(r"\b(?:real|actual|true) (?:cause|culprit|problem|issue|bug|reason)\b", re.I)
_VERB = re.compile(r"(?:[^s]s|ing|ed)$")
_NO_THING = frozenset(
    "stale old bad wrong broken missing outdated actually really indeed simply test".split()
)


def resolve(signals: Sequence[Signal]) -> None:
    """Set each hypothesis's outcome."""
    for guess in signals:
        if guess.kind == HYPOTHESIS:
            guess.outcome, guess.hindsight = verdict_on(guess, signals)


def verdict_on(claim: Signal, signals: Sequence[Signal]) -> tuple[str, str | None]:
    """The outcome and its evidence. The last word stands."""
    outcome, evidence, suspect = HypothesisOutcome.OPEN, None, blamed(claim.quote)
    for later in signals[signals.index(claim) + 1 :]:
        if later.session != claim.session or not suspect:
            continue
        if "passed" in later.detail:
            steps = later.detail["paths"] + later.detail["commands"]
            if (
                outcome == HypothesisOutcome.OPEN
                and steps
                and all(suspect & telling_words(step).keys() for step in steps)
            ):
                outcome, evidence = HypothesisOutcome.CONFIRMED, later.text
            continue
        said = f"{later.detail.get('before', '')} {later.quote}".strip()
        is_finding = later.kind == DISCOVERY or (later.source == PERSON and later.kind != HYPOTHESIS)
        if suspect & cleared(said):
            outcome, evidence = (
                HypothesisOutcome.DISPROVED,
                later.quote if suspect & cleared(later.quote) else said,
            )
        elif is_finding and suspect & blamed(later.quote) and _NAMED_AFTER.search(later.quote):
            outcome, evidence = HypothesisOutcome.CONFIRMED, later.quote
        elif is_finding and _displaces(later, claim):
            outcome, evidence = HypothesisOutcome.DISPROVED, later.quote
    return outcome, evidence


def blamed(text: str) -> set[str]:
    """Stems of the thing that a guess or a finding points at."""
    text = without_denials(text)
    before, after = _NAMED_BEFORE.search(text), _NAMED_AFTER.search(text)
    subject = _NAMED_AFTER.split(_CLAUSE.split(text[: before.start()])[-1])[-1] if before else ""
    return _thing(subject) or _thing(text[after.end() :] if after else "") or _thing(text)


def cleared(text: str) -> set[str]:
    """Stems of what it says was not the cause."""
    return {stem for clause in _CLAUSE.split(text)[::2] for stem in _cleared_by(clause)}


def without_denials(text: str) -> str:
    """What is left when it no longer says what the cause was not."""
    pieces, kept = _CLAUSE.split(text), ""
    for before, clause in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        if not _cleared_by(clause):
            # "The parser, not the cache, drops it" needs no comma any more.
            kept += clause if not kept or kept.endswith(" ") else before + clause
        elif kept and re.match(r"(?:and )?not |rather than ", clause):
            kept += " "
    return kept.strip()


def _cleared_by(clause: str) -> set[str]:
    clause = clause.replace("\u2019", "'").rstrip(".!")
    denial = _CLEARS_WHAT_PRECEDES.search(clause)
    if denial and (found := set(telling_words(clause[: denial.start()]))):
        return found
    denial = _CLEARS_WHAT_FOLLOWS.search(clause)
    return _thing(clause[denial.end() :]) if denial else set()


def _thing(text: str) -> set[str]:
    """The first noun phrase: up to a small word, a comma or what looks like its verb."""
    words: list[str] = []
    for word in re.findall(r"\w+|[,;:]", text.casefold()):
        is_small = word in EMPTY or not word[0].isalnum()
        if words and (is_small or _VERB.search(word) or len(words) == 3):
            break
        if not is_small and word not in _NO_THING:
            words.append(word)
    return set(telling_words(" ".join(words)))


def _displaces(finding: Signal, claim: Signal) -> bool:
    """It gives "the real cause" of the same task's trouble, and that is something else."""
    same_task = finding.detail.get("prompt") == claim.detail.get("prompt")
    elsewhere = blamed(claim.quote).isdisjoint(telling_words(finding.quote))
    return same_task and elsewhere and bool(_ANOTHER_CAUSE.search(finding.quote))
