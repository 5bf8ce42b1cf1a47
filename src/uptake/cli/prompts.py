"""Click's prompts, with no sign of work drawn over them while the person thinks."""

from __future__ import annotations

import click

from uptake.cli.status_line import status_line

confirm = status_line.paused()(click.confirm)
prompt = status_line.paused()(click.prompt)
edit = status_line.paused()(click.edit)
