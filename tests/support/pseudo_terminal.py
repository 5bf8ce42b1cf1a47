"""Run a command at a terminal, and type into it."""

import os
import select
import subprocess
import sys
import termios
from contextlib import contextmanager

from support.processes import wait_until


class Terminal:
    def __init__(self, descriptor, process):
        self.descriptor, self.process, self.output = descriptor, process, b""

    def wait_for(self, text):
        def appeared():
            while select.select([self.descriptor], [], [], 0)[0]:
                self.output += os.read(self.descriptor, 65536)
            return text.encode() in self.output

        wait_until(appeared, repr(text))

    def reply(self, prompt, typed):
        self.wait_for(prompt)
        os.write(self.descriptor, typed.encode())


@contextmanager
def terminal(repo, *args, columns=80, code=0, program=("-m", "uptake")):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (40, columns))
    argv, env = [sys.executable, "-I", *program, *args], {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(
        argv, stdin=theirs, stdout=theirs, stderr=theirs, cwd=repo.root, env=env
    ) as process:
        try:
            yield Terminal(ours, process)
            assert process.wait(30) == code
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
