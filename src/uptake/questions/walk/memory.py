"""The latest walks, so that none is paid for twice; and how far each conversation has come in its own."""

from __future__ import annotations

import msgspec

from uptake.core.times import DAY
from uptake.store import state
from uptake.store.database import Store

_CHOSEN, _PICKED, _PROGRESS = "walk:chosen", "walk:picked", "walk:progress"
_KEPT = 10

Place = tuple[str, str]  # a path and a symbol


class KeptStop(msgspec.Struct):
    place: Place
    why: str  # the model's, if it gave one
    question: str | None  # its id


class Choice(msgspec.Struct):
    count: int  # how many were asked for
    stops: list[KeptStop]  # the most important first
    seen: list[Place] | None = None  # what the model was shown. None with no model
    warning: str = ""


class Progress(msgspec.Struct):
    at: float
    typed: str | None
    branch: str
    choice: Choice  # its stops in reading order
    passed: list[Place] = []

    def is_for(self, typed: str | None, count: int | None) -> bool:
        """Whether those words go on with this walk, and do not start another."""
        return typed in (None, self.typed) and count in (None, self.choice.count)


def chosen(store: Store, digest: str) -> Choice | None:
    return msgspec.convert(state.get(store, _CHOSEN, {}).get(digest), Choice | None)


def keep_chosen(store: Store, digest: str, choice: Choice) -> None:
    _keep(store, _CHOSEN, digest, choice)


def picked(store: Store, digest: str) -> list[Place]:
    return msgspec.convert(state.get(store, _PICKED, {}).get(digest, []), list[Place])


def keep_picked(store: Store, digest: str, places: list[Place]) -> None:
    """The second call may fail."""
    _keep(store, _PICKED, digest, places)


def progress(store: Store, session: str, now: float) -> Progress | None:
    found: Progress | None = msgspec.convert(state.get(store, _PROGRESS, {}).get(session), Progress | None)
    return found if found and found.at > now - DAY else None


def keep_progress(store: Store, session: str, reached: Progress | None) -> None:
    _keep(store, _PROGRESS, session, reached)


def _keep(store: Store, key: str, name: str, value: object) -> None:
    with store.writing():
        others = [item for item in state.get(store, key, {}).items() if item[0] != name]
        state.put(store, key, dict([*others, (name, msgspec.to_builtins(value))][-_KEPT:]))
