"""How a proposal looks, and the review of proposals at a terminal."""

from __future__ import annotations

import textwrap
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from uptake.actions import wrap_up
from uptake.actions.commit_lessons import WrittenFiles
from uptake.actions.signals import AGENT
from uptake.cli import prompts
from uptake.cli.drafted_checks import offer_data, say_in_force, show_check, show_offer
from uptake.cli.framework import Data, Run
from uptake.cli.lessons import lesson_data
from uptake.cli.signal_data import signal_data
from uptake.cli.status_line import status_line
from uptake.core.errors import UptakeError
from uptake.core.plain_text import count
from uptake.lessons import edit
from uptake.wrapup import approval
from uptake.wrapup.approval import Review
from uptake.wrapup.candidates import FAIL
from uptake.wrapup.drafted_checks.deciding import Offer
from uptake.wrapup.repeats import EXPLANATIONS
from uptake.wrapup.routes.destinations import STORE

if TYPE_CHECKING:
    from uptake.store.lessons import Lesson
    from uptake.store.proposals import Proposal

_MARKS = {"pass": "✓", "fail": "✗", "ask": "?"}
_DIFF_COLOURS = {"+": "green", "-": "red"}
_WITHOUT = "without its check"
UNDO = "`uptake undo` takes back the latest approval."
_QUOTES, _QUOTE_CHARS = 4, 200


def proposal_data(run: Run, review: Review | Offer) -> Data:
    if isinstance(review, Offer):
        return offer_data(run, review)
    proposal, repeated = review.proposal, review.repeated
    trigger = {
        "context": review.trigger.get("context"),
        "paths": [anchor["path"] for anchor in review.trigger.get("anchors", [])],
    }
    return lesson_data(run, review.lesson) | {
        "kind": proposal.kind,
        "gates": proposal.gates,
        "author": proposal.parts.get("author"),
        "destination": review.route.destination,
        "diff": review.route.diff,
        "notes": review.route.notes,
        "obstacle": review.obstacle and str(review.obstacle),
        "evidence": [signal_data(signal) for signal in review.evidence if signal.quote],
        "contradicts": proposal.parts.get("contradicts", []),
        "repeats": repeated and {"id": repeated.handle, "failure": proposal.failure, "trigger": trigger},
        **(review.offer.public() if review.offer else {"trial": None}),
    }


def gate_rows(proposal: Proposal) -> list[tuple[str, str]]:
    return [(f"{_MARKS[gate['verdict']]} {name}", gate["reason"]) for name, gate in proposal.gates.items()]


def quoted(text: str) -> str:
    return f"“{textwrap.shorten(text, _QUOTE_CHARS, placeholder='…')}”"


def choose(run: Run, *choices: str, default: str | None = None) -> str:
    """One key, the choice's first letter. Enter takes the default, and other keys do nothing."""
    keys = {choice[0]: choice for choice in choices}
    if default:
        keys |= dict.fromkeys("\r\n", default)
    menu = "  ".join(f"[{c[0].upper() if c == default else c[0]}]{c[1:]}" for c in choices)
    run.say(f"{menu} ", end="", fg="cyan")
    try:
        while (choice := keys.get(key := click.getchar()[:1].lower())) is None:
            if not key:  # the terminal has gone
                raise EOFError
    except EOFError:
        raise click.Abort from None
    run.say(choice, dim=True)
    run.wants_to_stop |= choice == "quit"
    return choice


def _heading(review: Review) -> str:
    if review.obstacle:
        return "cannot be written"
    if review.repeated and review.trigger:
        return f"a better trigger for {review.repeated.handle}"
    if review.repeated and review.offer and not review.route.writes:
        return f"a check for {review.repeated.handle}"
    return "given when it is relevant" if review.route.destination == STORE else review.route.destination


def show_proposal(run: Run, review: Review, place: str = "") -> None:
    lesson, proposal, route = review.lesson, review.proposal, review.route
    run.say(place, end="", dim=True)
    run.say(lesson.handle, end="", fg="cyan", bold=True)
    run.say(f" · {proposal.kind} → {_heading(review)}")
    run.paragraph((review.repeated or lesson).content, "  ", bold=True)
    if author := proposal.parts.get("author"):
        run.paragraph(f"Written by {author}.", "  ", fg="yellow")
    if review.sessions > 1:
        run.paragraph(f"You corrected this in {review.sessions} sessions.", "  ", fg="yellow")
    if lesson.source == AGENT:  # it chose these too, and they decide when the lesson is delivered
        parts = {"Title": lesson.title, "Context": lesson.context}
        parts |= {"Tags": ", ".join(lesson.tags), "Files": ", ".join(lesson.places)}
        for name in filter(parts.get, parts):
            run.paragraph(f"{name}: {parts[name]}", "  ")
    for signal in [signal for signal in review.evidence if signal.quote][-_QUOTES:]:
        run.paragraph(f"{signal.source}: {quoted(signal.quote)}", "  ", dim=True)
    for name, gate in proposal.gates.items():  # `uptake show` has them all
        if gate["verdict"] == FAIL:
            run.paragraph(f"{_MARKS[FAIL]} {name}: {gate['reason']}", "  ", fg="yellow")
    if review.repeated:
        _show_repeat(run, review, review.repeated)
    if review.offer:
        show_check(run, review.offer)
    conflicts = [
        f"It seems to contradict {handle}; `uptake forget {handle}` if this replaces it."
        for handle in proposal.parts.get("contradicts", [])
    ]
    for note in (*conflicts, *route.notes, *filter(None, [review.obstacle])):
        run.paragraph(str(note), "  ", fg="yellow")
    for line in route.diff.splitlines():
        is_header = line.startswith(("--- ", "+++ ", "@@"))
        run.verbatim(f"  {line}", dim=is_header, fg=None if is_header else _DIFF_COLOURS.get(line[:1]))


