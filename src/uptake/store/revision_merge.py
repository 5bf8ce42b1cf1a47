"""What a lesson's revisions add up to, when several stores have made them.

Every store that has the same revisions arrives at the same lesson, in whatever order they came.
"""

from __future__ import annotations

from uptake.core.record import Record
from uptake.store.lesson_fields import DEFAULTS, FIELDS, ORIGINAL, TEXT, updated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from uptake.store.lessons import Revision


class Outcome(Record):
    fields: dict[str, Any]
    heads: list[str]  # revisions that no other follows. The one with the text in force comes first
    rivals: list[Revision]  # with another text, written without knowledge of the one in force


def outcome(revisions: Sequence[Revision]) -> Outcome:
    """Changes to different parts are all kept. Of concurrent ones to a part the latest wins; tags add up."""
    history = _History(revisions)
    heads = history.latest(history.by_id)
    parts: dict[tuple[str, str], list[str]] = {}
    for name in {name for each in revisions for name in each.stated}:
        group = FIELDS[name].group if name in FIELDS else ""
        parts.setdefault((group, "" if group else name), []).append(name)
    merged: dict[str, Any] = {}
    for part in parts.values():
        if values := list(history.writers(part, heads).values()):
            merged |= values[0]
        if part == ["tags"]:
            merged["tags"] = list({tag.casefold(): tag for each in values for tag in each["tags"]}.values())
    (winner, text), *others = history.writers(TEXT, heads).items()
    heads.sort(key=lambda head: head != winner and winner not in history.before[head])
    rivals = {repr(_said(other)): history.by_id[id] for id, other in others if _said(other) != _said(text)}
    fields = updated(DEFAULTS, dict(sorted(merged.items())))
    return Outcome(fields=fields, heads=heads, rivals=list(rivals.values()))


def _said(values: dict[str, Any]) -> dict[str, Any]:
    """For comparing: a field that is empty is the same as one that is not there."""
    return {name: values[name] for name in sorted(values) if values[name]}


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

    def writers(self, part: Sequence[str], heads: list[str]) -> dict[str, dict[str, Any]]:
        """The revisions that last set this part, newest first, each with the values that it gave."""
        found: dict[str, list[str]] = {}
        values: dict[str, dict[str, Any]] = {}
        said: dict[str, dict[str, Any]] = {}
        for id, revision in self.by_id.items():
            earlier = self.latest(writer for parent in self.parents[id] for writer in found[parent])
            stated = {name: revision.stated[name] for name in part if name in revision.stated}
            values[id] = (values[earlier[0]] if earlier else {}) | stated
            said[id] = _said(values[id])
            if earlier:
                kept = not stated or all(said[each] == said[id] for each in earlier)
            else:  # a newer field's default is nobody's choice
                kept = not said[id] and ORIGINAL.isdisjoint(part)
            found[id] = earlier if kept else [id]
        writers = self.latest(writer for head in heads for writer in found[head])
        # A lesson can come both by git and from a server, so a value that one side has left is no rival.
        left = [
            said[id]
            for writer in writers
            for id in self.before[writer]
            if found[id] and said[id] != said[writer]
        ]
        return {id: values[id] for id in [each for each in writers if said[each] not in left] or writers}
