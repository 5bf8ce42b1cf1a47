from __future__ import annotations

from typing import TYPE_CHECKING

from uptake.code.languages import Language, Patterns, types

if TYPE_CHECKING:
    from tree_sitter import Node


def _constant(assignment: Node) -> Node | None:
    """A variable in lower case is only a step of the script."""
    name = assignment.child_by_field_name("name")
    return name if name and (name.text or b"").isupper() else None


SHELL = Language(
    name="shell",
    title="Shell",
    family="shell",
    extensions="sh bash",
    grammar="tree_sitter_bash:language",
    functions=types("function_definition"),
    bindings={"variable_assignment": "name"},
    names={"variable_assignment": _constant},
    wrappers=types("declaration_command"),
    groups=types("compound_statement"),
    branches=types("if_statement elif_clause else_clause list"),
    atoms=types("string heredoc_body"),
    # Brackets and `then` decide what runs.
    punctuation=types(";"),
    calls_need_brackets=False,
    branch_marks=r"\buntil\b",
    patterns=Patterns(
        # A path usually starts at a variable or a command that stands for the script's own folder.
        r"""^[ \t]*(?:source|\.)[ \t]+["']?(?:.*[)}]"?/|\$\w+"?/)?([\w./-]+)""",
        prose=r"(?<!\S)#.*",
    ),
)
LANGUAGES = (SHELL,)
