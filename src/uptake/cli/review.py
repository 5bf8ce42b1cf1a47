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
@click.option("--session", metavar="ID", help="Open the next card in this conversation with an agent.")
def review_command(run: Run, ahead: str | None, most: int | None, session: str | None) -> Data:
    """Answer the questions that are due again, the most valuable first."""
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
        rest = f"{count(done.due_now, 'card')} can wait for another time."
        run.say(f"\n{rest}" if done.due_now else "\nNothing else is due.", dim=True)
    elif done.due > len(done.asked):
        run.say(f"\n{count(done.due - len(done.asked), 'more card')} can wait for another time.", dim=True)
    return {
        "questions": list(map(question_data, done.asked)),
        "due": done.due,
        "next_due": done.next_due and timestamp(done.next_due),
    }


def _when_next(wait: float) -> str:
    return f"The next card is in {roughly(wait)}; --ahead {math.ceil(wait / DAY)}d asks it now."
