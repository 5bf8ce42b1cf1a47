"""Research tables as CSV."""

from __future__ import annotations

import csv
import io

from uptake.core.plain_text import inert
from uptake.core.times import timestamp
from uptake.store import research
from uptake.store.database import Store

_FORMULA = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # a spreadsheet takes the full-width forms too


def as_csv(store: Store, name: str, with_text: bool) -> tuple[str, int]:
    """The table, and its number of rows."""
    columns, rows = research.table(store, name)
    columns = [column for column in columns if with_text or column not in research.TEXT_COLUMNS]
    output = io.StringIO()
    csv.writer(output).writerows(
        [columns, *([_cell(column, row[column]) for column in columns] for row in rows)]
    )
    return output.getvalue(), len(rows)


def _cell(column: str, value: object) -> object:
    if isinstance(value, float) and column.endswith("time"):
        return timestamp(value)
    if isinstance(value, str):
        text = inert(value)
        return "'" + text if text.lstrip().startswith(_FORMULA) or text.startswith("\t") else text
    return value
