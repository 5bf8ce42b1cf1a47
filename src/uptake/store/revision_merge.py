"""What a lesson's revisions add up to, when several stores have made them.

Every store that has the same revisions arrives at the same lesson, in whatever order they came.
"""

from __future__ import annotations

from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from uptake.store.lessons import Revision

TEXT = ("content", "title", "context")
# Fields that only make sense together are merged together.
_PARTS = (
    TEXT,
    ("status", "merged_into"),
    ("category", "categorised_by"),
    ("topic",),
    ("anchors",),
    ("tags",),
)


class Outcome(Record):
    fields: dict[str, Any]
    heads: list[str]  # revisions that no other follows. The one with the text in force comes first
    rivals: list[Revision]  # with another text, written without knowledge of the one in force


def outcome(revisions: Sequence[Revision]) -> Outcome:
    """Changes to different parts are all kept. Of concurrent ones to a part the latest wins; tags add up."""
    if len(revisions) == 1:
        return Outcome(fields=revisions[0].fields, heads=[revisions[0].id], rivals=[])
    history = _History(revisions)
    heads = history.latest(history.by_id)
    fields: dict[str, Any] = {}
    for part in _PARTS:
        writers = history.writers(part, heads)
        fields |= {name: writers[0].fields[name] for name in part}
        if part == ("tags",):
            tags = (tag for writer in writers for tag in writer.fields["tags"])
            fields["tags"] = list({tag.casefold(): tag for tag in tags}.values())
    winner, *others = history.writers(TEXT, heads)
    heads.sort(key=lambda head: head != winner.id and winner.id not in history.before[head])
    rivals = {_value(each, TEXT): each for each in others if _value(each, TEXT) != _value(winner, TEXT)}
    return Outcome(fields=fields, heads=heads, rivals=list(rivals.values()))


def _value(revision: Revision, part: Sequence[str]) -> tuple[Any, ...]:
    return tuple(revision.fields[name] for name in part)


class _History:
    def __init__(self, revisions: Sequence[Revision]) -> None:
        self.by_id: dict[str, Revision] = {}
        self.parents: dict[str, list[str]] = {}
        self.before: dict[str, set[str]] = {}
        for each in sorted(revisions, key=lambda revision: revision.id):  # a child's id is the greater
            parents = self.parents[each.id] = [
                id for id in (each.parent, *each.joins.split()) if id in self.by_id and id
            ]
            self.before[each.id] = set(parents).union(*(self.before[id] for id in parents))
            self.by_id[each.id] = each

    def latest(self, ids: Iterable[str]) -> list[str]:
        """Those that none of the others follows, newest first."""
        given = set(ids)
        return sorted(given.difference(*(self.before[id] for id in given)), reverse=True)

    def writers(self, part: Sequence[str], heads: list[str]) -> list[Revision]:
        """The revisions that last set this part, newest first."""
        found: dict[str, list[str]] = {}
        for id, revision in self.by_id.items():
            earlier = self.latest(writer for parent in self.parents[id] for writer in found[parent])
            kept = earlier and all(
                _value(self.by_id[each], part) == _value(revision, part) for each in earlier
            )
            found[id] = earlier if kept else [id]
        writers = [self.by_id[id] for id in self.latest(writer for head in heads for writer in found[head])]
        # A lesson can come both by git and from a server, so a value that one side has left is no rival.
        left = [
            _value(self.by_id[id], part)
            for writer in writers
            for id in self.before[writer.id]
            if _value(self.by_id[id], part) != _value(writer, part)
        ]
        return [writer for writer in writers if _value(writer, part) not in left] or writers
