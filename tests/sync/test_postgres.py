"""`sync postgres`, against a real server."""

import json
import os
import shutil
import subprocess
import sys

import psycopg
import pytest

from support import sample
from support.conversation import Conversation
from support.lessons import LOCKFILE, LOCKFILE_PROMPT, questioned
from support.processes import wait_until
from support.real_client import unavailable

ONE, TWO = "Invoices are rounded per line.", "The staging queue drops jobs after an hour."


@pytest.fixture
def database(postgres):
    return postgres.new_database("first", "second")


@pytest.fixture
def member(postgres, database, clone):
    def make(name, role, personal=False, repo=None):
        repo = repo or clone(name)
        repo.configure({"sync.postgres_url": postgres.url(database, role), "sync.personal": personal})
        return repo

    return make


@pytest.fixture
def pair(member):
    return member("a", "first"), member("b", "second")


def sync(*repos):
    results = [repo.data("sync", "postgres") for repo in repos]
    assert not any(each["skipped"] for each in results)
    return results[-1]


def on_server(postgres, database, role="admin"):
    """All that a role can read there."""
    with postgres.connect(database, role) as connection:
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'uptake'").fetchall()
        found = []
        for (table,) in tables:
            try:
                found += connection.execute(f"SELECT * FROM uptake.{table}").fetchall()
            except psycopg.errors.InsufficientPrivilege:
                continue
        return str(found)


def answer_a_question(repo):
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    id = repo.data("quiz")["questions"][0]["id"]
    repo.data("answer", id, sample.ANSWER)
    repo.data("override", id, "--grade", "3")
    return id


def test_thousands_of_records_pass_through_a_pool_that_shares_its_connection(postgres, clone):
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    a, b = clone("a"), clone("b")
    lessons = (json.dumps({"content": f"Depot {n} closes at minute {n * 7}."}) for n in range(4000))
    a.data("import", a.write("lessons.jsonl", "\n".join(lessons)))
    with postgres.pooled(program or unavailable("needs PgBouncer"), "first") as address:
        for repo in (a, b):
            repo.configure({"sync.postgres_url": address})
        assert sync(a)["pushed"] == sync(b)["pulled"] == 4000


def test_lessons_edits_and_forgetting_go_both_ways(pair):
    a, b = pair
    id = a.remember(ONE, "--tags", "billing")
    b.remember(TWO)
    assert sync(a)["pushed"] == 1
    assert (lambda done: (done["pushed"], done["pulled"]))(sync(b)) == (1, 1)
    assert b.data("show", id)["lesson"]["tags"] == ["billing"]
    b.data("edit", id, "Invoices are rounded once.")
    sync(b, a)
    assert a.contents() == b.contents() == ["Invoices are rounded once.", TWO]
    a.data("forget", id)
    sync(a, b)
    assert b.contents() == [TWO]
    assert "Nothing new" in a.uptake("sync", "postgres").stdout


def test_concurrent_rewording_is_a_conflict_until_one_side_settles_it(pair):
    a, b = pair
    id = a.remember(ONE)
    sync(a, b)
    a.data("edit", id, "Round up.", "--tags", "money")
    b.data("edit", id, "Round down.", "--category", "security")
    sync(a, b)
    [conflict] = sync(a)["conflicts"]
    assert (conflict["ids"], conflict["contents"]) == ([id], ["Round down.", "Round up."])
    assert b.data("curate")["conflicts"] == [conflict]
    for repo in pair:
        lesson = repo.data("show", id)["lesson"]
        assert (lesson["tags"], lesson["category"], lesson["rivals"]) == (
            ["money"],
            "security",
            ["Round up."],
        )
    a.data("edit", id, "--tags", "cents")
    assert sync(a, b)["conflicts"]
    b.data("confirm", id)
    assert not sync(b, a)["conflicts"]
    assert a.contents() == ["Round down."]


def test_lessons_merged_into_each_other_leave_one(pair):
    a, b = pair
    one, two = a.remember(ONE), a.remember(TWO)
    sync(a, b)
    a.data("merge", one, two)
    b.data("merge", two, one)
    sync(a, b, a, b)
    assert a.contents() == b.contents() == [ONE]


