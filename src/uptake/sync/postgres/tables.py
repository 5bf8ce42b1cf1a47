"""The tables on a PostgreSQL server: one that every member shares, and one for each role's own record."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import psycopg
from psycopg import errors, sql

from uptake.core.errors import UptakeError

VERSION = 1
_LOCK = 0x7570_7461  # any number that other programs are unlikely to use
_COLUMNS = """
    n bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    digest text NOT NULL UNIQUE,
    stream text NOT NULL,
    run text NOT NULL,
    author name NOT NULL DEFAULT current_user,
    kind text NOT NULL,
    subject text,
    body text NOT NULL"""
# Members may add lessons, and delete only those that have been purged.
_SCHEMA = f"""
    CREATE SCHEMA IF NOT EXISTS uptake;
    GRANT USAGE, CREATE ON SCHEMA uptake TO PUBLIC;
    CREATE TABLE uptake.about AS SELECT {VERSION} AS version;
    GRANT SELECT ON uptake.about TO PUBLIC;
    CREATE TABLE uptake.shared ({_COLUMNS});
    CREATE INDEX ON uptake.shared (subject);
    GRANT SELECT, INSERT, DELETE ON uptake.shared TO PUBLIC;
    CREATE VIEW uptake.purged AS SELECT subject FROM uptake.shared WHERE kind = 'tombstone';
    GRANT SELECT ON uptake.purged TO PUBLIC;
    ALTER TABLE uptake.shared ENABLE ROW LEVEL SECURITY;
    CREATE POLICY reading ON uptake.shared FOR SELECT USING (true);
    CREATE POLICY adding ON uptake.shared FOR INSERT WITH CHECK (author = current_user);
    CREATE POLICY purging ON uptake.shared FOR DELETE
        USING (kind != 'tombstone' AND subject IN (SELECT subject FROM uptake.purged));"""
# With row security and no policy, not even a default grant or pg_read_all_data opens it to another role.
_OWN_TABLE = f"""
    CREATE TABLE {{0}} ({_COLUMNS});
    CREATE INDEX ON {{0}} (subject);
    ALTER TABLE {{0}} ENABLE ROW LEVEL SECURITY;"""

Connection = psycopg.Connection[Any]


class Row(NamedTuple):
    digest: str
    stream: str  # the repository
    kind: str
    subject: str | None  # the lesson or signal whose purge erases it
    body: str
    erases: bool


class Place(NamedTuple):
    n: int
    digest: str
    subject: str | None


class Fetched(NamedTuple):
    n: int
    digest: str
    subject: str | None
    stream: str
    kind: str
    is_mine: bool  # this role sent it
    body: str | None  # None for one that this run has sent


class Table:
    def __init__(self, connection: Connection, name: str) -> None:
        self.connection, self.name = connection, name

    def _run(self, query: str, *values: object) -> psycopg.Cursor[Any]:
        return self.connection.execute(sql.SQL(query).format(sql.Identifier("uptake", self.name)), values)

    def settled(self) -> int | None:
        """A number up to which every row has committed or never will. None if a writer is taking too long.

        Rows are numbered as they are written, but may commit in another order. The lock waits for them.
        """
        try:
            with self.connection.transaction():
                self.connection.execute("SET LOCAL lock_timeout = '3s'")
                self._run("LOCK TABLE {} IN SHARE MODE")
                return int(self._run("SELECT coalesce(max(n), 0) FROM {}").fetchall()[0][0])
        except errors.LockNotAvailable:
            return None

    def has(self, place: Place) -> bool:
        """Whether the row is still there, or was erased by a later one."""
        query = "SELECT 1 FROM {} WHERE (n = %s AND digest = %s) OR (subject = %s AND n > %s) LIMIT 1"
        return bool(self._run(query, *place, place.n).fetchall())

    def after(self, n: int, until: int | None, stream: str | None, run: str, limit: int) -> list[Fetched]:
        """Of one stream, or of all."""
        query = """SELECT n, digest, subject, stream, kind, author = current_user,
                     CASE WHEN run != %s THEN body END FROM {}
                   WHERE n > %s AND n <= %s AND stream = coalesce(%s, stream) ORDER BY n LIMIT %s"""
        rows = self._run(query, run, n, 2**62 if until is None else until, stream, limit).fetchall()
        return [Fetched(*row) for row in rows]

    def is_foreign(self, subject: str, stream: str) -> bool:
        """Whether other repositories have sent something about it, and this one has not."""
        query = "SELECT NOT bool_or(stream = %s) FROM {} WHERE subject = %s"
        return bool(self._run(query, stream, subject).fetchall()[0][0])

    def bodies(self, kind: str, subjects: Sequence[str], stream: str) -> list[tuple[str, str]]:
        """The subject and body of each such row."""
        query = "SELECT subject, body FROM {} WHERE kind = %s AND subject = ANY(%s) AND stream = %s"
        return self._run(query, kind, list(subjects), stream).fetchall() if subjects else []

    def add(self, rows: Sequence[Row], run: str) -> list[Place]:
        """Those that were new."""
        if not rows:
            return []
        with self.connection.transaction():
            # Two members may send the same rows in another order, and would then wait for each other.
            self.connection.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [_LOCK, self.name])
            added = self._run(
                """INSERT INTO {} (run, digest, stream, kind, subject, body)
                   SELECT %s, digest, stream, kind, subject, body
                   FROM unnest(%b::text[], %b::text[], %b::text[], %b::text[], %b::text[]) WITH ORDINALITY
                     AS given (digest, stream, kind, subject, body, place)
                   ORDER BY place ON CONFLICT DO NOTHING RETURNING n, digest, subject""",
                run,
                *map(list, zip(*(row[:5] for row in rows), strict=True)),
            ).fetchall()
            for row in rows:
                if row.erases:
                    query = "DELETE FROM {} WHERE subject = %s AND digest != %s AND kind != 'tombstone'"
                    self._run(query, row.subject, row.digest)
        return [Place(*row) for row in added]


def open_tables(connection: Connection, personal: bool) -> tuple[Table, Table | None]:
    """The shared table and, if wanted, this role's own. They are made if need be."""
    role = connection.execute("SELECT current_user").fetchall()[0][0]
    own = f"personal_{hashlib.sha256(role.encode()).hexdigest()[:24]}"
    wanted = {"about": sql.SQL(_SCHEMA).format()}
    if personal:
        wanted[own] = sql.SQL(_OWN_TABLE).format(sql.Identifier("uptake", own))
    for name, statements in wanted.items():
        if not _owner(connection, name):
            with connection.transaction():
                connection.execute("SELECT pg_advisory_xact_lock(%s, 0)", [_LOCK])
                if not _owner(connection, name):
                    connection.execute(statements)
    if connection.execute("SELECT max(version) FROM uptake.about").fetchall()[0][0] > VERSION:
        raise UptakeError(
            "server_too_new", "The server's tables were made by a newer uptake.", "Upgrade uptake."
        )
    if personal and (owner := _owner(connection, own)) != role:
        message = f"uptake.{own} should be yours alone, but belongs to the role {owner}."
        raise UptakeError("not_private", message, "Nothing was sent. Have an administrator drop that table.")
    return Table(connection, "shared"), Table(connection, own) if personal else None


def _owner(connection: Connection, table: str) -> str | None:
    query = "SELECT tableowner FROM pg_tables WHERE schemaname = 'uptake' AND tablename = %s"
    return next((str(row[0]) for row in connection.execute(query, [table])), None)
