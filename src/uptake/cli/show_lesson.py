"""`show` for a lesson."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from uptake.actions import recall
from uptake.cli.contested import show_rivals
from uptake.cli.framework import Data, Run
from uptake.cli.lessons import delivery_data, gist, show_lesson, when
from uptake.cli.proposals import gate_rows
from uptake.core.plain_text import count
from uptake.core.times import timestamp
from uptake.lessons.edit import UNKEPT

if TYPE_CHECKING:
    from uptake.store.lessons import Lesson, Revision

_DELIVERIES = 20


def in_full(run: Run, lesson: Lesson) -> Data:
    record = recall.in_full(run.project, lesson, run.now)
    data, proposal, keeper, given = record.view.public(), record.proposal, record.keeper, record.deliveries
    if proposal:
        data |= {"kind": proposal.kind, "gates": proposal.gates}

    show_lesson(run, record.view, whole=True)
    session = f", session {data['session_number'] or lesson.session}" if lesson.session else ""
    topic = f"; topic {lesson.topic}" if lesson.topic else ""
    run.say(f"  From {lesson.source}{session}; {lesson.scope} scope{topic}", dim=True)
    if lesson.contested:
        show_rivals(run, lesson, record.rivals)
    if keeper:
        run.say(f"  Merged into {keeper.handle}. `uptake restore {lesson.handle}` undoes that.")
    if lesson.status in UNKEPT:
        run.say(f"  The agent is not given it. `uptake approve {lesson.handle}` makes it a lesson.")
    sections: dict[str, list[tuple[object, ...]]] = {
        "History": [
            (when(r.at), f"{r.note}, by {r.actor}", _what_changed(before, r, lesson))
            for before, r in pairwise([None, *record.history])
            if r
        ],
        "Evidence": [(item["source"], item["text"]) for item in record.evidence],
        "Is it worth keeping?": [*gate_rows(proposal)] if proposal else [],
        "Merged into it": [(each.handle, gist(each)) for each in record.merged],
        "Related": [(hit.lesson.handle, f"{hit.score:.0%}", gist(hit.lesson)) for hit in record.related],
        f"Given to the agent {count(len(given), 'time')}": [
            (when(d.at), f"{d.tokens} tokens", d.reason) for d in given[-5:]
        ],
    }
    for title, rows in sections.items():
        if rows:
            run.say(f"\n{title}", bold=True)
            run.table(rows)
    return data | {
        "rivals": [each.content for each in record.rivals],
        "revisions": [
            {"at": timestamp(r.at), "actor": r.actor, "note": r.note}
            | {name: r.fields[name] for name in recall.SHOWN}
            for r in record.history
        ],
        "evidence": [item | {"at": timestamp(item["at"])} for item in record.evidence],
        "related": [
            {"id": hit.lesson.handle, "content": hit.lesson.content, "similarity": round(hit.score, 3)}
            for hit in record.related
        ],
        "merged_into": keeper and keeper.handle,
        "merged": [each.handle for each in record.merged],
        "cues": (lesson.cues or "").splitlines(),
        "times_delivered": len(given),
        "deliveries": [delivery_data(delivery) for delivery in given[-_DELIVERIES:]],
    }


def _what_changed(before: Revision | None, revision: Revision, lesson: Lesson) -> str:
    """The text, unless it is today's, and the other fields that this revision set."""
    fields, parts = revision.fields, []
    if fields["content"] not in (before and before.fields["content"], lesson.content):
        parts.append(fields["content"])
    for name in recall.SHOWN:
        if before and name not in ("content", "status") and (value := fields[name]) != before.fields[name]:
            parts.append(f"{name}: {(', '.join(value) if isinstance(value, list) else value) or 'none'}")
    return "; ".join(parts)
