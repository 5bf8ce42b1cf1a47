"""Bring the store in step with the lesson files."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from uptake.core.anchor import Anchor
from uptake.core.batching import batched
from uptake.core.errors import UptakeError
from uptake.core.files import MAX_SOURCE_BYTES, read_bytes
from uptake.core.git import tracked
from uptake.core.ids import id_after
from uptake.core.paths import is_private
from uptake.core.plain_text import clean, count, first_few
from uptake.core.repo import LESSONS_FOLDER
from uptake.lessons import edit
from uptake.lessons.anchoring import anchor_to, joined
from uptake.lessons.curation.circles import break_circles
from uptake.lessons.drafts import checked_anchors
from uptake.project import Project
from uptake.project.identity import identity
from uptake.project.person import Person
from uptake.store import lesson_files, lessons, lifecycle, proposals, records, state
from uptake.store.lesson_fields import updated
from uptake.store.lesson_files import FileState, LessonFile, Stamp
from uptake.store.lessons import GIT, PREFIXES, PROJECT, RULES, Lesson, LessonStatus, Revision
from uptake.store.questions import PERSON
from uptake.sync.git import file_format, successors
from uptake.sync.git.branches import Branches, Unmerged, blobs_of
from uptake.sync.git.file_format import BadLessonFile, Parsed, changes
from uptake.sync.git.resolved_conflicts import settle_as_git_did
from uptake.sync.git.stamps import PRIVATE, UNMERGED, current_stamps

_OUR_NAME = re.compile(r"-[0-9a-f]{8}\.md$")
_BATCH = 200  # in one transaction, so that no hook is locked out for long


@dataclass
class News:
    """Handles, and the files with a new fault."""

    added: list[str] = field(default_factory=list)
    revised: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    broken: list[Stamp] = field(default_factory=list)


def read_folder(project: Project, now: float) -> News:
    reader = _Reader(project, now)
    with lifecycle.locked(project.home / "lesson-files.lock"):
        reader.read()
        settle_as_git_did(project, now)
    if reader.news.added or reader.news.revised:
        edit.prepare_later(project, now)
    return reader.news


def summary(news: News) -> str:
    parts = [
        f"{count(len(handles), 'lesson')} {verb} ({first_few(handles, 3)})"
        for verb, handles in (("added", news.added), ("revised", news.revised), ("removed", news.removed))
        if handles
    ]
    return f"From {LESSONS_FOLDER}/: {', '.join(parts)}." if parts else ""


def announce(project: Project, news: News, now: float) -> None:
    """In the next conversation, since the agent is about to be given them."""
    lines = [
        summary(news),
        *(f"{LESSONS_FOLDER}/{each.name} was not read. {each.fault}" for each in news.broken[:3]),
    ]
    if contested := [each.handle for each in lessons.contested(project.store) if each.handle in news.revised]:
        lines.append(f"{', '.join(contested[:3])} was revised here too. `uptake curate` shows both texts.")
    changed = (*news.revised, *news.removed)
    if paths := sorted({each.path for handle in changed for each in proposals.marked(project.store, handle)}):
        lines.append(f"`uptake sync git` brings {', '.join(paths[:3])} up to date.")
    if any(lines):
        state.tell(project.store, None, "uptake: " + " ".join(filter(None, lines)), now)


class _Reader:
    def __init__(self, project: Project, now: float) -> None:
        self.project, self.store, self.root, self.now = project, project.store, project.root, now
        self.branches, self.news = Branches(self.root), News()
        self.unmerged = Unmerged(Person(project.repo))

    def read(self) -> None:
        found, earlier = current_stamps(self.root), lesson_files.stamps(self.store, self.root)
        self.known = lesson_files.known(self.store, self.root)
        # A fault may lie in another file, and the branch that a file is behind may have been given up.
        agreed = {each.lesson for each in self.known.values() if self._is_here(each)}
        self.stamps = {
            name: each
            for name, each in earlier.items()
            if found.get(name) == each.stamp and not each.fault and each.lesson in agreed
        }
        self.owners = {each.lesson: name for name, each in self.stamps.items()}
        # Every clone must take the same file for the original, and a copy's name is mostly the longer.
        changed = sorted(
            found.keys() - self.stamps.keys(),
            key=lambda name: (name not in earlier, not _OUR_NAME.search(name), len(name), name),
        )
        for names in batched(changed, _BATCH):
            self._read_files(
                {name: Stamp(worktree=self.root, name=name, stamp=found[name]) for name in names}
            )
        self.news.broken = [
            each
            for name, each in self.stamps.items()
            if each.fault and (name not in earlier or earlier[name].stamp != each.stamp)
        ]
        present = {each.lesson for each in self.stamps.values()}
        broken = {name for name, each in self.stamps.items() if each.fault}
        for file in self.known.values():
            if file.lesson not in present and file.name not in broken and file.state != FileState.DELETED:
                self._missing(file)
        with self.store.writing():
            for name in earlier.keys() - found.keys():
                lesson_files.drop_stamp(self.store, self.root, name)
            for kept in break_circles(self.store, self.news.removed, successors.read(self.root), self.now):
                if kept.handle in self.news.removed:
                    self.news.removed.remove(kept.handle)
                else:
                    self.news.added.append(kept.handle)

    def _is_here(self, file: LessonFile) -> bool:
        return file.worktree == self.root and file.state == FileState.HERE

    @cached_property
    def _repository(self) -> str:
        return identity(self.project)

    def _read_files(self, stamps: dict[str, Stamp]) -> None:
        parsed = {}
        for name, stamp in stamps.items():
            try:
                parsed[name] = self._parse(name)
                stamp.lesson = parsed[name].id
            except BadLessonFile as fault:
                stamp.lesson, stamp.fault = fault.lesson, str(fault)
        blobs = blobs_of(self.root, list(parsed))
        for name, blob in blobs.items():
            before = self.known.get(parsed[name].id)
            is_news = not before or before.blob != blob or before.state == FileState.DELETED
            if is_news and (author := self.unmerged.author_of(blob)):
                stamps[
                    name
                ].fault = f"{UNMERGED}{clean(author)}, and waits until it is in the default branch."
                del parsed[name]
        with self.store.writing():
            for name, each in parsed.items():
                if not records.is_erased(self.store, each.id):
                    self._take(
                        each,
                        LessonFile(worktree=self.root, lesson=each.id, name=name, head="", blob=blobs[name]),
                    )
            for stamp in stamps.values():
                lesson_files.put_stamp(self.store, stamp)
        self.stamps |= stamps

    def _parse(self, name: str) -> Parsed:
        if is_private(f"{LESSONS_FOLDER}/{name}", self.project.settings["privacy.ignore"]):
            raise BadLessonFile(PRIVATE)
        data = read_bytes(self.root, os.path.join(LESSONS_FOLDER, name))
        if data is None and os.path.isdir(os.path.join(self.root, LESSONS_FOLDER, name)):
            raise BadLessonFile("It is a folder. Move its lessons up, and group them with tags.")
        if data is None:
            raise BadLessonFile(f"It is a link, or over {MAX_SOURCE_BYTES:,} bytes.")
        parsed = file_format.parse(data)
        parsed.id = parsed.id or file_format.id_for(self._repository, name)
        if self.owners.setdefault(parsed.id, name) != name:
            raise BadLessonFile(
                f"It has the id of {self.owners[parsed.id]}. For a new lesson, leave that line out."
            )
        try:
            parsed.fields["anchors"] = joined(
                parsed.fields["anchors"], list(map(self._anchor, parsed.typed_anchors))
            )
        except ValueError as error:
            raise BadLessonFile(str(error)) from None
        return parsed

    def _anchor(self, typed: str) -> Anchor:
        try:
            return anchor_to(self.project, typed, self.root)
        except UptakeError:  # the code may be on another branch
            return checked_anchors([{"path": typed.partition("::")[0].strip()}])[0]

    def _take(self, parsed: Parsed, file: LessonFile) -> None:
        lesson, before = lessons.find(self.store, parsed.id), self.known.get(parsed.id)
        if lesson is None:
            file.head = self._add(parsed)
        elif before and before.state != FileState.DELETED and before.blob == file.blob:
            file.head = before.head  # reading it again would tie PATH::SYMBOL to today's code
        elif before and before.state == FileState.DELETED and self._deleted_elsewhere(lesson, file):
            return
        else:
            history = lessons.revisions(self.store, lesson)
            base = next((each for each in history if before and each.id == before.head), None)
            said = parsed.fields | {"category": parsed.fields["category"] or lesson.category}
            alike = [
                each
                for each in history
                if not changes(said, each.fields) and each.fields["status"] == LessonStatus.ACTIVE
            ]
            if base and base in alike:
                file.head = base.id
            elif lesson.status == LessonStatus.ACTIVE and not changes(said, lesson.fields):
                file.head = lesson.head
            elif alike and not before:
                file.head = alike[-1].id
            elif (
                before
                and self._is_behind(before)
                and (alike or file.blob in self.branches.lineage(before.blob))
            ):
                file = before.but(state=FileState.AWAY) if before.worktree == self.root else before
            else:
                parent = base or next(each for each in history if each.id == lesson.head)
                file.head = self._revise(lesson, parent, said)
                if (after := lessons.find(self.store, lesson.id)) and after.status == LessonStatus.ACTIVE:
                    news = self.news.revised if lesson.status == LessonStatus.ACTIVE else self.news.added
                    news.append(lesson.handle)
        lesson_files.put(self.store, file)

    def _is_behind(self, before: LessonFile) -> bool:
        """Whether the newer version is on another branch, or waits for a commit in another work tree."""
        if before.state == FileState.DELETED or self.branches.had(before.blob):
            return False
        waits = before.worktree != self.root and os.path.isdir(before.worktree)
        return waits or self.branches.only_others_have(before.blob)

    def _deleted_elsewhere(self, lesson: Lesson, file: LessonFile) -> bool:
        """Whether the file is only back because this branch is older than its deletion."""
        return (
            lesson.status != LessonStatus.ACTIVE
            and self.branches.had(file.blob)
            and self.branches.only_others_deleted(file.name)
        )

    def _add(self, parsed: Parsed) -> str:
        named = parsed.fields["category"]
        lesson = Lesson(
            **parsed.fields,
            id=parsed.id,
            handle=self.store.new_handle("lesson", PREFIXES[PROJECT], parsed.id),
            at=min(parsed.created or self.now, self.now),
            revised_at=self.now,
            head=id_after(None, self.now),
            source=GIT,
            project=self.project.name,
            categorised_by=PERSON if named else RULES,
        )
        lesson.category = named or edit.category_by_rules(lesson)
        lessons.receive(self.store, lesson, lessons.revision_of(lesson, None, GIT, "added"), self.now)
        lessons.add_origin(self.store, edit.origin_key(lesson.content), lesson.id)
        self.news.added.append(lesson.handle)
        return lesson.head

    def _revise(self, lesson: Lesson, parent: Revision, said: dict[str, Any]) -> str:
        """As a child of what the file said before, so that a revision made here meanwhile is not lost."""
        changed = changes(said, parent.fields)
        changed |= {"status": LessonStatus.ACTIVE, "merged_into": None}
        if "category" in changed:
            changed["categorised_by"] = PERSON
        head = id_after(parent.id, self.now)
        after = lesson.but(**updated(parent.fields, changed), head=head, revised_at=self.now)
        revision = lessons.revision_of(after, parent.id, GIT, "changed in its file")
        lessons.receive(self.store, after, revision, self.now)
        lessons.add_origin(self.store, edit.origin_key(after.content), lesson.id)
        return after.head

    def _missing(self, file: LessonFile) -> None:
        branches = self.branches
        is_aside = branches.leaves_out(file.name) or self.unmerged.has_deleted(file.name)
        if branches.had_file(file.name) and not is_aside:
            self._archive(file)
        elif is_aside or branches.only_others_have(file.blob):
            if self._is_here(file):
                lesson_files.put(self.store, file.but(state=FileState.AWAY))
        elif file.worktree == self.root or not os.path.isdir(file.worktree):
            # No commit has it: it was deleted or cleaned away, or its branch or work tree was given up.
            by_hand = self._is_here(file) and not self._looks_cleaned
            if by_hand or lesson_files.is_only_a_file(self.store, file.lesson):
                self._archive(file)
            else:
                lesson_files.drop(self.store, file)

    @cached_property
    def _looks_cleaned(self) -> bool:
        """`git clean` takes every file that git does not track, and a folder that this leaves empty."""
        committed = {os.path.basename(path) for path in tracked(self.root, LESSONS_FOLDER)}
        is_gone = not os.path.isdir(os.path.join(self.root, LESSONS_FOLDER))
        return is_gone or (bool(committed) and self.stamps.keys() <= committed)

    def _archive(self, file: LessonFile) -> None:
        with self.store.writing():
            lesson = lessons.find(self.store, file.lesson)
            if lesson and lesson.status == LessonStatus.ACTIVE:
                lesson = lessons.revise(
                    self.store, lesson, GIT, "its file was deleted", self.now, status=LessonStatus.ARCHIVED
                )
                self.news.removed.append(lesson.handle)
            lesson_files.put_deleted(self.store, file.but(worktree=self.root), lesson)
