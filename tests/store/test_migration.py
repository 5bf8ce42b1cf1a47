"""Version 2 renames tables and kinds of job in a store that is in use."""

import shutil
from contextlib import closing
from pathlib import Path

from uptake.core.provider import current_provider, is_reached_from_here
from uptake.store import database, jobs, lessons, lifecycle, outbox, records
from uptake.store.jobs import JobKind
from uptake.worker.tasks import HANDLERS

RELEASED = Path(__file__).parents[1] / "compatibility" / "0.1.0" / "record.db"
OLD_JOBS = """read track peek recheck verify grade judge choose deal capture upkeep pick_up notice extract
    prepare curate reword""".split()  # in order of priority
TABLES = {
    "standing": "anchor_check",
    "held": "held_delivery",
    "gain": "merge_gain",
    "ruling": "pair_decision",
}


def add_row(store, table, text):
    lesson = store.row("SELECT n, id FROM lesson")
    row = {each["name"]: text if each["type"] == "TEXT" else 1 for each in columns(store, table)}
    if "lesson" in row:
        row["lesson"] = lesson["id" if row["lesson"] == text else "n"]
    if "first" in row:
        row["first"], row["second"] = sorted(store.column("SELECT id FROM lesson"))[:2]
    store.insert(table, row, "REPLACE")


def columns(store, table):
    return store.rows(f"PRAGMA table_info({table})")


def rows(store, table):
    return [tuple(row) for row in store.rows(f"SELECT * FROM {table}")]


def test_every_kind_of_job_has_a_handler():
    assert list(HANDLERS) == list(JobKind)


def test_an_earlier_session_is_not_taken_for_one_of_the_default_endpoint(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
    shutil.copyfile(RELEASED, tmp_path / database.FILE)
    with closing(database.connect(str(tmp_path / database.FILE))) as old:
        old.run("UPDATE session SET provider = ?", current_provider().partition("-")[0])

    with closing(lifecycle.open_store(tmp_path)) as store:
        provider = store.value("SELECT provider FROM session")
    assert is_reached_from_here(provider)
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    assert not is_reached_from_here(provider)


def test_jobs_rows_and_the_outbox_come_through(tmp_path, monkeypatch):
    shutil.copyfile(RELEASED, tmp_path / database.FILE)
    with closing(database.connect(str(tmp_path / database.FILE))) as old, monkeypatch.context() as patch:
        assert database.version_of(old) == 1
        old.run("DELETE FROM job")
        for priority, kind in enumerate(OLD_JOBS):
            times = {"priority": priority, "queued_at": 1, "due_at": 1}
            old.insert("job", {"kind": kind, "key": kind, "payload": "null", **times})
        for table in TABLES:
            add_row(old, table, "old")
        for kind in ("gain", "ruling"):
            patch.setitem(records.KINDS, kind, records.KINDS[kind]._replace(table=""))
        tables = old.column("SELECT name FROM sqlite_master")
        patch.setattr(
            outbox, "_SYNCED", [kind for kind in outbox._SYNCED if records.table_of(kind) in tables]
        )
        outbox.start_over(old)
        before = {new: rows(old, table) for table, new in TABLES.items()} | {"outbox": rows(old, "outbox")}

    with closing(lifecycle.open_store(tmp_path)) as store:
        assert {table: rows(store, table) for table in before} == before
        assert all(lesson.unknown == {} for lesson in lessons.every(store, None))
        queued = []
        while job := jobs.next_job(store, "", 2):
            queued.append((job.key, job.kind))
            jobs.finish(store, job)
        assert [key for key, _ in queued] == OLD_JOBS
        assert [kind for _, kind in queued] == [kind for kind in JobKind if kind in dict(queued).values()]

        waiting = outbox.peek(store, 10_000)
        assert {"gain", "ruling"} <= {kind for kind, _ in waiting.records}
        outbox.clear(store, waiting.mark)
        add_row(store, "merge_gain", "new")
        store.run("UPDATE pair_decision SET reason = 'new' WHERE reason = 'old'")
        assert [kind for kind, _ in outbox.peek(store, 10).records] == ["gain", "ruling"]
