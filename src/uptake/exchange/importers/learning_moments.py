"""learning-moments: its events become questions, answers, grades and model calls."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from pathlib import PurePosixPath

from uptake.core.paths import role_of
from uptake.exchange.importers.fields import ForeignRecord
from uptake.exchange.importers.input_file import InputFile
from uptake.exchange.importers.items import Entries, Item, Profile, Rows
from uptake.store.lessons import PROJECT
from uptake.store.questions import MAX_ANSWER_CHARS, PERSON
from uptake.store.records import Fields

TOOL = "learning-moments"
_KINDS = ("predict", "test")
_CALLS = {"classifier_completed": "selection", "grader_completed": "grading"}
_TOKENS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_tokens": "cache_read_input_tokens",
    "cache_write_tokens": "cache_creation_input_tokens",
}
_ABOUT_A_QUESTION = ("question_observed", "answer_received", "skip_recorded", "grade_created")


def is_event(entry: ForeignRecord) -> bool:
    return entry.has("type", "timestamp") and (
        entry.has("moment_id") or str(entry.get("id")).lower().startswith("lm_")
    )


def read_events(source: InputFile) -> Entries:
    return source.each_line(_Ledger().read)


def read_profile(source: InputFile) -> Entries:
    yield None, Profile(source.markdown)


@dataclass
class _Moment:
    question: str
    answer: str | None = None  # the latest


class _Ledger:
    def __init__(self) -> None:
        self.moments: dict[str, _Moment] = {}  # by long id, and by short id for the latest that had it

    def read(self, event: ForeignRecord) -> Item:
        kind, moment = event.word("type"), self.moments.get(event.word("moment_id"))
        # The second repeats the first, and so can stand in for one that is torn.
        if kind == "moment_created" or (kind == "moment_injected" and not moment):
            return Rows([self._question(event)])
        if kind in _CALLS:
            return Rows([_call(event, _CALLS[kind])])
        if kind not in _ABOUT_A_QUESTION:
            return "It only logs the tool's own working."
        if moment is None:
            return f"No question has the id {event.text('moment_id')[:60]!r}."
        if kind == "grade_created":
            return _grade(event, moment)
        if kind == "question_observed":
            return Rows([_row("showing", event, question=moment.question, unasked=1)])
        if kind == "skip_recorded":
            return Rows([_row("attempt", event, question=moment.question, outcome="skipped")])
        return Rows([_answer(event, moment)])

    def _question(self, event: ForeignRecord) -> Fields:
        text, kind = _prose(event, "question"), event.word("moment_type")
        if not text or not event.word("moment_id"):
            raise ValueError("It has no question, or no id for it.")
        row = _row(
            "question",
            event,
            event.word("moment_id"),
            handle="",
            kind=kind if kind in _KINDS else "explain",
            text=text,
            key=_prose(event, "expected_answer_outline"),
            source=TOOL,
            path=_likeliest(event.texts("files"), text),
            **dict.fromkeys(("symbol", "digest", "body_digest", "code"), ""),
            start_line=0,
            line=0,
        )
        names = filter(None, (event.word("moment_id"), event.word("short_id")))
        self.moments |= dict.fromkeys(names, _Moment(row["id"]))
        return row


def _likeliest(files: list[str], question: str) -> str:
    """The tool lists every changed file."""

    def fit(path: str) -> tuple[bool, bool]:
        return PurePosixPath(path).stem.lower() in question.lower(), role_of(path) == "code"

    return max((path.strip().replace("\\", "/") for path in files), key=fit, default="")


def _answer(event: ForeignRecord, moment: _Moment) -> Fields:
    moment.answer = None  # if this one is unusable, its grade must not go to an earlier answer
    answer = _prose(event, "answer_text") or None
    row = _row("attempt", event, question=moment.question, outcome="answered", answer=answer)
    moment.answer = row["id"]
    return row


def _grade(event: ForeignRecord, moment: _Moment) -> Rows:
    score, feedback = event.number("grade"), _prose(event, "feedback") or _prose(event, "note")
    if score is None or score not in range(4):
        raise ValueError("Its grade is not from 0 to 3.")
    # As with our own `override`, a grade needs no written answer.
    rows = [] if moment.answer else [_answer(event, moment)]
    grader = PERSON if event.word("source") == "manual_override" else TOOL
    grade = _row("grade", event, attempt=moment.answer, score=int(score), grader=grader, feedback=feedback)
    return Rows([*rows, grade])


def _call(event: ForeignRecord, purpose: str) -> Fields:
    metrics = ForeignRecord(event.get("metrics") or {})
    return _row(
        "model_call",
        event,
        purpose=purpose,
        backend=TOOL,
        outcome="ok",
        charged=0,  # to today's budget
        model=metrics.text("requested_model") or None,
        ms=metrics.number("wall_duration_ms"),
        cost_usd=metrics.number("total_cost_usd"),
        **{ours: metrics.number(theirs) for ours, theirs in _TOKENS.items()},
    )


def _prose(event: ForeignRecord, name: str) -> str:
    if len(text := event.text(name)) > MAX_ANSWER_CHARS:
        raise ValueError(f"Its {name} is longer than the limit of {MAX_ANSWER_CHARS:,} characters.")
    return text


def _row(kind: str, event: ForeignRecord, name: str = "", /, **fields: object) -> Fields:
    """Its id follows from the event's, so that a rerun, on any machine, makes the same row."""
    if (at := event.time("timestamp")) is None:
        raise ValueError("It has no timestamp.")
    name = name or event.word("id") or json.dumps(event.given, sort_keys=True)
    id = f"{int(at) * 1000:012x}{hashlib.sha256(f'{kind} {name}'.encode()).hexdigest()[:20]}"
    session = event.text("session_id") or None
    return {"type": kind, "scope": PROJECT, "id": id, "at": at, "session": session, **fields}
