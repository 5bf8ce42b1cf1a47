"""What came of each check, as `deliveries` and `metrics` show it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from uptake.cli.framework import Run
from uptake.cli.lessons import gist

if TYPE_CHECKING:
    from uptake.lessons.check_outcomes import CheckOutcome


def show_outcomes(run: Run, outcomes: Sequence[CheckOutcome]) -> None:
    if not outcomes:
        return
    run.say("\nChecks", bold=True)
    rows = [(o.lesson.handle, o.stopped, o.overridden, o.corrected, gist(o.lesson, 40)) for o in outcomes]
    run.table([("", "stopped", "went ahead", "you corrected", ""), *rows])
    for each in outcomes:
        if each.advice:
            run.paragraph(f"{each.lesson.handle}: {each.advice}", "  ", fg="yellow")
