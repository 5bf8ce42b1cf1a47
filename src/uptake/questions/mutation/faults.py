"""Small deliberate faults in changed lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from uptake.code.languages import Dialect, language_of, types
from uptake.code.symbol_diff import SymbolChange
from uptake.code.syntax import parts, text_of
from uptake.core.notebooks import is_notebook

if TYPE_CHECKING:
    from tree_sitter import Node

# Best first.
KINDS = BOUNDARY, GUARD, NEGATION, LOGIC, VALUE = "boundary", "guard", "negation", "logic", "value"

_MAX_LINE_CHARS = 160
_SWAPS = {
    old: (kind, new)
    for kind, pairs in (
        (BOUNDARY, [("<", "<="), (">", ">=")]),
        (NEGATION, [("==", "!="), ("===", "!=="), ("is", "is not"), ("in", "not in")]),
        (LOGIC, [("and", "or"), ("&&", "||")]),
        (VALUE, [("+", "-"), ("+=", "-="), ("True", "False"), ("true", "false")]),
    )
    for pair in pairs
    for old, new in (pair, pair[::-1])
}
_OPERATIONS = types(
    "comparison_operator boolean_operator binary_operator binary_expression binary augmented_assignment "
    "augmented_assignment_expression compound_assignment_expr operator_assignment"
)
_IFS = types("if_statement elif_clause else_if_clause if_expression if elsif if_modifier")
_BRACKETED = types("parenthesized_expression condition_clause")
_TIGHT = types(  # a negation binds these whole
    "identifier attribute subscript call call_expression member_expression subscript_expression "
    "field_expression selector_expression field_access method_invocation"
)
_LEAVES = re.compile(r"(return|raise|throw|continue|break|next|panic|bail)\b")
# A fault in these says nothing about the tests.
_INERT = re.compile(
    r"\b(__name__|__debug__|TYPE_CHECKING|version_info|require\.main)\b|\[REDACTED"
    r"|^\s*(assert\b|log(ger|ging)?\.|console\.)"
)

# With no dialect, only a spaced operator in a plain condition is sure to be one.
_CONDITION = re.compile(
    r"\s*(?:\}\s*)?(?:else\s*)?(?:if|elif|elsif|elseif|unless|while|until|guard|return)\b"
)
_SPACED = re.compile(r"(?<=[\w)\]] )(?:[<>]=?|[=!]==?|&&|\|\||-(?:lt|le|gt|ge|eq|ne))(?= [\w($-])")
_SHELL_SWAPS = {
    old: (kind, new)
    for kind, pair in ((BOUNDARY, ("-lt", "-le")), (BOUNDARY, ("-gt", "-ge")), (NEGATION, ("-eq", "-ne")))
    for old, new in (pair, pair[::-1])
}
_SHELLS = (".sh", ".bash", ".zsh", ".ksh", ".fish", ".ps1", ".psm1")  # where `>` writes a file
_NOT_RUN = (".html", ".htm", ".css", ".scss", ".sass", ".less", ".bat", ".cmd", ".proto", ".graphql")
_PROSE = re.compile(
    r'''"""[\s\S]*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\\n])*'|/\*[\s\S]*?\*/|--\[\[[\s\S]*?\]\]'''
    r"|<<[-~]?['\"]?([A-Z_]+)\b[\s\S]*?\n\s*\1\b|(?<!\S)(?://|#|-- |% ).*"
)

_Edit = tuple[str, int, int, int, str]  # kind, line number, first and last column in bytes, new text


@dataclass(frozen=True)
class Fault:
    change: SymbolChange
    kind: str
    line: int
    old: str  # the whole line
    new: str

    @property
    def name(self) -> str:
        """Tells it from other faults in its symbol, wherever that moves."""
        return f"{self.line - self.change.symbol.start_line}: {self.new.strip()}"


