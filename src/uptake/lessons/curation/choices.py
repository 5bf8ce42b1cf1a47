"""Read a lesson as one answer to a question: where a thing is kept, how it is done, or with what."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from uptake.lessons.curation.parse import Wording
from uptake.lessons.curation.word_lists import CLAUSE_BREAKS, CONDITIONS, FILLERS, SETTLING

_PICKING, _PURPOSES = ("use", "prefer"), ("for", "as", "to")
# Each preposition, with the question that it answers.
_ASKS = {"in": "where", "on": "where", "at": "where"} | {x: x for x in "as by from per to via with".split()}
_QUALIFIERS = frozenset((*_ASKS, "for", "during", "and"))


class StatedChoice(NamedTuple):
    question: frozenset[str]
    answer: frozenset[str]
    qualifier: frozenset[str]  # as "in production"


def choice_in(text: Wording) -> StatedChoice | None:
    """From a first clause such as "Store uploads in S3" or "Use Moshi for JSON"."""
    if (SETTLING.isdisjoint(text.terms) and not any(word in text.tokens[:3] for word in _PICKING)) or (
        not CONDITIONS.isdisjoint(text.tokens)
    ):
        return None
    clause = text.tokens[: _first(text.tokens, CLAUSE_BREAKS)]
    if any(term in clause for term in text.negated):
        return None
    if (verb := _first(clause, _PICKING)) < len(clause) and not _terms(clause[:verb]):
        purpose = _first(clause, _PURPOSES, verb)
        subject, asked = _terms(clause[purpose:]), "which"
        answer, rest = clause[verb:purpose], clause[:0]
    elif (lead := _first(clause, _ASKS, _first(clause, SETTLING))) < len(clause):
        end = _first(clause, _QUALIFIERS, lead + 1)
        subject, asked = _terms(clause[:lead]), _ASKS[clause[lead]]
        answer, rest = clause[lead:end], clause[end:]
    else:
        return None
    return (
        StatedChoice(subject | {asked}, _terms(answer), _terms(rest))
        if subject - SETTLING and _terms(answer)
        else None
    )


def are_rivals(a: Wording, b: Wording) -> bool:
    """Whether they answer one question differently, and neither mentions the other's answer."""
    one, other = choice_in(a), choice_in(b)
    return bool(
        one
        and other
        and (one.question, one.qualifier) == (other.question, other.qualifier)
        and one.answer.isdisjoint(b.terms)
        and other.answer.isdisjoint(a.terms)
    )


def _first(tokens: Sequence[str], wanted: Collection[str], start: int = 0) -> int:
    return next((at for at in range(start, len(tokens)) if tokens[at] in wanted), len(tokens))


def _terms(tokens: Sequence[str]) -> frozenset[str]:
    return frozenset(tokens) - FILLERS
