"""Find text that its writer marked with `<private>` tags, which may nest."""

from __future__ import annotations

from uptake.core.redaction.scan import Pattern, Span, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_TAG = Pattern(
    r"(?i)(?:<|&lt;)\s{0,20}+(?P<closes>\\?/|\\)?\s{0,20}+private"
    r"(?P<value>[\s:=](?:[^<>&]|&(?![lg]t;)){0,300}+)?[/\\]?(?:>|&gt;)",
    '< Private« why="x"»>',
)


def find(text: Text, typed: bool) -> Iterator[Span]:
    """In `typed` text a tag without its partner hides all that it could mean. Code may just mention one."""
    raw = text.raw
    pending: list[tuple[int, bool]] = []  # each open tag, and whether it hides the rest if it stays open
    ranges: list[tuple[int, int]] = []
    for tag in _TAG.regex.finditer(raw):
        start, end = tag.span()
        if not tag["closes"]:
            words = (tag["value"] or "").strip("/\\").strip()
            is_placeholder = words[:1].isalpha() and "=" not in words  # such as `<private key>`
            starts_text = raw[end : end + 1].isalnum() or text.before(start, 2) in ("", "+")
            is_plain = tag[0].lower() == "<private>"
            pending.append((start, not is_placeholder if typed else is_plain and starts_text))
        elif pending:
            ranges.append((pending.pop()[0], end))
        elif ranges and (typed or "\n" not in raw[max(ranges[-1][1], start - 1000) : start]):
            ranges.append((ranges.pop()[0], end))
        elif typed:
            ranges.append((0, end))
    ranges += [(start, len(raw)) for start, hides in pending if hides][:1]
    is_diff = "\n@@ " in raw or raw.startswith("@@ ")
    done = 0
    for start, end in sorted(ranges, key=lambda each: (each[0], -each[1])):
        if start >= done:
            done = end
            yield from _by_line(raw, start, end, is_diff)


def _by_line(raw: str, start: int, end: int, is_diff: bool) -> Iterator[Span]:
    kind = "private"
    for line in raw[start:end].split("\n"):
        sign = 1 if is_diff and not kind and line.startswith(("+", "-", " ")) else 0
        yield start + sign, start + len(line.removesuffix("\r")), kind
        start += len(line) + 1
        kind = ""
