import json
import signal
import subprocess
import sys

import pytest

from support import processes
from uptake.exchange.importers.fields import time_of

ALL = {"lessons": 20, "questions": 9, "signals": 5}
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def files(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def test_a_dry_run_changes_nothing_and_a_rerun_adds_nothing(everything, home):
    repo, before = everything, files(everything.root, home)
    rehearsed = repo.data("import", "--dry-run")
    assert files(repo.root, home) == before
    assert rehearsed["imported"] == ALL and repo.data("import") == rehearsed | {"dry_run": False}
    assert before.items() <= files(repo.root, home).items()

    repo.data("forget", repo.recall("webhook signatures")[0], "--purge")
    again = repo.data("import")
    assert not any(each["imported"] for each in again["sources"])
    assert len(again["skipped"]) == sum(each["imported"] + each["skipped"] for each in rehearsed["sources"])


def test_init_mentions_what_it_finds(everything):
    said = everything.uptake("init", "--backend", "builtin").stdout
    assert (
        "LCS, learning-moments, solokit, Compound Engineering, Engram, learning-loop.\n`uptake import`"
        in said
    )


def test_another_repository_gives_only_its_own_files(everything, make_repo):
    data = make_repo("other").data("import", everything.root)
    assert data["imported"] == {"lessons": 15, "questions": 9, "signals": 0}


def test_with_nothing_to_find_it_says_so(repo):
    assert "usual places" in repo.uptake("import").stdout
    assert repo.json("import", ".")["error"]["code"] == "unknown_format"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(everything, home, encoding):
    for path, data in files(everything.root, home / ".claude").items():
        if path.suffix in (".json", ".jsonl", ".md"):
            path.write_bytes(f"\n{data.decode()}\n".replace("\n", "\r\n").encode(encoding))
    assert everything.data("import")["imported"] == ALL


def test_odd_spaces_line_ends_and_numbers(everything, home):
    for path, data in files(everything.root / "docs", home / ".claude").items():
        path.write_bytes(data.replace(b"# ", "#\xa0".encode()).replace(b"\n", b"\r"))
    for name, old, new in (("ledger.jsonl", ":900,", ':"900",'), ("config.json", ": 12,", ": 12.0,")):
        everything.write(
            f".learning-moments/{name}", everything.read(f".learning-moments/{name}").replace(old, new)
        )
    data = everything.data("import")
    assert (data["imported"], data["also_imported"]["model_call"]) == (ALL, 12)
    assert data["settings"]["questions.per_hour"] == 12


def test_every_format_is_redacted(everything, home):
    for path, data in files(everything.root, home / ".claude").items():
        for word in (b"carrier", b"Wait and", b"Reason about", b"Invoice", b"fixed pause"):
            path.write_bytes(data := data.replace(word, f"{SECRET} ".encode() + word))
    assert SECRET not in everything.uptake("import", "--json").stdout
    kept = b"".join(files(everything.private, everything.root / ".uptake").values())
    assert SECRET.encode() not in kept and b"[REDACTED" in kept


def test_one_bad_file_stops_no_other(everything):
    store = ".session/tracking/learnings.json"
    everything.write(store, everything.read(store)[:900])
    result = everything.json("import")
    assert result["data"]["imported"]["questions"] == 9
    assert "learnings.json cannot be imported. It is not valid JSON, at line" in result["warnings"][0]


def test_files_that_were_not_named_obey_the_privacy_rules(everything, tmp_path):
    profile = everything.root / ".learning-moments/profile.md"
    profile.symlink_to(profile.rename(tmp_path / "elsewhere.md"))
    everything.write(".uptake/config.toml", '[privacy]\nignore = ["docs/solutions/conventions/"]\n')
    data = everything.data("import")
    assert data["imported"]["lessons"] == 19 and "profile" not in data["also_imported"]


@pytest.mark.parametrize(
    "content",
    [
        '{"name": "x"}',
        '# Use\n\n```\n{"content": "An example."}\n```\n',
        b"\x89PNG\xff\0",
        "{" * 9 + "[" * 99_999,
    ],
    ids=["json", "markdown", "binary", "nested"],
)
def test_an_unknown_format_is_refused_with_the_known_ones(repo, content):
    error = repo.json("import", repo.write("file", content))["error"]
    assert error["code"] == "unknown_format" and "solokit" in error["hint"] and "Engram" in error["hint"]


def test_an_overlong_line_is_one_skipped_line(repo):
    lines = [json.dumps({"content": text}) for text in ("First.", "x" * 2_500_000, "Third.")]
    data = repo.data("import", "-", stdin="\n".join([*lines, "{"]))
    assert (data["imported"]["lessons"], [each["line"] for each in data["skipped"]]) == (2, [2, 4])


def test_an_export_with_a_torn_header_revives_nothing(repo, make_repo):
    repo.data("forget", repo.remember("Poll each carrier every minute."))
    export = repo.uptake("export", "--to", "jsonl").stdout
    other = make_repo("other")
    assert [each["line"] for each in other.data("import", "-", stdin=export[9:])["skipped"]] == [1]
    assert other.rows("SELECT status FROM lesson") == [{"status": "archived"}]


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-05 14:00",
        "5 March 2026 2pm",
        "Thu, 05 Mar 2026 15:00:00 +0100",
        "2026/03/05 14:00",
        "1772719200000",
    ],
)
def test_dates_in_other_spellings(text):
    assert time_of(text) == 1772719200


@pytest.mark.parametrize("text", ["03/05/2026", "March 2026", "5 March 2026 14:00 CST", "soon", "0001-01-01"])
def test_a_doubtful_date_is_not_guessed(text):
    with pytest.raises(ValueError, match="Write it like"):
        time_of(text)


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_import_leaves_the_store_whole(repo, blow):
    def stored():
        return repo.rows("SELECT count(*) AS n FROM lesson")[0]["n"]

    total = 4000
    file = repo.write("many.jsonl", "".join(f'{{"content": "Lesson {n}."}}\n' for n in range(total)))
    repo.remember("One from before.")
    with subprocess.Popen(
        [sys.executable, "-I", "-m", "uptake", "import", file],
        cwd=repo.root,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        processes.wait_until(lambda: stored() > 1, "the first batch")
        process.send_signal(blow)
    assert process.returncode in (130, -blow)
    assert repo.rows("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    left = total + 1 - stored()
    assert repo.data("import", file)["imported"]["lessons"] == left > 0
    for table in ("lesson", "revision", "origin", "search"):
        assert repo.rows(f"SELECT count(*) AS n FROM {table}") == [{"n": total + 1}]
