"""`coverage`."""

from __future__ import annotations

import os
import shutil
import sys
from collections import Counter, defaultdict

import click

from uptake.actions.coverage import Coverage, coverage_of
from uptake.cli.framework import Data, Run, command
from uptake.cli.progress import progress_bar
from uptake.core.notebooks import cell_at
from uptake.core.passed_over import PassedOver
from uptake.core.plain_text import count
from uptake.core.shell_words import shell_word
from uptake.core.times import timestamp
from uptake.review import coverage, headline
from uptake.review.coverage import CHANGED, FADING, MISSED, UNCHECKED, UNDERSTOOD, Covered, Groups, tally
from uptake.review.goal import COMMAND, Goal, by_risk

_ROWS = 25
_NEXT = 5
_SOURCES = "uptake counts what it saw an agent change since `uptake init`, and commits that an agent signed."
_LABELS = {
    "inferred": "Inferred from git history",
    "uncertain": "Changed in an agent's turn, perhaps not by it",
    "unknown": "Counted because you answered on it, though its author is unknown",
}


def symbol_data(each: Covered) -> Data:
    latest = each.latest_card or (each.cards[-1] if each.cards else None)
    start = each.symbol.start_line
    cell, line = cell_at(each.script, start) if each.script else (None, start)
    return {
        "path": each.symbol.path,
        "symbol": each.symbol.name,
        "state": each.state,
        "kind": each.symbol.kind,
        "cell": cell,
        "line": line,
        "end_line": line + each.symbol.end_line - each.symbol.start_line,
        "authorship": each.authorship,
        "inferred": each.authorship == "inferred",
        "risk": each.risk,
        "branches": each.symbol.branches,
        "changes": each.changes,
        "callers": each.callers,
        "questions": [card["handle"] for card in each.cards],
        "grade": latest and latest["grade"],
        "reviewed_at": latest and timestamp(latest["reviewed_at"]),
        "set_aside": each.aside,
    }


def headline_data(listed: list[Covered], goal: Goal | None) -> Data:
    def part(symbols: list[Covered]) -> Data:
        places = [{"path": e.symbol.path, "symbol": e.symbol.name, "state": e.state} for e in symbols]
        return {**tally(symbols), "symbols": places}

    return {
        "headline": tally(each for each in listed if not each.aside),
        "goal": goal
        and {
            **part(goal.symbols),
            "riskiest": part(goal.riskiest),
            "branch": {"title": goal.branch, **part(goal.on_branch)},
        },
    }


@command("coverage")
@click.argument("path", required=False, metavar="[PATH[::SYMBOL]]")
@click.option("--range", "revisions", metavar="A..B", help="Only what these commits changed.")
@click.option("--symbols", "by_symbol", is_flag=True, help="List every symbol, and not only the totals.")
def coverage_command(run: Run, path: str | None, revisions: str | None, by_symbol: bool) -> Data:
    """Show which agent-written code you have shown that you understand.

    \b
    uptake coverage src/billing
    uptake coverage --range main..HEAD   what in this branch could I not explain?
    """
    with progress_bar(run, "Reading the code") as progress:
        found = coverage_of(run.project, path, revisions, run.now, progress)
    listed, files, folders = found.symbols, found.files, found.folders
    if listed:
        every = by_symbol or len(listed) <= _ROWS or found.scope.path in files
        goal = found.goal if found.goal and found.goal.symbols else None
        if goal:
            _say_goal(run, goal, [] if every else goal.to_ask[:_NEXT])
        _say_totals(run, found, leads=not goal)
        if every or not (goal and goal.to_ask):
            _say_symbols(run, listed, every)
        _say_notes(run, listed, path, revisions, has_next_step=bool(goal and goal.to_ask))
    else:
        run.say(f"No agent-written code is known {'here' if path or revisions else 'in this repository'}.")
        run.paragraph(_SOURCES, dim=True)
    _say_passed_over(run, found.passed_over, by_symbol)
    return {
        "totals": tally(listed),
        **headline_data(listed, found.goal),
        "symbols": [symbol_data(each) for each in listed],
        "files": [{"path": name, **tally(inside)} for name, inside in files.items()],
        "folders": [{"path": name, **tally(inside)} for name, inside in folders.items()],
        "passed_over": [each._asdict() for each in found.passed_over],
        "caveat": coverage.CAVEAT,
    }


def _groups(files: Groups, folders: Groups) -> Groups:
    """Folders are opened, the largest first, while the rows fit or there is only one."""
    named = files | {f"{name}/": inside for name, inside in folders.items()}
    children = defaultdict(list)
    for name in named:
        children[os.path.dirname(name.rstrip("/"))].append(name)
    rows = set(children[""])
    for folder in sorted(folders, key=lambda name: (-len(folders[name]), name)):
        if f"{folder}/" in rows and (len(rows) == 1 or len(rows) + len(children[folder]) - 1 <= _ROWS):
            rows ^= {f"{folder}/", *children[folder]}
    return {name: named[name] for name in sorted(rows)}


