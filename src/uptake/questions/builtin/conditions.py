"""Questions about a branch that does the same thing under a different condition."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from uptake.code.syntax import text_of
from uptake.questions.builtin.dialects import CALLS, NAMES
from uptake.questions.builtin.edits import Edit, QuestionDraft, Surroundings, sole_pairs, unmatched
from uptake.questions.builtin.expressions import (
    NULLS,
    atoms,
    binary,
    callee,
    descendants,
    is_literal,
    subject,
    terms,
    without_not,
    words,
)
from uptake.questions.builtin.flow import Branch, Flow, holds
from uptake.questions.builtin.phrasing import contrast, quote

if TYPE_CHECKING:
    from tree_sitter import Node

_SIZE_WORDS = {"length", "size", "len"}
_OPPOSITES = {"!=": "==", "!==": "===", "not in": "in", ">=": "<", ">": "<="}


def changed_branches(edit: Edit) -> list[tuple[Branch, Branch]]:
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
    for was, now in changed_branches(edit):
        if _is_regrouped(edit, was, now) or edit.old.situation(was.node) != edit.new.situation(now.node):
            continue
        if words(was.condition) & edit.new.names_set_by(edit.new.statements_not_in(edit.old)):
            continue  # the same names no longer stand for the same values
        if _is_inverted(edit, was, now):
            yield _inverted(edit, now)
        elif was.runs_when == now.runs_when:
            for rule in (_terms_changed, _connective_swapped, _null_or_falsy, _replaced, _rewritten):
                if draft := rule(edit, was, now):
                    yield draft
                    break


def _is_regrouped(edit: Edit, was: Branch, now: Branch) -> bool:
    """Whether the tests that differ came from, or went to, another branch: merged `if`s, say."""

    def tests(flow: Flow, only: Branch | None = None) -> list[object]:
        branches = [only] if only else flow.branches.values()
        return [core(flow, atom)[0] for branch in branches for atom in atoms(branch.condition)]

    before, after = tests(edit.old), tests(edit.new)
    moved = set(tests(edit.old, was)) ^ set(tests(edit.new, now))
    return any(before.count(test) == after.count(test) for test in moved)


def core(flow: Flow, condition: Node) -> tuple[object, bool]:
    """A test's identity apart from negation, and whether it is the positive form."""
    inner, positive = without_not(condition)
    if split := binary(inner):
        left, operator, right = split
        flipped = operator in _OPPOSITES
        return (flow.key(left), _OPPOSITES.get(operator, operator), flow.key(right)), positive != flipped
    return flow.key(inner), positive


def _is_inverted(edit: Edit, was: Branch, now: Branch) -> bool:
    (before, was_positive), (after, is_positive) = (
        core(edit.old, was.condition),
        core(edit.new, now.condition),
    )
    return before == after and (was_positive == was.runs_when) != (is_positive == now.runs_when)


def _opening(edit: Edit, now: Branch) -> str:
    """Points at the test without saying how it changed."""
    if now.is_loop:
        return f"In {edit.name}, the condition that keeps the loop going changed."
    action = edit.new.outcome(now, now.runs_when, 45)
    if len(action) > 65 or "…" in action:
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
        rest = "no other part holds" if decisive else "the other parts hold"
        if len(kept) == 1:
            rest = holds(kept[0], not decisive)
        case = " or ".join(holds(term, decisive) for term in gained or lost)
        truth = decisive == bool(gained)
        key = f"When {rest} and {'either ' if len(gained or lost) > 1 else ''}{case}, the code "
        key += f"{_now_and_before(edit, was, now, truth)}.{edit.new.gloss(*gained)}"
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


def _shielded(changed: list[Node], chain: list[Node]) -> Node | None:
    """The later term that a null check protects, as in `user && user.admin`."""
    inner, _ = without_not(changed[0])
    split = binary(inner)
    value = split[0] if split and text_of(split[2]) in NULLS else inner
    access = re.compile(rf"(?<![\w.>]){re.escape(text_of(value))}(\.|->|\[)")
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


def _replaced(edit: Edit, was: Branch, now: Branch) -> QuestionDraft | None:
    """Any other change. Most rewritten tests mean the same, so this takes only one swapped piece."""
    before, after = _leaves(was.condition), _leaves(now.condition)
    if len(before) != len(after):
        return None
    swaps = [(a, b) for a, b in zip(before, after, strict=True) if edit.old.key(a) != edit.new.key(b)]
    if len(swaps) != 1:
        return None
    ((old, new),) = swaps
    if not old.is_named or not new.is_named:
        if text_of(old).rstrip("=") == text_of(new).rstrip("=") or {old.type, new.type} & {"is", "is not"}:
            return None  # a boundary, or a linter's strict equality
    elif is_literal(old) != is_literal(new):
        return None  # a value got a name
    elif not is_literal(old) and _may_be_renamed(edit, words(new)):
        return None
    return _became(edit, was, now, 0.55)


def _became(edit: Edit, was: Branch, now: Branch, value: float) -> QuestionDraft:
    return edit.draft(
        "condition-changed",
        "test",
        f"{_opening(edit, now)} What does it look for now, and which case goes the other way?",
        f"{quote(was.condition)} became {quote(now.condition)}. Where only the new one holds, "
        f"the code {_now_and_before(edit, was, now, True)}. Where only the old one does, it is the reverse.",
        now.condition,
        value,
    )


def _rewritten(edit: Edit, was: Branch, now: Branch) -> QuestionDraft | None:
    """A condition that reads other data than before, which a mere rewording does not."""
    calls = (callee(node) for node in descendants(now.condition) if node.type in CALLS)
    called = {word for name in calls for word in re.findall(r"\w+", name)} | _SIZE_WORDS
    fresh = {word for word in words(now.condition) - words(was.condition) - called if word[0].islower()}
    # A lone name that gave way to an expression was probably just inlined.
    is_inlined = was.condition.type in NAMES and not words(was.condition) & words(now.condition)
    if not fresh or is_inlined or _may_be_renamed(edit, fresh):
        return None
    return _became(edit, was, now, 0.45)


def _may_be_renamed(edit: Edit, names: set[str]) -> bool:
    """A rename, or a new local that only names an old expression, shows on more than one line."""
    before, after = edit.change.file.before or "", edit.change.file.after or ""
    patterns = (re.compile(rf"\b{re.escape(name)}\b") for name in names)
    return any(len(pattern.findall(after)) - len(pattern.findall(before)) > 1 for pattern in patterns)


def _leaves(condition: Node) -> list[Node]:
    """Literals, names and operators, in source order."""
    found: list[Node] = []
    for node in descendants(condition):
        if found and is_literal(found[-1]) and node.start_byte < found[-1].end_byte:
            continue
        if is_literal(node) or not node.child_count:
            found.append(node)
    operators = (c for n in descendants(condition) if not is_literal(n) for c in n.children if not c.is_named)
    return sorted([*found, *(c for c in operators if c.type not in "(),")], key=lambda n: n.start_byte)
