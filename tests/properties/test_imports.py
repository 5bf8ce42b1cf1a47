"""A damaged file is refused or has each record accounted for, and importing it again adds nothing."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.fuzzing import damaged, mutated, text_of
from uptake.core.errors import UptakeError
from uptake.exchange.exporters import jsonl
from uptake.exchange.importers.dry_run import dry_run_of
from uptake.exchange.importers.load import bring_in
from uptake.project import Project
from uptake.store import lessons

NOW = 1_800_000_000
SAMPLES = Path(__file__).parent.parent / "exchange" / "importers" / "samples"
MARKDOWN = text_of(
    "---\n", "\n## ", "\n- ", "**", ": ", "[", "{a: b}", "&a ", "*a", "2026-13-45", "```", size=3
)
PLAIN = [{"content": "Use pnpm.", "category": "gotchas", "tags": ["a", 1], "title": "T", "topic": "t"}]


def lines_of(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def with_an_odd_line(rows):
    def one_changed(at):
        return mutated([rows[at]]).map(lambda row: lines_of([*rows[:at], row, *rows[at + 1 :]]))

    return st.integers(0, len(rows) - 1).flatmap(one_changed)


def variants_of(path):
    data = path.read_bytes()
    if path.suffix == ".md":
        return damaged(data, MARKDOWN.map(str.encode) | st.binary(max_size=3))
    if path.suffix == ".jsonl":
        return with_an_odd_line([json.loads(line) for line in data.splitlines()])
    return mutated([json.loads(data)]).map(lambda document: json.dumps(document, indent=1).encode())


@pytest.fixture
def check_import(make_repo, tmp_path):
    """Each import is into a store of its own, in memory."""
    with Project.at(make_repo("parcel").root) as empty:

        def check(name, data):
            path = tmp_path / name
            path.write_bytes(data)
            with dry_run_of(empty) as project:
                try:
                    account = bring_in(project, [path], None, False, NOW, lambda *_: None)
                except UptakeError as error:
                    assert error.code in ("unknown_format", "export_too_new")
                    return
                assert all(each["reason"] for each in account.skipped)
                stored = [
                    each
                    for store in (project.store, project.personal_store)
                    for each in lessons.every(store, None)
                ]
                assert account.taken["lesson"] == len(stored)
                assert not +bring_in(project, [path], None, False, NOW + 60, lambda *_: None).taken
                assert all(json.loads(line) for _, line in jsonl.lines(project, NOW))

        yield check


@pytest.mark.parametrize("suffix", [".json", ".jsonl", ".md"])
def test_other_tools_files(check_import, suffix):
    files = [st.tuples(st.just(path.name), variants_of(path)) for path in sorted(SAMPLES.rglob(f"*{suffix}"))]
    plain = st.tuples(st.just("lessons.jsonl"), with_an_odd_line([*PLAIN, {"content": "Pin the version."}]))

    @given(st.one_of(files + [plain] * (suffix == ".jsonl")))
    def check(file):
        check_import(*file)

    check()


def test_our_own_export(chat, repo, check_import):
    repo.remember("Retries stop at four.", "--tags", "limits")
    repo.data("answer", chat.turn().handle, "It doubles.")
    repo.data("note", "No, use pnpm.")
    repo.settle()
    with Project.at(repo.root) as project:
        rows = [json.loads(line) for _, line in jsonl.lines(project, NOW)]
    assert {"lesson", "question", "attempt", "signal"} <= {row["type"] for row in rows}

    @given(with_an_odd_line(rows))
    def check(data):
        check_import("export.jsonl", data)

    check()
