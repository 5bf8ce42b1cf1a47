"""One function's own code, indexed. A closure inside it is a body of its own."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from uptake.code.languages import Language, types
from uptake.code.syntax import is_docstring, parts, text_of, tokens
from uptake.questions.builtin.dialects import CALLS, CASES, ELSES, HANDLERS
from uptake.questions.builtin.expressions import bare, callee, words

if TYPE_CHECKING:
    from tree_sitter import Node

Key = tuple[bytes, ...]

# Nobody would call these the work of a function.
_DULL_CALL = re.compile(
    r"len|str|int|isinstance|make|Ok|Some|Err|sizeof|isset|empty|new|raise|format|(.*\.)?(append|push)|errors\.New"
    r"|.*(Error|Exception|Errorf|Sprintf|_ERR_\w+)(\.new)?|.*\(.*"
)
_CLAUSES = HANDLERS | types("else ensure")


class Body:
    def __init__(
        self, root: Node, language: Language, holes: Container[int] = (), lines_above: int = 0
    ) -> None:
        assert language.dialect is not None
        self.root = root
        self.language = language
        self.dialect = language.dialect
        self.holes = holes
        self.lines_above = lines_above  # its cell, in a notebook
        self.nodes: list[Node] = []  # in source order
        self.closures: list[Node] = []
        self._parents: dict[int, Node] = {}
        self._keys: dict[int, Key] = {}
        stack = [root]
        while stack:
            node = stack.pop()
            if node != root and self._is_closure(node):
                self.closures.append(node)
                continue
            self.nodes.append(node)
            for child in reversed(parts(node)):
                if child.id not in holes:
                    self._parents[child.id] = node
                    stack.append(child)

    def _is_closure(self, node: Node) -> bool:
        if self.dialect.closure_calls and node.type in ("block", "do_block"):
            call = self._parents[node.id]
            return callee(call) in self.dialect.closure_calls or call == self.root
        return node.type in self.dialect.closures

    def parent(self, node: Node) -> Node | None:
        return self._parents.get(node.id)

    def ancestry(self, node: Node) -> Iterator[tuple[Node, Node]]:
        """Each (child, parent) from `node` up to the root."""
        while parent := self.parent(node):
            yield node, parent
            node = parent

    def key(self, node: Node | None) -> Key:
        """Equal for nodes that differ only in layout."""
        if node is None:
            return ()
        if node.id not in self._keys:
            self._keys[node.id] = tuple(token for token, _ in tokens([node], self.language, self.holes))
        return self._keys[node.id]

    def statements(self, block: Node | None) -> list[Node]:
        """The statements of a block or an `else`, or the single statement that stands for one."""
        found = [block] if block else []
        while len(found) == 1 and found[0].type in self.language.blocks | ELSES:
            found = [part for part in parts(found[0]) if not is_docstring(part, self.language)]
        return found

    def statement_of(self, node: Node) -> Node:
        """The smallest statement that holds `node`."""
        return next((child for child, _ in self.ancestry(node) if self.is_statement(child)), node)

    def following(self, node: Node) -> list[Node]:
        """The statements after the one that holds `node`, in the same block."""
        statement = self.statement_of(node)
        later = (p for p in parts(self.parent(statement) or statement) if p.start_byte >= statement.end_byte)
        return [part for part in later if self.is_statement(part) and part.type not in _CLAUSES]

    def calls_in(self, outer: Node) -> list[str]:
        """The calls in `outer` that are worth naming, outermost first."""
        return [name for node, name in self.calls if contains(outer, node)]

    @cached_property
    def calls(self) -> list[tuple[Node, str]]:
        named = ((node, callee(node)) for node in self.nodes if node.type in CALLS and _is_invocation(node))
        return [(node, name) for node, name in named if len(name) <= 40 and not _DULL_CALL.fullmatch(name)]

    @cached_property
    def words(self) -> set[str]:
        return words(self.root)

    @cached_property
    def all_statements(self) -> list[Node]:
        blocks = self.language.blocks
        return [n for n in self.nodes if self.is_statement(n) and n.type not in blocks]

    def is_statement(self, node: Node) -> bool:
        parent = self.parent(node)
        if parent is not None and parent.type in CASES:  # some hold their statements without a block
            return node.type.endswith(("_statement", "declaration"))
        return parent is not None and parent.type in self.language.blocks

    def statements_not_in(self, other: Body) -> list[Node]:
        known = {other.opening(statement) for statement in other.all_statements}
        return [statement for statement in self.all_statements if self.opening(statement) not in known]

    def opening(self, statement: Node) -> Key:
        """Identifies a statement whatever happens to the blocks inside it."""
        inner = bare(statement)
        if inner.child_by_field_name("body") or inner.child_by_field_name("consequence"):
            return ("".join(text_of(inner).partition("\n")[0].split()).encode(),)
        return self.key(statement)


def contains(outer: Node | None, inner: Node) -> bool:
    return outer is not None and outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def _is_invocation(call: Node) -> bool:
    """False for Ruby's `a.b`, which reads as an attribute."""
    return call.type != "call" or any(call.child_by_field_name(name) for name in ("arguments", "block"))
