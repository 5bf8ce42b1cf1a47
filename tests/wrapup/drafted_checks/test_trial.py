"""A draft is tried on past sessions and commits."""

import pytest

from support.transcript import Transcript

TOKEN = "ghp_" + "a1B2c3" * 6


@pytest.fixture
def backend():
    return "claude"


@pytest.fixture
def trial(repo, model, begin):
    def tried(check, rule="A rule.", **how):
        repo.remember(rule)
        model.script("checks", {"checks": [{"rule": 1, **check}]})
        [proposal] = repo.data("enforce", "--draft", **how)["proposals"]
        return proposal["trial"]

    return tried


def test_commands_are_counted_and_shown_redacted(session, trial):
    session.command("grep npm README.md").command("ls").command(f"cd web && npm login --token {TOKEN}")
    session.command("npm run '\x1b[2Jbuild'")
    found = trial({"command": ["npm"]})
    assert found["summary"] == "This would have stopped 2 of 4 commands in your sessions."
    assert len(found["commands"]["cases"]) == 2 and not found["flagged"]
    assert TOKEN not in str(found) and "\x1b" not in "".join(found["commands"]["cases"])


def test_the_launcher_that_the_rule_asks_for_is_not_counted(session, trial):
    session.command("uv run ruff check").command("ruff check")
    found = trial({"command": ["ruff check"], "allowed": "uv run ruff check"}, "Lint with `uv run`.")
    assert found["commands"]["cases"] == ["ruff check"]


def test_what_people_do_all_the_time_is_flagged(repo, session, trial):
    for _ in range(6):
        session.command("git status").command("ls")
    assert trial({"command": ["git status"]})["flagged"]
    assert "ordinary work" in repo.uptake("enforce", "--draft").stdout


def test_a_step_counts_only_if_it_passed_since_the_last_edit(session, trial):
    session.command("make lint").command("git commit -m ready")
    session.edit("src/parser.py").command("git commit -m edited")
    session.command("make lint", "error", failed=True).command("git commit -m failed")
    cases = trial({"before": "git commit", "run": "make lint"})["commands"]["cases"]
    assert cases == ["git commit -m failed", "git commit -m edited"]


def test_a_path_is_tried_on_edits_and_commits(repo, session, trial):
    session.edit("generated/api.py").edit("src/parser.py").command("echo x > generated/b.py")
    repo.commit({"generated/api.py": "1\n"}, "Regenerate")
    repo.commit({"src/parser.py": "2\n"})
    found = trial({"path": "generated/"})
    assert found["summary"] == (
        "This would have stopped 2 of 3 commands and edits in your sessions, and 1 of the last 2 commits."
    )
    assert found["commits"]["cases"][0].endswith(" generated/api.py: Regenerate")


def test_text_counts_only_in_the_commit_that_added_it(repo, trial):
    repo.commit({"a b.py": "++ x\nbreakpoint()\n"}, "Debug")
    repo.commit({"a b.py": "++ x\nif x: breakpoint()\n", "notes.md": "breakpoint()\n"})
    repo.git("mv", "a b.py", "c.py")
    repo.commit()
    commits = trial({"adds": ["breakpoint("], "in": "*.py"})["commits"]
    assert (commits["tried"], commits["stopped"]) == (3, 1) and commits["cases"][0].endswith(" a b.py: Debug")


@pytest.mark.parametrize(("env", "cases"), [({}, ["npm ci"]), ({"CLAUDECODE": "1"}, [])])
def test_a_session_from_before_uptake_is_counted_and_never_quoted_to_an_agent(repo, home, trial, env, cases):
    path = home / ".claude" / "projects" / "earlier" / "old.jsonl"
    path.parent.mkdir(parents=True)
    Transcript(path, "old", repo.root).person("Install it.").command("npm ci")
    assert trial({"command": ["npm"]}, env=env)["commands"] == {"tried": 1, "stopped": 1, "cases": cases}
