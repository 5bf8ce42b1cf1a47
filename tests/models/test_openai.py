"""The `openai` back end, through the real SDK, against scripted servers on loopback."""

import asyncio
import csv
import json
import socket
import sys
import threading
import time
from contextlib import ExitStack

import pytest

from support import sample
from support.conversation import Conversation
from support.mock_model import MockModel, Reply, _Handler
from support.replies import asks, grades
from uptake.core.options import OPTIONS, PURPOSES
from uptake.core.settings import Settings
from uptake.install.disclosure import what_is_sent
from uptake.models.backend import ModelError, Request, Usage, model_for
from uptake.models.endpoint import named_server
from uptake.models.openai import OpenAI
from uptake.project import Project
from uptake.store import calls

SCHEMA = {"type": "object", "properties": {"ask": {"type": "boolean", "description": "False to decline."}}}
REQUEST = Request("selection", "A role.", "A prompt about café.", SCHEMA)
KEY = "plain-words-of-a-dummy"


class Handler(_Handler):
    def do_GET(self):
        found = self.path == "/v1/models" and self.server.models is not None
        listed = [
            {"id": name, "owned_by": "llamacpp" if ".gguf" in name else "library"}
            for name in self.server.models or []
        ] or None
        self._send(200 if found else 404, {"data": listed} if found else {})

    def _send(self, status, payload):
        if self.server.instead:
            self.server.instead(self)
        else:
            super()._send(status, payload)

    def raw(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def serve():
    """Starts servers. One lists its `models`, and lets `instead(handler)` write the reply."""

    def script(request):
        return Reply(structured=grades() if "is_answer" in request.properties else asks())

    with ExitStack() as stack:

        def start():
            server = stack.enter_context(MockModel(script))
            server.RequestHandlerClass, server.models, server.instead = Handler, ["small:latest"], None
            return server

        yield start


@pytest.fixture
def server(serve):
    return serve()


def settings(url="", **more):
    chosen = {f"model.{key}": value for key, value in (more | {"base_url": url}).items()}
    return Settings(values={key: o.default for key, o in OPTIONS.items()} | chosen, origins={}, problems=[])


def call(url, model="small", timeout=60, **more):
    return OpenAI(settings(url, **more)).call(REQUEST, model, timeout)


def failure(*args, **more):
    with pytest.raises(ModelError) as caught:
        call(*args, **more)
    return caught.value


def completion(content, finish_reason="stop", **more):
    body = {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}], **more}
    return json.dumps(body).encode()


def test_a_question_is_chosen_and_graded_with_a_model_for_each(repo, server, monkeypatch):
    monkeypatch.setenv("LOCAL_KEY", KEY)
    repo.commit_sample()
    repo.init("--agent=claude", "--backend=openai")
    repo.data("config", "set", "model.names.grading", "large")
    repo.configure({"model.base_url": server.url, "model.name": "small", "model.key_variable": "LOCAL_KEY"})
    chat = Conversation(repo)
    chat.start()
    assert sample.QUESTION in chat.turn().person
    chat.prompt(sample.ANSWER)
    repo.settle()
    assert sample.FEEDBACK in chat.finish().person
    assert [request.body["model"] for request in server.requests] == ["small", "large"]
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    repo.settle()
    assert not any(KEY.encode() in path.read_bytes() for path in repo.private.rglob("*") if path.is_file())
    model = repo.data("metrics")["model"]
    assert (model["input_tokens"], model["cost_usd"], model["calls_with_unknown_cost"]) == (200, None, 2)


def test_the_schema_constrains_the_reply_and_is_shown_to_the_model(server):
    response = call(server.url)
    assert (response.data, response.usage) == (asks(), Usage("small", 100, 10))
    [request] = server.requests
    system, user = request.body["messages"]
    closed = SCHEMA | {"required": ["ask"], "additionalProperties": False}
    assert request.body["response_format"]["json_schema"] == {
        "name": "selection",
        "strict": True,
        "schema": closed,
    }
    assert system["content"].startswith(REQUEST.role) and "False to decline." in system["content"]
    assert user["content"] == REQUEST.prompt


