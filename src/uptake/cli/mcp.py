"""`mcp`."""

from __future__ import annotations

import os
import sys

import click

from uptake.cli.framework import Data, Run, command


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
    Server(project).run()
    return {}
