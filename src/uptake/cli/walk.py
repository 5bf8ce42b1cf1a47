"""`walk`."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import asdict

import click

from uptake.actions import walk as action
from uptake.actions.walk import Walk
from uptake.cli.asking import STOP_WORDS, Asker, read_line
from uptake.cli.check import breach_data, say_breaches
from uptake.cli.concerns import concern_data, say_concerns
from uptake.cli.framework import Data, Run, command
from uptake.cli.progress import spinner
from uptake.cli.questions import question_data, show_code, show_request
from uptake.cli.walk_wording import gist, markdown_of, summary, unseen_line
from uptake.core.options import BUILTIN
from uptake.core.plain_text import count as counted
from uptake.core.plain_text import one_line
from uptake.questions.walk.reading import Reading, Unseen
from uptake.questions.walk.route import Stop

_HUNK_ROWS, _CONVERSATION_ROWS = 40, 24
_HOW = 'Two sentences are enough. Enter leaves it for later, "skip" skips it, and "stop" ends the walk.'


@command("walk")
@click.argument("revision", required=False, metavar="[A..B]")
@click.option("--count", type=click.IntRange(1, 20), help="How many stops, at most. Default: 5.")
@click.option("--dry-run", is_flag=True, help="Print exactly what a model would be sent, and send nothing.")
@click.option("--markdown", is_flag=True, help="Print a section for a pull request, with no answers in it.")
@click.option("--session", metavar="ID", help="Give the next stop in this conversation with an agent.")
def walk_command(
    run: Run, revision: str | None, count: int | None, dry_run: bool, markdown: bool, session: str | None
) -> Data:
    """Walk through the few places in a branch that most need understanding.

    \b
    uptake walk               this branch, with its uncommitted work
    uptake walk origin/retry  someone else's branch
    uptake walk release..     all since this branch left another
    uptake walk --markdown    a section for the pull request
    """
    if dry_run:
        return _dry_run(run, revision, count)
    if session and not markdown:
        return _in_conversation(run, *action.go_on(run.project, revision, count, session, run.now), session)
    with spinner(run, "Reading the branch, and choosing its stops"):
        walk = action.start(run.project, revision, count, run.now)
    run.show_warnings()
    if markdown:
        text = markdown_of(walk, run.now) if walk.stops else ""
        run.verbatim(text, end="")
        if not walk.stops:
            run.aside(_nothing(walk.reading))
        elif walk.reading.has_uncommitted:
            run.aside("This counts uncommitted work too. A range such as `main..HEAD` leaves that out.")
        return _data(walk) | {"markdown": text}
    if walk.stops:
        _say_opening(run, walk)
        _go_through(run, walk)
    _say_ending(run, walk)
    return _data(walk) if run.as_json else {}


def _go_through(run: Run, walk: Walk) -> None:
    asker = Asker(run, with_code=False, how=_HOW)
    for index, stop in enumerate(walk.stops):
        _say_stop(run, walk, index)
        if not run.as_json:
            show_code(run, stop.path, stop.code, stop.line)
        run.paragraph(f"\n{stop.why}")  # below the code, which may fill the screen
        if not _put_question(walk, stop, asker) and run.interactive:
            asker.is_stopped = read_line('\nPress Enter to go on, or type "stop": ').lower() in STOP_WORDS
        if asker.is_stopped:
            if rest := walk.stops[index + 1 :]:
                run.say(f"\n{counted(len(rest), 'stop')} left, for the next time that you walk this:")
                run.table([(each.place,) for each in rest])
            break


def _put_question(walk: Walk, stop: Stop, asker: Asker) -> bool:
    """False if the stop has none that is still to be answered."""
    run, question = asker.run, stop.question
    if question is None:
        return False
    if outcome := walk.outcome(stop):
        run.say()
        run.paragraph(question.text)
        run.say(f"You have {outcome} this: uptake show {question.handle}", dim=True)
        return False
    if not asker.asked:
        run.say()
    walk.open(stop, asker.session, time.time())
    asker.ask(question)
    return True


def _in_conversation(run: Run, walk: Walk, index: int, session: str) -> Data:
    run.show_warnings()
    if index == len(walk.stops):
        if walk.stops:
            run.say(f"That was the last stop in {one_line(walk.reading.span.title)}.")
        _say_ending(run, walk, names_private=False)
        return _data(walk, names_private=False) if run.as_json else {}
    stop = walk.stops[index]
    if index == 0:
        _say_opening(run, walk)
    _say_stop(run, walk, index)
    # The bar keeps a line of code from passing for one of uptake's own.
    run.verbatim("\n".join(f"│ {row}" for row in stop.hunk(_CONVERSATION_ROWS)))
    run.say(f"\n{stop.why}")
    if stop.question and not walk.outcome(stop):
        walk.open(stop, session, run.now)
        run.say(f"\n{stop.question.handle} · {stop.question.text}")
        how = "Answer with /uptake:answer <text>" if run.project.backend == BUILTIN else "Type your answer"
        run.say(f'\n{how}, or type "skip".', end=" ")
    elif stop.question:
        run.say(f"\nYou have {walk.outcome(stop)} {stop.question.handle}, its question.", end=" ")
    else:
        run.say()
    run.say(f"/uptake:walk {'goes to the next stop' if index + 1 < len(walk.stops) else 'sums up'}.")
    return _data(walk, names_private=False) if run.as_json else {}


def _say_opening(run: Run, walk: Walk) -> None:
    run.paragraph(f"A walk through {one_line(walk.reading.span.title)}", bold=True)
    run.paragraph(summary(walk), dim=True)


def _say_stop(run: Run, walk: Walk, index: int) -> None:
    stop = walk.stops[index]
    run.say()
    run.paragraph(f"Stop {index + 1} of {len(walk.stops)} · {stop.place}", fg="cyan", bold=True)
    run.say()


def _say_ending(run: Run, walk: Walk, names_private: bool = True) -> None:
    """`names_private` is false where an agent reads it."""
    if run.as_json:
        return
    if not walk.stops:
        run.paragraph(_nothing(walk.reading))
    now = time.time()
    say_concerns(run, walk.concerns(now))
    if breaches := walk.shown_breaches(names_private):
        run.say("\nBreaches of checks:", bold=True)
        say_breaches(run, breaches, indent="  ")
    if lessons := walk.lessons(now):
        run.say("\nLessons that apply:", bold=True)
        for lesson in lessons:
            run.paragraph(f"{lesson.handle} · {gist(lesson.title, lesson.content)}", indent="  ")
    if walk.unseen:
        run.say("\nNot looked at:", bold=True)
        for reason, names in walk.unseen.items():
            is_named = names_private or reason != Unseen.PRIVATE
            run.paragraph(unseen_line(reason, names, one_line if is_named else None), indent="  ")
    if walk.stops and run.project.backend == BUILTIN:
        run.say()
        run.paragraph("A model chooses better, and asks at each stop: `uptake init` sets one up.", dim=True)


def _nothing(reading: Reading) -> str:
    title = one_line(reading.span.title)
    if reading.paths:
        files = counted(len(reading.paths), "changed file")
        return f"Nothing to walk through in {title}: no new or changed logic was found in its {files}."
    if reading.span.old is None:
        return "Nothing to walk through: there are no commits and no files."
    return f"Nothing to walk through: {title} has no changes. Name a range, as in `uptake walk HEAD~5..`."


def _dry_run(run: Run, revision: str | None, count: int | None) -> Data:
    seen = action.preview(run.project, revision, count)
    data: Data = {"stops": [], "breaches": [], "backend": run.project.backend, "request": None}
    if (request := seen.request) is None:
        run.paragraph(_nothing(seen.reading))
        return data
    show_request(run, request)
    if run.project.backend == BUILTIN:
        run.aside("No model is set up, so a walk would send nothing.")
    elif seen.is_remembered:
        run.aside("This code has been walked before, so nothing is sent until it changes.")
    elif seen.is_outline:
        run.aside("A second request would hold the symbols that the model picks, with what they use.")
    return data | {"request": asdict(request)}


def _data(walk: Walk, names_private: bool = True) -> Data:
    span, now = walk.reading.span, time.time()
    return {
        "range": {"title": span.title, "base": span.old, "tip": span.new},
        "chosen_by": walk.project.backend if walk.by_model else BUILTIN,
        "stops": [_stop_data(walk, stop) for stop in walk.stops],
        "questions": [question_data(stop.question) for stop in walk.stops if stop.question],
        "concerns": list(map(concern_data, walk.concerns(now))),
        "lessons": [{"id": each.handle, "content": each.content} for each in walk.lessons(now)],
        "not_looked_at": [
            _unseen_data(reason, names, names_private or reason != Unseen.PRIVATE)
            for reason, names in walk.unseen.items()
        ],
        "breaches": list(map(breach_data, walk.shown_breaches(names_private))),
    }


def _stop_data(walk: Walk, stop: Stop) -> Data:
    return {
        "path": stop.path,
        "symbol": stop.symbol,
        "line": stop.line,
        "cell": stop.cell,
        "why": stop.why,
        "hunk": "\n".join(stop.hunk(_HUNK_ROWS)),
        "question": stop.question.handle if stop.question else None,
        "outcome": walk.outcome(stop),
    }


def _unseen_data(reason: Unseen, names: Sequence[str], is_named: bool) -> Data:
    return {"reason": reason, "count": len(names), "names": names if is_named else []}
