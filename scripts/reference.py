"""Write the generated parts of docs/commands.md and docs/settings.md. A test fails when they drift."""

import inspect
import json
import textwrap
from pathlib import Path

import click

from uptake.cli.command_list import TASKS
from uptake.cli.main import uptake
from uptake.core.options import OPTIONS

DOCS = Path(__file__).parent.parent / "docs"
MARK = "<!-- The rest of this page is written by scripts/reference.py. -->\n"


def cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def describe(command, name):
    context = click.Context(command)
    if isinstance(command, click.Group):
        return "".join(describe(part, f"{name} {word}") for word, part in command.commands.items())
    usage = " ".join([name, *command.collect_usage_pieces(context)[1:]])
    summary, *examples = inspect.cleandoc(command.help).split("\b\n")
    text = f"\n### `{usage}`\n\n{summary.strip()}\n"
    text += "".join(f"\n```text\n{textwrap.dedent(example).strip()}\n```\n" for example in examples)
    options = [p for p in command.params if p.expose_value and isinstance(p, click.Option)]
    records = [p.get_help_record(context) for p in options]
    rows = [f"| `{cell(flag)}` | {cell(about)} |\n" for flag, about in filter(None, records)]
    return text + ("\n| Option | Meaning |\n|---|---|\n" + "".join(rows) if rows else "")


def commands():
    context = click.Context(uptake)
    return "".join(
        f"\n## {task}\n" + "".join(describe(uptake.get_command(context, name), name) for name in names)
        for task, names in TASKS.items()
    )


def settings():
    rows = []
    for key, option in OPTIONS.items():
        choices = f" One of {', '.join(option.choices)}." if option.choices else ""
        local = " Local or user settings only." if option.local_only else ""
        rows.append(f"| `{key}` | `{json.dumps(option.default)}` | {cell(option.about)}{choices}{local} |\n")
    return "\n## Every setting\n\n| Key | Default | Meaning |\n|---|---|---|\n" + "".join(rows)


def pages():
    parts = {DOCS / "commands.md": commands(), DOCS / "settings.md": settings()}
    return {path: path.read_text("utf-8").partition(MARK)[0] + MARK + part for path, part in parts.items()}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, "utf-8")
