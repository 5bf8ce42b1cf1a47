"""Processes and folders that end with a block, even if uptake is killed inside it."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

# A watcher's input closes however this process dies, SIGKILL included.
_END_GROUP = 'read -r group && { read -r _; kill -s KILL -- "-$group"; }'
# The pause lets what runs in the folder be ended first.
_REMOVE_FOLDER = 'read -r _; sleep 1; chmod -R u+rwX "$1"*; rm -rf -- "$1"*'


@contextmanager
def own_group(command: str | Sequence[str], **how: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Start a process. It and all its children are ended when the block ends, or we are killed."""
    if sys.platform == "win32":
        process = subprocess.Popen(command, **how)
        try:
            yield process
        finally:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
            process.wait()
        return
    with _watcher(_END_GROUP) as pipe:
        # The child gives its own id, since we may be killed before we learn it.
        process = subprocess.Popen(
            command, start_new_session=True, preexec_fn=lambda: os.write(pipe, b"%d\n" % os.getpid()), **how
        )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@contextmanager
def temporary_folder(prefix: str = "uptake-", parent: str | None = None) -> Iterator[str]:
    """A folder that is removed when the block ends, or we are killed."""
    # The watcher comes first, so it is given the start of a name that no other folder has.
    prefix += f"{os.urandom(8).hex()}-"
    parent = parent or tempfile.gettempdir()
    with ExitStack() as stack:
        if sys.platform != "win32":
            stack.enter_context(_watcher(_REMOVE_FOLDER, os.path.join(parent, prefix)))
        yield stack.enter_context(
            tempfile.TemporaryDirectory(prefix=prefix, dir=parent, ignore_cleanup_errors=True)
        )


@contextmanager
def _watcher(script: str, *args: str) -> Iterator[int]:
    """A shell that outlives us only if we die inside the block. Yields the pipe that it reads."""
    with subprocess.Popen(
        ["/bin/sh", "-c", script, "uptake-watcher", *args],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watcher:
        try:
            assert watcher.stdin
            yield watcher.stdin.fileno()
        finally:
            watcher.kill()
