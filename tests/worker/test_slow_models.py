"""A model that is slow or never answers holds up no hook and leaves nothing behind."""

import os
import signal

from support import processes, sample
from support.fake_claude import hangs, says
from support.processes import wait_until
from support.replies import asks


def test_no_hook_waits_for_the_model(chat, repo, model):
    model.script("selection", says(asks(), held=True))
    chat.prompt()
    chat.edit()
    [call] = wait_until(model.calls)
    assert not any([chat.stop(), chat.prompt(), chat.bash("true"), chat.start("compact")])
    assert call.pid in processes.running(model.folder)
    assert repo.data("status")["jobs"]["pending"] > 0

    model.release()
    assert sample.QUESTION in chat.finish().person
    assert repo.data("status")["jobs"]["pending"] == 0
    assert len(model.calls()) == 1


def test_fifty_turns_with_a_hanging_model_have_one_worker_and_leave_nothing(chat, repo, model):
    repo.configure({"model.timeout_seconds": 3, "model.calls_per_hour": 6})
    model.script("selection", hangs())
    for limit in range(3, 53):
        chat.prompt()
        chat.edit(sample.PATH, f"> {limit}:", f"> {limit + 1}:")
        chat.stop()
        # One that has finished may be seen beside its successor, but only one is ever at work.
        assert len(repo.workers()) <= 2
        assert len({call.pid for call in model.calls()} & processes.running(model.folder).keys()) <= 1
    repo.settle()
    wait_until(lambda: not processes.running(model.folder), "the model's processes to end")
    assert repo.rows("SELECT outcome FROM model_call") == [{"outcome": "timeout"}] * 2


def test_hooks_start_no_second_worker(chat, repo, model):
    model.script("selection", hangs())
    chat.prompt()
    chat.edit()
    wait_until(model.calls)
    [worker] = repo.workers()
    for _ in range(3):
        chat.bash("touch notes.py")
        chat.start("resume")
        assert repo.workers() == [worker]


def test_a_killed_worker_takes_the_model_with_it_and_its_job_is_redone(chat, repo, model):
    model.script("selection", hangs(), asks())
    chat.prompt()
    chat.edit()
    wait_until(lambda: model.calls() and len(processes.running(model.folder)) == 2, "the model and its child")
    [worker] = repo.workers()
    os.kill(worker, signal.SIGKILL)
    wait_until(lambda: not processes.running(model.folder), "the model's processes to end")

    chat.finish()
    chat.prompt()
    assert sample.QUESTION in chat.finish().person


def test_data_deleted_during_a_call_stays_deleted(chat, repo, model):
    model.script("selection", says(asks(), held=True))
    chat.prompt()
    chat.edit()
    wait_until(model.calls)
    repo.data("delete-data", "--yes")
    model.release()
    repo.settle()
    assert not any(sample.KEY.encode() in f.read_bytes() for f in repo.private.rglob("*") if f.is_file())
