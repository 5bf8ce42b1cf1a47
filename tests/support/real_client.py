"""A real agent client with a private home, a dummy key and a scripted model."""

import json
import os
import queue
import shutil
import socket
import threading
from collections import deque
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.isolation import IN_CI
from support.mock_model import MockModel, Reply
from support.processes import PATIENCE, wait_until
from support.replies import PURPOSES, asks, grades, prepares

KEY = "dummy-key-for-the-mock-model"
_INSTALLED = Path(__file__).parents[2] / ".tools/node_modules/.bin"


def unavailable(reason):
    """Skip a test whose real component is absent. In CI nothing may be absent."""
    (pytest.fail if IN_CI else pytest.skip)(reason)


def find_client(name):
    """Never from PATH: that one would be the contributor's own."""
    variable = f"UPTAKE_TEST_{name.upper()}"
    binary = Path(os.environ.get(variable) or _INSTALLED / name)
    if not binary.is_absolute() or not binary.is_file():
        unavailable(f"needs {name}: run scripts/install-clients, or give its full path in {variable}")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        unavailable(
            "a real client runs only in a loopback-only network namespace, as scripts/test makes on Linux"
        )
    return binary.resolve()


class JsonLines:
    """A client's input and output. A thread reads, so that a client that hangs fails the test."""

    def __init__(self, process):
        self._process, self._lines = process, queue.Queue()
        self.reader = threading.Thread(target=self._pump, daemon=True)
        self.reader.start()

    def write(self, message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def read(self):
        """None once the client has exited."""
        line = self._lines.get(timeout=PATIENCE)
        return json.loads(line) if line else None

    def _pump(self):
        for line in self._process.stdout:
            self._lines.put(line)
        self._lines.put("")


class RealClient:
    """Inside its `with`, the test's own environment leads to this client, so nested calls find it too.

    A subclass has a `name`, and these methods:

    - `configure()` writes the user's settings, and returns the variables that lead to the scripted model.
    - `session()` is a context manager. It yields `send(prompt)`, which returns what the hooks said.
    - `edit(path, old, new)` and `shell(command)` return the replies by which an agent does that.
    """

    def __init__(self, repo, home):
        binary = find_client(self.name)
        self.repo, self.home = repo, home
        self.binary = home / "bin" / self.name
        self.binary.symlink_to(binary)
        self.model = MockModel(self._reply)
        self._steps = deque()
        self._structured = {
            PURPOSES["selection"]: asks(),
            PURPOSES["grading"]: grades(),
            PURPOSES["preparing"]: prepares(),
        }
        self._patch = pytest.MonkeyPatch()

    def __enter__(self):
        for name, value in self.configure().items():
            self._patch.setenv(name, value)
        return self

    def __exit__(self, *_):
        self._patch.undo()
        self.model.__exit__()

    def will(self, *steps):
        """What the agent does next: each a `Reply`, or a function that returns one. Then it says "ok"."""
        self._steps.extend(steps)

    def script(self, purpose, reply):
        """The reply to nested calls: a dict, or a `Reply`."""
        self._structured[PURPOSES.get(purpose, purpose)] = reply

    def requests(self, purpose=None):
        """The nested calls for `purpose`, or by default the agent's own requests."""
        wanted = PURPOSES.get(purpose, purpose)
        return [
            r
            for r in self.model.requests
            if (wanted in self.properties(r) if purpose else not self.properties(r))
        ]

    def latest(self):
        """All that the agent was last sent."""
        return [request for request in self.requests() if request.tools][-1].text

    def properties(self, request):
        """What a nested call asks for. Empty for the agent's own request."""
        return request.properties

    def tmux(self, *args):
        """On a server of the test's own."""
        if not shutil.which("tmux"):
            unavailable("needs tmux")
        done = self.repo.run("tmux", "-u", "-f", "/dev/null", "-S", self.home / "tmux", *args)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def in_terminal(self, args, size, cwd, ready, leave):
        """From when the screen shows `ready` until `leave` is typed."""
        window = ("-x", size[0], "-y", size[1], "-c", cwd or self.repo.root)
        self.tmux("new-session", "-d", *window, "env", self.binary, *args)
        try:
            self.tmux("set-option", "-g", "remain-on-exit", "on")
            self.wait_for(ready)
            yield
            self.type(leave)
            wait_until(self.has_exited, "the exit")
        except AssertionError as error:
            error.add_note(self.screen())
            raise
        finally:
            self.tmux("kill-server")

    def has_exited(self):
        return self.tmux("display-message", "-p", "#{pane_dead}") == "1\n"

    def _reply(self, request):
        if wanted := self.properties(request):
            reply = next((r for name, r in self._structured.items() if name in wanted), {})
            return reply if isinstance(reply, Reply) else Reply(structured=reply)
        step = self._steps.popleft() if self._steps and request.tools else Reply("ok")
        return step() if callable(step) else step
