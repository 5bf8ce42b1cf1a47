"""All of the store's SQL is in `uptake.store`."""

import ast
import re
from pathlib import Path

import uptake

SOURCE = Path(uptake.__file__).parent
# The stemmer's table in memory, the server's tables, and other tools' databases.
OTHER_DATABASES = {
    "text/words.py",
    "sync/postgres/tables.py",
    "exchange/importers/engram.py",
    "agents/opencode_database.py",
}
SQL = re.compile(
    r"\b(SELECT \S|INSERT (OR \w+ )?INTO |UPDATE \w+ SET |DELETE FROM |PRAGMA |WHERE \S|JOIN \S)"
)
STORE = re.compile(r"store(_for\(.*\))?$")
RAW = {"run", "row", "rows", "value", "column", "pairs", "insert", "execute", "executemany", "executescript"}


def uses(text):
    for node in ast.walk(ast.parse(text)):
        if (isinstance(node, ast.Constant) and isinstance(node.value, str) and SQL.search(node.value)) or (
            isinstance(node, ast.Attribute) and node.attr in RAW and STORE.search(ast.unparse(node.value))
        ):
            yield node.lineno


def test_the_check_sees_both_kinds_of_use():
    assert list(uses('find(store, "WHERE n = 1")')) == list(uses("project.store.rows(sql)")) == [1]


def test_no_other_package_has_sql():
    files = {path.relative_to(SOURCE).as_posix(): path for path in SOURCE.rglob("*.py")}
    found = [
        f"{name}:{line}"
        for name, path in files.items()
        if not name.startswith("store/") and name not in OTHER_DATABASES
        for line in uses(path.read_text("utf-8"))
    ]
    assert found == []
