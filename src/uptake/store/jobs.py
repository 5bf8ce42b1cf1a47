"""The job queue. One worker runs at a time, and a job stays here until it is done."""

from __future__ import annotations

import json
from enum import StrEnum

from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from uptake.store.database import Store


class JobKind(StrEnum):
    """In order of priority: quick local work, then grading, which someone is waiting for."""

    READ_SNAPSHOT = "read_snapshot"
    TRACK_CHANGES = "track_changes"
    PREVIEW_CHANGES = "preview_changes"
    RECHECK_QUESTIONS = "recheck_questions"
    CHECK_ANCHORS = "check_anchors"
    MENTION_CONCERNS = "mention_concerns"
    GRADE_ANSWER = "grade_answer"
    GRADE_POSSIBLE_ANSWERS = "grade_possible_answers"
    CHOOSE_QUESTION = "choose_question"
    OFFER_CARD = "offer_card"
    READ_TRANSCRIPT = "read_transcript"
    START_UPKEEP = "start_upkeep"
    READ_EARLIER_TRANSCRIPTS = "read_earlier_transcripts"
    FIND_SIGNALS_BY_MODEL = "find_signals_by_model"
    EXTRACT_LESSONS = "extract_lessons"
    WRITE_CUES = "write_cues"
    CURATE_LESSONS = "curate_lessons"
    REWORD_CARDS = "reword_cards"


GRADING = (JobKind.GRADE_ANSWER, JobKind.GRADE_POSSIBLE_ANSWERS)
# Whether provider ?1 may run a job. The first checksum covers every variable, and version 1 stored no other.
MAY_RUN = "substr(coalesce(provider, ?1), 1, 8) = substr(?1, 1, 8)"


class Job(Record):
    id: int
    kind: JobKind
    key: str
    payload: Any
    provider: str | None
    priority: int
    queued_at: float
    due_at: float
    tries: int
    cause: str | None


def enqueue(
    store: Store,
    kind: JobKind,
    key: str,
    now: float,
    payload: object = None,
    provider: str | None = None,
    delay: float = 0,
) -> None:
    """Queue a job. It replaces one of the same kind and key, and so runs again if that one is running."""
    fields = {"kind": kind, "key": key, "payload": json.dumps(payload), "provider": provider}
    times = {"priority": list(JobKind).index(kind), "queued_at": now, "due_at": now + delay}
    store.insert("job", {**fields, **times}, "REPLACE")


def cancel(store: Store, kind: JobKind, key: str) -> None:
    store.run("DELETE FROM job WHERE kind = ? AND key = ?", kind, key)


def cancel_all_but(store: Store, kind: JobKind) -> None:
    store.run("DELETE FROM job WHERE kind != ?", kind)


def next_job(store: Store, provider: str, now: float, within: float = 0) -> Job | None:
    """The most urgent job that `provider` may run now, or else the first that falls due `within` seconds."""
    row = store.row(
        f"""SELECT * FROM job WHERE {MAY_RUN} AND due_at <= ?2 + ?3
           ORDER BY max(due_at, ?2), priority, id LIMIT 1""",
        provider,
        now,
        within,
    )
    if row is None:
        return None
    return Job(**{**row, "kind": JobKind(row["kind"]), "payload": json.loads(row["payload"])})


def postpone(store: Store, job: Job, until: float, cause: str | None, tries: int) -> None:
    store.run("UPDATE job SET due_at = ?, cause = ?, tries = ? WHERE id = ?", until, cause, tries, job.id)


def finish(store: Store, job: Job) -> None:
    store.run("DELETE FROM job WHERE id = ?", job.id)


def hurry(store: Store, now: float) -> None:
    """Whatever made jobs wait may have been fixed: try them now."""
    store.run("UPDATE job SET due_at = ?1 WHERE due_at > ?1", now)


def pending(store: Store, *kinds: JobKind) -> int:
    counts = store.pairs("SELECT kind, count(*) FROM job GROUP BY kind")
    return sum(number for kind, number in counts.items() if not kinds or kind in kinds)


def waiting_causes(store: Store, provider: str) -> dict[str, int]:
    return store.pairs(
        f"""SELECT coalesce(cause, 'other_provider'), count(*) FROM job
           WHERE cause IS NOT NULL OR NOT {MAY_RUN} GROUP BY 1""",
        provider,
    )
