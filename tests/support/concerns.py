"""A question on the sample that comes with a concern."""

from support import sample
from support.replies import asks

CONCERN = "The third attempt is never made, though the message asks for three."
SUSPECTS = asks(concern=CONCERN)
BUGGY = sample.SOURCE.replace(sample.OLD, sample.NEW)
MENDED = sample.SOURCE.replace(sample.OLD, "attempt >= 4")


def raise_concern(repo, model, source=BUGGY, reply=SUSPECTS):
    """Change the committed sample, and return the handle of the question on it."""
    repo.configure({"model.backend": "claude"})
    repo.write(sample.PATH, source)
    model.script("selection", reply)
    [question] = repo.data("quiz")["questions"]
    return question["id"]


def listed(repo):
    return repo.data("status")["concerns"]


def counted(repo, *args):
    return {name: n for name, n in repo.data("metrics", *args)["concerns"].items() if n}
