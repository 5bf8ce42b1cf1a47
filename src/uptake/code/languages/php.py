import re
from collections.abc import Iterator

from uptake.code.languages import JUMPS, Dialect, Language, Patterns, expand_braces, types
from uptake.code.naming import Naming


def _imports(text: str) -> Iterator[str]:
    yield from re.findall(r"""\b(?:require|include)(?:_once)?\b[^;'"\n]{0,60}['"]/?([^'"\n]+\.php)""", text)
    for tree in re.findall(r"^use ([\w\\{},\s]{1,4000});", text, re.MULTILINE):
        yield from (name.replace("\\", ".") for name in expand_braces(tree, "\\"))


PHP = Language(
    name="php",
    title="PHP",
    family="php",
    extensions="php",
    grammar="tree_sitter_php:language_php",
    functions=types("function_definition method_declaration anonymous_function arrow_function"),
    classes=types("class_declaration interface_declaration trait_declaration enum_declaration"),
    bindings={"const_element": "name", "assignment_expression": "left"},
    imports=types("namespace_use_declaration php_tag"),
    blocks=types("compound_statement colon_block"),
    wrappers=types("const_declaration expression_statement"),
    groups=types("declaration_list enum_declaration_list compound_statement"),
    branches=types("if_statement else_clause"),
    scopes={"namespace_definition": ""},
    quotes_decide_escapes=True,
    naming=Naming(namesake_files=True),
    patterns=Patterns(
        _imports,
        scope=r"\bnamespace\s+([\w\\]+)",
        declares=r"\b(?:class|interface|trait|enum)\s+(\w+)",
        declares_namesake=True,
    ),
    dialect=Dialect(
        branches=types("if_statement else_if_clause conditional_expression"),
        loops=types("while_statement do_statement for_statement foreach_statement"),
        closures=types("anonymous_function arrow_function function_definition method_declaration"),
        settings=types("const_element property_element assignment_expression array_element_initializer"),
        jumps={**JUMPS, "throw_expression": "raise", "exit_statement": "stop"},
        jump_calls={"die": "stop", "exit": "stop"},
        missing_argument="throws `ArgumentCountError`",
        falsy="`0`, `''` or `[]`",
        null_tests=("===", "!=="),  # a loose comparison with null is itself a test for emptiness
    ),
)
LANGUAGES = (PHP,)
