"""A spreadsheet's CSV: a lesson in each row, under a header that names the fields of JSON Lines."""

from __future__ import annotations

import csv
import io
import re
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice

from uptake.core.errors import UptakeError
from uptake.exchange.importers import jsonl
from uptake.exchange.importers.fields import ForeignRecord, plain_name
from uptake.exchange.importers.input_file import MAX_DOCUMENT_BYTES, MAX_LINE_CHARS, InputFile
from uptake.exchange.importers.items import Entries, Item, attempted
from uptake.lessons.drafts import category_named

ENDINGS = (".csv", ".tsv")
_DELIMITERS = ",;\t|"
_CONTENT = ("content", "lesson", "learning", "rule", "text")  # the first of these that it has
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")  # a date in a cell that has lost its format
_DAY_ZERO = datetime(1899, 12, 30)
_ABOVE = 20  # lines of titles and notes before the header


def header_in(source: InputFile) -> tuple[int, str, list[str]] | None:
    """Its line, its delimiter and its names."""
    is_named = source.name.lower().endswith(ENDINGS)
    for number, line in islice(source.lines(), _ABOVE if is_named else 1):
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                names = list(map(plain_name, cells))
                content = next((name for name in _CONTENT if name in names), None)
                if content and (is_named or (len(names) > 1 and line[0] not in "|{")):
                    return number, delimiter, ["content" if name == content else name for name in names]
    return None


def read_sheet(source: InputFile) -> Entries:
    if (header := header_in(source)) is None:
        raise ValueError(f"None of its first {_ABOVE} rows is a header with a column named content.")
    start, delimiter, names = header
    if twice := [name for name in jsonl.FIELDS if names.count(name) > 1]:
        raise ValueError(f"It has two columns named {twice[0]}.")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    lines = islice(io.StringIO(source.text(MAX_DOCUMENT_BYTES)), start, None)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = start + rows.line_num + 1
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error:
            yield line, "It has a quotation mark that is not closed, or text after one."
            continue
        is_header = list(map(plain_name, cells)) == names  # again, as when two sheets are joined
        if "".join(cells).strip("` \t\xa0") and not is_header:
            yield line, attempted(_row, names, cells)


def _row(names: list[str], cells: list[str]) -> Item:
    if "".join(cells[len(names) :]).strip():
        return "It has more cells than the header. Put quotation marks round a text that has the separator."
    given = {name: cell.strip() for name, cell in zip(names, cells, strict=False) if cell.strip()}
    for name in map(plain_name, jsonl.DATES):
        if _SERIAL.fullmatch(given.get(name, "")):
            given[name] = (_DAY_ZERO + timedelta(float(given[name].replace(",", ".")))).isoformat()
    if category := given.get("category"):
        try:
            category_named(category)
        except UptakeError:  # one of the person's own
            given["tags"] = ",".join([*ForeignRecord(given).tags("tags"), given.pop("category")])
    return jsonl.lesson_in(ForeignRecord(given))
