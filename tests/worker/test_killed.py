"""A worker that is killed, or runs out of disk, leaves nothing behind and loses no job."""

import errno
import os
import signal
import sqlite3
import sys

import pytest

from support import processes
from support.fake_claude import hangs
from support.holding import no_worker
from support.processes import wait_until
from uptake.project import Project
from uptake.store import jobs
from uptake.worker import loop, tasks

DIES_ON_STARTING_A_MODEL = """
import os, subprocess, sys
from uptake.models.client_process import run_cli

class Fatal(subprocess.Popen):
    def __init__(self, argv, **how):
        super().__init__(argv, **how)
        if sys.argv[1] in argv:
            print("started", flush=True)
            os.kill(os.getpid(), 9)

subprocess.Popen = Fatal
run_cli([sys.executable, "-c", "import time; time.sleep(600)", sys.argv[1]], "", 600, {})
"""
# While the lock is held, a pause moves the clocks on and takes no time.
WAITS_A_MINUTE_FOR_ITS_LOCK = """
import sys, time
from filelock import FileLock
from uptake.worker.loop import work

lock, waited, sleep = FileLock(sys.argv[1]), 0, time.sleep

def pause(seconds):
    global waited
    waited += seconds
    if waited > 60:
        time.sleep = sleep
        lock.release()
        print("released")

for name in ("monotonic", "perf_counter"):
    setattr(time, name, lambda clock=getattr(time, name): clock() + waited)
time.sleep = pause
lock.acquire()
work(".")
"""


def test_a_killed_worker_leaves_no_temporary_folder(chat, repo, model, home):
    model.script("selection", hangs())
    chat.prompt()
    chat.edit()
    [call] = wait_until(model.calls)
    assert os.path.isdir(call.cwd)
    [worker] = repo.workers()
    os.kill(worker, signal.SIGKILL)
    wait_until(lambda: not os.listdir(home / "tmp"), "the folder to go")


def test_a_model_ends_with_a_worker_that_dies_as_it_starts_it(repo):
    mark = repo.root / "model"
    assert repo.run(sys.executable, "-c", DIES_ON_STARTING_A_MODEL, f"{mark}/").stdout == "started\n"
    wait_until(lambda: not processes.running(mark), "the model to end")


def test_a_worker_waits_for_one_that_is_slow_to_leave(chat, repo):
    repo.settle()
    with no_worker(repo):
        chat.start()
    assert repo.rows("SELECT kind FROM job")
    done = repo.run(sys.executable, "-c", WAITS_A_MINUTE_FOR_ITS_LOCK, repo.private / "worker.lock")
    assert done.stdout == "released\n", done.stderr
    repo.settle()
    assert repo.rows("SELECT kind FROM job") == []


def fill_store(project, *_):
    project.store.value(f"PRAGMA max_page_count = {project.store.value('PRAGMA page_count')}")
    try:
        project.store.run("INSERT INTO blob VALUES ('large', 0, zeroblob(1000000))")
    finally:
        project.store.value("PRAGMA max_page_count = 1000000")


def fill_file(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def hit_bug(*_):
    raise sqlite3.OperationalError("no such column: x")


@pytest.mark.parametrize(
    "task, cause, tries",
    [(fill_store, "cannot_write", 0), (fill_file, "cannot_write", 0), (hit_bug, "crashed", 1)],
)
def test_a_full_disk_is_no_bug_and_costs_a_job_no_try(chat, repo, monkeypatch, task, cause, tries):
    repo.settle()
    monkeypatch.setattr(tasks, "run", task)
    with no_worker(repo), Project.at(repo.root) as project:
        jobs.enqueue(project.store, jobs.JobKind.GRADE_ANSWER, "an attempt", 0)
        loop._run(project, jobs.next_job(project.store, "", 0))
    assert repo.rows("SELECT cause, tries FROM job") == [{"cause": cause, "tries": tries}]
    assert ("This is a bug" in repo.uptake("doctor").stdout) == (cause == "crashed")
