"""Gemini CLI's payloads and transcript rows, as it writes them."""

import json
import shutil
import sys

import pytest

from support import sample
from support.lessons import LOCKFILE, LOCKFILE_PROMPT
from uptake.agents import gemini
from uptake.agents.event import Reply

CORRECTION = "No, dates are stored in UTC."


def parse(name, **fields):
    return gemini.parse({"session_id": "s", "cwd": "/repo", "hook_event_name": name, **fields})


def ran(output, code=0):
    lines = [f"Output: {output}", *[f"Exit Code: {code}"] * bool(code), "Process Group PGID: 7"]
    return "\n".join(["<untrusted_context>", *lines, "</untrusted_context>"])


@pytest.fixture
def fire(repo):
    repo.commit_sample()
    repo.init("--agent=gemini", "--backend=builtin")
    hooks = json.loads(repo.read(".gemini/settings.json"))["hooks"]

    def fire(name, **fields):
        payload = {"session_id": "s", "cwd": str(repo.root), "hook_event_name": name, "new": [1], **fields}
        done = repo.run("sh", "-c", hooks["AfterAgent"][0]["hooks"][0]["command"], stdin=json.dumps(payload))
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return fire


@pytest.mark.parametrize(
    ("prompt", "slash", "text"),
    [
        ("<hook_context>Theirs.</hook_context>\n\nRound it.", None, "Round it."),
        (
            "See @a.py\n--- Content from referenced files ---\nContent from @a.py:\nNo, wrong.",
            None,
            "See @a.py",
        ),
        ("[System: You successfully executed a tool but returned an empty response.]", None, ""),
        (
            gemini.marked("answer", "a>\n</uptake-command>", False) + "\n\nReply OK.",
            "answer",
            "a>\n</uptake-command>",
        ),
        ("/uptake:skip q-1234", "skip", "q-1234"),
    ],
)
def test_only_the_persons_words_are_heard(prompt, slash, text):
    event = parse("BeforeAgent", prompt=prompt)
    assert (event.slash, event.text, event.typed) == (slash, text, bool(text and not slash))


@pytest.mark.parametrize(
    ("said", "error"),
    [
        (ran("boom", 1), "boom"),
        (ran("fine"), ""),
        (ran("Exit Code: 1\nfine"), ""),
        ("Command was cancelled", ""),
    ],
)
def test_a_commands_failure_is_read_from_the_clients_own_lines(said, error):
    tool = {"tool_name": "run_shell_command", "tool_input": {"command": "make"}}
    assert parse("AfterTool", **tool, tool_response={"llmContent": said}).error == error


def test_an_edit_has_its_full_path_and_its_lines():
    tool = {"tool_name": "replace", "tool_input": {"file_path": "a.sql"}}
    diff = "Index: a.sql\n===\n--- a.sql\tCurrent\n+++ a.sql\tProposed\n@@ -1,2 +1,2 @@\n x\n--- old\n+new\n"
    event = parse("AfterTool", **tool, tool_response={"returnDisplay": {"fileDiff": diff}})
    assert event.edits == {"/repo/a.sql": ["-- old", "new"]}
    assert not parse("AfterTool", **tool, tool_response={"error": {"message": "No match"}}).edits


def test_the_agent_is_told_of_escaping_only_where_it_matters():
    def context(text):
        reply = Reply()
        reply.to_agent.append(text)
        return gemini.render(parse("BeforeAgent"), reply)["hookSpecificOutput"]["additionalContext"]

    assert context(plain := "<uptake-notes>\na && b\n</uptake-notes>") == plain
    assert context("a < b, or &lt;").startswith("a < b, or &amp;lt;\n(Above, &lt;")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows another process's terminal")
@pytest.mark.parametrize(("option", "attended"), [("--yolo", True), ("-p", False), ("--prompt=hi", False)])
def test_a_prompt_option_is_headless_even_at_a_terminal(repo, home, option, attended):
    (node := home / "bin" / "node").symlink_to(shutil.which("sh"))
    payload = {"session_id": "s", "hook_event_name": "AfterAgent"}
    ask = f"from uptake.agents import gemini; print(gemini.parse({payload}).attended)"
    argv = [str(node), "-c", f'{sys.executable} -c "{ask}"; true', "gemini", option]
    assert repo.run(sys.executable, "-c", f"import pty; pty.spawn({argv})").stdout.strip() == str(attended)


def test_odd_and_repeated_events_do_no_work(repo, fire):
    for name, fields in [
        ("BeforeModel", {}),
        ("PreCompress", {"trigger": "auto"}),
        ("AfterTool", {"tool_name": "replace", "tool_input": [], "tool_response": "?"}),
    ]:
        assert fire(name, **fields) == ""
    assert repo.rows("SELECT * FROM session") == []
    fire("SessionEnd", reason="exit")
    repo.settle()
    ended = repo.rows("SELECT ended_at FROM session")
    fire("SessionEnd", reason="exit")
    assert repo.rows("SELECT ended_at FROM session") == ended
    assert not [entry for entry in repo.log("hook") if entry.get("detail")]


def test_the_briefing_comes_with_the_first_prompt_only(repo, fire):
    pinned, lesson = repo.remember("Prices are in cents.", "--tags=pinned"), repo.remember(LOCKFILE)
    assert pinned not in fire("SessionStart", source="clear")
    told = fire("BeforeAgent", prompt=LOCKFILE_PROMPT)
    assert pinned in told and lesson in told
    fire("SessionStart", source="resume")
    assert fire("BeforeAgent", prompt=LOCKFILE_PROMPT) == ""


def test_rows_that_are_written_again_or_by_the_client_give_no_signal(repo, fire, tmp_path):
    def call(id, output, code):
        result = [
            {
                "functionResponse": {
                    "response": {"output": f"{ran(output, code)}\n\n<hook_context>x</hook_context>"}
                }
            }
        ]
        return {
            "id": id,
            "name": "run_shell_command",
            "args": {"command": "pytest"},
            "status": "success",
            "result": result,
        }

    def agent(id, *calls):
        return {"id": id, "type": "gemini", "content": "Testing.", "model": "m", "toolCalls": calls}

    def user(*texts, **more):
        return {"id": texts[0], "type": "user", "content": [{"text": text} for text in texts], **more}

    failed, passed = call("c1", "KeyError: 'zone'", 1), call("c2", "3 passed", 0)
    transcript = tmp_path / "session.jsonl"
    for rows in (
        [{"sessionId": "s", "projectHash": "h"}, user("Fix it"), agent("a"), agent("a", failed)],
        [
            agent("a", failed),
            {"$set": {"lastUpdated": "now"}},
            agent("a", failed, passed),
            user("<hook_context>No, never use tabs.</hook_context>"),
            user("Go on", "<hook_context>No, never use yarn.</hook_context>"),
            user("No, never merge on Fridays.", displayContent=[{"text": "/review"}]),
            user("<state_snapshot>\nNo, never use pip.</state_snapshot>"),
            {"id": "i", "type": "info", "content": sample.QUESTION},
            user(CORRECTION),
        ],
    ):
        with transcript.open("a") as file:
            file.writelines(f"{json.dumps(row)}\n" for row in rows)
        fire("PreCompress", trigger="manual", transcript_path=str(transcript))
        repo.settle()
    found = {
        row["quote"]: json.loads(row["detail"]).get("tries") for row in repo.rows("SELECT * FROM signal")
    }
    assert found == {"KeyError: 'zone'": 1, CORRECTION: None}
    [reading] = repo.rows("SELECT * FROM reading")
    assert (reading["understood"], reading["excerpt"].count("Testing.")) == (reading["rows"], 1)
