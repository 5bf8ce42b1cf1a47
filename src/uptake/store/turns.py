"""The turns of a conversation: what was asked for, how much was changed, and what the agent must be told."""

from __future__ import annotations

from uptake.core.plain_text import clean, clip
from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store

MAX_PROMPT_CHARS = 1500
MAX_REQUEST_CHARS = 3000  # with what was typed mid-turn
_SHORT_CHARS = 40  # such as "yes, go on": it means little without the request before it
_EARLIER = 3
_FEW_LINES = 8


class StoredTurn(Record):
    id: int
    session: str
    at: float
    request: str
    ended: bool
    looked_at: float
    lines: int
    lines_offered: int
    awaits: str | None
    transcript_bytes: int


def begin(store: Store, session: str, prompt: str, now: float) -> None:
    store.insert("turn", {"session": session, "at": now, "request": _kept(prompt)})


def add_prompt(store: Store, turn: StoredTurn, prompt: str) -> None:
    """One that was typed while the turn ran."""
    update(store, turn.id, request=clip(f"{turn.request}\n{_kept(prompt)}".strip(), MAX_REQUEST_CHARS))


def _kept(prompt: str) -> str:
    if not prompt:
        return ""
    # It is cut between words, and with room to spare, since half of a secret is not known for one.
    head = prompt[: 3 * MAX_PROMPT_CHARS]
    if len(head) < len(prompt):
        head = head.rsplit(maxsplit=1)[0]
    return clip(clean(head), MAX_PROMPT_CHARS)


def update(store: Store, id: int, **fields: object) -> None:
    assignments = ", ".join(f"{name} = ?" for name in fields)
    store.run(f"UPDATE turn SET {assignments} WHERE id = ?", *fields.values(), id)


def find(store: Store, id: int | None) -> StoredTurn | None:
    row = store.row("SELECT * FROM turn WHERE id = ?", id)
    return StoredTurn(**row) if row else None


def latest(store: Store, session: str, until: float = float("inf")) -> StoredTurn | None:
    row = store.row(
        "SELECT * FROM turn WHERE session = ? AND at <= ? ORDER BY at DESC LIMIT 1", session, until
    )
    return StoredTurn(**row) if row else None


def requests(store: Store, turn: StoredTurn) -> list[str]:
    """The turn's request, after any earlier ones that it leans on. Answers to our questions are none."""
    from uptake.store.questions import is_answer

    found = [turn.request] if turn.request else []
    sql = "SELECT request FROM turn WHERE session = ? AND id < ? AND request != '' ORDER BY id DESC LIMIT ?"
    for earlier in store.column(sql, turn.session, turn.id, _EARLIER):
        if found and len(found[0]) >= _SHORT_CHARS:
            break
        if not is_answer(store, turn.session, earlier):
            found.insert(0, earlier)
    return found


def has_outgrown(lines: int, seen: int) -> bool:
    """Whether `seen` lines are only a small part of a turn that has changed `lines`."""
    return lines - seen > max(seen, _FEW_LINES)


def set_recap(store: Store, session: str, attempt: str, now: float) -> None:
    store.insert("recap", {"session": session, "at": now, "attempt": attempt}, "REPLACE")


def take_recap(store: Store, session: str, again: bool) -> str | None:
    """The attempt that the agent has yet to hear of, or with `again`, the one that it heard of last."""
    attempt: str | None = store.value(
        "SELECT attempt FROM recap WHERE session = ? AND (? OR NOT told)", session, again
    )
    if attempt:
        store.run("UPDATE recap SET told = 1 WHERE session = ?", session)
    return attempt
