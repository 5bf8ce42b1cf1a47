"""The commits that agents signed, and the files that their lines may be in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from uptake.code.history import changed_paths
from uptake.code.symbol_index import SymbolIndex, digest_of
from uptake.core.git import git, split_z
from uptake.store import symbol_cache as cache

MAX_COMMITS = 20_000
ID_LENGTH = 16

# By address or a product's whole name: people are called Claude and Devin too, and work at these companies.
_AGENT = re.compile(
    r"""<(?:noreply@(?:anthropic|openai)\.com|(?:noreply|aider)@aider\.chat|codex@openai\.com
          |cursoragent@cursor\.com|(?:\d+\+)?(?:copilot|gemini-cli)@[\w.]*(?:github|google)\.com)>
      |\(aider\)\ <
      |^(?:claude|(?:chatgpt-)?codex|copilot|cursor|gemini|devin|google-labs-jules|openhands)[\w-]*\[bot\]
      |^(?:claude\ (?:code|opus|sonnet|haiku)\b|gemini[ -](?:cli|code.assist|\d)|claude:|aider\ \()
      |^(?:(?:openai\ )?codex(?:\ cli)?|(?:github\ )?copilot|cursor(?:\ agent)?|aider)\ *(?:<|:|$)
      |^gemini\ *(?:<[^>]*@google\.com>|:|$)""",
    re.IGNORECASE | re.VERBOSE,
)
# Not git's own parser of trailers: a squash merge leaves them indented, in the middle of the message.
_TRAILER = re.compile(r"^[ \t]*(?:co-authored|assisted)-by:[ \t]*(.*\S)", re.IGNORECASE | re.MULTILINE)
_MOVED_LINES = 2  # fewer are no sign that code went from one file to another


@dataclass
class Signed:
    head: str = ""
    commits: list[str] = field(default_factory=list)
    latest: dict[str, str] = field(default_factory=dict)  # path -> the last commit that changed it
    whole: dict[str, bool] = field(default_factory=dict)  # whether one signed commit wrote all of it


class _Edit(NamedTuple):
    source: str  # its path before
    path: str
    change: str  # git's letter: A for added, D for deleted, and so on
    added: int
    removed: int


def signed(atlas: SymbolIndex, head: str) -> Signed:
    """From the cache, with any commits that have been added since."""
    shallow = Path(atlas.project.repo.common, "shallow")
    # The first commits of a shallow clone seem to have written everything.
    cut = set(shallow.read_text().split()) if shallow.exists() else set()
    if cut:
        atlas.project.warn(
            "This clone is shallow, so less is inferred. `git fetch --unshallow` gets the rest."
        )
    stamp = digest_of(sorted(cut))
    found = Signed(**cache.memo(atlas.store, "signed", "", stamp) or {})
    if found.head != head:
        if (
            found.head
            and git(atlas.root, "merge-base", found.head, head, check=False).decode().strip() != found.head
        ):
            found = Signed()
        _extend(found, atlas.root, head, cut)
        cache.put_memos(atlas.store, "signed", {"": (stamp, vars(found))})
    return found


def _extend(found: Signed, root: str, head: str, cut: set[str]) -> None:
    span = f"{found.head}..{head}" if found.head else head
    form = ("--no-merges", "--topo-order", "--reverse", "-z", "--format=%H%n%an <%ae>%n%B")
    theirs: dict[str, bool] = {}  # from the first signed commit on
    for entry in split_z(git(root, "log", f"-{MAX_COMMITS}", *form, span, "--")):
        commit, author, message = entry.split("\n", 2)
        by_agent = commit not in cut and any(map(_AGENT.search, [author, *_TRAILER.findall(message)]))
        if by_agent or theirs or found.commits:
            theirs[commit] = by_agent
    found.head = head
    found.commits += [commit[:ID_LENGTH] for commit, by_agent in theirs.items() if by_agent]
    left: set[str] = set()  # paths that a commit was seen to delete or rename
    for commit, edits in _edits(root, list(theirs)) if theirs else ():
        losing = [edit for edit in edits if edit.removed >= _MOVED_LINES]
        may_carry = any(edit.source in found.latest for edit in losing)
        for edit in edits:
            if theirs[commit] or edit.source in found.latest or (may_carry and edit.added >= _MOVED_LINES):
                found.latest[edit.path] = commit[:ID_LENGTH]
                found.whole[edit.path] = theirs[commit] and edit.change == "A" and not losing
                left.discard(edit.path)
            if edit.change in ("D", "R"):
                left.add(edit.source)
    if found.latest:
        _cross_merges(found, root, left)


def _cross_merges(found: Signed, root: str, left: set[str]) -> None:
    """One branch may rename a file that another edits, and then no commit shows where the edit went."""
    absent = found.latest.keys() - changed_paths(root, None, found.head)
    for commit in {found.latest[path] for path in absent - left}:
        args = ("diff-tree", "-r", "-z", "--find-renames", "--diff-filter=R", "--name-status")
        fields = split_z(git(root, *args, commit, found.head, check=False))
        for source, path in zip(fields[1::3], fields[2::3], strict=True):
            if source in absent:
                found.latest[path], found.whole[path] = found.head[:ID_LENGTH], False
    for path in absent:
        del found.latest[path], found.whole[path]


def _edits(root: str, commits: list[str]) -> Iterator[tuple[str, list[_Edit]]]:
    args = ("diff-tree", "--stdin", "--root", "-r", "-z", "--find-renames", "--raw", "--numstat")
    fields = iter(split_z(git(root, *args, stdin="\n".join([*commits, ""]).encode(), check=False)))
    commit, changes = "", {}
    edits: list[_Edit] = []
    for entry in fields:
        if entry.startswith(":"):
            change, path = entry.rpartition(" ")[2], next(fields, "")
            changes[next(fields, "") if change.startswith("R") else path] = change[:1]
        elif "\t" in entry:
            added, removed, source = entry.replace("-\t-\t", "0\t0\t", entry.startswith("-")).split("\t", 2)
            source, path = (source, source) if source else (next(fields, ""), next(fields, ""))
            edits.append(_Edit(source, path, changes.get(path, ""), int(added), int(removed)))
        else:
            if edits:
                yield commit, edits
            commit, changes, edits = entry, {}, []
    if edits:
        yield commit, edits
