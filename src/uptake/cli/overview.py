"""What `uptake --help` says of each task and command."""

from __future__ import annotations

import ast
from functools import cache
from importlib.resources import files

import click

EXAMPLES = {
    "Set up": ("uptake init --agent claude", "uptake config set questions.per_hour 2"),
    "Check your understanding": ("uptake walk", "uptake coverage src/"),
    "Teach the agent": ('uptake remember "Use pnpm here, never npm."', 'uptake recall "package manager"'),
    "Wrap up a session": ('uptake note "The cache hid the real error."', "uptake wrap-up"),
    "Select context": ('uptake select --focus "why do retries never stop?"',),
    "Move your record": ("uptake sync git --dry-run",),
    "Stay in control": ("uptake pause --for 2h",),
}


def summary(module: str, function: str) -> str:
    """A command's first sentence, read from its source: importing every command would be slow."""
    return click.Command(function, help=_docstrings(module).get(function)).get_short_help_str(100)


@cache
def _docstrings(module: str) -> dict[str, str | None]:
    tree = ast.parse(files("uptake.cli").joinpath(f"{module}.py").read_bytes())
    return {node.name: ast.get_docstring(node) for node in tree.body if isinstance(node, ast.FunctionDef)}
