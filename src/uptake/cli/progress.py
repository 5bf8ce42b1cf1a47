"""Say what long work is, and how far it has come. Without these a command says only that it is working."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from uptake.cli.framework import Run
from uptake.cli.status_line import Task, status_line


@contextmanager
def spinner(run: Run, title: str, at_once: bool = True) -> Iterator[Task]:
    """For a wait of unknown length."""
    task = Task(title)
    with status_line.showing(task, at_once) if run.shows_progress else nullcontext():
        yield task


@contextmanager
def progress_bar(run: Run, title: str, at_once: bool = False) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total). Until that is called, there is a spinner."""
    with spinner(run, title, at_once) as task:

        def report(done: int, total: int) -> None:
            task.done, task.total = done, total

        yield report
