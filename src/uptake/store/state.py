"""Small facts that steer uptake: whether it is set up, pauses, and things to tell the person."""

from __future__ import annotations

import json

from uptake.core.plain_text import storable
from uptake.core.times import DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NotRequired, TypedDict

    from uptake.store.database import Store

    class SetUp(TypedDict):
        """What `init` chose. It is kept until `uninstall`."""

        agents: list[str]
        shared: bool
        user_folder: str
        data_folder: str
        git_folder: NotRequired[str]  # 0.1.0 did not note it


SET_UP = "set_up"
_PAUSES = "pauses"  # session id, or "" for the project -> when it ends, or None for never
_ABANDONED = DAY  # a session this silent will not show its own notices


def get(store: Store, key: str, default: Any = None) -> Any:
    value = store.value("SELECT value FROM state WHERE key = ?", key)
    return default if value is None else json.loads(value)


def put(store: Store, key: str, value: object) -> None:
    store.insert("state", {"key": key, "value": json.dumps(value)}, "REPLACE")


def drop(store: Store, key: str) -> None:
    store.run("DELETE FROM state WHERE key = ?", key)


def set_up(store: Store) -> SetUp | None:
    found: SetUp | None = get(store, SET_UP)
    return found


def pauses(store: Store, now: float) -> dict[str, float | None]:
    return {who: until for who, until in get(store, _PAUSES, {}).items() if until is None or until > now}


def is_paused(store: Store, session: str | None, now: float) -> bool:
    return not pauses(store, now).keys().isdisjoint(("", session))


def pause(store: Store, session: str | None, until: float | None, now: float) -> None:
    with store.writing():
        put(store, _PAUSES, pauses(store, now) | {session or "": until})


def resume(store: Store, scopes: list[str] | None, now: float) -> list[str]:
    """Lift the pauses of `scopes`, or all of them. Returns those that were in force."""
    with store.writing():
        current = pauses(store, now)
        lifted = [who for who in current if scopes is None or who in scopes]
        put(store, _PAUSES, {who: until for who, until in current.items() if who not in lifted})
    return lifted


def tell(store: Store, session: str | None, text: str, now: float) -> None:
    """Show `text` at the next boundary of `session`, or of any session."""
    from uptake.core.redaction import redact

    store.insert("notice", {"session": session, "at": now, "text": redact(storable(text))})


def tell_once(store: Store, topic: str, text: str, now: float, about: str = "") -> None:
    """Tell the person, unless the last thing said on `topic` was about the same."""
    if get(store, f"told:{topic}") != (about or text):
        with store.writing():
            put(store, f"told:{topic}", about or text)
            tell(store, None, text, now)


def settle(store: Store, topic: str) -> None:
    """`topic` is over, so it is news if it comes back."""
    if get(store, f"told:{topic}") is not None:
        drop(store, f"told:{topic}")


def take_notices(store: Store, session: str, now: float) -> list[str]:
    rows = store.rows(
        """SELECT notice.id, text FROM notice LEFT JOIN session ON session.id = notice.session
           WHERE notice.session = ? OR session.id IS NULL OR ended_at IS NOT NULL OR seen_at < ?
           ORDER BY notice.id LIMIT 5""",
        session,
        now - _ABANDONED,
    )
    return [row["text"] for row in rows if store.run("DELETE FROM notice WHERE id = ?", row["id"])]
