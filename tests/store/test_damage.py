"""A damaged store is reported and kept, never shown as empty."""

import signal
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support import sample
from uptake.store import database, lifecycle, schema, state

KILLED_WRITER = """
import os, sqlite3, sys
store = sqlite3.connect(sys.argv[1], isolation_level=None)
store.execute("PRAGMA cache_size = 1")  # so that the transaction spills into the file
store.execute("BEGIN IMMEDIATE")
store.execute("DELETE FROM question")
store.executemany("INSERT INTO state VALUES (?, ?)", ((n, "0" * 4000) for n in range(200)))
os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("size", [0, 100, 8192])
def test_a_truncated_store_is_reported_kept_and_restored(chat, repo, size):
    handle = chat.turn().handle
    file = repo.private / "record.db"
    remains = file.read_bytes()[:size]
    file.write_bytes(remains)

    for command in (["status"], ["show", handle], ["init"]):
        error = repo.json(*command)["error"]
        assert error["code"] == "store_damaged"
        assert "doctor --restore" in error["hint"]
    assert repo.uptake("doctor").returncode == 1
    assert "uptake doctor" in chat.start().person
    chat.prompt(f"/uptake:answer {handle} {sample.ANSWER}")
    assert file.read_bytes() == remains

    repo.uptake("doctor", "--restore")
    assert [kept.read_bytes() for kept in repo.private.glob("damaged-*.db")] == [remains]
    chat.stop()
    repo.settle()
    question = repo.data("show", handle)["question"]
    assert [attempt["answer"] for attempt in question["attempts"]] == [sample.ANSWER]


def test_a_missing_store_with_a_backup_is_not_started_afresh(chat, repo):
    chat.turn()
    (repo.private / "record.db").unlink()
    assert repo.json("status")["error"]["code"] == "store_damaged"
    assert "uptake doctor" in chat.start().person


def test_a_killed_writer_leaves_the_store_as_it_was(chat, repo):
    handle = chat.turn().handle
    file = repo.private / "record.db"
    assert repo.run(sys.executable, "-c", KILLED_WRITER, file).returncode == -signal.SIGKILL
    assert file.with_name("record.db-journal").exists()
    chat.prompt(sample.ANSWER)
    assert f"{handle}: 3/3" in chat.finish().person
    assert repo.uptake("doctor").returncode == 0


def test_damage_never_replaces_a_sound_backup(tmp_path):
    with closing(lifecycle.open_store(tmp_path)) as store:
        lifecycle.back_up_if_due(store, tmp_path, 0)
    [backup] = lifecycle.backups(tmp_path)
    sound = backup.read_bytes()
    (tmp_path / database.FILE).write_bytes(sound[:-4096] + b"\xff" * 4096)
    with closing(lifecycle.open_store(tmp_path)) as store, pytest.raises(sqlite3.DatabaseError):
        lifecycle.back_up_if_due(store, tmp_path, 86400)
    assert [file.read_bytes() for file in lifecycle.backups(tmp_path)] == [sound]


def test_three_days_of_backups_are_kept(tmp_path):
    with closing(lifecycle.open_store(tmp_path)) as store:
        for day in range(5):
            lifecycle.back_up_if_due(store, tmp_path, day * 86400)
    assert sorted(file.stem[-2:] for file in lifecycle.backups(tmp_path)) == ["03", "04", "05"]


def test_a_newer_store_is_refused(chat, repo):
    repo.settle()
    repo.rows("PRAGMA user_version = 999")
    assert repo.json("status")["error"]["code"] == "store_too_new"


def test_a_migration_comes_after_a_backup_and_is_all_or_nothing(tmp_path, monkeypatch):
    lifecycle.open_store(tmp_path).close()
    released = schema.MIGRATIONS
    for module in (database, lifecycle):
        monkeypatch.setattr(module, "VERSION", len(released) + 1)
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, "CREATE TABLE extra (a);\nNOT SQL;\n"))
    with pytest.raises(sqlite3.OperationalError):
        lifecycle.open_store(tmp_path)

    monkeypatch.setattr(schema, "MIGRATIONS", (*released, "CREATE TABLE extra (a);\n"))
    with closing(lifecycle.open_store(tmp_path)) as store:
        assert database.version_of(store) == len(released) + 1
    [backup] = lifecycle.backups(tmp_path)
    with closing(database.connect(str(backup))) as store:
        assert database.version_of(store) == len(released)


def test_sixteen_writers_create_one_store_and_lose_nothing(tmp_path):
    def write(writer):
        with closing(lifecycle.open_store(tmp_path / "new")) as store:
            for _ in range(5):
                with store.writing():
                    state.put(store, "tally", state.get(store, "tally", 0) + 1)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(write, range(16)))
    with closing(lifecycle.open_store(tmp_path / "new")) as store:
        assert state.get(store, "tally") == 80
    assert (tmp_path / "new" / database.FILE).stat().st_mode & 0o077 == 0
