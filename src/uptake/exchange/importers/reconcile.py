"""Bring the lessons into line with what their files now say. A lesson keeps its id throughout."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

from uptake.core.ids import fingerprint
from uptake.exchange.importers.followed_files import Found, Reading
from uptake.lessons import edit
from uptake.lessons.drafts import COMPOUND, MAX_TAGS, LessonDraft
from uptake.project import Project
from uptake.store import followed, lessons
from uptake.store.followed import INSTRUCTIONS, Holding
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.questions import PERSON

_ACTOR = "file"  # of the revisions that archive a lesson and bring it back
_FROM_FILES = (INSTRUCTIONS, COMPOUND)  # a lesson of another source only happens to say the same
_ALIKE = 0.6  # of their words, for a rule that has also moved
_ALIKE_IN_PLACE = 0.2
_MOST_PAIRS = 40_000


class Reconciler:
    """Its methods need the write lock."""

    def __init__(self, project: Project, now: float, restates: bool) -> None:
        self.project, self.store, self.root, self.now = project, project.store, project.root, now
        self.restates = restates  # a work tree has gone, whose words some lessons may still have
        self.in_file: dict[str, list[Holding]] = {}
        self.of_lesson: dict[str, list[Holding]] = {}
        for each in followed.every(self.store):
            self.in_file.setdefault(each.path, []).append(each)
            self.of_lesson.setdefault(each.lesson, []).append(each)
        self.released: set[str] = set()  # lessons that a file no longer holds, or may not

    def release(self, worktree: str, paths: Sequence[str]) -> None:
        followed.clear(self.store, worktree, paths)
        self.released.update(each.lesson for path in paths for each in self.in_file.get(path, ()))

    def take_document(self, reading: Reading, gone: set[str]) -> None:
        """`gone` has the files that hold nothing now, one of which it may have been."""
        if any(each.is_document for each in self._earlier(reading.path)):
            self.release(self.root, [reading.path])
        for found in reading.found:
            draft = found.lesson.draft
            earlier = [each for each in self._earlier(reading.path) if each.is_document]
            id = earlier[0].lesson if earlier else followed.from_file(self.store, reading.path)
            if id is None and (twin := lessons.origin(self.store, _key(found))):
                known = lessons.find(self.store, twin)
                holdings = followed.of(self.store, known) if known else []
                is_taken = any(each.worktree == self.root and each.path not in gone for each in holdings)
                id = None if is_taken else twin
            elif id is None and (known := lessons.on_topic(self.store, draft.topic or "")):
                is_free = known.source == COMPOUND and not known.source_file
                id = known.id if is_free else None
            self._settle(id, [(reading, 0, found)])

    def take_rules(self, readings: Sequence[Reading]) -> None:
        """All at once, since a rule may stand in several files, or move from one to another."""
        self.release(self.root, [each.path for each in readings])
        places: dict[str, list[tuple[Reading, int, Found]]] = {}
        for reading in readings:
            for position, found in enumerate(reading.found):
                places.setdefault(_key(found), []).append((reading, position, found))
        ids = self._known({key: each[0][2].lesson.draft for key, each in places.items()})
        for reading in readings:
            self._find_reworded(reading, ids)
        for key, each in places.items():
            self._settle(ids.get(key), each)

    def archive_released(self) -> None:
        """Those that no file in any work tree holds."""
        for lesson in filter(None, (lessons.find(self.store, id) for id in self.released)):
            kept = lessons.find(self.store, lesson.merged_into or lesson.id) or lesson
            only_filed = all(each.source in _FROM_FILES for each in lessons.with_duplicates(self.store, kept))
            if only_filed and kept.status == LessonStatus.ACTIVE and not followed.of(self.store, kept):
                note = f"{kept.source_file or 'its file'} no longer has it"
                lessons.revise(self.store, kept, _ACTOR, note, self.now, status=LessonStatus.ARCHIVED)

    def _earlier(self, path: str) -> list[Holding]:
        """A new work tree starts from what another had."""
        holdings = self.in_file.get(path, [])
        here = [each for each in holdings if each.worktree == self.root]
        return here or [each for each in holdings if each.worktree == holdings[0].worktree]

    def _known(self, drafts: dict[str, LessonDraft]) -> dict[str, str]:
        """By their keys. Two wordings of one lesson that stand side by side are two lessons."""
        ids: dict[str, str] = {}
        taken: set[str] = set()

        def claim(pairs: Iterable[tuple[str, str | None]]) -> None:
            for key, id in pairs:
                if id and key in drafts and key not in ids and id not in taken:
                    ids[key] = id
                    taken.add(id)

        claim((each.key, each.lesson) for path in self.in_file for each in self._earlier(path))
        twins = ((key, lessons.with_content(self.store, drafts[key].content)) for key in drafts.keys() - ids)
        claim((key, twin.id) for key, twin in twins if twin and twin.status not in edit.UNKEPT)
        claim([(key, lessons.origin(self.store, key)) for key in drafts if key not in ids])
        return ids

    def _find_reworded(self, reading: Reading, ids: dict[str, str]) -> None:
        """Give each new rule the lesson of a like one that has gone from the same file."""
        earlier, keys, taken = self._earlier(reading.path), list(map(_key, reading.found)), set(ids.values())
        lost = {
            n: lessons.find(self.store, each.lesson)
            for n, each in enumerate(earlier)
            if each.lesson not in taken
        }
        old = {n: _words(each.content) for n, each in lost.items() if each and each.source == INSTRUCTIONS}
        new = {
            n: _words(each.lesson.draft.content) for n, each in enumerate(reading.found) if keys[n] not in ids
        }
        if not old or not new:
            return
        in_place = {
            pair
            for change, a, b, c, d in SequenceMatcher(
                None, [each.key for each in earlier], keys, False
            ).get_opcodes()
            if change == "replace" and b - a == d - c
            for pair in zip(range(a, b), range(c, d), strict=True)
            if pair[0] in old and pair[1] in new
        }
        pairs = [(was, now) for was in old for now in new] if len(old) * len(new) <= _MOST_PAIRS else in_place
        for likeness, was, now in sorted(((_likeness(old[a], new[b]), a, b) for a, b in pairs), reverse=True):
            is_free = keys[now] not in ids and earlier[was].lesson not in taken
            if is_free and likeness >= (_ALIKE_IN_PLACE if (was, now) in in_place else _ALIKE):
                ids[keys[now]] = earlier[was].lesson
                taken.add(earlier[was].lesson)

    def _settle(self, id: str | None, places: list[tuple[Reading, int, Found]]) -> None:
        first = places[0][2]
        draft, key = first.lesson.draft, _key(first)
        drafts = [found.lesson.draft for _, _, found in places]
        anchors = {anchor["path"]: anchor for each in drafts for anchor in each.anchors}
        draft.anchors = list(anchors.values()) if all(each.anchors for each in drafts) else []
        said = fingerprint(repr(vars(draft)).encode())
        if id is None:
            lesson, first.is_news = self._add(first), True
        elif known := lessons.find(self.store, id):
            lesson = self._revive(self._reword(known, draft, said) if known.source in _FROM_FILES else known)
            first.is_news = lesson.head != known.head
        else:
            return  # it was purged
        for reading, position, found in places:
            holding = Holding(
                lesson=lesson.id,
                worktree=self.root,
                path=reading.path,
                is_document=draft.source != INSTRUCTIONS,
                key=key,
                said=said,
                position=position,
                stamp=reading.stamp,
                clients=" ".join(sorted(found.clients)),
            )
            followed.add(self.store, holding)

    def _add(self, found: Found) -> Lesson:
        draft, at = found.lesson.draft, min(found.lesson.at or self.now, self.now)
        # `adopt` settles a proposal with the same text, but would revise a lesson on the same topic.
        lesson = (not draft.topic and edit.adopt(self.project, draft, at)) or edit.add(
            self.project, draft, at
        )
        lessons.note_arrival(self.store, lesson, self.now)
        lessons.add_evidence(self.store, lesson, draft.source, found.lesson.origin[:300], at)
        return lesson

    def _reword(self, lesson: Lesson, draft: LessonDraft, said: str) -> Lesson:
        """The latest edit wins, whether of a file or of the lesson. Opening a work tree is no edit."""
        holdings, key = self.of_lesson.get(lesson.id, []), edit.origin_key(draft.content)
        here = {each.said for each in holdings if each.worktree == self.root}
        is_edited = said not in here if here else not lessons.origin(self.store, key)
        is_unopposed = self.restates or not holdings
        if not is_edited and not (is_unopposed and self._last_to_change(lesson, "content") != PERSON):
            return lesson
        names = ("content", "title", "context", "source_file", "category")
        changes: dict[str, Any] = edit.changes_from(draft, names)
        changes["tags"] = list({tag.casefold(): tag for tag in (*draft.tags, *lesson.tags)}.values())[
            :MAX_TAGS
        ]
        changes["anchors"] = [each for each in lesson.anchors if "glob" not in each] + draft.anchors
        if lesson.status == LessonStatus.MERGED and draft.content != lesson.content:
            changes |= {"status": LessonStatus.ACTIVE, "merged_into": None}
        lessons.add_origin(self.store, key, lesson.id)
        return lessons.revise(
            self.store, lesson, lesson.source, f"{draft.source_file} changed", self.now, **changes
        )

    def _revive(self, lesson: Lesson) -> Lesson:
        """Never one that the person forgot."""
        kept = (lesson.merged_into and lessons.find(self.store, lesson.merged_into)) or lesson
        if kept.status == LessonStatus.ARCHIVED and self._last_to_change(kept, "status") == _ACTOR:
            back = lessons.revise(
                self.store, kept, _ACTOR, "back in its file", self.now, status=LessonStatus.ACTIVE
            )
            return back if back.id == lesson.id else lesson
        return lesson

    def _last_to_change(self, lesson: Lesson, name: str) -> str | None:
        steps = pairwise(lessons.revisions(self.store, lesson))
        actors = [after.actor for before, after in steps if before.fields[name] != after.fields[name]]
        return actors[-1] if actors else None


def _key(found: Found) -> str:
    return edit.origin_key(found.lesson.draft.content)


def _words(text: str) -> set[str]:
    """Those of three letters or more, without their endings."""
    return {word[:5] for word in re.findall(r"\w{3,}", text.casefold())}


def _likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
