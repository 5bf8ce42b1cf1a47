"""Find the definitions in a syntax tree, guided by the language's table."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from uptake.code.languages import Language, types
from uptake.code.syntax import COMMENTS, PARENTHESES, is_docstring, parts, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_CASTS = PARENTHESES | types("as_expression satisfies_expression")
_DECLARATORS = types(
    "function_declarator pointer_declarator reference_declarator array_declarator "
    "parenthesized_declarator attributed_declarator init_declarator"
)
_MEMBERS = types("pair field_definition public_field_definition")
_REQUIRE = re.compile(rb"(require|require_relative|require_once|include_once)[ (]+['\"]")
_EXPORTS = re.compile(r"^(module\.)?exports(\.|$)")
_DOTTED = re.compile(r"[\w$#]+(\.[\w$#]+)*")
_GENERICS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")


@dataclass(frozen=True)
class Definition:
    name: str
    kind: str
    node: Node  # the function, class or binding itself
    name_node: Node | None
    code: tuple[Node, ...]  # all that its digest covers
    span: tuple[Node, ...]  # all that is its alone


@dataclass
class Outline:
    definitions: list[Definition] = field(default_factory=list)
    imports: list[Node] = field(default_factory=list)
    has_loose_code: bool = False


@dataclass(frozen=True)
class _Place:
    prefix: str = ""
    in_type: bool = False  # functions here are methods
    owned: bool = False  # the rest belongs to a symbol, not to the module
    in_branch: bool = False

    def qualify(self, name: str) -> str:
        return ".".join(filter(None, (self.prefix, name)))


def outline(root: Node, language: Language, is_cell: bool = False) -> Outline:
    return _Scanner(language, is_cell).scan(root)


def declared_name(node: Node | None) -> Node | None:
    """The name inside a C declarator such as `*f(int)`."""
    while node is not None and node.type in _DECLARATORS:
        node = node.child_by_field_name("declarator") or next(iter(parts(node)), None)
    return node


class _Scanner:
    def __init__(self, language: Language, is_cell: bool) -> None:
        self.language, self.is_cell = language, is_cell
        self.definers = {*language.functions, *language.classes, *language.bindings, *language.wrappers}
        self.definers |= {*language.scopes, "object"}
        self.found = Outline()
        self.pending: list[tuple[Node, _Place]] = []

    def scan(self, root: Node) -> Outline:
        self.pending.append((root, _Place()))
        while self.pending:
            parent, place = self.pending.pop()
            self._scan_children(parent, place)
        self.found.definitions.sort(key=lambda definition: definition.span[0].start_byte)
        return self.found

    def _scan_children(self, parent: Node, place: _Place) -> None:
        attributes: tuple[Node, ...] = ()
        trailers = self.language.trailers
        for child in parts(parent):
            if child.type in self.language.attributes:
                attributes += (child,)
                continue
            if self._is_import(child):
                self.found.imports += (*attributes, child)
            elif child.type not in trailers and not is_docstring(child, self.language):
                after = child.next_named_sibling if trailers else None
                trailer = (after,) if after is not None and after.type in trailers else ()
                self._unwrap(child, attributes + trailer, place)
            attributes = ()

    def _is_import(self, node: Node) -> bool:
        if node.type in ("mod_item", "namespace_definition"):
            return node.child_by_field_name("body") is None
        if node.type == "export_statement":
            return node.child_by_field_name("source") is not None
        if node.type in ("call", "expression_statement"):
            return _REQUIRE.match(node.text or b"") is not None
        return node.type in self.language.imports

    def _unwrap(self, statement: Node, attached: tuple[Node, ...], place: _Place) -> None:
        stack = [(statement, attached, (*attached, statement))]
        while stack:
            node, shared, span = stack.pop()
            inner = []
            if node.type in self.language.wrappers:
                inner = [child for child in node.named_children if self._may_define(child)]
            if inner:
                shared += tuple(
                    c for c in node.children if c.type not in COMMENTS and not self._may_define(c)
                )
                stack += [(child, shared, span if len(inner) == 1 else (child,)) for child in inner]
            elif not self._visit(node, (*shared, node), span, place) and not place.owned:
                self.found.has_loose_code = True

    def _may_define(self, node: Node) -> bool:
        if node.type.endswith("_specifier"):  # `struct a x;` only mentions the struct
            return node.child_by_field_name("body") is not None
        return node.is_named and node.type in self.definers

    def _visit(self, node: Node, code: tuple[Node, ...], span: tuple[Node, ...], place: _Place) -> bool:
        """Record what `node` defines. False if it leaves code to whatever encloses it."""
        language, kind = self.language, node.type
        if kind in language.bindings and not language.is_computed(node):
            return self._bind(node, code, span, place)
        is_definition = kind in language.functions or kind in language.classes or kind in language.bindings
        if is_definition and self._may_define(node):
            name, name_node = self._named(node, _name_node(node))
            name = name or ("default" if code[0].type == "export" else "")
            if receiver := language.receiver_of(node):
                name = f"{_name(receiver).strip('*()? ')}.{name}"
            if name:
                self._define(Definition(name, "", node, name_node, code, span), place)
            return bool(name)
        if kind in language.scopes:
            if body := node.child_by_field_name("body"):
                name = _name(node.child_by_field_name(language.scopes[kind]))
                self.pending.append((body, _Place(place.qualify(name), kind == "impl_item", place.owned)))
        elif kind in language.branches:
            self.pending.append((node, replace(place, in_branch=True)))
        elif kind in language.groups or kind == "ERROR":
            self.pending.append((node, place))
        return False

    def _named(self, node: Node, usual: Node | None) -> tuple[str, Node | None]:
        found = self.language.names[node.type](node) if node.type in self.language.names else usual
        return (found, None) if isinstance(found, str) else (_name(found), found)

    def _define(self, definition: Definition, place: _Place) -> None:
        name, node = place.qualify(definition.name), definition.node
        if node.type not in self.language.classes:
            kind = "method" if place.in_type or "." in definition.name else "function"
        else:
            kind = "class"
            groups = (child for child in node.named_children if child.type in self.language.groups)
            if body := node.child_by_field_name("body") or next(groups, None):
                self.pending.append((body, _Place(name, in_type=True, owned=True)))
        self.found.definitions.append(replace(definition, name=name, kind=kind))

    def _bind(self, node: Node, code: tuple[Node, ...], span: tuple[Node, ...], place: _Place) -> bool:
        target = node.child_by_field_name(self.language.bindings[node.type]) or node.named_child(0)
        written, name_node = self._named(node, declared_name(target))
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        while value is not None and value.type in _CASTS and parts(value):
            value = parts(value)[0]
        if value is None and node.type == "preproc_def":
            return False
        if value is not None and not place.owned and _REQUIRE.match(value.text or b""):
            self.found.imports += span
            return True
        if not _DOTTED.fullmatch(written):
            return False
        name = _EXPORTS.sub("", written).replace(".prototype", "")
        if value is not None and value.type in self.language.functions | self.language.classes:
            name = name or _name(value.child_by_field_name("name")) or "default"
            self._define(Definition(name, "", value, name_node, code, span), place)
            return True
        is_property = not name or "." in name or written.endswith(".prototype") or node.type in _MEMBERS
        # A notebook sets its variables again and again, as steps. A lone capital, such as `X`, is data.
        is_step = place.in_branch or (self.is_cell and not (name.isupper() and len(name) > 1))
        is_constant = not (place.owned or is_step or is_property)
        if is_constant:
            constant = Definition(place.qualify(name), "constant", node, name_node, code, span)
            self.found.definitions.append(constant)
        if value is not None and value.type == "object":
            self.pending.append((value, _Place(place.qualify(name), bool(name), place.owned or is_constant)))
        return is_constant


def _name_node(node: Node) -> Node | None:
    name = node.child_by_field_name("name") or node.child_by_field_name("left")
    return name or declared_name(node.child_by_field_name("declarator"))


def _name(node: Node | None) -> str:
    """The name as written, with dots for `::` and without type arguments or quotes."""
    name, operator, symbol = text_of(node).partition("operator")
    if node is not None and node.type == "operator_cast":
        symbol = symbol.partition("(")[0]
    for _ in range(4):
        name = _GENERICS.sub("", name) or name
    name = " ".join((name.replace("::", ".") + operator + symbol).split())
    return name if operator else name.strip("'\"`") or name
