"""The one line, on a terminal's stderr, which says that work goes on.

Rich could draw it, but would be imported by the drawing thread, and a pool that forked just then would
inherit the import's locks.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from uptake.core.plain_text import inert, one_line

PATIENCE = 0.5  # seconds of silence before it appears
_FRAME = 0.1  # seconds
_BAR = 24  # columns


@dataclass(eq=False)
class Task:
    title: str
    done: int = 0
    total: int = 0  # while it is 0 there is no bar
    began: float = field(default_factory=time.monotonic)


class _Line:
    def __init__(self) -> None:
        self._tasks: list[Task] = []  # the last is shown
        self._lock = threading.RLock()
        self._width = 0  # of what is on the screen
        self._pauses = 0
        self._is_taken = False  # output has left the cursor inside a line, as a prompt does
        self._silent_since = 0.0

    @contextmanager
    def showing(self, task: Task, at_once: bool = False) -> Iterator[None]:
        """Until the block ends, whenever nothing has been printed for a moment."""
        ended = threading.Event()
        try:
            self._tasks.append(task)
            if len(self._tasks) == 1:
                self._silent_since = time.monotonic()
                threading.Thread(target=self._draw_until, args=(ended,), daemon=True).start()
            if at_once:
                self._silent_since = 0.0
                self._draw()
            yield
        finally:
            with self._lock:
                ended.set()
                self._tasks.remove(task)
                if not self._tasks:
                    self.erase()

    @contextmanager
    def paused(self, ends_line: bool = True) -> Iterator[None]:
        """For whatever else uses the terminal: output, a prompt or another program."""
        try:
            with self._lock:
                self._pauses += 1
                self.erase()
            yield
        finally:
            self._silent_since, self._is_taken = time.monotonic(), not ends_line
            self._pauses -= 1

    def erase(self) -> None:
        with self._lock:
            if self._width:
                self._put("")

    def _draw_until(self, ended: threading.Event) -> None:
        while not ended.wait(_FRAME):
            self._draw()

    def _draw(self) -> None:
        with self._lock:
            now = time.monotonic()
            is_free = not (self._pauses or self._is_taken) and _is_in_foreground()
            if self._tasks and is_free and now - self._silent_since >= PATIENCE:
                task = self._tasks[-1]
                self._put(_text(task, now - max(task.began, self._silent_since)))

    def _put(self, text: str) -> None:
        """Not through `sys.stderr`, whose lock a fork could inherit. The cursor stays at the start."""
        with suppress(OSError):  # the terminal has gone
            text = text[: (os.get_terminal_size(2).columns or 80) - 1]
            covering, self._width = text.ljust(self._width), len(text)
            os.write(2, f"\r{covering}\r".encode(sys.stderr.encoding, "replace"))


def _text(task: Task, seconds: float) -> str:
    is_plain = sys.platform == "win32" or sys.stderr.encoding.lower() != "utf-8"
    frames, full, empty = ("|/-\\", "#", ".") if is_plain else ("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏", "━", "─")
    parts = [frames[int(seconds / _FRAME) % len(frames)], inert(one_line(task.title))]
    done, total = task.done, task.total
    if done < total:  # a full bar would stand still through whatever follows the counted work
        parts += [(full * (_BAR * done // total)).ljust(_BAR, empty), f"{100 * done // total}%"]
    if seconds >= 1:
        parts.append(f"{seconds:.0f}s")
    return " ".join(parts)


def _is_in_foreground() -> bool:
    """A job in the background would draw over the shell's prompt."""
    if sys.platform != "win32":
        with suppress(OSError):  # not the terminal that controls this process
            return os.tcgetpgrp(2) == os.getpgrp()
    return True


status_line = _Line()
