"""An interrupted first run keeps what it has read, and a later run reads only what is new."""

from contextlib import closing

import pytest

from uptake.changes import line_reader
from uptake.changes.blame import inferred
from uptake.code import index_rows
from uptake.code.symbol_index import SymbolIndex
from uptake.core import git_versions
from uptake.project import Project


@pytest.fixture
def work(known, monkeypatch):
    """The files of the commits that are compared, and those that are parsed."""
    known.repo.private.mkdir()  # so that every run keeps its cache there
    done = {"compared": [], "parsed": []}
    sources_in, parse = line_reader.sources_in, index_rows._parse

    def compared(edits, *rest):
        done["compared"] += [edit.new.path for edit in edits]
        return sources_in(edits, *rest)

    def parsed(root, path, former):
        done["parsed"].append(path)
        return parse(root, path, former)

    monkeypatch.setattr(line_reader, "sources_in", compared)
    monkeypatch.setattr(index_rows, "_parse", parsed)
    monkeypatch.setattr(git_versions, "BATCH_BYTES", 1)
    monkeypatch.setattr(index_rows, "_BATCH", 1)
    return done


def names(known, progress=None):
    with Project.at(known.repo.root) as project, closing(SymbolIndex(project, progress)) as index:
        return sorted(symbol.name for symbol in index.read(lambda: inferred(index)))


@pytest.mark.parametrize("phase", ["compared", "parsed"])
def test_it_goes_on_where_it_was_stopped(known, work, phase):
    for name in "abcd":
        known.commit({f"{name}.py": known.function(name)})

    def interrupt(done, total):
        if len(work[phase]) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        names(known, interrupt)
    assert names(known) == list("abcd")
    assert sorted(work["compared"]) == sorted(work["parsed"]) == ["a.py", "b.py", "c.py", "d.py"]


def test_an_amend_reads_one_commit_and_a_switch_back_reads_nothing(known, work):
    known.commit({"a.py": known.function("old")})
    known.commit({"a.py": known.function("new")})
    known.commit({"b.py": known.function("last")})
    names(known)
    known.repo.git("checkout", "-q", "HEAD~2")
    assert names(known) == ["old"]
    known.repo.git("checkout", "-q", "main")
    known.repo.git("commit", "-q", "--amend", "-m", "Mine")
    for each in work.values():
        each.clear()
    assert names(known) == ["new"] and work == {"compared": ["b.py"], "parsed": []}


def test_the_rows_that_outlast_an_edit_are_those_that_parsing_gives(known):
    def rows(source, former=()):
        known.repo.write("a.py", source)
        return index_rows._parse(str(known.repo.root), "a.py", former).symbols

    kept, edited = known.function("kept", 2), known.function("edited")
    after = f"LIMIT = 1\n\n{edited.replace('> 0', '>= 0')}{kept}@cached\n{kept}"
    assert rows(after, rows(kept + edited)) == rows(after)
