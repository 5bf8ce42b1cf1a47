"""One event, with everything needed to handle it."""

from __future__ import annotations

import os
import sqlite3
from functools import cached_property

from uptake.agents.event import Event, Reply
from uptake.core.errors import UptakeError
from uptake.core.record import Record
from uptake.store import database, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from uptake.core.repo import Repo
    from uptake.core.settings import Settings
    from uptake.store.database import Store

    T = TypeVar("T")

_PERSONAL_WAIT = 0.1


class Turn(Record):
    repo: Repo
    store: Store
    settings: Settings
    event: Event
    reply: Reply
    provider: str
    now: float
    live: bool = True  # False when replayed from the inbox: nobody is waiting for the reply
    is_mid_turn: bool = False  # a prompt that was typed while the agent was working

    @property
    def session(self) -> str:
        return self.event.session

    @property
    def paused(self) -> bool:
        return state.is_paused(self.store, self.session, self.now)

    @property
    def context(self) -> str:
        """What the agent remembers: a new one after each compaction, and for each subagent."""
        from uptake.store import sessions

        if self.event.subagent:
            return f"agent {self.event.subagent}"
        return str(len(sessions.compactions(self.store, self.session)))

    @cached_property
    def stores(self) -> list[Store]:
        """The stores with active lessons: the project's, and the user's if it can be read at once."""
        found = [self.store] if self.store.has_lessons() else []
        if not (set_up := state.set_up(self.store)):  # an event may be replayed after `uninstall`
            return found
        try:
            personal = database.connect(os.path.join(set_up["data_folder"], database.FILE), _PERSONAL_WAIT)
            readable = database.version_of(personal) == database.VERSION
            return [*found, personal] if readable and personal.has_lessons() else found
        except (OSError, sqlite3.Error, UptakeError):  # the worker tells the person
            return found

    def search_stores(self, look: Callable[[], T]) -> T:
        """A personal store that turns out damaged or locked must not pass for the project's."""
        try:
            return look()
        except sqlite3.Error:
            if all(store is self.store for store in self.stores):
                raise
            self.stores = [store for store in self.stores if store is self.store]
            return look()

    @property
    def someone_there(self) -> bool:
        return bool(self.event.attended or self.settings["questions.unattended"])

    @property
    def may_ask(self) -> bool:
        return self.someone_there and not self.event.subagent and not self.paused
