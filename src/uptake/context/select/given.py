"""Select from chunks that were given as JSON, in LCS's shape or as `ingest-security` writes them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import msgspec

from uptake.code.related_tests import is_named_after
from uptake.context.chunks import Chunk, Limits, Selection
from uptake.context.json_input import read_json, shown
from uptake.context.select.packing import pack
from uptake.context.select.scanning import Policy
from uptake.context.select.task import read_task
from uptake.context.workspace import Workspace, place_of
from uptake.core.errors import UptakeError
from uptake.core.plain_text import one_line, storable
from uptake.text.terms import terms_of

_KINDS = {
    "code": 1.0, "test": 0.95, "spec": 0.9, "memory": 0.85, "lesson": 0.85,
    "config": 0.75, "doc": 0.7, "chat": 0.4, "log": 0.3,
}  # fmt: skip
_HINTS = ("certainty", "recency", "teaching_value", "priority")
_UNSTATED = 0.6  # a hint that is left out
_PERISHABLE, _STALE = ("chat", "log"), 0.2  # the recency below which these are dropped
_EXPECTED = (
    'Expected {"chunks": [...]}, each with source, kind and content. '
    "For a scanner's report, run `uptake ingest-security` first."
)

Share = Annotated[float, msgspec.Meta(ge=0, le=1)] | None


class _Given(msgspec.Struct):
    content: str
    kind: str
    source: str = ""
    path: str = ""
    id: str | int | None = None
    symbol: str = ""
    start_line: Annotated[int, msgspec.Meta(ge=1, le=10**9)] = 1
    certainty: Share = None
    recency: Share = None
    teaching_value: Share = msgspec.field(default=None, name="teachingValue")
    priority: Share = None

    @property
    def hints(self) -> dict[str, float]:
        return {name: value for name in _HINTS if (value := getattr(self, name)) is not None}


def select_given(
    workspace: Workspace, name: str, focus: str, changed: Sequence[str], limits: Limits
) -> Selection:
    policy, given = Policy.of(workspace.settings), _read(name)
    chunks = [_chunk(each, policy) for each in given]
    candidates, dropped = [], []
    for each, chunk, fit in zip(given, chunks, _fits(chunks, focus), strict=True):
        path = chunk.path.removeprefix("file://").replace("\\", "/").removeprefix("./")
        # A check named for passwords, or a chat about them, is no file of passwords.
        is_file = "://" not in path and each.kind not in ("chat", "memory", "lesson")
        is_changed = path in changed
        is_its_test = each.kind == "test" and any(is_named_after(path, source) for source in changed)
        faults = {
            "sensitive": is_file and policy.withholds(place_of(workspace.root) + path),
            "out_of_scope": is_file and not workspace.allows(path),
            "generated": is_file and policy.excludes(path),
            "empty": not chunk.content.strip(),
            "no_match": not (fit or is_changed or is_its_test),
            "stale": each.kind in _PERISHABLE and each.hints.get("recency", 1) < _STALE and not is_changed,
        }
        if fault := next((name for name, holds in faults.items() if holds), None):
            dropped.append((chunk.heading, fault))
            continue
        hinted = sum(each.hints.get(hint, _UNSTATED) for hint in _HINTS) / len(_HINTS)
        worth = _KINDS[each.kind] * (0.55 * fit + 0.35 * hinted)  # 0.9 at most
        chunk.score = 0.95 + worth / 20 if is_changed else 0.9 + worth / 20 if is_its_test else worth
        reasons = {"changed file": is_changed, "tests a changed file": is_its_test, "matches the task": fit}
        chunk.reasons = [reason for reason, holds in reasons.items() if holds]
        chunk.reasons += [f"{hint.replace('_', ' ')} {value:g}" for hint, value in each.hints.items()]
        candidates.append(chunk)
    selection = pack(candidates, limits)
    return Selection(selection.chunks, selection.dropped + dropped)


def _chunk(given: _Given, policy: Policy) -> Chunk:
    name = given.symbol if given.id is None else str(given.id)
    source, name, text = (policy.redacted(storable(each))[0] for each in (given.source, name, given.content))
    text = text.replace("\r\n", "\n").rstrip("\n")
    end = given.start_line + text.count("\n")
    return Chunk(one_line(source), given.start_line, end, given.kind, text, one_line(name))


def _fits(chunks: Sequence[Chunk], focus: str) -> list[float]:
    """How well each matches the task, from 0 to 1. Rare terms count for more."""
    wanted = read_task(focus).terms
    matched = [wanted.keys() & set(terms_of(f"{chunk.path} {chunk.content}")) for chunk in chunks]
    spread = Counter(term for terms in matched for term in terms)
    fits = [math.fsum(wanted[t] * math.log(1 + len(chunks) / spread[t]) for t in terms) for terms in matched]
    best = max(fits, default=0) or 1
    return [fit / best for fit in fits]


def _read(name: str) -> list[_Given]:
    document = read_json(name, _EXPECTED)
    if isinstance(document, dict) and isinstance(document.get("data"), dict):  # another command's --json
        document = document["data"]
    rows = document.get("chunks") if isinstance(document, dict) else document
    if not isinstance(rows, list):
        raise UptakeError("unknown_format", f"{shown(name)} holds no list of chunks.", _EXPECTED)
    given = []
    for number, row in enumerate(rows, 1):
        try:
            each = msgspec.convert(row, _Given, strict=False)
            each.source, each.kind = (each.source or each.path).strip(), each.kind.strip().lower()
            if not each.source:
                raise ValueError("it has no source")
            if each.kind not in _KINDS:
                raise ValueError(f"its kind is none of {', '.join(_KINDS)}")
        except ValueError as error:
            message = f"{shown(name)} has a fault in chunk {number}: {error}."
            raise UptakeError("unknown_format", message, _EXPECTED) from None
        given.append(each)
    return given
