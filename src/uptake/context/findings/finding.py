"""A finding, and how to read its fields from JSON of uncertain shape."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

FAIL, PASS, MUTED, MANUAL = "fail", "pass", "muted", "manual"
SEVERITIES = {"critical": 1.0, "high": 0.9, "medium": 0.7, "unknown": 0.6, "low": 0.5, "info": 0.3}
_SEVERITY_NAMES = {
    "informational": "info", "fatal": "critical", "moderate": "medium",
    "error": "high", "warning": "medium", "note": "low", "none": "info",
}  # fmt: skip


@dataclass
class SecurityFinding:
    tool: str
    check: str
    status: str
    severity: str
    title: str = ""
    provider: str = ""
    region: str = ""
    resource: str = ""
    detail: str = ""
    risk: str = ""
    fix: str = ""
    compliance: str = ""
    time: str = ""

    def __post_init__(self) -> None:
        severity = _SEVERITY_NAMES.get(self.severity.lower(), self.severity.lower())
        self.severity = severity if severity in SEVERITIES else "unknown"


@dataclass
class ScannerReport:
    entries: list[SecurityFinding | None]  # None for one in no known shape
    warnings: list[str] = field(default_factory=list)


def at(value: Any, path: str) -> Any:
    """What lies at a dotted path of keys and indexes, or None."""
    for step in path.split("."):
        value = value.get(step) if isinstance(value, dict) else item(value, step)
    return value


def item(values: Any, index: object) -> Any:
    valid = str(index).isdecimal() and len(str(index)) < 10 and int(str(index)) < len(listed(values))
    return values[int(str(index))] if valid else None


def text_at(row: Any, paths: str) -> str:
    """The first text among paths parted by "|"."""
    found = (at(row, path) for path in paths.split("|"))
    return next(filter(None, (str(each).strip() for each in found if type(each) in (str, int, float))), "")


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
