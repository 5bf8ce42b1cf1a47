"""`status`, `pause`, `resume`, `metrics`, `redact` and `delete-data`."""

import subprocess
import sys

import pytest

from support import fake_claude, sample
from uptake.core.errors import UptakeError
from uptake.core.times import parse_duration

TOKEN = "ghp_" + "k3Jx9Qw2Lm8Zr5Tb7Vn1Yc4Hd6Fg0Ps2AeU"


def test_the_status_line_creates_nothing(repo):
    assert repo.uptake("status", "--line").stdout == "uptake: not set up\n"
    assert not repo.private.exists()


def test_status_lists_the_open_question_without_its_key(chat):
    handle = chat.turn().handle
    assert chat.repo.uptake("status", "--line").stdout == "uptake: 1 open\n"
    said = chat.repo.uptake("status").stdout
    assert handle in said and sample.QUESTION in said and sample.KEY not in said
    data = chat.repo.data("status")
    assert data["jobs"]["pending"] == 0 and sample.KEY not in str(data)


def test_a_pause_stops_questions_and_calls(chat, model):
    assert chat.repo.data("pause", "--for", "1h30m")["until"]
    assert not chat.turn().handle and model.calls() == []
    assert "paused" in chat.repo.uptake("status", "--line").stdout
    assert chat.repo.data("resume")["resumed"] == ["project"]
    assert not chat.repo.data("status")["paused"]


def test_a_session_is_named_by_the_number_that_listings_show(chat):
    chat.prompt()
    assert chat.repo.data("metrics", "--session", "1")["hooks"]["runs"] > 0
    assert chat.repo.data("pause", "--session", "1")["session"] == chat.session
    assert not chat.turn().handle
    assert chat.repo.data("resume", "--session", "1")["resumed"] == [chat.session]
    assert "No session '9'" in chat.repo.uptake("pause", "--session", "9").stderr


def test_pauses_are_lifted_one_by_one(repo):
    repo.data("pause")
    repo.data("pause", "--session", "one")
    assert "still paused" in repo.uptake("resume", "--session", "one").stdout
    assert repo.data("status")["pauses"] == [{"session": None, "until": None}]


@pytest.mark.parametrize(
    ("typed", "seconds"), [("90m", 5400), ("1h 30m", 5400), (" 1.5 Days ", 129_600), ("2 hrs", 7200)]
)
def test_durations(typed, seconds):
    assert parse_duration(typed) == seconds


@pytest.mark.parametrize("typed", ["", "2", "0h", "-1h", "1h30", "2 months", "1,5h"])
def test_what_is_not_a_duration(typed):
    with pytest.raises(UptakeError, match="is not a duration"):
        parse_duration(typed)


def test_metrics_add_up_a_question_and_its_answer(chat):
    chat.repo.data("answer", chat.turn().handle, sample.ANSWER)
    with (chat.repo.private / "logs/events.jsonl").open("a") as log:
        log.write('{"at": 1, "ki\n')
    data = chat.repo.data("metrics", "--since", "1h")
    assert [data["questions"][name] for name in ("shown", "answered", "skipped", "mean_grade")] == [
        1,
        1,
        0,
        3,
    ]
    assert data["model"]["calls"] == 2 and data["model"]["cost_usd"] == pytest.approx(2 * fake_claude.COST)
    assert data["model"]["cache_read_tokens"] == 2 * fake_claude.USAGE["cache_read_input_tokens"]
    assert 0 < data["hooks"]["median_ms"] <= data["hooks"]["p95_ms"]
    assert data["commands"]["answer"]["runs"] == 1
    assert chat.repo.data("metrics", "--session", "another")["hooks"]["runs"] == 0
    assert "$0.0040" in chat.repo.uptake("metrics").stdout


def test_redact_changes_nothing_but_the_secret(home):
    before, after = b"\xef\xbb\xbfcaf\xe9 \x1b[1m\r\nuse ", b" here\r\nend"
    argv = [sys.executable, "-I", "-m", "uptake", "redact"]
    out = subprocess.run(argv, input=before + TOKEN.encode() + after, capture_output=True, cwd=home).stdout
    assert out.startswith(before) and out.endswith(after) and TOKEN[4:].encode() not in out


def test_redact_refuses_text_in_which_it_would_miss_secrets(repo):
    assert repo.json("redact", stdin="\0".join(TOKEN))["error"]["code"] == "not_text"


def test_delete_data_asks_first_and_then_leaves_no_copy(chat):
    repo, handle = chat.repo, chat.turn().handle
    repo.data("answer", handle, sample.ANSWER)
    repo.data("pause")
    assert repo.json("delete-data")["error"]["code"] == "needs_confirmation"
    assert repo.data("delete-data", "--logs-only")["deleted"] == ["logs"]
    assert repo.data("show", handle)["question"]["attempts"]

    repo.data("delete-data", "--yes")
    left = b"".join(path.read_bytes() for path in repo.private.rglob("*") if path.is_file())
    assert sample.ANSWER.encode() not in left and sample.SYMBOL.encode() not in left
    status = repo.data("status")
    assert (status["set_up"], status["paused"], status["backend"]) == (True, True, "claude")


def test_deleting_a_damaged_store_says_that_init_is_needed(repo):
    repo.init()
    (repo.private / "record.db").write_bytes(b"not a database" * 100)
    assert "uptake init" in repo.json("delete-data", "--yes")["warnings"][0]
