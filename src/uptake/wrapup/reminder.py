"""Say once, in a later session, that signals are waiting."""

from __future__ import annotations

from uptake.core.plain_text import count
from uptake.store import signals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store


def waiting_signals(store: Store, session: str) -> str | None:
    number = signals.take_unoffered(store, session)
    return (
        f"uptake: {count(number, 'note')} from earlier work may hold a lesson: /uptake:wrap-up --all"
        if number
        else None
    )
