"""`quiz --run-tests`."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from uptake.cli.asking import how_to_answer, take_answer
from uptake.cli.framework import Data, Run, Shortfall
from uptake.cli.questions import question_data, show_question
from uptake.core.plain_text import inert, one_line
from uptake.core.redaction import redact
from uptake.questions.mutation.plan import FaultPlan, plan
from uptake.questions.mutation.trials import RunFailure, command_of, prove
from uptake.store import questions


def quiz_by_tests(run: Run, revision: str | None, count: int, dry_run: bool) -> Data:
    command = redact(command_of(run.project))
    planned = plan(run.project, revision)
    if planned is None:
        where = revision or "your uncommitted work or the latest commits"
        run.say(f"No changed line in {where} has room for a new fault.")
        return {"questions": []}
    if dry_run:
        return _dry_run(run, command, planned, count)
    try:
        with _progress(run) as report:
            proved = prove(run.project, planned, count, report)
    except RunFailure as failure:
        if failure.output and not run.as_json:
            click.echo(inert(failure.output), err=True)
        data: Data = {"questions": [], "output": failure.output}
        raise Shortfall(failure.code, failure.message, failure.hint, data) from None
    run.show_warnings()
    if len(proved) < count:
        run.say(f"Only {len(proved)} of {count} faults could be tried in {planned.title}.\n", dim=True)
    for question in proved:
        run.say(end="\n" * (question is not proved[0]))
        questions.add_showing(run.project.store, question.id, None, False, time.time())
        show_question(run, question)
        if not run.interactive:
            run.say(how_to_answer(run, question, None), dim=True)
        elif not take_answer(run, question):
            break  # the rest wait for the next `quiz`
    return {"questions": [question_data(question) for question in proved]}


def _dry_run(run: Run, command: str, planned: FaultPlan, count: int) -> Data:
    run.say(f"Would run `{command}` in a temporary copy, and first try this in {planned.title}:")
    faults = [
        {"path": f.change.path, "line": f.line, "kind": f.kind, "old": f.old.strip(), "new": f.new.strip()}
        for f in planned.faults[:count]
    ]
    run.table([(f"{f['path']}:{f['line']}", f["kind"], f"{f['old']}  ->  {f['new']}") for f in faults])
    return {"questions": [], "test_command": command, "faults": faults}


@contextmanager
def _progress(run: Run) -> Iterator[Callable[[str], None]]:
    """The current step, on stderr. The tests' own output would give the answer away."""
    if run.as_json:
        yield lambda _: None
    elif not sys.stderr.isatty():
        yield lambda step: click.echo(f"{inert(one_line(step))}…", err=True)
    else:
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = SpinnerColumn(), TextColumn("{task.description}…", markup=False), TimeElapsedColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as display:
            task = display.add_task("Starting")
            yield lambda step: display.update(task, description=inert(one_line(step)))
