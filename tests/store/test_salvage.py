"""`doctor --restore` loses nothing that any file still has, and names the rest."""

import os
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.rich_record import make_rich_record
from uptake.actions import doctor
from uptake.project import Project, user_data_folder
from uptake.store import database, lifecycle, mirror, salvage

PAGE = 4096
TABLES = "lesson revision question attempt grade signal proposal concern tombstone origin tag".split()


def record(home):
    with closing(sqlite3.connect(home / database.FILE)) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return {table: sorted(map(repr, store.execute(f"SELECT * FROM {table}"))) for table in TABLES}


def zero(file, page, filling=bytes):
    with file.open("r+b") as opened:
        opened.seek(page * PAGE)
        opened.write(filling(PAGE))


def page_with(file, *words):
    data = file.read_bytes()
    pages = (data[start : start + PAGE] for start in range(0, len(data), PAGE))
    return next(number for number, page in enumerate(pages) if all(word.encode() in page for word in words))


def restore(repo, name="store"):
    checks = repo.json("doctor", "--restore")["data"]["checks"]
    return next(check["detail"] for check in checks if check["name"] == name)


def test_whichever_page_is_overwritten_nothing_is_lost(repo, model):
    make_rich_record(repo, model)
    repo.settle()
    repo.uptake("doctor")  # it takes in the row that the helper adds behind uptake's back
    repo.settle()
    repo.rows("VACUUM")  # damage to a page that is not in use would prove nothing
    files = repo.private / database.FILE, Path(mirror.folder_of(repo.private), mirror.FILE)
    sound, before = [file.read_bytes() for file in files], record(repo.private)
    for page in range(len(sound[0]) // PAGE):
        for file, data in zip(files, sound, strict=True):
            file.write_bytes(data)
        zero(files[0], page, random.Random(page).randbytes if page % 2 else bytes)
        with closing(Project.at(repo.root)) as project:
            [check] = doctor._store(project, True, page)
        assert "Nothing was lost" in check.detail and record(repo.private) == before, page


@pytest.fixture
def aged(repo):
    """A store that has changed since its backup: one lesson is forgotten, one purged and many are new."""
    repo.init("--backend=builtin")
    forgotten, purged = repo.remember("Deploy on Fridays only."), repo.remember("Ask the quokka first.")
    old = lifecycle.backups(repo.private)[0].read_bytes()
    repo.data("forget", purged, "--purge")
    repo.data("forget", forgotten)
    repo.load([f"Service{number} keeps its queue under {number} items." for number in range(200)])
    repo.settle()
    lifecycle.backups(repo.private)[0].write_bytes(old)
    return repo


def test_without_the_durable_copy_the_damaged_file_is_read(aged):
    before = record(aged.private)
    [index] = aged.rows("SELECT rootpage FROM sqlite_master WHERE name = 'lesson_digest'")
    shutil.rmtree(mirror.folder_of(aged.private))
    zero(aged.private / database.FILE, index["rootpage"] - 1)
    assert "Nothing was lost" in restore(aged)
    assert record(aged.private) == before and len(aged.recall("Service77")) == 1


def test_lessons_whose_rows_are_gone_are_made_again_from_their_revisions(aged):
    sql = "SELECT id, content, status FROM lesson ORDER BY id"
    before, file = aged.rows(sql), aged.private / database.FILE
    shutil.rmtree(mirror.folder_of(aged.private))
    zero(file, page_with(file, "archivedDeploy on Fridays", "activeService1 "))
    assert "Nothing was lost" in restore(aged)
    assert aged.rows(sql) == before


def test_what_no_file_has_is_counted(aged):
    file, before = aged.private / database.FILE, len(aged.rows("SELECT 1 FROM revision"))
    shutil.rmtree(mirror.folder_of(aged.private))
    zero(file, page_with(file, '"Service150 '))
    said = restore(aged)
    lost = before - len(aged.rows("SELECT 1 FROM revision"))
    assert 0 < lost < 30 and f"No copy has {lost} rows of revision." in said


def test_with_only_a_backup_left_its_age_is_given(aged):
    shutil.rmtree(mirror.folder_of(aged.private))
    (aged.private / database.FILE).write_bytes(b"")
    assert "what was written after" in restore(aged)


def test_a_zeroed_end_of_a_long_text_is_noticed(repo):
    repo.init("--backend=builtin")
    repo.remember("Keep it short. " * 260, "--context", "Long ago. " * 300 + "Finis")
    before, file = record(repo.private), repo.private / database.FILE
    zero(file, page_with(file, "Finis"))
    assert "Nothing was lost" in restore(repo) and record(repo.private) == before


def test_the_personal_store_comes_back_too(repo):
    repo.init("--backend=builtin")
    handle, home = repo.remember("Prefer small commits.", "--scope", "personal"), Path(user_data_folder())
    shutil.rmtree(home / database.BACKUPS)
    (home / database.FILE).unlink()
    assert "Nothing was lost" in restore(repo, "personal")
    assert repo.recall("commits") == [handle]


def test_a_restore_that_is_cut_short_changes_nothing(aged, monkeypatch):
    before = record(aged.private)
    zero(aged.private / database.FILE, 0)

    def cut_short(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", cut_short)
        salvage.restore(aged.private, 0)
    assert "Nothing was lost" in restore(aged) and record(aged.private) == before
