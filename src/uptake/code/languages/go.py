from __future__ import annotations

from typing import TYPE_CHECKING

from uptake.code.languages import SLASH_COMMENTS, Dialect, Language, Patterns, child_of, types

if TYPE_CHECKING:
    from tree_sitter import Node


def _receiver(function: Node) -> Node | None:
    receiver = function.child_by_field_name("receiver")
    declaration = receiver and child_of(receiver, "parameter_declaration")
    return declaration and declaration.child_by_field_name("type")


GO = Language(
    name="go",
    title="Go",
    family="go",
    extensions="go",
    grammar="tree_sitter_go:language",
    functions=types("function_declaration method_declaration"),
    classes=types("type_spec type_alias"),
    bindings={"const_spec": "name", "var_spec": "name"},
    imports=types("import_declaration package_clause"),
    blocks=types("block statement_list"),
    wrappers=types("const_declaration var_declaration var_spec_list type_declaration"),
    receiver_of=_receiver,
    names_receiver=True,
    is_public=lambda name, _: name.rpartition(".")[2][:1].isupper() or name == "main",
    patterns=Patterns(
        r'^(?:import)?[ \t]*((?:[\w.]+ )?"[^"\n]+")[ \t]*$',
        prose=f"`[^`]*`|{SLASH_COMMENTS}",
        main=r"^func main\(\)",
        scope_is_folder=True,
        declares=r"^(?:func|type|var|const) (?!(?:_|init|main)\b)(\w+)",
        mentions=r"(?<![\w.])\w+(?:\.[A-Z]\w*)?",
    ),
    dialect=Dialect(
        branches=types("if_statement"),
        loops=types("for_statement"),
        closures=types("func_literal"),
        settings=types("const_spec var_spec short_var_declaration keyed_element assignment_statement"),
        jump_calls={"panic": "stop", "os.Exit": "stop", "log.Fatal": "stop", "log.Fatalf": "stop"},
        error_value=(
            r"([^(]*, )?((errors\.(New|Wrap)f?|\w+\.Errorf)\(.*"
            r"|(\w+\.)?Err[A-Z]\w*|err[A-Z]\w*|&?[\w.]+Error\{.*)"
        ),
        for_is_while=True,
        checks_errors=True,
    ),
)
LANGUAGES = (GO,)
