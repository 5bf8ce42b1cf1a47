"""`quiz`, also named `verify`."""

from __future__ import annotations

import time
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from uptake.actions import model_offer
from uptake.actions.quiz import start
from uptake.cli.asking import Asker
from uptake.cli.framework import Data, Run, command
from uptake.cli.model_offer import agreed_client, drop_typed_ahead
from uptake.cli.progress import progress_bar, spinner
from uptake.cli.questions import question_data, show_request
from uptake.core.clients import BY_BACKEND
from uptake.core.options import BUILTIN

if TYPE_CHECKING:
    from uptake.questions.quiz import Quiz


@command("quiz")
@click.argument("revision", required=False, metavar="[REV|A..B]")
@click.option(
    "--count", type=click.IntRange(1, 20), default=1, help="How many questions, at most. Default: 1."
)
@click.option("--goal", is_flag=True, help="Ask about what is left of the goal that `coverage` shows.")
@click.option(
    "--unchecked",
    is_flag=True,
    help="Ask about the riskiest code that `coverage` lists as unchecked or changed.",
)
@click.option(
    "--path",
    metavar="PATH[::SYMBOL]",
    help="Like --unchecked, within this folder or file. A symbol is asked about until you understand it.",
)
@click.option(
    "--run-tests",
    is_flag=True,
    help="Plant a fault in a temporary copy, run `tests.command` on it, and ask what happened.",
)
@click.option("--dry-run", is_flag=True, help="Print exactly what a model would be sent, and send nothing.")
@click.option("--session", metavar="ID", help="Open the question in this conversation with an agent.")
def quiz_command(
    run: Run,
    revision: str | None,
    count: int,
    goal: bool,
    unchecked: bool,
    path: str | None,
    run_tests: bool,
    dry_run: bool,
    session: str | None,
) -> Data:
    """Answer a question about uncommitted work, else this branch, else a recent commit.

    \b
    uptake quiz
    uptake quiz HEAD~2                one commit
    uptake quiz main..HEAD --count 3  a branch, before its pull request
    uptake quiz --path src/billing    what an agent wrote there
    """
    if goal and (revision or unchecked or path or run_tests):
        raise click.UsageError("--goal goes with none of REV, --unchecked, --path and --run-tests.")
    if run_tests:
        from uptake.cli.run_tests import quiz_by_tests

        if unchecked or path or session:
            raise click.UsageError("--run-tests goes with none of --unchecked, --path and --session.")
        return quiz_by_tests(run, revision, count, dry_run)

    with progress_bar(run, "Reading the code") as progress:
        quiz = start(run.project, run.now, revision, path, unchecked, session, progress, goal)
    if quiz is None:
        done = "Nothing in your goal is left to ask" if goal else "No agent-written code is unchecked here"
        run.say(f"{done}. `uptake coverage` shows what is known.")
        return {"questions": [], "request": None} if dry_run else {"questions": []}
    if dry_run:
        return _dry_run(run, quiz)
    was_offered = run.interactive and not session and _offer_model(run, quiz)
    asker = Asker(run, session)
    for _ in range(1 if session else count):
        with spinner(run, "Looking for something worth asking"):
            question = quiz.next_question(time.time())
        run.show_warnings()
        if was_offered:
            drop_typed_ahead()
            if quiz.by_rules:  # a client that has just failed is not sent the answer
                model_offer.use(run.project, BUILTIN)
        if question is None or not asker.ask(question):
            break
    if not asker.asked:
        _say_nothing_found(run, quiz)
    return {"questions": list(map(question_data, asker.asked))}


def _offer_model(run: Run, quiz: Quiz) -> bool:
    """False if there is no model to offer, or nothing to send it."""
    if not (clients := model_offer.on_offer(run.project)) or not quiz.has_subjects():
        return False
    if client := agreed_client(run, clients):
        model_offer.use(run.project, client.backend)
        quiz.by_rules = False
    return True


def _dry_run(run: Run, quiz: Quiz) -> Data:
    request = quiz.request()
    if request is None:
        _say_nothing_found(run, quiz)
        return {"questions": [], "request": None}

    show_request(run, request)
    if (client := BY_BACKEND.get(run.project.backend)) and client.adds:
        run.say(f"{client.title} adds {client.adds}, and nothing of yours.", dim=True)
    return {"questions": [], "backend": run.project.backend, "request": asdict(request)}


def _say_nothing_found(run: Run, quiz: Quiz) -> None:
    run.say(f"Nothing in {quiz.looked_at} is worth a new question.")
    if run.project.backend == BUILTIN:
        from uptake.actions.setup import likely_backend

        how = f"uptake init --backend {likely_backend(run.project)}"
        run.paragraph(
            f"The built-in rules ask only what they can be sure of. A model finds more: `{how}`.", dim=True
        )
        if not quiz.scope:
            run.paragraph("`uptake quiz --unchecked` asks plainer questions.", dim=True)
