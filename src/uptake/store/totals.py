"""Sums over the record, for `metrics`."""

from __future__ import annotations

from typing import Any

from uptake.store.database import Store
from uptake.store.questions import GRADED_ATTEMPTS, PERSON

_WITHIN = "at >= ?1 AND (?2 IS NULL OR session = ?2)"


def question_totals(store: Store, since: float, session: str | None) -> dict[str, Any]:
    def tally(sql: str) -> dict[Any, int]:
        return store.pairs(sql, since, session)

    attempts = f"(SELECT * FROM ({GRADED_ATTEMPTS}) WHERE {_WITHIN})"
    kinds = tally(f"SELECT kind, count(*) FROM question WHERE {_WITHIN} GROUP BY 1")
    outcomes = tally(f"SELECT outcome, count(*) FROM {attempts} GROUP BY 1")
    grades = tally(f"SELECT grade, count(*) FROM {attempts} WHERE grade IS NOT NULL GROUP BY 1")
    graded = sum(grades.values())
    return {
        "chosen": sum(kinds.values()),
        "kinds": kinds,
        "shown": store.value(f"SELECT count(DISTINCT question) FROM showing WHERE {_WITHIN}", since, session),
        "answered": outcomes.get("answered", 0),
        "skipped": outcomes.get("skipped", 0),
        "graded": graded,
        "self_graded": tally(f"SELECT grader, count(*) FROM {attempts} GROUP BY 1").get(PERSON, 0),
        "grades": {str(score): grades.get(score, 0) for score in range(4)},
        "mean_grade": round(sum(s * n for s, n in grades.items()) / graded, 2) if graded else None,
    }


def call_totals(store: Store, since: float, session: str | None) -> dict[str, Any]:
    tokens = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
    sums = ", ".join(f"coalesce(sum({name}), 0) AS {name}" for name in tokens)
    row = store.rows(
        f"""SELECT count(*) AS calls, {sums}, round(total(ms)) AS total_ms,
                   round(sum(cost_usd), 6) AS cost_usd,
                   count(*) FILTER (WHERE charged AND cost_usd IS NULL) AS calls_with_unknown_cost
            FROM model_call WHERE {_WITHIN}""",
        since,
        session,
    )[0]
    purposes: dict[str, dict[str, int]] = {}
    sql = f"SELECT purpose, outcome, count(*) FROM model_call WHERE {_WITHIN} GROUP BY 1, 2"
    for purpose, outcome, number in store.rows(sql, since, session):
        purposes.setdefault(purpose, {})[outcome] = number
    # A call that failed for nothing must not make the others look free.
    cost = row["cost_usd"] or (None if row["calls_with_unknown_cost"] else 0.0)
    return {**row, "cost_usd": cost, "purposes": purposes}


def concern_states(store: Store, since: float, session: str | None) -> dict[str, str]:
    """By question, for those that were raised in that time."""
    raised = "SELECT question, state, concern.at, session FROM concern JOIN question ON id = concern.question"
    return store.pairs(f"SELECT question, state FROM ({raised}) WHERE {_WITHIN}", since, session)