def _say_goal(run: Run, goal: Goal, coming: list[Covered]) -> None:
    total = len(goal.symbols)
    verdict = " You have reached it." if goal.understood == total else ""
    run.say(f"Your goal: {goal.understood} of {count(total, 'symbol')} understood.{verdict}", bold=True)
    parts = {"The riskiest in the repository": goal.riskiest, f"New work: {goal.branch}": goal.on_branch}
    run.table([(f"{tally(some)[UNDERSTOOD]} of {len(some)}", name) for name, some in parts.items() if some])
    if goal.to_ask:
        run.paragraph(f"`{COMMAND}` asks about the {len(goal.to_ask)} left, one at a time.")
        run.table([(each.state, each.symbol.name, os.path.basename(each.place)) for each in coming])
    elif not verdict:
        run.paragraph("The rest is in the experiment, and comes back in `uptake review`.")
    run.say()


def _counted(groups: Groups) -> Groups:
    kept = {name: [each for each in inside if not each.aside] for name, inside in groups.items()}
    return {name: inside for name, inside in kept.items() if inside}


def _say_totals(run: Run, found: Coverage, leads: bool) -> None:
    listed = [each for each in found.symbols if not each.aside]
    groups = _groups(_counted(found.files), _counted(found.folders))
    understood = tally(listed)[UNDERSTOOD]
    noun = "symbol" if any(each.authorship == "unknown" for each in listed) else "agent-written symbol"
    share = f"{understood:,} of {count(len(listed), noun)}"
    # Rounded down, so that 100% means all of them.
    figure = f"have shown that you understand {share} ({100 * understood // len(listed)}%)."
    run.paragraph(f"You {figure}" if leads else f"In all, you {figure}", bold=leads)
    if aside := headline.in_words(each.aside for each in found.symbols):
        run.paragraph(f"Not counted: {aside}.", dim=True)
    run.say()
    largest = sorted(groups, key=lambda name: -len(groups[name]))[: 2 * _ROWS]
    tallies = {name: tally(groups[name]) for name in sorted(largest)}
    rows = (
        (_fitted(name), *(counts[state] or "·" for state in coverage.STATES))
        for name, counts in tallies.items()
    )
    run.table([("", *coverage.STATES), *rows])
    if len(groups) > len(largest):
        run.say(f"  … and {len(groups) - len(largest):,} more")


def _fitted(name: str) -> str:
    """Its end, if the row would not fit the terminal."""
    if not sys.stdout.isatty():
        return name
    room = max(20, shutil.get_terminal_size().columns - len("  ".join(("", "", *coverage.STATES))))
    return name if len(name) <= room else f"…{name[1 - room :]}"


def _say_symbols(run: Run, listed: list[Covered], every: bool) -> None:
    pressing = by_risk(each for each in listed if each.state != UNDERSTOOD)
    if shown := listed if every else pressing[:_NEXT]:
        run.say("\nSymbols" if every else "\nMost worth checking", bold=True)
        run.table(list(map(_row, shown)))


def _row(each: Covered) -> tuple[object, ...]:
    label = each.authorship if each.authorship in _LABELS else ""
    return (
        each.state,
        each.place,
        each.symbol.name,
        label and f"(author {label})",
        f"({each.aside})" if each.aside else "",
    )


def _say_notes(
    run: Run, listed: list[Covered], path: str | None, revisions: str | None, has_next_step: bool
) -> None:
    authorships, states = Counter(each.authorship for each in listed), {each.state for each in listed}
    notes = [f"{label}: {authorships[name]:,}." for name, label in _LABELS.items() if authorships[name]]
    notes.append(coverage.CAVEAT)
    if states & {UNCHECKED, CHANGED} and not has_next_step:
        words = [*filter(None, [revisions]), *(["--path", path] if path else ["--unchecked"])]
        notes.append(f"`uptake quiz {' '.join(map(shell_word, words))}` asks about the riskiest first.")
    if states & {FADING, MISSED}:
        notes.append("`uptake review` brings back what is missed or fading, once it is due.")
    run.say()
    run.paragraph("\n".join(notes), dim=True)


def _say_passed_over(run: Run, files: list[PassedOver], every: bool) -> None:
    if not files:
        return
    shown = files if every else files[:_NEXT]
    run.say(f"\n{count(len(files), 'file was', 'files were')} passed over:")
    run.table([(each.path, each.reason) for each in shown])
    if len(files) > len(shown):
        run.say(f"  … and {len(files) - len(shown):,} more, which --symbols lists")
