"""SARIF as a real scanner writes it, and the parts of the format that others use."""

import sys

import pytest

from uptake.context.findings import sarif

RULE = {
    "id": "R1",
    "defaultConfiguration": {"level": "note"},
    "messageStrings": {"a.b": {"text": "{{{0}}} reaches {1}"}},
}


def read(result, **run):
    tool = {"driver": {"name": "Scan", "rules": [RULE]}, "extensions": [{"rules": [{"id": "E1"}]}]}
    results = [{"message": {"text": "Bad"}} | result]
    return sarif.read({"version": "2.1.0", "runs": [{"tool": tool, "results": results} | run]}, "/repo")


def test_what_ruff_writes(repo):
    repo.write("src/a b.py", "import os\n\n\ndef run(text):\n    return eval(text)\n")
    options = ("--isolated", "--no-cache", "--select", "F401,S307", "--output-format", "sarif")
    report = repo.run(sys.executable, "-m", "ruff", "check", *options).stdout
    found = repo.data("ingest-security", "--input", "-", stdin=report)["findings"]
    assert [(each["tool"], each["check"], each["status"], each["resource"]) for each in found] == [
        ("ruff", "F401", "fail", "src/a b.py:1"),
        ("ruff", "S307", "fail", "src/a b.py:5"),
    ]
    assert found[0]["title"] == "`os` imported but unused"


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ({}, {"status": "fail", "severity": "medium"}),
        ({"ruleIndex": 0}, {"check": "R1", "severity": "low"}),
        ({"ruleIndex": -1, "ruleId": "R1/md5"}, {"check": "R1/md5", "severity": "low"}),
        ({"ruleId": "R1", "level": "error"}, {"severity": "high"}),
        ({"rule": {"index": 0, "toolComponent": {"index": 0}}}, {"check": "E1"}),
        ({"level": "note", "properties": {"security-severity": "9.8"}}, {"severity": "critical"}),
        (
            {"ruleId": "R1", "message": {"id": "a.b", "arguments": ["{1}", "db"]}},
            {"detail": "{{1}} reaches db"},
        ),
        ({"kind": "pass"}, {"status": "pass", "severity": "info"}),
        ({"kind": "review"}, {"status": "manual"}),
        ({"baselineState": "absent"}, {"status": "pass"}),
        ({"suppressions": [{"kind": "inSource"}]}, {"status": "muted"}),
        ({"suppressions": [{"kind": "external", "status": "rejected"}]}, {"status": "fail"}),
        ({"locations": [{"physicalLocation": {"artifactLocation": {"index": 0}}}]}, {"resource": "a.py"}),
        ({"locations": [{"logicalLocations": [{"fullyQualifiedName": "a.run"}]}]}, {"resource": "a.run"}),
    ],
)
def test_a_result(result, expected):
    (found,) = read(result, artifacts=[{"location": {"uri": "file:///repo/a.py"}}]).entries
    assert {name: getattr(found, name) for name in expected} == expected


def test_a_scanner_that_failed_is_not_taken_for_a_clean_run():
    assert "scanner failed" in read({}, results=[], invocations=[{"executionSuccessful": False}]).warnings[0]
