"""`mcp`. Its tools run the commands themselves, so every gate and filter is the command line's own."""

from __future__ import annotations

import inspect
import os
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import click

from uptake.cli.framework import Data, Run, command
from uptake.core.errors import UptakeError


class _Call(Run):
    """A command that a tool runs. Its outcome is handed back, and never printed."""

    failure: UptakeError | None
    data: Data

    def __init__(self, name: str) -> None:
        super().__init__(f"mcp {name}", as_json=True)
        self.began = time.perf_counter()

    def report(self, data: Data | None, failure: UptakeError | None) -> None:
        self.data, self.failure = (data or {}) | {"warnings": self.warnings}, failure


@cache
def _command(name: str) -> Callable[..., Data]:
    """Its function, with its defaults. Nothing else is parsed, so no agent's text can pass for an option."""
    from uptake.cli.main import uptake

    found = uptake.get_command(click.Context(uptake), name)
    assert found and found.callback, name
    return partial(
        inspect.unwrap(found.callback), **found.make_context(name, [], resilient_parsing=True).params
    )


def _perform(name: str, /, **options: Any) -> Data:
    call = _Call(name)
    try:
        call.execute(lambda: _command(name)(call, **options))
    except click.ClickException as error:
        raise UptakeError("usage", error.format_message()) from None
    if call.failure:
        raise call.failure
    return call.data


@command("mcp")
@click.option("--project", metavar="DIR", help="Default: the client's workspace, else the current folder.")
def mcp_command(run: Run, project: str | None) -> Data:
    """Serve lessons, context and questions to any MCP client, on stdin and stdout."""
    import multiprocessing

    from uptake.server.mcp_server import Server

    run.as_json = False  # stdout is the protocol's alone
    # Threads make a fork unsafe. A new interpreter must not import the repository's files for Python's own.
    multiprocessing.set_start_method("spawn", force=True)
    os.environ["PYTHONSAFEPATH"] = "1"
    if sys.stdin.isatty():
        click.echo("uptake: Waiting for an MCP client, which should start this command itself.", err=True)
    Server(_perform, project).run()
    return {}
