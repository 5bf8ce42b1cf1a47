"""A concern in a conversation, and its mention after a commit."""

import pytest

from support import sample
from support.concerns import CONCERN, MENDED, SUSPECTS, counted, listed
from support.conversation import Conversation
from support.replies import not_an_answer

MENTION = "1 possible bug still open"


@pytest.fixture
def id(chat, model):
    model.script("selection", SUSPECTS)
    model.script("grading", not_an_answer(), when="Carry on.")
    told = chat.turn()
    assert sample.QUESTION in told.person and CONCERN not in str(told.output)
    return told.handle


def idle_turn(chat):
    """All that the hooks say in it."""
    return str([chat.prompt().output, chat.finish().output])


def slash(chat, name, words=""):
    chat.prompt(f"/uptake:{name} {words}")
    return chat.repo.uptake("slash", name, chat.session).stdout


def test_it_follows_the_key_and_the_agent_learns_it_only_then(chat, id):
    assert CONCERN not in str(chat.prompt(sample.ANSWER).output)
    told = chat.finish().person
    assert told.index(sample.KEY) < told.index(f"{CONCERN} Is that what you want?")
    assert f"/uptake:fix {id}\n" in told and f"/uptake:fix {id} --dismiss" in told
    assert f"Concern: {CONCERN}" in chat.prompt("Why?").agent


def test_a_skip_shows_it_without_the_key(chat, id):
    skipped = chat.prompt("skip")
    chat.finish()
    later = chat.prompt("No, mend it.")
    assert CONCERN in skipped.person and CONCERN in later.agent
    assert sample.KEY not in str([skipped.output, later.output])


def test_the_slash_command_hands_it_over_or_dismisses_it(chat, id):
    assert sample.KEY in slash(chat, "fix")
    assert "has asked the user" not in chat.prompt().agent
    assert "intended" in slash(chat, "fix", f"{id} --dismiss")
    assert counted(chat.repo, "--session", chat.session) == {"raised": 1, "dismissed": 1}


def test_a_false_key_takes_no_answer_and_is_not_told_again(chat, id):
    chat.prompt(sample.ANSWER)
    chat.finish()
    chat.repo.data("fix", id, "--not-reproduced")
    assert sample.KEY not in chat.prompt("Why?").agent
    assert "did not reproduce" in chat.prompt(f"/uptake:answer {id} False").person
    assert sample.KEY not in chat.prompt(f"/uptake:grade {id} 3").person


def test_an_ignored_one_is_mentioned_once_after_the_persons_commit(chat, id):
    assert MENTION not in idle_turn(chat)
    chat.repo.commit()
    told = idle_turn(chat)
    assert MENTION in told and f"/uptake:fix {id}" in told and CONCERN not in told
    chat.repo.commit({"README": "Hello"})
    assert MENTION not in idle_turn(chat) + idle_turn(chat)
    assert len(listed(chat.repo)) == 1


def test_the_agents_commit_is_followed_in_the_same_turn(chat, id):
    chat.prompt()
    chat.bash("git commit -qam Sooner")
    assert MENTION in chat.finish().person


def test_a_commit_that_fixes_it_is_followed_by_nothing(chat, id):
    chat.repo.commit({sample.PATH: MENDED})
    assert MENTION not in idle_turn(chat) + idle_turn(chat)


def test_a_pause_holds_the_mention_back(chat, id):
    chat.repo.data("pause")
    chat.repo.commit()
    assert MENTION not in idle_turn(chat)
    chat.repo.data("resume")
    assert MENTION in idle_turn(chat)


def test_one_that_was_never_shown_outlives_its_session_and_pruning(chat, model):
    repo = chat.repo
    model.script("selection", SUSPECTS)
    chat.prompt()
    chat.edit()
    chat.settle()
    chat.end()
    chat.settle()
    for table in ("offer", "question", "concern"):
        repo.rows(f"UPDATE {table} SET at = at - 400 * 86400")
    repo.commit()
    later = Conversation(repo)
    later.start()
    later.settle()
    assert repo.rows("SELECT * FROM offer") == repo.rows("SELECT * FROM showing") == []
    assert MENTION in idle_turn(later)
    [concern] = listed(repo)
    assert sample.QUESTION in repo.uptake("show", concern["id"]).stdout
    assert repo.data("answer", concern["id"], sample.ANSWER)["concern"] == CONCERN
