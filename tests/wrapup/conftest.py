import time

import pytest

from support.conversation import Conversation
from support.transcript import Transcript


class Session(Transcript):
    """A transcript that the hooks know of."""

    def __init__(self, repo, age):
        self.repo, self.chat = repo, Conversation(repo)
        path = self.chat.payload("")["transcript_path"]
        super().__init__(path, self.chat.session, repo.root, time.time() - age)
        self.chat.start()
        repo.settle()

    def corrected(self, *corrections, task="Add a discount to the invoice total."):
        for text in corrections:
            self.person(task).agent("Done.").person(text)
        return self

    def fixed(self, error="KeyError: 'currency'", *said):
        self.person("Fix the price import.").command("make check", error, failed=True)
        for text in said:
            self.agent(text)
        return self.edit("src/parser.py").command("make check", "ok")

    def scan(self):
        """The ids of its waiting signals."""
        return [signal["id"] for signal in self.repo.data("scan", "--session", self.session)["signals"]]

    def wrap_up(self, *args):
        return self.repo.data("wrap-up", "--session", self.session, *args)


@pytest.fixture
def backend():
    return "builtin"


@pytest.fixture
def begin(repo, model, backend):
    """Starts a session whose first row is `age` seconds old."""
    repo.commit({"CLAUDE.md": "# Notes\n", "src/parser.py": "FIELDS = 3\n"})
    repo.init(f"--backend={backend}")
    model.script("signals", {"signals": []})
    return lambda age=0: Session(repo, age)


@pytest.fixture
def session(begin):
    return begin(age=600)
