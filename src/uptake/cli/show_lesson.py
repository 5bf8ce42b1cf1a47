"""`show` for a lesson."""

from __future__ import annotations

from itertools import pairwise

from uptake.cli.contested import show_rivals
from uptake.cli.framework import Data, Run
from uptake.cli.lessons import delivery_data, gist, lesson_data, show_lesson, when
from uptake.cli.proposals import gate_rows
from uptake.core.plain_text import count
from uptake.core.times import timestamp
from uptake.lessons import edit
from uptake.lessons.lookup import standings_of
from uptake.lessons.search import ranking
from uptake.store import deliveries, lessons, proposals
from uptake.store.lessons import Lesson, Revision

_RELATED = 5
_DELIVERIES = 20


def in_full(run: Run, lesson: Lesson) -> Data:
    project, store = run.project, run.project.store_for(lesson.scope)
    standing = standings_of(project, [lesson], run.now).get(lesson.id)
    history, evidence = lessons.revisions(store, lesson), lessons.evidence(store, lesson)
    related, given = (
        ranking.related(project, lesson, _RELATED),
        deliveries.of_lesson(project.store, lesson.id),
    )
    keeper, merged = lessons.find(store, lesson.merged_into or "-"), lessons.merged_into(store, lesson)
    data, proposal = lesson_data(run, lesson, standing), proposals.find(project.store, lesson.id)
    if proposal:
        data |= {"kind": proposal.kind, "gates": proposal.gates}

    show_lesson(run, lesson, standing, whole=True)
    session = f", session {data['session_number'] or lesson.session}" if lesson.session else ""
    run.say(
        f"  From {lesson.source}{session}; {lesson.scope} scope"
        + (f"; topic {lesson.topic}" if lesson.topic else ""),
        dim=True,
    )
    data["rivals"] = show_rivals(run, lesson)["contents"][1:] if lesson.contested else []
    if keeper:
        run.say(f"  Merged into {keeper.handle}. `uptake restore {lesson.handle}` undoes that.")
    if lesson.status in edit.UNKEPT:
        run.say(f"  The agent is not given it. `uptake approve {lesson.handle}` makes it a lesson.")
    sections: dict[str, list[tuple[object, ...]]] = {
        "History": [
            (when(r.at), f"{r.note}, by {r.actor}", _what_changed(before, r, lesson))
            for before, r in pairwise([None, *history])
            if r
        ],
        "Evidence": [(item["source"], item["text"]) for item in evidence],
        "Gates": [*gate_rows(proposal)] if proposal else [],
        "Merged into it": [(each.handle, gist(each)) for each in merged],
        "Related": [(hit.lesson.handle, f"{hit.score:.0%}", gist(hit.lesson)) for hit in related],
        f"Given to the agent {count(len(given), 'time')}": [
            (when(d.at), f"{d.tokens} tokens", d.reason) for d in given[-5:]
        ],
    }
    for title, rows in sections.items():
        if rows:
            run.say(f"\n{title}", bold=True)
            run.table(rows)
    kept = ("content", "title", "context", "category", "tags", "status")
    return data | {
        "revisions": [
            {
                "at": timestamp(r.at),
                "actor": r.actor,
                "note": r.note,
                **{name: r.fields[name] for name in kept},
            }
            for r in history
        ],
        "evidence": [item | {"at": timestamp(item["at"])} for item in evidence],
        "related": [
            {"id": hit.lesson.handle, "content": hit.lesson.content, "similarity": round(hit.score, 3)}
            for hit in related
        ],
        "merged_into": keeper and keeper.handle,
        "merged": [each.handle for each in merged],
        "cues": (lesson.cues or "").splitlines(),
        "times_delivered": len(given),
        "deliveries": [delivery_data(delivery) for delivery in given[-_DELIVERIES:]],
    }


def _what_changed(before: Revision | None, revision: Revision, lesson: Lesson) -> str:
    """The text, unless it is today's, and the other fields that this revision set."""
    fields, earlier = revision.fields, before.fields if before else revision.fields | {"content": None}
    changed = [
        name for name in ("title", "context", "category", "tags", "topic") if fields[name] != earlier[name]
    ]
    values = [", ".join(fields[name]) if name == "tags" else fields[name] for name in changed]
    parts = [f"{name}: {value or 'none'}" for name, value in zip(changed, values, strict=True)]
    reworded = fields["content"] not in (earlier["content"], lesson.content)
    return "; ".join([fields["content"]] * reworded + parts)
