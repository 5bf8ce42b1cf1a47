"""Questions about a check that leaves a function early: new, removed, or reacting differently."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator

from uptake.questions.builtin.conditions import changed_branches, core
from uptake.questions.builtin.edits import (
    Edit,
    QuestionDraft,
    Surroundings,
    nested_flows,
    sole_pairs,
    unmatched,
)
from uptake.questions.builtin.expressions import BOOLEANS, NULLS, atoms, bare, number, subject, words
from uptake.questions.builtin.flow import Branch, Exit, Flow
from uptake.questions.builtin.phrasing import heading, listing, one_line, quote, sentence

_Guard = tuple[Branch, Exit]

_ASSERTION = re.compile(r"[\w.:]*(assert|require|check|ensure|valid|verify)", re.IGNORECASE)
_PLAIN_RESULT = re.compile(r"[^({]*|(Ok|Some)\(\(?\w*\)?\)|[\w:.]*(\(\)|\{\})")


def fingerprints(flow: Flow) -> list[Hashable]:
    """The tests and failures of a body and its closures, to recognise them after a move."""
    found: list[Hashable] = []
    for body in nested_flows(flow):
        found += [
            core(body, atom)[0] for branch in body.branches.values() for atom in atoms(branch.condition)
        ]
        found += [failure_print(way_out) for way_out in body.exits.values() if failure_print(way_out)]
    return found


def failure_print(way_out: Exit) -> str:
    """A failure's message, which usually survives a move and is unlike any other."""
    message = re.search(r"""["'`]([^"'`]{8,})""", way_out.value) if way_out.fails else None
    return message[1] if message else ""


def guards(edit: Edit, around: Surroundings) -> Iterator[QuestionDraft]:
    old, new = edit.old, edit.new
    reworded = {branch.node.id for pair in changed_branches(edit) for branch in pair}
    lost, gained = unmatched(
        _guards(old),
        _guards(new),
        lambda g: (_test(old, g), old.key(g[1].node)),
        lambda g: (_test(new, g), new.key(g[1].node)),
    )
    for was, now in sole_pairs(lost, gained, lambda g: _test(old, g), lambda g: _test(new, g)):
        yield from _reaction_changed(edit, was[1], now[1])
    lost, gained = unmatched(lost, gained, lambda g: _test(old, g), lambda g: _test(new, g))
    for guard in gained:
        is_rewrite = _has_kin(guard, lost) or (guard[0].node.id in reworded and _is_related(guard, lost))
        if not is_rewrite and _is_distinct(new, guard, old, around.lost, around.gained):
            yield from _added(edit, *guard)
    for guard in lost:
        is_rewrite = _has_kin(guard, gained) or guard[0].node.id in reworded
        if not is_rewrite and _is_distinct(old, guard, new, around.gained, around.lost):
            yield from _removed(edit, *guard)


def _guards(flow: Flow) -> list[_Guard]:
    found = []
    for way_out in flow.exits.values():
        branch = way_out.branch
        block = branch and (branch.then if way_out.when == branch.runs_when else branch.otherwise)
        if branch and block and flow.is_only_exit(way_out, block):
            found.append((branch, way_out))
    return found


def _test(flow: Flow, guard: _Guard) -> Hashable:
    identity, positive = core(flow, guard[0].condition)
    return identity, positive == guard[1].when, flow.error_source(guard[0])


def _is_related(guard: _Guard, others: list[_Guard]) -> bool:
    return any(other[1].value == guard[1].value for other in others)


def _has_kin(guard: _Guard, others: list[_Guard]) -> bool:
    """Whether one of `others` could be the same check, rewritten."""
    return any(
        words(guard[0].condition) & words(branch.condition) or _gist(way_out) == _gist(guard[1])
        for branch, way_out in others
    )


def _is_distinct(flow: Flow, guard: _Guard, other: Flow, moved: set[Hashable], own: set[Hashable]) -> bool:
    """Whether the guard is really absent from `other`, not restructured there or moved to another body."""
    branch, way_out = guard
    tests = {core(flow, atom)[0] for atom in atoms(branch.condition)}
    if failure_print(way_out) in moved or (tests <= moved and not flow.error_source(branch)):
        return False
    same = [sum(found.value == way_out.value for found in body.exits.values()) for body in (flow, other)]
    if way_out.fails:
        return same[0] > same[1]
    return bool(tests & own) and branch.otherwise is None and bool(flow.following(branch.node))


