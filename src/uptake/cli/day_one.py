"""The end of `init`: say what the repository already has, and offer to bring it in."""

from __future__ import annotations

from collections.abc import Callable

from uptake.actions import history
from uptake.cli import prompts
from uptake.cli.framework import Data, Run
from uptake.cli.history import bring_in, summary_of
from uptake.cli.import_ import offer_import
from uptake.core.errors import UptakeError


def offer_what_is_here(run: Run, importable: list[str]) -> Data:
    found = history.find(run.project, None, run.now)
    if importable:
        run.paragraph(f"\nFound what you already keep: {', '.join(importable)}.", bold=True)
        if not (run.interactive and _went_through(run, lambda: offer_import(run))):
            run.paragraph("`uptake import` brings it in, and `uptake import --dry-run` only counts.")
    if found.unread:
        run.paragraph(f"\nFound {summary_of(found, run.now)}.", bold=True)
        question = "Nothing is sent unless you agree again.\nLook in them for what you had to correct?"
        if not (
            run.interactive
            and prompts.confirm(question, default=True)
            and _went_through(run, lambda: bring_in(run, found))
        ):
            run.paragraph(
                "`uptake scan --history` looks in them for corrections, and asks before it sends any."
            )
    return {"past_sessions": len(found.unread)}


def _went_through(run: Run, step: Callable[[], object]) -> bool:
    """uptake is set up by now, so a failure here is only a warning."""
    try:
        return bool(step())
    except UptakeError as error:
        run.project.warn(str(error))
        run.show_warnings()
        return False
