"""SARIF 2.1, which most code scanners can write."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from uptake.context.findings.finding import (
    FAIL,
    MANUAL,
    MUTED,
    PASS,
    ScannerReport,
    SecurityFinding,
    at,
    item,
    listed,
    text_at,
)

_NO_PROBLEM = ("pass", "notapplicable", "informational")
_CVSS = ((9, "critical"), (7, "high"), (4, "medium"), (0.1, "low"))
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d+)\}")
_LONGEST_MESSAGE = 5000  # bounds what placeholders can grow to


def read(document: Any, root: str) -> ScannerReport | None:
    """Files under `root` are named from there."""
    runs = at(document, "runs")
    if not isinstance(runs, list) or not text_at(document, "version").startswith("2.1"):
        return None
    report = ScannerReport([])
    for number, run in enumerate(runs, 1):
        # An empty list says that nothing was found. No list says that nothing was checked.
        if not isinstance(at(run, "results"), list):
            report.entries.append(None)
            continue
        if any(at(each, "executionSuccessful") is False for each in listed(at(run, "invocations"))):
            report.warnings.append(f"Run {number} says that its scanner failed, so findings may be missing.")
        report.entries += _findings(run, root)
    return report


def _findings(run: Any, root: str) -> Iterator[SecurityFinding | None]:
    driver, extensions = at(run, "tool.driver"), listed(at(run, "tool.extensions"))
    rules = {
        text_at(rule, "id"): rule for each in [*extensions, driver] for rule in listed(at(each, "rules"))
    }
    for result in run["results"]:
        component = item(extensions, at(result, "rule.toolComponent.index")) or driver
        check = text_at(result, "ruleId|rule.id")
        rule = (
            item(at(component, "rules"), text_at(result, "ruleIndex|rule.index"))
            or rules.get(check)
            or rules.get(check.rpartition("/")[0])
        )
        if not (message := _message(result, rule, component)):
            yield None
            continue
        title, advice = text_at(rule, "shortDescription.text|name"), text_at(rule, "help.text")
        yield SecurityFinding(
            tool=text_at(driver, "name").lower() or "sarif",
            check=check or text_at(rule, "id") or "finding",
            status=_status(result),
            severity=_severity(result, rule),
            title=title if title and "{" not in title else message,  # some titles are unfilled templates
            resource=_place(run, at(result, "locations.0"), root),
            detail=message,
            risk=text_at(rule, "fullDescription.text"),
            fix=text_at(result, "fixes.0.description.text")
            or (advice if advice not in ("", title) else text_at(rule, "helpUri")),
            time=text_at(run, "invocations.0.endTimeUtc"),
        )


def _message(result: Any, rule: Any, component: Any) -> str:
    text, arguments = text_at(result, "message.text|message.markdown"), at(result, "message.arguments")
    if text and not arguments:  # few scanners double their braces in a plain message
        return text
    for strings in (at(rule, "messageStrings"), at(component, "globalMessageStrings")):
        if not text and isinstance(strings, dict):
            text = text_at(strings.get(text_at(result, "message.id")), "text")

    def filled(found: re.Match[str]) -> str:
        return str(item(arguments, found[1]) or found[0])[:_LONGEST_MESSAGE] if found[1] else found[0][0]

    return _PLACEHOLDER.sub(filled, text, count=20)


def _status(result: Any) -> str:
    kind = text_at(result, "kind").lower() or FAIL
    if kind in _NO_PROBLEM or text_at(result, "baselineState") == "absent":
        return PASS
    verdicts = {text_at(each, "status") or "accepted" for each in listed(at(result, "suppressions"))}
    return MUTED if verdicts == {"accepted"} else FAIL if kind == FAIL else MANUAL


def _severity(result: Any, rule: Any) -> str:
    """Code scanners give a CVSS score beside SARIF's own three levels."""
    score = text_at(result, "properties.security-severity") or text_at(rule, "properties.security-severity")
    if re.fullmatch(r"\d+(\.\d+)?", score) and float(score) >= _CVSS[-1][0]:
        return next(name for least, name in _CVSS if float(score) >= least)
    is_failure = text_at(result, "kind").lower() in ("", FAIL)
    default = (text_at(rule, "defaultConfiguration.level") or "warning") if is_failure else "none"
    return text_at(result, "level") or default


def _place(run: Any, location: Any, root: str) -> str:
    artifact = at(location, "physicalLocation.artifactLocation")
    uri = text_at(artifact, "uri") or text_at(
        item(at(run, "artifacts"), at(artifact, "index")), "location.uri"
    )
    if not uri:
        return text_at(location, "logicalLocations.0.fullyQualifiedName|logicalLocations.0.name")
    path = re.sub(r"^file://(/(?=\w:))?", "", unquote(uri)).removeprefix(root.replace("\\", "/") + "/")
    return ":".join(filter(None, (path, text_at(location, "physicalLocation.region.startLine"))))
