"""Tell code that has not arrived here yet from code that was here and has changed."""

from __future__ import annotations

from collections.abc import Iterator

from uptake.code.citations import is_in, short_name
from uptake.code.languages import language_of
from uptake.code.moves import is_there
from uptake.code.repo_view import RepoView, is_inside
from uptake.core.anchor import Anchor
from uptake.core.git_refs import STASH, Tip, stashes, tips

_NEWEST_TIPS = 5


def only_elsewhere(view: RepoView, anchor: Anchor) -> str | None:
    """Where the cited code is, such as "on the branch retry", if it has never been here."""
    if not is_inside(anchor["path"]) or _was_cited_here(view, anchor):
        return None
    for where, commit, path in _holders(view, anchor):
        return None if _was_here(view, anchor, commit, {path, anchor["path"]}) else where
    return None


def is_also_elsewhere(view: RepoView, anchor: Anchor) -> bool:
    """Whether a branch, a stash or another work tree still has the cited code."""
    every = [tip.commit for tip in tips(view.root) if tip.ref.startswith("refs/heads/")]
    return any(_has(view, anchor, commit, anchor["path"]) for commit in every) or any(_holders(view, anchor))


def _was_cited_here(view: RepoView, anchor: Anchor) -> bool:
    """The usual case, which needs nothing of any other branch."""
    cited = view.known_commit(anchor.get("commit"))
    if not (cited and view.head and view.merge_base(cited, view.head) == cited):
        return False
    return _has(view, anchor, cited, anchor["path"])


def _holders(view: RepoView, anchor: Anchor) -> Iterator[tuple[str, str | None, str]]:
    path = anchor["path"]
    for commit, ref, _ in _distinct_tips(view, path):
        if _has(view, anchor, commit, path):
            yield _named(ref), commit, path
    for stash in stashes(view.root) if any(tip.ref == STASH for tip in view.tips) else ():
        untracked = view.commit_named(f"{stash}^3")
        if any(_has(view, anchor, commit, path) for commit in (stash, untracked) if commit):
            yield _named(STASH), stash, path
    for other in view.other_worktrees:
        if is_in(anchor, path, other.text(path)) if "symbol" in anchor else is_there(other, anchor, path):
            yield "in another work tree", other.head, path
    if "symbol" in anchor and view.head:
        for commit, ref, _ in _likely_tips(view, anchor):
            base = view.merge_base(view.head, commit)
            naming = view.changed_paths(base, commit, short_name(anchor)) if base else []
            for moved in view.texts(filter(language_of, naming), commit):
                if _has(view, anchor, commit, moved):
                    yield _named(ref), commit, moved


def _likely_tips(view: RepoView, anchor: Anchor) -> list[Tip]:
    """Where moved code is looked for: the newest, and all that grew from where it was cited."""
    cited = view.known_commit(anchor.get("commit"))
    if not (cited and view.head) or view.merge_base(cited, view.head) == cited:
        return view.tips[:_NEWEST_TIPS]
    return list(dict.fromkeys([*view.tips[:_NEWEST_TIPS], *tips(view.root, view.head, holding=cited)]))


def _distinct_tips(view: RepoView, path: str) -> list[Tip]:
    """One branch for each version of `path`, local ones first."""
    listed = sorted(view.tips, key=lambda tip: not tip.ref.startswith("refs/heads/"))
    ids = view.ids_at(tuple(tip.commit for tip in listed), path) if listed and "\n" not in path else []
    if not ids:
        return listed
    versions: dict[str, Tip] = {}
    for version, tip in zip(ids, listed, strict=True):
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
    since = view.log(f"{holder}..{view.head}", paths=tuple(sorted(paths)))
    commits = list(filter(None, [view.merge_base(holder, view.head), *(commit.id for commit in since)]))
    for path in paths:
        view.expect(path, commits)
    return any(_has(view, anchor, commit, path) for commit in commits for path in paths)
