"""The commits that agents signed, and the files that their lines may be in."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from uptake.code.symbol_index import SymbolIndex
from uptake.code.versions import digest_of
from uptake.core.git_history import authors, changed_paths, counted_edits, edits_between, log
from uptake.core.git_refs import SHALLOW, commit_named, merge_base
from uptake.store import symbol_cache as cache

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


def is_agent(author: str) -> bool:
    """For `Name <address>`, as an author or in a trailer."""
    return bool(_AGENT.search(author))


def signed(index: SymbolIndex, head: str) -> Signed:
    """From the cache, with any commits that have been added since. Raises `Unreadable`."""
    cut = set(index.view.cut_off)
    if cut:
        index.project.warn(SHALLOW)
    stamp = digest_of([sorted(cut), _AGENT.pattern])
    found = Signed(**cache.memo(index.store, "signed", "", stamp) or {})
    if found.head != head:
        root, earlier = index.root, found.head
        if earlier and not (commit_named(root, earlier) and merge_base(root, earlier, head) == earlier):
            found = Signed()
        _extend(found, root, head, cut)
        cache.put_memos(index.store, "signed", {"": (stamp, vars(found))})
    return found


def _extend(found: Signed, root: str, head: str, cut: set[str]) -> None:
    span = f"{found.head}..{head}" if found.head else head
    theirs: dict[str, bool] = {}  # from the first signed commit on
    with_trailers = log(root, span, merges=False, mentioning=("co-authored-by:", "assisted-by:"))
    helped = {made.id for made in with_trailers if any(map(is_agent, _TRAILER.findall(made.message)))}
    for commit, author in authors(root, span).items():
        by_agent = commit not in cut and (commit in helped or is_agent(author))
        if by_agent or theirs or found.commits:
            theirs[commit] = by_agent
    found.head = head
    found.commits += [commit[:ID_LENGTH] for commit, by_agent in theirs.items() if by_agent]
    left: set[str] = set()  # paths that a commit was seen to delete or rename
    for commit, edits in counted_edits(root, list(theirs)).items() if theirs else ():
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
        for edit in edits_between(root, commit, found.head):
            if edit.change == "R" and edit.source in absent:
                found.latest[edit.path], found.whole[edit.path] = found.head[:ID_LENGTH], False
    for path in absent:
        del found.latest[path], found.whole[path]
