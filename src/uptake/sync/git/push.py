"""Bring the lesson files in step with the store. Only `sync git` does this."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from uptake.core.errors import UptakeError
from uptake.core.files import saved_like, write_whole
from uptake.core.repo import LESSONS_FOLDER
from uptake.lessons.curation.circles import successor
from uptake.project import Project
from uptake.store import lesson_files, lessons, lifecycle, records
from uptake.store.followed import UNSHARED
from uptake.store.lesson_fields import ORIGINAL
from uptake.store.lesson_files import FileState, LessonFile, Stamp
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.questions import PERSON
from uptake.sync.git import file_format, successors
from uptake.sync.git.branches import Branches, blobs_of
from uptake.sync.git.stamps import stamp_of


@dataclass
class Changes:
    """By the file's name."""

    write: dict[str, Lesson] = field(default_factory=dict)
    remove: list[str] = field(default_factory=list)
    elsewhere: list[Lesson] = field(default_factory=list)  # whose file is on another branch
    renamed: dict[str, str] = field(default_factory=dict)  # the earlier names of some that are written
    successors: dict[str, str] = field(default_factory=dict)  # all that the folder is to record


def plan(project: Project) -> Changes:
    """For a folder that has just been read. A file with a fault, or of a contested lesson, stays as it is."""
    store, root, changes = project.store, project.root, Changes()
    if os.path.realpath(folder := Path(root, LESSONS_FOLDER)) != str(folder):
        message = f"{LESSONS_FOLDER} is behind a symlink, which uptake does not follow."
        raise UptakeError("bad_folder", message, "Make it a folder.")
    stamps, known = lesson_files.stamps(store, root), lesson_files.known(store, root)
    broken = {each.lesson for each in stamps.values() if each.fault}
    branches, changes.successors = Branches(root), successors.read(root)

    def name_of(lesson: Lesson, file: LessonFile | None) -> str:
        """A name has the lesson's first words, so it follows an edit until a commit has it."""
        name = file_format.name_for(lesson)
        if file is None or file.name == name:
            return name
        is_free = file.name.endswith(f"-{lesson.id[-8:]}.md") and not os.path.lexists(folder / name)
        return name if is_free and not branches.ever_had_file(file.name) else file.name

    for lesson in lessons.every(store, None):
        file = known.get(lesson.id)
        if lesson.status == LessonStatus.ACTIVE:
            changes.successors.pop(lesson.id, None)
        if (
            lesson.borrowed
            or lesson.source in UNSHARED
            or lesson.id in broken
            or (file and file.name in stamps and stamps[file.name].fault)
        ):
            continue
        if file is None or file.state == FileState.DELETED:
            if lesson.status == LessonStatus.ACTIVE:
                changes.write[name_of(lesson, file)] = lesson
        elif file.state == FileState.AWAY or file.worktree != root:
            if lesson.status == LessonStatus.ACTIVE or lesson.head != file.head:
                changes.elsewhere.append(lesson)
        elif lesson.status != LessonStatus.ACTIVE:
            changes.remove.append(file.name)
            if branches.had_file(file.name) and (keeper := successor(store, lesson, {})):
                changes.successors[lesson.id] = keeper.id
        elif not lesson.contested and (_differs(project, lesson, file) or _lacks(folder / file.name, lesson)):
            changes.write[name := name_of(lesson, file)] = lesson
            if name != file.name:
                changes.renamed[name] = file.name
    changes.remove += [
        name for name, each in stamps.items() if each.lesson and records.is_erased(store, each.lesson)
    ]
    return changes


def _differs(project: Project, lesson: Lesson, file: LessonFile) -> bool:
    """A category that rules or a model chose here is no reason to rewrite a file: each clone would."""
    if lesson.head == file.head:
        return False
    guessed = {} if lesson.categorised_by == PERSON else {"category": lesson.category}
    said = [
        file_format.said_by(each.fields | guessed)
        for each in lessons.revisions(project.store, lesson)
        if each.id == file.head
    ]
    return said != [file_format.said_by(lesson.fields)]


def _lacks(path: Path, lesson: Lesson) -> bool:
    """Whether an older uptake has dropped a newer field from the file."""
    newer = file_format.said_by(lesson.fields).keys() - ORIGINAL
    return bool(newer and newer - file_format.said_by(file_format.parse(path.read_bytes()).fields).keys())


def carry_out(project: Project, changes: Changes) -> None:
    """If this is cut short, the next reading finds the files that were written."""
    store, root, folder = project.store, project.root, Path(project.root, LESSONS_FOLDER)
    with lifecycle.locked(project.home / "lesson-files.lock"):
        stamps = []
        successors.write(root, changes.successors)
        for name, earlier in changes.renamed.items():
            (folder / earlier).rename(folder / name)
        for name, lesson in changes.write.items():
            file = folder / name
            write_whole(
                file, saved_like(file.read_bytes() if file.exists() else b"", file_format.render(lesson))
            )
            stamps.append(Stamp(worktree=root, name=name, stamp=stamp_of(file.stat()), lesson=lesson.id))
        for name in changes.remove:
            (folder / name).unlink(missing_ok=True)
        blobs, removed = blobs_of(root, list(changes.write)), set(changes.remove)
        with store.writing():
            for stamp, (name, lesson) in zip(stamps, changes.write.items(), strict=True):
                lesson_files.put_stamp(store, stamp)
                lesson_files.put(
                    store,
                    LessonFile(
                        worktree=root, lesson=lesson.id, name=name, head=lesson.head, blob=blobs[name]
                    ),
                )
            for each in lesson_files.known(store, root).values():
                if each.name in removed:
                    lesson_files.put_deleted(store, each.but(worktree=root), lessons.find(store, each.lesson))
            for name in (*removed, *changes.renamed.values()):
                lesson_files.drop_stamp(store, root, name)
