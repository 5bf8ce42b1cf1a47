"""Sync with a PostgreSQL server. Only the command does this: no hook or worker touches the network."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from uptake.core.errors import UptakeError, missing_extra
from uptake.core.ids import new_id
from uptake.core.redaction import redact
from uptake.project import Project
from uptake.project.identity import identity, is_shallow
from uptake.store import lessons, lifecycle
from uptake.store.lessons import PERSONAL, PROJECT
from uptake.sync.merge_records import RecordMerger

if TYPE_CHECKING:
    from uptake.sync.postgres.streams import SyncTally
    from uptake.sync.postgres.tables import Connection

VARIABLE = "UPTAKE_POSTGRES_URL"
_PAUSES = (0.5, 2, 5)  # seconds before each new try at a connection that was lost
_DEFAULTS: dict[str, str | int | None] = {
    "connect_timeout": 10,
    "application_name": "uptake",
    "client_encoding": "UTF8",
}
_GRANTS = "The first run needs a role with CREATE on the database. After that, ask the schema's owner."
_RESUME = "Run it again: it goes on from where it stopped."


def address(project: Project) -> str:
    return os.environ.get(VARIABLE, "").strip() or str(project.settings["sync.postgres_url"]).strip()


def sync(project: Project, now: float, progress: Callable[[int, int], None]) -> SyncTally:
    try:
        import psycopg
    except ImportError:
        raise missing_extra("postgres", "Sync with PostgreSQL") from None
    from uptake.sync.postgres.streams import SyncTally

    try:
        given = psycopg.conninfo.conninfo_to_dict(address(project))
    except psycopg.Error:  # its message would quote the password
        message = "The PostgreSQL address cannot be read."
        raise UptakeError("bad_address", message, "Write it like postgresql://ROLE@HOST/DATABASE.") from None
    conninfo = psycopg.conninfo.make_conninfo("", **_DEFAULTS | given)
    tally, pauses, connected = SyncTally(progress=progress), iter(_PAUSES), False
    with _alone(project, PROJECT):
        while True:
            try:
                # Nothing is prepared: behind a pool, each transaction may get another connection.
                with psycopg.connect(conninfo, autocommit=True, prepare_threshold=None) as connection:
                    connected = True
                    _exchange(project, connection, tally, now)
                return tally
            except psycopg.Error as error:
                if connected and isinstance(error, psycopg.OperationalError) and (pause := next(pauses, 0)):
                    time.sleep(pause)
                    continue
                cause = redact(str(error).strip().partition("\n")[0]).rstrip(".")
                if isinstance(error, psycopg.errors.InsufficientPrivilege):
                    hint = _GRANTS
                else:
                    hint = _RESUME if connected else "Check the address, and that the server is running."
                raise UptakeError("sync_failed", f"PostgreSQL: {cause}.", hint) from None


def _alone(project: Project, scope: str) -> AbstractContextManager[None]:
    project.store_for(scope)  # opening it makes its folder
    return lifecycle.locked(project.home_of(scope) / "sync.lock")


def _exchange(project: Project, connection: Connection, tally: SyncTally, now: float) -> None:
    from uptake.sync.postgres.streams import Stream
    from uptake.sync.postgres.tables import open_tables

    settings, run = project.settings, new_id(now)
    shared, own = open_tables(connection, settings["sync.personal"])
    others = settings["sync.other_repositories"]
    stream = Stream(
        RecordMerger(project, PROJECT, now), _repository(project), shared, own, others, run, tally
    )
    stream.sync()
    if lessons.contested(project.store):
        from uptake.sync.git.resolved_conflicts import settle_as_git_did

        if settle_as_git_did(project, now):
            stream.sync()
    if own:
        with _alone(project, PERSONAL):
            Stream(RecordMerger(project, PERSONAL, now), "", None, own, False, run, tally).sync()


def _repository(project: Project) -> str:
    if name := identity(project):
        return name
    if is_shallow(project):
        message = "A shallow clone does not show which repository this is."
        raise UptakeError(
            "shallow", message, "Run `git fetch --unshallow`, or set sync.repository in every clone."
        )
    message = "A repository is known by its first commit, and this one has none."
    raise UptakeError("no_commit", message, "Commit something, or set sync.repository in every clone.")
