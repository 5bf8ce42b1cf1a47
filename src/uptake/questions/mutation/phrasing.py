"""The question about a fault, and its key."""

from __future__ import annotations

from collections.abc import Sequence

from uptake.core.plain_text import count, one_line
from uptake.core.redaction import redact
from uptake.core.times import timestamp
from uptake.questions.mutation.faults import Fault
from uptake.store.proofs import NAMED, Proof, ProofOutcome


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
    return ", ".join(one_line(redact(name))[:150] for name in names[:NAMED]) + more


def question(fault: Fault) -> str:
    return f"If `{fault.old.strip()}` became `{fault.new.strip()}`, would a test fail, and which?"


def key(proof: Proof, now: float) -> str:
    if proof.outcome == ProofOutcome.UNNOTICED:
        said = (
            "No: every test that ran still passed. You have found a gap in the agent's tests, unless the "
            "two lines always do the same, or a test that was skipped or is outside tests.command tells "
            "them apart. Ask the agent for a test that does."
        )
    elif proof.outcome == ProofOutcome.HUNG:
        said = "Yes, in effect: the tests hung, or became so slow that they had to be ended."
    elif proof.failed:
        said = f"Yes: {count(len(proof.failed), 'test')} failed: {listed(proof.failed)}."
    else:
        said = "Yes: the test command failed. Its output names no test in a form that uptake reads."
    return f"{said} (Run on {timestamp(now)[:10]}.)"
