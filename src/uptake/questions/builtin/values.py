"""Questions about a constant or a setting that has a new value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from uptake.code.outline import declared_name
from uptake.code.symbols import is_inline_test, symbols
from uptake.code.syntax import first_line, last_line, parts, text_of
from uptake.questions.builtin.dialects import CALLS, COLLECTIONS, NUMBERS, STRINGS
from uptake.questions.builtin.edits import Edit, QuestionDraft, Surroundings, sole_pairs, unmatched
from uptake.questions.builtin.expressions import BOOLEANS, arguments_of, bare, callee, descendants, number
from uptake.questions.builtin.flow import Flow
from uptake.questions.builtin.phrasing import listing, one_line, quote, sentence, sightings

if TYPE_CHECKING:
    from tree_sitter import Node

_Setting = tuple[str, "Node", "Node"]  # its name, its value and the whole

# Bookkeeping, whose value says nothing about behaviour.
_DULL = re.compile(
    r"version|^__\w+__$|serial|copyright|year|(major|minor|patch|soname|revision|release)$", re.IGNORECASE
)
_SECRET = re.compile(r"key|secret|token|passw|pwd|credential|salt|auth|dsn", re.IGNORECASE)
_TUNING = re.compile(
    r"time(out)?|sleep|delay|retr|limit|max|min|ttl|interval|deadline|size|capacity|attempts|expir",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"(?<![\w.])\d[\w.]*")


def is_quotable(name: str, *values: Node) -> bool:
    """A secret quoted away from its name might not be recognised as one."""
    has_text = any(node.type in STRINGS or '"' in text_of(node) for v in values for node in descendants(v))
    return not (has_text and _SECRET.search(name))


def values(edit: Edit, around: Surroundings) -> Iterator[QuestionDraft]:
    is_local = edit.is_nested or edit.change.symbol.kind in ("function", "method")
    old, new = unmatched(
        _settings(edit.old),
        _settings(edit.new),
        lambda s: (s[0], edit.old.key(s[1])),
        lambda s: (s[0], edit.new.key(s[1])),
    )
    for (_, before, _), (name, after, node) in sole_pairs(
        old, new, lambda s: _address(edit.old, s), lambda s: _address(edit.new, s)
    ):
        if _DULL.search(name) or not is_quotable(name, before, after):
            continue
        if is_local or node.type in CALLS or _is_inside_value(edit.new, node):
            yield from _setting(edit, name, before, after, node)
        else:
            yield from _constant(edit, around, name, before, after, node)


def _settings(flow: Flow) -> list[_Setting]:
    found = []
    for node in flow.nodes:
        inner = parts(node)
        if node.type in flow.dialect.settings and len(inner) > 1:
            fields = map(node.child_by_field_name, ("name", "left", "key", "pattern", "declarator"))
            name = text_of(declared_name(next(filter(None, fields), inner[0]))).strip("'\":")
            has_value = inner[-1] != node.child_by_field_name("type") and text_of(inner[-1]) != name
            if has_value and re.fullmatch(r"[\w$@.>-]{2,45}", name):
                found.append((name, bare(inner[-1]), node))
        elif node.type in CALLS and _TUNING.search(name := callee(node)) and len(name) <= 45:
            amounts = [argument for argument in arguments_of(node) if _is_amount(argument)]
            if len(amounts) == 1 and amounts[0].type not in flow.dialect.settings:
                found.append((name, amounts[0], node))
    return found


def _address(flow: Flow, setting: _Setting) -> tuple[str, ...]:
    """A setting's name with the keys and calls round it."""
    outer = (parent for _, parent in flow.ancestry(setting[2]))
    holders = (p for p in outer if p.type in flow.dialect.settings or p.type in CALLS)
    return setting[0], *(callee(p) if p.type in CALLS else text_of(p.named_child(0)) for p in holders)


def _is_inside_value(flow: Flow, node: Node) -> bool:
    return any(p.type in flow.dialect.settings or p.type in CALLS for _, p in flow.ancestry(node))


def _is_amount(node: Node) -> bool:
    """A number, or a short expression round one: `5 * time.Second`."""
    kinds = {part.type for part in descendants(node)}
    is_numeric = bool(kinds & NUMBERS) or (node.type == "preproc_arg" and bool(_DIGITS.search(text_of(node))))
    return is_numeric and not kinds & (STRINGS | COLLECTIONS) and len(text_of(node)) <= 45


def _is_retuned(before: Node, after: Node) -> bool:
    """Whether only a number or a truth value differs."""
    old, new = one_line(before), one_line(after)
    if {old, new} <= BOOLEANS:
        return old.lower() != new.lower()
    if number(old) is not None and number(new) is not None:
        return number(old) != number(new)
    return _is_amount(before) and _is_amount(after) and _DIGITS.sub("", old) == _DIGITS.sub("", new)


