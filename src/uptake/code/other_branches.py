"""Tell code that has not arrived here yet from code that was here and has changed."""

from __future__ import annotations

from collections.abc import Iterator

from uptake.code.citations import is_in, short_name
from uptake.code.languages import language_of
from uptake.code.moves import is_there
from uptake.code.repo_view import RepoView, is_inside
from uptake.core.anchor import Anchor
from uptake.core.git_files import ids_at
from uptake.core.git_refs import STASH, Tip

_MAX_TIPS = 200
_SEARCHED_TIPS = 5  # the newest are also searched for code that has moved on them
_MAX_FILES = 20
_MAX_COMMITS = 50


def only_elsewhere(view: RepoView, anchor: Anchor) -> str | None:
    """Where the cited code is, such as "on the branch retry", if it has never been here."""
    for where, commit, path in _holders(view, anchor) if is_inside(anchor["path"]) else ():
        return None if _was_here(view, anchor, commit, {path, anchor["path"]}) else where
    return None


def _holders(view: RepoView, anchor: Anchor) -> Iterator[tuple[str, str | None, str]]:
    path = anchor["path"]
    for commit, ref, _ in _distinct_tips(view, path):
        if _has(view, anchor, commit, path):
            yield _named(ref), commit, path
    for other in view.other_worktrees:
        if is_in(anchor, path, other.text(path)) if "symbol" in anchor else is_there(other, anchor, path):
            yield "in another work tree", other.head, path
    if "symbol" in anchor and view.head:
        for commit, ref, _ in view.tips[:_SEARCHED_TIPS]:
            base = view.merge_base(view.head, commit)
            naming = view.changed_paths(base, commit, short_name(anchor)) if base else []
            for moved in list(filter(language_of, naming))[:_MAX_FILES]:
                if _has(view, anchor, commit, moved):
                    yield _named(ref), commit, moved


def _distinct_tips(view: RepoView, path: str) -> list[Tip]:
    """One branch for each version of `path`, local ones first."""
    tips = sorted(view.tips[:_MAX_TIPS], key=lambda tip: not tip.ref.startswith("refs/heads/"))
    if not tips or "\n" in path:
        return tips
    versions: dict[str, Tip] = {}
    for version, tip in zip(ids_at(view.root, [tip.commit for tip in tips], path), tips, strict=True):
        if version:
            versions.setdefault(version, tip)
    return list(versions.values())


def _named(ref: str) -> str:
    return "in the stash" if ref == STASH else f"on the branch {ref.split('/', 2)[2]}"


def _has(view: RepoView, anchor: Anchor, commit: str, path: str) -> bool:
    if "symbol" in anchor:
        return is_in(anchor, path, view.text(path, commit))
    return bool(view.files_at(commit, path))


def _was_here(view: RepoView, anchor: Anchor, holder: str | None, paths: set[str]) -> bool:
    """It was if the two lines had it when they parted, or it came later by a squash or a cherry-pick."""
    if not (view.head and holder):
        return False
    since = view.log(f"{holder}..{view.head}", paths=tuple(sorted(paths)), limit=_MAX_COMMITS)
    commits = filter(None, [view.merge_base(holder, view.head), *(commit.id for commit in since)])
    return any(_has(view, anchor, commit, path) for commit in commits for path in paths)
