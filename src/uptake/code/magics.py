"""Make IPython's own syntax readable to Python's grammar. Every byte keeps its place."""

from __future__ import annotations

import re

# The cell magics whose body is still Python.
_RUNS_PYTHON = frozenset("time timeit capture prun debug python python3 pypy px memit".split())
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_TIMED = re.compile(rb"%time(?:it)? (?= *[\w(\[])(?! *(?:for|while|with|if|try)\b)")
_TOKEN = re.compile(
    rb"""
      ^[ \t]*(?:[\w.]+(?:[ ]*,[ ]*[\w.]+)*[ ]*=[ ]*)?(?P<magic>[%!?](?:\\\n|.)*)
    | ^[ \t]*(?P<help>[\w.*]+\?\??)[ ]*$
    | ^(?P<auto>(?:pip|conda|cd|ls|cat|mkdir|run|load_ext|matplotlib)[ ]+[\w./~-].*)
    | (?P<opens>[(\[{]) | (?P<closes>[)\]}])
    | \"\"\"(?:\\[\s\S]|[^\\])*?\"\"\" | '''(?:\\[\s\S]|[^\\])*?'''
    | "(?:\\[\s\S]|[^"\\\n])*" | '(?:\\[\s\S]|[^'\\\n])*'
    | \#.* | \\\n[ \t]*.
    """,
    re.VERBOSE | re.MULTILINE,
)
_MAY_HAVE_ONE = re.compile(
    rb"(?m)(?:^|=)[ \t]*[%!?]|\?[ ]*$|^(?:pip|conda|cd|ls|cat|mkdir|run|load_ext|matp)"
)
_SETS_UP = re.compile(
    r"\s*(?:[%!]?(?:pip3?|conda|mamba|uv|apt|apt-get)\s"
    r"|%(?:matplotlib|config|load_ext|reload_ext|autoreload|aimport|pylab|tensorflow_version)\b)"
)


def is_foreign(cell: str) -> bool:
    """Whether a magic such as `%%sql` or `%%bash` hands the cell to another language."""
    magic = _CELL_MAGIC.match(cell)
    return bool(magic and magic[1] not in _RUNS_PYTHON)


def sets_up(line: str) -> bool:
    """Whether it only prepares the kernel, as an import does."""
    return bool(_SETS_UP.match(line))


def mended(cell: bytes) -> bytes:
    """A magic becomes a name, so that it is still a statement and a change to it is still a change."""
    if not _MAY_HAVE_ONE.search(cell):
        return cell
    result, depth, at = bytearray(cell), 0, 0
    while token := _TOKEN.search(cell, at):
        kind, at = token.lastgroup, token.end()
        if kind in ("opens", "closes"):
            depth = max(0, depth + (1 if kind == "opens" else -1))
        elif kind and depth:  # `% name` or `!= value`, in an expression that goes on from the line above
            at = token.start(kind) + 1
        elif kind and (timed := _TIMED.match(cell, token.start(kind))):
            is_assigned = b"=" in cell[token.start() : timed.start()]
            at, prefix = timed.end(), timed[0]
            result[timed.start() : at] = b" " * len(prefix) if is_assigned else _as_name(prefix[:-1]) + b";"
        elif kind:
            result[token.start(kind) : token.end(kind)] = _as_name(token[kind])
    return bytes(result)


def _as_name(text: bytes) -> bytes:
    """Each sign has a letter of its own, so that `>` and `>>`, or `-n` and `+n`, still differ."""
    lines = text.rstrip().split(b"\n")
    names = (re.sub(rb"\W|\A\d", lambda sign: _letter(sign[0][0]), line) for line in lines)
    return b"\n".join(names).ljust(len(text))


def _letter(byte: int) -> bytes:
    return b"_" if byte == ord(" ") else bytes([ord("A") + byte % 26])
