"""A worktree that the hooks do not reach is never passed over in silence."""

import pytest


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_a_first_worktree_is_named_until_init_has_run_again(repo, agent):
    repo.commit_sample()
    repo.init("--agent", agent, "--backend=builtin")
    side = repo.worktree()
    assert "Run `uptake init` again" in side.uptake("status").stderr
    side.init()
    assert side.json("status")["warnings"] == []
    assert "linked worktree" not in repo.uptake("doctor").stdout
