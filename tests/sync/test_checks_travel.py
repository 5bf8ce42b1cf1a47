"""A check reaches other people with its lesson, and refuses nothing for them until they accept it."""

import pytest

from support.checks import enforced, refuses
from support.conversation import Conversation


@pytest.fixture(params=["git", "postgres", "export"])
def team(request, clone):
    """Two people's clones, and a function that takes the first's lessons to the second."""
    a, b = clone("a"), clone("b")
    for each in (a, b):
        each.init("--agent=claude", "--backend=builtin")

    def by_git():
        a.data("sync", "git")
        a.git("add", ".uptake/lessons")
        a.git("commit", "-qm", "Share lessons")
        b.git("pull", "-q", "--no-rebase", "--no-edit", a.root, "main")
        b.recall()

    def by_postgres():
        for each in (a, b):
            assert not each.data("sync", "postgres")["skipped"]

    def by_export():
        b.data("import", "-", stdin=a.uptake("export", "--to=jsonl").stdout)

    if request.param == "postgres":
        postgres = request.getfixturevalue("postgres")
        database = postgres.new_database("first", "second")
        for each, role in ((a, "first"), (b, "second")):
            each.configure({"sync.postgres_url": postgres.url(database, role)})
    return a, b, {"git": by_git, "postgres": by_postgres, "export": by_export}[request.param]


def test_a_new_or_changed_check_waits_to_be_accepted(team, request):
    a, b, carry = team
    handle = enforced(a, "--command", "uv run", "--without", "--frozen", "--block")
    for command, change in (("uv run x", ["--command", "yarn"]), ("yarn", ["--off"])):
        carry()
        assert refuses(a, command) and not refuses(b, command) and not refuses(b, "uv run x")
        assert b.data("show", handle)["lesson"]["check"]["accepted"] is False
        assert [f"uptake enforce {handle}" in Conversation(b).start().person for _ in range(2)] == [
            True,
            False,
        ]
        b.settle()
        assert b.data("enforce", handle)["check"] == a.data("enforce", handle)["check"]
        assert refuses(b, command)
        warned = " ".join(a.json("enforce", handle, *change)["warnings"])
    if request.node.callspec.id != "export":  # an export leaves no trace where it was made
        assert "for everyone" in warned and "--command=yarn" in warned
    carry()
    told = [Conversation(b).start().person for _ in range(2)]
    assert [f"removed from {handle}" in each for each in told] == [True, False]
    assert not refuses(b, "yarn") and b.data("show", handle)["lesson"]["check"] is None


def test_a_change_of_its_words_leaves_it_accepted(team):
    a, b, carry = team
    handle = enforced(a, "--adds", "no: 'yes' #1 ", "--adds", "on:", "--in", "*.{yml,yaml}")
    carry()
    assert b.data("enforce", handle)["check"]["adds"] == "no: 'yes' #1 \non:"
    a.data("edit", handle, "Quote such words.")
    carry()
    lesson = b.data("show", handle)["lesson"]
    assert lesson["content"] == "Quote such words." and lesson["check"]["accepted"]
