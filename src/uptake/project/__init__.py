"""A repository with its store and settings: what every command and job works on."""

from __future__ import annotations

import os
import sqlite3
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from types import TracebackType
from typing import Self

from uptake.core.errors import CtrlC, UptakeError
from uptake.core.options import BUILTIN
from uptake.core.repo import Repo, require_repo
from uptake.core.settings import Settings, load_settings, settings_files
from uptake.project import copying
from uptake.store import checks, database, durable_copy, lifecycle, mirror, state
from uptake.store.database import Store
from uptake.store.durable_copy import TOLD
from uptake.store.lessons import PERSONAL, PROJECT

_QUICK_TO_CHECK = 2_000_000  # bytes of a store


def user_config_folder() -> str:
    from platformdirs import user_config_dir

    return user_config_dir("uptake", appauthor=False)


def user_data_folder() -> str:
    from platformdirs import user_data_dir

    return user_data_dir("uptake", appauthor=False)


def _keep_marker(store: Store) -> None:
    with suppress(OSError, sqlite3.Error):  # an action that needs to write will say so itself
        checks.keep_marker(store)


def index_folder(project: Project | None) -> Path:
    """For what is derived from the code: with the record, or in the user's cache if none can be written."""
    if project:
        folder = Path(project.repo.private("index"))
        if os.access(folder if folder.exists() else folder.parent, os.W_OK):
            return folder
    from platformdirs import user_cache_dir

    return Path(user_cache_dir("uptake", appauthor=False), "index")


