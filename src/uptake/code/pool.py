"""Processes that parse files on several cores."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Progress = Callable[[int, int], None]  # told how many files are done, and of how many

_SAFE_PATH = "PYTHONSAFEPATH"


class _Worker:
    """The state of a process of the pool."""

    is_busy = is_stopped = False


@contextmanager
def process_pool(most: int = 8) -> Iterator[Executor]:
    """If the block fails or is interrupted, what is queued is dropped and what is running is cut short."""
    import signal
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import active_children

    class Pool(ProcessPoolExecutor):
        def submit(self, task: Callable[..., Any], /, *args: Any, **options: Any) -> Future[Any]:
            return super().submit(_unless_stopped, task, *args, **options)

    # Where a process is not forked, as on macOS and Windows, a new interpreter starts in the repository, and
    # would take a `pickle.py` there for Python's own. Only for now: a project's tests need their own folder.
    before, others = os.environ.get(_SAFE_PATH), set(active_children())
    os.environ[_SAFE_PATH] = "1"
    pool = Pool(min(most, os.cpu_count() or 1), initializer=_start)
    try:
        yield pool
        pool.shutdown()
    except BaseException:
        for worker in set(active_children()) - others:
            if worker.pid and sys.platform != "win32":  # there, the console tells each of them
                os.kill(worker.pid, signal.SIGINT)
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        if before is None:
            os.environ.pop(_SAFE_PATH, None)
        else:
            os.environ[_SAFE_PATH] = before


def _unless_stopped(task: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    try:
        _Worker.is_busy = True
        if _Worker.is_stopped:
            raise KeyboardInterrupt
        return task(*args, **options)
    finally:
        _Worker.is_busy = False


def _stop(*_: object) -> None:
    """Only a task is interrupted: the parent would wait for ever for the rest of a half-sent result."""
    interrupts = _Worker.is_busy and not _Worker.is_stopped
    _Worker.is_stopped = True
    if interrupts:
        raise KeyboardInterrupt


def _start() -> None:
    """End with the parent: if it were killed, we would wait for ever."""
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, _stop)
    Thread(target=watch, daemon=True).start()
