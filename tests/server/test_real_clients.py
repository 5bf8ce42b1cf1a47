"""Each real client, configured as docs/agents.md says."""

import sys
from pathlib import Path

from support import sample
from support.lessons import LOCKFILE
from support.mock_model import Reply

PROPOSAL = "Dates are stored in UTC by the billing service."


def add(repo, client, *words):
    (client.home / "bin" / "uptake").symlink_to(Path(sys.executable).with_name("uptake"))
    done = repo.run(client.binary, "mcp", "add", *words)
    assert done.returncode == 0, done.stdout + done.stderr


def test_claude_code_recalls_proposes_and_passes_on_an_answer(repo, claude):
    repo.commit_sample()
    repo.remember(LOCKFILE)
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    repo.configure({"model.backend": "claude", "model.timeout_seconds": 200})
    add(repo, claude, "uptake", "--", "uptake", "mcp")

    def use(tool, **args):
        return Reply(tool=f"mcp__uptake__{tool}", args=args)

    with claude.session(permissions=["--allowedTools=mcp__uptake"]) as send:
        claude.will(
            use("recall", query=LOCKFILE[:30]), use("remember", content=PROPOSAL), use("get_question")
        )
        send("Quiz me")
        for text in (LOCKFILE, sample.QUESTION, "never answer it or hint"):
            assert text in claude.latest()
        assert sample.KEY not in claude.latest()
        [question] = repo.rows("SELECT handle FROM question WHERE lesson IS NULL")
        claude.will(use("answer_question", id=question["handle"], answer=sample.ANSWER))
        send(sample.ANSWER)
        assert sample.KEY in claude.latest() and sample.FEEDBACK in claude.latest()
    assert [each["content"] for each in repo.data("recall", "--status", "proposed")["lessons"]] == [PROPOSAL]


def test_codex_recalls_and_proposes_under_its_sandbox(repo, codex):
    repo.commit_sample()
    repo.remember(LOCKFILE)
    add(repo, codex, "uptake", "--", "uptake", "mcp")
    codex.config.write_text(
        codex.config.read_text().replace('args = ["mcp"]', 'args = ["mcp"]\nrequired = true')
    )
    codex.will(
        *codex.call("mcp__uptake__recall", {"query": LOCKFILE[:30]}),
        *codex.call("mcp__uptake__remember", {"content": PROPOSAL}),
    )
    done = codex.headless("What do we know?")
    assert LOCKFILE in codex.latest(), done.stdout + done.stderr
    assert [each["content"] for each in repo.data("recall", "--status", "proposed")["lessons"]] == [PROPOSAL]


def test_gemini_recalls_and_proposes(repo, gemini):
    repo.commit_sample()
    repo.remember(LOCKFILE)
    add(repo, gemini, "--scope", "user", "uptake", "uptake", "mcp")
    gemini.will(
        Reply(tool="mcp_uptake_recall", args={"query": LOCKFILE[:30], "category": "gotchas", "tags": ["x"]}),
        Reply(tool="mcp_uptake_recall", args={"query": LOCKFILE[:30]}),
        Reply(tool="mcp_uptake_remember", args={"content": PROPOSAL}),
    )
    done = gemini.headless("What do we know?")
    assert LOCKFILE in gemini.latest(), done.stdout + done.stderr
    assert [each["content"] for each in repo.data("recall", "--status", "proposed")["lessons"]] == [PROPOSAL]
