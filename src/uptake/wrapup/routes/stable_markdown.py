"""A lesson's words as Markdown that says just what they say, and that formatters and linters leave alone.

A word that Markdown would read as markup, such as `__init__.py`, becomes code. Escapes would not do: the
agent reads the file as it is, and each formatter has its own idea of which are needed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from uptake.core.plain_text import inert

_WIDTH = 80  # markdownlint's limit
_UNLINTED = " <!-- markdownlint-disable-line -->"
# Prettier formats the code of most other languages, unless it is labelled as text.
_LEFT_ALONE = ("", "text", "sh", "bash", "shell", "console", "diff", "python", "go", "rust", "sql", "toml")
_SPAN = r"(?<!`)`[^`]*[^`\s][^`]*`(?!`)"
_WORD = re.compile(rf"(?:{_SPAN}|\S)+")
# Emphasis, links, tags, entities, bare addresses, and the `@path` by which a client imports a file.
_MARKUP = re.compile(r"[*\[\]<\\@]|~~|&#?\w+;|://|www\.|\$.*\$|(?<![^\W_])_|_(?![^\W_])")
_BOLD = re.compile(r"\*\*[^\W_]+\*\*")
_PUNCTUATED = re.compile(r"""([("']*)(.+?)([.,:;!?)"']*)""")
_OPENS_BLOCK = re.compile(r"[>#|]|(?:\+|[-=:|]+|\d+[.)])$")
_LIST_MARK = re.compile(r"\s*(?:[-+*]|(\d+)[.)])\s+(?=\S)")
_HEADING = re.compile(r"(#{1,6}) +(?=\S)")
_FENCE = re.compile(r"^( *)(`{3,}|~{3,}) *([\w+-]*)\n(.*?)^ *\2 *$", re.DOTALL | re.MULTILINE)


def list_item(text: str, mark: str) -> str:
    """One item with no blank line, since that would have formatters space out the whole list."""
    lines: list[list[str]] = []
    for language, part in _parts(text):
        lines += map(_words if language is None else _code_line, filter(str.strip, part.split("\n")))
    *above, last = lines or [["…"]]
    last[-1] += f" {mark}"  # at the start of a line it would end the paragraph
    rows = [row for words in (*above, last) for row in _wrapped(words)]
    return "- " + "\n  ".join(rows) + "\n"


def page(text: str) -> str:
    """Paragraphs, lists, headings and code, for a file that is all ours."""
    blocks: list[str] = []
    for language, part in _parts(text):
        if language is not None:
            blocks.append(_fenced(language, part))
            continue
        for paragraph in re.split(r"\n\s*\n", part):
            for kind, lines in groupby(filter(str.strip, paragraph.split("\n")), _kind):
                block = _block(kind, list(lines))
                if kind in ("-", "1.") and blocks and blocks[-1].startswith(f"{kind} "):
                    block = f"{blocks.pop()}\n{block}"
                blocks.append(block)
    return "\n\n".join(blocks)


def heading(level: int, text: str) -> str:
    *words, last = _words(_harmless(text)) or ["…"]
    return " ".join(["#" * level, *words, _as_code(last) if last.endswith("#") else last])


def _harmless(text: str) -> str:
    """It opens no comment, so it cannot pass for one of our marks."""
    return "\n".join(inert(text).splitlines()).replace("<!--", "&lt;!--").expandtabs(4)


def _parts(text: str) -> Iterator[tuple[str | None, str]]:
    """Prose, with no language, and fenced code by turns."""
    text, reached = _harmless(text), 0
    for fence in _FENCE.finditer(text):
        yield None, text[reached : fence.start()]
        yield fence[3], "\n".join(line.removeprefix(fence[1]).rstrip() for line in fence[4].splitlines())
        reached = fence.end()
    yield None, text[reached:]


def _kind(line: str) -> str:
    if found := _LIST_MARK.match(line):
        return "1." if found[1] else "-"
    return "#" if _HEADING.match(line) else ""


def _block(kind: str, lines: list[str]) -> str:
    if not kind:
        return "\n".join(" ".join(_words(line)) for line in lines)
    if kind == "#":
        parts = (line.split(maxsplit=1) for line in lines)
        return "\n\n".join(heading(len(signs), title) for signs, title in parts)
    rows: list[str] = []
    for line in lines:
        if rows and line.startswith("  ") and not lines[0].startswith("  "):
            rows.append(" " * len(f"{kind} ") + " ".join(_words(line)))
        else:  # every step is "1.", which is the one numbering that all formatters keep
            rows.append(" ".join([kind, *_words(line.split(maxsplit=1)[1])]))
    return "\n".join(rows)


def _fenced(language: str, code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    label = language if language in _LEFT_ALONE else f"text {language}"
    return f"{fence}{label}\n{code or '…'}\n{fence}"


def _code_line(line: str) -> list[str]:
    return _words(line) if "`" in line else [_span(line)]


def _words(line: str) -> list[str]:
    """A span of code is one word, and so is a word with the one after it that may not start a line."""
    words: list[str] = []
    if found := _LIST_MARK.match(line):
        words, line = [f"({found[1]})" if found[1] else "•"], line[found.end() :]
    for word in map(_word, _WORD.findall(line)):
        if not _OPENS_BLOCK.match(word):
            words.append(word)
        elif words:
            words[-1] += f" {word}"
        else:
            words.append(_as_code(word))
    return words


def _word(word: str) -> str:
    outside = re.sub(_SPAN, " ", word)
    if "`" in outside:
        return "\\`".join(" ".join(map(_word, piece.split())) for piece in word.split("`"))
    if not _MARKUP.search(outside):
        return re.sub(_SPAN, lambda span: _span(span[0][1:-1].strip()), word)
    before, middle, after = _PUNCTUATED.fullmatch(word).groups()  # type: ignore[union-attr]
    if _BOLD.fullmatch(middle):
        return word
    if middle.count("(") > middle.count(")") and after.startswith(")"):
        middle, after = f"{middle})", after[1:]
    return before + _as_code(middle) + after


def _as_code(word: str) -> str:
    return _span(word.replace("\\`", "").replace("`", "").strip())


def _span(code: str) -> str:
    """In a list, Claude Code imports a file even from inside code, unless the code starts with the "@"."""
    return "`" + re.sub(r"(?<=\s)@(?=[\w./~-])", r"\\@", code) + "`"


def _wrapped(words: list[str]) -> list[str]:
    room, rows = _WIDTH - len("- "), words[:1]
    for word in words[1:]:
        if len(rows[-1]) + len(f" {word}") <= room:
            rows[-1] += f" {word}"
        else:
            rows.append(word)
    # Code that is too long for a line, or indented, has to stay as it is.
    return [row + _UNLINTED if len(row) > room or row.startswith("` ") else row for row in rows]
