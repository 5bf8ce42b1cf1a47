import hashlib
import json
import os
import signal
import time
from pathlib import Path

import pytest

from support.conversation import Conversation
from support.fake_claude import hangs, logged_out
from support.processes import wait_until
from support.pseudo_terminal import terminal
from support.transcript import Transcript

DAY = 86400
RULE = "Never use floats for money in this project."
OTHER_WORDS = "Amounts are whole cents here, I told you."


@pytest.fixture
def past(repo, model):
    """Writes a Claude Code session in which the person said something, `days` ago."""
    repo.commit({"CLAUDE.md": "# Notes\n", "src/parser.py": "FIELDS = 3\n"})
    model.script("signals", {"signals": [], "handover": {"summary": "Added a discount.", "next": "Test it."}})
    model.script("proposals", {"proposals": []})

    def write(name, said=RULE, folder=repo.root, days=1):
        at = time.time() - days * DAY
        path = Path.home() / ".claude/projects/any-name" / f"{name}.jsonl"
        transcript = Transcript(path, name, folder, at)
        transcript.person(f"Do task {name}.").edit("src/parser.py").agent("Done.").person(said)
        os.utime(path, (at, at))
        return transcript

    return write


def scan(repo, *args):
    return repo.data("scan", "--history", *args)


def sessions_in(data):
    return list(dict.fromkeys(signal["session"] for signal in data["signals"]))


