"""The `openai` back end against the real llama.cpp: its grammar, its count of tokens and its refusal."""

import jsonschema
import pytest

from support.llama_cpp import llama_server
from support.model_servers import every_schema, long_module
from uptake.models import server_facts
from uptake.models.backend import ModelError, Request
from uptake.models.openai import OpenAI
from uptake.models.openai_schema import strict
from uptake.project import Project

CONTEXT = 14336  # a token of this model is a byte


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama"), CONTEXT) as address:
        yield f"{address}/v1"


@pytest.fixture
def project(repo, url):
    repo.commit_sample()
    repo.configure({"model.backend": "openai", "model.base_url": url})
    with Project.at(repo.root) as project:
        yield project


def test_its_grammar_holds_the_reply_to_every_schema(project, url):
    for name, schema in every_schema().items():
        reply = OpenAI(project.settings, project.store).call(Request("any", "A role.", "Go.", schema), "", 60)
        jsonschema.validate(reply.data, schema)
        assert list(reply.data) == strict(schema)["required"], name
    assert not server_facts.recall(project.store, url, "").wants_plain_json


def test_its_refusal_gives_the_size_of_the_context(project, url):
    request = Request("any", "A role.", "consistent " * 2000, {"type": "object", "properties": {}})
    with pytest.raises(ModelError) as caught:
        OpenAI(project.settings, project.store).call(request, "", 60)
    facts = server_facts.recall(project.store, url, "")
    assert (caught.value.code, facts.context, facts.wants_plain_json) == ("too_long", CONTEXT, False)
    assert facts.tokens_in(request) > 22_000  # as the server counted


def test_a_large_change_is_fitted_and_doctor_names_the_context(project, repo):
    repo.write("steps.py", long_module())
    assert not [warning for warning in repo.json("quiz")["warnings"] if "context" in warning]
    calls = repo.rows("SELECT * FROM model_call ORDER BY id")
    refused = [call for call in calls if call["outcome"] != "ok"]
    assert refused and {(call["outcome"], call["charged"]) for call in refused} == {("too_long", 0)}
    taken = calls[len(refused)]
    read = taken["input_tokens"] + (taken["cache_read_tokens"] or 0)
    assert 0.6 * CONTEXT < read < 0.9 * CONTEXT
    [check] = [each for each in repo.json("doctor")["data"]["checks"] if each["name"] == "model"]
    assert "Its context holds 14,336 tokens" in check["detail"]
