"""Start the worker, fully detached."""

from __future__ import annotations

import os
import sys
import time

from uptake.core.log import LogEntry, log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.core.repo import Repo

LINGER = 5  # seconds that a worker waits for a job which is not due yet


def wake(repo: Repo) -> None:
    """A failure is only logged: the work stays queued, and the caller's reply must still go out."""
    try:
        _start(repo)
    except OSError as error:
        log(
            repo,
            LogEntry(at=time.time(), kind="job", name="worker", outcome="not_started", detail=str(error)),
        )


def _start(repo: Repo) -> None:
    argv = [sys.executable, "-I", "-m", "uptake.worker", repo.root]
    if sys.platform == "win32":
        import subprocess

        # A hidden console, not none: or each git that the worker runs would open a window.
        quiet, flags = subprocess.DEVNULL, subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        subprocess.Popen(argv, stdin=quiet, stdout=quiet, stderr=quiet, cwd=repo.common, creationflags=flags)
        return
    import fcntl

    # The worker inherits this lock as its stdin, so no second one starts while the first is still loading.
    claim = os.open(repo.private("worker.started"), os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # A client waits for any child that holds the hook's output open.
        streams = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
        actions = [(os.POSIX_SPAWN_DUP2, claim, 0), *streams]
        try:
            os.posix_spawn(argv[0], argv, os.environ, file_actions=actions, setsid=True)
        except NotImplementedError:  # some builds have no `setsid`
            os.posix_spawn(argv[0], argv, os.environ, file_actions=actions, setpgroup=0)
    except BlockingIOError:
        pass
    finally:
        os.close(claim)
