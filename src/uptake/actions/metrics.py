"""What uptake costs, and what came of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from uptake.project import Project
from uptake.project.metrics import measure
from uptake.review import experiment
from uptake.store import sessions


@dataclass(frozen=True)
class Metrics:
    session: str | None  # its id, however it was named
    figures: dict[str, Any]  # by topic, as `--json` and the report give them
    experiment: dict[str, Any] | None


def metrics(project: Project, since: float, session: str | None) -> Metrics:
    session = session and sessions.names_of(project.store, session)[0]
    return Metrics(session, measure(project, since, session), experiment.compare(project.store))
