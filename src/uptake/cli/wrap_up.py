"""`wrap-up`, `approve`, `reject` and `undo`."""

from __future__ import annotations

from functools import partial

import click

from uptake.actions import wrap_up
from uptake.actions.commit_lessons import WrittenFiles
from uptake.cli.drafted_checks import show_offer
from uptake.cli.framework import Data, Run, command
from uptake.cli.lessons import gist, lesson_data
from uptake.cli.progress import progress_bar
from uptake.cli.proposals import (
    UNDO,
    choose,
    decide_all,
    offer_commit,
    proposal_data,
    quoted,
    say_approved,
    show_proposal,
)
from uptake.cli.signal_data import signal_data
from uptake.core.plain_text import count, one_line
from uptake.core.times import roughly, timestamp
from uptake.wrapup import approval
from uptake.wrapup.candidates import FAIL
from uptake.wrapup.drafted_checks.deciding import Offer
from uptake.wrapup.pipeline import WrapUp
from uptake.wrapup.undecided import undecided

Names = tuple[str, ...]
_NO_SIGNAL = "Nothing new: no correction, failed attempt or `uptake note` since the last wrap-up."
_LISTED = 30  # of each kind that asks for no decision


@command("wrap-up")
@click.option("--dry-run", is_flag=True, help="Only list the proposals. Approve them later by id.")
@click.option("--all", "everything", is_flag=True, help="Take in every session that has notes waiting.")
@click.option("--session", metavar="ID", help="Default: the one that is running, else the latest.")
@click.option("--include", multiple=True, metavar="SESSION", help="Take in this one too.")
@click.option("--discard", multiple=True, metavar="SESSION", help="Drop this one's waiting notes.")
def wrap_up_command(
    run: Run, dry_run: bool, everything: bool, session: str | None, include: Names, discard: Names
) -> Data:
    """Turn a session's corrections and other notes into proposed lessons. None is kept unapproved."""
    asks = run.interactive and not dry_run

    def triage(other: wrap_up.Waiting) -> str:
        if everything or not asks:
            return "include" if everything else "leave"
        run.say(_label(run, other), end=". ")
        return choose(run, "include", "leave", "discard", default="leave")

    def discarded(number: int) -> None:
        run.say(f"Discarded {count(number, 'note')}.")

    with progress_bar(run, "Taking in past sessions", at_once=True) as progress:
        done = wrap_up.wrap_up(run.project, session, include, discard, triage, discarded, run.now, progress)
    found = done.found
    run.show_warnings()
    run.paragraph(f"Read {count(len(found.signals), 'note')}." if found.signals else _NO_SIGNAL)
    written = decide_all(run, done.proposed, done.checks) if asks and (done.proposed or done.checks) else None
    if not written:
        _list(run, done.proposed, done.checks)
    _describe(run, found, done.noted)
    if written:
        _finish(run, written)
    if done.left and not asks:
        run.say("\nOther sessions have notes waiting (--include N, --discard N or --all):")
        run.table([(_label(run, each),) for each in done.left])
    waiting: list[approval.Review | Offer] = [*done.proposed, *done.checks]
    return {
        "session": done.session,
        "proposals": [proposal_data(run, each) for each in waiting],
        "noted": [proposal_data(run, review) for review in done.noted],
        "known": [{"id": lesson.handle, "status": lesson.status} for lesson in found.known],
        "signals": [signal_data(signal) for signal in found.signals],
        "hypotheses": [signal_data(signal) for signal in found.hypotheses],
        "ideas": [
            {"signal": each.signal.handle, "path": each.path, "words": each.words} for each in found.ideas
        ],
        "other_sessions": [vars(each) | {"at": timestamp(each.at)} for each in done.left],
    }


def _label(run: Run, waiting: wrap_up.Waiting) -> str:
    age = roughly(max(0, run.now - waiting.at))
    return f"session {waiting.number or waiting.session}: {count(waiting.count, 'note')}, {age} old"


