"""Events that find the store held or the disk full: kept in order, or refused in so many words."""

import json
import os
import time

import pytest

from support import sample
from support.conversation import Conversation, installed_commands
from support.holding import locked, no_worker
from uptake.conversation import inbox
from uptake.core.files import DRAFT
from uptake.core.ids import new_id

ANSWER = f"/uptake:answer {sample.ANSWER}"


def test_an_answer_that_a_full_disk_cannot_take_is_refused(chat, repo):
    chat.turn()
    [command] = installed_commands(repo, "UserPromptSubmit")
    payload = json.dumps(chat.payload("UserPromptSubmit", prompt=ANSWER))
    done = repo.run("sh", "-c", f"ulimit -f 0; {command}", stdin=payload, env=chat.env)
    assert "could not save this" in json.loads(done.stdout)["systemMessage"]
    assert repo.rows("SELECT * FROM attempt") == list((repo.private / "inbox").iterdir()) == []


def test_an_answer_that_a_full_inbox_cannot_take_is_refused(chat, repo):
    chat.turn()
    for number in range(2 * inbox.MAX_EVENTS):
        repo.write(f".git/uptake/inbox/{number}.json", "{}")
    with no_worker(repo), locked(repo):
        assert "could not save this" in chat.prompt(ANSWER).person


def test_an_answer_kept_while_the_store_is_broken_is_said_to_be_saved(chat, repo):
    chat.turn()
    file = repo.private / "record.db"
    sound = file.read_bytes()
    file.write_bytes(b"not a database" * 500)
    told = chat.prompt(ANSWER).person
    assert "uptake doctor" in told and "has saved this" in told
    file.write_bytes(sound)
    assert sample.FEEDBACK in chat.prompt().person + chat.finish().person


def test_a_hook_leaves_another_sessions_backlog_to_the_worker(chat, repo):
    chat.turn()
    with no_worker(repo):
        with locked(repo):
            chat.prompt(ANSWER)
        Conversation(repo).prompt()
        assert repo.rows("SELECT answer FROM attempt") == []
    Conversation(repo).read()
    repo.settle()
    assert repo.rows("SELECT answer FROM attempt") == [{"answer": sample.ANSWER}]


def test_an_event_does_not_overtake_its_sessions_backlog(chat, repo):
    repo.settle()
    with no_worker(repo):
        with locked(repo):
            chat.prompt("/uptake:pause")
        [kept] = (repo.private / "inbox").iterdir()
        for number in range(200):
            kept.with_name(f"{number:06}{kept.name}").write_bytes(kept.read_bytes())
        chat.prompt("/uptake:resume")
    chat.prompt()
    repo.settle()
    assert repo.rows("SELECT value FROM state WHERE key = 'pauses'") == [{"value": "{}"}]


def test_a_slash_command_gets_the_words_that_waited_in_the_inbox(chat, repo):
    wanted, other = repo.remember("Uploads need a checksum."), repo.remember("Tabs are banned in YAML.")
    repo.settle()
    with no_worker(repo):
        with locked(repo):
            chat.prompt("/uptake:recall checksum")
        said = repo.uptake("slash", "recall", chat.session).stdout
    assert wanted in said and other not in said


def test_a_worker_that_cannot_start_does_not_cost_the_reply(chat, repo):
    chat.turn()
    (repo.private / "worker.started").unlink()
    (repo.private / "worker.started").mkdir()
    assert "answer saved" in chat.prompt(ANSWER).person
    assert "worker.started" in repo.uptake("doctor").stdout


@pytest.mark.parametrize("ending, left", [(".json.failed", inbox.MAX_FAILED), (f".json.7{DRAFT}", 1)])
def test_what_is_left_in_the_inbox_stays_bounded(chat, repo, ending, left):
    names = [new_id(time.time() - 86400 * days) + ending for days in range(80)]
    for name in names:
        repo.write(f".git/uptake/inbox/{name}", "")
    chat.start()
    repo.settle()
    assert sorted(os.listdir(repo.private / "inbox"), reverse=True) == names[:left]
