"""Keep words that were withdrawn before they were shared out of the revisions that a server is sent.

Each revision keeps its id and its parents, so histories merge as before, in any version of uptake. One that
had withdrawn words goes as if it had left that part of the lesson alone.
"""

from __future__ import annotations

from collections.abc import Mapping

from uptake.store import lessons
from uptake.store.database import Store
from uptake.store.lesson_fields import FIELDS, TEXT, flat
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.records import Fields

_WORDLESS = {name for name, field in FIELDS.items() if field.group in ("status", "category")}


def fit_to_share(store: Store, lesson: Lesson, sent: Mapping[str, Fields]) -> dict[str, Fields]:
    """The flat fields of each revision, by its id. `sent` has those that the server holds already.

    Empty for a lesson that is neither in force nor known to the server.
    """
    public = [sent[id] for id in sorted(sent, reverse=True)]
    if lesson.status == LessonStatus.ACTIVE:
        now = flat(lesson.fields)
        rivals = [now | {name: each.fields[name] for name in TEXT} for each in lessons.rivals(store, lesson)]
        public = [now, *rivals, *public]
    if not public:
        return {}
    shared: dict[str, Fields] = {}
    for each in lessons.revisions(store, lesson):
        parent = shared.get(each.parent or "", public[0])
        shared[each.id] = sent.get(each.id) or _without_withdrawn(each.stated, parent, public)
    return shared


def _without_withdrawn(stated: Fields, parent: Fields, public: list[Fields]) -> Fields:
    kept = dict(stated)
    for part in (TEXT, *((name,) for name in stated.keys() - _WORDLESS - {*TEXT, "tags"})):
        values = [stated.get(name) for name in part]
        if any(values) and not any(values == [each.get(name) for name in part] for each in public):
            kept = {name: value for name, value in kept.items() if name not in part}
            kept |= {name: parent[name] for name in part if name in parent}
    kept["tags"] = [tag for tag in stated["tags"] if any(tag in (each.get("tags") or ()) for each in public)]
    return kept
