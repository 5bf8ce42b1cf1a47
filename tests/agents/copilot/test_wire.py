"""Recorded payloads and rows of Copilot CLI, and payloads of others that load the hooks of Claude Code."""

import json
import os
import sys
import time

import pytest

from support import sample
from support.conversation import Conversation
from support.fuzzing import SAMPLES, samples
from support.real_copilot import MODEL
from uptake.agents import copilot, copilot_transcript, event_from
from uptake.agents.event import VOUCHING, Reply
from uptake.core.provider import current_provider
from uptake.models import copilot as backend
from uptake.store.sessions import Session

IN_A_HOOK = {"COPILOT_CLI": "1", "COPILOT_PROJECT_DIR": "/repo", "CLAUDE_PROJECT_DIR": "/repo"}
NOW = "2026-01-01T00:00:00.000Z"
# As their manuals give them.
STRANGERS = {
    "Cursor": {"conversation_id": "c", "generation_id": "g", "cursor_version": "3.0", "workspace_roots": []},
    "VS Code": {"timestamp": NOW},
}


@pytest.fixture
def parse(monkeypatch):
    for name, value in IN_A_HOOK.items():
        monkeypatch.setenv(name, value)
    common = {"session_id": "s", "timestamp": NOW, "cwd": "/repo"}
    return lambda name, **fields: copilot.parse(common | {"hook_event_name": name} | fields)


def write_rows(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    whole = ({"type": kind, "data": data, "parentId": None, **dict(*more)} for kind, data, *more in rows)
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in whole))
    return str(path)


def transcript(home, session="s"):
    return home / ".copilot/session-state" / session / "events.jsonl"


def test_the_recorded_session(parse):
    events = [event for payload in samples("copilot-hooks") if (event := event_from("claude", payload))]
    assert len({(event.agent, event.session, event.borrowed) for event in events}) == 1
    assert [(event.slash, event.text) for event in events if event.moment == "prompt"] == [
        (None, "Make it subtract."),
        (None, "No, never use npm here."),
        ("skip", "q-1234"),
    ]
    read, failed, waited, edit, written, passed = (event for event in events if event.moment == "tool")
    assert read.reads == ("/repo/app.py",) and edit.edits == {"/repo/app.py": ["a + b", "a - b"]}
    assert (failed.error, failed.passed, passed.passed) == ("AssertionError: 3", False, True)
    assert waited.command == "" and written.subagent and written.edits == {"/repo/n.py": None}


def test_claude_codes_own_payloads_are_its_own_in_a_shell_of_copilots(parse, monkeypatch):
    events = [event_from("claude", payload) for payload in samples("claude-hooks")]
    assert {event.agent for event in events if event} == {"claude"}
    assert event_from("claude", {"hook_event_name": "Stop", "session_id": "s"}).agent == "claude"
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s")
    later_version = {"hook_event_name": "Stop", "session_id": "s", "timestamp": NOW}
    assert event_from("claude", later_version).agent == "claude"


@pytest.mark.parametrize("client", STRANGERS)
def test_a_client_that_we_do_not_know_spends_and_sends_nothing(repo, model, client):
    repo.commit_sample()
    repo.init("--agent=claude", "--agent=copilot")
    chat = Conversation(repo)
    chat._always = STRANGERS[client]
    chat.env = {"CLAUDECODE": "1", "COPILOT_CLI": "1"}  # started from their shells
    assert not (chat.start() or chat.turn() or chat.prompt("/uptake:quiz") or chat.end())
    own = repo.run(
        sys.executable, "-m", "uptake.hooks", "copilot", stdin=json.dumps(chat.payload("Stop")), env=chat.env
    )
    assert (own.returncode, own.stdout) == (0, "")
    assert not model.calls() and not repo.rows("SELECT 1 FROM session") and not repo.log("hook")


def test_an_edit_within_a_line_is_that_whole_line(parse, repo):
    path = str(repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW)))
    event = parse("PostToolUse", tool_name="Edit", tool_input={"path": path, "old_str": ">", "new_str": ">="})
    assert event.edits == {path: [f"    if {sample.OLD}:", f"    if {sample.NEW}:"]}


@pytest.mark.parametrize(
    "said",
    ["<command started in background with shellId: 1>", "<shellId: 1 completed with exit code 0>\nmore"],
)
def test_a_command_that_has_not_ended_has_not_passed(parse, said):
    given = {"tool_input": {"command": "pytest"}, "tool_result": {"text_result_for_llm": said}}
    assert not parse("PostToolUse", tool_name="Bash", **given).passed


