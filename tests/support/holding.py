"""Hold uptake's locks, as another of its processes would."""

import fcntl
import sqlite3
from contextlib import closing, contextmanager


@contextmanager
def locked(repo, mode="IMMEDIATE"):
    with closing(sqlite3.connect(repo.private / "record.db", timeout=30, isolation_level=None)) as store:
        store.execute(f"BEGIN {mode}")
        yield


@contextmanager
def no_worker(repo):
    """Hooks take this lock for a running worker, and start none."""
    with open(repo.private / "worker.started", "a") as claim:
        fcntl.flock(claim, fcntl.LOCK_SH)  # shared, so that `is_claimed` takes it for no worker's
        yield


def is_claimed(repo):
    """Whether a worker holds the lock that it was started with."""
    file = repo.private / "worker.started"
    if not file.is_file():
        return False
    with open(file) as claim:
        try:
            fcntl.flock(claim, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
