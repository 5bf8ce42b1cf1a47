"""Prowler's reports: OCSF, v3 JSON, ASFF, and the nesting that LCS expects."""

from __future__ import annotations

from typing import Any

from uptake.context.findings.finding import (
    FAIL,
    MANUAL,
    MUTED,
    PASS,
    ScannerReport,
    SecurityFinding,
    at,
    listed,
    text_at,
)

_WRAPPERS = ("findings", "Findings", "items")
_STATUSES = {
    "fail": FAIL, "failed": FAIL, "active": FAIL, "pass": PASS, "passed": PASS,
    "warning": MUTED, "muted": MUTED, "archived": MUTED,
}  # fmt: skip
_OCSF = {
    "tool": "metadata.product.name",
    "check": "metadata.event_code|finding_info.uid",
    "status": "status_code",
    "severity": "severity",
    "title": "finding_info.title",
    "provider": "cloud.provider",
    "region": "resources.0.region|cloud.region",
    "resource": "resources.0.uid|resources.0.name",
    "detail": "status_detail|message",
    "risk": "risk_details",
    "fix": "remediation.desc",
    "time": "finding_info.created_time_dt|time_dt",
}
_V3 = {
    "check": "CheckID",
    "status": "Status",
    "severity": "Severity",
    "title": "CheckTitle",
    "provider": "Provider",
    "region": "Region",
    "resource": "ResourceArn|ResourceId",
    "detail": "StatusExtended",
    "risk": "Risk",
    "fix": "Remediation.Recommendation.Text",
    "time": "AssessmentStartTime",
}
_ASFF = {
    "tool": "ProductFields.ProviderName|ProductName|ProductFields.aws/securityhub/ProductName",
    "check": "GeneratorId",
    "status": "Compliance.Status|RecordState",
    "severity": "Severity.Label",
    "title": "Title",
    "region": "Resources.0.Region|Region",
    "resource": "Resources.0.Id",
    "detail": "Description",
    "fix": "Remediation.Recommendation.Text",
    "time": "UpdatedAt",
}
_LCS = {
    "check": "metadata.CheckID",
    "status": "status.value|status",
    "severity": "metadata.Severity.value|metadata.Severity",
    "title": "metadata.CheckTitle",
    "provider": "metadata.Provider",
    "region": "region",
    "resource": "resource_uid",
    "detail": "status_extended",
    "risk": "metadata.Risk",
    "fix": "metadata.Remediation.Recommendation.Text",
    "time": "timestamp",
}


def read(document: Any) -> ScannerReport | None:
    """A list of findings, bare or wrapped, or a single one."""
    if isinstance(document, dict):
        document = next((document[key] for key in _WRAPPERS if key in document), [document])
    return ScannerReport(list(map(_finding, document))) if isinstance(document, list) else None


def _finding(row: Any) -> SecurityFinding | None:
    for shape in (_OCSF, _V3, _ASFF, _LCS):
        if text_at(row, shape["check"]) and text_at(row, shape["status"]):
            fields = {name: text_at(row, paths) for name, paths in shape.items()}
            fields |= {
                "tool": (fields.get("tool") or _unnamed_tool(row, shape)).lower(),
                "check": fields["check"].removeprefix("prowler-"),
                "status": _status(row, fields["status"]),
                "provider": "aws" if shape is _ASFF else fields["provider"].lower(),
                "compliance": ", ".join(_requirements(row)),
            }
            return SecurityFinding(**fields)
    return None


def _unnamed_tool(row: Any, shape: dict[str, str]) -> str:
    """Many tools write OCSF and ASFF. The other shapes are Prowler's alone."""
    if shape is _OCSF:
        return ""
    if shape is not _ASFF or text_at(row, "GeneratorId").startswith("prowler-"):
        return "prowler"
    product = text_at(row, "ProductArn").rpartition("/")[2]
    # "default" stands for whatever an account sends in itself.
    return "security hub" if product in ("", "default", "securityhub") else product


def _status(row: Any, result: str) -> str:
    """A muted finding keeps its result, and says elsewhere that it is muted."""
    status = _STATUSES.get(result.lower().split()[0], MANUAL)
    states = {text_at(row, path).lower() for path in ("status", "Workflow.Status", "RecordState")}
    is_muted = states & {"suppressed", "archived"} or at(row, "muted") is True
    return MUTED if is_muted and status != PASS else status


def _requirements(row: Any) -> list[str]:
    frameworks = at(row, "unmapped.compliance") or at(row, "Compliance") or at(row, "compliance")
    if "GeneratorId" in row or not isinstance(frameworks, dict):
        return list(map(str, listed(at(frameworks, "RelatedRequirements"))))
    return [f"{name} {each}" for name, sections in frameworks.items() for each in listed(sections)]