def _skipped(flow: Flow, branch: Branch, way_out: Exit) -> str:
    """The work below the guard that it keeps from running."""
    below = flow.following(branch.node)
    if not below or way_out.kind == "goto" or flow.is_tried(way_out.node):
        return ""
    calls = [name for step in below for name in flow.calls_in(step)]
    if not calls:
        return f"{heading(below[0])} below it"
    return f"the code below it, which uses {listing(map(quote, list(dict.fromkeys(calls))[:3]))}"


def _error_noticed(edit: Edit, branch: Branch, source: str, key: str) -> Iterator[QuestionDraft]:
    """Passing on the error of a new call is routine. Noticing one that used to be ignored is not."""
    if source in edit.old.calls_in(edit.old.root) and source not in _error_sources(edit.old):
        question = f"In {edit.name}, the call to {quote(source, 45)} is handled differently. "
        question += "What happens now if it fails?"
        yield edit.draft("guard-added", "debug", question, key, branch.node, 0.7)


def _added(edit: Edit, branch: Branch, way_out: Exit) -> Iterator[QuestionDraft]:
    new = edit.new
    about, source = subject(branch.condition), new.error_source(branch)
    skipped = _skipped(new, branch, way_out)
    key = f"{sentence(new.when(way_out.node))}, it will {new.outcome(branch, way_out.when)}."
    key += (f" That skips {skipped}." if skipped else "") + new.gloss(branch.condition)
    if source:
        yield from _error_noticed(edit, branch, source, key)
        return
    tested = words(branch.condition)
    gone = edit.old.statements_not_in(new)
    if not about or about in ("err", "ok"):
        return
    if any(_ASSERTION.match(one_line(statement)) and words(statement) & tested for statement in gone):
        return  # the same check, spelled out
    if not way_out.fails and any(bare(s).type in new.dialect.branches | new.dialect.loops for s in gone):
        return  # an early exit in place of another construct is usually the same logic
    if way_out.fails:
        kind, value = "predict", 0.82
        ask = "Which case does it turn away, and how does the caller find out?"
    elif way_out.kind in ("continue", "break"):
        if not _is_inserted(edit, branch) or not new.is_in_loop(way_out.node):
            return
        kind, value = "predict", 0.7
        ask = "Which rounds of the loop does it affect, and what is left undone for them?"
    elif skipped and (_is_inserted(edit, branch) or _PLAIN_RESULT.fullmatch(way_out.value)):
        # Any other `return` is just one of two ways to do the work.
        kind, value = "predict", 0.75
        ask = "In which case does it cut the work short, and what is left undone?"
    else:
        return
    if way_out.kind == "goto" or (way_out.kind == "raise" and new.is_tried(way_out.node)):
        ask = "Which case does it turn away, and where does control go then?"
    if not tested & edit.old.words:
        value -= 0.1  # it only guards code that is new as well
    question = f"{sentence(edit.name)} has a new check on {quote(about)}. {ask}"
    if any(
        core(edit.old, b.condition)[0] == core(new, branch.condition)[0] for b in edit.old.branches.values()
    ):
        question = f"In {edit.name}, a check on {quote(about)} has a new outcome. {ask}"
    yield edit.draft("guard-added", kind, question, key, branch.node, value)


def _is_inserted(edit: Edit, branch: Branch) -> bool:
    """Whether the guard stands in front of code that was there already."""
    return edit.new.following(branch.node)[0] not in edit.new.statements_not_in(edit.old)


def _error_sources(flow: Flow) -> set[str]:
    return {flow.error_source(branch) for branch in flow.branches.values()}


