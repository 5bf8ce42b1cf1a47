"""The whole record, through `export --to jsonl` and `import`."""

import json
import stat
import time

import pytest

from support.lessons import LOCKFILE, MIGRATIONS
from support.rich_record import make_rich_record
from uptake.exchange.exporters import jsonl
from uptake.project import Project
from uptake.store.records import KINDS, table_of

# Worked out again from what is exported.
DERIVED = """lesson card card_move tag place mention search term search_document search_document_term vector
    basis_check""".split()
# About one machine's running sessions, jobs, files and servers.
CONTROL = """state job baseline touch blob subject offer candidate notice anchor_check held_delivery reading
    compaction outbox lesson_file file_stamp turn recap background_call foreign_purge
    accepted_check drafted_check passed_step followed handover past_session""".split()


def records(repo):
    header, *rows = map(json.loads, repo.uptake("export", "--to", "jsonl").stdout.split("\n")[:-1])
    assert (header["type"], header["version"]) == ("uptake-export", 1)
    return rows


def views(repo, handles):
    metrics = repo.data("metrics")
    return {
        **{handle: repo.json("show", handle).get("data") for handle in handles},
        "review": repo.data("review", "--ahead", "400d", "--count", 50),
        "recall": repo.data("recall", "--status", "all", "--limit", 50),
        "search": repo.recall("installing packages"),
        "deliveries": repo.data("deliveries"),
        "timeline": repo.data("timeline"),
        # The rest of them are timings from the log, which is not part of the record.
        "metrics": {name: metrics[name] for name in ("questions", "model", "lessons", "experiment")},
    }


def test_a_rich_record_is_the_same_on_another_machine(repo, model, clone, tmp_path):
    make_rich_record(repo, model)
    file = tmp_path / "record.jsonl"
    counts = repo.data("export", "--to", "jsonl", "--output", file)["rows"]
    assert counts.keys() == {*KINDS, "usage"}
    assert "quokka" not in file.read_text()
    before = records(repo)
    assert {row["scope"] for row in before} == {"project", "personal"}

    other = clone()
    first = other.data("import", file)
    assert first["imported"]["questions"] == counts["question"] and first["imported"]["signals"] == 3
    assert records(other) == before
    assert set(other.data("import", file)["imported"].values()) == {0}
    assert set(repo.data("import", file)["imported"].values()) == {0}
    assert records(other) == records(repo) == before
    other.data("export", "--to", "jsonl", "--output", file)  # nothing in it would be lost

    handles = sorted({row["handle"] for row in before if "handle" in row})
    here, there = views(repo, handles), views(other, handles)
    assert len(here["review"]["questions"]) > 3 and here["search"]
    for name in here:
        assert there[name] == here[name], name
    due = "SELECT question, due_at FROM card ORDER BY question"  # the views round it to a second
    assert other.rows(due) == repo.rows(due)
    assert "mock" in other.read("CLAUDE.md")
    other.data("undo")
    assert other.read("CLAUDE.md") == "# Notes\n"


def test_every_table_is_exported_or_known_not_to_be_part_of_the_record(repo):
    repo.remember(LOCKFILE)
    listed = repo.rows("SELECT name FROM pragma_table_list WHERE type != 'shadow'")
    tables = {row["name"] for row in listed if not row["name"].startswith("sqlite_")}
    assert sorted(tables) == sorted([*map(table_of, KINDS), *DERIVED, *CONTROL])


def test_nothing_written_during_an_export_comes_without_what_it_refers_to(repo):
    repo.remember(LOCKFILE)
    with Project.at(repo.root) as project:
        lines = jsonl.lines(project, time.time())
        assert [next(lines)[0], next(lines)[0]] == ["uptake-export", "lesson"]
        repo.remember(MIGRATIONS)
        repo.data("review")
        assert [kind for kind, _ in lines] == ["origin"]


@pytest.mark.parametrize("form", ["jsonl", "engram", "anki"])
def test_only_its_owner_can_read_the_file(repo, form):
    repo.remember(LOCKFILE)
    file = repo.write("out", "old")
    file.chmod(0o644)
    assert "to out." in repo.uptake("export", "--to", form, "--output", "out", "--force").stdout
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 and file.stat().st_size > 100


def test_an_export_that_fails_leaves_the_earlier_file(repo, home):
    repo.remember(LOCKFILE, "--scope", "personal")
    [store] = home.rglob("uptake/record.db")
    store.write_bytes(b"not a database" * 100)
    repo.write("out/record.jsonl", "earlier")
    failed = repo.json("export", "--to", "jsonl", "--output", "out/record.jsonl", "--force")
    assert failed["status"] == "error"
    assert [file.read_text() for file in (repo.root / "out").iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("args", "code"),
    [
        ("--to jsonl --no-text", "usage"),
        ("--to anki --table calls", "usage"),
        ("--to anki", "bad_output"),
        ("--to jsonl --output .", "bad_output"),
        ("--to engram --output new/", "bad_output"),
    ],
)
def test_refusals(repo, args, code):
    assert repo.json("export", *args.split())["error"]["code"] == code


def test_an_empty_record_is_a_header(repo):
    data = repo.data("export", "--to", "jsonl")
    assert data["rows"] == {} and json.loads(data["content"])["project"] == "repo"
