"""Every command, by task, and what can be said of one without importing it."""

from __future__ import annotations

from functools import cache

import click

# Task -> command -> the module under `uptake.cli` that defines it.
TASKS = {
    "Set up": {
        "init": "setup",
        "doctor": "setup",
        "config": "config",
        "mcp": "mcp",
        "completion": "completion",
        "help": "help",
        "uninstall": "setup",
    },
    "Check your understanding": {
        "quiz": "quiz",
        "walk": "walk",
        "answer": "answers",
        "skip": "answers",
        "override": "answers",
        "fix": "concerns",
        "show": "show",
        "review": "review",
        "coverage": "coverage",
        "report": "report",
    },
    "Teach the agent": {
        "remember": "remember",
        "recall": "recall",
        "edit": "remember",
        "confirm": "remember",
        "forget": "remember",
        "restore": "remember",
        "enforce": "enforce",
        "check": "check",
        "curate": "curate",
        "merge": "curate",
        "settle": "curate",
        "close": "remember",
        "extract": "extract",
        "deliveries": "recall",
        "stats": "stats",
        "timeline": "stats",
    },
    "Wrap up a session": {
        "note": "signals",
        "scan": "signals",
        "wrap-up": "wrap_up",
        "approve": "wrap_up",
        "reject": "wrap_up",
        "undo": "wrap_up",
    },
    "Select context": {
        "select": "select",
        "teach": "teach",
        "readme": "readme",
        "ingest-security": "security",
    },
    "Move your record": {"import": "import_", "export": "export", "from-pr": "from_pr", "sync": "sync"},
    "Stay in control": {
        "status": "status",
        "pause": "control",
        "resume": "control",
        "metrics": "metrics",
        "audit": "audit",
        "redact": "control",
        "delete-data": "control",
    },
}
MODULES = {name: module for task in TASKS.values() for name, module in task.items()}
# All that `--help` lists.
DAILY = {
    "init": "Set up this repository, or with --global every one.",
    "quiz": "Answer a question about your latest change. Needs no set-up.",
    "walk": "Understand a branch before its pull request.",
    "fix": "Hand the agent a bug that a question has found.",
    "remember": "Keep a lesson for the agent.",
    "wrap-up": "Turn a session's corrections into lessons and checks.",
    "report": "See what you understand of the agent's code, on one page.",
    "doctor": "Find out why something does not work.",
}


def function_of(name: str) -> str:
    return f"{name.replace('-', '_')}_command"


def summary(name: str) -> str:
    """A command's first sentence, read from its source: importing every command would be slow."""
    docstring = _docstrings(MODULES[name]).get(function_of(name))
    return click.Command(name, help=docstring).get_short_help_str(100)


@cache
def _docstrings(module: str) -> dict[str, str | None]:
    import ast
    from importlib.resources import files

    tree = ast.parse(files("uptake.cli").joinpath(f"{module}.py").read_bytes())
    return {node.name: ast.get_docstring(node) for node in tree.body if isinstance(node, ast.FunctionDef)}