def test_without_the_opt_in_only_approved_lessons_leave(pair, postgres, database):
    a, _ = pair
    a.remember(ONE)
    a.remember("I like short names.", "--scope", "personal")
    a.data("note", "No, dates are stored in UTC.", "--kind", "correction")
    assert a.data("wrap-up", "--dry-run")["proposals"]
    answer_a_question(a)
    sync(a)
    stored = on_server(postgres, database)
    assert ONE in stored
    assert not any(text in stored for text in ("short names", "UTC", sample.ANSWER, sample.SYMBOL))


def test_the_own_record_reaches_another_machine_and_no_other_role(member, postgres, database):
    founder = member("founder", "first", personal=True)
    sync(founder)  # and so owns the schema
    laptop, desktop = member("laptop", "second", personal=True), member("desktop", "second", personal=True)
    laptop.remember("I like short names.", "--scope", "personal")
    laptop.data("note", "Maybe the report job holds the lock")
    id = answer_a_question(laptop)
    desktop.write(sample.PATH, laptop.read(sample.PATH))
    sync(laptop, desktop, founder)
    assert desktop.data("show", id)["question"] == laptop.data("show", id)["question"]
    assert desktop.contents() == ["I like short names."]
    assert founder.contents() == [] and founder.rows("SELECT * FROM question") == []
    assert sample.ANSWER in on_server(postgres, database, "second")
    with postgres.connect(database) as admin:
        admin.execute("GRANT SELECT ON ALL TABLES IN SCHEMA uptake TO first")
    assert sample.ANSWER not in on_server(postgres, database, "first")

    for machine, grade in ((desktop, "0"), (laptop, "2")):
        machine.data("answer", id, "Once more.")
        machine.data("override", id, "--grade", grade)
    desktop.data("wrap-up", "--dry-run", "--all")
    sync(laptop, desktop, laptop)
    for machine in (desktop, laptop):
        assert [each["grade"] for each in machine.data("show", id)["question"]["attempts"]] == [3, 0, 2]
    states = "SELECT id, state, outcome FROM signal"
    assert laptop.rows(states) == desktop.rows(states) != []


def test_another_repository_gets_labelled_lessons_that_cite_no_file(pair, member, make_repo):
    a, _ = pair
    a.remember(LOCKFILE)
    a.remember(ONE, "--file", sample.PATH)
    other = member("other", "second", repo=make_repo("other"))
    other.commit({"README.md": "Another project."})
    other.init("--backend=builtin")
    other.configure({"sync.other_repositories": False})
    assert sync(a, other)["pulled"] == 0
    other.configure({"sync.other_repositories": True})
    assert sync(other)["pulled"] == 1
    chat = Conversation(other)
    chat.start()
    assert f"from another project, a] {LOCKFILE}" in chat.prompt(LOCKFILE_PROMPT).agent
    assert other.data("remember", LOCKFILE)["outcome"] == "added"


def test_a_purge_erases_it_on_the_server_and_on_the_persons_machines(member, postgres, database):
    a, b = member("a", "first"), member("laptop", "first")
    id = a.remember(ONE)
    sync(a, b)
    with postgres.connect(database, "second") as another:
        assert another.execute("DELETE FROM uptake.shared").rowcount == 0
    a.data("edit", id, f"{ONE} Always.")
    b.data("forget", id, "--purge")
    sync(b, a)
    assert "Invoices" not in on_server(postgres, database)
    assert not any(b"Invoices" in file.read_bytes() for file in a.private.rglob("*.db"))


def test_a_transaction_that_commits_late_is_not_missed(pair, postgres, database):
    a, b = pair
    a.remember(ONE)
    sync(a)
    copy = (
        "INSERT INTO uptake.shared (digest, stream, run, kind, subject, body) VALUES (%s, %s, %s, %s, %s, %s)"
    )
    with postgres.connect(database, "first", autocommit=False) as slow:
        with postgres.connect(database) as admin:
            row = admin.execute(
                "DELETE FROM uptake.shared RETURNING digest, stream, run, kind, subject, body"
            ).fetchone()
        slow.execute(copy, row)
        b.remember(TWO)
        sync(b, b)
        assert b.contents() == [TWO]
    sync(b)
    assert b.contents() == [ONE, TWO]


