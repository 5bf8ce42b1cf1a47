"""A Jupyter notebook as a script: the text of its cells, and the name of its language. Nothing else of it.

    # Jupyter notebook in python
    # %% [markdown]
    # Some prose.
    # %%
    some = code()

Symbols and chunks have the lines of this script. A marker has no number, so that a new
cell changes no other line.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ENDING = ".ipynb"
MAX_NOTEBOOK_BYTES = 100_000_000  # with its outputs. Its script has the limit of any source file
CODE_MARKER, PROSE_MARKER = "# %%", "# %% [markdown]"
PYTHON = "python"
_HEADER = "# Jupyter notebook in "
_LONGEST_LANGUAGE = 20
_TOP = 100  # bytes


class InvalidNotebook(ValueError):
    """Its message finishes "It ...", and quotes nothing of the file."""


def is_notebook(path: str) -> bool:
    return path[-len(ENDING) :].lower() == ENDING


def is_notebook_json(data: bytes) -> bool:
    """For a file of another name, such as the `.orig` that a merge tool leaves. It may be invalid."""
    top = data[:_TOP].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not top.startswith((b"{", b"<<<<<<< ")) or b'"cell_type"' not in data:
        return False
    import re

    return re.search(rb'"cell_type"\s*:\s*"(?:code|markdown|raw)"', data) is not None


def script_of(data: bytes) -> bytes:
    """In UTF-8, and not redacted. An editor's new notebook may be an empty file."""
    document = _document(data)
    if not document:
        return b""
    lines = [_HEADER + _language(document)]
    for cell in _cells(document):
        source = _source(cell)
        if cell.get("cell_type") == "code":
            lines += [CODE_MARKER, *map(_no_marker, source)]
        else:
            lines += [PROSE_MARKER, *(_no_marker(f"# {_no_images(line)}".rstrip()) for line in source)]
    return "\n".join([*lines, ""]).encode(errors="replace")


def source_of_cell(data: bytes, name: str) -> str:
    """By its id, or as `cell-0` for the first. Empty if there is no such cell."""
    cells = _cells(_document(data))
    named = [cell for cell in cells if cell.get("id") == name]
    named += [cell for index, cell in enumerate(cells) if name == f"cell-{index}"]
    return "\n".join(_source(named[0])) if named else ""


def source_line(line: str) -> str:
    """What a line of a notebook's JSON holds, if that is one line of a cell. Any other stays as it is."""
    import json

    try:
        held = json.loads(line.strip().removeprefix('"source":').strip(" ,[]"))
    except (ValueError, RecursionError):
        return line
    return held.removesuffix("\n") if isinstance(held, str) else line


def language_named(script: str) -> str:
    return script[len(_HEADER) : script.find("\n")] if script.startswith(_HEADER) else PYTHON


def is_marker(line: str) -> bool:
    return line in (CODE_MARKER, PROSE_MARKER)


def cell_at(script: str, line: int) -> tuple[int, int]:
    """The number of the cell that has this line, and the line's number in it. Jupyter counts both from 1."""
    markers = [n for n, text in enumerate(script.split("\n", line)[:line], 1) if is_marker(text)]
    return (len(markers), max(1, line - markers[-1])) if markers else (1, 1)


def place(path: str, line: int, script: str | None) -> str:
    """Where a person finds a line of any file. Only a notebook needs its text for that."""
    if not is_notebook(path):
        return place_in_cell(path, None, line)
    return place_in_cell(path, *cell_at(script, line)) if script else path


def place_in_cell(path: str, cell: int | None, line: int) -> str:
    return f"{path}, cell {cell}, line {line}" if cell else f"{path}:{line}"


def span(path: str, first: int, last: int, script: str | None) -> str:
    """The same for several lines."""
    if not is_notebook(path):
        return f"{path}:{first}-{last}"
    if not script:
        return path
    (cell, top), (last_cell, bottom) = cell_at(script, first), cell_at(script, last)
    if cell != last_cell:
        return f"{path}, cells {cell}-{last_cell}"
    return f"{path}, cell {cell}, lines {top}-{bottom}"


def _document(data: bytes) -> dict[str, Any]:
    import json

    if not data or data.isspace():
        return {}
    try:
        document = json.loads(data.decode(json.detect_encoding(data), "replace"))
    except (ValueError, RecursionError) as error:
        raise InvalidNotebook(_fault_in(data, getattr(error, "lineno", 1))) from None
    if not isinstance(document, dict) or not document.keys() & {"cells", "worksheets"}:
        raise InvalidNotebook("is JSON with no list of cells")
    return document


def _fault_in(data: bytes, line: int) -> str:
    if data.startswith(b"<<<<<<< ") or b"\n<<<<<<< " in data:
        return "has the markers of a merge conflict"
    if data.startswith(b"version https://git-lfs."):
        return "is a pointer to a file in Git LFS"
    return f"is not valid JSON, from line {line:,}"


def _cells(document: dict[str, Any]) -> list[dict[str, Any]]:
    sheets = _objects(document.get("worksheets", [document]))  # until version 4 of the format
    return [cell for sheet in sheets for cell in _objects(sheet.get("cells", []))]


def _objects(listed: object) -> list[dict[str, Any]]:
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise InvalidNotebook("is JSON with no list of cells")
    return listed


def _source(cell: dict[str, Any]) -> list[str]:
    try:
        text = "".join(cell.get("source") or cell.get("input") or "")
    except TypeError:
        raise InvalidNotebook("has a cell whose source is not text") from None
    text = text.replace("\r\n", "\n").replace("\0", "\ufffd").rstrip()
    return text.split("\n") if text else []


def _language(document: dict[str, Any]) -> str:
    """A notebook that has never run may name none. Text that is no language's name is not passed on."""
    for keys in (("kernelspec", "language"), ("language_info", "name"), ("language",)):
        found = document.get("metadata")
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        if found and isinstance(found, str):
            name = found.lower().rstrip("0123456789. ")  # "python3", "C++17"
            is_name = len(name) <= _LONGEST_LANGUAGE and name.rstrip("+#").replace("-", "").isalnum()
            return PYTHON if name.endswith(PYTHON) else name if is_name else "an unknown language"
    return PYTHON


def _no_marker(line: str) -> str:
    return f"{line} " if is_marker(line) else line


def _no_images(line: str) -> str:
    """An image that was pasted into the prose is an attachment by another name."""
    if ";base64," not in line:
        return line
    import re

    return re.sub(r";base64,[\w+/=%]+", ";base64,", line)
