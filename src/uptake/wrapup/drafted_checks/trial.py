"""Try a check on the past: what would it have stopped?"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import msgspec

from uptake.checks import matching
from uptake.checks.check import ADDS, BEFORE, PATH, Check
from uptake.checks.diffs import states_rules
from uptake.core.errors import UptakeError
from uptake.core.git_history import Commit
from uptake.core.plain_text import clean, clip, count, inert, one_line
from uptake.wrapup.drafted_checks.past import Past, PastCall

_CASES, _CASE_CHARS = 3, 120
# A check is flagged if it fires this often, and on this share of what it was tried on.
_OFTEN, _SHARE_OF_CALLS, _SHARE_OF_COMMITS = 5, 0.02, 0.05


class Tally(msgspec.Struct):
    tried: int = 0
    stopped: int = 0
    cases: list[str] = []  # the latest that differ, redacted

    def is_common(self, share: float) -> bool:
        return self.stopped >= max(_OFTEN, share * self.tried)


class Trial(msgspec.Struct):
    """A part is empty if this kind of check does not apply to it."""

    commands: Tally = msgspec.field(default_factory=Tally)  # for a path, the edits too
    commits: Tally = msgspec.field(default_factory=Tally)
    summary: str = "It has not been tried on the past."
    flagged: bool = False

    def public(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))


def try_out(past: Past, check: Check, rule: str) -> Trial:
    trial, parts = Trial(), []
    if check.kind != ADDS:  # a transcript's steps do not hold the text of an edit
        trial.commands = _on_sessions(past, check, rule)
    if check.kind in (PATH, ADDS):
        try:
            trial.commits = _on_commits(past, check)
        except UptakeError as error:
            past.project.warn(f"Checks could not be tried on past commits. {error}")
    if calls := trial.commands.tried:
        what = f"{calls:,} commands and edits" if check.kind == PATH else count(calls, "command")
        parts.append(f"{trial.commands.stopped:,} of {what} in your sessions")
    if commits := trial.commits.tried:
        parts.append(f"{trial.commits.stopped:,} of the last {count(commits, 'commit')}")
    trial.summary = (
        f"This would have stopped {', and '.join(parts)}."
        if parts
        else f"There are no past {'commits' if check.kind == ADDS else 'sessions'} to try it on."
    )
    trial.flagged = trial.commands.is_common(_SHARE_OF_CALLS) or trial.commits.is_common(_SHARE_OF_COMMITS)
    return trial


def _on_sessions(past: Past, check: Check, rule: str) -> Tally:
    tried, stopped, cases = 0, 0, []
    for calls, may_quote in past.sessions:
        found = list(_breaches(calls, check, rule))
        tried += sum(each.is_command or check.kind == PATH for each in calls)
        stopped += len(found)
        if may_quote:
            cases += [_named(past, case) if check.kind == PATH else case for case in reversed(found)]
    return Tally(tried, stopped, _shown(cases))


def _breaches(calls: list[PastCall], check: Check, rule: str) -> Iterator[str]:
    stated, passed = check.stored(), set[str]()
    for each in calls:
        if each.call.may_concern(stated) and (case := each.call.breach(check, passed.__contains__, rule)):
            yield case
        if check.kind == BEFORE:
            if each.has_passed and each.call.proves(check.run):
                passed.add(check.run)
            elif each.call.edits:
                passed.clear()


def _on_commits(past: Past, check: Check) -> Tally:
    paths: dict[Commit, str | None] = {}
    if check.kind == PATH:
        for commit, edits in past.commits.items():
            paths[commit] = next((edit.path for edit in edits if matching.covers(check, edit.path)), None)
    else:
        for commit, patches in past.patches.items():
            adding = (each.path for each in patches if matching.added_lines(check, *each))
            paths[commit] = next((path for path in adding if not states_rules(path)), None)
    found = [f"{c.short_id} {_named(past, path)}: {c.subject}" for c, path in paths.items() if path]
    return Tally(len(paths), len(found), _shown(found))


def _named(past: Past, path: str) -> str:
    return path if past.may_read(path) else "(a private file)"


def _shown(cases: list[str]) -> list[str]:
    return [clip(inert(one_line(clean(case))), _CASE_CHARS) for case in list(dict.fromkeys(cases))[:_CASES]]