def write_rows(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def codex_session(name, folder, **header):
    said = {"type": "user_message", "message": RULE}
    write_rows(
        Path.home() / f".codex/sessions/2026/01/02/rollout-{name}.jsonl",
        {"type": "session_meta", "payload": {"id": name, "cwd": str(folder), **header}},
        {"type": "event_msg", "payload": said | {"message": "Add a discount."}},
        {"type": "event_msg", "payload": {"type": "agent_message", "message": "Done."}},
        {"type": "event_msg", "timestamp": "2026-01-02T10:00:00Z", "payload": said},
    )


def gemini_session(name, folder):
    kept = Path.home() / ".gemini/tmp" / name
    write_rows(
        kept / "chats/session-1.jsonl",
        {"sessionId": name, "projectHash": hashlib.sha256(bytes(folder)).hexdigest(), "kind": "main"},
        {"id": "1", "type": "user", "timestamp": "2026-01-03T10:00:00Z", "content": [{"text": RULE}]},
        {"id": "2", "type": "gemini", "model": "any", "content": "Noted."},
        {"id": "3", "type": "user", "content": [{"text": "Add a discount."}]},
    )
    (kept / ".project_root").write_text(str(folder))


def test_only_this_repositorys_sessions_are_read_newest_first(repo, past, make_repo):
    sibling = repo.root.with_name(f"{repo.root.name}-two")
    sibling.mkdir()
    repo.git("init", "vendor/other")
    past("root", days=3)
    past("subfolder", folder=repo.root / "src", days=1)
    past("worktree", folder=repo.worktree().root, days=2)
    past("removed", folder=repo.root / "gone", days=4)
    ours = repo.root / "tmp/uptake-0123456789abcdef-x"
    for number, folder in enumerate([sibling, repo.root / "vendor/other", ours, repo.root.parent, "src"]):
        past(f"foreign-{number}", folder=folder, days=5 + number)
    (Path.home() / ".claude/projects/any-name/broken.jsonl").write_bytes(
        b'\xff\x00\n{"cwd": 3, "sessionId": "x"}\n'
    )
    found = scan(repo)
    assert (found["sessions"], sessions_in(found)) == (4, ["subfolder", "worktree", "root", "removed"])


def test_each_client_is_read_and_goes_only_to_its_own_provider(repo, past, model, tmp_path):
    repo.init("--backend=claude")
    repo.configure({"model.any_client": False})
    past("claude-here", "Always run the linter before you commit.")
    codex_session("codex-here", repo.root, model_provider="elsewhere")
    codex_session("codex-there", tmp_path)
    codex_session("codex-subagent", repo.root, source={"subagent": "review"})
    gemini_session("gemini-here", repo.root / "src")
    gemini_session("gemini-there", tmp_path)
    found = repo.json("scan", "--history", "--yes")["data"]
    assert (found["sessions"], sorted(sessions_in(found))) == (
        3,
        ["claude-here", "codex-here", "gemini-here"],
    )
    assert (found["sent"], len(found["recipients"])) == (1, 2)  # Gemini CLI is not installed
    assert len(repo.data("wrap-up")["signals"]) == 3
    assert len(model.calls()) == 2
    assert not any(RULE in call.stdin for call in model.calls())


def test_a_dry_run_counts_the_calls_and_since_limits_them(repo, past, model):
    repo.init("--backend=claude")
    past("new"), past("old", days=40)
    assert scan(repo, "--dry-run", "--yes")["calls"] == 2
    assert (repo.rows("SELECT * FROM signal"), repo.rows("SELECT * FROM reading"), model.calls()) == (
        [],
        [],
        [],
    )
    assert scan(repo, "--since=30d", "--yes")["sessions"] == 1
    [call] = model.calls()
    assert "task new" in call.stdin


@pytest.mark.parametrize("backend", ["claude", "builtin"])
def test_without_consent_nothing_is_ever_sent(repo, past, model, backend):
    repo.init(f"--backend={backend}")
    past("one")
    assert sessions_in(scan(repo, *(["--yes"] if backend == "builtin" else []))) == ["one"]
    repo.init("--backend=claude")
    Conversation(repo).start()
    repo.settle()
    repo.data("scan", "--session=one")
    assert len(repo.data("wrap-up", "--all", "--session=one")["proposals"]) == 1
    repo.data("note", "Use floats for money only in charts.")
    repo.data("wrap-up")
    repo.settle()
    assert [call for call in model.calls() if "Never use floats" in call.stdin] == []


def test_agreed_calls_are_outside_the_budget_and_leave_no_other_trace(repo, past, model):
    repo.init("--backend=claude")
    repo.configure({"model.calls_per_hour": 1})
    for day in range(1, 4):
        past(f"day-{day}", days=day)
    assert scan(repo, "--yes")["sent"] == 3
    again = scan(repo, "--yes")
    assert (again["signals"], again["calls"], len(model.calls())) == ([], 0, 3)
    assert repo.rows("SELECT * FROM handover") == repo.rows("SELECT * FROM session") == []
    repo.data("note", RULE)
    assert not repo.json("wrap-up")["degraded"]
    assert len(model.calls("proposals")) == 2


def test_a_budget_of_nothing_still_holds(repo, past, model):
    repo.init("--backend=claude")
    repo.configure({"model.calls_per_day": 0})
    past("one")
    assert repo.json("scan", "--history", "--yes")["error"]["code"] == "budget"
    assert model.calls() == []


def test_an_outage_stops_it_and_loses_nothing(repo, past, model):
    repo.init("--backend=claude")
    past("one"), past("two", days=2), past("three", days=3)
    model.script("signals", {"signals": []}, logged_out(), {"signals": []})
    assert repo.json("scan", "--history", "--yes")["data"]["sent"] == 1
    assert scan(repo, "--yes")["sent"] == 2
    model.script("proposals", logged_out(), {"proposals": []})
    assert [len(repo.data("wrap-up")["signals"]) for _ in range(2)] == [0, 3]


def test_it_asks_at_a_terminal_and_goes_on_after_ctrl_c(repo, past, model):
    repo.init("--backend=claude")
    past("one"), past("two", days=2)
    with terminal(repo, "scan", "--history") as screen:
        screen.reply("Send them?", "\n")
        screen.wait_for("Nothing was sent")
    assert b"2 sessions in 2 calls" in screen.output and model.calls() == []
    model.script("signals", {"signals": []}, hangs(), {"signals": []})
    with pytest.raises(AssertionError, match="130"), terminal(repo, "scan", "--history") as screen:
        screen.reply("Send them?", "y\n")
        wait_until(lambda: screen.wait_for("") or len(model.calls()) == 2, "the second call")
        screen.process.send_signal(signal.SIGINT)
        screen.wait_for("goes on from here")
    assert scan(repo, "--yes")["calls"] == 1
    assert "task two" in model.calls()[-1].stdin


def test_one_wrap_up_takes_it_all_in_and_leads_with_what_was_repeated(repo, past):
    repo.init("--backend=builtin")
    for number in range(90):
        past(f"filler-{number}", "No, that is wrong.", days=2 + number / 100)
    past("once", "Always run the linter before you commit.", days=0.5)
    for day in (1, 5, 6, 7):
        past(f"again-{day}", days=day)
    assert len(scan(repo)["signals"]) == 95
    said = repo.uptake("wrap-up").stdout
    assert "Read 95 notes" in said
    assert said.index("You corrected this in 4 sessions") < said.index("linter")


def test_a_model_can_count_other_words_towards_a_waiting_proposal(repo, past, model):
    repo.init("--backend=builtin")
    past("one", days=2)
    scan(repo)
    [waiting] = repo.data("wrap-up")["proposals"]
    repo.init("--backend=claude")
    past("two", OTHER_WORDS)
    model.script("signals", {"signals": [{"quote": OTHER_WORDS, "kind": "correction"}]})
    [said] = [each["id"] for each in scan(repo, "--yes")["signals"] if each["session"] == "two"]
    again = {
        "signals": [said],
        "kind": "behaviour",
        "content": "Keep amounts in cents.",
        "repeats": waiting["id"],
    }
    model.script("proposals", {"proposals": [again]})
    assert "You corrected this in 2 sessions" in repo.uptake("wrap-up").stdout
    assert waiting["id"] in model.calls("proposals")[-1].stdin


def test_init_names_the_commands_or_offers_at_a_terminal(repo, past):
    repo.commit({"AGENTS.md": "- Always run the linter before you commit.\n"})
    past("one")
    said = repo.uptake("init", "--backend=builtin").stdout
    assert all(text in said for text in ("1 past session", "uptake scan --history", "`uptake import`"))
    assert repo.rows("SELECT * FROM signal") == []
    with terminal(repo, "init") as screen:
        screen.reply("Bring in 1 lesson?", "\n")
        screen.reply("agree again", "\n")
        screen.wait_for("1 new note")
    assert len(repo.recall()) == 1
    assert repo.init()["past_sessions"] == 0
