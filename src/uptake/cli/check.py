"""`check`."""

from __future__ import annotations

from collections.abc import Sequence

import click

from uptake.actions import check as action
from uptake.actions.check import Breach, Findings
from uptake.checks.check import describe
from uptake.checks.diffs import INVALID_NOTEBOOK, NOT_TEXT, PRIVATE
from uptake.cli.framework import Data, Run, Shortfall, command
from uptake.core.notebooks import place_in_cell
from uptake.core.plain_text import clip, count, first_few, one_line

_LESSON_CHARS, _NAMED = 240, 5
_UNREAD = {
    PRIVATE: "private",
    NOT_TEXT: "too large, or not text",
    INVALID_NOTEBOOK: "not a valid notebook, or too large",
}


@command("check")
@click.argument("revision", required=False, metavar="[A..B]")
@click.option("--staged", is_flag=True, help="Check what the next commit would hold, as a git hook should.")
def check_command(run: Run, revision: str | None, staged: bool) -> Data:
    """Find where a diff breaks a lesson's check, and exit 1 if it does.

    \b
    uptake check                    the uncommitted work, with untracked files
    uptake check --staged           the next commit
    uptake check origin/main..HEAD  a branch, as its pull request shows it
    uptake check HEAD               one commit
    """
    if revision and staged:
        raise click.UsageError("Give a range or --staged, not both.")
    run.only_reads = True
    found = action.check(run.project, revision, staged)
    data: Data = {
        "breaches": list(map(breach_data, found.breaches)),
        "checks": found.checks,
        "files": found.files,
        "not_read": [{"path": path, "reason": why} for path, why in found.unread.items()],
    }
    say_breaches(run, found.breaches)
    for reason, words in _UNREAD.items():
        if paths := [one_line(path) for path, why in found.unread.items() if why == reason]:
            run.warnings.append(f"Not searched for text ({words}): {first_few(paths, _NAMED)}.")
    if found.breaches:
        number = "1 breach" if len(found.breaches) == 1 else f"{len(found.breaches):,} breaches"
        hint = "If a check is wrong, `uptake enforce ID` changes it."
        raise Shortfall("breach", f"{number} in {one_line(found.title)}.", hint, data)
    run.say(_all_clear(found))
    return data


def breach_data(breach: Breach) -> Data:
    return {
        "lesson": breach.lesson.name,
        "path": breach.path,
        "line": breach.line,
        "cell": breach.cell,
        "content": breach.lesson.content,
        "check": breach.check.public(),
    }


def say_breaches(run: Run, breaches: Sequence[Breach], indent: str = "") -> None:
    """Each lesson once, and under it its places in the form that editors follow."""
    by_lesson: dict[str, list[Breach]] = {}
    for breach in breaches:
        by_lesson.setdefault(breach.lesson.name, []).append(breach)
    for name, group in by_lesson.items():
        content = clip(one_line(group[0].lesson.content), _LESSON_CHARS)
        run.paragraph(f"{name} · {content}" if content else one_line(name), indent, bold=True)
        for breach in group:
            path = one_line(breach.path)
            place = place_in_cell(path, breach.cell, breach.line) if breach.line else path
            run.say(f"{indent}  {place}: {describe(breach.check)}")


def _all_clear(found: Findings) -> str:
    if not found.checks:
        return "No lesson has a check on files or their text. `uptake enforce ID --path GLOB` adds one."
    if not found.files:
        return f"Nothing to check: no file changed in {one_line(found.title)}."
    size = f"{count(found.checks, 'check')}, {count(found.files, 'changed file')}"
    return f"No breaches in {one_line(found.title)} ({size})."
