"""A sparse checkout leaves out `.uptake/` unless it is named."""

import pytest

from support.conversation import Conversation
from support.repository import Repository

SHARED, RULE = ".uptake/config.toml", '[privacy]\nignore = ["clients/"]\n'
HIDDEN = "def quokka_rate(total):\n    if total >= 500:\n        return 3\n    return 1\n"


def sparse_clone(repo, *options):
    root = repo.root.with_name("sparse")
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--sparse", *options, repo.root.as_uri(), root)
    clone = Repository(root)
    clone.git("sparse-checkout", "set", "src")
    return clone


def is_read(repo):
    return "quokka_rate" in repo.uptake("select", "--focus", "quokka rate").stdout


@pytest.mark.parametrize("options", [[], ["--filter=blob:none"]], ids=["whole", "partial"])
def test_the_projects_rules_hold_there(repo, options):
    repo.commit({"src/clients/acme.py": HIDDEN, SHARED: RULE})
    clone = sparse_clone(repo, *options)
    assert not is_read(clone)
    assert clone.data("config", "get", "privacy.ignore")["value"] == ["clients/"]


def test_a_rule_that_a_pull_brings_holds_for_hooks_too(repo):
    repo.commit({"src/clients/acme.py": HIDDEN, SHARED: "[questions]\nper_hour = 2\n"})
    clone = sparse_clone(repo)
    clone.init("--backend=builtin")
    chat = Conversation(clone)
    chat.start()
    clone.settle()
    assert is_read(clone)
    repo.commit({SHARED: RULE})
    clone.git("pull", "-q")
    chat.prompt()
    chat.write("src/clients/new.py", HIDDEN.replace("quokka", "wombat"))
    chat.finish()
    assert not is_read(clone) and b"wombat" not in (clone.private / "record.db").read_bytes()
    assert clone.rows("SELECT * FROM blob") == []


def test_the_person_is_told_of_lessons_that_are_left_out(repo):
    repo.commit({".uptake/lessons/rounding.md": "Invoices are rounded per line."})
    clone = sparse_clone(repo)
    clone.init("--backend=builtin")
    assert "sparse checkout" in str(clone.json("sync", "git")["warnings"])
    chat = Conversation(clone)
    told = chat.start().person
    clone.settle()
    assert "git sparse-checkout add .uptake" in told + chat.prompt().person + chat.finish().person
