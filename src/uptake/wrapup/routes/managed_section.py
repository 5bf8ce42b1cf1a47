"""Our marked block in someone's Markdown file. Every byte but those of the entry at hand is kept."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from uptake.core.errors import UptakeError
from uptake.core.files import MAX_SOURCE_BYTES
from uptake.core.ids import fingerprint
from uptake.lessons.already_loaded import mark

START, END = "<!-- uptake:start -->", "<!-- uptake:end -->"
MORE = "uptake:more"  # marks the pointer to the overflow file
_HEADING = re.compile(r"\s*##? Lessons(?: kept by uptake)?\s*\n")
_BULLET = re.compile(r"(?m)^([-+*]) +\w")
# What a formatter may change: list marks, comments, escapes, emphasis, quotes, code fences and white space.
_LAYOUT = re.compile(
    r"""^[ \t]*(?:[-+*]|\d+[.)])\s|(?<=```)text\b|<!-- (?:[lp]-|markdownlint).*?-->|[\s\ufeff\\`*_#"']""",
    re.MULTILINE,
)
# A run of blank lines, or a line with the indented ones under it.
_ITEM = re.compile(r"(?:\r?\n)++(?![ \t])|[^\n]*\n(?:(?:\r?\n)*[ \t][^\n]*\n)*")
_MARK = re.compile(r"<!-- ([lp]-[0-9a-f]+) -->")


def read(path: Path) -> str | None:
    """The file's text, such that `encoded` gives back its very bytes. None if it does not exist."""
    if not path.exists():
        return None
    if not path.is_file() or path.stat().st_size > MAX_SOURCE_BYTES:
        raise refusal(
            path,
            f"is not a file of at most {MAX_SOURCE_BYTES:,} bytes",
            "Choose another place with `uptake approve ID --route KIND`.",
        )
    data = path.read_bytes()
    if b"\0" in data:
        raise refusal(path, "is binary or UTF-16", "Save it as UTF-8.")
    return data.decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def lines_of(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def digest(text: str) -> str:
    """The same after git or an editor has changed the line ends."""
    return fingerprint(encoded("\n".join(map(str.rstrip, lines_of(text))).lstrip("\ufeff").strip()))


def wording(text: str) -> str:
    """The same after a formatter has rewritten it."""
    return fingerprint(encoded(_LAYOUT.sub("", text).replace("&lt;", "<")))


def digests(text: str) -> set[str]:
    return {digest(text), wording(text)}


def name_of(item: str) -> str:
    """Its lesson's handle, or for a line that the person added, its digest."""
    found = _MARK.search(item)
    return found[1] if found else digest(item)


@dataclass(frozen=True)
class Document:
    above: str
    opening: str  # the start mark with our heading; empty if there is no block
    items: tuple[str, ...]
    closing: str
    below: str
    newline: str
    gap: str = ""  # the blank lines after the last item

    @classmethod
    def parse(cls, path: Path, text: str | None) -> Document:
        lines = lines_of(text or "")
        newline = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
        if len(lines) == 1 and "\r" in lines[0].removesuffix("\r\n"):
            raise refusal(path, "has only CR at the ends of its lines", "Save it with LF or CRLF.")
        quoted = _quoted(text or "")
        found = [
            n
            for n, line in enumerate(lines)
            if line.lstrip("\ufeff").strip() in (START, END) and n not in quoted
        ]
        if not found:
            if len(lines) + 1 in quoted:
                raise refusal(path, "ends inside a code fence", "Close the fence.")
            return cls(text or "", "", (), "", "", newline)
        first, last = found[0], found[-1]
        if len(found) != 2 or START not in lines[first] or END not in lines[last]:
            fault = f"has uptake's marks out of order from line {first + 1}"
            raise refusal(path, fault, f"Leave one {START} and, after it, one {END}.")
        inside = "".join(lines[first + 1 : last])
        if re.search(r"(?m)^(?:<{7}|>{7}) ", inside):
            raise refusal(path, "has a merge conflict in uptake's block", "Resolve it.")
        heading = match[0] if (match := _HEADING.match(inside)) else ""
        items = tuple(_ITEM.findall(inside[len(heading) :]))
        gap = newline if not items and heading[:1].isspace() else ""
        if len(items) > 1 and not items[-1].strip():
            items, gap = items[:-1], items[-1]
        above, below = "".join(lines[:first]), "".join(lines[last + 1 :])
        return cls(above, lines[first] + heading, items, lines[last], below, newline, gap)

    @property
    def text(self) -> str:
        gap = self.gap if self.items else ""
        return "".join((self.above, self.opening, *self.items, gap, self.closing, self.below))

    @property
    def height(self) -> int:
        return len(lines_of(self.text))

    @property
    def is_empty(self) -> bool:
        return not "".join(self.items).strip()

    def entry(self, handle: str) -> str | None:
        return next((item for item in self.items if mark(handle) in item), None)

    def with_entry(self, handle: str, text: str) -> Document:
        """In the place of the lesson's entry, or at the end."""
        items, old = list(self.items), self.entry(handle)
        place = items.index(old) if old else len(items)
        if bullet := _BULLET.search(self.text):  # linters want one kind in a file
            text = bullet[1] + text[1:]
        items[place : place + 1] = [text.replace("\n", self.newline)]
        return self.with_items(items)

    def without_entry(self, handle: str) -> Document:
        old = self.entry(handle)
        if old is None:
            return self
        items = list(self.items)
        place = items.index(old)
        del items[place]
        # A formatter may have put blank lines between the items.
        if items and not items[place := min(place, len(items) - 1)].strip():
            del items[place]
        return replace(self, items=tuple(item for item in items if item != old))

    def with_items(self, items: Iterable[str]) -> Document:
        """A new block is set off by one line end."""
        if self.opening:
            return replace(self, items=tuple(items))
        end = self.newline
        above = self.above + end if self.above else ""
        # Linters want a file to open with a title, and no heading twice.
        heading = "## Lessons" if self.above.strip() else "# Lessons"
        if re.search(r"(?m)^#+ Lessons\s*$", self.above):
            heading += " kept by uptake"
        return Document(above, f"{START}{end}{end}{heading}{end}{end}", tuple(items), END + end, "", end, end)

    def without_block(self) -> Document:
        """The line end that set it off goes too, unless text below needs it."""
        above = self.above
        if not self.below or above.endswith(2 * self.newline):
            above = above.removesuffix(self.newline)
        return Document(above + self.below, "", (), "", "", self.newline)


@lru_cache(maxsize=8)
def _quoted(text: str) -> frozenset[int]:
    """The lines that are code, where marks are only an example. An open fence runs past the last line."""
    if not any(sign in text for sign in ("```", "~~~", START, END)):
        return frozenset()
    from markdown_it import MarkdownIt

    source = text.lstrip("\ufeff").replace("\r", "").removesuffix("\n") + "\n\nend\n"
    tokens = MarkdownIt().disable("inline").parse(source)
    return frozenset(
        line
        for each in tokens
        if each.map and each.type in ("fence", "code_block")
        for line in range(*each.map)
    )


def refusal(path: Path, fault: str, fix: str) -> UptakeError:
    return UptakeError("bad_destination", f"{path} {fault}, so it was left alone.", fix)
