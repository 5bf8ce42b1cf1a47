"""What the tests did with the fault that a question asks about."""

from __future__ import annotations

from enum import StrEnum

from uptake.core.plain_text import clean, one_line
from uptake.core.record import Record
from uptake.store.database import Store

NAMED = 5  # failed tests in a key
_MAX_NAMES, _MAX_NAME_CHARS = 5000, 300


class ProofOutcome(StrEnum):
    """What the tests did with a fault."""

    CAUGHT = "caught"
    UNNOTICED = "unnoticed"
    HUNG = "hung"


class Proof(Record):
    fault: str
    outcome: str
    failed: list[str]
    passed: list[str]


def add(store: Store, question: str, proof: Proof) -> None:
    names = {"failed": _packed(proof.failed), "passed": _packed(proof.passed)}
    store.insert("proof", {"question": question, "fault": proof.fault, "outcome": proof.outcome, **names})


def _packed(names: list[str]) -> str:
    lines = clean("\n".join(map(one_line, names[:_MAX_NAMES]))).splitlines()
    return "\n".join(line[:_MAX_NAME_CHARS] for line in lines)


def find(store: Store, question: str) -> Proof | None:
    row = store.row("SELECT * FROM proof WHERE question = ?", question)
    if row is None:
        return None
    failed, passed = row["failed"].splitlines(), row["passed"].splitlines()
    return Proof(fault=row["fault"], outcome=row["outcome"], failed=failed, passed=passed)


def faults_asked(store: Store, path: str, symbol: str, digest: str) -> set[str]:
    """Without those whose keys have been retired, since the tests may now do something else."""
    sql = """SELECT fault FROM proof JOIN question ON id = question
             WHERE path = ? AND symbol = ? AND digest = ?
             AND id NOT IN (SELECT question FROM basis_check WHERE ever_held AND NOT holds)"""
    return set(store.column(sql, path, symbol, digest))
