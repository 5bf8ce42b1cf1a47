"""Work through items of which some may never answer, such as folders on a share that has gone away."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_TICK = 0.02  # seconds
_BUSY = 0.0005  # seconds of CPU in a tick, below which every thread was only waiting


def each_unless_stalled(
    work: Callable[[T], R],
    items: Sequence[T],
    patience: float,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[int, R]:
    """The results by position, without those for which nothing has happened in `patience` seconds.

    One thread does it all, and another starts only when the rest are waiting. Whenever the process computes
    the wait begins again, so long work and a busy machine do not pass for a stall. A thread that is given up
    cannot be stopped, and ends with the process.
    """
    queue, results, failures = deque(enumerate(items)), dict[int, R](), list[Exception]()
    waited: dict[int, float] = {}
    ended = threading.Event()

    def drain() -> None:
        while True:
            try:
                number, item = queue.popleft()
            except IndexError:
                break
            waited[number] = 0
            try:
                results[number] = work(item)
            except Exception as error:
                failures.append(error)
                break
        ended.set()

    def is_settled(number: int) -> bool:
        return number in results or waited.get(number, 0) >= patience

    is_stalled = True
    try:
        while not failures and not all(map(is_settled, range(len(items)))):
            if is_stalled and queue:
                threading.Thread(target=drain, daemon=True).start()
            before = _others_cpu()
            is_stalled = not ended.wait(_TICK) and _others_cpu() - before < _BUSY
            ended.clear()
            for number in list(waited):
                waited[number] = waited[number] + _TICK if is_stalled else 0
            progress(len(results), len(items))
    finally:
        queue.clear()
    if failures:
        raise failures[0]
    return dict(results)


def _others_cpu() -> float:
    return time.process_time() - time.thread_time()
