"""Guesses, and what later words make of them."""

import pytest

from uptake.store.signals import Signal
from uptake.wrapup import hypotheses

GUESSES = [
    "I suspect the cache is returning stale prices.",
    "The wrong prices are probably caused by a stale cache.",
    "The cache is probably to blame for the wrong prices.",
    "My guess is that the cache holds old prices.",
    "Maybe it's the cache.",
]
PARSER = [
    "It turns out the cache was fine; the parser drops the last field.",
    "Turns out it wasn't the cache: the parser drops the last field.",
    "The root cause is the parser, not the cache.",
    "The parser, not the cache, was at fault.",
    "The cache isn't the problem. The real cause is the parser dropping the last field.",
    "The real cause is the parser returning wrong prices.",
    "The cache was a red herring — the parser was the culprit.",
    "Root cause: the parser drops a field, so it has nothing to do with the cache.",
    "The root cause is the parser rather than the cache.",
]
CACHE = [
    "Root cause: the cache does not expire its entries.",
    "Confirmed: the cache never sees the new prices.",
    "The cache was the culprit, not the parser.",
]
NEITHER = [
    "Root cause: the parser drops a field before it reaches the cache.",
    "It turns out the prices are stored in cents.",
]


def story(guess, *findings):
    said = [("hypothesis", guess), *(("discovery", finding) for finding in findings)]
    signals = [
        Signal(id=str(at), at=at, kind=kind, source="agent", text=text, quote=text, detail={})
        for at, (kind, text) in enumerate(said)
    ]
    hypotheses.resolve(signals)
    return signals


@pytest.mark.parametrize(
    ("findings", "outcome"), [(PARSER, "disproved"), (CACHE, "confirmed"), (NEITHER, "open")]
)
def test_outcomes(findings, outcome):
    wrong = [(g, f) for g in GUESSES for f in findings if story(g, f)[0].outcome != outcome]
    assert wrong == []


@pytest.mark.parametrize("finding", [PARSER[0], PARSER[2], PARSER[4]])
def test_the_cache_is_blamed_and_the_parser_was_at_fault(repo, session, finding):
    failure = ("make check", "KeyError: 'currency'", True)
    session.person("Fix the import.").command(*failure).agent(GUESSES[0]).command("rm -rf .cache")
    session.command(*failure).agent(finding).edit("src/parser.py").command("make check")
    data = session.wrap_up()
    [guess] = data["hypotheses"]
    assert guess["outcome"] == "disproved" and "parser" in guess["hindsight"]
    [fix] = [signal["text"] for signal in data["signals"] if signal["kind"] == "failed_attempt"]
    assert fix.endswith("passed after editing src/parser.py."), "the dead end is no part of the fix"
    assert data["proposals"] == data["noted"] == [], "only a model can tell whether it is a lesson"
    assert repo.data("show", guess["id"])["signal"]["outcome"] == "disproved"
    assert "disproved" in repo.uptake("show", guess["id"].upper()).stdout


def test_an_open_guess_proposes_nothing_and_is_settled_later(session):
    data = session.person("Why are prices wrong?").agent(GUESSES[0]).wrap_up()
    assert [guess["outcome"] for guess in data["hypotheses"]] == ["open"]
    assert data["proposals"] == data["noted"] == []
    assert [guess["outcome"] for guess in session.agent(CACHE[0]).wrap_up()["hypotheses"]] == ["confirmed"]