def _removed(edit: Edit, branch: Branch, way_out: Exit) -> Iterator[QuestionDraft]:
    old, new = edit.old, edit.new
    source = old.error_source(branch)
    about = source or subject(branch.condition)
    below = old.following(branch.node)
    if not about or not below or branch.otherwise or branch.node != _as_statement(old, branch):
        return
    if source and source not in new.calls_in(new.root):
        return
    # What it guarded must still be there, and no new statement may have taken over its job.
    heirs = [n for n in new.all_statements if new.opening(n) == old.opening(below[0])]
    fresh = [n for n in new.statements_not_in(old) if heirs and n.start_byte <= heirs[-1].start_byte]
    tested = words(branch.condition)
    if len(heirs) != 1 or (not source and any(words(statement) & tested for statement in fresh)):
        return
    if not source and not set(re.findall(r"[A-Za-z_]\w*", about)[:1]) <= new.words | {"self", "this"}:
        return
    yield edit.draft(
        "guard-removed",
        "debug",
        f"{sentence(edit.name)} lost a check on {quote(about, 45)}. "
        "Which case did it catch, and what happens to that case now?",
        f"{sentence(old.when(way_out.node))}, it used to {old.outcome(branch, way_out.when)}. "
        f"That no longer happens there, and the case goes on to {heading(heirs[0])}.",
        heirs[0],
        0.88 if way_out.fails else 0.78,
    )


def _as_statement(flow: Flow, branch: Branch) -> object:
    statement = flow.statement_of(branch.node)
    return statement.named_child(0) if statement.type == "expression_statement" else statement


def _gist(way_out: Exit) -> tuple[str, str]:
    """What a caller could act on: the kind of exit, and the error's type or the value."""
    if way_out.fails and number(way_out.value) is None:
        named = re.match(r"(new |Err\(|\(|.*?, (?=[\w.&]+[({]|\w+$))?([\w.:\\]*)", way_out.value)
        if way_out.kind == "raise":
            named = re.match(r"(new |\()?([\w.:\\]*)", way_out.value)
        return way_out.kind, re.split(r"[.:\\]", named[2].removesuffix(".new"))[-1] if named else ""
    return way_out.kind, "" if way_out.value in NULLS else way_out.value


def _reaction_changed(edit: Edit, was: Exit, now: Exit) -> Iterator[QuestionDraft]:
    if _gist(was) == _gist(now) or now.branch is None:
        return
    if not (was.fails or now.fails) and not was.kind == now.kind == "return":
        return  # one jump for another is usually a restructured loop
    if was.kind == now.kind == "raise":
        if not all(re.match(r"[A-Z]", _gist(way_out)[1]) for way_out in (was, now)):
            return  # a factory or a variable hides the type
        effect = "Code that catches only the old type will miss it, unless the new type derives from it."
    elif was.kind == now.kind or {was.kind, now.kind} == {"return", "error"}:
        plain = all(e.value in BOOLEANS | NULLS or number(e.value) is not None for e in (was, now))
        # Beside an error, any value but a literal or `Ok` may be an error too.
        other = (now if was.fails else was).value.rpartition(", ")[2]
        is_success = was.kind != now.kind and (
            other in BOOLEANS | NULLS or other.startswith("Ok(") or not other
        )
        if not plain and not is_success:
            return
        effect = "Code that tests for the old result will no longer see it."
    elif was.fails != now.fails:
        effect = "That case used to pass quietly." if now.fails else "That case now passes quietly."
        if "return" in (was.kind, now.kind) and "(" in (now if was.fails else was).value:
            return  # the call that is returned may do the failing
    else:
        effect = ""
    yield edit.draft(
        "reaction-changed",
        "debug",
        f"{sentence(edit.name)} now reacts differently when {_short_case(edit.new, now.branch, now.when)}. "
        "What would a caller written for the old behaviour get wrong?",
        f"It will now {edit.new.action(now)}; before, it would {edit.old.action(was)}. {effect}".strip(),
        now.node,
        0.85,
    )


def _short_case(flow: Flow, branch: Branch, truth: bool) -> str:
    case = flow.holds(branch, truth)
    # The `else` of a chain depends on more than its last condition.
    if len(case) <= 75 and truth == branch.runs_when:
        return case
    about = subject(branch.condition)
    return f"its check on {quote(about)} trips" if about else "a check trips"
