"""The branches of a body and its ways out, and true words for what each does."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from uptake.code.languages import types
from uptake.code.syntax import first_line, parts, text_of
from uptake.questions.builtin.body import Body, contains
from uptake.questions.builtin.dialects import CALLS, CASES, ELSES, HANDLERS, NAMES
from uptake.questions.builtin.expressions import atoms, bare, binary, callee, descendants, without_not
from uptake.questions.builtin.phrasing import heading, one_line, quote

if TYPE_CHECKING:
    from tree_sitter import Node

_TERNARIES = types("ternary_expression conditional_expression conditional")
_TAIL_CARRIERS = types(
    "block if_expression else_clause match_arm match_block match_expression expression_statement"
)
_SETTERS = types(
    "assignment assignment_expression assignment_statement augmented_assignment operator_assignment "
    "variable_declarator short_var_declaration let_declaration init_declarator"
)
_ERROR_DECLARATIONS = types("as_pattern catch_formal_parameter parameter_declaration")
_ERROR_LABEL = re.compile(r"err|fail|oom", re.IGNORECASE)
_GO_ERROR_CHECK = re.compile(r"(\w*[eE]rr\w*|e) != nil")


@dataclass(frozen=True)
class Branch:
    node: Node
    condition: Node
    then: Node | None
    otherwise: Node | None
    runs_when: bool  # the value of the condition that leads to `then`
    is_loop: bool


@dataclass(frozen=True)
class Exit:
    node: Node
    kind: str  # raise | error | stop | return | continue | break | goto
    value: str
    fails: bool
    # The test that leads straight here, and the value that it must have.
    branch: Branch | None
    when: bool


class Flow(Body):
    def inner(self, closure: Node) -> Flow:
        return Flow(closure, self.language, self.holes, self.lines_above)

    def line_of(self, node: Node) -> int:
        """As the person sees it numbered."""
        return first_line(node) - self.lines_above

    @cached_property
    def branches(self) -> dict[int, Branch]:
        """By node id, in source order."""
        kinds = self.dialect.branches | self.dialect.loops
        return {n.id: branch for n in self.nodes if n.type in kinds and (branch := self._branch(n))}

    @cached_property
    def exits(self) -> dict[int, Exit]:
        return {node.id: found for node in self.nodes if (found := self._exit(node))}

    @cached_property
    def handlers(self) -> list[Node]:
        return [node for node in self.nodes if node.type in HANDLERS]

    def _branch(self, node: Node) -> Branch | None:
        field, inner = node.child_by_field_name, parts(node)
        condition, otherwise = field("condition"), field("alternative")
        then = field("consequence") or field("body")
        if node.type in _TERNARIES and condition is None:  # `a if condition else b`
            then, condition, otherwise = inner
        elif self.dialect.for_is_while and node.type == "for_statement" and len(inner) == 2:
            is_clause = inner[0].type.endswith("_clause")
            condition = inner[0].child_by_field_name("condition") if is_clause else inner[0]
        elif node.type in ("elif_clause", "else_if_clause"):  # these sit beside the rest of their chain
            chain = parts(self.parent(node) or node)
            otherwise = next((part for part in chain if part.start_byte >= node.end_byte), None)
        if condition is None or condition.type == "empty_statement":
            return None
        runs_when = node.type not in self.dialect.inverted
        return Branch(node, bare(condition), then, otherwise, runs_when, node.type in self.dialect.loops)

    def _exit(self, node: Node) -> Exit | None:
        kind, value = self.dialect.jumps.get(node.type), ""
        if kind:
            value = one_line(node).partition(" ")[2] if parts(node) else ""
        elif node.type in CALLS or (node.type == "identifier" and self.is_statement(node)):
            name = callee(node)
            kind, value = self.dialect.jump_calls.get(name), one_line(node) if len(name) < 20 else ""
            if kind == "raise":
                value = value.removeprefix(name).strip()
            elif name == self.dialect.error_call and self._is_tail(node):
                kind = "return"
        if not kind:
            return None
        branch, when = self._test_before(node)
        pattern = self.dialect.error_value
        is_error = (pattern and re.fullmatch(pattern, value)) or self._hands_on_error(value, branch, when)
        if kind == "return" and is_error and self._may_return_error():
            kind = "error"
        fails = kind in ("raise", "error") or (kind == "goto" and bool(_ERROR_LABEL.search(value)))
        fails = fails or (kind == "stop" and not re.search(r"(exit|\(0?\)|SUCCESS\))$", value))
        return Exit(node, kind, value, fails or value == "abort()", branch, when)

    def _may_return_error(self) -> bool:
        result = text_of(self.root.child_by_field_name("result"))
        return not self.dialect.checks_errors or result.rstrip(")").endswith("error")

    def _hands_on_error(self, value: str, branch: Branch | None, when: bool) -> bool:
        check = _GO_ERROR_CHECK.fullmatch(one_line(branch.condition)) if branch and when else None
        return check is not None and value.rpartition(", ")[2] == check[1]

    def _is_tail(self, node: Node) -> bool:
        for child, parent in self.ancestry(node):
            if parent == self.root:
                return True
            if parent.type not in _TAIL_CARRIERS or child == parent.child_by_field_name("condition"):
                return False
            if parent.type == "block" and parts(parent)[-1] != child:
                return False
            if parent.type == "expression_statement" and parent.children[-1].type == ";":
                return False
        return False

    def _test_before(self, node: Node) -> tuple[Branch | None, bool]:
        for _, parent in self.ancestry(node):
            if branch := self.branches.get(parent.id):
                for block, when in (
                    (branch.then, branch.runs_when),
                    (self._else(branch), not branch.runs_when),
                ):
                    if not branch.is_loop and [bare(last) for last in self.statements(block)[-1:]] == [node]:
                        return branch, when
                # Python and PHP hang a final `else` on the first `if`, though it follows the last test.
                for other in map(self.branches.get, (part.id for part in parts(parent))):
                    if other and [bare(last) for last in self.statements(other.otherwise)[-1:]] == [node]:
                        return other, False
                break
        return None, True

    def _else(self, branch: Branch) -> Node | None:
        return None if branch.otherwise and branch.otherwise.id in self.branches else branch.otherwise

    def error_source(self, branch: Branch | None) -> str:
        """The call whose error a Go `if err != nil` looks at."""
        check = _GO_ERROR_CHECK.fullmatch(one_line(branch.condition)) if branch else None
        if branch is None or check is None or not self.dialect.checks_errors:
            return ""
        source = branch.node.child_by_field_name("initializer") or branch.node.prev_named_sibling
        left, right = (source.child_by_field_name(side) if source else None for side in ("left", "right"))
        if right is None or bare(right).type not in CALLS or text_of(left).split()[-1:] != [check[1]]:
            return ""
        return callee(bare(right))

    def action(self, way_out: Exit, limit: int = 110) -> str:
        """A verb phrase, such as "raise `E`"."""
        value = quote(way_out.value, limit) if way_out.value else ""
        if way_out.kind == "raise":
            phrase = f"{self.dialect.raise_verb} {value or 'the same error again'}"
            return phrase + (" (which a handler around it may catch)" if self.is_tried(way_out.node) else "")
        if way_out.kind == "stop":
            return f"stop with {quote(way_out.node, limit)}"
        if way_out.node.type == "macro_invocation":
            return f"return an error through {quote(way_out.node, limit)}"
        if way_out.kind in ("return", "error"):
            return f"return {value or 'early'}"
        if way_out.kind == "goto":
            return f"jump to {value}"
        if value or way_out.node.type == "next":  # it may end a block that is no loop
            return f"leave with {quote(way_out.node, limit)}"
        return "skip to the loop's next round" if way_out.kind == "continue" else "leave with `break`"

    def setters_before(self, node: Node) -> list[Node]:
        return [n for n in self.nodes if n.type in _SETTERS and n.end_byte <= node.start_byte]

    def is_tried(self, node: Node) -> bool:
        """Whether a handler in this body stands between `node` and the caller."""
        return any(
            node.end_byte <= part.start_byte and part.type in HANDLERS and child.type not in HANDLERS
            for child, parent in self.ancestry(node)
            for part in parts(parent)
        )

    def outcome(self, branch: Branch, truth: bool, limit: int = 110) -> str:
        """A verb phrase for what happens when the branch's condition has this value."""
        taken = truth == branch.runs_when
        if branch.is_loop:
            return "run the loop body" if taken else "end the loop"
        block = branch.then if taken else branch.otherwise
        if branch.node.type in _TERNARIES:
            return f"use {quote(block or branch.condition, limit)}"
        steps = self.statements(block)
        if not steps:
            skipped = self.statements(branch.then)
            if taken or not skipped or bare(skipped[-1]).id in self.exits:
                return "carry on past the check"
            return f"skip {self._steps(skipped, limit)}"
        if not taken and (chained := self.branches.get(bare(steps[0]).id)) and not chained.is_loop:
            return f"go on to test {quote(chained.condition, limit)}"
        last = self.exits.get(bare(steps[-1]).id)
        if last and block and self.is_only_exit(last, block):
            lead = f"run {self._steps(steps[:-1], limit)} and then " if len(steps) > 1 else ""
            return lead + self.action(last, limit)
        is_value = self.dialect.implicit_return and len(steps) == 1 and bare(steps[0]).type not in CALLS
        return f"{'evaluate' if is_value else 'run'} {self._steps(steps, limit)}"

    def is_only_exit(self, way_out: Exit, block: Node) -> bool:
        return all(other == way_out or not contains(block, other.node) for other in self.exits.values())

    def _steps(self, steps: list[Node], limit: int) -> str:
        first = heading(bare(steps[0]), min(limit, 90))
        if len(steps) == 2 and limit > 90 and "…" not in (both := f"{first} and {heading(bare(steps[1]))}"):
            return both
        return first if len(steps) == 1 else f"the block that starts with {first}"

    def holds(self, branch: Branch, truth: bool) -> str:
        if truth and (source := self.error_source(branch)):
            return f"{quote(source)} fails"
        initializer = branch.node.child_by_field_name("initializer")
        return holds(branch.condition, truth) + (f" after {quote(initializer, 90)}" if initializer else "")

    def gloss(self, *tests: Node) -> str:
        """Spells out a test that is only a local variable, where that is set just once."""
        for atom in (atom for test in tests for atom in atoms(test) if atom.type in NAMES):
            name = text_of(atom)
            setters = [n for n in self.nodes if n.type in _SETTERS and text_of(n.named_child(0)) == name]
            if len(setters) == 1 and setters[0].end_byte <= atom.start_byte and len(parts(setters[0])) > 1:
                value = bare(parts(setters[0])[-1])
                if (binary(value) or value.type in CALLS) and len(one_line(value)) <= 110:
                    return f" {quote(name)} comes from {quote(value)}."
        return ""

    def situation(self, node: Node) -> list[str]:
        """What must be so for `node` to run, from the outside in. Earlier ways out are not included."""
        clauses: list[str] = []
        for child, parent in self.ancestry(node):
            branch, split = self.branches.get(parent.id), binary(parent)
            if branch and not branch.is_loop:
                clauses += self._branch_clauses(branch, child)
            elif parent.type in HANDLERS:
                clauses.append(f"it has caught {caught(parent)}")
            elif parent.type.startswith("preproc_") and parent.type != "preproc_else":
                applies = child != parent.child_by_field_name("alternative")
                clauses.append(f"{_case_label(parent)} {'applies' if applies else 'does not apply'}")
            elif parent.type in CASES and parent.type != "preproc_else":
                clauses.append(f"it takes the branch {_case_label(parent)}")
            elif parent.type in ELSES and (self.parent(parent) or parent).id not in self.branches:
                clauses.append(f"it reaches the `else` on line {self.line_of(parent)}")
            elif parent.type == "let_declaration" and child == parent.child_by_field_name("alternative"):
                pattern, value = parent.child_by_field_name("pattern"), parent.child_by_field_name("value")
                clauses.append(f"{quote(value or '')} does not match {quote(pattern or '')}")
            elif split and split[1] in ("||", "&&", "??") and contains(child, split[2]):
                is_null = split[1] == "??"
                clauses.append(f"{quote(split[0])} is null" if is_null else holds(split[0], split[1] == "&&"))
        return clauses[::-1]

    def _branch_clauses(self, branch: Branch, child: Node) -> list[str]:
        if child == branch.then:
            return [self.holds(branch, branch.runs_when)]
        if child not in branch.node.children_by_field_name("alternative") and child != branch.otherwise:
            return []
        earlier = [self.branches.get(p.id) for p in parts(branch.node) if p.end_byte <= child.start_byte]
        chain = [branch, *(b for b in earlier if b and b.node.type in ("elif_clause", "else_if_clause"))]
        return [self.holds(link, not link.runs_when) for link in reversed(chain)]

    def when(self, node: Node) -> str:
        """ "when A and B", or nothing if no test encloses `node`."""
        clauses = self.situation(node)
        if len(clauses) > 3:
            return f"when {clauses[-1]} (on the path that reaches line {self.line_of(node)})"
        return "when " + " and ".join(clauses) if clauses else ""