def test_it_resumes_after_the_server_stops(pair, postgres, database):
    a, b = pair
    sync(a)
    a.load(f"Service {number} listens on port {number + 2000}." for number in range(1500))
    with postgres.connect(database) as admin:
        # Holds the third batch up, so that the server stops in mid-push.
        admin.execute("""CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS
                         'BEGIN PERFORM pg_sleep(600); RETURN new; END';
                         CREATE TRIGGER slow BEFORE INSERT ON uptake.shared FOR EACH ROW WHEN (new.n = 1200)
                         EXECUTE FUNCTION slow()""")
        argv = [sys.executable, "-I", "-m", "uptake", "sync", "postgres", "--json"]
        pushing = subprocess.Popen(argv, cwd=a.root, stdout=subprocess.PIPE)
        sleeping = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        wait_until(lambda: admin.execute(sleeping).fetchall(), "the third batch")
    postgres.stop()
    try:
        failure = json.loads(pushing.communicate()[0])["error"]
    finally:
        postgres.start()
    assert failure["code"] == "sync_failed" and "again" in failure["hint"]
    with postgres.connect(database) as admin:
        admin.execute("DROP TRIGGER slow ON uptake.shared")
    assert sync(a)["pushed"] == 500
    assert sync(b)["pulled"] == 1500


def test_a_server_that_lost_rows_is_filled_again(pair, member, postgres, database):
    a, _ = pair
    a.remember(ONE)
    sync(a)
    with postgres.connect(database) as admin:
        admin.execute("TRUNCATE uptake.shared RESTART IDENTITY")
    c = member("c", "second")
    sync(a, c)
    assert c.contents() == [ONE]


def test_bad_rows_are_skipped_and_secrets_redacted(pair, postgres, database):
    a, b = pair
    a.remember(ONE)
    sync(a)
    token = "ghp_" + "a1B2c3D4e5" * 3 + "Zz9Yy8"
    with postgres.connect(database) as admin:
        admin.execute("UPDATE uptake.shared SET body = replace(body, 'per line', %s)", [token])
        admin.execute("""INSERT INTO uptake.shared (digest, stream, run, kind, body) VALUES
                         ('1', '', '', 'lesson', 'torn {'), ('2', '', '', 'lesson', '{}'),
                         ('3', '', '', 'grade', '{}')""")
    assert sum(each["count"] for each in b.data("sync", "postgres")["skipped"]) == 3
    assert "REDACTED" in b.contents()[0] and token.encode() not in (b.private / "record.db").read_bytes()


def test_without_a_server_it_says_so_and_never_shows_a_password(repo, tmp_path):
    skipped = repo.json("sync", "postgres")
    assert skipped["status"] == "ok" and "UPTAKE_POSTGRES_URL" in skipped["warnings"][0]
    assert repo.json("sync", "postgres", "--strict")["error"]["code"] == "not_configured"
    for url in (f"postgresql://me:hunter2@/db?host={tmp_path}", "hunter2 is no address"):
        done = repo.uptake("sync", "postgres", env={"UPTAKE_POSTGRES_URL": url})
        assert done.returncode == 1 and "hunter2" not in done.stdout + done.stderr


@pytest.fixture
def other(pair, member, make_repo):
    repo = member("other", "second", repo=type(pair[0])(make_repo("other").root))
    repo.commit({"README.md": "Another project."})
    return repo


def test_what_another_repository_does_to_a_lesson_stays_there(pair, other):
    a, b = pair
    ids = [a.remember(text) for text in (ONE, TWO, LOCKFILE)]
    sync(a, other)
    other.data("edit", ids[0], "Round up.")
    other.data("forget", ids[1])
    other.data("forget", ids[2], "--purge")
    sync(other, a, b)
    assert a.contents() == b.contents() == sorted([ONE, TWO, LOCKFILE])
    a.data("forget", ids[0], "--purge")
    sync(a, other)
    assert other.contents() == []


def test_files_of_one_name_in_two_repositories_are_two_lessons(pair, other):
    a, b = pair
    for repo, text in ((a, ONE), (b, ONE), (other, TWO)):
        repo.write(".uptake/lessons/notes.md", text)
    assert not sync(a, b, other, a)["conflicts"]
    assert a.contents() == other.contents() == [ONE, TWO]


