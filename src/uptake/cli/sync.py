"""`sync`."""

from __future__ import annotations

import click

from uptake.cli.framework import format_options
from uptake.cli.sync_git import git_command
from uptake.cli.sync_notion import notion_command
from uptake.cli.sync_postgres import postgres_command


@click.group("sync", commands=[git_command, postgres_command, notion_command])
@format_options
def sync_command() -> None:
    """Share lessons through git, PostgreSQL or Notion."""
