"""`uptake` alone."""

from __future__ import annotations

from uptake.cli.framework import Data, Run, command
from uptake.cli.projects import (
    COUNTED_CARDS,
    look,
    next_step,
    projects_data,
    say_trouble,
    say_waiting,
    what_waits,
)


@command("uptake")
def front_door_command(run: Run) -> Data:
    """Go through what waits in all your projects."""
    if run.as_json:
        return projects_data(run, look(run))
    entries = look(run, COUNTED_CARDS)
    waits = say_waiting(run, entries, COUNTED_CARDS)
    is_troubled = say_trouble(run, entries, after_more=waits)
    if any(each.counts and not each.counts.is_paused and what_waits(each.counts) for each in entries):
        if run.interactive:
            from uptake.cli.sitting import offer_sitting

            offer_sitting(run, entries)
        else:
            run.say("\nRun `uptake` in a terminal to go through it.", dim=True)
    elif waits:
        run.say("\n`uptake resume`, in a project that is paused, brings it back here.", dim=True)
    elif not entries or any(each.counts for each in entries):
        run.paragraph(("\n" if is_troubled else "") + next_step(run, entries))
    return {}
