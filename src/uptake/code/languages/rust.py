import re
from collections.abc import Iterator

from uptake.code.languages import Dialect, Language, Patterns, expand_braces, types


def _imports(text: str) -> Iterator[str]:
    yield from (f"self::{name}" for name in re.findall(r"\bmod (\w+);", text))
    for tree in re.findall(r"\buse ([\w:{},*\s]{1,4000});", text):
        yield from expand_braces(tree, "::")
    yield from re.findall(r"\b(?:crate|super)(?:::\w+)+", text)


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
        break_ends_case=False,
    ),
)
LANGUAGES = (RUST,)
