import re
import sys
from collections.abc import Iterator

from uptake.code.languages import JUMPS, Dialect, Language, Patterns, types
from uptake.code.naming import Import, Naming, Tree, folders_above, join

_COMMENT_RUN = rb"(?m:^[ \t]*#.*\n(?:[ \t\r]*(?:#.*)?\n)*)"
_STRING = (
    rb"""(?s:\"\"\"(?:\\.|[^\\])*?\"\"\"|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
)
_LONG_RUN = 100  # lines


def _mend(source: bytes) -> bytes:
    """Blank long runs of comments. At each comment, the grammar reads ahead to the end of its run."""

    def is_long_run(text: bytes) -> bool:
        return text.lstrip().startswith(b"#") and text.count(b"\n") > _LONG_RUN

    def blanked(match: re.Match[bytes]) -> bytes:
        return re.sub(rb"[^\n]", b" ", match[0]) if is_long_run(match[0]) else match[0]

    if source.count(b"#") < _LONG_RUN or not any(map(is_long_run, re.findall(_COMMENT_RUN, source))):
        return source
    return re.sub(b"|".join([_COMMENT_RUN, _STRING, b"#.*"]), blanked, source)


def _imported(text: str) -> Iterator[tuple[str, str, str]]:
    """The module after `from`, each name, and its alias."""
    pattern = r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^()]*\)|.*)"
    for module, names in re.findall(pattern, text.replace("\\\n", " "), re.MULTILINE):
        for name, alias in re.findall(r"(?:^|[,(])\s*([\w.*]+)(?: +as +(\w+))?", re.sub("#.*", "", names)):
            yield module, name, alias


def _imports(text: str) -> Iterator[str]:
    for module, name, _ in _imported(text):
        yield f"{module}.{name}" if module.strip(".") else module + name


def _bindings(text: str) -> Iterator[Import]:
    for module, name, alias in _imported(text):
        package = name.partition(".")[0]
        if module:
            yield Import(alias or name, module, name.strip("*"))
        else:
            yield Import(alias, name) if alias else Import(package, package)


def _files(tree: Tree, path: str, module: str) -> list[str]:
    above, bare = list(folders_above(path)), module.lstrip(".")
    if dots := len(module) - len(bare):
        roots = above[dots - 1 : dots]
    else:
        tops = [folder for folder in above if join(folder, "__init__.py") not in tree.paths]
        roots = [join(folder, below) for folder in tops for below in ("", "src", "lib")]
        # Another package of the same repository.
        for package in tree.ending_in(f"{bare.partition('.')[0]}/__init__.py"):
            root = join(package, "../..")
            if join(root, "__init__.py") not in tree.paths:
                roots.append(root)
    stems = (join(root, bare.replace(".", "/")) for root in roots)
    found = tree.first(file for stem in stems for file in (join(stem, "__init__.py"), f"{stem}.py"))
    if found or dots or bare in sys.stdlib_module_names:
        return found
    # A script outside every package, whose folder is put on the path by hand.
    return [file for file in tree.only(f"{bare}.py") if join(file, "../__init__.py") not in tree.paths]


_NAMING = Naming(
    imports=_bindings,
    files=_files,
    separator=".",
    is_complete=True,
    selves=("self", "cls"),
    implicit_self=False,
    strings=r"""(?:\b[fF])?(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')""",
    locals=(
        r"^[ \t]+(\w+(?:, \w+)*)(?:: [^=\n]+)? = |\bfor ([\w, ()]+?) in\b|\blambda ([\w, ]+):"
        r"|^[ \t]*(?:async )?(?:with|except)\b.* as (\w+)|\b(\w+) :=|\n[ \t]+(?:async )?def (\w+)"
    ),
    typed=(
        r"NAME: *([^=\n]+)",
        r"NAME :?= ([^;]{1,400})",
        r"\bwith ([^\n]+) as NAME",
    ),
    returns=r"\)\s*->\s*([^\n]+):",
    bases=r"\bclass NAME(?:\[[^\]]*\])?\(([^)]*)\)",
    constructors=("__init__", "__new__", "__post_init__"),
    command=r"@[\w.]*\b(?:command|group)\b",
)
PYTHON = Language(
    name="python",
    title="Python",
    family="python",
    extensions="py pyi pyw",
    stub_endings=(".pyi",),
    grammar="tree_sitter_python:language",
    mend=_mend,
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
    naming=_NAMING,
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
        false="False",
        negation="not ",
        tests_membership=True,
        probe='raise RuntimeError("uptake" + "-probe")',
    ),
)
LANGUAGES = (PYTHON,)
