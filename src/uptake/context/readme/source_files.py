"""Reduce each source file to what it imports, declares and mentions.

Patterns stand in for a parser here, since every file is read. Only the few files on the page are parsed.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from uptake.code.languages import language_of
from uptake.code.pool import Progress, process_pool
from uptake.context.chunks import CODE, TEST
from uptake.context.select.scanning import Policy, scan
from uptake.core.paths import role_of

_WORTH_CORES = 400  # files
_FAMILIES = {"typescript": "javascript", "cpp": "c"}
_EMBEDDING = {".vue": "Vue", ".svelte": "Svelte", ".astro": "Astro"}
_NAMES = {".tsx": "TypeScript", ".jsx": "JavaScript", ".mts": "TypeScript", ".cts": "TypeScript"}
_NAMES |= {
    ".h": "C/C++ header",
    ".sql": "SQL",
    ".sh": "Shell",
    ".html": "HTML",
    ".j2": "Jinja",
    "": "Script",
    **_EMBEDDING,
}

_QUOTED = r"""|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
_SLASH_COMMENTS = re.compile(r"//.*|/\*[\s\S]*?(?:\*/|\Z)" + _QUOTED)
_NOT_CODE = {
    "python": re.compile(r"#.*|\"\"\"[\s\S]*?(?:\"\"\"|\Z)|'''[\s\S]*?(?:'''|\Z)" + _QUOTED),
    "ruby": re.compile(r"#.*" + _QUOTED),
    "go": re.compile(r"`[^`]*`|" + _SLASH_COMMENTS.pattern),
}
_IMPORTS = {
    "javascript": r"""\b(?:from\s*|import\s*(?:\(\s*)?|require\s*\(\s*)['"]([^'"\n]+)['"]""",
    "go": r'^(?:import)?[ \t]*((?:[\w.]+ )?"[^"\n]+")[ \t]*$',
    "java": r"^import\s+(?:static\s+)?([\w.*]+)",
    "c": r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)',
    "ruby": r"""\b(?:require|require_relative|autoload[ (]+:\w+,)[ (]*['"]([^'"\n]+)""",
    "php": r"""\b(?:require|include)(?:_once)?\b[^;'"\n]{0,60}['"]/?([^'"\n]+\.php)""",
}
_CASE = re.compile(r"^(?:async )?def test_|^[ \t]+(?:async )?def test\w+\(self\b", re.MULTILINE)
_COLLECTED = re.compile(r"(?:^|/)test[^/]*$|_tests?\.py$")
_ASIDE = re.compile(
    r"(?:^|/)[._]?(?:examples?|samples?|demos?|bench|benches|benchmarks?|fixtures?|test-[\w-]+|playground|fuzz"
    r"|migrations|docs?|tests?|testdata)/|^(?:scripts?|tools|extras?|\.\w+)/|(?:^|/)build\.rs$|\.d\.ts$"
)
_MAINS = {
    "python": (r"^if __name__ ?== ?.__main__.", "It runs as a script."),
    "go": (r"^func main\(\)", "It defines `main`."),
    "rust": (r"^(?:pub )?(?:async )?fn main\(", "It defines `main`."),
    "java": (r"\bstatic void main\(", "It defines `main`."),
    "c": (r"^(?:int\s+)?main ?\(", "It defines `main`."),
    "javascript": (r"\A#!|require\.main ===? module", "It runs as a script."),
}


@dataclass
class SourceFile:
    path: str
    language: str  # as people name it
    family: str  # languages that import each other share one
    lines: int
    is_test: bool
    has_tests: bool = False  # beside its code, as in Rust
    has_cases: bool = False  # in Python, a function or class that a test runner would collect
    starts: str = ""  # why a program may start here
    imports: list[str] = field(default_factory=list)
    # Files of one package or namespace use each other's names with no import.
    scope: str = ""
    declares: set[str] = field(default_factory=set)
    mentions: set[str] = field(default_factory=set)


def is_aside(path: str) -> bool:
    """Whether it is about the project, as an example is, and no part of it."""
    return bool(_ASIDE.search(path.partition("src/main/")[0]))  # a Java package may have any name


def read_sources(root: str, paths: list[str], policy: Policy, progress: Progress) -> dict[str, SourceFile]:
    paths = [path for path in paths if role_of(path) in ("code", "test")]
    found = {}
    for done, source in enumerate(_read_all(root, paths, policy), 1):
        progress(done, len(paths))
        if source:
            found[source.path] = source
    return found


