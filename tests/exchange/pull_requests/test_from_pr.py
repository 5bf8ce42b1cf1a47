import json
import sys
from pathlib import Path

import pytest
import yaml

from support.lessons import every_byte

WORKFLOW = Path(__file__).parents[3] / "examples" / "github-actions" / "lessons.yml"
FACT = "A retry without an idempotency key buys the label twice"
BODY = f"## Checklist\r\n- [x] Tests added\r\n- [ ] Screenshots attached\r\n\r\n## Why\r\n- {FACT}"
URL = "https://example.com/example/parcel/pull/42"


def event(**fields):
    request = {
        "number": 42,
        "title": "Retry carrier timeouts",
        "merged": True,
        "merged_at": "2026-03-10T09:30:00Z",
        "html_url": URL,
        "labels": [{"name": "Bug Fix"}, {"name": "Pinned"}],
        "body": BODY,
    }
    return json.dumps({"action": "closed", "pull_request": request | fields})


def take(repo, text, *args):
    return repo.data("from-pr", "--event", "-", *args, stdin=text)


def test_a_merged_pull_request_becomes_lessons_that_name_it(repo):
    assert [each["content"] for each in take(repo, event(), "--dry-run")["lessons"]] == [FACT]
    assert repo.recall() == []
    [added] = take(repo, event())["lessons"]
    lesson = repo.data("show", added["id"])["lesson"]
    assert (lesson["content"], lesson["status"], lesson["tags"]) == (FACT, "active", ["bug-fix"])
    assert (lesson["source"], lesson["created_at"]) == ("pull request", "2026-03-10T09:30:00Z")
    assert lesson["context"] == "Pull request #42: Retry carrier timeouts"
    assert [each["text"] for each in lesson["evidence"]] == [URL]


def test_a_rerun_adds_nothing_and_brings_nothing_back(repo):
    [added] = take(repo, event())["lessons"]
    assert take(repo, event())["skipped"] == [{"where": "line 6", "reason": "It is already known."}]
    repo.data("forget", added["id"], "--purge")
    assert take(repo, event())["lessons"] == take(repo, event(), "--dry-run")["lessons"] == []


def test_one_that_is_not_merged_adds_nothing_and_says_so(repo):
    done = repo.uptake("from-pr", "--event", "-", stdin=event(merged=False, merged_at=None))
    assert (done.returncode, done.stdout) == (0, "Nothing was added: pull request #42 is not merged.\n")
    assert repo.recall() == []


def test_secrets_are_not_kept_and_its_text_is_no_command(repo):
    secret = "ghp_" + "Zx81Qw7LmN4pRt6Vb2Ys9KdE3fGh5JcU0aWo"
    body = f"LEARNING: ::error::Use {secret} \x1b[2J here. ##[error]x\n\nLEARNING: {'long ' * 5000}"
    said = repo.uptake("from-pr", "--event", "-", stdin=event(body=body, title=secret)).stdout
    assert "Added 1 lesson" in said and "longer than the limit" in said
    assert "\x1b" not in said and "##[" not in said and "\n::" not in said
    assert secret.lower() not in every_byte(repo.private)


def test_the_repositorys_template_is_left_out(repo):
    repo.write(".github/PULL_REQUEST_TEMPLATE/bug.md", BODY)
    assert take(repo, event())["skipped"][0]["reason"] == "It is the template's own text."


@pytest.mark.parametrize(
    "data",
    [
        event().encode("utf-8-sig"),
        event().encode("utf-16"),
        json.dumps(json.loads(event(merged=None, labels=None))["pull_request"]).encode(),
    ],
    ids=["bom", "utf-16", "from the API"],
)
def test_other_forms_of_the_event(repo, data):
    env = {"GITHUB_EVENT_PATH": str(repo.write("event.json", data))}
    assert [each["content"] for each in repo.data("from-pr", env=env)["lessons"]] == [FACT]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (event()[:-9], "bad_input"),
        ("[]", "bad_input"),
        ('{"ref": "refs/heads/main"}', "bad_input"),
        (event(body=7), "bad_input"),
        (event(body="x" * 300_000), "too_large"),
    ],
    ids=["torn", "list", "push", "wrong type", "large"],
)
def test_refusals(repo, text, code):
    assert repo.json("from-pr", "--event", "-", stdin=text)["error"]["code"] == code


def test_an_empty_description(repo):
    assert take(repo, event(body=None))["imported"]["lessons"] == 0


def test_the_example_workflow_keeps_the_text_out_of_its_scripts_and_runs(repo, home):
    workflow = yaml.safe_load(WORKFLOW.read_text())
    [job] = workflow["jobs"].values()
    assert workflow[True] == "push"  # YAML reads `on` so
    assert (workflow["permissions"], set(job["permissions"].values())) == ({}, {"read"})
    scripts = [step["run"] for step in job["steps"] if "run" in step]
    assert "${{" not in "".join(scripts)

    first = json.loads(event(title="$(touch owned)"))["pull_request"]
    second = first | {"number": 43, "body": "LEARNING: Labels expire after a day."}
    still_open = first | {"number": 44, "merged": False, "merged_at": None}
    answers = {
        "commits/a/pulls": [first],
        "commits/b/pulls": [first, still_open],
        "commits/c/pulls": [second],
        "commits/d/pulls": [],
        "pulls/42": first,
        "pulls/43": second,
    }
    for route, answer in answers.items():
        repo.write(f"github/repos/example/parcel/{route}", json.dumps(answer))
    for name, script in {"gh": 'cat "github/$2"', "uptake": f'"{sys.executable}" -I -m uptake "$@"'}.items():
        (home / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (home / "bin" / name).chmod(0o755)

    def run(script, commits):
        push = repo.write("push.json", json.dumps({"commits": [{"id": id} for id in commits]}))
        env = {"GITHUB_EVENT_PATH": str(push), "GITHUB_REPOSITORY": "example/parcel"}
        return repo.run("bash", "-eo", "pipefail", "-c", script, env=env).returncode

    _, read, publish = scripts  # the first installs it
    assert run(read, "d") == 0 and repo.recall() == []
    assert run(read, ["unanswered", "d"]) != 0
    assert run(read, "abcd") == run(publish, "abcd") == 0
    assert len(repo.recall()) == 2 and not (repo.root / "owned").exists()
