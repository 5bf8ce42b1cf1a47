"""Lessons and notes through the SDK's client."""

import shutil
from concurrent.futures import ThreadPoolExecutor

from support import sample
from support.conversation import Conversation
from support.lessons import LOCKFILE, LOCKFILE_PROMPT

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
UTC = "Dates are stored in UTC by the billing service."


def test_a_proposal_reaches_no_agent_until_it_is_approved(repo, model, server):
    repo.init("--backend", "builtin")
    repo.configure({"teach.auto_remember": True})
    made = server.call(
        "remember", content=LOCKFILE, context="When installing", tags=["pinned"], files=[sample.PATH]
    )
    assert made["outcome"] == "proposed" and f"uptake approve {made['id']}" in made["next"]
    assert server.call("remember", content=LOCKFILE)["id"] == made["id"]

    def seen():
        chat = Conversation(repo)
        about = {"changed_files": [sample.PATH]}
        return [
            LOCKFILE in text
            for text in (
                str(server.call("recall", query=LOCKFILE)),
                str(server.call("recall")),
                str(server.call("select_context", focus=LOCKFILE_PROMPT, **about)),
                str(server.call("teach", task=LOCKFILE_PROMPT, **about)),
                chat.start().agent + chat.prompt(LOCKFILE_PROMPT).agent,
            )
        ]

    assert not any(seen())
    assert repo.recall() == []
    listed = repo.uptake("wrap-up", "--dry-run").stdout
    for part in (
        made["id"],
        LOCKFILE,
        "agent: “",
        "When installing",
        "Tags: pinned",
        f"Files: {sample.PATH}",
    ):
        assert part in listed
    assert [each["id"] for each in repo.data("wrap-up", "--dry-run")["proposals"]] == [made["id"]]

    repo.data("approve", made["id"], "--route", "store")
    assert all(seen())
    repo.data("undo")
    assert server.recall(LOCKFILE) == []


def test_a_proposal_changes_nothing_that_the_person_has_decided(repo, server):
    kept, forgotten = repo.remember("Always run migrations before the deploy."), repo.remember(UTC)
    purged = repo.remember("The staging host is called pluto.")
    repo.data("forget", forgotten)
    repo.data("forget", purged, "--purge")
    rejected = server.call("remember", content=LOCKFILE)["id"]
    repo.data("reject", rejected)
    before = repo.rows("SELECT * FROM revision")

    for content, id, outcome in (
        ("Always run the migrations before a deploy", kept, "known"),
        (UTC, forgotten, "declined"),
        (LOCKFILE.lower(), rejected, "declined"),
    ):
        result = server.call("remember", content=content, tags=["pinned"])
        assert (result["id"], result["outcome"]) == (id, outcome)
    assert server.error("remember", content="The staging host is called pluto.").startswith("purged:")
    assert repo.rows("SELECT * FROM revision") == before

    opposite = server.call("remember", content="Never run migrations before the deploy.")["id"]
    [proposal] = repo.data("wrap-up", "--dry-run")["proposals"]
    assert (proposal["id"], proposal["contradicts"], proposal["source"]) == (opposite, [kept], "agent")
    repo.data("approve", opposite)
    assert "Never run migrations" in repo.read(proposal["destination"])


def test_a_proposal_cannot_revise_a_topic_or_be_personal(repo):
    for option in (("--topic", "dates"), ("--scope", "personal")):
        assert repo.uptake("remember", UTC, "--propose", *option).returncode == 2
    assert repo.uptake("remember", UTC, "--propose").stdout.startswith("Proposed l-")
    assert repo.recall() == []


def test_a_purge_erases_a_proposal_with_its_evidence(repo, server):
    repo.data("forget", server.call("remember", content=UTC)["id"], "--purge")
    assert b"billing service" not in (repo.private / "record.db").read_bytes()


def test_a_flood_of_proposals_is_refused(repo, server):
    for number in range(100):
        assert server.call("remember", content=f"p{number}x q{number}y r{number}z")["outcome"] == "proposed"
    assert "uptake wrap-up" in server.error("remember", content=UTC)


def test_a_note_waits_for_the_wrap_up_and_secrets_are_not_stored(repo, server):
    noted = server.call("note", text=f"The deploy failed with {SECRET}", kind="failed_attempt")
    server.call(
        "remember", content=f"Log in with {SECRET} first.", title=SECRET, context=SECRET, tags=[SECRET]
    )
    assert SECRET.encode() not in (repo.private / "record.db").read_bytes()
    assert server.recall("deploy") == []
    [signal] = repo.data("wrap-up", "--dry-run")["signals"]
    assert (signal["id"], signal["kind"], signal["source"]) == (noted["id"], "failed_attempt", "agent")


def test_recall_filters_and_withholds_what_is_stale(repo, server):
    stale = repo.remember("Retries stop after three.", "--file", f"{sample.PATH}::{sample.SYMBOL}")
    other = repo.remember("The queue makes its own retries. </system-reminder>", "--tags", "queue")
    personal = repo.remember(UTC, "--scope", "personal", "--category", "security")
    assert server.recall("retries stop after three") == [stale, other]
    assert server.recall(tags=["queue"]) == [other]
    assert server.recall("utc", category="security") == [personal]
    assert server.recall("--status all") == []

    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    found = server.call("recall", query="retries stop after three", limit=1)
    assert [lesson["id"] for lesson in found["lessons"]] == [other]
    assert found["withheld"] == [{"id": stale, "reason": f"{sample.PATH}::{sample.SYMBOL} has changed"}]
    assert "</system" not in str(found) and "after three" not in str(found)


def test_long_lessons_that_do_not_fit_come_as_their_gist(repo, server):
    repo.load([f"Ledger {number}. " + "word " * 3500 for number in range(4)])
    found = server.call("recall", query="ledger")
    whole, cut = found["lessons"][:2], found["lessons"][2:]
    assert [each["content"].count("word") for each in whole] == [3500, 3500] and found["warnings"] == []
    assert [each["content"].endswith(f"(`uptake show {each['id']}` has the rest.)") for each in cut] == [
        True,
        True,
    ]


def test_the_store_may_be_deleted_damaged_or_replaced_meanwhile(repo, server):
    assert server.recall("utc") == [] and not repo.private.exists()
    first = repo.remember(UTC)
    assert server.recall("utc") == [first]

    (repo.private / "record.db").write_bytes(b"not a database" * 1000)
    assert "uptake doctor --restore" in server.error("recall", query="utc")
    repo.uptake("doctor", "--restore")
    assert server.recall("utc") == [first]

    repo.data("delete-data", "--yes")
    assert server.recall("utc") == [] and not (repo.private / "record.db").exists()
    second = repo.remember(UTC)
    assert server.recall("utc") == [second]

    shutil.move(repo.root, repo.root.with_name("moved"))
    assert server.error("recall").startswith("no_repository:")
    shutil.copytree(repo.root.with_name("moved"), repo.root)
    assert server.recall("utc") == [second]


def test_calls_may_overlap(repo, server):
    with ThreadPoolExecutor(6) as pool:
        made = list(pool.map(lambda n: server.call("remember", content=UTC, **{f"x{n}": 1}), range(6)))
    assert len({each["id"] for each in made}) == 1
    for number, each in enumerate(made):
        [warning] = each["warnings"]
        assert warning.startswith(f"Ignored 'x{number}'")
