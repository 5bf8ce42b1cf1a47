"""What is never archived for disuse, and when disuse starts."""

from support.conversation import Conversation

PLAIN = "Thumbnails come from the proxy."


def pass_sessions(repo):
    repo.rows("INSERT INTO session (number, id, agent, started_at, seen_at) VALUES (57, 's', 'claude', 0, 0)")


def test_anchored_lessons_and_rules_stay_and_a_notice_names_the_rest(repo):
    repo.commit({"migrations/1.sql": "SELECT 1;\n", "CLAUDE.md": "# Rules\n"})
    repo.init("--backend=builtin")
    repo.remember("Applied ones are frozen.", "--file", "migrations/")
    repo.remember("Never deploy on a Friday.")
    repo.remember("Don't mock the database.")
    repo.data("note", "No, dates are stored in UTC.", "--kind", "correction")
    repo.data("approve", repo.data("wrap-up", "--dry-run")["proposals"][0]["id"], "--route", "behaviour")
    unused = repo.remember(PLAIN)
    repo.rows("UPDATE lesson SET at = 0, used_at = NULL")
    pass_sessions(repo)
    told = Conversation(repo).start().person
    repo.settle()
    told += Conversation(repo).start().person
    assert repo.recall("--status=archived") == [unused] and unused in told and PLAIN in told


def test_disuse_counts_from_arrival(repo, make_repo):
    other = make_repo("other")
    other.load([{"content": "Invoices are numbered yearly.", "created_at": "2020-01-01"}])
    repo.load([{"content": PLAIN, "created_at": "2020-01-01"}])
    repo.data("import", "-", stdin=other.uptake("export", "--to", "jsonl").stdout)
    pass_sessions(repo)
    assert repo.data("curate")["archived"] == []
    repo.rows("UPDATE lesson SET arrived_at = arrived_at - 91 * 86400")
    assert len(repo.data("curate")["archived"]) == 2
