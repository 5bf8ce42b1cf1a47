"""How the list of all projects looks, in a terminal and in JSON."""

from __future__ import annotations

import os
from collections.abc import Sequence

from uptake.actions.counts import Counts
from uptake.actions.projects import Entry, every_project
from uptake.cli.framework import Data, Run
from uptake.cli.progress import progress_bar
from uptake.core import consent
from uptake.core.plain_text import clip, count, one_line
from uptake.core.repo import find_repo
from uptake.core.times import roughly

# More than one sitting's worth. To count on would mean checking the code of every card, in every project.
COUNTED_CARDS = 20
_ROWS, _CONCERNS, _LABEL_CHARS = 12, 3, 28


def look(run: Run, most_cards: int | None = None) -> list[Entry]:
    with progress_bar(run, "Looking at your projects") as progress:
        return every_project(run.now, most_cards, progress)


def projects_data(run: Run, entries: Sequence[Entry]) -> Data:
    """The counts of a project that cannot be read are null, and the result says that it is partial."""
    if run.as_json:
        run.warnings += [f"{each.label}: {each.trouble}" for each in entries if not each.counts]
    return {"projects": list(map(_project_data, entries))}


def _project_data(entry: Entry) -> Data:
    counts = entry.counts
    return {
        "name": entry.name,
        "path": entry.path,
        "due": counts and counts.due,
        "proposals": counts and counts.proposals,
        "concerns": counts and len(counts.concerns),
        "signals": counts and counts.signals,
        "paused": counts and counts.is_paused,
        "trouble": entry.trouble,
    }


def short_path(path: str) -> str:
    home = os.path.join(os.path.expanduser("~"), "")
    return one_line(os.path.join("~", path.removeprefix(home)) if path.startswith(home) else path)


def what_waits(counts: Counts, most_cards: int | None = None) -> str:
    due = f"{most_cards}+ questions" if counts.due == most_cards else count(counts.due, "question")
    parts = {
        count(len(counts.concerns), "possible bug"): counts.concerns,
        count(counts.proposals, "proposal"): counts.proposals,
        f"{due} due": counts.due,
        f"{count(counts.signals, 'note')} to wrap up": counts.signals,
    }
    return ", ".join(text for text, number in parts.items() if number)


def say_waiting(run: Run, entries: Sequence[Entry], most_cards: int | None) -> bool:
    """One screen: the projects that need the person most. False if nothing waits in any."""
    waiting = [(each, each.counts) for each in entries if each.counts and what_waits(each.counts)]
    if not waiting:
        return False
    waiting.sort(key=lambda pair: _need(pair[1]))
    of_all = f"{len(waiting)} of your " if len(waiting) < len(entries) else ""
    run.say(f"Waiting in {of_all}{count(len(entries), 'project')}", bold=True)
    labels = [_fitted(entry.label) for entry, _ in waiting[:_ROWS]]
    width = max(map(len, labels))
    for label, (_, counts) in zip(labels, waiting, strict=False):
        run.say(f"  {label:{width}}  ", end="", fg="cyan")
        text = ("paused: " if counts.is_paused else "") + what_waits(counts, most_cards)
        run.say(text, dim=counts.is_paused)
        for concern in counts.concerns[:_CONCERNS]:
            run.paragraph(concern, " " * (width + 6), fg="yellow")
    if len(waiting) > _ROWS:
        run.say(f"  And {len(waiting) - _ROWS} more, which `uptake status --all` lists.", dim=True)
    return True


def _fitted(label: str) -> str:
    return clip(one_line(label), _LABEL_CHARS) if os.sep not in label else one_line(label)


def _need(counts: Counts) -> tuple[bool, int, int, int]:
    return counts.is_paused, -len(counts.concerns), -counts.proposals, -counts.due


def say_all(run: Run, entries: Sequence[Entry]) -> None:
    """Every project, with its folder."""
    for entry in entries:
        run.say(one_line(entry.name), end="", fg="cyan")
        run.say(f"  {short_path(entry.path)}", dim=True)
        if counts := entry.counts:
            text = what_waits(counts) or "nothing waits"
            run.paragraph(f"paused: {text}" if counts.is_paused else text, "  ")
        if entry.trouble:
            run.paragraph(one_line(entry.trouble), "  ", fg="yellow")
    if not entries:
        run.paragraph(next_step(run, entries))


def say_trouble(run: Run, entries: Sequence[Entry], after_more: bool) -> bool:
    """A fault that several projects share, as in the user's settings, is told once."""
    by_trouble: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.trouble:
            by_trouble.setdefault(entry.trouble, []).append(entry)
    if by_trouble:
        run.say("\nNeeds your attention" if after_more else "Needs your attention", bold=True)
    for trouble, sharing in by_trouble.items():
        for entry in sharing[:_CONCERNS]:
            run.say(f"  {one_line(entry.label)}", end="", fg="cyan")
            run.say(f"  {short_path(entry.path)}", dim=True)
        if len(sharing) > _CONCERNS:
            run.say(f"  And {len(sharing) - _CONCERNS} more", dim=True)
        run.paragraph(one_line(trouble), "    ", fg="yellow")
    return bool(by_trouble)


def next_step(run: Run, entries: Sequence[Entry]) -> str:
    """For when nothing waits."""
    here = next((each for each in entries if each.is_here), None)
    repo = find_repo(".")
    could_join = repo and consent.read(repo)[0] != consent.NO  # a no is not asked about again
    if not entries and consent.clients() and not could_join:
        return "No project uses uptake yet. Start your agent in a repository, and say yes to uptake's offer."
    if not entries:
        where = "here" if could_join else "in a git repository where you work with a coding agent"
        return f"No project uses uptake yet. Run `uptake init` {where}."
    read = [each.counts for each in entries if each.counts]
    others = "" if len(read) == len(entries) else "other "
    nothing = f"Nothing waits in your {others}{'project' if len(read) == 1 else 'projects'}."
    if could_join and not (here and (not here.counts or here.counts.is_set_up)):
        return f"{nothing} Run `uptake init` to set this one up."
    if times := [counts.next_due for counts in read if counts.next_due]:
        return f"{nothing} Come back in {roughly(min(times) - run.now)}, when the next question is due."
    return f"{nothing} `uptake quiz`{'' if here else ', in a project,'} asks about your latest change."
