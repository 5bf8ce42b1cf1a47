"""All that the person typed is read, and nothing else is taken for theirs."""

import base64
import json
import os

import pytest

from uptake.agents.steps import PROMPT
from uptake.store.signals import Reading
from uptake.wrapup.signals import transcripts

RULE = "No, never use npm in this repo."


def steps_in(transcript, reading=None):
    reading = reading or Reading(path=str(transcript), session="", memory={}, excerpt=[])
    read = transcripts.Transcript(str(transcript), reading)
    found = [step for steps in read.rows() for step in steps]
    assert RULE not in json.dumps(read.bookmarked().memory), "it is not redacted, so it is not saved"
    return found


def typed(transcript, reading=None):
    return [step.text for step in steps_in(transcript, reading) if step.kind == PROMPT]


def queue(transcript, operation, content=""):
    return transcript.row(type="queue-operation", operation=operation, content=content)


def attach(transcript, **more):
    return transcript.row(type="attachment", attachment={"type": "queued_command", "prompt": RULE, **more})


@pytest.mark.parametrize(
    ("then", "expected"),
    [
        (lambda t: queue(t, "remove").agent("OK."), [RULE]),
        (lambda t: attach(queue(t, "remove")).agent("OK."), [RULE]),
        (lambda t: queue(t, "dequeue").person(RULE).agent("OK."), [RULE]),
        (lambda t: t, [RULE]),
        (lambda t: queue(t, "popAll").agent("OK."), []),
        (lambda t: attach(queue(t, "remove"), origin={"kind": "peer"}).agent("OK."), []),
    ],
)
def test_what_was_typed_in_mid_turn_is_read_once(transcript, then, expected):
    queue(transcript, "enqueue", "<task-notification>done</task-notification>")
    assert typed(then(queue(transcript, "enqueue", RULE))) == expected


def test_and_once_if_the_transcript_is_read_while_it_waits(transcript):
    reading = Reading(path=str(transcript), session="", memory={}, excerpt=[])
    assert typed(queue(transcript, "enqueue", RULE), reading) == [RULE]
    assert typed(queue(transcript, "dequeue").person(RULE), reading) == []


@pytest.mark.parametrize("megabytes", [1.6, 12])
def test_with_a_screenshot(transcript, megabytes):
    image = {"type": "image", "source": {"data": base64.b64encode(os.urandom(int(megabytes * 1e6))).decode()}}
    transcript.person([image, {"type": "text", "text": RULE}, image]).person("And the next row.")
    assert typed(transcript) == [RULE, "And the next row."]


def test_after_a_command_and_as_an_answer_of_their_own(transcript):
    transcript.slash("/review", RULE).slash("/model", "opus").slash(
        "/uptake:answer", "it returns an empty list"
    )
    questions = [{"question": name, "options": [{"label": "Always use npm"}]} for name in ("A?", "B?")]
    result = {"questions": questions, "answers": {"A?": "Always use npm", "B?": "we use pnpm"}}
    content = [{"type": "tool_result", "tool_use_id": "1", "content": "answered"}]
    transcript.row(type="user", message={"content": content}, toolUseResult=result)
    assert typed(transcript) == [RULE, "we use pnpm"]


@pytest.mark.parametrize(
    "text",
    [
        f"Implement the following plan:\n\n# Plan\n\n{RULE}",
        f"Do this:\n\n## Steps\n\nNever use npm in this repo.\n\n{RULE}",
        "It says:\nerror: the lock file is old\nDo not edit the lock file by hand.\nUse npm instead of yarn.",
        f"Stop hook feedback:\n{RULE}",
        f'<teammate-message teammate_id="a">\n{RULE}\n</teammate-message>',
    ],
)
def test_a_plan_or_a_pasted_error_is_no_correction(transcript, read, text):
    transcript.agent("Done.").person(text)
    assert [signal for signal in read() if signal.source == "person"] == []


def test_codex_up_to_0_142(transcript):
    def event(type, **fields):
        transcript.row(type="event_msg", payload={"type": type, **fields})

    def item(type, **fields):
        transcript.row(type="response_item", payload={"type": type, "call_id": "c", **fields})

    item("message", role="user", content=[{"type": "input_text", "text": "<environment_context>"}])
    event("user_message", message=RULE, images=[])
    event("agent_message", message="Looking.")
    item("function_call", name="exec_command", arguments='{"cmd": "make"}')
    item("function_call_output", output="Chunk ID: c6\nProcess exited with code 1\nOutput:\nError: no")
    event("patch_apply_end", success=True, changes={"/repo/a.py": {"type": "update", "move_path": None}})
    assert [(step.kind, step.text, step.failed) for step in steps_in(transcript)] == [
        ("prompt", RULE, False),
        ("reply", "Looking.", False),
        ("command", "make", False),
        ("result", "Error: no", True),
        ("edit", "/repo/a.py", False),
    ]


def test_the_prompts_of_a_codex_subagent_are_not_the_persons(transcript):
    transcript.row(type="session_meta", payload={"id": "s", "source": {"subagent": "review"}})
    assert typed(transcript.row(type="event_msg", payload={"type": "user_message", "message": RULE})) == []


def test_a_transcript_with_no_prompt_is_reported(repo, transcript, read):
    transcript.row(type="typed-in-a-new-way", text=RULE).agent("Done.")
    [warning] = repo.json("scan", "--transcript", transcript)["warnings"]
    assert "No prompt could be read" in warning
    assert repo.json("scan", "--transcript", transcript.person("Hello."))["warnings"] == []


def test_every_prompt_of_a_long_session_reaches_the_model(repo, model, chat):
    model.script("signals", {"signals": []})
    said = [f"Step {n}: {'and so on ' * 60}up to the end of step {n}." for n in range(150)]
    transcript = chat.transcript()
    for text in said:
        transcript.person(text).agent("A long account. " * 100).command("make")
    repo.data("scan")
    sent = [call.stdin for call in model.calls("signals")]
    assert 1 < len(sent) <= 3 and max(map(len, sent)) < 90_000
    assert [text for text in said if not any(text in each for each in sent)] == []


def test_a_tidied_quote_is_taken_from_the_persons_line_and_from_no_other(repo, model, chat):
    chat.transcript().person("Go.").command("make").person("reda the whole flie")
    noticed = {"quote": "read the whole file", "kind": "correction", "text": "It had skimmed."}
    model.script("signals", {"signals": [noticed | {"line": line} for line in (3, 4, 99)]})
    assert [signal["quote"] for signal in repo.data("scan")["signals"]] == ["reda the whole flie"]


def test_an_error_that_quotes_a_private_file_is_neither_kept_nor_sent(repo, model, chat):
    model.script("signals", {"signals": []})
    repo.configure({"privacy.ignore": ["clients/"]})
    error = "clients/a.py:2: error: bad operand in `fee = hartley * 3`"
    chat.transcript().person("Go.").command("mypy", error, True).edit("clients/a.py").command("mypy")
    assert "hartley" not in json.dumps(repo.data("scan")) + model.calls("signals")[0].stdin


def test_a_failure_behind_grep_is_no_pass(transcript, read):
    transcript.command("npm test", "Error: boom", failed=True).command("npm test | grep -i fail", "# fail 1")
    assert read() == []
    transcript.command("npm test | grep -i fail", "# fail 0")
    assert len(read()) == 1
