"""`curate`, `merge` and `settle` as a person runs them, and curation in the background."""

import time

import pytest

from support.conversation import Conversation
from support.fake_claude import logged_out
from uptake.core.times import DAY

SAME = ("Always pin the base image.", "always pin the base image")
ALIKE = ("Kafka only orders messages within a partition.", "Message order in Kafka holds per partition.")
OPPOSED = ("Set the timeout to 30 seconds.", "Set the timeout to 300 seconds.")


def ids(report, kind):
    return [each.get("ids") or each["id"] for each in report[kind]]


def remember_all(repo, *texts):
    return [repo.remember(text) for text in texts]


def test_a_dry_run_shows_each_pair_and_changes_nothing(repo):
    handles = remember_all(repo, *SAME, *ALIKE, *OPPOSED)
    before = repo.rows("SELECT * FROM lesson")
    shown = repo.uptake("curate", "--dry-run").stdout
    assert all(text in shown for text in (*handles, *SAME, *ALIKE, *OPPOSED, "Would merge", "30 and 300"))
    assert repo.rows("SELECT * FROM lesson") == before
    report = repo.data("curate")
    assert [ids(report, kind) for kind in ("merged", "suggested", "conflicts")] == [
        [handles[:2]],
        [handles[2:4]],
        [handles[4:]],
    ]
    assert repo.recall("--status", "merged") == [handles[1]]


def test_a_suggestion_is_accepted_with_one_command_and_undone_with_another(repo):
    keep, other = repo.remember(ALIKE[0], "--tags", "a"), repo.remember(ALIKE[1], "--tags", "b")
    assert repo.data("merge", keep, other)["lesson"]["tags"] == ["a", "b"]
    assert repo.recall() == [keep]
    assert repo.json("merge", other, keep)["error"]["code"] == "not_active"
    repo.data("restore", other)
    assert repo.data("show", keep)["lesson"]["tags"] == ["a"]
    assert not any(repo.data("curate")["totals"].values())


def test_a_merge_that_cannot_be_made_whole_is_not_made(repo):
    keep, other = remember_all(repo, *ALIKE)
    personal = repo.remember("Mine alone.", "--scope", "personal")
    assert repo.json("merge", keep, other, personal)["error"]["code"] == "bad_scope"
    assert repo.json("merge", keep, other, keep)["error"]["code"] == "same_lesson"
    assert repo.recall("--status", "merged") == []


def test_a_settled_pair_stays_settled_until_a_text_changes(repo):
    a, b, unrelated = remember_all(repo, *OPPOSED, SAME[0])
    assert repo.json("settle", a, b, "--keep", unrelated)["error"]["code"] == "bad_choice"
    assert repo.data("settle", a, b, "--keep", "both") == {"kept": [a, b], "archived": [], "written": []}
    repo.data("edit", a, "--tags", "network")
    assert repo.data("curate")["conflicts"] == []
    repo.data("edit", b, "--content", "Set the timeout to 60 seconds.")
    assert ids(repo.data("curate"), "conflicts") == [[a, b]]
    assert repo.data("settle", a, b, "--keep", b) == {"kept": [b], "archived": [a], "written": []}
    repo.data("forget", a, "--purge")
    assert repo.rows("SELECT * FROM pair_decision") == []


def test_the_security_lesson_is_the_one_kept(repo):
    plain, security = repo.remember(SAME[0]), repo.remember(SAME[1], "--category", "security")
    assert ids(repo.data("curate"), "merged") == [[security, plain]]


def test_a_long_report_is_cut_and_says_so(repo):
    repo.load([form.format(number) for number in range(5) for form in ("Drain node {}.", "Drain node {}")])
    report = repo.data("curate", "--dry-run", "--limit", "2")
    assert (len(report["merged"]), report["totals"]["merged"]) == (2, 5)
    assert "And 3 more" in repo.uptake("curate", "--limit", "2").stdout