@pytest.mark.parametrize("wrapping", ["```json\n%s\n```\n", "<think>Is it {this}?</think>\n\n%s"])
def test_a_server_that_ignores_the_schema_is_understood(server, wrapping):
    usage = {"prompt_tokens": 100, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 40}}
    server.instead = lambda to: to.raw(completion(wrapping % '{"key": "```"}', usage=usage))
    response = call(server.url)
    assert (response.data, response.usage) == ({"key": "```"}, Usage(None, 60, 5, 40))


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Reply(f"Bad key {KEY}", status=401), "logged_out"),
        (Reply("Slow down", status=429), "rate_limited"),
        (Reply("Loading model", status=503), "rate_limited"),
        (Reply("model 'small' not found", status=404), "not_installed"),
        (Reply("The request exceeds the context size", status=400), "too_long"),
        (Reply(f"Crashed on {KEY}", status=500), "failed"),
        (Reply("No.", refusal=True), "refused"),
        (Reply("Just prose."), "bad_reply"),
        (Reply(""), "bad_reply"),
        (Reply("[" * 100_000), "bad_reply"),
    ],
)
def test_each_failure_has_its_cause_and_is_not_retried(server, monkeypatch, reply, code):
    monkeypatch.setenv("LOCAL_KEY", KEY)
    server.script = lambda _: reply
    error = failure(server.url, key_variable="LOCAL_KEY")
    assert (error.code, len(server.requests)) == (code, 1)
    assert KEY not in str(error)


@pytest.mark.parametrize(
    ("body", "headers", "said"),
    [
        (b"<html>A chat page</html>", {}, "does not reply as"),
        (b'{"choices": []}', {}, "form asked for"),
        (completion('{"ask": tr', "length"), {}, "cut off"),
        (b"{", {"Content-Length": 99}, "broke"),
        (b" " * 4_000_001, {}, "over 4,000,000 bytes"),
    ],
    ids=range(5),
)
def test_an_odd_reply_is_named(server, body, headers, said):
    server.instead = lambda to: to.raw(body, **headers)
    assert said in failure(server.url).message


def test_a_server_that_is_not_running_costs_no_call(repo):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        repo.commit_sample()
        repo.configure({"model.backend": "openai", "model.base_url": url})
        repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
        assert "Start the server" in repo.json("quiz")["warnings"][0]
    assert repo.rows("SELECT outcome, charged FROM model_call") == [
        {"outcome": "not_installed", "charged": 0}
    ]


def test_the_deadline_holds_against_a_server_that_trickles_and_hangs_up_on_it(server):
    hung_up = threading.Event()

    def trickle(to):
        to.raw(b"", **{"Content-Length": 10_000})
        try:
            for _ in range(1000):
                to.wfile.write(b" ")
                time.sleep(0.02)
        except ConnectionError:
            hung_up.set()

    call(server.url)  # the SDK loads most of itself on first use
    server.instead = trickle
    assert failure(server.url, timeout=1).code == "timeout"
    assert hung_up.wait(10)


def test_a_caller_may_have_its_own_event_loop(server):
    async def caller():
        return call(server.url).data

    assert asyncio.run(caller()) == asks()


def test_neither_a_proxy_nor_a_redirect_takes_the_text_elsewhere(server, serve, monkeypatch):
    other = serve()
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, other.url)
    assert call(server.url).data == asks()
    server.instead = lambda to: to.raw(b"", 307, Location=f"{other.url}/v1/chat/completions")
    assert "redirects" in failure(server.url).message
    assert other.requests == []


