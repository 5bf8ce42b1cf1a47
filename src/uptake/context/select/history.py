"""Keep the index of a workspace's past up to date. Only commits that are new to it are read."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from functools import cache

from uptake.code.pool import Progress
from uptake.context.select.scanning import Policy
from uptake.context.workspace import Workspace, place_of
from uptake.core import git_fetch, git_messages
from uptake.core.batching import batched
from uptake.core.git import Unreadable
from uptake.core.git_messages import Described
from uptake.core.plain_text import storable
from uptake.core.redaction import redact
from uptake.store import history_index
from uptake.store.database import Store
from uptake.store.history_index import Edits, PastCommit
from uptake.text.terms import terms_of_each

MAX_COMMITS = 3000
_BATCH = 100
_SWEEPING = 100  # files; a commit that edits more says nothing about any one of them
_MESSAGE_CHARS = 2000
_REDACTED_CHARS = 10 * _MESSAGE_CHARS  # a secret that was cut in two might not be recognised
_ASIDE = re.compile(r"(?m)https?://\S+|^\w+-[\w-]{1,30}: .*|\[REDACTED[^\]\n]*\]")  # links and trailers


def read_past(
    store: Store, workspace: Workspace, policy: Policy, progress: Progress | None
) -> list[PastCommit]:
    """The latest ancestors of HEAD that edited a file of the workspace, newest first."""
    if not workspace.project:
        return []
    try:
        stamp = git_messages.history_stamp(workspace.root)
        if (known := history_index.past(store, stamp)) is not None:
            return known
        names = git_messages.steps(workspace.root, MAX_COMMITS)
    except Unreadable:
        _warn_if_damaged(workspace.root)
        return []
    with store.writing():
        kept = history_index.keep_only(store, names)
    is_whole = _add(store, workspace, policy, [name for name in names if name not in kept], progress)
    past = _as_named_now(history_index.edits_of(store, names))
    # HEAD may have moved meanwhile, and a clone may yet get the objects that it lacks.
    if is_whole and stamp == git_messages.history_stamp(workspace.root):
        with store.writing():
            history_index.keep_past(store, stamp, past)
    return past


def _add(
    store: Store, workspace: Workspace, policy: Policy, names: list[str], progress: Progress | None
) -> bool:
    """Whether all could be read. Each batch is kept at once, so that an interrupted run is not lost."""
    assert workspace.project
    top, place, done = workspace.project.root, place_of(workspace.root), 0

    @cache
    def may_keep(path: str) -> bool:
        """From the repository's root: a message may tell of a private file outside the workspace."""
        is_allowed = workspace.allows(os.path.join(top, path))
        return storable(path) == path and is_allowed and not policy.withholds(path)

    def own(paths: Iterable[str]) -> list[str]:
        return [path.removeprefix(place) for path in paths if path.startswith(place) and may_keep(path)]

    for batch in batched(names, _BATCH):
        try:
            commits = git_messages.describe(top, batch)
        except Unreadable:
            _warn_if_damaged(workspace.root)
            return False
        said = terms_of_each(_message(commit, place, may_keep) for commit in commits)
        with store.writing():
            for name, commit, terms in zip(batch, commits, said, strict=True):
                edited = own(commit.edited) if len(commit.edited) <= _SWEEPING else []
                renamed = [pair for pair in map(own, commit.renamed) if len(pair) == 2]
                history_index.add(store, name, Edits(len(commit.edited), edited, renamed), terms)
        if progress:
            progress(done := done + len(batch), len(names))
    return True


def _warn_if_damaged(root: str) -> None:
    """A partial clone lacks objects by its owner's choice."""
    if not git_fetch.promisors(root):
        git_fetch.warn("Part of the history is missing or damaged, so it is not used. Run `git fsck`.")


def _message(commit: Described, place: str, may_keep: Callable[[str], bool]) -> str:
    """Nothing if the commit touched a private file, since it may say what is in it."""
    paths = [*commit.edited, *(path for pair in commit.renamed for path in pair)]
    is_ours = any(path.startswith(place) for path in commit.edited)
    if not is_ours or len(commit.edited) > _SWEEPING or not all(map(may_keep, paths)):
        return ""
    return _ASIDE.sub(" ", redact(commit.message[:_REDACTED_CHARS], typed=True)[:_MESSAGE_CHARS])


def _as_named_now(newest_first: Iterable[tuple[int, Edits]]) -> list[PastCommit]:
    now: dict[str, str] = {}
    past = []
    for n, (breadth, edited, renamed) in newest_first:
        if edited:
            past.append(PastCommit(n, breadth, [now.get(path, path) for path in edited]))
        now |= {before: now.get(after, after) for before, after in renamed}
    return past
