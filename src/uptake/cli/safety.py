"""The options of the commands that write."""

from __future__ import annotations

import click

plan_option = click.option(
    "--plan-approved", is_flag=True, help="Allow a write, where safety.require_plan is set."
)
force_option = click.option(
    "--force", is_flag=True, help="Replace the file at --output, even if something in it would be lost."
)
