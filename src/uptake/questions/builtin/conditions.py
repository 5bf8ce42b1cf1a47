"""Questions about a branch that does the same thing under a different condition."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from uptake.code.syntax import parts, text_of
from uptake.questions.builtin.dialects import MEMBERS
from uptake.questions.builtin.edits import Edit, QuestionDraft, Surroundings, sole_pairs, unmatched
from uptake.questions.builtin.expressions import (
    NULLS,
    atoms,
    binary,
    descendants,
    is_literal,
    subject,
    terms,
    without_not,
    words,
)
from uptake.questions.builtin.flow import Branch, Flow, holds
from uptake.questions.builtin.parameters import parameters_of
from uptake.questions.builtin.phrasing import contrast, one_line, quote

if TYPE_CHECKING:
    from tree_sitter import Node

_OPPOSITES = {"!=": "==", "!==": "===", "not in": "in", ">=": "<", ">": "<="}


def _changed_branches(edit: Edit) -> list[tuple[Branch, Branch]]:
    """Branches that kept their body and changed their condition."""
    old, new = edit.old, edit.new
    was, now = unmatched(
        old.branches.values(),
        new.branches.values(),
        lambda b: (old.key(b.condition), b.runs_when, old.key(b.then)),
        lambda b: (new.key(b.condition), b.runs_when, new.key(b.then)),
    )
    return sole_pairs(
        was, now, lambda b: (b.is_loop, old.key(b.then)), lambda b: (b.is_loop, new.key(b.then))
    )


def conditions(edit: Edit, _: Surroundings) -> Iterator[QuestionDraft]:
    for was, now in _changed_branches(edit):
        if _is_regrouped(edit, was, now) or edit.old.situation(was.node) != edit.new.situation(now.node):
            continue
        if (words(was.condition) | words(now.condition)) & edit.redefined(was.condition, now.condition):
            continue  # the test only follows a change in the code before it
        if _is_inverted(edit, was, now):
            yield _inverted(edit, now)
        elif was.runs_when == now.runs_when:
            for rule in (_terms_changed, _connective_swapped, _null_or_falsy):
                if draft := rule(edit, was, now):
                    yield draft
                    break


def _is_regrouped(edit: Edit, was: Branch, now: Branch) -> bool:
    """Whether the tests that differ came from, or went to, another branch: merged `if`s, say."""

    def tests(flow: Flow, only: Branch | None = None) -> list[object]:
        branches = [only] if only else flow.branches.values()
        return [_core(flow, atom)[0] for branch in branches for atom in atoms(branch.condition)]

    before, after = tests(edit.old), tests(edit.new)
    moved = set(tests(edit.old, was)) ^ set(tests(edit.new, now))
    return any(before.count(test) == after.count(test) for test in moved)


def _core(flow: Flow, condition: Node) -> tuple[object, bool]:
    """A test's identity apart from negation, and whether it is the positive form."""
    inner, positive = without_not(condition)
    if split := binary(inner):
        left, operator, right = split
        flipped = operator in _OPPOSITES
        return (flow.key(left), _OPPOSITES.get(operator, operator), flow.key(right)), positive != flipped
    return flow.key(inner), positive


def _is_inverted(edit: Edit, was: Branch, now: Branch) -> bool:
    (before, was_positive), (after, is_positive) = (
        _core(edit.old, was.condition),
        _core(edit.new, now.condition),
    )
    return before == after and (was_positive == was.runs_when) != (is_positive == now.runs_when)


def _opening(edit: Edit, now: Branch) -> str:
    """Points at the test without saying how it changed."""
    if now.is_loop:
        return f"In {edit.name}, the condition that keeps the loop going changed."
    action = edit.new.outcome(now, now.runs_when, 45)
    if len(action) > 65 or "…" in action:
        if now.then and (calls := edit.new.calls_in(now.then)):
            return f"In {edit.name}, the condition that leads to the call of {quote(calls[0])} changed."
        about = subject(now.condition)
        return f"In {edit.name}, {f'a condition on {quote(about)}' if about else 'a condition'} changed."
    return f"In {edit.name}, the condition that decides whether to {action} changed."


def _now_and_before(edit: Edit, was: Branch, now: Branch, truth: bool) -> str:
    return contrast(edit.new.outcome(now, truth), edit.old.outcome(was, not truth))


def _inverted(edit: Edit, now: Branch) -> QuestionDraft:
    return edit.draft(
        "condition-inverted",
        "predict",
        f"{_opening(edit, now)} Which cases take that path now, and which took it before?",
        f"The condition was turned round. When {holds(now.condition, now.runs_when)}, the code will now "
        f"{edit.new.outcome(now, now.runs_when)}; before, it did so only in the opposite case.",
        now.condition,
        0.8,
    )


