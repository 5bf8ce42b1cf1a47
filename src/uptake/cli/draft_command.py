"""`enforce --draft`: draft checks for the rules that are there already, and review them."""

from __future__ import annotations

from uptake.actions.draft_checks import Drafted, draft_checks
from uptake.cli.drafted_checks import offer_data, show_offer
from uptake.cli.framework import Data, Run
from uptake.cli.progress import progress_bar
from uptake.cli.proposals import decide_check
from uptake.core.plain_text import count


def draft(run: Run) -> Data:
    with progress_bar(run, "Drafting checks") as progress:
        done = draft_checks(run.project, run.now, progress)
    run.show_warnings()
    if done.imported:
        run.paragraph(f"The rules of {', '.join(done.imported)} are now lessons, and follow their files.")
    waits = f"{count(len(done.offers), 'check')} to review" if done.offers else "No check is waiting"
    run.say(f"Read {count(done.read, 'rule')}. {waits}." if done.read else f"No new rule. {waits}.")
    if done.read and not done.has_model:
        run.paragraph("With no model, only rules such as “Never run `npm`” get a check.", dim=True)
    listed = [offer_data(run, offer) for offer in done.offers]
    if run.interactive:
        _review(run, done)
    elif done.offers:
        for offer in done.offers:
            run.say()
            show_offer(run, offer)
        run.say("\nuptake approve ID…   uptake reject ID…", dim=True)
    return {"proposals": listed, "read": done.read, "imported": done.imported}


def _review(run: Run, done: Drafted) -> None:
    for number, offer in enumerate(done.offers, 1):
        if not decide_check(run, offer, f"{number}/{len(done.offers)} "):
            return
