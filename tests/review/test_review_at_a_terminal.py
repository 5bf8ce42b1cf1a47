"""`review` for someone at a terminal."""

import os
import pty
import select
import signal
import subprocess
import sys

from support import sample
from support.processes import PATIENCE


def test_a_miss_becomes_a_lesson_and_ctrl_c_keeps_every_answer(study, repo):
    study.card()
    study.copies(3)
    repo.configure({"model.backend": "builtin"})
    ours, theirs = pty.openpty()
    argv, screen = [sys.executable, "-I", "-m", "uptake", "review"], ""
    steps = [("\n> ", "True !3"), ("Your grade", "0"), ("[y/N]", "y"), ("\n> ", "skip"), ("\n> ", None)]
    with subprocess.Popen(argv, cwd=repo.root, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        try:
            for prompt, typed in steps:
                seen = len(screen)
                while prompt not in screen[seen:]:
                    assert select.select([ours], [], [], PATIENCE)[0], screen
                    screen += os.read(ours, 4096).decode(errors="replace").replace("\x1b[?2004h", "")
                if typed:
                    os.write(ours, f"{typed}\n".encode())
            # Python's readline misses a signal that comes between its prompt and its wait for a key.
            process.send_signal(signal.SIGINT)
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == 130
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    print(screen)
    assert "It comes back in 1 day." in screen
    assert repo.rows("SELECT answer, confidence FROM attempt ORDER BY rowid")[-2:] == [
        {"answer": "True", "confidence": 3},
        {"answer": None, "confidence": None},
    ]
    assert [lesson["content"] for lesson in repo.data("recall")["lessons"]] == [sample.KEY]
    assert len(study.due()) == 2


def test_a_card_whose_code_changes_at_the_prompt_is_not_graded(study, repo, model):
    study.card()
    study.wait(30)
    ours, theirs = pty.openpty()
    argv, screen = [sys.executable, "-I", "-m", "uptake", "review"], ""
    with subprocess.Popen(argv, cwd=repo.root, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        try:
            for awaited in ("\n> ", "is withdrawn"):
                while awaited not in screen:
                    assert select.select([ours], [], [], PATIENCE)[0], screen
                    screen += os.read(ours, 4096).decode(errors="replace").replace("\x1b[?2004h", "")
                repo.write(sample.PATH, sample.SOURCE)
                os.write(ours, b"True\n")
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert len(model.calls("grading")) == 1