def test_a_command_is_timed_from_its_permission_and_not_from_an_earlier_run(parse, home):
    def ago(seconds):
        return {"timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - seconds))}

    call = {"toolCallId": "a", "arguments": {"command": "make"}}
    rows = [("tool.execution_start", call, ago(600)), ("permission.completed", call, ago(100))]
    for more, least, most in (([], 100, 200), ([("tool.execution_complete", call)], 0, 1)):
        write_rows(transcript(home), *rows, *more)
        assert least <= parse("PostToolUse", tool_name="Bash", tool_input=call["arguments"]).seconds <= most


def test_a_subagents_subagent_belongs_to_the_session(parse, home):
    write_rows(transcript(home), ("assistant.message", {}, {"agentId": "child"}))
    write_rows(transcript(home, "other"))
    fields = {"session_id": "grandchild", "agent_id": "grandchild", "parent_agent_id": "child"}
    assert parse("PostToolUse", tool_name="Bash", **fields).session == "s"


def test_only_the_reply_of_this_turn_is_read(parse, home):
    said, stopped = ("assistant.message", {"content": VOUCHING}), ("hook.start", {"hookType": "agentStop"})
    write_rows(transcript(home), said, stopped)
    assert copilot.last_reply(parse("Stop")) == VOUCHING
    write_rows(transcript(home), said, stopped, ("hook.end", {"hookType": "agentStop"}))
    assert copilot.last_reply(parse("Stop")) == ""


def test_a_headless_run_is_known_where_no_process_can_be_seen(parse, home):
    assert parse("Stop").attended
    write_rows(transcript(home), ("system.message", {"content": "You are running in non-interactive mode."}))
    assert not parse("Stop").attended


def test_a_call_that_is_not_refused_gets_no_decision(parse):
    reply = Reply()
    reply.to_person.append("uptake: ``` went ahead")
    assert copilot.render(parse("PreToolUse"), reply) == [
        {"type": "progress", "message": "````text\nuptake: ``` went ahead\n````"}
    ]


def steps_of(rows):
    memory = {}
    return [step for row in rows for step in copilot_transcript.steps(row, memory) or ()]


def test_the_transcript_has_the_persons_words_and_not_a_subagents_task():
    steps = steps_of(samples("copilot-transcript"))
    assert [step.text for step in steps if step.kind in ("prompt", "slash", "edit")] == [
        "Make it subtract.",
        "/repo/app.py",
        "/repo/n.py",
        "No, never use npm here.",
        "/uptake:skip",
    ]
    failed = next(step for step in steps if step.failed)
    assert (failed.text, failed.call) == ("AssertionError: 3", steps[1].call)
    assert (SAMPLES / "copilot-transcript.jsonl").read_text().count(copilot._COMPACTION_MARK) == 1


def test_a_slow_commands_end_a_refusal_and_rows_that_we_do_not_know(tmp_path):
    def ended(call, content):
        return "tool.execution_complete", {
            "toolCallId": call,
            "success": True,
            "result": {"content": content},
        }

    note = '\n\nTool "read_bash" succeeded. Additional guidance from postToolUse hooks:\nA lesson.'
    refusal = {"message": "The user rejected this tool call. User feedback: Use pnpm."}
    path = write_rows(
        tmp_path / "events.jsonl",
        ended("test", "<command started in background with shellId: 7>"),
        ("weather.changed", {}),
        ended("wait", f"1 failed\n<shellId: 7 completed with exit code 1>{note}"),
        ("user.message", {"content": "Go on.", "isAutopilotContinuation": True}),
        ("tool.execution_complete", {"success": False, "error": refusal}),
    )
    with open(path) as file:
        result, objection = steps_of(map(json.loads, file))
    assert (result.call, result.text, result.failed) == ("test", "1 failed", True)
    assert (objection.text, objection.objection) == ("Use pnpm.", True)


@pytest.mark.parametrize(
    ("chosen", "is_own_key", "named", "used"),
    [
        ("claude-opus-5.5", False, "", "auto"),
        ("claude-opus-5.5", False, "gpt-5-mini", "gpt-5-mini"),
        (MODEL, True, "", MODEL),
        (MODEL, True, "gpt-5-mini", "mock/gpt-5-mini"),
        ("llama", True, "", None),
    ],
)
def test_a_session_stays_with_its_provider_and_within_the_plan(home, chosen, is_own_key, named, used):
    rows = [
        ("session.start", {"selectedModel": "auto"}),
        ("session.model_change", {"newModel": chosen}),
        ("session.usage_record", {"usage": {"isByok": is_own_key}}),
    ]
    session = Session(provider=current_provider(), transcript=write_rows(transcript(home), *rows))
    (home / ".copilot/providers.json").write_text('{"providers": [{"name": "mock"}]}')
    route = backend.like(session, None)
    assert (route and route._chosen(named)) == used


def test_init_and_uninstall_leave_everyone_elses_files_alone(repo, home):
    theirs = {
        ".github/hooks/audit.json": '{"version": 1, "hooks": {"preToolUse": [{"bash": "true"}]}}',
        ".github/copilot/settings.json": '{\n  // Ours.\n  "hooks": {"agentStop": [{"bash": "true"}]}\n}\n',
        ".github/skills/uptake-notes/SKILL.md": "Their own skill.\n",
    }
    repo.commit({name: text for name, text in theirs.items() if "skills" not in name})
    repo.write(*list(theirs.items())[-1])
    repo.init("--agent=copilot", "--backend=builtin")
    assert repo.git("status", "--porcelain") == "?? .github/skills/"
    assert 'name: "uptake:quiz"' in repo.read(".github/skills/uptake-quiz/SKILL.md")
    assert "does not trust this folder" in repo.uptake("doctor").stdout
    assert {hook["agent"] for hook in repo.data("audit")["hooks"]} == {"copilot"}
    (home / ".copilot").mkdir()
    (home / ".copilot/settings.json").write_text('// Off.\n{"disableAllHooks": true}')
    assert "sets disableAllHooks" in " ".join(repo.uptake("doctor").stdout.split())
    repo.data("uninstall")
    left = [os.path.relpath(path, repo.root) for path in repo.root.glob(".github/**/*") if path.is_file()]
    assert {name: repo.read(name) for name in left} == theirs
    assert not (repo.private / "copilot-hooks").exists()
