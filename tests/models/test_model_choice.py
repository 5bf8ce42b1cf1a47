"""The model, effort and tier that the real clients ask for, whatever the person's own settings say."""

import json
from contextlib import closing

import pytest

from support import sample
from support.mock_model import Reply
from support.replies import declines
from uptake.models import claude as claude_backend
from uptake.models import codex as codex_backend
from uptake.models import gemini as gemini_backend
from uptake.models import opencode as opencode_backend
from uptake.models.backend import ModelError, Request
from uptake.models.choice import call_chosen
from uptake.store import lifecycle

SCHEMA = {"type": "object", "properties": {"quote": {}}}


@pytest.fixture
def ask(tmp_path):
    """Makes a call, and returns the requests that it led to."""

    def ask(client, backend, purpose, named="", effort=""):
        client.script("quote", {"quote": "it"})
        before = len(client.model.requests)
        call_chosen(store, backend, Request(purpose, "You quote.", "Quote it.", SCHEMA, effort), named, 100)
        return client.model.requests[before:]

    with closing(lifecycle.open_store(tmp_path / "store")) as store:
        yield ask


def set_claude(home, **settings):
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/settings.json").write_text(json.dumps(settings))


def refuse(client, name):
    usual = client.model.script
    refusal = Reply("This key has no access to that model.", status=403)
    client.model.script = lambda request: refusal if name in request.body["model"] else usual(request)


def test_claude_inherits_no_model_effort_or_speed(claude, home, ask, monkeypatch):
    variables = {"CLAUDE_CODE_EFFORT_LEVEL": "max", "ANTHROPIC_CUSTOM_HEADERS": "X-Gateway: mine"}
    set_claude(home, model="opus", fastMode=True, env=variables)
    monkeypatch.setenv("ANTHROPIC_MODEL", "opus")
    for purpose, named, family, effort in (
        ("selection", "", "sonnet", "medium"),
        ("grading", "", "haiku", "low"),
        ("selection", "opus", "opus", "medium"),
    ):
        [sent] = ask(claude, claude_backend, purpose, named)
        assert family in sent.body["model"] and "speed" not in sent.body
        assert sent.body["output_config"]["effort"] == effort
        assert sent.headers["x-gateway"] == "mine"  # the rest of their variables still apply


def test_uptakes_own_settings_win_over_the_choice_and_the_clients(repo, claude, home):
    set_claude(home, model="fable", effortLevel="low")
    repo.commit_sample()
    repo.init()
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    claude.script("selection", declines())
    repo.uptake("quiz")
    repo.configure({"model.name": "opus", "model.effort": "high"})
    repo.uptake("quiz")
    bodies = [request.body for request in claude.requests("selection")]
    asked = [(body["model"].split("-")[1], body["output_config"]["effort"]) for body in bodies]
    assert asked == [("sonnet", "medium"), ("opus", "high")]


def test_a_refused_model_gives_way_and_rests_unless_the_person_named_it(claude, ask):
    refuse(claude, "haiku")
    for families in (["haiku", "sonnet"], ["sonnet"]):
        assert [r.body["model"].split("-")[1] for r in ask(claude, claude_backend, "grading")] == families
    with pytest.raises(ModelError, match="refused the model"):
        ask(claude, claude_backend, "grading", "haiku")


@pytest.mark.parametrize(
    ("settings", "models"),
    [
        ({"availableModels": ["opus", "sonnet"]}, ["sonnet", ""]),
        ({"model": "fable"}, ["haiku", "sonnet"]),
        ({"model": "qwen3"}, [""]),
        ({"model": "qwen3", "env": {"ANTHROPIC_DEFAULT_HAIKU_MODEL": "qwen3-small"}}, ["haiku", ""]),
    ],
)
def test_claude_keeps_to_the_list_the_plan_and_the_gateway(home, settings, models):
    set_claude(home, **settings)
    assert claude_backend.models_for(quick=True) == models


def test_codex_inherits_no_model_effort_or_tier(codex, ask):
    usual = codex.config.read_text()
    codex.config.write_text(f'model_reasoning_effort = "xhigh"\nservice_tier = "fast"\n{usual}')
    for purpose, family, effort in (("selection", "-sol", "medium"), ("grading", "-luna", "low")):
        [sent] = ask(codex, codex_backend, purpose)
        assert sent.body["model"].endswith(family) and "service_tier" not in sent.body
        assert sent.body["reasoning"]["effort"] == effort
        assert "exec_command" not in sent.tools
    refuse(codex, "-luna")
    assert ask(codex, codex_backend, "grading")[-1].body["model"].endswith("-sol")
    codex.config.write_text(f'model = "qwen3"\n{usual}')
    [sent] = ask(codex, codex_backend, "selection", effort="high")
    assert (sent.body["model"], sent.body["reasoning"]["effort"]) == ("qwen3", "high")


@pytest.mark.parametrize(
    ("purpose", "effort", "level"),
    [("selection", "", "MEDIUM"), ("grading", "", "LOW"), ("selection", "high", "HIGH")],
)
def test_gemini_inherits_no_model_or_level(gemini, ask, purpose, effort, level):
    [sent] = ask(gemini, gemini_backend, purpose, effort=effort)
    assert "flash" in sent.path and ("lite" in sent.path) == (purpose == "grading")
    assert sent.body["generationConfig"]["thinkingConfig"]["thinkingLevel"] == level


def test_opencode_inherits_no_model(opencode, ask):
    opencode.change_settings(model="anthropic/claude-opus-4-5")
    [sent] = ask(opencode, opencode_backend, "selection")
    assert "sonnet" in sent.body["model"]
    refuse(opencode, "haiku")
    families = [sent.body["model"].split("-")[1] for sent in ask(opencode, opencode_backend, "grading")]
    assert families == ["haiku", "sonnet"]


def test_init_says_which_models_and_what_a_day_costs(repo, model):
    said = " ".join(repo.uptake("init").stdout.split())
    assert "Sonnet for questions, Haiku for grading" in said and "A busy day takes about $1." in said
    repo.configure({"model.name": "opus"})
    assert "busy day" not in " ".join(repo.uptake("init").stdout.split())
