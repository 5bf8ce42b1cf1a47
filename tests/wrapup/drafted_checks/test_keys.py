"""At a terminal, one key decides each draft."""

import termios

from support.checks import refuses
from support.processes import wait_until
from support.pseudo_terminal import terminal


def press(screen, key, after):
    """A key that comes before the program reads single keys would be thrown away."""
    screen.wait_for(after)
    wait_until(lambda: not termios.tcgetattr(screen.descriptor)[3] & termios.ICANON, "a key to be wanted")
    screen.reply(after, key)


def test_drafts_are_approved_rejected_and_left(repo):
    repo.commit({"AGENTS.md": "- Never run `npm`.\n- Never run `yarn`.\n- Never run `bun`.\n"})
    repo.init("--backend=builtin")
    with terminal(repo, "enforce", "--draft") as screen:
        for key, program in zip("arl", ("npm", "yarn", "bun"), strict=True):
            press(screen, key, f"refuses running `{program}`")
    assert refuses(repo) and not refuses(repo, "yarn") and not refuses(repo, "bun")
    assert [each["check"]["command"] for each in repo.data("enforce", "--draft")["proposals"]] == ["bun"]


def test_a_reworded_proposal_gets_a_new_draft_and_can_be_kept_without_it(repo, session, monkeypatch):
    monkeypatch.setenv("VISUAL", "sed -i.old s/npm/yarn/")
    session.corrected("No, never run `npm` here.")
    with terminal(repo, "wrap-up") as screen:
        press(screen, "e", "refuses running `npm`")
        press(screen, "w", "refuses running `yarn`")
        press(screen, "n", "nothing else?")
    assert "yarn" in repo.read("CLAUDE.md") and not refuses(repo, "yarn")
