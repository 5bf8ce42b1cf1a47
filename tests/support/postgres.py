"""A real PostgreSQL server of our own, on a socket in a temporary folder."""

import glob
import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from support.isolation import MEMORY
from support.processes import wait_until


def find_programs():
    """The folder of `initdb`, which Debian keeps off PATH."""
    found = [*sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb")), shutil.which("initdb")]
    return next((Path(program).resolve().parent for program in found if program), None)


class Postgres:
    """Use it in a `with`."""

    def __init__(self, programs):
        self.programs = programs
        # Not under the test's own folder: a socket's path must be short, and the server will not run as root.
        parent = MEMORY if os.environ.get("PYTEST_DEBUG_TEMPROOT") == MEMORY else "/tmp"
        self.folder = Path(tempfile.mkdtemp(prefix="uptake-pg-", dir=parent))
        self._user = "nobody" if os.geteuid() == 0 else None

    def __enter__(self):
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=admin", "--encoding=UTF8", "--locale=C")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def _run(self, program, *args):
        argv = [self.programs / program, "-D", self.folder / "data", *args]
        done = subprocess.run(argv, user=self._user, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        options = f"-k {self.folder} -c listen_addresses='' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", options)

    def stop(self):
        """As in a crash."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def url(self, database, role="admin"):
        return f"postgresql://{role}@/{database}?host={self.folder}"

    def connect(self, database, role="admin", autocommit=True):
        return psycopg.connect(self.url(database, role), autocommit=autocommit)

    @contextmanager
    def pooled(self, program, role):
        """PgBouncer in front, with one connection for all transactions. Yields a database's address."""
        database, folder = self.new_database(role), self.folder
        (folder / "roles.txt").write_text(f'"{role}" ""\n')
        (folder / "pool.ini").write_text(
            f"[databases]\n* = host={folder}\n[pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = 6432\n"
            f"auth_type = trust\nauth_file = {folder}/roles.txt\n"
            "pool_mode = transaction\ndefault_pool_size = 1\n"
        )
        with subprocess.Popen([program, "--quiet", folder / "pool.ini"], user=self._user, cwd=folder) as pool:
            try:
                wait_until((folder / ".s.PGSQL.6432").exists, "PgBouncer's socket")
                yield f"{self.url(database, role)}&port=6432"
            finally:
                pool.kill()

    def new_database(self, *roles):
        """Each role may connect, and the first may create a schema."""
        name = f"d{uuid.uuid4().hex}"
        with self.connect("postgres") as admin:
            admin.execute(f"CREATE DATABASE {name}")
            for role in roles:
                if not admin.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [role]).fetchall():
                    admin.execute(f"CREATE ROLE {role} LOGIN")
            admin.execute(f"GRANT CREATE ON DATABASE {name} TO {roles[0]}")
        return name
