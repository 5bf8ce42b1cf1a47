from dataclasses import replace

from uptake.code.languages import Dialect, Language, Patterns, types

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
