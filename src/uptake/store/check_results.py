"""What has happened to a lesson since its check was accepted."""

from __future__ import annotations

from uptake.store.database import Store
from uptake.store.signals import PERSON


def accepted_at(store: Store, lesson: str) -> float:
    return float(store.value("SELECT at FROM accepted_check WHERE lesson = ?", lesson) or 0)


def corrections(store: Store, lesson: str, since: float, session: str | None) -> int:
    """The prompts in which the person had to say it again, as wrap-ups found them."""
    sql = """SELECT count(DISTINCT signal.at) FROM proposal, json_each(proposal.signals) AS cited
             JOIN signal ON signal.id = cited.value
             WHERE repeats = ? AND source = ? AND signal.at >= ? AND session IS coalesce(?, session)"""
    return int(store.value(sql, lesson, PERSON, since, session))
