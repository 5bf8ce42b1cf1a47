"""The languages that uptake parses, and which of their node types define something."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from posixpath import splitext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import tree_sitter


def types(names: str) -> frozenset[str]:
    """A set of node types, written as words."""
    return frozenset(names.split())


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    family: str  # languages of one family can use each other's definitions
    grammar: str  # "module:function" in the grammar's wheel
    functions: frozenset[str]
    classes: frozenset[str]
    # Node type -> the field with its name. What it binds decides its kind.
    bindings: Mapping[str, str]
    imports: frozenset[str]
    # Statement lists. Braces round a single statement are layout.
    blocks: frozenset[str]
    # Belong to the definitions inside them: `export`, decorators, `const (...)`.
    wrappers: frozenset[str] = frozenset()
    # Belong to the definition after them.
    attributes: frozenset[str] = frozenset()
    # May hold definitions, without naming them.
    groups: frozenset[str] = frozenset()
    # The same, but a variable set there is only a step of a script.
    branches: frozenset[str] = frozenset()
    # Node type -> the field that qualifies the names inside it.
    scopes: Mapping[str, str] = field(default_factory=dict)

    def parse(self, source: bytes) -> tree_sitter.Node:
        import tree_sitter

        return tree_sitter.Parser(_load(self.grammar)).parse(source).root_node


@cache
def _load(grammar: str) -> tree_sitter.Language:
    import tree_sitter

    module, _, function = grammar.partition(":")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


PYTHON = Language(
    "python",
    "python",
    "tree_sitter_python:language",
    functions=types("function_definition"),
    classes=types("class_definition type_alias_statement"),
    bindings={"assignment": "left"},
    imports=types("import_statement import_from_statement future_import_statement"),
    blocks=types("block"),
    wrappers=types("decorated_definition expression_statement"),
    groups=types("block"),
    branches=types("if_statement elif_clause else_clause try_statement except_clause finally_clause"),
)
JAVASCRIPT = Language(
    "javascript",
    "javascript",
    "tree_sitter_javascript:language",
    functions=types(
        "function_declaration generator_function_declaration method_definition "
        "function_expression generator_function arrow_function"
    ),
    classes=types(
        "class_declaration class abstract_class_declaration interface_declaration "
        "enum_declaration type_alias_declaration"
    ),
    bindings={
        "variable_declarator": "name",
        "assignment_expression": "left",
        "field_definition": "property",
        "public_field_definition": "name",
        "pair": "key",
    },
    imports=types("import_statement hash_bang_line"),
    blocks=types("statement_block"),
    wrappers=types(
        "export_statement lexical_declaration variable_declaration expression_statement ambient_declaration"
    ),
    attributes=types("decorator"),
    groups=types("class_body object statement_block"),
    branches=types("if_statement else_clause"),
    scopes={"internal_module": "name", "module": "name"},
)
TYPESCRIPT = replace(JAVASCRIPT, name="typescript", grammar="tree_sitter_typescript:language_typescript")
GO = Language(
    "go",
    "go",
    "tree_sitter_go:language",
    functions=types("function_declaration method_declaration"),
    classes=types("type_spec type_alias"),
    bindings={"const_spec": "name", "var_spec": "name"},
    imports=types("import_declaration package_clause"),
    blocks=types("block statement_list"),
    wrappers=types("const_declaration var_declaration var_spec_list type_declaration"),
)
RUST = Language(
    "rust",
    "rust",
    "tree_sitter_rust:language",
    functions=types("function_item macro_definition"),
    classes=types("struct_item enum_item union_item trait_item type_item"),
    bindings={"const_item": "name", "static_item": "name"},
    imports=types("use_declaration extern_crate_declaration"),
    blocks=types("block"),
    attributes=types("attribute_item"),
    groups=types("declaration_list"),
    scopes={"impl_item": "type", "mod_item": "name"},
)
JAVA = Language(
    "java",
    "java",
    "tree_sitter_java:language",
    functions=types("method_declaration constructor_declaration compact_constructor_declaration"),
    classes=types(
        "class_declaration interface_declaration enum_declaration record_declaration "
        "annotation_type_declaration"
    ),
    bindings={},
    imports=types("import_declaration package_declaration"),
    blocks=types("block constructor_body"),
    groups=types("class_body interface_body enum_body enum_body_declarations"),
)
C = Language(
    "c",
    "c",
    "tree_sitter_c:language",
    functions=types("function_definition preproc_function_def"),
    classes=types(
        "struct_specifier union_specifier enum_specifier class_specifier type_definition alias_declaration"
    ),
    bindings={"init_declarator": "declarator", "preproc_def": "name"},
    imports=types("preproc_include using_declaration"),
    blocks=types("compound_statement"),
    wrappers=types("declaration template_declaration field_declaration friend_declaration"),
    groups=types(
        "preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef "
        "linkage_specification declaration_list field_declaration_list"
    ),
    scopes={"namespace_definition": "name"},
)
CPP = replace(C, name="cpp", grammar="tree_sitter_cpp:language")
RUBY = Language(
    "ruby",
    "ruby",
    "tree_sitter_ruby:language",
    functions=types("method singleton_method"),
    classes=types("class module"),
    bindings={"assignment": "left"},
    imports=frozenset(),
    blocks=types("body_statement block_body then do"),
    groups=types("body_statement singleton_class then do_block"),
    # `call` reaches `private def f` and `included do ... end`.
    branches=types("if unless elsif else begin call argument_list"),
)
PHP = Language(
    "php",
    "php",
    "tree_sitter_php:language_php",
    functions=types("function_definition method_declaration anonymous_function arrow_function"),
    classes=types("class_declaration interface_declaration trait_declaration enum_declaration"),
    bindings={"const_element": "name", "assignment_expression": "left"},
    imports=types("namespace_use_declaration php_tag"),
    blocks=types("compound_statement colon_block"),
    wrappers=types("const_declaration expression_statement"),
    groups=types("declaration_list enum_declaration_list compound_statement"),
    branches=types("if_statement else_clause"),
    scopes={"namespace_definition": ""},
)

_BY_EXTENSION = {
    extension: language
    for language, extensions in (
        (PYTHON, "py pyi pyw"),
        (JAVASCRIPT, "js jsx mjs cjs"),
        (TYPESCRIPT, "ts mts cts"),
        (replace(TYPESCRIPT, grammar="tree_sitter_typescript:language_tsx"), "tsx"),
        (GO, "go"),
        (RUST, "rs"),
        (JAVA, "java"),
        (C, "c"),
        # A header may be either language, and the C++ grammar reads both.
        (replace(C, grammar=CPP.grammar), "h"),
        (CPP, "cc cpp cxx c++ hh hpp hxx"),
        (RUBY, "rb rake"),
        (PHP, "php"),
    )
    for extension in extensions.split()
}
SCRIPT_ENDINGS = tuple(
    f".{extension}" for extension, each in _BY_EXTENSION.items() if each.name in ("javascript", "typescript")
)


def language_of(path: str) -> Language | None:
    _, dot, extension = path.rpartition(".")
    return _BY_EXTENSION.get(extension.lower()) if dot else None


def family_of(path: str) -> str:
    """What files that can use each other's definitions share. An unparsed file has only its extension."""
    language = language_of(path)
    return language.family if language else splitext(path)[1]
