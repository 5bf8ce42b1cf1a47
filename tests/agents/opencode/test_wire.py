"""The plugin's events, as it sent them from the real client, and rows of the client's database."""

import pytest

from support.fuzzing import samples
from uptake.agents import opencode, opencode_transcript
from uptake.agents.event import Reply

SENT = samples("opencode-hooks")
FORBIDS = [{"permission": "question", "action": "deny", "pattern": "*"}]


def event(name, tool=None, **changes):
    payload = next(each for each in SENT if (each["hook_event_name"], each.get("tool")) == (name, tool))
    return opencode.parse(payload | changes)


def test_what_each_tool_did():
    after = "tool.execute.after"
    assert event(after, "read").reads == ("/repo/app.py",)
    assert event(after, "edit").edits == {"/repo/app.py": ["    return a + b", "    return b + a"]}
    assert event(after, "write").edits == {"/repo/new.py": None}
    assert event(after, "apply_patch").edits == {
        "/repo/app.py": ["    return b + a", "    return a + b"],
        **dict.fromkeys(("/repo/more.py", "/repo/new.py", "/repo/moved.py")),
    }
    failed, timed_out = event(after, "bash"), event(after, "bash", result={"exit": None, "output": "…"})
    assert "ModuleNotFoundError" in failed.error and not (
        failed.passed or timed_out.passed or timed_out.error
    )
    commands = [opencode.parse(SENT[2] | {"tool": tool}).command for tool in ("grep", "notes_save")]
    assert commands == [None, ""]


def test_what_a_tool_is_about_to_do():
    before = "tool.execute.before"
    assert [(e.path, e.swaps) for e in event(before, "edit").planned] == [
        ("/repo/app.py", [("a + b", "b + a")])
    ]
    assert [e.whole for e in event(before, "write").planned] == ["X = 1\n"]
    assert "/repo/moved.py" in [e.path for e in event(before, "apply_patch").planned]
    assert event(before, "bash", args={"command": "ls", "workdir": "web"}).folder == "/repo/web"


@pytest.mark.parametrize(
    ("client", "attended"),
    [
        ({"in_terminal": True, "permission": FORBIDS}, True),  # a headless session, taken up by the person
        ({"arguments": ["--mini"]}, True),
        ({"arguments": ["web"]}, True),
        ({"arguments": ["serve"], "permission": FORBIDS}, False),
        ({"arguments": ["run", "--continue"]}, False),
        ({"arguments": ["acp"]}, False),
    ],
)
def test_only_someone_who_would_see_a_question_is_there(client, attended):
    assert event("session.idle", client=client).attended is attended


def test_a_word_of_a_prompt_does_not_name_the_front_end():
    headless = event("session.idle", client={"arguments": ["run", "--", "document", "acp", "and", "--mini"]})
    assert (headless.attended, headless.relayed) == (False, False)
    terminal = event("session.idle", client={"in_terminal": True, "arguments": ["--prompt", "acp"]})
    assert (terminal.attended, terminal.relayed) == (True, False)


def test_a_command_of_the_persons_own_is_no_answer_and_an_unknown_event_is_nothing():
    assert event("chat.message", prompt="/api/users returns 404").typed
    assert not event("chat.message", prompt="/review main", is_command=True).typed
    assert event("chat.message", hook_event_name="session.hologram") is None


def test_text_cannot_leave_its_code_block():
    reply = Reply()
    reply.to_person.append("a\n````\n![x](http://example.com)")
    shown = opencode.render(event("session.idle"), reply)["systemMessage"]
    assert shown == f"`````text\n{reply.to_person[0]}\n`````"


def test_a_transcript_has_what_was_said_and_done_but_no_summary_or_expanded_command():
    rows = samples("opencode-transcript")
    error = (
        "The user rejected permission to use this specific tool call with the following feedback: Not that."
    )
    rows.append(rows[2] | {"parts": [rows[2]["parts"][0] | {"status": "error", "error": error}]})
    steps = [step for row in rows for step in opencode_transcript.steps(row, {})]
    assert [(step.kind, step.text) for step in steps if step.kind in ("prompt", "slash")] == [
        ("prompt", "Swap the arguments"),
        ("prompt", "No, keep their order."),
        ("slash", "/uptake:skip"),
        ("slash", "/init"),
        ("prompt", "Not that."),
    ]
    assert steps[-1].objection and [step.failed for step in steps if step.kind == "result"] == [True]
    assert [step.text for step in steps if step.kind == "reply"] == ["Done.", "Swapped back.", "ok", "ok"]
