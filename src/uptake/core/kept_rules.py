"""The project's privacy rules, kept beside the local settings so that they hold wherever the back end does.

The project's own file comes and goes with `git clean`, a checkout or a pull. None of those drops a rule.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress

from uptake.core.errors import UptakeError
from uptake.core.files import read_whole, write_whole
from uptake.core.parsing import parse_json
from uptake.core.repo import Repo

FILE = "privacy.json"

Kept = dict[str, str]  # a rule -> the file that has it, or "" once it has gone from there


def read(repo: Repo) -> Kept:
    """Raises ValueError, OSError or UptakeError."""
    data = read_whole(repo.private(FILE))
    kept = {} if data is None else parse_json(data)
    if not isinstance(kept, dict):
        raise ValueError("it is not a JSON object")
    return kept


def update(repo: Repo, found: dict[str, list[str]], removed_by_hand: Callable[[str, str], bool]) -> list[str]:
    """All the rules that hold, given those `found` in each file that could be read."""
    before = read(repo)
    kept: Kept = {}
    for rule, file in before.items():
        if not isinstance(file, str) or file not in found or rule in found[file]:
            kept[rule] = file
        elif not removed_by_hand(rule, file):
            kept[rule] = ""
    for file, rules in found.items():
        kept |= {rule: file for rule in rules if not kept.get(rule)}
    # A command that only reads creates nothing, and a sandbox may make the folder read-only.
    if kept != before and os.path.isdir(repo.home):
        with suppress(OSError, UptakeError):
            _write(repo, kept)
    return list(kept)


def replace(repo: Repo, rules: Sequence[str], file: str) -> None:
    """The person has said what the project's rules are."""
    os.makedirs(repo.home, mode=0o700, exist_ok=True)
    _write(repo, dict.fromkeys(rules, file))


def _write(repo: Repo, kept: Kept) -> None:
    write_whole(repo.private(FILE), json.dumps(kept, indent=1).encode())
