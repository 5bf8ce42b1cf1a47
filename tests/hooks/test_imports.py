"""What a hook may import: the standard library only, and none of its slow modules."""

import json
import sys
from pathlib import Path

import uptake
from support import sample
from support.conversation import Conversation
from support.lessons import LOCKFILE, LOCKFILE_PROMPT
from uptake.install.inventory import hook_imports

SOURCE = Path(uptake.__file__).parent
SLOW = {"typing", "dataclasses", "pathlib", "subprocess", "hashlib", "contextlib"}


def test_all_that_a_hook_can_reach_uses_the_standard_library_only():
    reach = hook_imports()
    assert {"uptake.lessons.search.matching", "uptake.agents.gemini", "uptake.core.redaction"} <= {
        *reach["uptake"]
    }
    assert reach["other"] == []


class Traced(Conversation):
    """Runs the hook without `site`, whose own imports would hide the hook's, and notes what it loads."""

    def __init__(self, repo):
        super().__init__(repo)
        self.loaded = {}

    def fire(self, event, **fields):
        code = f"import sys; sys.path.insert(0, {str(SOURCE.parent)!r}); import uptake.hooks.__main__"
        argv = [sys.executable, "-I", "-S", "-X", "importtime", "-c", code, "claude"]
        done = self.repo.run(*argv, stdin=json.dumps(self.payload(event, **fields)), env=self.env)
        names = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "sqlite3" in names
        self.loaded.setdefault(event, set()).update(names)
        return done.stdout


def test_no_hook_loads_a_slow_module(chat, repo):
    # `chat` has started, so the settings are parsed and cached.
    traced = Traced(repo)
    traced.start()
    assert sample.QUESTION in traced.turn()
    traced.prompt(sample.ANSWER)
    traced.bash("echo 'LIMIT = 3' > limits.py")
    assert sample.FEEDBACK in traced.finish()
    traced.prompt(f"/uptake:answer {sample.ANSWER}")
    traced.end()
    repo.settle()
    assert {event: names & SLOW for event, names in traced.loaded.items() if names & SLOW} == {}


def test_nor_does_one_that_delivers_lessons(chat, repo):
    repo.data("close", "--summary=Moved retries", "--next=Add jitter to the retries")
    personal = repo.remember(LOCKFILE, "--scope=personal")
    anchored = repo.remember("Three tries at most.", "--file", f"{sample.PATH}::{sample.SYMBOL}")
    traced = Traced(repo)
    assert "Moved retries" in traced.start()
    assert personal in traced.prompt(f"{LOCKFILE_PROMPT} Café 漢字")
    assert anchored in traced.read()
    assert {event: names & SLOW for event, names in traced.loaded.items() if names & SLOW} == {}
