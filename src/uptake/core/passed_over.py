"""Say why a file of source has no text for uptake, so that it is counted and not silently missed."""

from __future__ import annotations

import json
from typing import NamedTuple

from uptake.core.files import MAX_SOURCE_BYTES, decoded, held_bytes, most_bytes, plain_file
from uptake.core.notebooks import ENDING, InvalidNotebook, is_notebook, is_notebook_json, script_of
from uptake.core.paths import looks_generated
from uptake.core.plain_text import one_line

TOO_LARGE, ENCODING, BINARY, INVALID_NOTEBOOK = "too_large", "encoding", "binary", "invalid_notebook"


class PassedOver(NamedTuple):
    path: str
    cause: str
    reason: str  # a sentence for the person. It quotes nothing of the file

    @property
    def warning(self) -> str:
        return f"{one_line(self.path)} is not read. {self.reason}"


def passed_over(root: str, path: str) -> PassedOver | None:
    """Of a file in the work tree that may be read. None if it has a text, or is a bundle or a link."""
    if (found := plain_file(root, path)) is None:
        return None
    full, info = found
    is_too_large = info.st_size > most_bytes(path)
    too_large = PassedOver(path, TOO_LARGE, f"It is over {most_bytes(path):,} bytes.")
    if is_too_large and is_notebook(path):
        return too_large
    try:
        data = held_bytes(path, full, info)
    except OSError:
        return None
    if is_notebook(path):
        return _of_notebook(path, data)
    if is_notebook_json(data):
        return PassedOver(path, INVALID_NOTEBOOK, f"It is a notebook, but its name does not end in {ENDING}.")
    if b"\0" in data:
        return _not_text(path, data)
    return too_large if is_too_large and not looks_generated(decoded(data)) else None


def _of_notebook(path: str, data: bytes) -> PassedOver | None:
    try:
        script = script_of(data)
    except InvalidNotebook as fault:
        return PassedOver(path, INVALID_NOTEBOOK, f"It {fault}.")
    if len(script) > MAX_SOURCE_BYTES:
        return PassedOver(path, TOO_LARGE, f"The text of its cells is over {MAX_SOURCE_BYTES:,} bytes.")
    return None


def _not_text(path: str, data: bytes) -> PassedOver:
    name = json.detect_encoding(data).upper()[: len("UTF-16")]
    if name in ("UTF-16", "UTF-32"):
        return PassedOver(path, ENCODING, f"It is in {name}. Save it as UTF-8.")
    return PassedOver(path, BINARY, "It has a NUL byte, so it is taken for a binary.")
