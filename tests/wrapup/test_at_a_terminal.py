"""The review, as a person types it."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

from support.processes import PATIENCE


def typing(repo, *lines, env=None):
    ours, theirs = pty.openpty()
    argv, screen = [sys.executable, "-I", "-m", "uptake", "wrap-up"], b""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(argv, cwd=repo.root, env=os.environ | (env or {}), **streams) as process:
        os.close(theirs)
        os.write(ours, "".join(f"{line}\n" for line in lines).encode() + b"\4")  # a further prompt gets EOF
        with suppress(OSError):  # Linux says so when the other end closes
            while chunk := os.read(ours, 4096):
                screen += chunk
        os.close(ours)
        assert process.wait(PATIENCE) == 0, screen
    return screen.decode()


def test_triage_then_edit_move_approve_reject_and_quit(repo, begin):
    for age, text in ((900, "keep secrets in the vault"), (800, "sort the imports"), (700, "pin the images")):
        begin(age).corrected(f"No, always {text}.")
    begin(60).corrected("No, never push to main.", "No, never mock the database.", "No, never log tokens.")
    editor = repo.write(
        "../editor", '#!/bin/sh\necho "Pin images by digest." > "$1"\ntouch -t 203001010000 "$1"\n'
    )
    editor.chmod(0o755)
    triage, first = ("i", "", "D"), ("e", "m", "store", "approve")
    screen = typing(repo, *triage, *first, "what?", "a", "r", "q", env={"EDITOR": str(editor)})
    assert "Discarded 1 signal." in screen and "1 proposal left" in screen
    kept = [lesson["content"] for lesson in repo.data("recall")["lessons"]]
    assert sorted(kept) == ["Never push to main.", "Pin images by digest."]
    assert "Never push to main." in repo.read("CLAUDE.md") and "digest" not in repo.read("CLAUDE.md")
    assert repo.data("status")["wrap_up"] == {"signals": 1, "proposals": 1}
