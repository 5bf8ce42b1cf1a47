"""Find `LEARNING:` in the comments of a file, whatever its language."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
from pygments.token import Comment, Punctuation, String, is_token_subtype

from uptake.code.languages import language_of
from uptake.code.sighting import symbol_at
from uptake.code.symbols import MODULE, Symbol, symbols
from uptake.core.notebooks import is_notebook
from uptake.core.paths import role_of
from uptake.lessons.extraction.markers import Passage, passages

# Extensions that Pygments does not know, or takes for a rarer language.
_LEXERS = {
    extension: name
    for name, extensions in {
        "html": "svelte astro html htm ejs erb cshtml razor",
        "typescript": "mts cts",
        "javascript": "jsonc json5 prisma",
        "xml": "csproj fsproj vbproj props plist svg",
        "terraform": "hcl",
        "sql": "sql",
        "r": "r",
        "fsharp": "fs",
        "glsl": "glsl",
        "graphql": "gql",
        "fortran": "f95",
        "scala": "sbt",
        "haskell": "cabal",
        "html+django": "j2 jinja jinja2",
        "perl": "pl pm t",
    }.items()
    for extension in extensions.split()
}
_SHEBANG = re.compile(r"#!.*?\b(python|node|ruby|perl|php|lua)")
_NO_COMMENTS = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
_OPENER = re.compile(
    r"""^\s*(?:<!--+|<\#|/\*+!?<?|//+!?<?|\(\*+|\{-\|?|\{\#|--\[=*\[|--+(?:\ ?\|)?|\#[='|]|\#+:?|;+|%+|=begin
    |[rRuU]?(?:\"{3}|'{3})|\*+(?=\s|$)|['!"](?=\s|(?i:learnings?):)|::|(?i:@?rem)\s)""",
    re.VERBOSE,
)
_LINE_COMMENT = re.compile(r"\s*(?:#|//|/\*|--|[;%!'])")
_CLOSER = re.compile(
    r"""(?:(?<!-)--+>|(?<!\*)\*+[/)]|(?<!\S)(?:-\}|#\}|#>|=#|(?:--)?\]=*\])|^=end|"{3}|'{3})\s*$"""
)


@dataclass
class _Remark:
    """A comment, or a run of line comments."""

    first_line: int
    column: int
    trailing: bool
    is_docstring: bool
    pieces: list[str]

    @cached_property
    def lines(self) -> list[str]:
        text = "".join(self.pieces).rstrip()
        return [_CLOSER.sub("", _OPENER.sub("", line)) for line in text.split("\n")]


def lexer_for(path: str, text: str) -> Lexer | None:
    name = os.path.basename(path)
    if is_notebook(path):
        kernel = language_of(path, text)
        return get_lexer_by_name(kernel.name if kernel else "python", stripnl=False)
    if alias := _LEXERS.get(name.rpartition(".")[2].lower()):
        return get_lexer_by_name(alias, stripnl=False)
    for spelling in (name, name.lower(), name.partition(".")[0]):
        if found := find_lexer_class_for_filename(spelling, text):
            return found(stripnl=False)
    if text.startswith("#!") or role_of(path) == "config":
        language = match[1].replace("node", "javascript") if (match := _SHEBANG.match(text)) else "bash"
        return get_lexer_by_name(language, stripnl=False)
    return None


def in_comments(path: str, text: str, lexer: Lexer) -> Iterator[tuple[Passage, Symbol | None]]:
    """Each with the symbol that it stands directly above, or else in."""
    for remark in _remarks(text, lexer):
        for passage in passages(remark.lines, remark.first_line):
            below = remark.first_line + len(remark.lines)
            heads = not (remark.trailing or remark.is_docstring)
            found = (s for s in symbols(path, text) if heads and s.start_line == below and s.kind != "module")
            symbol = next(found, None) or symbol_at(path, text, passage.line)
            yield passage, None if symbol is None or symbol.name == MODULE else symbol


def _remarks(text: str, lexer: Lexer) -> list[_Remark]:
    remarks: list[_Remark] = []
    number, line, depth, last_code = 1, "", 0, ":"
    gap: str | None = None  # the space since the last comment, until something ends that comment
    is_python = "python" in lexer.aliases
    for kind, value in lexer.get_tokens(text):
        # Pygments takes any long Python string that opens a line for a docstring.
        is_docstring = is_python and kind is String.Doc and depth == 0 and last_code == ":"
        is_comment = (is_token_subtype(kind, Comment) and kind not in _NO_COMMENTS) or (
            kind is String.Doc and not is_python
        )
        if not value.strip():
            gap = None if gap is None else gap + value
        elif is_comment or is_docstring:
            column = len(line) + len(value) - len(value.lstrip(" \t"))
            if gap is not None and not is_docstring and _goes_on(remarks[-1], gap, column, value):
                remarks[-1].pieces.append(gap + value)
            else:
                remarks.append(_Remark(number, column, bool(line.strip()), is_docstring, [value]))
            gap = None if _CLOSER.search(value[-20:]) else ""
        elif kind is not String.Affix:
            gap, last_code = None, value.rstrip()[-1]
        if is_token_subtype(kind, Punctuation):
            depth += sum(map(value.count, "([{")) - sum(map(value.count, ")]}"))
        number += value.count("\n")
        line = value.rpartition("\n")[2] if "\n" in value else line + value
    return remarks


def _goes_on(remark: _Remark, gap: str, column: int, value: str) -> bool:
    breaks = gap.count("\n") + remark.pieces[-1].endswith("\n")
    # The comment under a trailing one is about the next line, unless the two are aligned.
    is_apart = remark.trailing and column < remark.column and _LINE_COMMENT.match(value)
    return breaks == 0 or (breaks == 1 and not is_apart)
