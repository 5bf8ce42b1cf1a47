"""What an agent may make of a message that it was asked to say."""

import pytest

from support import sample
from support.conversation import Conversation, block_in
from uptake.agents import claude_transcript, opencode_transcript
from uptake.agents.relaying import request_to_say, was_said

QUESTION = "What does `should_retry` return for 503 when attempt * 2 > limit?"
FEEDBACK = "uptake q-1a2b: 3/3.\nExpected answer: It gives up."


@pytest.mark.parametrize(
    ("reply", "counts"),
    [
        (f"**{QUESTION}**", True),
        ("- What does **`should_retry`** return for **503**\n  when attempt \\* 2 > limit?", True),
        ("> What does should\\_retry return for 503\n> when attempt * 2 > limit?", True),
        (QUESTION.replace("503", "500"), False),
        (QUESTION.replace(" * ", " "), False),
        (QUESTION.replace("should_retry", "shouldretry"), False),
        (QUESTION.partition(" when")[0], False),
        ("uptake has a question for you.", False),
    ],
)
def test_markdown_may_be_added_but_nothing_changed(reply, counts):
    assert was_said(QUESTION, reply) is counts


@pytest.mark.parametrize("language", ["text", ""])
def test_no_transcript_takes_our_words_for_the_agents(language):
    block = block_in(request_to_say(FEEDBACK, at_once=False)).replace("```text", f"```{language}")
    said = f"Done.\n{block}\n```sh\nuptake status\n```"
    steps = [
        *claude_transcript.steps({"type": "assistant", "message": {"content": said}}, {}),
        *opencode_transcript.steps(
            {"role": "assistant", "created": 0, "summary": False, "parts": [{"type": "text", "text": said}]},
            {},
        ),
    ]
    assert [step.text for step in steps] == ["Done.\n\n```sh\nuptake status\n```"] * 2


def test_an_answer_by_command_has_its_feedback_relayed_once(repo, model):
    repo.commit_sample()
    repo.init()
    editor = Conversation(repo, env={"CLAUDE_CODE_ENTRYPOINT": "claude-vscode"})
    editor.start()
    assert not editor.stop(block_in(editor.turn().agent), again=True)
    saved = block_in(editor.prompt(f"/uptake:answer {sample.ANSWER}").agent)
    editor.settle()
    feedback = block_in(editor.stop(saved).agent)
    assert sample.KEY in " ".join(feedback.split()) and "answer saved" not in feedback
    assert not editor.stop(feedback, again=True)
    assert "<uptake-message>" not in editor.prompt().agent
    assert repo.rows("SELECT score FROM grade") == [{"score": 3}]
