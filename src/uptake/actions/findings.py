"""Turn a scanner's report into chunks, and hold it to some gates."""

from __future__ import annotations

import os

from uptake.actions.gates import check_write
from uptake.actions.workspace import limits_of
from uptake.context.chunks import Chunk
from uptake.context.findings import Ingested, ingest
from uptake.context.select.packing import pack
from uptake.context.workspace import Workspace
from uptake.core.errors import UptakeError
from uptake.core.files import write_whole


def ingest_report(
    workspace: Workspace,
    source: str,
    status_filter: str,
    most: int,
    output: str | None,
    plan_approved: bool,
    now: float,
) -> Ingested:
    if output:
        check_write(workspace, plan_approved, output)
        if os.path.realpath(output) == os.path.realpath(source):
            raise UptakeError("bad_output", f"{output} is the report itself.", "Give --output another name.")
    ingested = ingest(source, status_filter, most, workspace.root, now)
    if output:
        write_whole(output, f"{ingested.document}\n".encode())
    return ingested


def missed_gates(
    workspace: Workspace, ingested: Ingested, min_findings: int, min_selected: int, min_priority: float
) -> list[str]:
    """`min_selected` is of those that `select` would keep, if the task matched them all."""
    chunks = [
        Chunk(each["source"], 1, 1, each["kind"], each["content"], each["id"], score=each["priority"])
        for each in ingested.chunks
    ]
    gates = {
        "findings": (len(chunks), min_findings),
        "selected": (len(pack(chunks, limits_of(workspace)).chunks) if min_selected else 0, min_selected),
        "priority": (max((chunk.score for chunk in chunks), default=0), min_priority),
    }
    return [
        f"{found:g} is below --min-{name} {least:g}"
        for name, (found, least) in gates.items()
        if not found >= least
    ]
