"""0.1.0 named a job's provider by one checksum, where there may now be two."""

import pytest

from uptake.core.provider import current_provider
from uptake.store import grading_jobs, jobs, lifecycle, scratch
from uptake.store.jobs import JobKind


@pytest.mark.parametrize("port", [1, 2], ids=["same endpoint", "another"])
def test_its_job_runs_under_the_same_variables_only(monkeypatch, port):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:1")
    old, _ = current_provider().split("-")
    store = scratch.empty()
    lifecycle.migrate(store)
    jobs.enqueue(store, JobKind.GRADE_ANSWER, "attempt", 0, provider=old)

    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{port}")
    here, may_run = current_provider(), port == 1
    assert bool(jobs.next_job(store, here, 1)) == may_run
    assert bool(grading_jobs.next_due(store, here, 1)) == may_run
    assert jobs.waiting_causes(store, here) == ({} if may_run else {"other_provider": 1})
    store.close()
