"""The index follows the workspace, and nothing in either can break a selection."""

import multiprocessing
import os
import random
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from platformdirs import user_cache_dir

import uptake
from uptake.context.select import indexing

RETRY = "def buy_label(send):\n    # retry a carrier timeout\n    return send(attempts=3)\n"
FOCUS = "retry carrier timeout"


def paths(selection):
    return [chunk.path for chunk in selection.chunks]


def index_file(repo):
    """A repository that uptake keeps nothing in has its index in the user's cache."""
    [file] = Path(user_cache_dir("uptake", appauthor=False), "index").glob("*.db")
    return file


def test_it_follows_an_edit_a_move_and_a_deletion(repo, choose):
    repo.commit({"a.py": RETRY})
    assert paths(choose(FOCUS)) == ["a.py"]
    was = (repo.root / "a.py").stat()
    repo.write("a.py", RETRY.replace("retry a carrier timeout", "weigh a fragile parcels"))
    os.utime(repo.root / "a.py", ns=(was.st_atime_ns, was.st_mtime_ns))  # the same size and time
    assert (paths(choose(FOCUS)), paths(choose("fragile parcel"))) == ([], ["a.py"])
    (repo.root / "a.py").rename(repo.root / "b.py")
    assert paths(choose("fragile parcel")) == ["b.py"]
    (repo.root / "b.py").unlink()
    assert paths(choose("fragile parcel")) == []


def test_only_what_changed_is_read_again(repo, indexed, monkeypatch):
    monkeypatch.setattr(indexing, "_TICK", -1)  # so that new files need not age

    def files_read():
        totals = [0]
        indexed(lambda index: None, lambda done, total: totals.append(total))
        return totals[-1]

    repo.commit({"a.py": RETRY, "b.py": "B = 1\n", "c.py": "C = 1\n"})
    assert (files_read(), files_read()) == (3, 0)
    repo.write("b.py", "B = 100\n")
    assert files_read() == 1


@pytest.mark.skipif(sys.platform == "win32", reason="git is started through subprocess there")
def test_a_warm_selection_loads_no_parser_and_no_slow_library(repo):
    repo.commit({"a.py": RETRY})
    repo.data("select", "--focus", FOCUS)
    done = repo.run(sys.executable, "-X", "importtime", "-m", "uptake", "select", "--focus", FOCUS)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "buy_label" in done.stdout and "uptake.context.select.ranking" in loaded
    assert not loaded & {"tree_sitter", "msgspec", "rich", "subprocess", "logging", "hashlib"}


def test_a_change_anywhere_in_uptake_makes_a_new_index(repo, indexed, monkeypatch, tmp_path):
    def files_read():
        totals = [0]
        indexed(lambda index: None, lambda done, total: totals.append(total))
        return totals[-1]

    moved = tmp_path / "package/any/folder/module.py"
    moved.parent.mkdir(parents=True)
    moved.write_text("A = 1")
    assert os.path.samefile(indexing._PACKAGE, os.path.dirname(uptake.__file__))
    monkeypatch.setattr(indexing, "_PACKAGE", str(tmp_path / "package"))
    monkeypatch.setattr(indexing, "_TICK", -1)
    repo.commit({"a.py": RETRY})
    assert (files_read(), files_read()) == (1, 0)
    moved.write_text("A = 2")
    assert files_read() == 1


def test_an_interrupted_first_run_leaves_no_process_and_is_taken_up_again(repo, indexed, monkeypatch):
    monkeypatch.setattr(indexing, "_TICK", -1)
    repo.commit({f"m{n}.py": f"SIZE = {n}\n" for n in range(250)})
    before, reports = multiprocessing.active_children(), []

    def interrupt(done, total):
        reports.append((done, total))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        indexed(lambda index: None, interrupt)
    assert multiprocessing.active_children() == before
    assert indexed(lambda index: len(index.files), lambda *report: reports.append(report)) == 250
    assert reports[-1][1] == 250 - reports[0][0] < 250


def drop_a_table(file):
    with closing(sqlite3.connect(file)) as database:
        database.execute("DROP TABLE piece")


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"not a database" * 100),
        lambda file: os.truncate(file, 0),
        lambda file: os.truncate(file, file.stat().st_size // 2),
        lambda file: file.write_bytes(file.read_bytes()[:8192].ljust(file.stat().st_size, b"\xff")),
        lambda file: file.with_suffix(".lock").write_text("not a lock" * 100),
        drop_a_table,
    ],
)
def test_a_damaged_index_is_rebuilt(repo, choose, damage):
    repo.commit({"a.py": RETRY})
    before = choose(FOCUS)
    damage(index_file(repo))
    assert choose(FOCUS) == before


def test_a_stray_byte_in_the_index_never_ends_in_an_error(repo, choose, monkeypatch):
    monkeypatch.setattr(indexing, "_TICK", -1)
    repo.commit({"a.py": RETRY, "b.py": f"KEY = 'ghp_{'a1B2c3' * 6}'\n"})
    choose(FOCUS)
    sound, chance = index_file(repo).read_bytes(), random.Random(0)
    for at in chance.sample([at for at, byte in enumerate(sound) if byte], 40):
        index_file(repo).write_bytes(sound[:at] + bytes([chance.randrange(256)]) + sound[at + 1 :])
        assert set(paths(choose(FOCUS))) <= {"a.py"}


def test_two_first_runs_at_once_on_several_cores_agree(repo):
    repo.commit({f"m{n}.py": f"SIZE = {n}\n" for n in range(700)} | {"z.py": RETRY})
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(lambda _: repo.data("select", "--focus", FOCUS), range(2))
    assert one == other
    assert (one["chunks"][0]["path"], one["scan"]["indexed"]) == ("z.py", {"code": 701})


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("big.py", RETRY * 20_000, "too_large"),
        ("blob.py", f"{RETRY}\0", "binary"),
        ("app.js", "retry(carrier,timeout);" * 2000, "minified"),
        ("two\nlines.py", RETRY, "odd_name"),
        ("red\x1b[31m.py", RETRY, "odd_name"),
        ("vendor/a.py", RETRY, "generated"),
        ("a_pb2.py", RETRY, "generated"),
        ("a.go", "// Code generated by mockgen. DO NOT EDIT.\n// retry carrier timeout\n", "generated"),
        ("parse.c", "/* A Bison parser, made by GNU Bison 3.8.2.  */\nint retry, carrier;\n", "generated"),
        ("lex.c", "#define A 1\n\n/* A lexical scanner generated by flex */\nint retry;\n", "generated"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_what_nobody_would_read_is_skipped_and_counted(repo, indexed, choose, path, text, reason):
    repo.write(path, text)
    assert choose(FOCUS).chunks == []
    assert indexed(lambda index: index.statistics().ignored) == {reason: 1}


@pytest.mark.parametrize("path", ["parse.y", "a b.py", "-a.py", "größe.py", "[id].py", ":(top)a.py"])
def test_a_grammar_or_an_unusual_name_is_read(repo, choose, path):
    repo.write(path, RETRY)
    assert paths(choose(FOCUS)) == [path]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_as_windows_saves_it_reads_the_same(repo, choose, encoding):
    (repo.root / "a.py").write_bytes(RETRY.replace("\n", "\r\n").encode(encoding))
    assert [(chunk.symbol, f"{chunk.content}\n") for chunk in choose(FOCUS).chunks] == [("buy_label", RETRY)]
