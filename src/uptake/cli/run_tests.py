"""`quiz --run-tests`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from uptake.actions.quiz import ProvedQuiz, ask_in_turn, by_tests
from uptake.cli.asking import Asker
from uptake.cli.framework import Data, Run, Shortfall
from uptake.cli.progress import spinner
from uptake.cli.questions import question_data
from uptake.core.plain_text import one_line
from uptake.questions.mutation.trials import RunFailure


def quiz_by_tests(run: Run, revision: str | None, count: int, dry_run: bool) -> Data:
    try:
        with _progress(run) as report:
            quiz = by_tests(run.project, revision, count, dry_run, report)
    except RunFailure as failure:
        if failure.output:
            run.aside(failure.output)
        data: Data = {"questions": [], "output": failure.output}
        raise Shortfall(failure.code, failure.message, failure.hint, data) from None
    if quiz is None:
        where = revision or "your uncommitted work or the latest commits"
        run.say(f"No changed line in {where} has room for a new fault.")
        return {"questions": []}
    if dry_run:
        return _dry_run(run, quiz, count)
    run.show_warnings()
    if (tried := len(quiz.questions)) < count:
        run.say(f"Only {tried} of {count} faults could be tried in {quiz.plan.title}.\n", dim=True)
    ask_in_turn(run.project, quiz.questions, Asker(run).ask)
    return {"questions": list(map(question_data, quiz.questions))}


def _dry_run(run: Run, quiz: ProvedQuiz, count: int) -> Data:
    run.say(f"Would run `{quiz.command}` in a sandboxed copy, and first try this in {quiz.plan.title}:")
    faults = [
        {"path": f.change.path, "line": f.line, "kind": f.kind, "old": f.old.strip(), "new": f.new.strip()}
        for f in quiz.plan.faults[:count]
    ]
    run.table([(f"{f['path']}:{f['line']}", f["kind"], f"{f['old']}  ->  {f['new']}") for f in faults])
    return {"questions": [], "test_command": quiz.command, "faults": faults}


@contextmanager
def _progress(run: Run) -> Iterator[Callable[[str], None]]:
    """The current step, on stderr. The tests' own output would give the answer away."""
    with spinner(run, "Starting") as task:

        def report(step: str) -> None:
            task.title = step
            if not run.shows_progress:
                run.aside(f"{one_line(step)}…")

        yield report
