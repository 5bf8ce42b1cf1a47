"""The review, as a person types it."""

import os
import pty
import select
import subprocess
import sys
import termios
from contextlib import suppress

import pytest

from support.processes import PATIENCE, wait_until

RULE = "No, never push to main."
LINE = "To (code"  # the one prompt that takes a line


def typing(repo, *keys, env=None):
    """Each key is pressed when the program waits for it. A pair is a prompt and the line that answers it."""
    ours, theirs = pty.openpty()
    argv, screen = [sys.executable, "-I", "-m", "uptake", "wrap-up"], bytearray()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)

    def waits(since, prompt):
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 4096))
        takes_a_key = not termios.tcgetattr(theirs)[3] & termios.ICANON
        return prompt.encode() in screen[since:] and takes_a_key != (prompt == LINE)

    with subprocess.Popen(argv, cwd=repo.root, env=os.environ | (env or {}), **streams) as process:
        try:
            seen = 0
            for key in keys:
                prompt, typed = key if isinstance(key, tuple) else ("]", key)
                wait_until(lambda seen=seen, prompt=prompt: waits(seen, prompt), f"the prompt for {key!r}")
                seen = len(screen)
                os.write(ours, typed.encode())
            assert process.wait(PATIENCE) == 0, screen
        finally:
            process.kill()
            os.close(theirs)
            with suppress(OSError):  # Linux says so when the other end closes
                while chunk := os.read(ours, 4096):
                    screen += chunk
            os.close(ours)
    return screen.decode()


def test_triage_then_edit_move_approve_reject_and_quit(repo, begin):
    for age, text in ((900, "keep secrets in the vault"), (800, "sort the imports"), (700, "pin the images")):
        begin(age).corrected(f"No, always {text}.")
    begin(60).corrected(RULE, "No, never mock the database.", "No, never log tokens.")
    editor = repo.write(
        "../editor", '#!/bin/sh\necho "Pin images by digest." > "$1"\ntouch -t 203001010000 "$1"\n'
    )
    editor.chmod(0o755)
    triage, first = ("i", "\r", "D"), ("e", "m", (LINE, "store\n"), "a")
    screen = typing(repo, *triage, *first, "a", "r", "q", "\r", env={"EDITOR": str(editor)})
    assert "Discarded 1 note." in screen and "1 proposal left" in screen
    kept = [lesson["content"] for lesson in repo.data("recall")["lessons"]]
    assert sorted(kept) == ["Never push to main.", "Pin images by digest."]
    assert "Never push to main." in repo.read("CLAUDE.md") and "digest" not in repo.read("CLAUDE.md")
    waiting = repo.data("status")["wrap_up"]
    assert (waiting["signals"], waiting["proposals"]) == (1, 1)
    assert repo.git("status", "--short").strip() == "M CLAUDE.md", "Enter commits nothing"


def test_the_commit_holds_only_what_the_review_wrote(repo, session):
    repo.write("src/parser.py", "FIELDS = 4\n")
    repo.git("add", "src/parser.py")
    repo.write("notes.txt", "mine\n")
    before = repo.git("status", "--short")
    session.corrected(RULE, "No, always sort the imports in src/parser.py by hand.")
    assert "Committed 2 files." in typing(repo, "a", "a", "y")
    rule, instructions = repo.git("show", "--name-only", "--format=").split()
    assert rule.startswith(".claude/rules/") and instructions == "CLAUDE.md"
    assert repo.git("status", "--short") == before


def test_a_file_with_the_persons_own_changes_is_not_offered(repo, session):
    repo.write("CLAUDE.md", "# Notes\n\nHalf a thought\n")
    session.corrected(RULE)
    screen = typing(repo, "a")
    assert "Yours to commit" in screen and "Commit CLAUDE.md" not in screen


@pytest.mark.parametrize("rule", [RULE, "No, always sort the imports in src/parser.py by hand."])
def test_a_commit_that_a_git_hook_refuses_leaves_the_index_as_it_was(repo, session, rule):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho not today\nexit 1\n").chmod(0o755)
    index = repo.git("ls-files", "--stage")
    session.corrected(rule)
    assert "Nothing was committed: not today" in typing(repo, "a", "y")
    assert repo.git("ls-files", "--stage") == index
