"""`review`."""

from __future__ import annotations

import math

import click

from uptake.actions.review import review
from uptake.cli.asking import Asker
from uptake.cli.framework import Data, Run, command
from uptake.cli.questions import question_data
from uptake.core.plain_text import count
from uptake.core.times import DAY, parse_duration, roughly, timestamp

_FIRST_CARD = "Each question that you answer comes back here, and `uptake quiz` asks one."


@command("review")
@click.option("--ahead", metavar="TIME", help="Also what falls due within, say, 3d.")
@click.option(
    "--count", "most", type=click.IntRange(1, 1000), help="How many, at most. Default: review.max_cards."
)
@click.option("--session", metavar="ID", help="Open the next question in this conversation with an agent.")
@click.option(
    "--all", "everywhere", is_flag=True, help="In all your projects. Off a terminal, only count them."
)
def review_command(
    run: Run, ahead: str | None, most: int | None, session: str | None, everywhere: bool
) -> Data:
    """Answer the questions that are due again, the most valuable first."""
    if everywhere:
        if ahead or session:
            raise click.UsageError("--all goes with neither --ahead nor --session.")
        return _review_all(run, most)
    asker = Asker(run, session, with_code=run.interactive or most == 1, comes_back="")
    horizon = parse_duration(ahead) if ahead else 0
    done = review(run.project, run.now, most, horizon, session, asker.ask if run.interactive else None)
    if not run.interactive:
        for question in done.asked:
            asker.ask(question)
    if not done.asked:
        later = _when_next(done.next_due - run.now) if done.next_due else _FIRST_CARD
        run.say("Nothing else is due." if done.due else f"Nothing is due. {later}")
    elif run.interactive and not session:
        rest = f"{count(done.due_now, 'question')} can wait for another time."
        run.say(f"\n{rest}" if done.due_now else "\nNothing else is due.", dim=True)
    elif done.due > len(done.asked):
        run.say(
            f"\n{count(done.due - len(done.asked), 'more question')} can wait for another time.", dim=True
        )
    return {
        "questions": list(map(question_data, done.asked)),
        "due": done.due,
        "next_due": done.next_due and timestamp(done.next_due),
    }


def _review_all(run: Run, most: int | None) -> Data:
    from uptake.cli.projects import COUNTED_CARDS, look, projects_data, say_all, say_trouble

    if not run.interactive:
        entries = look(run)
        say_all(run, entries)
        return projects_data(run, entries)
    from uptake.cli.sitting import Sitting

    entries = look(run, COUNTED_CARDS)
    say_trouble(run, entries, after_more=False)
    if any(each.counts and each.counts.due and not each.counts.is_paused for each in entries):
        Sitting(run, entries, only_cards=True, most=most).hold()
    else:
        paused = any(each.counts and each.counts.due for each in entries)
        run.say("Nothing is due, except in a project that is paused." if paused else "Nothing is due.")
    return {}


def _when_next(wait: float) -> str:
    return f"The next question is in {roughly(wait)}; --ahead {math.ceil(wait / DAY)}d asks it now."
