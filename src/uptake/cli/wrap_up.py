"""`wrap-up`, `approve`, `reject` and `undo`."""

from __future__ import annotations

import click

from uptake.actions.signals import current_session, read_by_model
from uptake.cli.framework import Data, Run, command
from uptake.cli.lessons import gist, lesson_data
from uptake.cli.proposals import choose, decide, proposal_data, quoted, say_approved, show_proposal
from uptake.cli.signals import signal_data
from uptake.core.plain_text import count, one_line
from uptake.core.times import roughly, timestamp
from uptake.lessons import edit
from uptake.store import proposals, sessions, signals
from uptake.store.signals import SignalState
from uptake.wrapup import approval, pipeline
from uptake.wrapup.candidates import FAIL
from uptake.wrapup.pipeline import WrapUp
from uptake.wrapup.signals import capture

Names = tuple[str, ...]
_READ_BY_MODEL = 3  # sessions, since each may cost a call
_NO_SIGNAL = "No new signal: no correction, failed attempt or `uptake note` since the last wrap-up."
_UNDO = "`uptake undo` takes back the latest approval."


@command("wrap-up")
@click.option("--dry-run", is_flag=True, help="Only store and list the proposals. Approve them later by id.")
@click.option("--all", "everything", is_flag=True, help="Take in every session that has signals waiting.")
@click.option("--session", metavar="ID", help="Default: the one that is running, else the latest.")
@click.option("--include", multiple=True, metavar="SESSION", help="Take in this one too.")
@click.option("--discard", multiple=True, metavar="SESSION", help="Drop this one's waiting signals.")
def wrap_up_command(
    run: Run, dry_run: bool, everything: bool, session: str | None, include: Names, discard: Names
) -> Data:
    """Turn a session's signals into proposed lessons, and review them. Nothing is kept unapproved."""
    project, asks = run.project, run.interactive and not dry_run
    session = current_session(project, session, run.now)
    # A bad name is refused before anything is dropped.
    included, dropped = (
        [current_session(project, name, run.now) for name in names] for names in (include, discard)
    )
    chosen = [None, session, *included]  # notes made outside any session have none
    capture.pick_up(project, None, run.now)
    for each in filter(None, chosen):  # it may be older than those that are picked up
        capture.read_session(project, each, run.now)
    for name in dropped:
        _discard(run, name)
    others = [each for each in signals.waiting(project.store) if each["session"] not in chosen]
    chosen += [each["session"] for each in others if everything or (asks and _triage(run, each))]
    chosen = [name for name in dict.fromkeys(chosen) if name not in dropped]
    for each in list(filter(None, chosen))[:_READ_BY_MODEL]:
        read_by_model(project, each)
    result = pipeline.wrap_up(project, chosen, run.now)
    run.show_warnings()
    noted = [approval.review(project, lesson) for lesson in result.noted]
    _describe(run, result, noted)
    reviews = [approval.review(project, lesson) for lesson in approval.waiting(project)]
    if asks and reviews:
        _review(run, reviews)
    else:
        _list(run, reviews)
    left = [each for each in signals.waiting(project.store) if each["session"] not in chosen]
    if left and not asks:
        run.say("\nOther sessions have signals waiting (--include N, --discard N or --all):")
        run.table([(_label(run, each),) for each in left])
    return {
        "session": session,
        "proposals": [proposal_data(run, review) for review in reviews],
        "noted": [proposal_data(run, review) for review in noted],
        "known": [{"id": lesson.handle, "status": lesson.status} for lesson in result.known],
        "signals": [signal_data(signal) for signal in result.signals],
        "hypotheses": [signal_data(signal) for signal in result.hypotheses],
        "ideas": [
            {"signal": idea.signal.handle, "path": idea.path, "words": idea.words} for idea in result.ideas
        ],
        "other_sessions": [
            each | {"at": timestamp(each["at"]), "number": sessions.number_of(project.store, each["session"])}
            for each in left
        ],
    }


def _label(run: Run, waiting: Data) -> str:
    name = sessions.number_of(run.project.store, waiting["session"]) or waiting["session"]
    return (
        f"session {name}: {count(waiting['count'], 'signal')}, {roughly(max(0, run.now - waiting['at']))} old"
    )


def _discard(run: Run, session: str | None) -> None:
    store = run.project.store
    with store.writing():
        pending = [
            signal for signal in signals.of_session(store, session) if signal.state == SignalState.PENDING
        ]
        signals.set_state(store, pending, SignalState.DISCARDED)
    run.say(f"Discarded {count(len(pending), 'signal')}.")


