"""A real git repository, and uptake's command line run in it."""

import io
import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from filelock import FileLock, Timeout

from support import processes, sample, warm

# Settings under which every good change gets its question.
EAGER = {"questions.per_hour": 100, "questions.min_gap_minutes": 0, "model.calls_per_hour": 60}


def _text(output):
    """As `subprocess` decodes it."""
    return io.TextIOWrapper(io.BytesIO(output), "utf-8", "surrogateescape").read()


class Repository:
    warm_server = None  # a fixture sets it; without one, as in benchmarks, every interpreter is new

    def __init__(self, root, main=None):
        self.root = Path(root).resolve()
        self.main = main or self
        self.private = self.main.root / ".git" / "uptake"

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        repo = cls(root)
        repo.git("init", "-q", "-b", "main", "--template=")
        (repo.root / ".git" / "info").mkdir()
        return repo

    def run(self, *argv, stdin="", cwd="", env=None):
        argv, cwd, env = [*map(str, argv)], self.root / cwd, {**os.environ, **(env or {})}
        if self.warm_server and warm.can_run(argv, env):
            given = stdin.encode("utf-8", "surrogateescape")
            done = self.warm_server.run(argv, given, cwd, env, processes.PATIENCE)
            return subprocess.CompletedProcess(argv, done.returncode, _text(done.stdout), _text(done.stderr))
        return subprocess.run(
            argv,
            input=stdin,
            cwd=cwd,
            env=env,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=processes.PATIENCE,
        )

    def git(self, *args):
        done = self.run("git", *args)
        assert done.returncode == 0, done.stderr
        return done.stdout.rstrip("\n")

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def commit(self, files=None, message="Change"):
        """Write `files`, commit everything, and return the commit's id."""
        for path, content in (files or {}).items():
            self.write(path, content)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def commit_sample(self):
        return self.commit({sample.PATH: sample.SOURCE}, "Add retries")

    def worktree(self, branch="side"):
        """A linked work tree beside this one, on a new branch."""
        root = self.root.with_name(f"{self.main.root.name}-{branch}")
        self.git("worktree", "add", "-q", "-b", branch, root)
        return Repository(root, self.main)

    def uptake(self, *args, **how):
        """The finished process, whatever its exit code. `how` is `stdin`, `cwd` or `env`."""
        return self.run(sys.executable, "-I", "-m", "uptake", *args, **how)

    def json(self, *args, **how):
        """The whole JSON object that a command prints, whether it failed or not."""
        done = self.uptake(*args, "--json", **how)
        assert done.stdout.startswith("{"), done.stdout + done.stderr
        return json.loads(done.stdout)

    def data(self, *args, **how):
        """The `data` of a command that must succeed."""
        result = self.json(*args, **how)
        assert result["status"] == "ok", result["error"]
        return result["data"]

    def init(self, *args):
        return self.data("init", *args)

    def remember(self, *args, **how):
        """The new lesson's handle."""
        return self.data("remember", *args, **how)["lesson"]["id"]

    def recall(self, *args, **how):
        """The handles of the lessons found."""
        return [lesson["id"] for lesson in self.data("recall", *args, **how)["lessons"]]

    def load(self, lessons):
        """Import many lessons, each a dict or only its content."""
        lines = [json.dumps(each if isinstance(each, dict) else {"content": each}) for each in lessons]
        return self.data("import", "-", stdin="\n".join(lines))

    def configure(self, settings):
        """Like `config set` for each key, without starting a process for it."""
        from uptake.project.edit_settings import write_setting

        for key, value in settings.items():
            write_setting(str(self.private / "config.toml"), "local", key, value)

    def rows(self, sql, *values):
        """Query or change the store, for what no command shows or can arrange."""
        with closing(sqlite3.connect(self.private / "record.db", timeout=30, isolation_level=None)) as store:
            store.row_factory = sqlite3.Row
            return [dict(row) for row in store.execute(sql, values)]

    def log(self, kind=None):
        """Entries of the log behind `metrics`."""
        file = self.private / "logs" / "events.jsonl"
        entries = map(json.loads, file.read_text().splitlines() if file.exists() else [])
        return [entry for entry in entries if kind in (None, entry["kind"])]

    def workers(self):
        """Process ids of workers in this test's repositories."""
        found = processes.running(self.main.root.parent)
        return [pid for pid, args in found.items() if " -m uptake.worker " in args]

    def settle(self):
        """Wait until the worker has done what it can with the queue. A crash in the log fails the test."""
        processes.wait_until(self._is_settled, "the worker to finish the queue")
        for entry in self.log():
            assert entry.get("outcome") != "crashed", entry["detail"]

    def _is_settled(self):
        """A worker holds its lock until no job is due and any successor is on its way."""
        if not self.private.is_dir():
            return True
        try:
            # With the lock in hand, our look at the claim cannot keep a worker from starting its successor.
            with FileLock(self.private / "worker.lock", blocking=False):
                return not self._expects_worker()
        except Timeout:
            return False

    def _expects_worker(self):
        """Whether one has been started, and has yet to take its lock."""
        if os.name == "nt":  # no claim is passed on there, so only the queue tells
            return bool(self.rows("SELECT 1 FROM job WHERE due_at <= ?", time.time()))
        from support.holding import is_claimed

        return is_claimed(self)
