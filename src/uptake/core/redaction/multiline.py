"""Find private keys, which span lines."""

from __future__ import annotations

from uptake.core.redaction.scan import MARKER, Pattern, Span, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_KEY_HEADER = Pattern(r"(?:PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+)", "PRIVATE KEY" + " BLOCK-----")
# Between two lines of a key there may be quotes, escapes, comment signs, a diff's sign and armor headers.
_KEY_LINE = Pattern(
    r"""(?:\n[+-](?!---)|\\+[nr]|\bb(?=["'])|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,80}+"""
    r"""|[\s"'`,.#*>\\]|(?:\+|//)(?=[\s"'])|-(?=-----)){0,200}+(?P<value>[\w+/=]++)""",
    '\\n" +\n+  "«MIIE/a+b»\\n"',
)


def private_keys(text: Text) -> Iterator[Span]:
    """The base64 after a private key's header. No footer is needed, since a diff may cut the key short."""
    raw = text.raw
    done = 0
    for at in text.hits(b"private"):
        if at < done or not raw.startswith(("PRIVATE KEY", "Private-Lines"), at):
            continue
        header = _KEY_HEADER.regex.match(raw, at)
        if header and "END " not in text.before(at, 16):
            kind = "private-key"
            for start, done in _key_lines(raw, header.end()):
                yield start, done, kind
                kind = ""


def _key_lines(raw: str, at: int) -> Iterator[tuple[int, int]]:
    last = 0
    while match := _KEY_LINE.regex.match(raw, at):
        start, at = match.span("value")
        line = match["value"]
        # Only the end of a key is short: its last line, and PGP's checksum.
        is_end = last >= 40 and (line.endswith("=") or "-END" in raw[at : at + 40])
        if (
            "_" in line
            or raw.startswith(MARKER, start)
            or not (len(line) >= 20 or is_end or (last and line[0] == "="))
        ):
            return
        last = len(line)
        yield start, at