def test_openai_credentials_go_only_to_the_server_that_they_are_for(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    call(server.url)
    call("")
    configured, paired = (request.headers for request in server.requests)
    assert "authorization" not in configured and KEY not in str(configured)
    assert (paired["authorization"], paired["x-gateway"]) == (f"Bearer {KEY}", KEY)
    assert named_server(settings("https://API.openai.com")).key() == KEY
    assert named_server(settings("https://api.openai.com.example/v1")).key() == ""


@pytest.mark.parametrize(("value", "said"), [("", "is not set"), ("“quoted”", "characters")])
def test_a_missing_or_mangled_key_is_named_before_anything_is_sent(server, monkeypatch, value, said):
    monkeypatch.setenv("LOCAL_KEY", value)
    error = failure(server.url, key_variable="LOCAL_KEY")
    assert error.code == "logged_out" and "LOCAL_KEY" in error.message and said in error.message
    assert server.requests == []


@pytest.mark.parametrize(
    ("typed", "url", "is_local"),
    [
        ("http://localhost:11434", "http://localhost:11434/v1", True),
        (" HTTP://LocalHost:8080/v1/ ", "http://localhost:8080/v1", True),
        ("http://[::1]:8080/v1/chat/completions", "http://[::1]:8080/v1", True),
        ("https://localhost.example/api/v2", "https://localhost.example/api/v2", False),
    ],
)
def test_an_address_as_people_type_it(typed, url, is_local):
    assert OPTIONS["model.base_url"].fault(typed) is None
    server = named_server(settings(typed))
    assert (server.url, server.is_local) == (url, is_local)


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (("model.base_url", "localhost:11434"), "http://"),
        (("model.base_url", f"https://me:{KEY}@models.example/v1"), "no password"),
        (("model.key_variable", KEY), "not the key itself"),
        (("model.base_url", "https://models.example/v1", "--scope=project"), "git pull"),
        (("model.key_variable", "AWS_SECRET_ACCESS_KEY", "--scope=project"), "git pull"),
    ],
)
def test_settings_hold_no_key_and_cannot_arrive_by_git(repo, args, said):
    message = repo.json("config", "set", *args)["error"]["message"]
    assert said in message and KEY not in message


def test_init_and_doctor_lead_from_no_server_to_a_working_one(repo, server, monkeypatch):
    def check():
        [model] = [c for c in repo.json("doctor")["data"]["checks"] if c["name"] == "model"]
        return model["status"], f"{model['detail']} {model['fix']}"

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    sends = repo.init("--backend=openai")["sends"]
    assert sends.startswith("Nothing is sent yet.") and "uptake config set model.base_url" in sends
    server.models = ["small:latest", "large"]
    repo.configure({"model.base_url": server.url})
    status, said = check()
    assert status == "fault" and "small:latest, large" in said and "config set model.name" in said
    repo.configure({"model.name": "small", "model.names.wrap_up": "large"})
    where = f"the server at {server.url}/v1, on this machine"
    assert check() == ("ok", f"Text goes to small, large on {where}. ")
    assert f"{where} (model small, model large)" in repo.init()["sends"]
    assert server.requests == []


def test_a_server_with_one_model_needs_no_name(server):
    assert call(server.url, "").usage.model == "small:latest"
    server.models = ["small.gguf"]
    assert "goes to small.gguf" in OpenAI(settings(server.url, name="other")).check_login()


@pytest.mark.parametrize(
    ("models", "said"), [([], "ollama pull"), (["a"], "has no model other"), (None, "ends in /v1")]
)
def test_the_check_finds_a_missing_model(server, models, said):
    server.models = models
    with pytest.raises(ModelError, match=said):
        OpenAI(settings(server.url, name="other")).check_login()


def test_a_missing_extra_is_named_in_one_line(repo, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    error = failure(server.url)
    assert error.code == "not_installed" and ".[openai]" in str(error) and "\n" not in str(error)
    repo.configure({"model.backend": "openai"})
    with Project.at(repo.root) as project:
        what_is_sent(project)
        assert project.warnings == [str(error)]


def test_each_purpose_has_its_setting():
    chosen = settings(name="usual", **{f"names.{purpose}": f" {purpose} " for purpose in PURPOSES})
    assert [model_for(chosen, name) for name in ("grading", "wrap-up")] == ["grading", "wrap_up"]
    assert model_for(settings(name="usual"), "grading") == "usual"


def test_an_unknown_cost_is_never_shown_as_zero(repo):
    def spend(**fields):
        with Project.at(repo.root) as project:
            calls.complete(
                project.store, calls.charge(project.store, "grading", "", None, time.time()), fields
            )
        return next(line for line in repo.uptake("metrics").stdout.splitlines() if " cost " in line).split()[
            1:
        ]

    assert spend(cost_usd=None) == ["unknown"]
    assert spend(cost_usd=0.0, charged=False) == ["unknown"]
    assert " ".join(spend(cost_usd=0.25)) == "$0.2500 or more; unknown for 1 call"
    rows = csv.DictReader(repo.uptake("export", "--to=csv", "--table=calls").stdout.splitlines())
    assert [row["cost_usd"] for row in rows] == ["", "0.0", "0.25"]