def _terms_changed(edit: Edit, was: Branch, now: Branch) -> QuestionDraft | None:
    for operator in ("&&", "||"):
        before, after = terms(was.condition, operator), terms(now.condition, operator)
        lost, gained = unmatched(before, after, edit.old.key, edit.new.key)
        if bool(lost) == bool(gained):
            continue
        if any(f"{subject(term)}?." in text_of(now.condition) for term in lost):
            return None  # optional chaining does that part's job
        # A term of `&&` matters only when it is false and the rest true; one of `||`, the reverse.
        decisive = operator == "||"
        kept = before if gained else after
        if all(_shape(term) in map(_shape, kept) for term in gained or lost):
            return None  # an entry in a list of values
        if any(words(term) & _new_parameters(edit) for term in gained):
            return None  # no call could have made that case before
        rest = "no other part holds" if decisive else "the other parts hold"
        if len(kept) == 1:
            rest = holds(kept[0], not decisive)
        case = " or ".join(holds(term, decisive) for term in gained or lost)
        truth = decisive == bool(gained)
        key = f"When {rest} and {'either ' if len(gained or lost) > 1 else ''}{case}, the code "
        key += f"{_now_and_before(edit, was, now, truth)}.{edit.new.gloss(*gained)}"
        key += _null_access(gained, was, decisive)
        if shielded := _shielded(gained or lost, after if gained else before):
            # The other parts cannot be said to hold when evaluating them is the trouble.
            flow, branch = (edit.new, now) if gained else (edit.old, was)
            stop = f"stop there and {flow.outcome(branch, decisive)}"
            go_on = f"go on to evaluate {quote(shielded)}"
            key = f"When evaluation reaches it and {case}, the code "
            key += f"{contrast(stop, go_on) if gained else contrast(go_on, stop)}."
        return edit.draft(
            "condition-extended" if gained else "condition-reduced",
            "test",
            f"{_opening(edit, now)} Describe a case that goes the other way now. What happens to it?",
            f"The condition {'gained' if gained else 'lost'} a part. {key}",
            now.condition,
            0.85,
        )
    return None


def _shape(term: Node) -> list[str]:
    """Equal for tests that differ only in their literals."""
    text = one_line(term)
    for literal in filter(is_literal, descendants(term)):
        if text_of(literal) not in NULLS:
            text = text.replace(one_line(literal), "")
    return text.split()


def _new_parameters(edit: Edit) -> set[str]:
    return {name.lstrip("$") for name in parameters_of(edit.new).keys() - parameters_of(edit.old).keys()}


def _null_access(gained: list[Node], was: Branch, decisive: bool) -> str:
    """The old branch cannot be said to have simply run, if it read the value that was missing."""
    for split in filter(None, map(binary, gained)):
        if was.then and text_of(split[2]) in NULLS and split[1].startswith("!") and not decisive:
            for node in descendants(was.then):
                if node.type in MEMBERS and text_of(parts(node)[0]) == text_of(split[0]):
                    return f" That would trip on {quote(node)}, as {quote(split[0])} has no value."
    return ""


def _shielded(changed: list[Node], chain: list[Node]) -> Node | None:
    """The later term that a null check protects, as in `user && user.admin`."""
    inner, _ = without_not(changed[0])
    split = binary(inner)
    if split and text_of(split[2]) in NULLS:  # then even a comparison with the value may fail
        access = re.compile(rf"(?<![\w.>]){re.escape(text_of(split[0]))}(?!\w)")
    else:
        access = re.compile(rf"(?<![\w.>]){re.escape(text_of(inner))}(\.|->|\[)")
    later = chain[chain.index(changed[0]) + 1 :] if len(changed) == 1 else []
    return next((term for term in later if access.search(text_of(term))), None)


def _connective_swapped(edit: Edit, was: Branch, now: Branch) -> QuestionDraft | None:
    for old_operator, operator in (("&&", "||"), ("||", "&&")):
        before, after = terms(was.condition, old_operator), terms(now.condition, operator)
        if len(after) > 1 and list(map(edit.old.key, before)) == list(map(edit.new.key, after)):
            return edit.draft(
                "condition-connective",
                "test",
                f"{_opening(edit, now)} Describe a case that goes the other way now. What happens to it?",
                f"{quote(was.condition)} became {quote(now.condition)}. When some of its parts hold but "
                f"not all, the code {_now_and_before(edit, was, now, operator == '||')}.",
                now.condition,
                0.85,
            )
    return None


def _null_or_falsy(edit: Edit, was: Branch, now: Branch) -> QuestionDraft | None:
    """`not x` against `x is None`, in a language where they differ."""

    def read(flow: Flow, condition: Node) -> tuple[object, bool, bool]:
        """The value tested, whether against null, and the result for a falsy value that is not null."""
        inner, same = without_not(condition)
        split = binary(inner)
        if split and text_of(split[2]) in NULLS and split[1] in flow.dialect.null_tests:
            return flow.key(split[0]), True, same == split[1].startswith("!")
        return flow.key(inner), False, not same

    before, after = read(edit.old, was.condition), read(edit.new, now.condition)
    falsy = edit.new.dialect.falsy
    if not falsy or before[0] != after[0] or before[1] == after[1] or before[2] == after[2]:
        return None
    return edit.draft(
        "condition-falsy",
        "test",
        f"{_opening(edit, now)} Which kind of value shows the difference, and what happens to it now?",
        f"A value that is present but counts as false, such as {falsy}: {quote(was.condition)} became "
        f"{quote(now.condition)}. For such a value the code {_now_and_before(edit, was, now, after[2])}.",
        now.condition,
        0.88,
    )
