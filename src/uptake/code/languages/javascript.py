import re
from collections.abc import Iterator
from dataclasses import replace

from uptake.code.languages import Dialect, Language, Patterns, types
from uptake.code.naming import DEFAULT, EVERYTHING, Import, Naming, Tree, folders_above, join

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_MODULE = r"""['"]([^'"\n]+)['"]"""
_STATEMENT = rf"^[ \t]*(?:import|export)\s+(?:type\s+)?([\w$\s,*]*?)(?:\{{([^{{}}]*)\}})?\s*from\s*{_MODULE}"
_LOADED = rf"\b(?:const|let|var) (?:([\w$]+)|\{{([^{{}}]*)\}}) = (?:require|await import)\({_MODULE}\)"
_DEFAULT = r"^(?:export default|module\.exports =) (?:(?:async|abstract|class|function\*?|new) )*([\w$]+)"


def _listed(names: str, module: str) -> Iterator[Import]:
    pattern = r"(?:^|,)\s*(?:type +)?([\w$]+)(?:(?: +as +|: *)([\w$]+))?"
    for name, alias in re.findall(pattern, re.sub("//.*", "", names)):
        yield Import(alias or name, module, name)


def _imports(text: str) -> Iterator[Import]:
    """An export under another name, or from another file, is listed too."""
    for whole, names, module in re.findall(_STATEMENT, text, re.MULTILINE):
        yield from _listed(names, module)
        for star, alias in re.findall(r"(\*)?(?: *as +)?([\w$]*)", whole):
            if star or alias:
                yield Import(alias or EVERYTHING, module, "" if star else DEFAULT)
    for alias, names, module in re.findall(_LOADED, text):
        yield from [Import(alias, module)] if alias else _listed(names, module)
    for names in re.findall(r"^export \{([^{}]*)\}(?!\s*from)", text, re.MULTILINE):
        yield from _listed(names, "")
    yield from (Import(DEFAULT, "", name) for name in re.findall(_DEFAULT, text, re.MULTILINE))


def _places(tree: Tree, path: str, module: str) -> Iterator[str]:
    """Where a module may be, without its ending."""
    if module.startswith("."):
        yield join(path, "..", module)
        return
    configs = (join(up, name) for up in folders_above(path) for name in ("tsconfig.json", "jsconfig.json"))
    for config in (each for each in configs if each in tree.paths):
        # These files may hold comments, so they are not JSON.
        base = re.search(r'"baseUrl"\s*:\s*"([^"]*)"', tree.text(config))
        root = join(config, "..", base[1] if base else "")
        for alias, target in re.findall(r'"([^"]+)"\s*:\s*\[\s*"([^"]+)"', tree.text(config)):
            if alias == module or (alias.endswith("*") and module.startswith(alias[:-1])):
                yield join(root, target.replace("*", module[len(alias) - 1 :]))
        if base:
            yield join(root, module)
    if module.startswith(("@/", "~/")):
        yield from (join(up, src, module[2:]) for up in folders_above(path) for src in ("src", ""))
    parts = module.split("/")
    length = 2 if module.startswith("@") else 1
    package, rest = "/".join(parts[:length]), "/".join(parts[length:])
    for manifest in [*tree.ending_in(f"{package.rpartition('/')[2]}/package.json"), "package.json"]:
        if re.search(rf'"name"\s*:\s*"{re.escape(package)}"', tree.text(manifest)):
            yield from (join(manifest, "..", src, rest) for src in ("src", "lib", ""))


def _files(tree: Tree, path: str, module: str) -> list[str]:
    # TypeScript imports a file by the name that it has once compiled.
    return tree.first(
        stem + ending
        for place in _places(tree, path, module)
        for stem in (re.sub(r"\.[cm]?[jt]sx?$", "", place), join(place, "index"))
        for ending in _ENDINGS
    )


_NAMING = Naming(
    imports=_imports,
    files=_files,
    is_complete=True,
    selves=("this",),
    implicit_self=False,
    strings=rf"`(?:\\.|[^`\\])*`|{Naming.strings}",
    locals=(
        r"(?<=[ \t(])(?<!export )(?:const|let|var) ([\w$]+\b|[{\[][^=;]*?[}\]])"
        r"(?! = (?:require|await import))"
        r"|\(([\w$, ]+)\) =>|\b([\w$]+) =>|\n[ \t]+(?:async )?function ([\w$]+)"
    ),
    typed=(r"NAME[?!]?: *([^=;\n]+)", r"NAME = [^;\n]* as ([A-Z][^;\n]*)", r"NAME =\s+([^;]{1,400})"),
    returns=r"\)\s*:\s*([^\n{=]+)(?:\{|=>|;)",
    constructors=("constructor",),
)

_DIALECT = Dialect(
    branches=types("if_statement ternary_expression"),
    loops=types("while_statement do_statement for_statement for_in_statement"),
    closures=types(
        "arrow_function function_expression function_declaration generator_function "
        "generator_function_declaration method_definition"
    ),
    settings=types("variable_declarator pair field_definition public_field_definition assignment_expression"),
    jump_calls={"process.exit": "stop"},
    error_value=r"([\w.]+\()?new \w*(Error|ERR_\w+)\(.*|Promise\.reject\(.*",
    missing_argument="still runs, with `undefined` in its place",
    falsy="`0`, `''` or `false`",
    probe='if (Date.now()) throw new Error("uptake" + "-probe");',
)
JAVASCRIPT = Language(
    name="javascript",
    title="JavaScript",
    family="javascript",
    extensions="js jsx mjs cjs",
    embedded_in="vue svelte astro",
    grammar="tree_sitter_javascript:language",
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
    comments=types("comment html_comment"),
    titled_tests=True,
    patterns=Patterns(
        r"""\b(?:from\s*|import\s*(?:\(\s*)?|require\s*\(\s*)['"]([^'"\n]+)['"]""",
        script=r"\A#!|require\.main ===? module",
    ),
    naming=_NAMING,
    dialect=_DIALECT,
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    name="typescript",
    title="TypeScript",
    extensions="ts mts cts",
    embedded_in="",
    stub_endings=(".d.ts",),
    grammar="tree_sitter_typescript:language_typescript",
    is_public=lambda name, heading: heading.startswith("export") or "." in name,
    dialect=replace(_DIALECT, missing_argument=""),
)
TSX = replace(TYPESCRIPT, extensions="tsx", grammar="tree_sitter_typescript:language_tsx")
LANGUAGES = (JAVASCRIPT, TYPESCRIPT, TSX)
