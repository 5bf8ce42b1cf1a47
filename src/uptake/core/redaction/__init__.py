"""Remove secrets from source, diffs and prose.

A secret becomes `[REDACTED:kind]`. Quotes and the number of lines are kept, so code still parses and
line numbers still hold. Time is linear in the input: each finder looks a bounded way around a hit.

Hooks call this in a fresh process, where importing one module or compiling one regular expression costs
more than scanning a file. So the text is searched for leads with `bytes.find`, and a finder is imported,
and a pattern compiled, only where there is one.
"""

from __future__ import annotations

from uptake.core.redaction.scan import MARKER, Span, Text

__all__ = ["redact", "redact_counted"]

_MAX_PASSES = 8


def redact(text: str, typed: bool = False) -> str:
    """`text` without its secrets and `<private>` spans. `typed` text is a person's words, and not code."""
    return redact_counted(text, typed)[0]


def redact_counted(text: str, typed: bool = False) -> tuple[str, dict[str, int]]:
    """The redacted text, and how many secrets of each kind were removed."""
    counts: dict[str, int] = {}
    # A removal can bring a name within reach of another value. Going on until nothing
    # changes makes the result safe to redact again.
    for _ in range(_MAX_PASSES):
        result = _redact_once(text, counts, typed)
        if result == text:
            break
        text = result
    return text, counts


def _find(text: Text, typed: bool) -> list[Span]:
    """Every secret, in order. Where two finders begin at the same place, the earlier one names the kind."""
    spans: list[Span] = []
    if text.has_private_tag():
        from uptake.core.redaction import private_tags

        spans += private_tags.find(text, typed)
    if "PRIVATE KEY" in text.raw or "Private-Lines" in text.raw:
        from uptake.core.redaction import multiline

        spans += multiline.private_keys(text)
    if runs := text.odd_runs():
        from uptake.core.redaction import strings

        spans += strings.find(text, runs)
    if leads := text.idiom_leads():
        from uptake.core.redaction import idioms

        spans += idioms.find(text, leads)
    if names := text.telling_names():
        from uptake.core.redaction import assignments

        spans += assignments.find(text, names)
    return sorted(spans, key=lambda span: span[0])


def _redact_once(raw: str, counts: dict[str, int], typed: bool) -> str:
    pieces = []
    done = 0
    for start, end, kind in _find(Text(raw), typed):
        if start >= done:
            pieces.append(raw[done:start])
            if kind:
                pieces.append(f"{MARKER}{kind}]")
                counts[kind] = counts.get(kind, 0) + 1
        done = max(done, end)
    pieces.append(raw[done:])
    return "".join(pieces)
