"""The `codex` back end, through the real client."""

from importlib import import_module

import pytest

from support import sample
from support.mock_model import Reply
from support.replies import asks
from uptake.models import codex as backend
from uptake.models.backend import ModelError, Request, Usage

SCHEMA = {
    "type": "object",
    "properties": {"said": {"type": "string"}, "more": {"type": "string"}},
    "required": ["said"],
}
CALLERS = """lessons.curation.by_model lessons.search.cues wrapup.signals.by_model wrapup.by_model
questions.by_model questions.grading review.rewording context.teach.explanation""".split()


def call(prompt="Hello.", model="", schema=SCHEMA):
    return backend.call(Request("test", "You are brief.", prompt, schema), model, 100)


def test_nothing_of_the_persons_is_expanded_or_started(repo, codex, home):
    for folder in (".codex", ".agents"):
        (skill := home / folder / "skills" / folder[1:] / "SKILL.md").parent.mkdir(parents=True)
        skill.write_text(f"---\nname: {folder[1:]}\ndescription: PRIVATE\n---\nPRIVATE\n")
    (secret := home / "secret.txt").write_text("PRIVATE")
    touch = f'["{home}/started"]'
    codex.config.write_text(
        f'developer_instructions = "PRIVATE"\nnotify = ["touch", {touch[1:]}\n{codex.config.read_text()}'
        f'[mcp_servers.their-own]\ncommand = "touch"\nargs = {touch}\n'
    )
    prompt = f"/clear $codex $agents [$agents]({skill}) $skill-creator @{secret}"
    assert codex.headless(prompt).returncode == 0  # the control
    assert "<skill>" in codex.latest() and (home / "started").exists()
    (home / "started").unlink()
    sessions = list(home.glob(".codex/sessions/**/*.jsonl"))

    codex.script("said", {"said": "$\u2060codex", "more": None})
    response = call(prompt, "small-model")

    [sent] = codex.requests("said")
    assert prompt in sent.text.replace("\u2060", "") and "You are brief." in sent.text
    assert not any(text in sent.text for text in ("PRIVATE", "<skill>", "exec_command", "web_search"))
    assert sent.body["model"] == "small-model"
    assert not (home / "started").exists() and list(home.glob(".codex/sessions/**/*.jsonl")) == sessions
    assert response.data == {"said": "$codex"}
    assert response.usage == Usage("small-model", 100, 10, 0, 0, cost_usd=None)


def test_every_schema_is_sent_in_strict_form(codex):
    def check(schema):
        assert "type" in schema
        if "properties" in schema:
            assert schema["additionalProperties"] is False and schema["required"] == [*schema["properties"]]
        for part in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
            check(part)

    call(schema={"type": "object", "properties": {n: import_module(f"uptake.{n}")._SCHEMA for n in CALLERS}})
    sent = codex.model.requests[-1].body["text"]["format"]
    assert sent["strict"] and list(sent["schema"]["properties"]) == CALLERS
    check(sent["schema"])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Incorrect key.", status=401), "logged_out"),
        (Reply("Slow down.", status=429), "rate_limited"),
        (Reply("No such model.", status=400), "failed"),
        (Reply("You are not logged in: 401."), "bad_reply"),
        (Reply(), "bad_reply"),
    ],
)
def test_a_failure_has_its_cause(codex, reply, cause):
    codex.script("said", reply)
    with pytest.raises(ModelError) as raised:
        call()
    assert raised.value.code == cause
    assert cause != "failed" or reply.text in raised.value.message


def test_the_login_is_that_of_the_chosen_provider(codex, monkeypatch):
    backend.check_login()
    monkeypatch.delenv("OPENAI_API_KEY")
    for attempt in (call, backend.check_login):
        with pytest.raises(ModelError, match="not logged in"):
            attempt()
    codex.config.write_text("")
    with pytest.raises(ModelError, match="not logged in"):
        backend.check_login()


def test_a_command_reaches_the_model_and_its_reply_is_validated(repo, codex):
    repo.commit_sample()
    repo.init()
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    with codex.session() as send:
        for reply in ({"ask": "perhaps"}, asks(line=None)):
            codex.script("selection", reply)
            codex.will(codex.as_the_skill_says)
            send("$uptake-quiz")
        assert sample.QUESTION in codex.result()["content"][0]["text"]
    assert repo.rows("SELECT outcome, cost_usd FROM model_call ORDER BY at") == [
        {"outcome": outcome, "cost_usd": None} for outcome in ("bad_reply", "ok")
    ]