def faults_in(change: SymbolChange) -> list[Fault]:
    if is_notebook(change.path):  # its lines are not those of its file, and tests do not import it
        return []
    symbol, language = change.symbol, language_of(change.path)
    lines = {n: text for n, text in change.added if len(text) <= _MAX_LINE_CHARS and not _INERT.search(text)}
    dialect = language.dialect if language else None
    edits = _by_grammar(symbol.node, dialect, lines) if dialect and symbol.node else _by_text(change, lines)
    faults = []
    for kind, number, start, end, text in edits:
        old = lines[number].encode()
        new = (old[:start] + text.encode() + old[end:]).decode()
        if new != lines[number]:
            faults.append(Fault(change, kind, number, lines[number], new))
    return faults


def parses(fault: Fault) -> bool:
    """Whether the file is still as well-formed as it was, as far as a grammar can tell."""
    language, text = language_of(fault.change.path), fault.change.file.after or ""
    if language is None:
        return True
    lines = text.split("\n")
    lines[fault.line - 1] = fault.new
    return not language.parse("\n".join(lines).encode()).has_error or language.parse(text.encode()).has_error


def _by_grammar(root: Node, dialect: Dialect, lines: dict[int, str]) -> Iterator[_Edit]:
    stack = [root]
    while stack:
        node = stack.pop()
        stack.extend(reversed(node.named_children))
        for kind, target, text in _rewrites(node, dialect):
            (row, start), (last, end) = target.start_point, target.end_point
            if row == last and row + 1 in lines:
                yield kind, row + 1, start, end, text


def _rewrites(node: Node, dialect: Dialect) -> Iterator[tuple[str, Node, str]]:
    if node.type in _OPERATIONS:
        # Text can be added to, but not subtracted from.
        joins_text = any(mark in text_of(node) for mark in "\"'`")
        for operator in (child for child in node.children if not child.is_named):
            kind, new = _SWAPS.get(operator.type, ("", ""))
            if (
                kind
                and not (kind == VALUE and joins_text)
                and (dialect.tests_membership or operator.type != "in")
            ):
                yield kind, operator, new
    elif node.type in ("true", "false", "boolean_literal", "boolean") and text_of(node) in _SWAPS:
        yield VALUE, node, _SWAPS[text_of(node)][1]
    elif node.type in _IFS and (condition := node.child_by_field_name("condition")):
        if condition.type in _BRACKETED and len(inner := parts(condition)) == 1:
            condition = inner[0]
        text = text_of(condition)
        if ":=" in text or text.startswith("let "):  # it binds a name that later lines need
            return
        if _is_guard(node):
            yield GUARD, condition, dialect.false
        if condition.type == "not_operator" or (condition.type.startswith("unary") and text[0] == "!"):
            yield NEGATION, condition, text_of(parts(condition)[0])
        elif condition.type not in _OPERATIONS:
            wrapped = text if condition.type in _TIGHT else f"({text})"
            yield NEGATION, condition, dialect.negation + wrapped


def _is_guard(node: Node) -> bool:
    body = node.child_by_field_name("consequence") or node.child_by_field_name("body")
    if body is None or node.child_by_field_name("alternative"):
        return False
    while body.type.endswith(("block", "statement_list", "compound_statement", "then")) and parts(body):
        body = parts(body)[-1]
    return bool(_LEAVES.match(text_of(body)))


def _by_text(change: SymbolChange, lines: dict[int, str]) -> Iterator[_Edit]:
    path = change.path.lower()
    if path.endswith(_NOT_RUN):
        return
    swaps = _SHELL_SWAPS if path.endswith(_SHELLS) else _SWAPS
    masked = _PROSE.sub(lambda found: re.sub(r".", "_", found[0]), change.file.after or "").split("\n")
    for number, line in lines.items():
        if _CONDITION.match(masked[number - 1]):
            for found in _SPACED.finditer(masked[number - 1]):
                if found[0] in swaps:
                    start = len(line[: found.start()].encode())
                    yield swaps[found[0]][0], number, start, start + len(found[0]), swaps[found[0]][1]
