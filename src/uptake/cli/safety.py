"""The option of each command that writes."""

from __future__ import annotations

import click

from uptake.actions.gates import check_plan as check_plan
from uptake.actions.gates import check_write as check_write

plan_option = click.option(
    "--plan-approved", is_flag=True, help="Allow a write, where safety.require_plan is set."
)
