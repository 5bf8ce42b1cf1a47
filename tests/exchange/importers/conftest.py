"""Samples of each tool's files. Their content is invented and model-written."""

import json
import shutil
import sqlite3
from pathlib import Path

import pytest

_ENGRAM_TABLES = {
    "sessions": "id text primary key, project, directory, started_at, ended_at, summary",
    "observations": """id integer primary key, session_id, type, title, content, project, scope, topic_key,
        revision_count, duplicate_count, last_seen_at, created_at, updated_at, deleted_at""",
    "user_prompts": "id integer primary key, session_id, content, project, created_at",
}


@pytest.fixture
def repo(make_repo):
    return make_repo("parcel")


@pytest.fixture
def samples(tmp_path):
    return shutil.copytree(Path(__file__).with_name("samples"), tmp_path / "samples")


@pytest.fixture
def engram(samples, home):
    """A running Engram's connection. Its rows are those of the export, and all are still in the WAL."""
    export = json.loads((samples / "engram/engram-export.json").read_bytes())
    (home / ".engram").mkdir()
    database = sqlite3.connect(home / ".engram/engram.db", isolation_level=None)
    database.execute("PRAGMA journal_mode = WAL")
    for table, columns in _ENGRAM_TABLES.items():
        database.execute(f"CREATE TABLE {table} ({columns})")
        for row in export[table.removeprefix("user_")]:
            slots = ", ".join(f":{name}" for name in row)
            database.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({slots})", row)
    yield database
    database.close()


@pytest.fixture
def everything(repo, samples, home, engram):
    """Every tool's files in their usual places."""
    shutil.copytree(samples / "learning-moments", repo.root / ".learning-moments")
    shutil.copytree(samples / "compound/docs", repo.root / "docs")
    shutil.copytree(samples / "learning-loop", home / ".claude/learning-captures")
    for source, target in {
        "solokit/learnings.json": ".session/tracking",
        "solokit/session_060_summary.md": ".session/history",
        "lcs/learning-context.config.json": ".",
    }.items():
        repo.write(f"{target}/{Path(source).name}", (samples / source).read_bytes())
    return repo