def _show_repeat(run: Run, review: Review, repeated: Lesson) -> None:
    why = EXPLANATIONS[review.proposal.failure or ""]
    change = "Bring it up in time" if review.trigger else "Put it where it is always seen"
    if review.offer and not (review.trigger or review.route.writes):
        change = "Enforce it"
    question = "" if review.is_idle or review.obstacle else f" {change}?"
    run.paragraph(f"You keep this as {repeated.handle}, but {why}.{question}", "  ", fg="yellow")
    better = repeated.but(**review.trigger)
    if "context" in review.trigger:
        run.paragraph(f"+ context: {better.context}", "  ", fg="green")
    if "anchors" in review.trigger:
        run.paragraph(f"+ files: {', '.join(better.places)}", "  ", fg="green")


def say_approved(run: Run, review: Review | Offer) -> None:
    if isinstance(review, Offer):
        say_in_force(run, review)
        return
    wrote = f" Wrote {', '.join(review.written)}." if review.written else ""
    run.say(f"Approved {review.lesson.handle}.{wrote}")
    if review.offer:
        say_in_force(run, review.offer)
    for note in () if review.written else review.route.notes:
        run.paragraph(note, "  ", fg="yellow")


def decide_all(
    run: Run, proposed: Sequence[Review], checks: Sequence[Offer], goes_on: Callable[[], bool] = lambda: True
) -> WrittenFiles:
    """Put each to the person, until they quit."""
    written = WrittenFiles(run.project)

    def decide(each: Review | Offer, place: str) -> bool:
        if not goes_on():
            return False
        if isinstance(each, Offer):
            return decide_check(run, each, place)
        return _decide_lesson(run, written.add, each.lesson, place)

    wrap_up.go_through(run.project, [*proposed, *checks], decide, run.now)
    return written


def offer_commit(run: Run, written: WrittenFiles) -> None:
    if written.approvals:
        run.say(UNDO, dim=True)
    ours, mixed = written.sort_out()
    if mixed:
        run.paragraph(f"Yours to commit, since you have changes there too: {', '.join(mixed)}.")
    if ours:
        run.say(f"Commit {', '.join(ours)}, and nothing else?", end=" ")
        if choose(run, "yes", "no", default="no") == "yes":
            try:
                with status_line.paused():  # git may ask for a passphrase
                    committed = written.commit()
                run.say(f"Committed {count(len(committed), 'file')}.")
            except UptakeError as error:
                run.say(str(error), fg="yellow")


def decide_check(run: Run, offer: Offer, place: str) -> bool:
    """For a lesson that is kept already. False to leave all the rest too."""
    run.say()
    show_offer(run, offer, place)
    choice = choose(run, "approve", "reject", "later", "quit")
    if choice == "approve":
        wrap_up.approve(run.project, [offer.lesson.id], None, partial(say_approved, run), time.time())
    elif choice == "reject":
        wrap_up.reject(run.project, [offer.lesson.id], time.time())
        run.say("The lesson stays, and this check will not be drafted again.")
    run.show_warnings()
    return choice != "quit"


def _decide_lesson(run: Run, on_approval: Callable[[Review], None], lesson: Lesson, place: str) -> bool:
    """Ask until the proposal is settled or left. False to leave all the rest too."""
    project = run.project
    while True:
        run.say()
        review = approval.review(project, edit.require(project, lesson.id))
        show_proposal(run, review, place)
        approvals = ("approve", _WITHOUT) if review.offer else ("approve",)
        choice = choose(run, *approvals, "edit", "move", "reject", "later", "quit")
        try:
            _act(run, edit.require(project, lesson.id), choice, on_approval)
        except (UptakeError, click.ClickException) as error:
            run.say(str(error), fg="yellow")
            continue
        run.show_warnings()
        if choice not in ("edit", "move"):
            return choice != "quit"


def _act(run: Run, lesson: Lesson, choice: str, on_approval: Callable[[Review], None]) -> None:
    project = run.project
    if choice in ("approve", _WITHOUT):
        approved = approval.approve(project, lesson, time.time(), with_check=choice != _WITHOUT)
        wrap_up.follow_check(project, approved, time.time())
        on_approval(approved)
        say_approved(run, approved)
    elif choice == "reject":
        approval.reject(project, lesson, time.time())
        run.say("Rejected. It will not be proposed again.")
    elif choice == "edit":
        text = prompts.edit(lesson.content + "\n", extension=".md") or lesson.content
        wrap_up.reword(project, lesson, text, time.time())
    elif choice == "move":
        routes = click.Choice(approval.ROUTES, case_sensitive=False)
        approval.reroute(project, lesson, prompts.prompt("To", type=routes))
