"""Find the notes that were taken back: reverted, amended away, or deleted before anyone approved them."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from uptake.code.repo_view import RepoView
from uptake.core import git_history, git_refs
from uptake.lessons import edit, others_notes
from uptake.lessons.drafts import without_secrets
from uptake.lessons.extraction import new_text
from uptake.project import Project
from uptake.store import lessons, state
from uptake.store.lessons import Lesson, LessonStatus
from uptake.store.questions import PERSON

OWN = "extract:own"  # as `others_notes.WATCHED`, for the lessons that came from the person's own commits
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40,64})(, reversing)?", re.MULTILINE)
_REFLOG = 500  # entries


def reverted(view: RepoView, read: Sequence[str]) -> dict[str, str]:
    """Each commit that one beyond those `read` has undone, with the author of that one."""
    found: dict[str, str] = {}
    new = ("HEAD", *(f"^{tip}" for tip in read))
    for commit in git_history.log(view.root, *new, mentioning=["This reverts commit"], by_ancestry=True):
        if commit.id in found:  # it was undone in turn
            continue
        for id, is_merge in _REVERTS.findall(commit.message):
            found[id] = commit.author
            if is_merge and git_refs.commit_named(view.root, id):
                found |= {each.id: commit.author for each in git_history.log(view.root, id, f"^{id}^")}
    return found


def drop_proposals(
    project: Project, undone: set[str], present: Mapping[str, Collection[str]], now: float
) -> None:
    """`present` has the keys of the notes in each file."""
    gone = []
    for id, (commit, path) in state.get(project.store, others_notes.WATCHED, {}).items():
        lesson = lessons.find(project.store, id)
        if (
            lesson is None
            or lesson.status != LessonStatus.PROPOSED
            or commit in undone
            or (path and not _is_present(project, lesson, present) and _is_checked_out(project, commit))
        ):
            gone.append(id)
    others_notes.drop(project.store, gone, now)


def archive_own(
    project: Project, view: RepoView, undone: set[str], present: Mapping[str, Collection[str]], now: float
) -> list[Lesson]:
    """Those whose commit the person has reverted, or amended so that it lacks them."""
    store, root, archived = project.store, project.root, []
    if not (watched := state.get(store, OWN, {})):
        return []
    moves = pairwise(git_history.reflog(root, _REFLOG))
    amended = {old.commit: new.commit for new, old in moves if new.message.startswith("commit (amend)")}
    for id, (commit, path) in list(watched.items()):
        if commit not in undone and commit not in amended:
            continue
        del watched[id]
        lesson = lessons.find(store, id)
        if lesson is None or lesson.status != LessonStatus.ACTIVE:
            continue
        if any(each.actor == PERSON for each in lessons.revisions(store, lesson)):
            continue
        latest = _last_amendment(commit, amended)
        keys = {edit.origin_key(without_secrets(text)) for text in new_text.texts_at(view, latest, path)}
        if edit.origin_key(lesson.content) in keys and undone.isdisjoint((commit, latest)):
            watched[id] = [latest, path]
        elif not _is_present(project, lesson, present):
            note = "its commit was reverted or amended"
            archived.append(lessons.revise(store, lesson, "uptake", note, now, status=LessonStatus.ARCHIVED))
    state.put(store, OWN, watched)
    return archived


def _is_checked_out(project: Project, commit: str) -> bool:
    """On a branch that lacks its commit, a note was never there to be deleted."""
    return not commit or git_refs.merge_base(project.root, commit, "HEAD") == commit


def _last_amendment(commit: str, amended: Mapping[str, str]) -> str:
    chain = [commit]
    while (later := amended.get(chain[-1])) and later not in chain:
        chain.append(later)
    return chain[-1]


def _is_present(project: Project, lesson: Lesson, present: Mapping[str, Collection[str]]) -> bool:
    """By its first words too, which the person may have edited in the lesson."""
    keys = {edit.origin_key(each.fields["content"]) for each in lessons.revisions(project.store, lesson)}
    return any(key in notes for notes in present.values() for key in keys)
