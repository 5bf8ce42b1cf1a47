"""A home folder that is itself a repository, where a client's project settings are the user's too."""

import pytest

from uptake.install.hook_commands import MARK

FILES = {"codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}


@pytest.mark.parametrize("agent", FILES)
def test_its_hooks_serve_it_alone_and_go_with_uninstall(make_repo, monkeypatch, agent):
    dotfiles, other = make_repo("dotfiles"), make_repo("other")
    other.commit_sample()
    other.worktree()  # so that its hooks go into the user's file
    monkeypatch.setenv("HOME", str(dotfiles.root))
    monkeypatch.setenv("USERPROFILE", str(dotfiles.root))
    other.init(f"--agent={agent}", "--backend=builtin")
    theirs = dotfiles.read(FILES[agent])

    dotfiles.init(f"--agent={agent}", "--backend=builtin")
    both = dotfiles.read(FILES[agent])
    assert both.count(MARK) == both.count("--only") == 2 * theirs.count(MARK)
    assert dotfiles.init()["changed"] == []

    dotfiles.data("uninstall")
    assert dotfiles.read(FILES[agent]) == theirs
    assert other.init()["changed"] == []

    other.data("uninstall")
    dotfiles.init(f"--agent={agent}")
    assert FILES[agent] not in dotfiles.git("status", "--porcelain", "-uall")
    dotfiles.data("uninstall")
    assert not [path for path in (dotfiles.root / f".{agent}").rglob("*") if path.is_file()]
