"""Material that matches a task and still is not worth reading."""

from __future__ import annotations

import re
from collections.abc import Sequence

from uptake.context.chunks import DOC
from uptake.context.select.ranking import Ranked
from uptake.context.select.task import Task
from uptake.text.terms import terms_of

_FAINT = 0.25  # of the best file's BM25
_FAINT_PAST = 0.3  # of evidence from the messages of past commits
_LEGAL = re.compile(r"(?i)(?:^|/)(licen[sc]e|copying|notice|authors|contributors|code[-_]of[-_]conduct)\b")
_HISTORY = re.compile(
    r"(?i)(?:^|/)(change-?logs?|changes|history|news|releases|release[-_ ]?notes|whats[-_]?new|\.changeset)"
    r"(?:[-_./]|$)"
)
_RETIRED = re.compile(
    r"(?i)(?:^|/)[._]?(archived?|attic|deprecated|legacy|obsolete|old|backups?|bak)/"
    r"|[-_. ](old|bak|backup|orig|copy|deprecated)\d?(?=\.\w+$)"
)
_WITHDRAWN = re.compile(
    r"(?im)^\W{0,9}(?:status\W{1,9}|this (?:page|doc|document|guide) is )?"
    r"(?:deprecated|superseded|obsolete|archived)(?:[*_]*[:.]|\W*$| by\b)"
)


def why_unwanted(each: Ranked, others: Sequence[Ranked], task: Task) -> str:
    """The reason, or nothing. A file that the task asks for is always wanted."""
    path, is_doc = each.file.path, each.file.kind == DOC
    if each.features.get("mentioned") == 1:
        return ""
    for pattern, reason in ((_LEGAL, "boilerplate"), (_HISTORY, "stale"), (_RETIRED, "stale")):
        found = pattern.search(path)
        if not found or task.title.issuperset(terms_of(found[found.lastindex or 0])[-1:]):
            continue
        # Code in `legacy/` may still run, so it goes only if there is a live file to read instead.
        if is_doc or (pattern is _RETIRED and any(_replaces(other, each) for other in others)):
            return reason
    return ""


def faint_among(ranked: Sequence[Ranked]) -> set[str]:
    """Their paths. The best code and the best test always score well, even on one stray word of the task."""
    least = _FAINT * max((each.features.get("words", 0) for each in ranked), default=0)
    clear = {
        each.file.path
        for each in ranked
        if each.features.get("words", 0) >= least
        or each.names
        or each.features.keys() & {"mentioned", "scope"}
        or each.weights["similar"] * each.features.get("similar", 0) >= _FAINT_PAST
    }
    return {each.file.path for each in ranked if each.tests not in clear} - clear


def is_withdrawn(lines: Sequence[str]) -> bool:
    """Whether a document opens by saying that it no longer holds."""
    return bool(_WITHDRAWN.search("\n".join(line[:200] for line in lines[:6])))


def _replaces(live: Ranked, retired: Ranked) -> bool:
    if live.file.kind != retired.file.kind or _RETIRED.search(live.file.path):
        return False
    ours, theirs = ({match.piece.name for match in each.matches} - {""} for each in (retired, live))
    name = _RETIRED.sub("", retired.file.path.rpartition("/")[2])
    return name == live.file.path.rpartition("/")[2] or len(ours & theirs) * 2 > len(ours)
