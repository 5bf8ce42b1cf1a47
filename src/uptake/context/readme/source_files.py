"""Reduce each source file to what it imports, declares and mentions.

Patterns stand in for a parser here, since every file is read. Only the few files on the page are parsed.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial

from uptake.code.languages import Patterns, language_of
from uptake.code.pool import Progress, process_pool
from uptake.context.chunks import CODE, TEST
from uptake.context.select.scanning import Policy, scan
from uptake.core.notebooks import is_notebook
from uptake.core.paths import role_of

_WORTH_CORES = 400  # files
# Where Pygments has no name for a file, or an odd one.
_NAMES = {".sql": "SQL", ".html": "HTML", ".j2": "Jinja", "": "Script"}
_NAMES |= {".vue": "Vue", ".svelte": "Svelte", ".astro": "Astro"}
_QUOTED = r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
_CASE = re.compile(r"^(?:async )?def test_|^[ \t]+(?:async )?def test\w+\(self\b", re.MULTILINE)
_COLLECTED = re.compile(r"(?:^|/)test[^/]*$|_tests?\.py$")
_ASIDE = re.compile(
    r"(?:^|/)[._]?(?:examples?|samples?|demos?|bench|benches|benchmarks?|fixtures?|test-[\w-]+|playground|fuzz"
    r"|migrations|docs?|tests?|testdata)/|^(?:scripts?|tools|extras?|\.\w+)/|(?:^|/)build\.rs$|\.d\.ts$",
    re.IGNORECASE,
)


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
    scope: str | None = None
    declares: set[str] = field(default_factory=set)
    mentions: set[str] = field(default_factory=set)


def is_aside(path: str) -> bool:
    """Whether it is about the project, as an example is, and no part of it."""
    return bool(_ASIDE.search(path.partition("src/main/")[0]))  # a Java package may have any name


def read_sources(root: str, paths: list[str], policy: Policy, progress: Progress) -> dict[str, SourceFile]:
    paths = [path for path in paths if role_of(path) in ("code", "test")]
    found = {}
    with closing(_read_all(root, paths, policy)) as sources:  # Ctrl-C ends its processes
        for done, source in enumerate(sources, 1):
            progress(done, len(paths))
            if source:
                found[source.path] = source
    return found


def _read_all(root: str, paths: list[str], policy: Policy) -> Generator[SourceFile | None, None, None]:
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
    language, lines = language_of(path, scanned.text, or_embedded=True), len(scanned.text.splitlines())
    name = _language_name(posixpath.splitext(path)[1].lower())
    source = SourceFile(path, name, language.family if language else "", lines, scanned.kind == TEST)
    if language:
        patterns = language.patterns
        text = re.sub(f"{patterns.prose}|{_QUOTED}", lambda found: found[1] or "", scanned.text)
        imports = patterns.imports(text) if callable(patterns.imports) else _find(patterns.imports, text)
        source.imports = list(dict.fromkeys(imports))
        source.has_tests = bool(_find(patterns.test, text))
        source.has_cases = bool(_COLLECTED.search(path) and _CASE.search(text))
        if _find(patterns.main, text):
            source.starts = "It defines `main`."
        elif _find(patterns.script, text):
            source.starts = "It runs as a script."
        if patterns.declares:
            _note_names(source, patterns, re.sub(_QUOTED, "", text))
    return source


def _find(pattern: str, text: str) -> list[str]:
    return re.findall(pattern, text, re.MULTILINE) if pattern else []


@cache
def _language_name(extension: str) -> str:
    from pygments.lexers import find_lexer_class_for_filename

    if is_notebook(extension):
        return "Jupyter notebooks"
    if language := language_of(extension):
        return language.title
    if extension in _NAMES:
        return _NAMES[extension]
    lexer = find_lexer_class_for_filename(f"file{extension}")
    return str(lexer.name) if lexer else extension


def _note_names(source: SourceFile, patterns: Patterns, text: str) -> None:
    if patterns.scope_is_folder:
        source.scope = posixpath.dirname(source.path)
    else:
        source.scope = next(iter(_find(patterns.scope, text)), "").replace("\\", ".")
    source.declares = set(_find(patterns.declares, text))
    if patterns.declares_namesake:
        stem = posixpath.splitext(posixpath.basename(source.path))[0]
        source.declares &= {stem, stem.title().replace("_", "")}
    source.mentions = set(_find(patterns.mentions, text))
