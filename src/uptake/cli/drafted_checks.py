"""How a drafted check looks."""

from __future__ import annotations

from uptake.checks.check import describe
from uptake.cli.framework import Data, Run
from uptake.cli.lessons import lesson_data
from uptake.core.plain_text import clip, one_line
from uptake.wrapup.drafted_checks.deciding import Offer

_RULE_CHARS = 400
_FLAG = "That is often. It would get in the way of ordinary work, unless those were all mistakes."


def offer_data(run: Run, offer: Offer) -> Data:
    return lesson_data(run, offer.lesson) | offer.public()


def show_check(run: Run, offer: Offer) -> None:
    trial = offer.trial
    run.paragraph(f"+ a check that refuses {describe(offer.check)}", "  ", fg="green")
    run.paragraph(trial.summary, "  ")
    for case in (*trial.commands.cases, *trial.commits.cases):
        run.verbatim(f"    {case}", dim=True)
    if trial.flagged:
        run.paragraph(_FLAG, "  ", fg="yellow")


def show_offer(run: Run, offer: Offer, place: str = "") -> None:
    lesson = offer.lesson
    run.say(place, end="", dim=True)
    run.say(lesson.handle, end="", fg="cyan", bold=True)
    run.say(f" · {lesson.source_file}" if lesson.source_file else "")
    run.paragraph(clip(one_line(lesson.content), _RULE_CHARS), "  ", bold=True)
    show_check(run, offer)


def say_in_force(run: Run, offer: Offer) -> None:
    run.paragraph(f"{offer.lesson.handle} now refuses {describe(offer.check)}.")
