"""Small helpers for text that people read and type."""

from __future__ import annotations

# Control characters and the marks that reorder text, apart from tab and newline.
_CONTROLS = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], "\ufffd"
) | {13: ""}


def inert(text: str) -> str:
    """Text that cannot move a terminal's cursor or change its state."""
    return storable(text).translate(_CONTROLS)


def storable(text: str) -> str:
    """Text without the lone surrogates that JSON and file names can carry, and UTF-8 cannot."""
    return text.encode("utf-8", "replace").decode()


def one_line(text: str) -> str:
    return " ".join(text.split())


def clip(text: str, limit: int) -> str:
    """Its first `limit` characters, and a mark if there were more."""
    return f"{text[:limit]}…" if len(text) > limit else text


def first_few(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def clean(text: str) -> str:
    """Words as the store may hold them. Code needs only `redact`, since it may mention a `<private>` tag."""
    from uptake.core.redaction import redact

    return redact(storable(text), typed=True)
