from __future__ import annotations

import re
from typing import TYPE_CHECKING

from uptake.code.languages import Language, Patterns, child_of, types
from uptake.code.naming import Naming, declared_by_keyword

if TYPE_CHECKING:
    from tree_sitter import Node


def _is_computed(member: Node) -> bool:
    """`{ get; set; }` only stores a value, as a field does."""
    accessors = member.child_by_field_name("accessors")
    if accessors and any(each.child_by_field_name("body") for each in accessors.named_children):
        return True
    return child_of(member, "arrow_expression_clause") is not None


def _spelled(node: Node, prefix: str, field: str) -> str:
    part = node.child_by_field_name(field)
    # A dot would part the name in two.
    return prefix + ((part and part.text) or b"").decode(errors="replace").rpartition(".")[2]


def _imports(text: str) -> list[str]:
    """A plain `using` opens a namespace. One with `static` or an alias names a type."""
    found = re.findall(r"^[ \t]*(?:global )?using +(static +|\w+ *= *)?([\w.]+);", text, re.MULTILINE)
    return [name if names_type else f"{name}.*" for names_type, name in found]


CSHARP = Language(
    name="csharp",
    title="C#",
    family="csharp",
    extensions="cs",
    grammar="tree_sitter_c_sharp:language",
    functions=types(
        "method_declaration constructor_declaration destructor_declaration operator_declaration "
        "conversion_operator_declaration indexer_declaration local_function_statement"
    ),
    classes=types(
        "class_declaration struct_declaration interface_declaration enum_declaration record_declaration "
        "delegate_declaration"
    ),
    bindings={"property_declaration": "name", "event_declaration": "name"},
    is_computed=_is_computed,
    names={
        "destructor_declaration": lambda node: _spelled(node, "~", "name"),
        "operator_declaration": lambda node: _spelled(node, "operator", "operator"),
        "conversion_operator_declaration": lambda node: _spelled(node, "operator ", "type"),
        "indexer_declaration": lambda _: "this[]",
    },
    imports=types("using_directive extern_alias_directive preproc_nullable"),
    blocks=types("block"),
    wrappers=types("global_statement"),
    groups=types("declaration_list file_scoped_namespace_declaration extension_declaration extension_body"),
    # Names leave the namespace out, so that both ways to write one give the same symbols.
    scopes={"namespace_declaration": ""},
    comments=types("comment documentation_comment preproc_region preproc_endregion preproc_pragma"),
    atoms=types("interpolation_format_clause array_rank_specifier"),
    is_public=lambda _, heading: not heading.startswith("internal"),
    naming=Naming(declares=declared_by_keyword, namesake_files=True),
    patterns=Patterns(
        _imports,
        main=r"\bstatic (?:async )?[\w<>]+ Main\(",
        scope=r"^[ \t]*namespace\s+([\w.]+)",
        declares=r"\b(?:class|struct|interface|enum|record(?: class| struct)?)\s+(\w+)",
        declares_namesake=True,
    ),
)
LANGUAGES = (CSHARP,)
