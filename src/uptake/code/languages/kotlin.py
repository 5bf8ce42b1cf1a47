from __future__ import annotations

import re
from typing import TYPE_CHECKING

from uptake.code.languages import SLASH_COMMENTS, Language, Patterns, child_of, types
from uptake.code.naming import Naming, declared_by_keyword, package_files, package_imports

if TYPE_CHECKING:
    from tree_sitter import Node

_ONE_LINE_TYPE = rb'(?m)^([^\n{}"]*(?<![\w:])(?:class|object|interface) [^\n{}]*\{ .*[^\s;]) \}(?= *(//.*)?$)'


def _mend(source: bytes) -> bytes:
    """End the last member of `object A { val x = 1 }`, or the grammar may lose the rest of the file."""
    return re.sub(_ONE_LINE_TYPE, rb"\1;}", source)


def _is_computed(declaration: Node) -> bool:
    """It has an accessor with a body, or a delegate such as `by lazy {...}`."""
    accessors = (child for child in declaration.children if child.type in ("getter", "setter"))
    return any(child_of(each, "function_body") for each in accessors) or bool(
        child_of(declaration, "property_delegate")
    )


def _variable(declaration: Node) -> Node | None:
    variable = child_of(declaration, "variable_declaration")
    return variable and child_of(variable, "identifier")


def _receiver(declaration: Node) -> Node | None:
    """The `String` of `fun String.slug()`. The dot is a child of the declaration only there."""
    dot = child_of(declaration, ".")
    receiver = dot and dot.prev_named_sibling
    if receiver is None or receiver.type not in ("user_type", "nullable_type"):
        return None
    # The `T` of `fun <T> T.also()` stands for any type.
    parameters = child_of(declaration, "type_parameters")
    generic = [child_of(each, "identifier") for each in parameters.named_children] if parameters else []
    return None if any(name and name.text == receiver.text for name in generic) else receiver


KOTLIN = Language(
    name="kotlin",
    title="Kotlin",
    family="java",
    extensions="kt kts",
    grammar="tree_sitter_kotlin:language",
    mend=_mend,
    functions=types("function_declaration secondary_constructor anonymous_initializer"),
    classes=types("class_declaration object_declaration type_alias"),
    bindings={"property_declaration": ""},
    is_computed=_is_computed,
    names={
        "property_declaration": _variable,
        "secondary_constructor": lambda node: child_of(node, "constructor"),
        "anonymous_initializer": lambda node: child_of(node, "init"),
        "type_alias": lambda node: node.child_by_field_name("type"),
    },
    receiver_of=_receiver,
    imports=types("import package_header file_annotation shebang"),
    blocks=types("block"),
    # The grammar often reads a top-level `@Throws(E::class)` as an expression of its own.
    attributes=types("annotated_expression"),
    # A companion's members are named as callers write them: `Cart.empty`.
    groups=types("class_body enum_class_body companion_object"),
    comments=types("line_comment block_comment"),
    atoms=types("character_literal"),
    skips_text=True,
    branch_marks=r"\?:",
    is_public=lambda _, heading: not heading.startswith("internal"),
    patterns=Patterns(
        r"^import\s+([\w.*]+)",
        prose=rf'"""[\s\S]*?(?:"""|\Z)|{SLASH_COMMENTS}',
        main=r"^(?:suspend )?fun main\(",
        scope=r"^package\s+([\w.]+)",
        declares=r"^(?!private )(?:\w+ )*(?:class|interface|object|typealias) (\w+)",
    ),
    naming=Naming(
        imports=package_imports,
        files=package_files,
        separator=".",
        declares=declared_by_keyword,
        package=r"^package\s+([\w.]+)",
    ),
)
LANGUAGES = (KOTLIN,)
