"""Check that the code which a lesson cites is still what it was."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from uptake.code.repo_view import RepoView
from uptake.core.git_fetch import warn
from uptake.core.git_refs import SHALLOW
from uptake.core.paths import is_private
from uptake.core.plain_text import first_few
from uptake.lessons.anchor_status import TRUSTED, is_unchanged, mark_of
from uptake.project import Project
from uptake.store import anchor_checks, lessons, state
from uptake.store.anchor_checks import CHECKOUT, TREE, AnchorCheck, AnchorState
from uptake.store.database import Store
from uptake.store.lessons import Lesson

if TYPE_CHECKING:
    from uptake.core.anchor import Anchor

_TOLD = "told_stale"  # lesson id -> [the work tree in which it went stale, the digests that it cited]
_NAMED = 5
# A lesson that is partly about another branch is for that branch to judge.
_PRECEDENCE = (AnchorState.ELSEWHERE, AnchorState.STALE, AnchorState.HOLDS)

Marks = dict[str, list[object]]


def check(project: Project, found: Sequence[Lesson], now: float) -> dict[str, AnchorCheck]:
    """By id, for those with anchors."""
    store, view = project.store, RepoView(project.root, project.settings["privacy.ignore"])
    result, fresh, mark_now = {}, [], cache(mark_of)
    for lesson in (lesson for lesson in found if lesson.anchors):
        last = anchor_checks.get(store, lesson.n, project.root)
        if not (
            last
            and is_unchanged(last, mark_now)
            and (last.state == AnchorState.HOLDS or last.marks.get(TREE) == [False, view.mark])
        ):
            last = _work_out(view, store, lesson, now)
            fresh.append((lesson, last))
        elif last.state != AnchorState.HOLDS and now - last.at > TRUSTED / 2:
            fresh.append((lesson, last.but(at=now)))
        result[lesson.id] = last
    if fresh:
        with store.writing():
            for lesson, last in fresh:
                # It may have been edited or erased meanwhile.
                if [current.anchors for current in lessons.numbered(store, [lesson.n])] == [lesson.anchors]:
                    anchor_checks.put(store, last)
    return result


def verify(project: Project, now: float) -> None:
    """Check every anchored lesson, and tell the person of those that have newly gone stale."""
    store = project.store
    anchored = lessons.numbered(store, anchor_checks.anchored(store))
    checked = check(project, anchored, now)
    with store.writing():
        before, told, news = state.get(store, _TOLD, {}), {}, []
        for lesson in anchored:
            last, digests = checked[lesson.id], [anchor.get("digest") for anchor in lesson.anchors]
            worktree, cited = before.get(lesson.id, (None, None))
            if cited == digests and not (last.state == AnchorState.HOLDS and worktree == project.root):
                told[lesson.id] = before[lesson.id]
            elif last.state == AnchorState.STALE:
                told[lesson.id] = [project.root, digests]
                news.append((lesson.handle, last.reason))
        if told != before:
            state.put(store, _TOLD, told)
        if news:
            state.tell(store, None, _notice(news), now)


def _notice(news: list[tuple[str, str]]) -> str:
    if len(news) == 1:
        ((handle, reason),) = news
        return (
            f"uptake is withholding lesson {handle}, which is stale: {reason}. If it is still true, run "
            f"`uptake confirm {handle}`; if not, `uptake edit {handle}` or `uptake forget {handle}`."
        )
    handles = first_few([handle for handle, _ in news], _NAMED)
    return (
        f"uptake is withholding {len(news):,} stale lessons, whose code has changed ({handles}). "
        "`uptake recall --status stale` lists them, for `uptake confirm`, `uptake edit` or `uptake forget`."
    )


def _work_out(view: RepoView, store: Store, lesson: Lesson, now: float) -> AnchorCheck:
    marks: Marks = {}
    checkout, gaps = mark_of(view.root, CHECKOUT, False), view.gaps
    verdicts = [_judge(view, store, *each, marks) for each in zip(lesson.anchors, lesson.places, strict=True)]
    verdict, reason = min(verdicts, key=lambda each: _PRECEDENCE.index(each[0]))
    # What a sparse checkout leaves out can change with a pull, and leave no trace on the disk.
    if verdict != AnchorState.HOLDS or view.left_out:
        marks[CHECKOUT] = [False, checkout]
    if verdict != AnchorState.HOLDS and view.gaps == gaps:  # or the next command works it out again
        marks[TREE] = [False, view.mark]
    return AnchorCheck(lesson=lesson.n, worktree=view.root, at=now, state=verdict, reason=reason, marks=marks)


def _judge(view: RepoView, store: Store, anchor: Anchor, place: str, marks: Marks) -> tuple[AnchorState, str]:
    from uptake.code.locate import locate
    from uptake.code.other_branches import only_elsewhere
    from uptake.code.versions import Versions

    if "glob" in anchor:
        return AnchorState.HOLDS, ""
    if "symbol" in anchor and is_private(anchor["path"], view.ignore) and view.exists(anchor["path"]):
        marks[anchor["path"]] = [False, view.on_disk(anchor["path"])]
        return AnchorState.ELSEWHERE, f"{place} is private, so it cannot be checked"
    if (folder := view.absent_submodule_of(anchor["path"])) and folder != anchor["path"]:
        marks[f"{folder}.git"] = [False, False]
        return AnchorState.ELSEWHERE, f"{place} is in a submodule that is not checked out"
    gaps, found = view.gaps, locate(Versions(view, store), anchor)
    for path in {anchor["path"], found.path if found else anchor["path"]}:
        if "symbol" in anchor and view.may_read(path):
            marks[path] = [True, view.fingerprint(path)]
        else:
            marks.setdefault(path, [False, view.on_disk(path)])
    if found and "witness" in anchor:
        for file in view.files_in(found.path)[:1]:
            marks.setdefault(file, [False, view.on_disk(file)])
    if found and found.intact:
        return AnchorState.HOLDS, ""
    if where := only_elsewhere(view, anchor):
        cited = f"the cited version of {place}" if found else place
        return AnchorState.ELSEWHERE, f"{cited} is only {where}"
    if not found and view.cut_off and not view.known_commit(anchor.get("commit")):
        view.gaps += 1  # it may have been renamed before this clone's history begins
        warn(SHALLOW)
    if view.gaps != gaps:
        return AnchorState.ELSEWHERE, f"{place} cannot be checked without history that this clone lacks"
    if found:
        return AnchorState.STALE, f"{place} has changed"
    if "symbol" in anchor and view.exists(anchor["path"]) and view.text(anchor["path"]) is None:
        return AnchorState.STALE, f"{anchor['path']} can no longer be read"
    return AnchorState.STALE, f"{place} was deleted"