def test_a_repository_can_be_given_a_name_later(pair):
    a, b = pair
    a.remember(ONE, "--file", sample.PATH)
    a.remember(TWO)
    b.configure({"sync.repository": "shop"})
    sync(a, b)
    a.configure({"sync.repository": "shop"})
    sync(a, b)
    assert b.contents() == [ONE, TWO] and len(b.data("sync", "git")["written"]) == 2


def test_an_orphan_branch_is_of_the_same_repository_and_no_commit_is_of_none(pair, member, make_repo):
    a, b = pair
    a.remember(ONE, "--file", sample.PATH)
    b.git("checkout", "-q", "--orphan", "pages")
    b.commit(message="Publish")
    assert sync(a, b)["pulled"] == 1
    new = member("new", "second", repo=make_repo("new"))
    assert new.json("sync", "postgres")["error"]["code"] == "no_commit"


def test_a_lesson_given_to_the_project_leaves_its_personal_past_behind(pair, postgres, database):
    a, b = pair
    id = a.remember("I never understood rounding.", "--scope", "personal")
    a.data("edit", id, "I still get rounding wrong.")
    a.data("edit", id, ONE, "--scope", "project")
    a.data("edit", a.remember(TWO, "--scope", "personal"), "--scope", "project")
    a.remember(LOCKFILE, "--session", "late-night")
    sync(a, b)
    assert b.contents() == sorted([ONE, TWO, LOCKFILE])
    assert not any(text in on_server(postgres, database) for text in ("understood", "wrong", "late-night"))


def test_only_ones_own_lessons_become_cards(pair, member, model):
    a, b = pair
    laptop = member("laptop", "first")
    id = a.remember("Never retry a fifth time, because the carrier then bans the client.")
    sync(a, b, laptop)
    questioned(model, id, "What does a fifth retry lead to?")
    for each in (laptop, b):
        each.init()
        each.data("curate")
        each.settle()
    assert [len(each.data("review", "--ahead=3d")["questions"]) for each in (laptop, b)] == [1, 0]


@pytest.mark.parametrize("git_first", [True, False])
def test_a_lesson_that_comes_both_ways_is_one_lesson_with_no_conflict(pair, git_first):
    a, b = pair

    def by_git():
        a.data("sync", "git")
        a.commit()
        b.git("pull", "-q", a.root, "main")
        b.contents()

    id = a.remember(ONE, "--tags", "billing,tax")
    for change in (["--category", "gotchas"], ["Round up.", "--tags", "money"], [ONE]):
        a.data("edit", id, *change)
        for step in (by_git, lambda: sync(a, b))[:: 1 if git_first else -1]:
            step()
        assert not sync(b, a)["conflicts"] and b.data("sync", "git")["written"] == []
    for repo in pair:
        assert repo.contents() == [ONE] and repo.data("show", id)["lesson"]["tags"] == ["money"]
    b.data("delete-data", "--yes")
    assert not sync(b, a)["conflicts"] and a.contents() == b.contents() == [ONE]


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_a_conflict_that_was_resolved_in_git_is_not_raised_again(pair, how):
    a, b = pair
    id = a.remember(ONE)
    a.data("sync", "git")
    a.commit()
    b.git("pull", "-q", a.root, "main")
    for repo, text in ((b, "Round down."), (a, "Round up.")):
        repo.data("edit", id, text)
        repo.data("sync", "git")
        repo.commit()
    b.git("pull", "-q", how, "--no-edit", "-X", "theirs" if how == "--rebase" else "ours", a.root, "main")
    assert not sync(a, b)["conflicts"] and not sync(a)["conflicts"]
    assert a.contents() == b.contents() == ["Round down."]


def test_the_rules_of_instruction_files_reach_no_other_member(pair, postgres, database):
    first, second = pair
    first.write("CLAUDE.local.md", f"- {ONE}\n")
    first.data("import")
    first.remember(TWO)
    sync(first, second)
    assert TWO in on_server(postgres, database, "second") and ONE not in on_server(
        postgres, database, "second"
    )
