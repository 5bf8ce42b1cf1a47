"""The `openai` back end against stand-ins that refuse a schema, or cut a prompt, as real servers do."""

import pytest

from support import model_servers
from support.model_servers import StandIn, every_schema, tokens_in
from support.replies import asks
from uptake.models import server_facts
from uptake.models.backend import ModelError, Request
from uptake.models.call import call_model
from uptake.models.openai import OpenAI
from uptake.project import Project

SCHEMAS = every_schema()
SELECTION = SCHEMAS["questions.by_model._SCHEMA"]


@pytest.fixture
def server():
    with StandIn(lambda _: asks()) as server:
        yield server


@pytest.fixture
def project(repo, server):
    repo.configure({"model.backend": "openai", "model.base_url": server.url})
    with Project.at(repo.root) as project:
        yield project


def request_of(words=10, schema=SELECTION):
    return Request("selection", "A role.", "the count " * (words // 2), schema)


def call(project, *args, **more):
    return OpenAI(project.settings, project.store).call(request_of(*args, **more), "small", 60).data


def failure(*args):
    with pytest.raises(ModelError) as caught:
        call(*args)
    return caught.value.code


def facts(project, server):
    return server_facts.recall(project.store, f"{server.url}/v1", "small")


def forms(server):
    return [request.body.get("response_format", {}).get("type") for request in server.requests]


@pytest.mark.parametrize("name", ["openai", "anthropic", "lm_studio"])
def test_every_schema_is_taken_at_once(project, server, name):
    server.checks_form = getattr(model_servers, name)
    for schema in SCHEMAS.values():
        call(project, schema=schema)
    assert forms(server) == ["json_schema"] * len(SCHEMAS)


def test_empty_fields_become_nulls_only_where_the_caller_allows_one(project, server):
    draft = {"rule": 0, "reason": "", "command": [""], "without": "", "path": "null", "in": None, "run": "x"}
    server.script = lambda _: {"checks": [draft, "odd"]}
    reply = call(project, schema=SCHEMAS["wrapup.drafted_checks.by_model._SCHEMA"])
    assert reply == {"checks": [draft | {"without": None, "path": None}, "odd"]}


def test_plain_json_is_tried_once_and_remembered_for_a_day(project, server, monkeypatch):
    server.checks_form = model_servers.deepseek
    assert call(project) == call(project) == asks()
    assert forms(server) == ["json_schema", "json_object", "json_object"]
    monkeypatch.setattr(server_facts, "DAY", 0)
    call(project)
    assert forms(server)[3:] == ["json_schema", "json_object"]


def test_a_server_that_refuses_both_forms_is_not_taken_to_want_plain_json(project, server):
    server.checks_form = lambda form, text: "No."
    assert failure(project) == failure(project) == "refused"
    assert forms(server) == ["json_schema", "json_object"] * 2


@pytest.mark.parametrize(
    ("status", "message", "code", "context"),
    [
        (401, "Bad key for response_format", "logged_out", None),
        (429, "Too many tokens for this schema", "rate_limited", None),
        (400, "This model's maximum context length is 2048 tokens. You requested {count}.", "too_long", 2048),
        (400, "prompt is too long: {count} tokens > 2048 maximum", "too_long", 2048),
        (400, "The model is loaded with context length of only 2,048 tokens", "too_long", 2048),
        (500, "n_keep: {count} >= n_ctx: 2048", "too_long", 2048),
    ],
)
def test_another_refusal_is_no_reason_to_drop_the_schema(project, server, status, message, code, context):
    server.context, server.too_long = 2048, (status, message)
    assert (failure(project, 4000), forms(server)) == (code, ["json_schema"])
    assert facts(project, server).context == context


@pytest.mark.parametrize(
    ("words", "keeps", "reports", "learned"),
    [
        (3100, 4096, False, 4096),  # by only a tenth
        (3100, 4096, True, 4096),
        (3100, 2050, True, 4096),
        (9000, 2050, False, 2050),
        (9000, 3333, False, 3333),
    ],
)
def test_a_reply_to_a_cut_prompt_is_not_used(project, server, words, keeps, reports, learned):
    server.context, server.keeps, server.reports = 4096, keeps, reports
    assert (failure(project, words), facts(project, server).context) == ("cut", learned)


def test_a_count_that_leaves_out_the_cache_is_not_a_cut(project, server):
    server.uncounted = 4000
    assert call(project, 4000) == call(project, 4000) == asks()
    assert forms(server) == ["json_schema", None, "json_schema"]
    assert facts(project, server).context is None


@pytest.mark.parametrize(
    ("counts", "recounts"),
    [(lambda _: 1, 0), (lambda _: 500, 2), (lambda _: 1000, 2), (lambda true: true // 3, 1)],
    ids=["one", "fixed", "round", "words"],
)
def test_a_count_that_is_not_of_tokens_is_no_cut_and_is_doubted_once(project, server, counts, recounts):
    server.counts = counts
    assert call(project, 4000) == call(project, 4000) == asks()
    assert forms(server) == ["json_schema", *[None] * recounts, "json_schema"]
    assert facts(project, server).context is None


def test_a_recount_is_in_the_account(project, server):
    server.counts = lambda true: true // 3
    project.settings.values["model.name"] = "small"
    call_model(project, request_of(4000), dict)
    first, second = (tokens_in(request) // 3 for request in server.requests)
    assert project.store.column("SELECT input_tokens FROM model_call") == [first + second]


def test_a_reply_is_kept_if_only_its_round_count_is_in_doubt_and_a_recount_is_refused(project, server):
    call(project, 3000)
    server.uncounted = tokens_in(server.requests[0]) - 4096
    usual, refusal = server.answer, (400, {"error": {"message": "Unsupported parameter: 'max_tokens'."}})
    server.answer = lambda request: refusal if "max_tokens" in request.body else usual(request)
    assert call(project, 3000) == asks() and forms(server)[-1] is None


def test_a_whole_prompt_may_happen_to_have_a_round_count(project, server):
    call(project, 3000)
    server.uncounted = tokens_in(server.requests[0]) - 4096
    assert (call(project, 3000), facts(project, server).context) == (asks(), None)
    assert forms(server)[-1] is None
