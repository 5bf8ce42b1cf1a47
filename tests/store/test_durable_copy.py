"""The durable copy follows every commit, and gives up what is purged."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from support import sample
from uptake.project import copying, user_data_folder
from uptake.store import concerns, database, durable_copy, lifecycle, mirror, state

SECRET = "The staging quokka answers only on the marzipan port."
RELEASED = Path(__file__).parents[1] / "compatibility" / "0.1.0" / "record.db"


def folder_of(repo):
    return Path(mirror.folder_of(repo.private))


def copy_agrees(home):
    with closing(database.connect(str(home / database.FILE))) as store:
        return durable_copy.agrees(store, Path(mirror.folder_of(home)))


def holders(word, *folders):
    files = (file for folder in folders for file in Path(folder).rglob("*") if file.is_file())
    return [file for file in files if word.encode() in file.read_bytes()]


@pytest.fixture
def store(tmp_path):
    with closing(lifecycle.open_store(tmp_path / "home")) as store:
        store.executescript(
            """CREATE TABLE parent (id TEXT PRIMARY KEY, name TEXT UNIQUE, value BLOB);
               CREATE TABLE child (a TEXT REFERENCES parent ON DELETE CASCADE, b REAL, PRIMARY KEY (a, b))
               WITHOUT ROWID"""
        )
        copying.catch_up(store, str(tmp_path))
        yield store


def test_any_table_and_any_statement_reach_the_copy(store):
    with pytest.raises(KeyError), store.writing():
        store.run("INSERT INTO parent VALUES ('never', 'never', NULL)")
        raise KeyError
    for sql in (
        "INSERT INTO parent VALUES ('a', 'one', x'00ff'), ('b', 'two', 1), ('c', 'three', NULL)",
        "INSERT INTO child SELECT id, 1767225600.1234567 FROM parent",
        "UPDATE child SET b = 2 WHERE a = 'a'",
        "DELETE FROM parent WHERE id = 'b'",
        "INSERT OR REPLACE INTO parent VALUES ('d', 'three', 4)",
        "WITH new AS (SELECT 'e') INSERT INTO parent (id) SELECT * FROM new",
        "DELETE FROM child",
    ):
        assert store.run(sql) and copy_agrees(Path(store.home)), sql


def test_a_store_that_was_put_back_by_hand_leaves_the_newer_copy_alone(store, tmp_path):
    file, newer = Path(store.home, database.FILE), Path(mirror.folder_of(store.home))
    old = file.read_bytes()
    state.put(store, "newer", 1)
    file.write_bytes(old)
    with closing(lifecycle.open_store(file.parent)) as older:
        for number in range(3):
            state.put(older, "older", number)
        assert copying.catch_up(older, str(tmp_path)) != newer
    with closing(durable_copy.open_copy(newer)) as copy:
        assert (state.get(copy, "newer"), state.get(copy, "older")) == (1, None)


def test_commits_alone_keep_the_copy_current(chat, repo):
    os.link(folder_of(repo) / mirror.FILE, first := repo.root.with_name("first.db"))
    handle = chat.turn().handle
    chat.prompt(sample.ANSWER)
    chat.finish()
    repo.data("override", handle, "--grade", 2)
    repo.data("forget", repo.remember(SECRET, "--tags", "ports"))
    repo.settle()
    assert copy_agrees(repo.private) and first.samefile(folder_of(repo) / mirror.FILE)
    assert folder_of(repo).stat().st_mode & 0o077 == first.stat().st_mode & 0o077 == 0
    with closing(durable_copy.open_copy(folder_of(repo))) as copy:
        assert not {"blob", "baseline", "reading"} & durable_copy.tables(copy).keys()


def test_a_released_store_gets_its_copy_on_first_use(repo):
    repo.private.mkdir()
    shutil.copyfile(RELEASED, repo.private / database.FILE)
    repo.data("stats")
    assert durable_copy.counts(folder_of(repo))["lesson"] == len(repo.rows("SELECT 1 FROM lesson")) > 0


def test_a_data_folder_that_fails_is_told_once_and_catches_up(chat, repo):
    handle = chat.turn().handle
    repo.settle()
    folder = folder_of(repo)
    aside = folder.rename(folder.with_name("aside"))
    folder.write_text("Even root cannot write in this.")

    chat.prompt(f"/uptake:answer {handle} {sample.ANSWER}")
    repo.settle()
    assert chat.stop().person.count("durable copy") == 1
    assert repo.json("remember", SECRET)["warnings"] == []
    assert "cannot be written" in repo.uptake("doctor").stdout

    folder.unlink()
    aside.rename(folder)
    repo.settle()
    repo.data("status")
    assert folder_of(repo) == folder and copy_agrees(repo.private) and holders("quokka", folder)


@pytest.mark.parametrize("scope", ["project", "personal"])
def test_a_purge_reaches_every_file(chat, repo, scope):
    chat.prompt(f"/uptake:remember {SECRET}")
    handle = repo.remember(SECRET, "--scope", scope)
    repo.settle()
    repo.data("report")
    home = repo.private if scope == "project" else Path(user_data_folder())
    shutil.copy(home / database.FILE, home / "backups" / "before-version-2.db")
    with (home / database.FILE).open("r+b") as file:
        file.write(bytes(100))
    repo.uptake("doctor", "--restore")
    repo.settle()
    (repo.private / "inbox").mkdir(exist_ok=True)
    (repo.private / "inbox" / "1.json.failed").write_text(f'{{"event": {{"text": "{SECRET}"}}}}')
    assert len(holders("quokka", repo.private, user_data_folder())) >= 5

    assert repo.json("forget", handle, "--purge")["warnings"] == []
    assert holders("quokka", repo.private, user_data_folder()) == []
    assert copy_agrees(home)


def test_a_purge_reaches_the_copy_that_a_deleted_clone_left(repo):
    repo.commit_sample()
    repo.init("--backend=builtin")
    handle = repo.remember(SECRET)
    repo.data("close", f"--summary=Found out. {SECRET}", f"--next={SECRET} Tell the team.")
    other = type(repo)(shutil.copytree(repo.root, repo.root.with_name("other")))
    other.data("status")
    shutil.rmtree(other.root)
    repo.data("forget", handle, "--purge")
    assert holders("quokka", user_data_folder()) == []


def test_a_purge_reaches_the_notes_that_quote_the_lesson(chat, repo):
    chat.turn()
    handle = repo.remember(SECRET)
    repo.data("close", "--summary=Moved the retries.", f"--next=Tell the team. {SECRET}")
    repo.settle()
    with closing(database.connect(str(repo.private / database.FILE))) as store:
        concerns.add(store, store.value("SELECT id FROM question"), f"It breaks a rule. {SECRET}", 0, None)
        state.put(store, "walk:chosen", {"digest": {"stops": [{"why": SECRET}]}})

    repo.data("forget", handle, "--purge")
    assert holders("quokka", repo.private, user_data_folder()) == []
    assert repo.rows("SELECT summary, next FROM closing") == [{"summary": "Moved the retries.", "next": None}]


def test_a_pointer_to_another_folder_is_not_followed(repo, tmp_path):
    repo.init("--backend=builtin")
    (precious := tmp_path / "precious").mkdir()
    (repo.private / mirror.POINTER).write_text(str(precious))
    repo.data("delete-data", "--yes")
    assert precious.is_dir()


def test_a_personal_lesson_is_purged_from_the_reports_of_other_projects(make_repo):
    one, other = make_repo("one"), make_repo("other")
    handle = one.remember(SECRET, "--scope", "personal")
    other.commit_sample()
    other.remember("The parser is generated.")
    assert other.data("report")["path"] == str(other.private / "report.html")
    one.data("forget", handle, "--purge")
    assert not (other.private / "report.html").exists()
