"""A project that is only being looked at, from the list of all of them."""

from __future__ import annotations

import os
from contextlib import closing
from functools import cached_property
from pathlib import Path

from uptake.project import Project, copying, user_config_folder, user_data_folder
from uptake.store import database, scratch
from uptake.store.database import Store
from uptake.store.lessons import PERSONAL

_WAIT = 0.5  # seconds for a lock. Hooks and the worker hold one for far less


def version_in(home: str | Path) -> int:
    """Fails as opening the store would, if it is locked, too new or no store. It reads none of the tables."""
    with closing(database.connect(os.path.join(home, database.FILE), _WAIT, mirrored=False)) as store:
        return database.version_of(store)


def _open(home: Path) -> Store:
    if version_in(home) < database.VERSION:
        return scratch.copy_of(home)
    return database.connect(str(home / database.FILE), _WAIT)


class Onlooker(Project):
    """It creates and migrates no store, hardly waits for a lock, and starts no worker to call a model."""

    wakes_worker = False

    @cached_property
    def store(self) -> Store:
        return _open(self.home)

    @property
    def personal_store(self) -> Store:
        if not self._personal:
            self._personal.append(_open(self.home_of(PERSONAL)))
        return self._personal[0]

    def keep_copies(self) -> None:
        """What a look writes reaches the copy as it is committed. The rest is for a command there."""

    def join_list(self) -> None:
        """For the project of the current folder, if it is new to the list or has moved."""
        if version_in(self.home) == database.VERSION:
            self._keep_copy(self.store)
        else:
            copying.enlist(self.repo, user_data_folder(), user_config_folder())