def _read_all(root: str, paths: list[str], policy: Policy) -> Iterator[SourceFile | None]:
    read = partial(_read, root, policy)
    if len(paths) < _WORTH_CORES:
        yield from map(read, paths)
        return
    with process_pool() as pool:
        yield from pool.map(read, paths, chunksize=64)


def _read(root: str, policy: Policy, path: str) -> SourceFile | None:
    scanned = scan(root, path, policy)
    if scanned.skipped or scanned.kind not in (CODE, TEST):
        return None
    extension, language = posixpath.splitext(path)[1].lower(), language_of(path)
    family = _FAMILIES.get(language.name, language.name) if language else ""
    family = "javascript" if extension in _EMBEDDING else family
    lines = len(scanned.text.splitlines())
    source = SourceFile(path, _language_name(extension), family, lines, scanned.kind == TEST)
    if family:
        text = _NOT_CODE.get(family, _SLASH_COMMENTS).sub(lambda found: found[1] or "", scanned.text)
        source.imports = list(dict.fromkeys(_imports(family, text)))
        source.has_tests = family == "rust" and bool(re.search(r"#\[(?:\w+::)?test\b", text))
        source.has_cases = family == "python" and bool(_COLLECTED.search(path) and _CASE.search(text))
        if family in _MAINS and re.search(_MAINS[family][0], text, re.MULTILINE):
            source.starts = _MAINS[family][1]
        _note_names(source, text)
    return source


@cache
def _language_name(extension: str) -> str:
    from pygments.lexers import find_lexer_class_for_filename

    if extension in _NAMES:
        return _NAMES[extension]
    lexer = find_lexer_class_for_filename(f"file{extension}")
    return str(lexer.name) if lexer else extension


def _imports(family: str, text: str) -> Iterator[str]:
    if family == "python":
        pattern = r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^()]*\)|.*)"
        for module, names in re.findall(pattern, text.replace("\\\n", " "), re.MULTILINE):
            prefix = module + "." * bool(module.strip("."))
            yield from (prefix + name for name in re.findall(r"(?:^|[,(])\s*([\w.*]+)", names))
    elif family == "rust":
        yield from (f"self::{name}" for name in re.findall(r"\bmod (\w+);", text))
        for tree in re.findall(r"\buse ([\w:{},*\s]{1,4000});", text):
            yield from _branches(tree, "::")
        yield from re.findall(r"\b(?:crate|super)(?:::\w+)+", text)
    else:
        yield from re.findall(_IMPORTS[family], text, re.MULTILINE)
    if family == "php":
        for tree in re.findall(r"^use ([\w\\{},\s]{1,4000});", text, re.MULTILINE):
            yield from (name.replace("\\", ".") for name in _branches(tree, "\\"))


def _branches(tree: str, separator: str) -> Iterator[str]:
    """`a::{b, c::d}` is `a::b` and `a::c::d`."""
    above, name = [""], ""
    for token in re.findall(r"[{},]|[^{},\s]+", re.sub(r"\bas\s+\w+", "", tree) + ","):
        if token == "{":
            above.append(above[-1] + name)
        elif token in "}," and name:
            yield (above[-1] + name).strip(separator)
        if token == "}" and len(above) > 1:
            above.pop()
        name = "" if token in "{}," else token


def _note_names(source: SourceFile, text: str) -> None:
    stem = posixpath.splitext(posixpath.basename(source.path))[0]
    if source.family not in ("go", "java", "php", "ruby"):
        return
    text = re.sub(_QUOTED[1:], "", text)
    if source.family == "go":
        source.scope = posixpath.dirname(source.path)
        source.declares = set(re.findall(r"^(?:func|type|var|const) (\w+)", text, re.MULTILINE))
        source.declares -= {"_", "init", "main"}
        source.mentions = set(re.findall(r"(?<![\w.])\w+(?:\.[A-Z]\w*)?", text))
        return
    if source.family == "ruby":
        # Rails loads a constant from the file of that name.
        stem = stem.title().replace("_", "")
        source.declares = {stem} & set(re.findall(r"\b(?:class|module) (?:\w+::)*(\w+)", text))
    else:
        scope = re.search(r"\b(?:package|namespace)\s+([\w.\\]+)", text)
        source.scope, source.declares = scope[1].replace("\\", ".") if scope else "", {stem}
    source.mentions = set(re.findall(r"(?<![\w.\\$])[A-Z]\w+", text))
