import importlib.util
import json
import shutil
import sys
from collections import Counter

from support.real_client import unavailable
from uptake.store.lessons import CATEGORIES

GRAMS = "The carrier reports weights in grams"


def shown(repo, query):
    return repo.data("show", repo.recall(query)[0])["lesson"]


def reasons(data):
    return Counter(each["reason"] for each in data["skipped"])


def test_solokit_keeps_its_archive_dates_tags_and_sessions(repo, samples):
    data = repo.data("import", samples / "solokit/learnings.json", env={"TZ": "UTC-2"})
    assert (data["imported"]["lessons"], data["skipped"]) == (12, [])
    rows = repo.rows("SELECT status, category FROM lesson")
    active = Counter(row["category"] for row in rows if row["status"] == "active")
    assert [active[name] for name in CATEGORIES] == [1, 3, 4, 0, 1, 1]
    assert [row["category"] for row in rows if row["status"] == "archived"] == ["gotchas", "technical_debt"]
    lesson = shown(repo, "batching parcels")
    assert (lesson["tags"], lesson["created_at"]) == (["imports", "batching"], "2025-12-25T15:09:04Z")
    assert (lesson["source"], lesson["session"]) == ("solokit", "session_057")
    assert lesson["evidence"][0]["text"] == "learning defa6c23"

    data = repo.data("import", samples / "solokit/session_060_summary.md")
    assert (data["imported"]["lessons"], reasons(data)) == (1, {"It is already known.": 2})


def test_a_store_that_the_real_solokit_wrote(repo):
    if not importlib.util.find_spec("solokit"):
        unavailable("needs solokit, which the dev extra installs")
    (repo.root / ".session/tracking").mkdir(parents=True)
    for options in (
        ["--content", GRAMS, "--category", "gotchas", "--tags", "carrier, units", "--session", "7"],
        ["--content", "Compara las firmas en tiempo constante, ¡siempre!", "--category", "security"],
    ):
        done = repo.run(sys.executable, "-I", "-m", "solokit.cli", "learn", *options)
        assert done.returncode == 0, done.stdout + done.stderr
    assert repo.data("import")["imported"]["lessons"] == 2
    lesson = shown(repo, "grams")
    assert (lesson["content"], lesson["tags"], lesson["session"]) == (
        GRAMS,
        ["carrier", "units"],
        "session_007",
    )
    assert shown(repo, "firmas")["category"] == "security"


def test_engram_gives_the_live_rows_of_one_project(repo, samples):
    data = repo.data("import", samples / "engram/engram-export.json")
    assert (data["imported"]["lessons"], len(data["skipped"])) == (5, 6)
    assert shown(repo, "postales")["scope"] == "personal"
    assert "Add jitter" in shown(repo, "session close")["content"]
    lesson = shown(repo, "idempotency")
    assert (lesson["topic"], lesson["created_at"]) == ("decision/label-retries", "2026-03-02T09:00:00Z")
    assert repo.data("import", samples / "engram", "--project", "Blog")["imported"]["lessons"] == 1


def test_engrams_log_is_read_and_nothing_beside_it_changes(repo, home, engram, tmp_path):
    left = tmp_path / "after a crash?"
    left.mkdir()
    for name in ("engram.db", "engram.db-wal"):
        shutil.copy(home / ".engram" / name, left)
    for folder, new in ((left, 5), (home / ".engram", 0)):
        before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}
        data = repo.data("import", folder)
        assert (data["imported"]["lessons"], len(data["skipped"])) == (new, 11 - new)
        assert {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()} == before


def test_a_topic_is_revised_only_by_newer_words(repo, samples, engram):
    change = "UPDATE observations SET content = ?, updated_at = ? WHERE id = 1"
    repo.data("import")
    engram.execute(change, ("Retry labels twice.", "2026-04-01 10:00:00"))
    repo.data("import")
    engram.execute(change, ("Never retry labels.", "2026-03-03 10:00:00"))
    repo.data("import")
    assert repo.rows("SELECT content FROM lesson WHERE topic IS NOT NULL") == [
        {"content": "Retry labels twice."}
    ]


def test_a_damaged_database_is_not_blamed_on_our_store(repo):
    error = repo.json("import", repo.write("engram.db", b"SQLite format 3\0" + b"x" * 5000))["error"]
    assert error["code"] == "bad_source" and "engram.db" in error["message"]


def test_compound_documents_keep_their_sections_and_follow_edits(repo, samples):
    assert repo.data("import", samples / "compound")["imported"]["lessons"] == 2
    bug = shown(repo, "database locked")
    assert (bug["tags"], bug["created_at"][:7]) == (["sqlite", "locking", "imports"], "2026-03")
    assert (
        "```python\n## this line is code" in bug["content"] and "OperationalError: database" in bug["context"]
    )
    file = samples / "compound/docs/solutions/conventions/money-as-cents.md"
    file.write_text(file.read_text().replace("1999", "2999"))
    repo.data("import", file)
    money = shown(repo, "cents")
    assert (money["title"], len(money["revisions"])) == ("Money: store integer cents", 2)


def test_documents_that_uptake_wrote_are_left_out(repo):
    repo.data("note", "The carrier sandbox resets its tracking numbers every night.")
    repo.data("wrap-up", "--dry-run")
    repo.data("approve", repo.rows("SELECT handle FROM lesson")[0]["handle"], "--route", "code")
    repo.write("docs/solutions/README.md", "# Solutions\n")
    data = repo.data("import")
    assert reasons(data) == {"uptake wrote it, from a lesson.": 1, "It is in no known format.": 1}
    assert repo.init("--backend", "builtin")["importable"] == []


def test_captures_become_signals_for_a_wrap_up(repo, samples):
    data = repo.data("import", samples / "learning-loop")
    assert data["imported"] == {"lessons": 0, "questions": 0, "signals": 5}
    assert reasons(data) == {"scan-001.md has it as a signal.": 2, "scan-001.md discarded it.": 1}
    rows = repo.rows("SELECT * FROM signal ORDER BY rowid")
    assert [row["kind"] for row in rows[:4]] == ["failed_attempt", "hypothesis", "correction", "discovery"]
    assert (
        rows[1]["text"].endswith("transaction lasts") and rows[2]["quote"] == "No, the carrier sends grams."
    )
    assert {row["session"] for row in rows} == {"2026-03-05-locked-imports"}
    assert "Weights are grams" in repo.uptake("wrap-up", "--all", "--dry-run").stdout


def test_a_scratch_log_with_no_scan_gives_every_line(repo, samples):
    [scan] = samples.rglob("scan-001.md")
    scan.unlink()
    assert repo.data("import", scan.parent)["imported"]["signals"] == 4
    assert repo.rows("SELECT text FROM signal")[2]["text"] == "Disk may be full. Check with df -h | sort"


def test_plain_lines_keep_their_date_and_scope(repo):
    line = {"content": GRAMS, "Created At": "2026-03-05T10:00:00+01:00", "scope": "Personal"}
    repo.data("import", "-", stdin=json.dumps(line))
    lesson = shown(repo, "grams")
    assert (lesson["created_at"], lesson["scope"]) == ("2026-03-05T09:00:00Z", "personal")