def movement(before: Node, after: Node) -> str:
    old, new = number(one_line(before)), number(one_line(after))
    direction = "" if old is None or new is None or old == new else " up" if new > old else " down"
    return f"went{direction} from {quote(before, 90)} to {quote(after, 90)}"


def _setting(edit: Edit, name: str, before: Node, after: Node, node: Node) -> Iterator[QuestionDraft]:
    is_flag = one_line(after) in BOOLEANS
    is_option = node.type not in CALLS and _is_inside_value(edit.new, node)
    # A plain variable may be a counter or a running state, unless its name says otherwise.
    if not _is_retuned(before, after) or not (is_option or (_TUNING.search(name) and not is_flag)):
        return
    call = next((parent for _, parent in edit.new.ancestry(node) if parent.type in CALLS), None)
    what, uses = f"the value of {quote(name)}", ""
    if node.type in CALLS:
        what, uses = f"the amount given to {quote(name)}", f" The call is now {quote(node)}."
    elif call:
        uses = f" It is handed to {quote(callee(call), 60)}."
    elif edit.change.symbol.kind == "constant":
        uses = _uses(edit, name, node, None)
    else:
        uses = _uses(edit, name, node, edit.new.root)
    if uses or not is_flag:
        ask = "Is it on or off now" if is_flag else "Did it go up or down"
        question = f"In {edit.name}, {what} changed. {ask}, and what does that affect?"
        key = f"It {movement(before, after)}.{uses}"
        yield edit.draft("setting-changed", "explain", question, key, node, 0.68 if uses else 0.45)


def _constant(
    edit: Edit, around: Surroundings, name: str, before: Node, after: Node, node: Node
) -> Iterator[QuestionDraft]:
    is_own_symbol = edit.change.symbol.kind == "constant"
    title = quote(name) if is_own_symbol else f"{quote(name)} in {edit.name}"
    is_word = all(v.type in STRINGS and re.fullmatch(r"\S{2,60}", text_of(v)) for v in (before, after))
    is_word = is_word and not re.search(r"[#$]\{|\d\.\d+\.\d", text_of(after))  # a template, or a version
    if _is_retuned(before, after) or is_word:
        question = f"{title} has a new value. How did it change, and which code behaves differently now?"
        key, value = f"It {movement(before, after)}.", 0.55 if is_word else 0.8
    elif entries := _entries_changed(edit, before, after):
        question = f"The entries of {title} changed. What is in or out now, and which code acts on that?"
        key, value = f"It {entries}.", 0.6
    else:
        return
    uses = _uses(edit, name, node, None)
    if not uses and is_own_symbol:
        uses = sightings(around.callers(edit.change))
    if not uses:
        question = f"{title} has a new value. How did it change, and what would you recheck because of that?"
        uses, value = (
            " No use of it turned up nearby, so recheck whatever imports or inherits it.",
            value - 0.3,
        )
    yield edit.draft("constant-changed", "explain", sentence(question), key + uses, node, value)


def _entries_changed(edit: Edit, before: Node, after: Node) -> str:
    old, new = (next((n for n in descendants(v) if n.type in COLLECTIONS), None) for v in (before, after))
    if old is None or new is None:
        return ""
    if one_line(before).replace(one_line(old), "") != one_line(after).replace(one_line(new), ""):
        return ""
    lost, gained = unmatched(parts(old), parts(new), edit.old.key, edit.new.key)
    if len(lost + gained) > 3 or not all(map(_is_plain_entry, lost + gained)):
        return ""
    moves = (("gained", gained), ("lost", lost))
    return " and ".join(f"{verb} {listing(map(quote, entries))}" for verb, entries in moves if entries)


def _is_plain_entry(entry: Node) -> bool:
    """False for a row of a table, which is data rather than a policy."""
    return re.fullmatch(r"[^\s,(\[{]{1,40}", text_of(entry)) is not None


def _uses(edit: Edit, name: str, definition: Node, scope: Node | None) -> str:
    """The lines of this file, or of one function in it, that name the value."""
    word = re.split(r"\.|->", name)[-1].lstrip("$@")
    text = edit.change.file.after or ""
    found = []
    for symbol in symbols(edit.change.path, text):
        if symbol.source is None or symbol.node is None or word not in symbol.text:
            continue
        if is_inline_test(edit.change.path, symbol) or (
            symbol.kind == "method" and symbol.short_name == word
        ):
            continue
        own = dict(symbol.own_lines)
        for leaf in descendants(symbol.node):
            line = first_line(leaf)
            if (
                leaf.child_count
                or line not in own
                or text_of(leaf).lstrip("@") != word
                or "string" in leaf.type
            ):
                continue
            is_outside = scope is not None and not last_line(definition) < line <= last_line(scope)
            if not is_outside and not first_line(definition) <= line <= last_line(definition):
                owner = "" if scope or symbol.kind == "module" else f" in {quote(symbol.short_name)}"
                found.append(quote(own[line].rstrip(" {:,"), 90) + owner)
    return f" The name is used by {listing(found, 2)}." if found else ""
