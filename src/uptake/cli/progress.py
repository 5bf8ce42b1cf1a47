"""A progress bar for work that turns out to be long, and a spinner for a wait."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from uptake.cli.framework import Run

_PATIENCE = 0.5  # seconds before it appears


@contextmanager
def progress_bar(run: Run, title: str, at_once: bool = False) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total). The bar is drawn on stderr, if that is a terminal."""
    began = time.monotonic()
    updates: list[Callable[[int, int], None]] = []
    with ExitStack() as stack:

        def report(done: int, total: int) -> None:
            if (
                not updates
                and sys.stderr.isatty()
                and not run.as_json
                and (at_once or time.monotonic() - began > _PATIENCE)
            ):
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                task = bar.add_task(title)
                updates.append(lambda done, total: bar.update(task, completed=done, total=total))
            for update in updates:
                update(done, total)

        yield report


def spinner(run: Run, title: str) -> AbstractContextManager[object]:
    if not run.interactive:
        return nullcontext()
    from rich.console import Console

    return Console().status(title)
