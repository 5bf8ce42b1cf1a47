"""Work out which change a walk is about."""

from __future__ import annotations

from uptake.code import history
from uptake.code.history import Span
from uptake.core.errors import UptakeError
from uptake.core.git_authors import trunks
from uptake.core.git_refs import SHALLOW, branch, commit_named, cut_off, merge_base
from uptake.core.plain_text import clean

_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"
_NAME_A_BASE = "Name the base, as in `uptake walk BASE..`."


def span_of(root: str, typed: str | None) -> Span:
    """With nothing typed, the branch that is checked out, and its uncommitted work."""
    current = branch(root)
    if not typed:
        return _current(root, current)
    first, dots, second = typed.replace("...", "..").partition("..")
    if dots:
        span = history.resolve(root, typed)
        if second:
            return Span(span.old, span.new, clean(typed))
        return Span(span.old, None, f"the work since {clean(first or 'HEAD')}")
    if typed == _short(current):
        return _current(root, current)
    refs = (place + typed for place in (_LOCAL, _REMOTE))
    # `main~2` names a commit, and no branch.
    ref = None if set(typed) & set("~^@:") else next((ref for ref in refs if commit_named(root, ref)), None)
    if ref is None:
        return history.resolve(root, typed)
    defaults = _default_branch(root)
    if ref in defaults:  # as in `git diff main`
        return span_of(root, f"{typed}..")
    tip = history.resolve(root, f"{ref}..{ref}").new or ref
    base, name = _parting(root, defaults, tip)
    return Span(base, tip, f"{clean(typed)} since it left {name}")


def _current(root: str, current: str) -> Span:
    head = commit_named(root, "HEAD")
    if head is None:
        return Span(None, None)
    defaults = _default_branch(root)
    if current not in defaults:
        base, name = _parting(root, defaults, head)
        return Span(base, None, f"{_short(current) or 'HEAD'} since it left {name}")
    pushed = [ref for ref in ("@{upstream}", *defaults) if ref != current and commit_named(root, ref)]
    if not pushed:
        return Span(head, None)
    return Span(_parting(root, pushed, head)[0], None, f"unpushed work on {_short(current)}")


def _default_branch(root: str) -> list[str]:
    """Its refs, here and on the team's remotes."""
    refs = trunks(root)
    return [ref for ref in refs if _branch_name(ref) == _branch_name(refs[0])]


def _parting(root: str, refs: list[str], tip: str) -> tuple[str, str]:
    """The latest commit that `tip` shares with one of `refs`, any of which may be behind; and that ref."""
    if not refs:
        raise UptakeError("no_base", "This repository has no default branch, main or master.", _NAME_A_BASE)
    latest, name = None, _short(refs[0])
    for ref in refs:
        base = merge_base(root, ref, tip)
        if base and base != latest and (latest is None or merge_base(root, latest, base) == latest):
            latest, name = base, _short(ref)
    if latest:
        return latest, name
    if cut_off(root):
        raise UptakeError("shallow", f"Where this branch left {name} is not known here.", SHALLOW)
    raise UptakeError("no_base", f"This branch shares no history with {name}.", _NAME_A_BASE)


def _short(ref: str) -> str:
    return clean(ref.removeprefix(_LOCAL).removeprefix(_REMOTE))


def _branch_name(ref: str) -> str:
    return ref.split("/", 2 if ref.startswith(_LOCAL) else 3)[-1]