def _why_noted(review: approval.Review) -> str:
    if review.repeated and review.is_idle:
        return " ".join([f"It repeats {review.repeated.handle}.", *review.route.notes])
    gates = review.proposal.gates.items()
    return "; ".join(f"✗ {name}: {gate['reason']}" for name, gate in gates if gate["verdict"] == FAIL)


def _describe(run: Run, result: WrapUp, noted: list[approval.Review]) -> None:
    """What asks for no decision."""
    sections = {
        "Set aside, and not kept unless you approve one": [
            f"{review.lesson.handle} {gist(review.lesson)}\n{_why_noted(review)}" for review in noted
        ],
        "Already decided": [f"{each.handle} ({each.status}) {gist(each)}" for each in result.known],
        "Guesses that were settled": [
            f"{guess.outcome}: {one_line(guess.text)}\nby {quoted(guess.hindsight)}"
            for guess in result.hypotheses
            if guess.hindsight
        ],
        "Parked ideas that fit a frustration": [
            f"{idea.path}: {quoted(idea.signal.text)}" for idea in result.ideas
        ],
    }
    for title, lines in sections.items():
        if lines:
            run.say(f"\n{title}", bold=True)
        for first, _, detail in (line.partition("\n") for line in lines[:_LISTED]):
            run.paragraph(first, "  ")
            if detail:
                run.paragraph(detail, "    ", dim=True)
        if len(lines) > _LISTED:
            run.say(f"  And {len(lines) - _LISTED:,} more.", dim=True)


def _finish(run: Run, written: WrittenFiles) -> None:
    run.say()
    if left := undecided(run.project):
        run.say(f"{count(len(left), 'proposal')} left for the next `uptake wrap-up`.")
    offer_commit(run, written)


def _list(run: Run, reviews: list[approval.Review], checks: list[Offer]) -> None:
    for review in reviews:
        run.say()
        show_proposal(run, review)
    for offer in checks:
        run.say()
        show_offer(run, offer)
    how = "\nuptake approve ID…   uptake edit ID TEXT   uptake reject ID…"
    run.say(how if reviews or checks else "\nNothing is proposed.", dim=bool(reviews or checks))


@command("approve")
@click.argument("ids", nargs=-1, required=True, metavar="ID…")
@click.option(
    "--route",
    type=click.Choice(approval.ROUTES, case_sensitive=False),
    help="Where to write it. `personal` is your own instruction file, and `store` writes no file.",
)
@click.option("--no-check", is_flag=True, help="Keep the lesson without the check that was drafted for it.")
def approve_command(run: Run, ids: Names, route: str | None, no_check: bool) -> Data:
    """Keep proposed lessons with their checks, and write each to the file that it names."""
    approved = wrap_up.approve(run.project, ids, route, partial(say_approved, run), run.now, not no_check)
    run.say(UNDO, dim=True)
    return {
        "proposals": [
            proposal_data(run, each) | {"written": [] if isinstance(each, Offer) else each.written}
            for each in approved
        ]
    }


@command("reject")
@click.argument("ids", nargs=-1, required=True, metavar="ID…")
def reject_command(run: Run, ids: Names) -> Data:
    """Turn proposals down. They are not proposed again."""
    rejected = wrap_up.reject(run.project, ids, run.now)
    names = (("the check for " if isinstance(each, Offer) else "") + each.lesson.handle for each in rejected)
    run.say(f"Rejected {', '.join(names)}.")
    return {"proposals": [proposal_data(run, review) for review in rejected]}


@command("undo")
def undo_command(run: Run) -> Data:
    """Take back the latest approval, with what it wrote. Run it again for the one before."""
    undone = wrap_up.undo(run.project, run.now)
    files = f" Taken out of {', '.join(undone.restored)}." if undone.restored else ""
    what = f"The check for {undone.lesson.handle}" if undone.only_check else undone.lesson.handle
    run.say(f"{what} is a proposal again.{files}")
    return {"lesson": lesson_data(run, undone.lesson), "restored": undone.restored, "kept": undone.kept}
