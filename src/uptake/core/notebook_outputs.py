"""Read a large notebook a piece at a time, so that its outputs are never in memory."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

_PIECE = 1 << 20
_LONGEST_KEY = 100  # with the white space before its list
# Within a string a quote is escaped, so this can only be a key.
_OUTPUTS = re.compile(rb'(?<!\\)"outputs"\s*:\s*\[')
_TO_A_BRACKET = re.compile(rb'(?:[^"\[\]]++|"[^"]*+")*+')
_CONFLICT = b"\n<<<<<<< "


def without_outputs(file: IO[bytes]) -> bytes:
    """Its JSON, with each list of outputs emptied. What was cut short, or is in conflict, stays invalid."""
    kept, skipping = bytearray(), None
    while piece := file.read(_PIECE):
        while piece.endswith(b"\\") and (escaped := file.read(1)):
            piece += escaped
        if skipping and _CONFLICT in piece:
            return _CONFLICT
        # The same length, and every quote that is left begins or ends a string.
        plain, at = piece.replace(b"\\\\", b"__").replace(b'\\"', b"__"), 0
        while at < len(piece):
            if skipping:
                start, at = at, skipping.end_in(plain, at)
                kept += b"\n" * piece.count(b"\n", start, at)  # so that a fault keeps its line
                if not skipping.depth:
                    kept += b"]"
                    skipping = None
                continue
            before = bytes(kept[-_LONGEST_KEY:])
            # The key may have begun in the last piece.
            found = _OUTPUTS.search(before + piece[:_LONGEST_KEY]) if at == 0 else None
            if found and found.end() > len(before):
                end = found.end() - len(before)
            else:
                found = _OUTPUTS.search(piece, at)
                end = found.end() if found else len(piece)
            kept += piece[at:end]
            at, skipping = end, _List() if found else None
            if skipping and _CONFLICT in piece:
                return _CONFLICT
    return bytes(kept)


class _List:
    """A JSON list that has been opened."""

    def __init__(self) -> None:
        self.depth, self._in_string = 1, False

    def end_in(self, piece: bytes, at: int) -> int:
        """Just past its closing bracket, or else the end of the piece."""
        while self.depth and at < len(piece):
            if self._in_string:
                if (quote := piece.find(b'"', at)) < 0:
                    return len(piece)
                at, self._in_string = quote + 1, False
            passed = _TO_A_BRACKET.match(piece, at)
            at = passed.end() if passed else at
            mark = piece[at : at + 1]
            self._in_string = mark == b'"'
            self.depth += {b"[": 1, b"]": -1}.get(mark, 0)
            at += len(mark)
        return at