class Project:
    """Use it in a `with`, which closes the store and explains the store's failures."""

    wakes_worker = True  # for work that can also wait for the next hook

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.home = Path(repo.home)
        self.in_background = False  # nobody reads `warnings`
        self._throwaway: TemporaryDirectory[str] | None = None
        self.warnings: list[str] = []  # ways in which the current command fell short
        self.personal_trouble: str | None = None  # why `stores` last left out the user's store
        self._opened: os.stat_result | None = None
        self._personal: list[Store] = []  # a list, so that every work tree's view shares it

    @classmethod
    def at(cls, folder: str | os.PathLike[str] = ".") -> Self:
        return cls(require_repo(os.fspath(folder)))

    def only_read(self) -> None:
        """From now on, a repository that has no store gets an empty one that goes when the `with` ends."""
        if not database.was_created(self.home):
            self._throwaway = TemporaryDirectory(prefix="uptake-")
            self.home = Path(self._throwaway.name)

    @property
    def root(self) -> str:
        return self.repo.root

    @cached_property
    def store(self) -> Store:
        store = lifecycle.open_store(self.home)
        self._opened = (self.home / database.FILE).stat()
        _keep_marker(store)
        if not self._throwaway and not mirror.folder_of(self.home):
            self._keep_copy(store)
        return store

    @property
    def personal_store(self) -> Store:
        """The user's lessons for every project."""
        if not self._personal:
            home = self.home_of(PERSONAL)
            try:
                self._personal.append(lifecycle.open_store(home))
                # Damage that showed only in mid-search would take the project's lessons down with it.
                if (home / database.FILE).stat().st_size < _QUICK_TO_CHECK:
                    lifecycle.check(self._personal[0])
                _keep_marker(self._personal[0])
                if not mirror.folder_of(home):
                    self._keep_copy(self._personal[0])
            except sqlite3.Error as error:
                self._close_personal()
                raise lifecycle.explain(error, home) from error
        return self._personal[0]

    def home_of(self, scope: str) -> Path:
        return Path(user_data_folder()) if scope == PERSONAL else self.home

    def store_for(self, scope: str) -> Store:
        """The store that holds the lessons of this scope."""
        if scope not in (PROJECT, PERSONAL):
            raise UptakeError("bad_scope", f"{scope!r} is not a scope.", f"Use {PROJECT} or {PERSONAL}.")
        return self.personal_store if scope == PERSONAL else self.store

    @property
    def stores(self) -> list[Store]:
        """The project's store, then the user's if there is one."""
        self.personal_trouble = None
        if self.has_personal_store:
            try:
                personal = self.personal_store
            except UptakeError as error:
                self.personal_trouble = f"Your personal lessons are left out. {error}"
                self.warn(self.personal_trouble)
            else:
                return [self.store, personal]
        return [self.store]

    @cached_property
    def settings_files(self) -> dict[str, str]:
        return settings_files(self.repo, user_config_folder())

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.settings_files, self.repo)

    @property
    def has_store(self) -> bool:
        """False too if the store that we hold was deleted or replaced meanwhile."""
        if self._throwaway:
            return False
        try:
            current = (self.home / database.FILE).stat()
        except FileNotFoundError:
            return False
        return self._opened is None or os.path.samestat(self._opened, current)

    @property
    def has_personal_store(self) -> bool:
        return database.was_created(self.home_of(PERSONAL))

    @property
    def is_set_up(self) -> bool:
        return self.has_store and bool(state.set_up(self.store))

    @property
    def backend(self) -> str:
        """The back end in force. A default in the user's settings sends nothing before `init`."""
        inherited = self.settings.origins.get("model.backend") == "user"
        return BUILTIN if inherited and not self.is_set_up else str(self.settings["model.backend"])

    @property
    def name(self) -> str:
        return self.settings["project.name"] or os.path.basename(self.repo.main_root)

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def reload_settings(self) -> None:
        self.__dict__.pop("settings_files", None)
        self.__dict__.pop("settings", None)

    def in_worktree(self, root: str) -> Project:
        """The same store, seen from another work tree with settings read afresh."""
        other = Project(Repo(root=root, common=self.repo.common))
        other.store, other._personal = self.store, self._personal
        other.home, other._throwaway = self.home, self._throwaway
        return other

    def back_up(self, now: float) -> None:
        """Refresh the backup of each store that this project has written to."""
        opened = {PROJECT: "store" in self.__dict__ and self.has_store, PERSONAL: bool(self._personal)}
        for scope in (scope for scope in opened if opened[scope] and self.store_for(scope).total_changes):
            try:
                durable_copy.check_daily(self.store_for(scope), now)
                lifecycle.back_up_if_due(self.store_for(scope), self.home_of(scope), now)
            except (OSError, sqlite3.Error) as error:
                self.warn(f"Your record could not be backed up: {error}. Run `uptake doctor`.")

    def keep_copies(self) -> None:
        """Bring the durable copy of each open store up to date, with the local settings."""
        if self.has_store and ("store" in self.__dict__ or mirror.folder_of(self.home)):
            # An action that needs a damaged store has said so itself.
            with suppress(sqlite3.Error, UnicodeError, UptakeError):
                self._keep_copy(self.store)
        for store in self._personal:
            with suppress(sqlite3.Error):
                self._keep_copy(store)

    def _keep_copy(self, store: Store) -> None:
        """A failure is told once, and fails nothing: the record itself is stored."""
        home = Path(store.home)
        _keep_marker(store)
        try:
            folder = copying.catch_up(store, user_data_folder())
            if home == self.home:
                copying.note_clone(self.repo, folder, user_config_folder())
            if state.get(store, TOLD):
                state.drop(store, TOLD)
        except (OSError, sqlite3.OperationalError) as error:
            if database.is_busy(error):
                return
            mirror.note_lag(store.home)
            with suppress(sqlite3.OperationalError):
                if not state.get(store, TOLD):
                    self._tell(store, copying.trouble_with(error, home, user_data_folder()))
                    state.put(store, TOLD, True)

    def _tell(self, store: Store, text: str) -> None:
        if self.in_background:
            state.tell(self.__dict__.get("store", store), None, text, time.time())
        else:
            self.warn(text)

    def close(self) -> None:
        if store := self.__dict__.pop("store", None):
            store.close()
        self._close_personal()
        self._opened = None

    def _close_personal(self) -> None:
        while self._personal:
            self._personal.pop().close()

    def _home_at_fault(self) -> Path:
        """SQLite's errors do not say which file they are about."""
        try:
            for store in self._personal:
                lifecycle.check(store)
        except sqlite3.Error:
            return self.home_of(PERSONAL)
        return self.home

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if isinstance(error, sqlite3.Error) and database.is_failure(error):
                raise lifecycle.explain(error, self._home_at_fault()) from error
            if not CtrlC.was_pressed:  # a copy may take seconds, and the next command makes it
                self.keep_copies()
        finally:
            self.close()
            if self._throwaway:
                self._throwaway.cleanup()
