from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from uptake.code.languages import SLASH_COMMENTS, Dialect, Language, Patterns, child_of, types
from uptake.code.naming import EVERYTHING, Import, Naming, Tree, join

if TYPE_CHECKING:
    from tree_sitter import Node


def _receiver(function: Node) -> Node | None:
    receiver = function.child_by_field_name("receiver")
    declaration = receiver and child_of(receiver, "parameter_declaration")
    return declaration and declaration.child_by_field_name("type")


def _imports(text: str) -> Iterator[Import]:
    for block in re.findall(r"^import\s*(\([^)]*\)|.*)", text, re.MULTILINE):
        for alias, module in re.findall(r'(?:([\w.]+) +)?"([^"\n]+)"', block):
            name = re.sub(r"[/.]v\d+$", "", module).rpartition("/")[2].removeprefix("go-")
            yield Import(EVERYTHING if alias == "." else alias or name, module)


def _files(tree: Tree, _path: str, module: str) -> list[str]:
    for manifest in sorted(tree.ending_in("go.mod"), key=len, reverse=True):
        named = re.search(r'^module\s+"?([^\s"]+)', tree.text(manifest), re.MULTILINE)
        if named and f"{module}/".startswith(f"{named[1]}/"):
            return tree.in_folder(join(manifest, "..", module[len(named[1]) + 1 :]))
    return []


def _declares(text: str) -> Iterator[str]:
    single = r"\n(?:func|type|var|const) (?:\((?:\w+ )?\*?(\w+)[^)\n]*\) )?(\w+)"
    yield from (f"{owner}.{name}" if owner else name for owner, name in re.findall(single, text))
    for group in re.findall(r"\n(?:type|var|const) \((.*?)\n\)", text, re.DOTALL):
        yield from re.findall(r"\n\t(\w+)", group)


_TYPE = r"((?:\[\]|\.\.\.|map\[[\w.]+\])?\*?(?!range\b)[A-Za-z_][\w.]*)"
_NAMING = Naming(
    imports=_imports,
    files=_files,
    declares=_declares,
    is_complete=True,
    selves=(),
    implicit_self=False,
    locals=r"(\w+(?:, \w+)*) :=|^[ \t]+var (\w+(?:, \w+)*)|\bfunc ?\(((?:\w+, )*\w+) ",
    typed=(
        rf"(?:[(,]\s*|\bvar |^\t*)NAME(?:, \w+)* +{_TYPE}",
        r"(?<!, )NAME(?:, \w+)* :?= [\w.]+\.\(([^)]+)\)",
        r"(?<!, )NAME(?:, \w+)* :?= (?!range\b)(?:make\(|new\()?([^;]{1,400})",
    ),
    looped=r", NAME := range ([^\n]+)",
    returns=rf"\bNAME(?:\[[^\]]*\])?\((?:[^()]|\([^()]*\))*\) \(?(?:\w+ (?![{{]))?{_TYPE}",
    bases=r"^\t+\*?([\w.]+)[ \t]*$",  # embedded
    constructors=(),
)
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
    naming=_NAMING,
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
