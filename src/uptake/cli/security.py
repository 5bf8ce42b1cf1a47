"""`ingest-security`."""

from __future__ import annotations

import click

from uptake.actions import findings
from uptake.actions.output_files import OutputFile
from uptake.actions.workspace import open_workspace
from uptake.cli.framework import Data, Run, Shortfall, command
from uptake.cli.safety import force_option, plan_option
from uptake.context.findings import FILTERS
from uptake.core.plain_text import count


@command("ingest-security")
@click.option(
    "--input", "source", required=True, metavar="FILE", help='Prowler or SARIF 2.1 JSON. "-" is stdin.'
)
@click.option(
    "--status-filter",
    type=click.Choice(list(FILTERS), case_sensitive=False),
    default="non-pass",
    help="Default: non-pass.",
)
@click.option(
    "--max-findings",
    type=click.IntRange(1),
    default=200,
    help="Keep this many, the most severe. Default: 200.",
)
@click.option("--output", metavar="FILE", help="Default: stdout.")
@click.option("--min-findings", type=click.IntRange(0), default=0, help="Fail with fewer findings.")
@click.option(
    "--min-selected", type=click.IntRange(0), default=0, help="Fail if fewer would fit `select`'s budget."
)
@click.option(
    "--min-priority", type=click.FloatRange(0, 1), default=0, help="Fail if none has this priority."
)
@force_option
@plan_option
def ingest_security_command(
    run: Run,
    source: str,
    status_filter: str,
    max_findings: int,
    output: str | None,
    min_findings: int,
    min_selected: int,
    min_priority: float,
    force: bool,
    plan_approved: bool,
) -> Data:
    """Turn security findings into chunks for `select --input` and `teach --input`.

    \b
    uptake ingest-security --input scan.json | uptake select --input - --focus "public buckets"
    """
    workspace, output = open_workspace(run, None), None if output == "-" else output
    file = OutputFile(output, plan_approved, force) if output else None
    ingested = findings.ingest_report(workspace, source, status_filter, max_findings, file, run.now)
    run.warnings += ingested.warnings
    if not output:
        run.verbatim(ingested.document)
    run.aside(_summary(ingested.counts) + (f" Wrote {output}." if output else ""))
    data = {
        "findings": [vars(finding) for finding in ingested.findings],
        "chunks": ingested.chunks,
        "counts": ingested.counts,
        "statuses": ingested.statuses,
        "output": output,
    }
    if missed := findings.missed_gates(workspace, ingested, min_findings, min_selected, min_priority):
        hint = "Check the report and --status-filter."
        raise Shortfall(
            "gate_failed", f"The findings fall short of what was required: {'; '.join(missed)}.", hint, data
        )
    return data


def _summary(counts: dict[str, int]) -> str:
    words = {"filtered": "filtered out", "over_cap": "over --max-findings", "unreadable": "unreadable"}
    redacted = f" ({counts['redacted']:,} redacted)" if counts["redacted"] else ""
    parts = [f"{counts['included']:,} included{redacted}"]
    parts += [f"{counts[name]:,} {word}" for name, word in words.items() if counts[name]]
    return f"{count(counts['total'], 'finding')}: {', '.join(parts)}."