@pytest.mark.parametrize(("sessions", "days", "archived"), [(50, 91, True), (49, 91, False), (50, 89, False)])
def test_only_what_is_unused_for_both_spans_is_archived(repo, sessions, days, archived):
    unused, recalled = remember_all(repo, "Thumbnails come from the proxy.", "Invoices are numbered yearly.")
    repo.remember("Zip entries can escape.", "--category", "security")
    repo.remember("Ask before a release.", "--tags", "Pinned")
    repo.remember("Mine alone.", "--scope", "personal")
    repo.rows("UPDATE lesson SET at = ?, used_at = NULL", time.time() - days * DAY)
    repo.rows(
        "INSERT INTO session (number, id, agent, started_at, seen_at) VALUES (?, 's', 'claude', 0, 0)",
        sessions,
    )
    assert repo.recall("invoices") == [recalled]
    assert ids(repo.data("curate"), "archived") == [unused] * archived
    assert repo.recall("thumbnails", "--status", "archived") == [unused] * archived
    if archived:
        repo.data("restore", unused)
        assert repo.data("curate")["archived"] == []


def test_a_lesson_that_took_in_a_security_lesson_is_not_archived(repo):
    keeper = repo.remember("Check entry names when unzipping.", "--category", "gotchas")
    other = repo.remember("Zip entries can escape.", "--category", "security")
    repo.data("merge", keeper, other)
    repo.rows("UPDATE lesson SET at = 0, used_at = NULL")
    repo.rows("INSERT INTO session (number, id, agent, started_at, seen_at) VALUES (50, 's', 'claude', 0, 0)")
    assert repo.data("curate")["archived"] == []


def test_an_edited_lesson_is_categorised_again_and_a_stale_one_is_listed(repo):
    repo.commit({"pay.py": "def fee():\n    return 1\n"})
    edited, cites = (
        repo.remember("Prefer small commits."),
        repo.remember("It is flat.", "--file", "pay.py::fee"),
    )
    repo.data("edit", edited, "--content", "Never log passwords.")
    repo.commit({"pay.py": "def fee():\n    return 2\n"})
    report = repo.data("curate")
    assert repo.data("show", edited)["lesson"]["category"] == "security"
    assert ids(report, "stale") == [cites]


@pytest.mark.parametrize(
    ("verdict", "kind"), [("duplicate", "suggested"), ("conflict", "conflicts"), ("distinct", None)]
)
def test_the_model_judges_a_suggestion_once_and_never_merges(chat, repo, model, verdict, kind):
    repo.configure({"model.calls_per_hour": 0})
    both = remember_all(repo, *ALIKE)
    repo.settle()
    repo.configure({"model.calls_per_hour": 60})
    model.script("preparing", {"lessons": []})
    model.script("pairs", {"pairs": [{"pair": n, "verdict": verdict, "reason": "Because."} for n in (1, 7)]})
    repo.data("curate", "--dry-run")
    assert model.calls() == []
    for _ in range(2):
        report = repo.data("curate")
        found = {name: ids(report, name) for name in ("merged", "suggested", "conflicts") if report[name]}
        assert found == ({kind: [both]} if kind else {})
        assert not kind or "Because." in report[kind][0]["reason"]
    (call,) = model.calls("pairs")
    assert all(text in call.stdin for text in ALIKE)


def test_a_failing_model_leaves_the_suggestions_standing(chat, repo, model):
    model.script("preparing", {"lessons": []})
    model.script("pairs", logged_out())
    both = remember_all(repo, *ALIKE)
    repo.settle()
    result = repo.json("curate")
    assert result["degraded"]
    assert ids(result["data"], "suggested") == [both]


@pytest.mark.parametrize("dry_run", [False, True])
def test_it_runs_every_few_sessions_and_tells_the_person_once(repo, model, dry_run):
    repo.commit_sample()
    repo.init("--backend", "builtin")
    repo.configure({"curation.every_sessions": 2, "curation.dry_run": dry_run})
    remember_all(repo, *SAME, *OPPOSED)
    told = []
    for _ in range(4):
        chat = Conversation(repo)
        first = chat.start().person
        repo.settle()
        told.append(first + chat.prompt().person)
    assert ["1 conflict" in text for text in told] == [False, True, False, False]
    assert ("would merge 1" if dry_run else "merged 1") in told[1]
    assert len(repo.recall("--status", "merged")) == (not dry_run)
