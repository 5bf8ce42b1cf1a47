"""Add what is new to tests/compatibility/surface.txt. Nothing is ever taken out of it.

With --store, also write this version's store, settings and export, which every later release must open.
"""

import json
import os
import re
import sqlite3
import sys
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.sandbox import sandbox
from support import surface
from support.repository import Repository
from support.rich_record import make_rich_record

ROOT = Path(__file__).resolve().parent.parent
SETTINGS = {
    "local": {"questions.per_hour": "3", "tests.command": "pytest -q", "scan.allow_sensitive": "fixtures/"},
    "project": {"privacy.ignore": "vendor/,*.dump", "curation.auto": "false"},
    "user": {"model.calls_per_day": "25", "questions.min_gap_minutes": "7.5", "select.budget": "4000"},
}


def copy_store(source, target, sandbox_folder):
    """Without the paths of the machine that made it."""
    target.unlink(missing_ok=True)
    with closing(sqlite3.connect(source)) as store, closing(sqlite3.connect(":memory:")) as copy:
        store.backup(copy)
        for (table,) in copy.execute("SELECT name FROM pragma_table_list WHERE type = 'table'").fetchall():
            columns = copy.execute(
                "SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'", [table]
            ).fetchall()
            for (column,) in columns * (not table.startswith("sqlite_")):
                for path in (
                    sys.prefix,
                    str(ROOT),
                    str(sandbox_folder),
                    re.sub(r"\W", "-", str(sandbox_folder)),
                ):
                    copy.execute(
                        f'UPDATE {table} SET "{column}" = replace("{column}", ?, ?)', [path, "/gone"]
                    )
        copy.commit()
        copy.execute("VACUUM INTO ?", [str(target)])
    with closing(sqlite3.connect(target)) as written:
        written.executescript("PRAGMA page_size = 1024; VACUUM")  # most tables fill less than one page


def write_store(repo, sandbox_folder):
    folder = surface.FILE.with_name(version("uptake"))
    folder.mkdir(exist_ok=True)
    for scope, values in SETTINGS.items():
        for key, value in values.items():
            repo.data("config", "set", key, value, "--scope", scope)
    repo.data("sync", "git")
    repo.commit(message="Share lessons")
    repo.settle()
    repo.git("bundle", "create", "-q", folder / "repository.bundle", "HEAD", "main")
    export = repo.uptake("export", "--to", "jsonl").stdout
    (folder / "export.jsonl").write_text(export.replace(sys.prefix, "/gone"), "utf-8")
    data, config = (Path(os.environ[name], "uptake") for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"))
    for scope, home in (("local", repo.private), ("project", repo.root / ".uptake"), ("user", config)):
        (folder / f"{scope}.toml").write_bytes((home / "config.toml").read_bytes())
    copy_store(repo.private / "record.db", folder / "record.db", sandbox_folder)
    copy_store(data / "record.db", folder / "personal.db", sandbox_folder)
    listed = repo.data("config", "list")
    chosen = {
        key: listed["settings"][key] for key, origin in listed["origins"].items() if origin != "default"
    }
    (folder / "settings.json").write_text(json.dumps(chosen, indent=2) + "\n", "utf-8")


def main():
    lines = set(surface.FILE.read_text("utf-8").splitlines() if surface.FILE.exists() else ())
    for is_store in [False, *[True] * ("--store" in sys.argv)]:
        with sandbox() as box:
            repo = Repository.create(box.folder / "repo")
            make_rich_record(repo, box.model)
            if is_store:
                write_store(repo, box.folder)
            else:
                lines |= surface.declared(repo) | surface.printed(repo)
                surface.FILE.write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8")


if __name__ == "__main__":
    main()