def holds(condition: Node, truth: bool) -> str:
    """A clause saying that a condition has this value, without a double negative."""
    inner, same = without_not(condition)
    if inner.type == "let_condition":
        pattern, value = parts(inner)[0], parts(inner)[-1]
        return f"{quote(value)} {'matches' if truth else 'does not match'} {quote(pattern)}"
    if truth:
        return f"{quote(condition, 170)} holds"
    if same and (split := binary(inner)) and split[1] in ("!=", "!=="):
        left, right = map(one_line, parts(inner))
        equals = "is" if inner.children[1].type == "is not" else f"={split[1][1:]}"
        return f"{quote(f'{left} {equals} {right}', 170)} holds"
    return f"{quote(inner, 170)} {'does not hold' if same else 'holds'}"


def handler_body(handler: Node) -> Node | None:
    return handler.child_by_field_name("body") or next((p for p in parts(handler) if p.type == "block"), None)


def caught_types(handler: Node) -> list[str]:
    """The error types that a handler names."""
    header = [part for part in parts(handler) if part != handler_body(handler)]
    variables = _variables_in([handler, *(node for part in header for node in descendants(part))])
    names = re.findall(r"[\w.:\\]+", " ".join(map(one_line, header)))
    return [name for name in names if name not in variables and re.search(r"[A-Z]\w*[a-z]|::|\.", name)]


def _variables_in(header: list[Node]) -> set[str]:
    """What a handler calls the error. That may look like a type, as `dbError` does."""
    named = [node for node in header if node.type == "exception_variable"]
    for node in header:
        if node.type in HANDLERS | _ERROR_DECLARATIONS:
            named += filter(None, map(node.child_by_field_name, ("parameter", "name", "alias", "declarator")))
    return {word for node in named for word in re.findall(r"\w+", text_of(node))}


def caught(handler: Node) -> str:
    return " or ".join(map(quote, caught_types(handler))) or "an error"


def _case_label(case: Node) -> str:
    label = re.split(r"\n|=>|->\s|(?<!:):(?![:\w])|\bthen\b", text_of(case), maxsplit=1)[0]
    return quote(label, 70)
