"""`quiz --run-tests`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from uptake.actions.quiz import ask_in_turn, plan_tests
from uptake.cli.asking import Asker
from uptake.cli.framework import Data, Run, Shortfall
from uptake.cli.questions import question_data
from uptake.core.plain_text import inert, one_line
from uptake.questions.mutation.plan import FaultPlan
from uptake.questions.mutation.trials import RunFailure, prove


def quiz_by_tests(run: Run, revision: str | None, count: int, dry_run: bool) -> Data:
    tests = plan_tests(run.project, revision)
    if (planned := tests.plan) is None:
        where = revision or "your uncommitted work or the latest commits"
        run.say(f"No changed line in {where} has room for a new fault.")
        return {"questions": []}
    if dry_run:
        return _dry_run(run, tests.command, planned, count)
    try:
        with _progress(run) as report:
            proved = prove(run.project, planned, count, report)
    except RunFailure as failure:
        if failure.output:
            run.aside(failure.output)
        data: Data = {"questions": [], "output": failure.output}
        raise Shortfall(failure.code, failure.message, failure.hint, data) from None
    run.show_warnings()
    if len(proved) < count:
        run.say(f"Only {len(proved)} of {count} faults could be tried in {planned.title}.\n", dim=True)
    ask_in_turn(run.project, proved, Asker(run).ask)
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
    if run.as_json or not sys.stderr.isatty():
        yield lambda step: run.aside(f"{one_line(step)}…")
    else:
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = SpinnerColumn(), TextColumn("{task.description}…", markup=False), TimeElapsedColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as display:
            task = display.add_task("Starting")
            yield lambda step: display.update(task, description=inert(one_line(step)))
