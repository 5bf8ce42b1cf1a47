"""Codex's payloads and transcripts, in forms that are hard to provoke from the real client."""

import json
import sys

import pytest

from support import sample
from support.lessons import LOCKFILE, LOCKFILE_PROMPT
from uptake.agents import codex


@pytest.mark.parametrize(
    ("patch", "edits"),
    [
        ("*** Add File: a.py\n+x = 1\n*** Delete File: b: c.py", {"a.py": None, "b: c.py": None}),
        ("*** Update File: a.py\n@@ def f():\n keep\n-old\n+new\n*** End of File", {"a.py": ["old", "new"]}),
        ("*** Update File: a.py\n*** Move to: b.py\n@@\n-x\n+y", {"a.py": None, "b.py": ["x", "y"]}),
        ("*** Update File: a.py\n@@\n-x\n*** Update File: a.py\n@@\n+y", {"a.py": ["x", "y"]}),
        ("*** Add File: a.py\n+x\n*** Update File: a.py\n@@\n+y", {"a.py": None}),
        ("*** Update File: a.md\n@@\n *** Delete File: b\n+*** Add File: c", {"a.md": ["*** Add File: c"]}),
        ("  *** Update File: é f.py \r\n@@\r\n+x\r", {"é f.py": ["x\r"]}),
        ("+stray\n*** Move to: b.py", {}),
    ],
)
def test_a_patch_is_read_for_its_paths_and_lines(patch, edits):
    assert codex.patched(f"*** Begin Patch\n{patch}\n*** End Patch\n") == edits


@pytest.mark.parametrize(
    ("prompt", "command"),
    [
        ("$uptake-wrap-up --all", ("wrap-up", "--all")),
        ("$uptake-answer: it's\n$HOME", ("answer", "it's\n$HOME")),
        ("[$uptake-grade](/a (b)/uptake-grade/SKILL.md) 2", ("grade", "2")),
        ("What does $uptake-skip do?", (None, "What does $uptake-skip do?")),
        ("$uptake- is a prefix", (None, "$uptake- is a prefix")),
    ],
)
def test_a_command_starts_the_prompt(prompt, command):
    assert codex.command_in(prompt) == command


@pytest.fixture
def fire(repo):
    repo.commit_sample()
    repo.init("--agent=codex", "--backend=builtin")

    def fire(event, **fields):
        payload = {"session_id": "s", "cwd": str(repo.root), "hook_event_name": event, **fields}
        done = repo.run(sys.executable, "-I", "-m", "uptake.hooks", "codex", stdin=json.dumps(payload))
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    return fire


def test_unknown_events_fields_and_tools_are_ignored(repo, fire):
    repo.remember(LOCKFILE)
    assert fire("PreModelRequest") == fire("PostToolUse", tool_name="novel", tool_input="text") == {}
    assert fire("PostToolUse", tool_name="Bash", tool_input={"command": "ls"}, transcript_path="/") == {}
    told = fire("UserPromptSubmit", prompt=LOCKFILE_PROMPT, novelty={"a": 1}, transcript_path=None)
    assert LOCKFILE in told["hookSpecificOutput"]["additionalContext"]
    assert [entry.get("outcome", "ok") for entry in repo.log("hook")] == ["ok"] * 3


def test_a_subagent_neither_speaks_for_the_person_nor_replaces_the_transcript(repo, fire):
    fire("SessionStart", transcript_path="/own.jsonl")
    assert fire("UserPromptSubmit", prompt="$uptake-pause", agent_id="a", transcript_path="/its.jsonl") == {}
    patch = {"command": f"*** Update File: {sample.PATH}\n+x"}
    fire("PostToolUse", tool_name="apply_patch", tool_input=patch, agent_id="a", transcript_path="/its.jsonl")
    assert repo.rows("SELECT transcript FROM session") == [{"transcript": "/own.jsonl"}]
    assert repo.rows("SELECT path FROM touch") == [{"path": sample.PATH}]


def test_a_transcript_with_unknown_rows_is_scanned_under_its_own_session(repo, fire, tmp_path):
    def item(kind, **fields):
        return {"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": kind, **fields}}}

    def said(kind, text):
        return item(kind, content=[{"type": "localImage", "path": "a.png"}, {"type": "text", "text": text}])

    rows = [
        {"type": "session_meta", "payload": {"id": "earlier"}},
        {"type": "novel"},
        item("Novel"),
        said("AgentMessage", "The dates are now local."),
        {"type": "response_item", "payload": {"role": "user", "content": [{"text": "No, never do that."}]}},
        said("UserMessage", "$uptake-answer No, it returns False."),
        said("UserMessage", "No, dates are stored in UTC."),
    ]
    (path := tmp_path / "rollout.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    repo.data("scan", "--transcript", path)
    assert repo.rows("SELECT session, quote FROM signal") == [
        {"session": "earlier", "quote": "No, dates are stored in UTC."}
    ]
