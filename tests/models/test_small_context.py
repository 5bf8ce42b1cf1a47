"""Each kind of request, made to fit Ollama's usual context of 4,096 tokens."""

import re
import time

import pytest

from support import sample
from support.model_servers import StandIn, long_module, tokens_in
from support.replies import asks, grades
from uptake.lessons.search import cues
from uptake.models.backend import ModelError, Request, object_of
from uptake.models.fitting import call_fitted
from uptake.project import Project
from uptake.store import lessons, signals, state
from uptake.store.signals import Reading, Signal
from uptake.wrapup import by_model as wrapping
from uptake.wrapup.drafted_checks import by_model as drafting
from uptake.wrapup.signals import by_model as capturing

CONTEXT = 4096
FROM_A_CUT_PROMPT = "What did the model make up?"
PROSE = "We talked this over, and agreed that the tests run before each commit of the parser. "


def script(request):
    if request is None:
        return asks(FROM_A_CUT_PROMPT, path="steps.py", symbol="step_0")
    question = asks(path="steps.py", symbol="step_0", concern="", need=[], line=0)
    lists = {name: [] for name in ("signals", "proposals", "checks", "lessons")}
    return question | grades() | lists | {"picks": [1, 2], "stops": [question | {"why": "It is long."}]}


@pytest.fixture
def server(repo):
    with StandIn(script) as server:
        server.context, server.keeps, server.reports = CONTEXT, CONTEXT // 2 + 2, True
        server.writes = 450
        repo.commit_sample()
        repo.configure({"model.backend": "openai", "model.base_url": server.url, "model.name": "small"})
        yield server


@pytest.fixture
def project(repo, server):
    with Project.at(repo.root) as project:
        yield project


def prompts(server):
    """Those that were read whole. Each left room for a reply."""
    assert all(tokens_in(request) < 0.9 * server.context for request in server.answered)
    return [request.body["messages"][1]["content"] for request in server.answered]


@pytest.mark.parametrize(
    "too_long", [None, (400, "The maximum context length is {context} tokens."), (413, "Too large")]
)
def test_a_question_comes_from_a_request_that_fits_and_a_dry_run_shows_it(repo, server, too_long):
    server.too_long, server.reports = too_long, too_long is None
    repo.write("steps.py", long_module())
    result = repo.json("quiz")
    assert sample.QUESTION in str(result["data"]) and FROM_A_CUT_PROMPT not in str(result)
    [prompt] = prompts(server)
    assert "symbol: step_0" in prompt and prompt.endswith("with them.")

    repo.commit()
    repo.write("steps.py", long_module().replace("limit *", "limit +"))
    shown, before = repo.data("quiz", "--dry-run")["request"], len(server.requests)
    repo.json("quiz")
    sent = server.requests[before]
    assert sent in server.answered
    assert [message["content"] for message in sent.body["messages"]] == [shown["role"], shown["prompt"]]
    assert sent.body["response_format"]["json_schema"]["schema"] == shown["schema"]


def test_a_reply_that_runs_out_of_context_is_given_more_room(repo, server):
    server.context, server.writes = 8192, 3000
    server.too_long = 400, "The maximum context length is {context} tokens."
    repo.write("steps.py", long_module())
    assert sample.QUESTION in str(repo.data("quiz"))


def test_a_walk_fits_and_grading_keeps_the_answer_whole(repo, server):
    server.pages["/api/ps"] = {"models": [{"name": "small:latest", "context_length": CONTEXT}]}
    repo.git("switch", "-qc", "work")
    repo.commit({"steps.py": long_module(250)}, PROSE * 40)
    repo.json("quiz", "HEAD")
    stops = repo.data("walk", "HEAD~1..HEAD")["stops"]
    assert "# The outline" in prompts(server)[1] and len(server.requests) == 3
    answer = PROSE * 45 + "So it is False."
    repo.data("answer", next(stop["question"] for stop in stops if stop["question"]), answer)
    repo.settle()
    prompt = prompts(server)[-1]
    assert answer in prompt and sample.KEY in prompt and "if total > 0" in prompt and "…" in prompt


def test_a_first_walk_turns_to_the_outline_once_the_context_proves_small(repo, server):
    repo.commit({"steps.py": long_module(12)})
    assert repo.data("walk", "HEAD~1..HEAD")["stops"]
    assert ["# The outline" in prompt for prompt in prompts(server)] == [False, True, False]


def test_every_line_of_a_session_is_read_in_parts(project, server):
    rows = [[kind, n, f"mark{n}x {PROSE * 4}"] for n, kind in enumerate(["prompt", "reply"] * 30)]
    rows[20][2] += PROSE * 220
    with project.store.writing():
        signals.save_reading(project.store, Reading(path="log", session="s", memory={}, excerpt=rows))
    capturing.notice(project, "s", background=False)
    assert re.findall(r"mark(\d+)x", "".join(prompts(server))) == [str(n) for n in range(60)]
    assert capturing.unread(project, "s") == []


def test_every_signal_is_wrapped_up(project, server):
    said = [f"mark{n}x {PROSE * 5}" for n in range(20)]
    given = [
        Signal(handle=f"s{n}", at=n, kind="correction", source="person", text=text, quote=text, detail={})
        for n, text in enumerate(said)
    ]
    wrapping.candidates(project, given, [])
    assert re.findall(r"mark(\d+)x", "".join(prompts(server))) == [str(n) for n in range(20)]


def test_lessons_that_did_not_fit_are_not_taken_as_read(repo, project, server):
    repo.configure({"model.backend": "builtin"})
    repo.load([f"mark{n}x {PROSE * 12}" for n in range(15)])
    repo.settle()
    rules = lessons.unprepared(project.store, 99)
    project.settings.values["model.backend"] = "openai"
    drafting.drafts(project, rules, None)
    assert len(re.findall(r"mark\d+x", "".join(prompts(server)))) == 15
    cues.prepare(project, time.time(), background=False)
    sent = prompts(server)[-1].count("## id:")
    assert 0 < sent < 15 and len(lessons.unprepared(project.store, 99)) == 15 - sent


def test_too_small_a_context_is_said_once_and_a_larger_one_is_noticed(project, server):
    def ask():
        def build(size):
            return Request("selection", "A role.", PROSE * 100 * size, object_of(ask={"type": "boolean"}))

        return call_fitted(project, build, [1, 2], lambda data, _: data, background=True)[1]

    server.context, server.keeps = 1024, 1024
    for _ in range(3):
        with pytest.raises(ModelError, match="1,024 tokens, is too small"):
            ask()
    [notice] = state.take_notices(project.store, "s", time.time())
    assert "OLLAMA_CONTEXT_LENGTH" in notice and len(server.requests) == 1
    server.context = server.pages["/api/ps"]["models"][0]["context_length"] = 32768
    assert [ask(), ask()] == [1, 2]
