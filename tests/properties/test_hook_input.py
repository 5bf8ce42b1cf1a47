import io
import json
import sys
from contextlib import redirect_stdout

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.fuzzing import UNSTORABLE, damaged, mutated, samples, text_of
from uptake.agents import codex, gemini
from uptake.core import spawn_worker
from uptake.core.clients import CLIENTS
from uptake.hooks.run import run

SAID = text_of("/uptake:answer ", "$uptake-skip", "/uptake:pause ", "lockfile", "1h", *UNSTORABLE, size=4)
KEYS = {"copilot": {"type", "message", "additionalContext"}}


@pytest.fixture
def hook(repo, monkeypatch):
    """Runs a hook in this process, and gives the keys of what it printed."""
    repo.commit({"app.py": "def add(a, b):\n    return a + b\n"})
    repo.init("--backend", "builtin")
    repo.remember("npm install corrupts the lockfile.", "--file", "app.py")
    repo.settle()
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("COPILOT_CLI", "1")
    monkeypatch.setenv("COPILOT_PROJECT_DIR", str(repo.root))
    monkeypatch.setattr(spawn_worker, "wake", lambda repo: None)

    def fire(agent, data):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        with redirect_stdout(io.StringIO()) as output:
            run([agent])
        return {name for line in output.getvalue().splitlines() for name in json.loads(line)}

    return fire


def payloads(agent, repo):
    moved = json.dumps(samples(f"{agent}-hooks")).replace("/home/dev", "/repo/.git")
    return json.loads(moved.replace('"/repo', json.dumps(str(repo.root))[:-1]))


@pytest.mark.parametrize("agent", CLIENTS)
def test_an_event_is_handled_or_logged_as_bad_input(repo, hook, agent):
    real = payloads(agent, repo)
    encoded = mutated(real, SAID).map(lambda payload: json.dumps(payload).encode())
    broken = damaged(json.dumps(real[0]).encode(), st.binary(max_size=4))
    log = repo.private / "logs" / "events.jsonl"

    @given(st.lists(encoded, min_size=1, max_size=2), broken)
    def check(events, garbage):
        log.write_text("")
        for data in [*events, garbage]:
            assert hook(agent, data) <= KEYS.get(agent, {"systemMessage", "hookSpecificOutput"})
        for entry in repo.log("hook"):
            assert entry.get("outcome", "ok") in ("ok", "bad_input"), entry["detail"]

    check()
    log.write_text("")
    for payload in real:
        hook(agent, json.dumps(payload).encode())
    assert {entry.get("outcome", "ok") for entry in repo.log("hook")} == {"ok"}


@pytest.mark.parametrize(
    "fields",
    [
        {"cwd": "a\0b"},
        {"cwd": "\ud83d"},
        {"agent_id": "\ud83d"},
        {"duration_ms": float("nan")},
        {"tool_input": {"file_path": "a\0b"}},
        {"tool_input": {"file_path": "\ud83d/a"}},
    ],
    ids=ascii,
)
def test_a_value_that_no_path_or_store_can_hold_is_no_crash(repo, hook, fields):
    edit = next(each for each in payloads("claude", repo) if each.get("tool_name") == "Edit")
    hook("claude", json.dumps(edit | fields).encode())
    assert repo.log("hook")[-1].get("outcome", "ok") in ("ok", "bad_input")


@given(text_of("</uptake-command>", "<uptake-command ", ">\n", " output"), st.booleans())
def test_what_is_typed_after_a_gemini_command_comes_back_whole(words, with_output):
    assert gemini.command_in(gemini.marked("answer", words, with_output)) == ("answer", words, with_output)


@given(
    st.lists(st.tuples(st.sampled_from("+- "), text_of("*** Add File: b", "*** Move to: c", "@@", size=3)))
)
def test_the_lines_of_a_codex_patch_never_pass_for_its_headers(lines):
    lines = [(sign, text.replace("\n", "")) for sign, text in lines]
    patch = "\n".join(["*** Begin Patch", "*** Update File: a", *map("".join, lines), "*** End Patch"])
    assert codex.patched(patch) == {"a": [text for sign, text in lines if sign != " "]}
