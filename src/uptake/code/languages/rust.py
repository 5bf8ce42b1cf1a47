import re
from collections.abc import Iterator

from uptake.code.languages import Dialect, Language, Patterns, expand_braces, types
from uptake.code.naming import ASSIGNED, TYPE_AFTER, Import, Naming, Tree, folders_above, join


def _imports(text: str) -> Iterator[str]:
    yield from (f"self::{name}" for name in re.findall(r"\bmod (\w+);", text))
    for tree in re.findall(r"\buse ([\w:{},*\s]{1,4000});", text):
        yield from expand_braces(tree, "::")
    yield from re.findall(r"\b(?:crate|super)(?:::\w+)+", text)


def _bindings(text: str) -> Iterator[Import]:
    yield from (Import(name, name) for name in ("crate", "super"))
    yield from (Import(name, f"self::{name}") for name in re.findall(r"\bmod (\w+);", text))
    for tree in re.findall(r"\buse ([\w:{},*\s]{1,4000});", text):
        aliases = dict(re.findall(r"(\w+)\s+as\s+(\w+)", tree))
        for used in expand_braces(tree, "::"):
            module, _, name = used.removesuffix("::self").rpartition("::")
            yield Import(aliases.get(name, name), module or name, name.strip("*") if module else "")


def _files(tree: Tree, path: str, module: str) -> list[str]:
    is_root = path.rpartition("/")[2] in ("mod.rs", "lib.rs", "main.rs")
    place = join(path, "..") if is_root else path.removesuffix(".rs")
    first = module.partition("::")[0]
    crate = tree.only(f"{first}/src/lib.rs") or tree.only(f"{first.replace('_', '-')}/src/lib.rs")
    if first == "crate":
        crate = tree.first(join(up, root) for up in folders_above(path) for root in ("lib.rs", "main.rs"))
    for step, part in enumerate(module.split("::")):
        if crate and step == 0:
            place = join(crate[0], "..")
        elif part != "self":
            place = join(place, ".." if part == "super" else part)
    return tree.first([f"{place}.rs", *(join(place, name) for name in ("mod.rs", "lib.rs", "main.rs"))])


_NAMING = Naming(
    imports=_bindings,
    files=_files,
    separator="::",
    implicit_self=False,
    strings=r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""",
    typed=(TYPE_AFTER, ASSIGNED),
    constructors=(),
)
RUST = Language(
    name="rust",
    title="Rust",
    family="rust",
    extensions="rs",
    grammar="tree_sitter_rust:language",
    functions=types("function_item macro_definition"),
    classes=types("struct_item enum_item union_item trait_item type_item"),
    bindings={"const_item": "name", "static_item": "name"},
    imports=types("use_declaration extern_crate_declaration"),
    blocks=types("block"),
    attributes=types("attribute_item"),
    groups=types("declaration_list"),
    scopes={"impl_item": "type", "mod_item": "name"},
    comments=types("line_comment block_comment"),
    inline_tests=r"(^|\.)tests?\.",
    is_public=lambda name, heading: heading.startswith("pub") or name == "main",
    patterns=Patterns(_imports, main=r"^(?:pub )?(?:async )?fn main\(", test=r"#\[(?:\w+::)?test\b"),
    naming=_NAMING,
    dialect=Dialect(
        branches=types("if_expression"),
        loops=types("while_expression for_expression loop_expression"),
        closures=types("closure_expression function_item async_block"),
        settings=types("const_item static_item let_declaration field_initializer"),
        jumps={"return_expression": "return", "continue_expression": "continue", "break_expression": "break"},
        jump_calls={
            "panic": "stop",
            "process::exit": "stop",
            "std::process::exit": "stop",
            "bail": "return",
            "anyhow::bail": "return",
        },
        error_value=r"(Err|(anyhow::)?bail!)\(.*",
        implicit_return=True,
        error_call="Err",
    ),
)
LANGUAGES = (RUST,)
