import re
from collections.abc import Iterator

from uptake.code.languages import JUMPS, Dialect, Language, Patterns, types


def _imports(text: str) -> Iterator[str]:
    pattern = r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^()]*\)|.*)"
    for module, names in re.findall(pattern, text.replace("\\\n", " "), re.MULTILINE):
        prefix = f"{module}." if module.strip(".") else module
        yield from (prefix + name for name in re.findall(r"(?:^|[,(])\s*([\w.*]+)", names))


PYTHON = Language(
    name="python",
    title="Python",
    family="python",
    extensions="py pyi pyw",
    stub_endings=(".pyi",),
    grammar="tree_sitter_python:language",
    functions=types("function_definition"),
    classes=types("class_definition type_alias_statement"),
    bindings={"assignment": "left"},
    imports=types("import_statement import_from_statement future_import_statement"),
    blocks=types("block"),
    wrappers=types("decorated_definition expression_statement"),
    groups=types("block"),
    branches=types("if_statement elif_clause else_clause try_statement except_clause finally_clause"),
    has_docstrings=True,
    patterns=Patterns(
        _imports,
        prose=r"#.*|\"\"\"[\s\S]*?(?:\"\"\"|\Z)|'''[\s\S]*?(?:'''|\Z)",
        script=r"^if __name__ ?== ?.__main__.",
    ),
    dialect=Dialect(
        branches=types("if_statement elif_clause conditional_expression"),
        loops=types("while_statement for_statement"),
        closures=types("function_definition lambda"),
        settings=types("assignment keyword_argument pair"),
        jumps={**JUMPS, "raise_statement": "raise"},
        jump_calls={"sys.exit": "stop"},
        raise_verb="raise",
        missing_argument="raises `TypeError`",
        falsy="`0`, `''` or `[]`",
        break_ends_case=False,
        false="False",
        negation="not ",
        tests_membership=True,
        probe='raise RuntimeError("uptake" + "-probe")',
    ),
)
LANGUAGES = (PYTHON,)
