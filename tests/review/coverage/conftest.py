import pytest

from support import sample
from uptake.core.times import DAY

BY_AGENT = "Add it\n\nCo-authored-by: Claude <noreply@anthropic.com>"


class Map:
    """A repository, seen through `coverage` and `quiz`."""

    def __init__(self, repo):
        self.repo = repo

    def commit(self, files=None):
        return self.repo.commit(files, BY_AGENT)

    def states(self, *args, field="state", **how):
        listed = self.repo.data("coverage", *args, **how)["symbols"]
        return {f"{each['path']}::{each['symbol']}": each[field] for each in listed}

    def asked(self, *args):
        return [question["symbol"] for question in self.repo.data("quiz", *args)["questions"]]

    def answer(self, place, grade=3):
        [question] = self.repo.data("quiz", "--path", place)["questions"]
        self.repo.data("answer", question["id"], sample.ANSWER)
        self.repo.data("override", question["id"], "--grade", grade)
        return question["id"]

    def wait(self, days):
        self.repo.rows("UPDATE card SET fades_at = fades_at - ?", days * DAY)

    def replace(self, path, old, new):
        assert old in self.repo.read(path)
        self.repo.write(path, self.repo.read(path).replace(old, new))

    @staticmethod
    def function(name, tests=1, about=None):
        """No two with a different `about` have a line in common."""
        about = about or name
        checks = (
            f"    if {about}_size > {n}:\n        {about}_size -= {about}_step({n})\n" for n in range(tests)
        )
        return f"def {name}({about}_size):\n{''.join(checks)}    return {about}_round({about}_size)\n\n\n"


@pytest.fixture
def known(repo):
    repo.commit({"README.md": "A project\n"})
    return Map(repo)
