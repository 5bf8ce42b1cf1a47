"""Read expressions the same way in every language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from uptake.code.languages import types
from uptake.code.syntax import PARENTHESES, parts, text_of
from uptake.questions.builtin.dialects import CALLS, MEMBERS, NAMES, NUMBERS, STRINGS
from uptake.questions.builtin.phrasing import one_line

if TYPE_CHECKING:
    from tree_sitter import Node

NULLS = types("None null NULL nil nullptr undefined")
BOOLEANS = types("true false True False TRUE FALSE")

_BINARY = types("binary_expression binary boolean_operator comparison_operator binary_operator")
_UNARY = types("unary_expression unary not_operator unary_op_expression")
_SHELLS = PARENTHESES | types("expression_statement expression_list literal_element argument")
_SPELLINGS = {"and": "&&", "or": "||", "is": "==", "is not": "!="}
_SIZES = types("len count strlen sizeof isinstance empty isset hasattr is_null Array.isArray")
_WORD = re.compile(r"[A-Za-z_]\w*")


def bare(node: Node) -> Node:
    """An expression without the parentheses and one-child nodes round it."""
    while node.type in _SHELLS:
        inner = parts(node)
        if len(inner) != 1 and node.type != "condition_clause":
            break
        node = inner[-1]
    return node


def descendants(root: Node) -> Iterator[Node]:
    """The named nodes under and including `root`, in source order."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(parts(node)))


def binary(node: Node) -> tuple[Node, str, Node] | None:
    """The operands and operator, with `and`, `or` and `is` in their symbolic spelling."""
    operands = parts(node) if node.type in _BINARY else []
    if len(operands) != 2:
        return None
    operator = " ".join(child.type for child in node.children if not child.is_named)
    return bare(operands[0]), _SPELLINGS.get(operator, operator), bare(operands[1])


def without_not(node: Node) -> tuple[Node, bool]:
    """An expression without its leading negations, and whether it has the same truth value."""
    node, same = bare(node), True
    while node.type in _UNARY and node.children[0].type in ("!", "not"):
        node, same = bare(parts(node)[-1]), not same
    return node, same


def terms(node: Node, operator: str) -> list[Node]:
    """The operands of a chain of `&&` or of `||`."""
    found, stack = [], [bare(node)]
    while stack:
        current = stack.pop()
        if (split := binary(current)) and split[1] == operator:
            stack += (split[2], split[0])
        else:
            found.append(current)
    return found


def atoms(node: Node) -> list[Node]:
    """The simple tests that a condition is made of."""
    found, stack = [], [node]
    while stack:
        current, _ = without_not(stack.pop())
        if (split := binary(current)) and split[1] in ("&&", "||"):
            stack += (split[2], split[0])
        else:
            found.append(current)
    return found


def callee(call: Node) -> str:
    """A call's text up to its arguments."""
    arguments = call.child_by_field_name("arguments") or call.child_by_field_name("block")
    if arguments is None:
        arguments = next((p for p in parts(call) if p.type in ("token_tree", "arguments")), None)
    end = arguments.start_byte - call.start_byte if arguments else None
    name = (call.text or b"")[:end].decode(errors="replace")
    return re.sub(r"\s*\n\s*", "", name).strip().rstrip("!")


def arguments_of(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    return [bare(argument) for argument in parts(arguments)] if arguments else []


def subject(condition: Node) -> str:
    """The value that a condition is about, such as `user.age` in `not user.age > 17`."""
    stack = [condition]
    while stack:
        node = stack.pop()
        if node.type in STRINGS:
            continue
        if node.type in CALLS and (arguments := arguments_of(node)):
            name = callee(node)
            receiver = re.fullmatch(r"([@$]?[a-z_][\w.>-]*?)(\.|->)\w+\??", name)
            is_data = arguments[0].type in NAMES | MEMBERS and not text_of(arguments[0])[:1].isupper()
            if receiver and name not in _SIZES and not is_data:
                return receiver[1]
            stack.extend(reversed(arguments))
        elif node.type in NAMES | MEMBERS | CALLS:
            text = re.sub(
                r"\.(nil\?|empty\?|is_?(none|some|empty|Empty)\(\)|length|len\(\))$", "", one_line(node)
            )
            if len(text) > 45:
                stack.extend(reversed(parts(node)))
            elif text not in NULLS and not text.isupper():
                return text
        elif node.type == "let_condition":
            stack.append(parts(node)[-1])
        else:
            stack.extend(reversed(parts(node)))
    return min(words(condition), default="")


def words(node: Node) -> set[str]:
    """The names in a piece of code."""
    leaves = (n for n in descendants(node) if not n.named_child_count and "string" not in n.type)
    found = {text for leaf in leaves if _WORD.fullmatch(text := text_of(leaf).lstrip("@"))}
    return found - NULLS - BOOLEANS - {"self", "this"}


def number(text: str) -> float | None:
    text = re.sub(r"(?<=\d)_?([uif](8|16|32|64|size)|[uUlL]+)$", "", text.strip()).replace("_", "")
    if re.match(r"-?0\d", text) or not re.match(r"-?\.?\d", text):  # a leading zero may mean octal
        return None
    try:
        return float(int(text, 0)) if re.match(r"-?0[xob]", text) else float(text.rstrip("fF"))
    except (ValueError, OverflowError):
        return None


def is_literal(node: Node) -> bool:
    text = text_of(node)
    return node.type in NUMBERS | STRINGS or text in NULLS | BOOLEANS or number(text) is not None
