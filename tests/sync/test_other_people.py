"""What other people can and cannot do to the person's lessons, and what they never get to see."""

import pytest

ONE, TWO, THREE = "Invoices are rounded per line.", "The queue drops old jobs.", "Tax is added last."


@pytest.fixture
def database(postgres):
    return postgres.new_database("first", "second")


@pytest.fixture
def member(postgres, database, clone):
    def make(name, role, email=None):
        repo = clone(name)
        repo.git("config", "user.email", email or f"{role}@example.com")
        repo.configure({"sync.postgres_url": postgres.url(database, role)})
        return repo

    return make


@pytest.fixture
def on_server(postgres, database):
    def read():
        with postgres.connect(database) as admin:
            return str(admin.execute("SELECT body FROM uptake.shared").fetchall())

    return read


def sync(*repos):
    results = [repo.json("sync", "postgres") for repo in repos]
    assert all(each["status"] == "ok" and not each["data"]["skipped"] for each in results), results
    return results[-1]


def share(repo):
    repo.data("sync", "git")
    repo.commit(message="Share lessons")


def pull(repo, other, branch="main"):
    repo.git("pull", "-q", "--no-rebase", "--no-edit", other.root, branch)


@pytest.mark.parametrize("role", ["first", "second"])
def test_a_members_purge_only_archives_even_under_one_role(member, on_server, role):
    a, b = member("a", "first"), member("b", role, "b@example.com")
    id = a.remember(ONE)
    sync(a, b)
    b.data("forget", id, "--purge")
    assert id in sync(b, a)["warnings"][0]
    sync(a)
    assert a.recall("--status=archived") == [id] and "Invoices" not in on_server()
    a.data("restore", id)
    a.configure({"sync.other_repositories": False})  # so that it reads the tombstone again
    sync(a, b, a)
    assert (a.contents(), b.contents()) == ([ONE], [])


def test_the_persons_purge_reaches_their_machines_also_after_anothers(member):
    a, laptop, b = member("a", "first"), member("laptop", "first"), member("b", "second")
    id = a.remember(ONE)
    sync(a, laptop, b)
    b.data("forget", id, "--purge")
    sync(b, a, laptop)
    a.data("forget", id, "--purge")
    sync(a, laptop)
    assert laptop.rows("SELECT * FROM revision") == []


def test_taking_a_personal_copy_leaves_the_authors_lesson_alone(member):
    a, b = member("a", "first"), member("b", "second")
    id = a.remember(ONE)
    sync(a, b)
    b.data("edit", id, "--scope", "personal")
    sync(b, a)
    assert a.recall() == [id]


def test_a_tombstone_in_an_export_archives_and_is_not_passed_on(member, on_server):
    a, b, c = member("a", "first"), member("b", "second"), member("c", "first")
    id = a.remember(ONE)
    sync(a, b)
    b.data("forget", id, "--purge")
    for repo in (a, c):
        repo.data("import", "-", stdin=b.uptake("export", "--to", "jsonl").stdout)
    sync(c, a)
    assert a.recall("--status=archived") == [id] and ONE in on_server()


def test_withdrawn_words_never_leave_and_histories_still_merge(member, on_server):
    a, b = member("a", "first"), member("b", "second")
    id = a.remember("Zebra owes us.", "--title", "zebra", "--tags", "zebra,billing", "--topic", "zebra")
    a.data("edit", id, ONE, "--title", "Rounding", "--tags", "billing", "--topic", "rounding")
    forgotten = a.remember("Zebra is leaving.")
    a.data("forget", forgotten)
    a.data("merge", id, a.remember("Zebra rounds."))
    sync(a, b)
    a.data("edit", id, "Zebra again.")
    a.data("edit", id, "Round up.")
    b.data("edit", id, "--tags", "money")
    dropped = a.remember(TWO)
    sync(b, a, b)
    a.data("edit", dropped, "Zebra broke the queue.")
    a.data("forget", dropped)
    assert not sync(a, b)["data"]["conflicts"] and "zebra" not in on_server().lower()
    for repo in (a, b):
        assert repo.contents() == ["Round up."] and repo.data("show", id)["lesson"]["tags"] == ["money"]
    a.data("restore", forgotten)
    sync(a, b)
    assert b.contents() == ["Round up.", "Zebra is leaving."]


def test_a_forgetting_follows_once_another_has_sent_the_lesson(member):
    a, b = member("a", "first"), member("b", "second")
    id = a.remember(ONE)
    b.data("import", "-", stdin=a.uptake("export", "--to", "jsonl").stdout)
    a.data("forget", id)
    sync(a, b, a, b)
    assert a.contents() == b.contents() == []


def test_a_files_name_loses_words_that_were_edited_away_before_its_commit(clone):
    a = clone("a")
    id = a.remember("Zebra owes us.")
    a.data("sync", "git")
    a.data("edit", id, ONE)
    share(a)
    assert "zebra" not in a.git("log", "-p").lower() and a.contents() == [ONE]


@pytest.mark.parametrize("way", ["git", "postgres"])
@pytest.mark.parametrize(("command", "size"), [("merge", 2), ("settle", 2), ("merge", 3)])
def test_a_circle_leaves_the_same_lesson_everywhere(member, way, command, size):
    repos = [member(name, "first") for name in "abc"[:size]]

    def exchange():
        if way == "postgres":
            sync(*repos, *repos)
            return
        for repo in repos:
            share(repo)
        for repo in repos[1:]:
            pull(repos[0], repo)
        for repo in repos[1:]:
            pull(repo, repos[0])

    ids = [repos[0].remember(text) for text in (ONE, TWO, THREE)[:size]]
    exchange()
    for repo, keep, other in zip(repos, ids, ids[1:] + ids[:1], strict=True):
        repo.data(command, keep, other, *(["--keep", keep] if command == "settle" else []))
    for _ in range(2):
        exchange()
        assert [repo.contents() for repo in repos] == [[ONE]] * size


def test_a_strangers_lesson_files_wait_until_their_branch_is_merged(clone):
    a, b = clone("a"), clone("b")
    edited, deleted = b.remember(ONE), b.remember(THREE)
    share(b)
    pull(a, b)
    a.git("config", "user.email", "stranger@example.org")
    a.git("switch", "-qc", "proposal")
    a.remember(TWO)
    a.data("edit", edited, "Round up.")
    a.data("forget", deleted)
    share(a)
    b.git("fetch", "-q", a.root, "proposal:review")
    for branch in ("review", "main", "review"):
        b.git("switch", "-q", branch)
        done = b.data("sync", "git")
        assert b.contents() == [ONE, THREE] and done["written"] == done["removed"] == []
    b.git("branch", "-f", "main", "review")
    b.git("switch", "-q", "main")
    assert b.contents() == ["Round up.", TWO]
