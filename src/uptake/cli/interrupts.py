"""Ctrl-C ends a command promptly, wherever it is.

Python acts on a signal only between its own instructions, so not while SQLite runs a statement or waits for
a lock, and it drops an exception that is raised in a callback. So a thread repeats the signal, and ends a
process that does not react. That is safe, because all that uptake writes must survive a kill anyway.
"""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from uptake.cli.status_line import status_line
from uptake.core.errors import CtrlC

_EXIT_CODE = 130
_BEAT = 0.4  # seconds
_MOST_BEATS = 12  # for cleaning up


class _Main:
    reactions = 0  # to the signal. No Event, whose lock the handler could find held by itself


@contextmanager
def ends_on_ctrl_c() -> Iterator[None]:
    is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler  # not under `nohup … &`
    if sys.platform == "win32" or not is_ours or threading.current_thread() is not threading.main_thread():
        yield
        return
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    threading.Thread(target=_watch, args=(reader, threading.get_ident()), daemon=True).start()
    before = signal.set_wakeup_fd(writer)
    signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        signal.set_wakeup_fd(before)
        os.close(writer)
        if CtrlC.was_pressed:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # another would put a traceback on the way out
            raise KeyboardInterrupt  # whatever a library has made of the first
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _interrupt(*_: object) -> None:
    """Once is enough: a second exception would cut short the cleaning up."""
    CtrlC.was_pressed = True
    _Main.reactions += 1
    error = sys.exception()
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    if error is None:
        raise KeyboardInterrupt


def _watch(reader: int, main: int) -> None:
    with open(reader, "rb", buffering=0) as signals:
        while number := signals.read(1):
            if number[0] == signal.SIGINT:
                _insist(main)


def _insist(main: int) -> None:
    seen = 0
    for _ in range(_MOST_BEATS):
        time.sleep(_BEAT)
        if signal.getsignal(signal.SIGINT) is not _interrupt:  # whoever took it over sees to the end
            return
        if _Main.reactions == seen:
            break
        seen = _Main.reactions
        if sys.platform != "win32":  # for the type checker: no thread watches there
            signal.pthread_kill(main, signal.SIGINT)
    with status_line.paused(), suppress(OSError):
        os.write(2, b"\n")  # as click does, after the terminal's ^C
    os._exit(_EXIT_CODE)


def _leave_to_parent() -> None:
    """A signal to a process of the pool is not one to the command."""
    signal.set_wakeup_fd(-1)


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_leave_to_parent)
