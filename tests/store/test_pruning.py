"""Pruning keeps what queued jobs still need."""

from contextlib import closing

from uptake.core.times import HOUR
from uptake.store import change_log, jobs, lifecycle, pruning
from uptake.store.jobs import JobKind


def test_a_waiting_change_keeps_its_text_and_a_late_question_is_dropped(tmp_path):
    with closing(lifecycle.open_store(tmp_path)) as store:
        change_log.add_blobs(store, {"needed": "a", "unused": "b"}, 0)
        jobs.enqueue(store, JobKind.TRACK_CHANGES, "s", 0, {"before": {"a.py": [1, 1, "needed"]}})
        jobs.enqueue(store, JobKind.CHOOSE_QUESTION, "s", 0)
        pruning.prune(store, 2 * HOUR)
        assert [change_log.blob(store, key) for key in ("needed", "unused")] == ["a", None]
        assert jobs.pending(store) == jobs.pending(store, JobKind.TRACK_CHANGES) == 1
