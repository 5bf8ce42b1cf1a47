"""Tell code that has not arrived here yet from code that was here and has changed."""

from __future__ import annotations

from collections.abc import Iterator

from uptake.code.citations import is_in, short_name
from uptake.code.languages import language_of
from uptake.code.moves import is_there
from uptake.code.repo_view import RepoView
from uptake.core.anchor import Anchor
from uptake.core.git import git, split_z

_MAX_TIPS = 200
_SEARCHED_TIPS = 5  # the newest are also searched for code that has moved on them
_MAX_FILES = 20
_MAX_COMMITS = 50


def only_elsewhere(view: RepoView, anchor: Anchor) -> str | None:
    """Where the cited code is, such as "on the branch retry", if it has never been here."""
    for where, commit, path in _holders(view, anchor):
        return None if _was_here(view, anchor, commit, {path, anchor["path"]}) else where
    return None


def _holders(view: RepoView, anchor: Anchor) -> Iterator[tuple[str, str | None, str]]:
    path = anchor["path"]
    for commit, ref in _distinct_tips(view, path):
        if _has(view, anchor, commit, path):
            yield _named(ref), commit, path
    for other in view.other_worktrees:
        if is_in(anchor, path, other.text(path)) if "symbol" in anchor else is_there(other, anchor, path):
            yield "in another work tree", other.head, path
    if "symbol" in anchor and view.head:
        for commit, ref in view.tips[:_SEARCHED_TIPS]:
            form = ("--name-only", "-z", "--no-renames", "--no-ext-diff", "--no-textconv")
            naming = view.git("diff", *form, f"-S{short_name(anchor)}", f"{view.head}...{commit}", "--")
            for moved in list(filter(language_of, split_z(naming)))[:_MAX_FILES]:
                if _has(view, anchor, commit, moved):
                    yield _named(ref), commit, moved


def _distinct_tips(view: RepoView, path: str) -> list[tuple[str, str]]:
    """One branch for each version of `path`, local ones first."""
    tips = sorted(view.tips[:_MAX_TIPS], key=lambda tip: not tip[1].startswith("refs/heads/"))
    if not tips or "\n" in path:
        return tips
    asked = "".join(f"{commit}:{path.rstrip('/')}\n" for commit, _ in tips).encode()
    answers = git(view.root, "cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines()
    versions: dict[bytes, tuple[str, str]] = {}
    for answer, tip in zip(answers, tips, strict=False):
        if answer.isalnum():
            versions.setdefault(answer, tip)
    return list(versions.values())


def _named(ref: str) -> str:
    return "in the stash" if ref == "refs/stash" else f"on the branch {ref.split('/', 2)[2]}"


def _has(view: RepoView, anchor: Anchor, commit: str, path: str) -> bool:
    if "symbol" in anchor:
        return is_in(anchor, path, view.text(path, commit))
    return bool(view.files_at(commit, path))


def _was_here(view: RepoView, anchor: Anchor, holder: str | None, paths: set[str]) -> bool:
    """It was if the two lines had it when they parted, or it came later by a squash or a cherry-pick."""
    if not (view.head and holder):
        return False
    since = view.words("rev-list", f"-{_MAX_COMMITS}", f"{holder}..{view.head}", "--", *sorted(paths))
    commits = view.words("merge-base", holder, view.head) + since
    return any(_has(view, anchor, commit, path) for commit in commits for path in paths)
