"""Leave no folder and no process behind, however the command ends."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from uptake.core.process import temporary_folder

_ENDINGS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_PR_SET_CHILD_SUBREAPER = 36


@contextmanager
def scratch_folder() -> Iterator[str]:
    with _handling(_unwind):
        stack = ExitStack()
        try:
            yield os.path.realpath(stack.enter_context(temporary_folder("uptake-tests-")))
        finally:
            with _handling(lambda *_: None):
                stack.close()


def _unwind(number: int, _: object) -> None:
    for each in _ENDINGS:  # a second signal must not cut the cleaning short
        signal.signal(each, signal.SIG_IGN)
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


@contextmanager
def _handling(handler: Callable[[int, object], None]) -> Iterator[None]:
    heard = [number for number in _ENDINGS if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
    before = {number: signal.signal(number, handler) for number in heard}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


@contextmanager
def ending_strays() -> Iterator[None]:
    """End and await the orphans of the block's processes, which Linux can hand to us."""
    if sys.platform != "linux":
        yield
        return
    import ctypes

    prctl, earlier = ctypes.CDLL(None).prctl, _children()
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        while strays := _children() - earlier:
            for pid in strays:
                try:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
                except OSError:  # it runs as another user
                    earlier.add(pid)
        prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def _children() -> set[int]:
    found = set()
    for file in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if int((file / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.add(int(file.name))
    return found