def _triage(run: Run, waiting: Data) -> bool:
    run.say(_label(run, waiting), end=". ")
    choice = choose("include", "leave", "discard", default="leave")
    if choice == "discard":
        _discard(run, waiting["session"])
    return choice == "include"


def _why_noted(review: approval.Review) -> str:
    gates = review.proposal.gates.items()
    return "; ".join(f"✗ {name}: {gate['reason']}" for name, gate in gates if gate["verdict"] == FAIL)


def _describe(run: Run, result: WrapUp, noted: list[approval.Review]) -> None:
    run.paragraph(f"Read {count(len(result.signals), 'signal')}." if result.signals else _NO_SIGNAL)
    sections = {
        "Hypotheses": [
            f"{guess.outcome}: {one_line(guess.text)}"
            + (f"\nby {quoted(guess.hindsight)}" if guess.hindsight else "")
            for guess in result.hypotheses
        ],
        "Noted, and not kept unless you approve one": [
            f"{review.lesson.handle} {gist(review.lesson)}\n{_why_noted(review)}" for review in noted
        ],
        "Already decided": [f"{each.handle} ({each.status}) {gist(each)}" for each in result.known],
        "Parked ideas that fit a frustration": [
            f"{idea.path}: {quoted(idea.signal.text)}" for idea in result.ideas
        ],
    }
    for title, lines in sections.items():
        if lines:
            run.say(f"\n{title}", bold=True)
        for first, _, detail in (line.partition("\n") for line in lines):
            run.paragraph(first, "  ")
            if detail:
                run.paragraph(detail, "    ", dim=True)


def _review(run: Run, reviews: list[approval.Review]) -> None:
    before = proposals.last_approval(run.project.store)
    for number, review in enumerate(reviews, 1):
        if not decide(run, review.lesson, f"{number}/{len(reviews)} "):
            break
    edit.prepare_later(run.project, run.now)
    if proposals.last_approval(run.project.store) != before:
        run.say(_UNDO, dim=True)
    if left := approval.waiting(run.project):
        run.say(f"\n{count(len(left), 'proposal')} left for the next `uptake wrap-up`.")


def _list(run: Run, reviews: list[approval.Review]) -> None:
    for review in reviews:
        run.say()
        show_proposal(run, review)
    how = "\nuptake approve ID… [--route KIND]   uptake edit ID TEXT   uptake reject ID…"
    run.say(how if reviews else "\nNothing is proposed.", dim=bool(reviews))


@command("approve")
@click.argument("ids", nargs=-1, required=True, metavar="ID…")
@click.option(
    "--route",
    type=click.Choice(approval.ROUTES, case_sensitive=False),
    help="Send it elsewhere. `personal` is your own instruction file, and `store` writes no file.",
)
def approve_command(run: Run, ids: Names, route: str | None) -> Data:
    """Make proposals active, and write each to its destination."""
    project, approved = run.project, []
    # A bad id is named before anything is written.
    for review in [approval.review(project, edit.require(project, id)) for id in ids]:
        review, changed = approval.approve(project, review.lesson, run.now, route)
        say_approved(run, review, changed)
        approved.append(proposal_data(run, review) | {"written": changed})
    edit.prepare_later(project, run.now)
    run.say(_UNDO, dim=True)
    return {"proposals": approved}


@command("reject")
@click.argument("ids", nargs=-1, required=True, metavar="ID…")
def reject_command(run: Run, ids: Names) -> Data:
    """Turn proposals down. They are not proposed again."""
    project = run.project
    rejected = [
        approval.reject(project, lesson, run.now) for lesson in [edit.require(project, id) for id in ids]
    ]
    run.say(f"Rejected {', '.join(lesson.handle for lesson in rejected)}.")
    return {"proposals": [proposal_data(run, approval.review(project, lesson)) for lesson in rejected]}


@command("undo")
def undo_command(run: Run) -> Data:
    """Take back the latest approval, with what it wrote. Run it again for the one before."""
    lesson, restored, kept = approval.undo(run.project, run.now)
    run.say(
        f"{lesson.handle} is a proposal again."
        + (f" Taken out of {', '.join(restored)}." if restored else "")
    )
    for path in kept:
        run.project.warn(f"You have edited it in {path}, so that file was left as it is.")
    return {"lesson": lesson_data(run, lesson), "restored": restored, "kept": kept}
