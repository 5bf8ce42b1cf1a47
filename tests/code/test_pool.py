"""The pool that parses files."""

import multiprocessing
import time

import pytest

from uptake.code.pool import process_pool


def wait_for_ever(started):
    started.touch()
    time.sleep(600)


def test_an_interruption_cuts_short_what_runs_and_drops_what_is_queued(tmp_path):
    marks = [tmp_path / str(n) for n in range(20)]
    with pytest.raises(KeyboardInterrupt), process_pool(2) as pool:
        for mark in marks:
            pool.submit(wait_for_ever, mark)
        while not marks[0].exists():
            time.sleep(0.01)
        raise KeyboardInterrupt
    assert sum(mark.exists() for mark in marks) <= 2 and multiprocessing.active_children() == []
