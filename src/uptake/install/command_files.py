"""The slash commands, from which each client's own files are made."""

from __future__ import annotations

import json
import re
import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from uptake.core import git_refs
from uptake.core.errors import UptakeError

_DONE_BY_HOOK = (
    "This was a command for uptake, a learning tool, which has carried it out and shown the user the "
    'result. It is not about your work: reply only "OK." Do not judge any answer, use a tool or change code.'
)


@dataclass(frozen=True)
class SlashCommand:
    name: str
    description: str
    hint: str = ""
    runs: list[str] = field(default_factory=list)
    may_run: list[str] = field(default_factory=list)
    prompt: str = _DONE_BY_HOOK

    @property
    def summary(self) -> str:
        """For a client that has no place for the hint."""
        return f"{self.description} {self.hint}".strip()

    def arguments(self, typed: str, session: str, root: str) -> list[str]:
        """The arguments of the uptake command to run. No shell ever sees them."""
        found = []
        for part in self.runs:
            if part == "{words}":
                try:
                    found += shlex.split(typed)
                except ValueError:
                    raise UptakeError("usage", "A quotation mark is not closed.") from None
            elif part == "{subject}":
                found += ["--", typed] if _is_revision(typed, root) else ["--task", typed]
            else:
                found.append({"{session}": session, "{text}": typed}.get(part, part))
        return found


def quoted(value: object) -> str:
    """For front matter: JSON is YAML too."""
    return json.dumps(value, ensure_ascii=False)


def front_matter(header: Mapping[str, object]) -> str:
    fields = "".join(f"{name}: {quoted(value)}\n" for name, value in header.items() if value)
    return f"---\n{fields}---\n"


def _is_revision(typed: str, root: str) -> bool:
    """A mistyped revision still looks like one, while a branch or a tag may look like any word."""
    if re.fullmatch(r"[0-9a-f]{7,}|\S*(?:HEAD|\.\.|[~^])\S*", typed):
        return True
    return typed in git_refs.short_names(root)


def load() -> list[SlashCommand]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [SlashCommand(name, **fields) for name, fields in table.items()]
