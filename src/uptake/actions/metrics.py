"""What uptake costs, and what came of it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

from uptake.actions import concerns
from uptake.lessons.check_outcomes import CheckOutcome, check_outcomes
from uptake.project import Project
from uptake.project.metrics import measure
from uptake.review import experiment
from uptake.store import sessions, totals
from uptake.store.concerns import ConcernState


@dataclass(frozen=True)
class Metrics:
    session: str | None  # its id, however it was named
    figures: dict[str, Any]  # by topic, as `--json` and the report give them
    experiment: dict[str, Any] | None
    checks: list[CheckOutcome]


def metrics(project: Project, since: float, session: str | None, now: float) -> Metrics:
    session = session and sessions.names_of(project.store, session)[0]
    figures = measure(project, since, session) | {"concerns": _concerns(project, since, session, now)}
    return Metrics(
        session, figures, experiment.compare(project.store), check_outcomes(project, since, session)
    )


def _concerns(project: Project, since: float, session: str | None, now: float) -> dict[str, int]:
    """One whose code has changed counts as fixed, even while that change could still be undone."""
    standing = {each.question.id for each in concerns.listed(project, now)}
    counts = Counter(
        ConcernState.FIXED if state == ConcernState.OPEN and id not in standing else state
        for id, state in totals.concern_states(project.store, since, session).items()
    )
    return {"raised": counts.total(), **{state.value: counts[state] for state in ConcernState}}
