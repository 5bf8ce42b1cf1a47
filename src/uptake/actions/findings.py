"""Turn a scanner's report into chunks, and hold it to some gates."""

from __future__ import annotations

import json
import os
from pathlib import Path

from uptake.actions.output_files import EDITED, FOREIGN, OutputFile
from uptake.actions.workspace import limits_of
from uptake.context.chunks import Chunk
from uptake.context.findings import Ingested, ingest
from uptake.context.select.packing import pack
from uptake.context.workspace import Workspace
from uptake.core.errors import UptakeError
from uptake.core.files import write_whole
from uptake.core.ids import fingerprint

_CHECKSUM = "uptake_checksum"
_MAX_BYTES = 100_000_000  # of an earlier output that is read


def ingest_report(
    workspace: Workspace,
    source: str,
    status_filter: str,
    most: int,
    output: OutputFile | None,
    now: float,
) -> Ingested:
    if output:
        if os.path.realpath(output.path) == os.path.realpath(source):
            message = f"{output.path} is the report itself."
            raise UptakeError("bad_output", message, "Give --output another name.")
        output.check(workspace, _loss)
    ingested = ingest(source, status_filter, most, workspace.root, now)
    if output:
        output.check(workspace, _loss)
        document = {"chunks": ingested.chunks}
        text = json.dumps(document | {_CHECKSUM: _checksum(document)}, indent=2)
        write_whole(output.path, f"{text}\n".encode())
    return ingested


def _checksum(document: object) -> str:
    """Of the content, so that a formatter may lay the file out anew."""
    return fingerprint(json.dumps(document, sort_keys=True).encode())


def _loss(file: Path) -> str | None:
    try:
        document = json.loads(file.read_bytes()) if file.stat().st_size < _MAX_BYTES else None
    except (ValueError, RecursionError):
        return FOREIGN
    if not isinstance(document, dict) or _CHECKSUM not in document:
        return FOREIGN
    return None if document.pop(_CHECKSUM) == _checksum(document) else EDITED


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
