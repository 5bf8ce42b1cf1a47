"""`ingest-security` on Prowler's reports, and its chunks in `select`."""

import json
from pathlib import Path

import pytest

from uptake.context.findings import ingest
from uptake.core.errors import UptakeError

REPORTS = Path(__file__).with_name("reports")
OCSF = REPORTS / "findings.ocsf.json"
INGEST = ("ingest-security", "--input")


def finding(check="s3_public", severity="high", status="FAIL", **fields):
    return {"CheckID": check, "Status": status, "Severity": severity} | fields


@pytest.fixture
def read(tmp_path):
    def run(document, status_filter="non-pass", most=200):
        (tmp_path / "report.json").write_text(json.dumps(document))
        return ingest(str(tmp_path / "report.json"), status_filter, most, str(tmp_path), 0)

    return run


@pytest.mark.parametrize(
    ("name", "statuses"),
    [
        ("legacy-v3.json", {"fail": 3, "pass": 1, "muted": 1, "manual": 1}),
        ("findings.asff.json", {"fail": 3, "pass": 1, "muted": 1}),
        ("findings.ocsf.json", {"fail": 3, "pass": 1, "muted": 1, "manual": 1}),
        ("lcs-shape.json", {"fail": 1, "pass": 1}),
    ],
)
def test_each_report_under_each_filter(name, statuses):
    total = sum(statuses.values())
    for status_filter, included in {"all": total, "non-pass": total - 1, "fail": statuses["fail"]}.items():
        found = ingest(str(REPORTS / name), status_filter, 200, "", 0)
        assert found.statuses == statuses
        assert (found.counts["included"], found.counts["filtered"]) == (included, total - included)
        first = found.findings[0]
        assert (first.provider, first.check, first.severity) == ("aws", "s3_bucket_public_access", "critical")
        assert (first.resource, first.fix) == (
            "arn:aws:s3:::parcel-labels",
            "Turn on the public access block.",
        )
        assert first.compliance == "Example-Baseline 1.1" * (name != "lcs-shape.json")


@pytest.mark.parametrize(
    ("fields", "tool"),
    [
        ({}, "security hub"),
        ({"ProductArn": "arn:aws:securityhub:eu-west-1::product/aws/securityhub"}, "security hub"),
        ({"ProductArn": "arn:aws:securityhub:eu-west-1:1:product/1/default"}, "security hub"),
        ({"ProductArn": "arn:aws:securityhub:eu-west-1::product/aws/guardduty"}, "guardduty"),
        ({"ProductFields": {"aws/securityhub/ProductName": "Inspector"}}, "inspector"),
        ({"GeneratorId": "prowler-s3_public"}, "prowler"),
    ],
)
def test_a_security_hub_finding_is_credited_to_its_own_product(read, fields, tool):
    found = read({"Findings": [{"GeneratorId": "security-control/S3.2", "RecordState": "ACTIVE"} | fields]})
    assert found.findings[0].tool == tool and f"{tool}/aws/" in found.chunks[0]["source"]


def test_an_ocsf_finding_with_no_product_is_credited_to_none(read):
    found = read([{"finding_info": {"uid": "S3.2"}, "status_code": "FAIL"}])
    assert found.findings[0].tool == "" and "prowler" not in found.document


def test_severity_comes_before_the_cap_and_the_counts_add_up(read):
    rows = [finding(severity="low")] * 250 + [finding(status="PASS", severity="critical"), "junk"]
    found = read([*rows, finding("last", "CRITICAL", StatusExtended='password = "Zq7xJv9kWp2f"')], most=2)
    assert [each.severity for each in found.findings] == ["critical", "low"]
    assert found.counts == {
        "total": 253, "included": 2, "filtered": 1, "over_cap": 249, "unreadable": 1, "redacted": 1,
    }  # fmt: skip
    assert "Zq7x" not in str(found)
    assert "number 252" in found.warnings[0]


def test_a_severity_or_time_that_was_not_understood_is_named(read):
    severity, time = read([finding(severity="grave", AssessmentStartTime="09/03/2026")]).warnings
    assert "1 finding of unknown severity" in severity
    assert "09/03/2026" in time


def test_security_hub_findings_without_a_compliance_status_are_open_until_archived(read):
    rows = [
        {"GeneratorId": "x", "ProductName": "GuardDuty", "RecordState": s} for s in ("ACTIVE", "ARCHIVED")
    ]
    found = read({"Findings": rows}).findings
    assert [(each.tool, each.status) for each in found] == [("guardduty", "fail"), ("guardduty", "muted")]


@pytest.mark.parametrize(
    "document",
    [
        {}, None, [1], [{"name": "x"}], {"findings": None}, {"chunks": []}, {"version": "1.0.0", "runs": []},
        {"version": "2.1.0", "runs": [{"tool": {}}]},
    ],
)  # fmt: skip
def test_an_unknown_shape_is_an_error_that_names_the_known_ones(read, document):
    with pytest.raises(UptakeError, match=r"OCSF.*SARIF"):
        read(document)


@pytest.mark.parametrize("document", [[], {"Findings": []}, {"version": "2.1.0", "runs": [{"results": []}]}])
def test_an_empty_report_is_valid(read, document):
    assert read(document).counts["total"] == 0


def test_findings_of_one_check_stay_apart_and_leave_room_for_others(repo):
    risk = "Anyone on earth may list, read, copy or sell customer names, addresses, orders and invoices."
    rows = [finding(ResourceArn=f"arn:aws:s3:::bucket-{n}", Risk=risk) for n in range(60)]
    rows += [rows[0], finding("iam_password_policy", "medium", CheckTitle="Public accounts")]
    chunks = repo.uptake(*INGEST, "-", stdin=json.dumps(rows)).stdout
    data = repo.data("select", "--input", "-", "--focus", "public", stdin=chunks)
    assert data["suppressed"] == {"max_chunks": 37, "near_duplicate": 1}
    assert "security://prowler/iam_password_policy" in [chunk["path"] for chunk in data["chunks"]]


def test_the_output_file_feeds_teach(repo):
    done = repo.uptake(*INGEST, OCSF, "--output", "out/chunks.json")
    assert (done.stdout, done.stderr) == (
        "",
        "6 findings: 5 included, 1 filtered out. Wrote out/chunks.json.\n",
    )
    packet = repo.uptake("teach", "--input", "out/chunks.json", "--task", "public bucket").stdout
    assert "parcel-labels" in packet
    assert "parcel-invoices" in packet


@pytest.mark.parametrize("output", ["./report.json", "."])
def test_the_output_may_not_be_the_report_or_a_folder(repo, output):
    repo.write("report.json", "[]")
    assert repo.json(*INGEST, "report.json", "--output", output)["error"]["code"] == "bad_output"


def test_the_gate_names_every_minimum_that_was_missed(repo):
    repo.data(*INGEST, OCSF, "--min-findings", "5", "--min-selected", "5", "--min-priority", "1")
    repo.configure({"select.max_chunks": 1})
    gate = ("--min-findings", "3", "--min-selected", "2", "--min-priority", "0.84")
    result = repo.json(*INGEST, "-", *gate, stdin=json.dumps([finding(severity="low"), finding("b", "low")]))
    assert result["error"]["message"] == (
        "The findings fall short of what was required: "
        "2 is below --min-findings 3; 1 is below --min-selected 2; "
        "0.65 is below --min-priority 0.84."
    )
    assert len(result["data"]["findings"]) == 2
