"""Turn a scanner's findings into chunks for `select` and `teach`."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from uptake.context.findings import prowler, sarif
from uptake.context.findings.finding import FAIL, MANUAL, MUTED, PASS, SEVERITIES, SecurityFinding
from uptake.context.json_input import read_json, shown
from uptake.context.select.packing import FINDING
from uptake.core.errors import UptakeError
from uptake.core.plain_text import clip, count, inert, one_line
from uptake.core.redaction import redact_counted
from uptake.core.times import DAY

FILTERS = {"all": (FAIL, MANUAL, MUTED, PASS), "non-pass": (FAIL, MANUAL, MUTED), "fail": (FAIL,)}

_WEIGHTS = {FAIL: 1.0, MANUAL: 0.6, MUTED: 0.4, PASS: 0.2}
_FADES_OVER = 180 * DAY
_FIELD_CHARS = 600
_EXPECTED = "Expected Prowler's OCSF, v3 JSON or ASFF, LCS's shape, or SARIF 2.1 with `results`."


@dataclass
class Ingested:
    findings: list[SecurityFinding]  # redacted, the most severe first
    chunks: list[dict[str, Any]]  # one for each, as `select --input` reads them
    counts: dict[str, int]
    statuses: dict[str, int]  # over the whole report
    warnings: list[str]

    @property
    def document(self) -> str:
        return json.dumps({"chunks": self.chunks}, indent=2)


def ingest(name: str, status_filter: str, most: int, root: str, now: float) -> Ingested:
    document = read_json(name, _EXPECTED)
    report = sarif.read(document, root) or prowler.read(document)
    if report is None or (report.entries and not any(report.entries)):
        raise UptakeError("unknown_format", f"{shown(name)} holds no finding in a known shape.", _EXPECTED)
    understood = list(filter(None, report.entries))
    wanted = [finding for finding in understood if finding.status in FILTERS[status_filter]]
    wanted.sort(key=lambda each: (each.status == PASS, -SEVERITIES[each.severity], -_WEIGHTS[each.status]))
    kept = list(map(_cleaned, wanted[:most]))
    counts = {
        "total": len(report.entries),
        "included": len(kept),
        "filtered": len(understood) - len(wanted),
        "over_cap": len(wanted) - len(kept),
        "unreadable": len(report.entries) - len(understood),
        "redacted": sum(had_secret for _, had_secret in kept),
    }
    if counts["unreadable"]:
        entries, first = count(counts["unreadable"], "entry", "entries"), report.entries.index(None) + 1
        report.warnings.append(f"Left out {entries} in no known shape, the first being number {first}.")
    if unrated := sum(finding.severity == "unknown" for finding in wanted):
        report.warnings.append(f"Ranked {count(unrated, 'finding')} of unknown severity just below medium.")
    if undated := [finding.time for finding, _ in kept if finding.time and _when(finding) is None]:
        report.warnings.append(f"Times such as {undated[0]} are not ISO 8601, and were ignored.")
    statuses = dict(Counter(finding.status for finding in understood))
    chunks = [_chunk(finding, number, now) for number, (finding, _) in enumerate(kept, 1)]
    return Ingested([finding for finding, _ in kept], chunks, counts, statuses, report.warnings)


def _cleaned(finding: SecurityFinding) -> tuple[SecurityFinding, bool]:
    """With whether it held a secret. Redaction comes first, since half a secret is not recognised."""
    fields, had_secret = {}, False
    for name, value in vars(finding).items():
        text, secrets = redact_counted(inert(value))
        text, had_secret = one_line(text), had_secret or bool(secrets)
        fields[name] = clip(text, _FIELD_CHARS)
    return SecurityFinding(**fields), had_secret


def _chunk(finding: SecurityFinding, number: int, now: float) -> dict[str, Any]:
    parts = {
        "Finding": finding.title or finding.check,
        "Status": finding.status,
        "Severity": finding.severity,
        "Resource": finding.resource,
        "Region": finding.region,
        "Detail": "" if finding.detail == finding.title else finding.detail,
        "Risk": "" if finding.risk in (finding.title, finding.detail) else finding.risk,
        "Fix": finding.fix,
        "Compliance": finding.compliance,
    }
    age = now - (_when(finding) or now)
    weight = SEVERITIES[finding.severity] * _WEIGHTS[finding.status]
    return {
        "id": f"finding-{number}",
        "source": FINDING + "/".join(filter(None, (finding.tool, finding.provider, finding.check))),
        "kind": "spec",
        "content": "\n".join(f"{name}: {text}" for name, text in parts.items() if text),
        "certainty": 0.9 if finding.status in (FAIL, PASS) else 0.6,
        # An old finding that is still open matters, so it never fades to nothing.
        "recency": round(max(0.3, min(1, 1 - age / _FADES_OVER)), 2),
        "teachingValue": round(0.35 + 0.65 * weight, 2),
        "priority": round(0.3 + 0.7 * weight, 2),
    }


def _when(finding: SecurityFinding) -> float | None:
    try:
        found = datetime.fromisoformat(finding.time)
    except ValueError:
        return None
    return (found if found.tzinfo else found.replace(tzinfo=UTC)).timestamp()
