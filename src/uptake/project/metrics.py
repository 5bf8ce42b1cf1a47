"""Figures from the log and the record."""

from __future__ import annotations

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from uptake.core.log import LogEntry, read_log
from uptake.project import Project
from uptake.store import deliveries, totals


def measure(project: Project, since: float, session: str | None) -> dict[str, Any]:
    kinds: dict[str, list[LogEntry]] = defaultdict(list)
    for entry in read_log(project.repo, since):
        if session in (None, entry.session):
            kinds[entry.kind].append(entry)
    for entry in kinds["slash"]:  # the prompt hook's part; one that runs a command is listed under that too
        entry.name = f"/uptake:{entry.name}"
    return {
        "questions": totals.question_totals(project.store, since, session),
        "selection": _outcomes(kinds["selection"]),
        "grading": _outcomes(kinds["grading"]),
        "model": totals.call_totals(project.store, since, session),
        "lessons": deliveries.totals(project.store, since, session),
        "hooks": _timing(kinds["hook"]) | {"events": _timings(kinds["hook"])},
        "commands": _timings(kinds["command"] + kinds["slash"]),
        "job_failures": _outcomes(kinds["job"]),
    }


def _outcomes(entries: Iterable[LogEntry]) -> dict[str, int]:
    return dict(Counter(entry.outcome for entry in entries).most_common())


def _timings(entries: list[LogEntry]) -> dict[str, dict[str, Any]]:
    named: dict[str, list[LogEntry]] = defaultdict(list)
    for entry in entries:
        named[entry.name].append(entry)
    return {name: _timing(named[name]) for name in sorted(named)}


def _timing(entries: list[LogEntry]) -> dict[str, Any]:
    times = sorted(entry.ms for entry in entries if entry.ms is not None)
    return {
        "runs": len(entries),
        "median_ms": round(statistics.median(times), 1) if times else None,
        "p95_ms": times[math.ceil(0.95 * len(times)) - 1] if times else None,
        "total_ms": round(sum(times), 1),
        "failures": _outcomes(entry for entry in entries if entry.outcome != "ok"),
    }
