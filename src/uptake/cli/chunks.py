"""Chunks as JSON and as Markdown."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from uptake.cli.framework import Data
from uptake.context.chunks import Chunk


def chunk_data(chunk: Chunk) -> Data:
    plain = "path start_line end_line kind symbol content tokens score reasons".split()
    optional = {"diff": chunk.diff, "place": chunk.place}
    return {name: getattr(chunk, name) for name in plain} | {k: v for k, v in optional.items() if v}


def dropped_data(dropped: Iterable[tuple[str, str]]) -> Data:
    return {"dropped": [{"chunk": what, "reason": why} for what, why in dropped]}


def fenced(chunk: Chunk) -> str:
    text = chunk.diff or chunk.content
    language = "diff" if chunk.diff else re.sub(r"\W", "", os.path.splitext(chunk.path)[1])
    if language == "ipynb":  # as a script it has no one language, and it is not the JSON that the name means
        language = ""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall(r"`{3,}", text))])
    return f"{fence}{language}\n{text}\n{fence}"
