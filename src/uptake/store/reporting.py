"""What `report` reads beyond the totals and the research tables."""

from __future__ import annotations

from typing import Any

from uptake.store.cards import CARDS
from uptake.store.database import Store


def questions_seen(store: Store) -> list[dict[str, Any]]:
    """Those that the person has met, the last met first. One that awaits its probe is `sealed`."""
    answered = "SELECT 1 FROM attempt WHERE question = q.id AND outcome = 'answered'"
    rows = store.rows(
        f"""SELECT q.id, due_at,
                   probe_at IS NOT NULL AND NOT EXISTS ({answered} AND at >= probe_at) AS sealed,
                   coalesce((SELECT max(at) FROM attempt WHERE question = q.id),
                            (SELECT max(at) FROM showing WHERE question = q.id)) AS met_at
            FROM question AS q LEFT JOIN trial ON trial.question = q.id LEFT JOIN card ON card.question = q.id
            WHERE met_at IS NOT NULL ORDER BY met_at DESC, q.id DESC"""
    )
    return [dict(row) for row in rows]


def due_after(store: Store, now: float) -> dict[str, float]:
    """By question. Retired cards are among them, since their code may be back."""
    return store.pairs(f"SELECT q.id, due_at FROM {CARDS} WHERE due_at > ?", now)


def deliveries_by_lesson(store: Store) -> dict[str, int]:
    return store.pairs("SELECT lesson, count(*) FROM delivery GROUP BY 1")
