"""Tell from their wording whether two similar lessons agree, disagree, or are about two things."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate, pairwise

from uptake.lessons.curation.choices import are_rivals
from uptake.lessons.curation.parse import Wording
from uptake.lessons.curation.word_lists import CONDITIONS, FILLERS, KINDS, THING_LEADS, VALUE_LEADS
from uptake.store.pairs import PairVerdict

# A paraphrase often turns a sentence around, so a contrast counts only where most of the words are shared.
_MOSTLY, _NEARLY_ALL = 0.65, 0.8
_UNORDERED = frozenset("and or , ; : . a an the".split())


def contrast(a: Wording, b: Wording) -> tuple[str, str]:
    """A verdict, and for a conflict its reason."""
    if are_rivals(a, b):
        return PairVerdict.CONFLICT, "They make different choices for the same thing."
    left, right = set(a.terms).difference(a.numbers), set(b.terms).difference(b.numbers)
    shared = left & right
    if not shared or len(shared) < _MOSTLY * min(len(left), len(right)):
        return PairVerdict.DUPLICATE, ""
    left -= shared
    right -= shared
    alike = len(shared) / (len(shared) + len(left) + len(right))
    leads = _replacements(a, b, left, right)
    reason = _disagreement(a, b, shared, alike)
    if reason:
        # "On in staging" and "off in production" can both be true.
        return (PairVerdict.DISTINCT, "") if leads else (PairVerdict.CONFLICT, reason)
    if len(left) == len(right) == 1:
        kinds = {KINDS.get(term) for term in left | right}
        if (len(kinds) == 1 and None not in kinds) or (leads & VALUE_LEADS and _same_length(a, b)):
            return PairVerdict.CONFLICT, "They give different values."
    things = leads & THING_LEADS or (left.intersection(a.names) and right.intersection(b.names))
    if leads and (things or len(left) > 1 < len(right)) and _one_span_differs(a, b):
        return PairVerdict.DISTINCT, ""
    return PairVerdict.DUPLICATE, ""


def are_plain_opposites(a: Wording, b: Wording) -> bool:
    """Of two that conflict: whether they are word for word the same, but for a negation or one number."""
    left, right = (
        [token for token in text.tokens if token not in FILLERS and token != "."] for text in (a, b)
    )
    if len(left) != len(right):
        return False
    changed = [(ours, theirs) for ours, theirs in zip(left, right, strict=True) if ours != theirs]
    return len(changed) <= 1 and all(ours in a.numbers and theirs in b.numbers for ours, theirs in changed)


def _disagreement(a: Wording, b: Wording, shared: set[str], alike: float) -> str:
    flipped = (set(a.denied) ^ set(b.denied)).intersection(shared).difference(a.mixed, b.mixed)
    excused = _excused(a, b, shared) | _excused(b, a, shared)
    flipped -= excused
    negation = not flipped.isdisjoint(a.negated + b.negated)
    if alike >= _NEARLY_ALL and _swapped(a.tokens, b.tokens):
        # "A before B" is "B after A".
        return "" if flipped and not negation else "They put the same things in opposite order."
    if flipped:
        return "One negates what the other says." if negation else "They use words of opposite meaning."
    if a.numbers and b.numbers and a.numbers != b.numbers:
        ours, theirs = set(a.numbers), set(b.numbers)
        rivals = _beside(a, ours - theirs) & _beside(b, theirs - ours)
        if rivals or (ours == theirs and _masked(a) == _masked(b)):
            return f"They give different numbers: {', '.join(a.numbers[:4])} and {', '.join(b.numbers[:4])}."
    # The negated word may be one that the other lesson lacks, or may stand before its negation.
    unmatched = [term for term in a.negated + b.negated if term not in shared]
    if len(unmatched) % 2 and not excused and alike >= _MOSTLY and abs(len(a.terms) - len(b.terms)) <= 1:
        return "One negates what the other says."
    return ""


def _excused(one: Wording, other: Wording, shared: set[str]) -> set[str]:
    """The terms that `one` negates without contradicting `other`."""
    # "Never log tokens" is "tokens must not be written to logs".
    excused = set() if shared.issuperset(other.negated) else set(one.negated).intersection(other.shaded)
    # "It fails when the cache is not warm" is "warm the cache or it fails".
    return excused.union(one.supposed) if CONDITIONS.isdisjoint(other.tokens) else excused


def _replacements(a: Wording, b: Wording, left: set[str], right: set[str]) -> set[str]:
    """The tokens after which each text goes on with a term of its own. An empty one stands for the start."""
    if not left or not right:
        return set()
    ours, theirs = (
        {lead for lead, term in zip(("", *text.tokens), text.tokens, strict=False) if term in own}
        for text, own in ((a, left.difference(a.negated)), (b, right.difference(b.negated)))
    )
    return ours & theirs


def _beside(text: Wording, numbers: set[str]) -> set[str]:
    """The tokens next to these numbers, which tell what they count."""
    return {token for two in pairwise(text.tokens) if not numbers.isdisjoint(two) for token in two}


def _same_length(a: Wording, b: Wording) -> bool:
    return abs(len(a.tokens) - len(b.tokens)) <= 1  # a full stop may be missing


def _one_span_differs(a: Wording, b: Wording) -> bool:
    """Whether they are one sentence, filled in with two different things."""
    ours, theirs = ([token for token in text.tokens if token not in _UNORDERED] for text in (a, b))
    while ours and theirs and ours[-1] == theirs[-1]:
        del ours[-1], theirs[-1]
    while ours and theirs and ours[0] == theirs[0]:
        del ours[0], theirs[0]
    return set(ours).isdisjoint(theirs)


def _masked(text: Wording) -> list[str]:
    return [token for token in text.tokens if token not in text.numbers and token != "."]


def _swapped(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Whether two things have changed places around a third. Moving a clause, or the passive, is no swap."""
    if ours.count(",") != theirs.count(",") or ("by" in ours) != ("by" in theirs):
        return False
    counts = Counter(ours + theirs)
    places = {token: at for at, token in enumerate(theirs) if counts[token] == 2 and token not in _UNORDERED}
    order = [places[token] for token in ours if token in places]
    highest, lowest = accumulate(order, max), reversed(list(accumulate(reversed(order), min)))
    return any(high > place > low for high, place, low in zip(highest, order, lowest, strict=True))
