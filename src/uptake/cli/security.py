"""`ingest-security`."""

from __future__ import annotations

import json
import os

import click

from uptake.cli.framework import Data, Run, Shortfall, command
from uptake.cli.safety import check_write, plan_option
from uptake.cli.workspaces import limits_of, open_workspace
from uptake.context import findings
from uptake.context.chunks import Chunk
from uptake.context.select.packing import pack
from uptake.context.workspace import Workspace
from uptake.core.errors import UptakeError
from uptake.core.files import write_whole
from uptake.core.plain_text import count


@command("ingest-security")
@click.option(
    "--input", "source", required=True, metavar="FILE", help='Prowler or SARIF 2.1 JSON. "-" is stdin.'
)
@click.option(
    "--status-filter",
    type=click.Choice(list(findings.FILTERS), case_sensitive=False),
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
    plan_approved: bool,
) -> Data:
    """Turn security findings into chunks for `select --input` and `teach --input`.

    \b
    uptake ingest-security --input scan.json | uptake select --input - --focus "public buckets"
    """
    workspace, output = open_workspace(run, None), None if output == "-" else output
    if output:
        check_write(workspace, plan_approved, output)
        if os.path.realpath(output) == os.path.realpath(source):
            raise UptakeError("bad_output", f"{output} is the report itself.", "Give --output another name.")
    ingested = findings.ingest(source, status_filter, max_findings, workspace.root)
    run.warnings += ingested.warnings
    chunks = [findings.as_chunk(each, number, run.now) for number, each in enumerate(ingested.findings, 1)]
    document = json.dumps({"chunks": chunks}, indent=2)
    if output:
        write_whole(output, f"{document}\n".encode())
    else:
        run.say(document)
    run.aside(_summary(ingested.counts) + (f" Wrote {output}." if output else ""))
    data = {
        "findings": [vars(finding) for finding in ingested.findings],
        "chunks": chunks,
        "counts": ingested.counts,
        "statuses": ingested.statuses,
        "output": output,
    }
    gates = {
        "findings": (len(chunks), min_findings),
        "selected": (_fitting(workspace, chunks) if min_selected else 0, min_selected),
        "priority": (max((each["priority"] for each in chunks), default=0), min_priority),
    }
    missed = [
        f"{found:g} is below --min-{name} {least:g}"
        for name, (found, least) in gates.items()
        if not found >= least
    ]
    if missed:
        hint = "Check the report and --status-filter."
        raise Shortfall("gate_failed", f"The gate failed: {'; '.join(missed)}.", hint, data)
    return data


def _summary(counts: dict[str, int]) -> str:
    words = {"filtered": "filtered out", "over_cap": "over --max-findings", "unreadable": "unreadable"}
    parts = [
        f"{counts['included']:,} included" + f" ({counts['redacted']:,} redacted)" * bool(counts["redacted"])
    ]
    parts += [f"{counts[name]:,} {word}" for name, word in words.items() if counts[name]]
    return f"{count(counts['total'], 'finding')}: {', '.join(parts)}."


def _fitting(workspace: Workspace, chunks: list[Data]) -> int:
    """How many `select` would keep, if the task matched them all."""
    candidates = [
        Chunk(each["source"], 1, 1, each["kind"], each["content"], each["id"], score=each["priority"])
        for each in chunks
    ]
    return len(pack(candidates, limits_of(workspace)).chunks)
