"""`fix`, and how open concerns are listed."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from uptake.actions import concerns
from uptake.actions.concerns import ConcernState
from uptake.cli.framework import Data, Run, command
from uptake.core.errors import UptakeError
from uptake.questions.labels import place

if TYPE_CHECKING:
    from uptake.questions.concern_check import Standing

_CLOSED = {
    ConcernState.DISMISSED: "dismissed: the behaviour is intended.",
    ConcernState.FIXED: "closed as fixed.",
    ConcernState.NOT_REPRODUCED: "it does not reproduce. It is withdrawn, and its grade no longer counts.",
}


@command("fix")
@click.argument("id", required=False)
@click.option("--dismiss", is_flag=True, help="The behaviour is intended.")
@click.option("--not-reproduced", is_flag=True, help="The code does not do what the expected answer says.")
@click.option("--fixed", is_flag=True, help="It was fixed somewhere else than in the question's code.")
@click.option("--session", metavar="ID", help="The conversation with an agent that this is for.")
def fix_command(
    run: Run, id: str | None, dismiss: bool, not_reproduced: bool, fixed: bool, session: str | None
) -> Data:
    """Hand the agent a bug that a question has found, or dismiss it.

    It prints a request for a failing test and then the fix. That gives the answer away, so a question that
    you have not answered is closed as skipped. ID can be left out if it is clear which bug you mean.

    \b
    claude "$(uptake fix q-7f3a)"
    """
    flags = {
        ConcernState.DISMISSED: dismiss,
        ConcernState.NOT_REPRODUCED: not_reproduced,
        ConcernState.FIXED: fixed,
    }
    states = [state for state, given in flags.items() if given]
    if len(states) > 1:
        raise click.UsageError("Give only one of --dismiss, --not-reproduced and --fixed.")
    if states:
        question = concerns.close(run.project, id, states[0], run.now, session)
        run.say(f"{question.handle}: {_CLOSED[states[0]]}")
        return {"id": question.handle, "outcome": states[0], "request": None, "skipped": False}
    done = concerns.hand_over(run.project, id, run.now, session)
    handle = done.question.handle
    for line in done.request.split("\n"):
        (run.verbatim if line.startswith(" ") else run.say)(line)  # its code is indented
    if done.skipped:
        run.aside(f"\nThis gives the answer away, so {handle} is closed as skipped.")
    if run.interactive:
        run.aside(f"\nGive that to your agent, or type /uptake:fix {handle} in its conversation.")
    return {"id": handle, "outcome": "requested", "request": done.request, "skipped": done.skipped}


def decide_concern(run: Run, standing: Standing, is_shown: bool = False) -> None:
    """At a terminal. `is_shown` if the person has just been told, after its question."""
    from uptake.cli.proposals import choose

    question = standing.question
    if not is_shown:
        where = f" ({standing.where})" if standing.where else ""
        run.say(f"\n{question.handle} · possible bug · {place(question)}{where}", fg="cyan")
        if standing.text is None:
            run.paragraph(f"`uptake show {question.handle}` has the question, which comes first.", "  ")
            return
        run.paragraph(standing.text or f"You saw a bug in this: {question.key}", "  ", fg="yellow")
    choices = ("dismiss", "later", "quit") if standing.where else ("fix", "dismiss", "later", "quit")
    choice = choose(run, *choices, default="later")
    if choice == "fix":
        id = question.handle
        run.paragraph(f"Type /uptake:fix {id} to your agent there, or give it what `uptake fix {id}` prints.")
    elif choice == "dismiss":
        try:
            concerns.close(run.project, question.id, ConcernState.DISMISSED, time.time())
            run.say(f"{question.handle}: {_CLOSED[ConcernState.DISMISSED]}")
        except UptakeError as error:  # its agent may have closed it meanwhile
            run.paragraph(str(error), fg="yellow")


def concern_data(standing: Standing) -> Data:
    question = standing.question
    return {
        "id": question.handle,
        "path": question.path,
        "symbol": question.symbol,
        "line": question.listed_line,
        "cell": question.cell,
        "text": standing.text,
        "where": standing.where,
    }


def say_concerns(run: Run, listed: Sequence[Standing]) -> None:
    if not listed:
        return
    run.say("\nPossible bugs:", bold=True)
    for each in listed:
        where = f" ({each.where})" if each.where else ""
        run.say(f"  {each.question.handle} · {place(each.question)}{where}", fg="cyan")
        if each.text:
            run.paragraph(each.text, indent="    ")
    id = listed[0].question.handle if len(listed) == 1 else "ID"
    steps = [
        (f"uptake show {id}", "has the question. Answer or skip it to see what is suspected"),
        (f"uptake fix {id}", "hands it to your agent; add --dismiss if it is intended"),
    ]
    run.table(steps if any(each.text is None for each in listed) else steps[1:])
