import time
from datetime import datetime

import pytest

from support import sample
from uptake.core.times import DAY

_TIMES = {
    "question": ["at"],
    "showing": ["at"],
    "attempt": ["at"],
    "wording": ["at"],
    "offer": ["at"],
    "trial": ["at", "probe_at"],
    "lesson": ["at", "revised_at"],
    "card": ["due_at", "fades_at", "reviewed_at", "replay_at"],
}


class Study:
    """A repository with uptake set up, in which time can pass."""

    def __init__(self, repo):
        self.repo = repo

    def card(self, grade=3, *how):
        """The sample's question, answered."""
        self.repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
        [question] = self.repo.data("quiz")["questions"]
        self.answer(question["id"], grade, *how)
        return question["id"]

    def answer(self, id, grade=3, *how):
        if self.repo.data("answer", id, sample.ANSWER, *how)["grade"] != grade:
            self.repo.data("override", id, "--grade", grade)

    def copies(self, number, grade=3, days_ago=30):
        """More cards like the first, each answered once. Returns their handles."""
        first = len(self.repo.rows("SELECT id FROM question"))
        values, at = (
            ", ".join(f"('q-{n:05x}')" for n in range(first, first + number)),
            time.time() - days_ago * DAY,
        )
        shared = "kind, text, key, source, path, symbol, digest, body_digest, start_line, line, code"
        for insert in (
            f"question (id, handle, at, {shared}) SELECT q, q, {at}, {shared} "
            "FROM new, (SELECT * FROM question LIMIT 1)",
            f"attempt (id, question, at, outcome) SELECT hex(q), q, {at}, 'answered' FROM new",
            f"grade SELECT hex(q), hex(q), {at}, {grade}, 'person', '' FROM new",
        ):
            self.repo.rows(f"WITH new (q) AS (VALUES {values}) INSERT INTO {insert}")
        return [f"q-{n:05x}" for n in range(first, first + number)]

    def wait(self, days):
        """Move the record into the past. Fewer than none sets the clock back."""
        for table, columns in _TIMES.items():
            self.repo.rows(f"UPDATE {table} SET {', '.join(f'{c} = {c} - ?1' for c in columns)}", days * DAY)

    def review(self, *args):
        return self.repo.data("review", *args)["questions"]

    def due(self, *args):
        return [question["id"] for question in self.review(*args)]

    def show(self, id, **how):
        return self.repo.data("show", id, **how)["question"]

    def days(self, id):
        """Until it is due."""
        return round((datetime.fromisoformat(self.show(id)["due"]).timestamp() - time.time()) / DAY)


@pytest.fixture
def study(repo, model):
    repo.commit_sample()
    repo.init()
    model.script("rewordings", {"rewordings": []})
    return Study(repo)
