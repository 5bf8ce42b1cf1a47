"""The option of each command that writes."""

from __future__ import annotations

import click

plan_option = click.option(
    "--plan-approved", is_flag=True, help="Allow a write, where safety.require_plan is set."
)
