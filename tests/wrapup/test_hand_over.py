"""The next session starts where the last one ended."""

import pytest

from support.conversation import Conversation
from support.fake_claude import says
from support.lessons import every_byte
from support.processes import wait_until

SUMMARY, NEXT = "Currency import: the parser is fixed, and uncommitted.", "Backfill the March invoices."
REPLY = {"signals": [], "handover": {"summary": SUMMARY, "next": NEXT}}


@pytest.fixture
def backend():
    return "claude"


@pytest.fixture
def worked(session, model):
    model.script("signals", REPLY)
    return session.fixed()


def end(session):
    session.chat.end()
    session.repo.settle()


def test_the_capture_call_writes_it_for_the_agent_and_one_line_for_the_person(repo, worked, model):
    end(worked)
    chat = Conversation(repo)
    told = chat.start()
    assert SUMMARY in told.agent and NEXT in told.agent and len(model.calls()) == 1
    [line] = [line for line in told.person.splitlines() if SUMMARY in line]
    assert NEXT in line
    later = chat.prompt()
    assert SUMMARY not in later.agent + later.person
    assert SUMMARY not in repo.uptake("export").stdout, "nobody approved it, so it is not shared"


def test_after_clear_it_comes_with_the_next_prompt(repo, worked, model):
    model.script("signals", says(REPLY, held=True))
    worked.chat.end("clear")
    wait_until(lambda: model.calls("signals"), "the call")
    chat = Conversation(repo)
    assert SUMMARY not in chat.start("clear").agent
    model.release()
    repo.settle()
    told = chat.prompt()
    assert SUMMARY in told.agent and SUMMARY in told.person
    assert SUMMARY not in chat.prompt().agent


@pytest.mark.parametrize("when", ["in the session", "after it"])
def test_close_overrides_it(repo, worked, when):
    if when == "in the session":
        repo.data("close", "--summary", "My own words.", "--session", worked.session)
        repo.rows("UPDATE closing SET at = at - 900")
    end(worked)
    if when == "after it":
        repo.data("close", "--summary", "My own words.")
    told = Conversation(repo).start()
    assert "My own words." in told.agent and "My own words." in told.person and SUMMARY not in told.agent


def test_it_replaces_the_close_of_an_earlier_session(repo, worked):
    repo.data("close", "--summary", "Last week's work.")
    repo.rows("UPDATE closing SET at = at - 7200, session = NULL")
    end(worked)
    told = Conversation(repo).start()
    assert SUMMARY in told.agent and "Last week" not in told.agent


@pytest.mark.parametrize("change", ["agent = 'codex'", "provider = 'a-b'", "worktree = '/elsewhere'"])
def test_it_stays_with_its_provider_and_work_tree(repo, worked, change):
    end(worked)
    repo.configure({"model.any_client": False})
    repo.rows(f"UPDATE session SET {change}")
    chat = Conversation(repo)
    assert SUMMARY not in chat.start().agent + chat.prompt().agent


def test_a_later_call_brings_it_up_to_date(repo, worked, model):
    worked.chat.compact()
    repo.settle()
    model.script("signals", {"signals": [], "handover": {"summary": "All done.", "next": ""}})
    worked.person("That is all for the import.")
    end(worked)
    assert SUMMARY in model.calls("signals")[-1].stdin
    told = Conversation(repo).start().agent
    assert "All done." in told and NEXT not in told


def test_a_purge_reaches_it(repo, worked):
    end(worked)
    repo.data("forget", repo.remember(NEXT), "--purge")
    assert "March invoices" not in every_byte(repo.private)
