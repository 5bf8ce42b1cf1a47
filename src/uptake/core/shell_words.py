"""Words for a command that the person will paste into a POSIX shell or fish."""

from __future__ import annotations

import os
import shlex


def shell_word(text: str) -> str:
    """One word that stands for `text`, on one line and with no character that could act on a terminal."""
    # fish reads a backslash as an escape, even between single quotes.
    if text.isprintable() and "\\" not in text:
        return shlex.quote(text)
    spelt = (chr(byte) if _is_plain(chr(byte)) else f"\\0{byte:03o}" for byte in os.fsencode(text))
    return f"\"$(printf %b '{''.join(spelt)}')\""


def _is_plain(letter: str) -> bool:
    return letter.isascii() and (letter.isalnum() or letter in "/._-: ")
