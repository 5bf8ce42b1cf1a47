"""learning-loop: its scans and scratch logs become signals. A model wrote them, so their layout varies."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from uptake.core.errors import UptakeError
from uptake.core.plain_text import one_line, storable
from uptake.exchange.importers.fields import ForeignRecord, time_of
from uptake.exchange.importers.input_file import InputFile, opened
from uptake.exchange.importers.items import Entries, Item, attempted
from uptake.lessons.drafts import checked, required
from uptake.store import signals
from uptake.store.signals import AGENT, ENVIRONMENT, LEARNING_LOOP, PERSON, Signal
from uptake.text import front_matter

_KINDS = {
    "fail": signals.FAILED,
    "correct": signals.CORRECTION,
    "hypothes": signals.HYPOTHESIS,
    "direction": signals.CHANGE,
    "pivot": signals.CHANGE,
    "discover": signals.DISCOVERY,
    "frustrat": signals.FRUSTRATION,
    "observation": signals.OBSERVATION,
}
_SOURCES = {"self": AGENT, "user": PERSON, "env": ENVIRONMENT}
_ANY_LINE = re.IGNORECASE | re.MULTILINE
_SCAN = re.compile(r"^(?:signals_found *:|#+ *(?:raw signals|signals captured))", _ANY_LINE)
_NUMBER = re.compile(r"(?:signal *)?\d+[.):] *", re.IGNORECASE)
_LABEL = re.compile(
    r"^[ *_-]{0,8}(?:gate )?(status|quote|detail|solution summary|note)s?[*_]{0,2}:[*_]{0,2}", _ANY_LINE
)
_SCRATCH = re.compile(r"^[ *-]{0,8}\[([^]\n]{1,60})\] *\[(self|user|env)\](.*)", _ANY_LINE)
_CLOCK = re.compile(r"(?<![\d:])(\d?\d):(\d\d)")


def is_scan(text: str) -> bool:
    return bool(_SCAN.search(text))


def is_scratch(text: str) -> bool:
    return bool(_SCRATCH.search(text) or re.match(r"\W*scratch log", text, re.IGNORECASE))


def read_scan(source: InputFile) -> Entries:
    header = _header(source)
    at = header.time("captured", zone=None) or os.fstat(source.raw.fileno()).st_mtime
    for line, rank, heading, body in _sections(source):
        if rank > 1 and (_NUMBER.match(heading) or _LABEL.search(body)):
            yield line, attempted(_scanned, heading, body, _session(source, header), at)
        elif body.strip() and "scratch" not in heading.lower():
            yield line, "It is not a signal like `### 1. Type: Title`."


def _header(source: InputFile) -> ForeignRecord:
    return ForeignRecord(front_matter.split(source.markdown)[0])


def _session(source: InputFile, header: ForeignRecord | None = None) -> str:
    folder = storable(source.path.absolute().parent.name) if source.path else LEARNING_LOOP
    return (header and header.text("session_id")) or folder


def _sections(source: InputFile) -> Iterator[tuple[int, int, str, str]]:
    """Each heading's line, rank and text, and what stands under it."""
    from uptake.lessons.extraction.summaries import parse

    lines = source.markdown.split("\n")
    headings = [
        (token.map[0], len(token.markup), words.content)
        for token, words in pairwise(parse(source.markdown))
        if token.type == "heading_open" and token.map and token.markup.startswith("#")
    ]
    for (start, rank, text), (end, _, _) in pairwise([*headings, (len(lines), 0, "")]):
        yield start + 1, rank, text, "\n".join(lines[start + 1 : end]).strip().removesuffix("---")


def _scanned(heading: str, body: str, session: str, at: float) -> Signal:
    number = _NUMBER.match(heading)
    heading = heading[number.end() if number else 0 :].replace("**", "")
    label, _, title = heading.partition(":")
    kind = next((kind for word, kind in _KINDS.items() if word in label.lower()), None)
    title = title.strip() if kind and title.strip() else heading
    lead, *rest = _LABEL.split(body)
    parts: dict[str, str] = {}
    for name, text in zip(map(str.lower, rest[::2]), rest[1::2], strict=True):
        parts[name] = f"{parts.get(name, '')}\n{text.strip()}".strip()
    status = parts.get("status", "").lower()
    kind = kind or next((kind for word, kind in _KINDS.items() if word in status), signals.OBSERVATION)
    quote = parts.get("quote", "").strip('"\u201c\u201d')
    said_by = PERSON if kind == signals.CORRECTION else AGENT
    # An older capture has its trigger after the gates' verdict, and labels for its fix and its notes.
    trigger = parts.get("status", "").partition("\n")[2] if "solution summary" in parts else ""
    said = (lead, trigger, *(parts.get(name, "") for name in ("detail", "solution summary", "note")))
    return _signal(kind, said_by, title, "\n".join(filter(str.strip, said)), quote, session, at)


def read_scratch(source: InputFile) -> Entries:
    scans = list(_scans_beside(source))
    session = scans[-1][0] if scans else _session(source)

    def noted(line: str) -> Item:
        from uptake.wrapup.signals.phrases import kind_of_note

        if not (found := _SCRATCH.match(line)):
            return "It is not a line like `[time] [self] summary | detail`."
        at, said_by = time_of(found[1].strip(), None), _SOURCES[found[2].lower()]
        for _, scanned_at, fates in scans:
            if at <= scanned_at and (fate := fates.get(_clock(found[1]))):
                return fate
        summary, _, detail = found[3].partition("|")
        kind = signals.CORRECTION if said_by == PERSON else kind_of_note(summary) or signals.OBSERVATION
        return _signal(kind, said_by, summary, detail, "", session, at)

    for number, line in enumerate(source.markdown.split("\n"), 1):
        if line.strip("- \t") and not line.startswith("#"):
            yield number, attempted(noted, line)


def _scans_beside(source: InputFile) -> Iterator[tuple[str, float, dict[str, str]]]:
    """Each scan's session and time, and what it did with the scratch lines, which it names by the minute."""
    for path in filter(os.path.isfile, sorted(source.path.parent.glob("scan*.md")) if source.path else ()):
        # One that cannot be read has taken nothing in.
        with suppress(ValueError, OSError, UptakeError), opened(path) as scan:
            fates: dict[str, str] = {}
            for _, _, heading, body in _sections(scan):
                if "scratch" in heading.lower() and not _NUMBER.match(heading):
                    fate = "discarded it" if "discard" in heading.lower() else "has it as a signal"
                    fates |= {time: f"{path.name} {fate}." for time in map(_clock, body.split("\n")) if time}
            header = _header(scan)
            yield _session(scan, header), header.time("captured", zone=None) or path.stat().st_mtime, fates


def _clock(text: str) -> str:
    found = _CLOCK.search(text)
    return f"{int(found[1])}:{found[2]}" if found else ""


def _signal(kind: str, source: str, title: str, detail: str, quote: str, session: str, at: float) -> Signal:
    title, detail = title.strip(), detail.strip()
    text = required("summary", f"{title}{'.' if title[-1:].isalnum() else ''} {detail}" if detail else title)
    # Not by the quote, as for a transcript: one remark can be behind several of these.
    key = hashlib.sha256(f"{session}\n{kind}\n{one_line(text).casefold()}".encode()).hexdigest()[:32]
    return Signal(
        key=key,
        session=checked("session", session),
        at=at,
        kind=kind,
        source=source,
        found_by=LEARNING_LOOP,
        text=text,
        quote=checked("summary", quote or title) or text,
        detail={},
    )
