"""Every place to which data can go under the current settings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec

from uptake.core.options import BUILTIN
from uptake.core.repo import LESSONS_FOLDER
from uptake.install.disclosure import what_is_sent
from uptake.project import Project
from uptake.sync import postgres


@dataclass(frozen=True)
class Outlet:
    to: str
    when: str
    what: str


def outlets(project: Project) -> Iterator[Outlet]:
    settings = project.settings
    if project.backend != BUILTIN:
        yield Outlet(
            f"model ({project.backend})", "in the background, and on commands", what_is_sent(project)
        )
    lessons = (
        "Lessons, questions and the output of uptake's commands, which it passes on to its own provider."
    )
    yield Outlet("your agent", "through hooks, slash commands and `uptake mcp`", lessons)
    yield Outlet(
        "your git remote", "when you push", f"What wrap-up wrote to tracked files, and {LESSONS_FOLDER}/."
    )
    if address := postgres.address(project):
        what = (
            "Approved lessons, your own record and personal lessons."
            if settings["sync.personal"]
            else "Approved lessons."
        )
        yield Outlet(f"PostgreSQL at {_without_password(address)}", "on `uptake sync postgres`", what)
    page = os.environ.get("NOTION_PARENT_PAGE_ID") or settings["sync.notion_page"]
    if page or any(os.environ.get(name, "").strip() for name in ("NOTION_TOKEN", "NOTION_API_KEY")):
        where = f"the Notion page {page}" if page else "the Notion page that you name"
        if server := os.environ.get("UPTAKE_NOTION_URL", "").strip():
            where += f", at {_without_password(server)}"
        yield Outlet(where, "on `uptake sync notion`", "Approved lessons, or the note that you give it.")
    if settings["search.semantic"] and find_spec("onnxruntime"):
        hub = os.environ.get("HF_ENDPOINT") or "Hugging Face"
        yield Outlet(
            _without_password(hub),
            "once, at the first search",
            "A request for the embedding model, and none of your text.",
        )
    if command := settings["tests.command"]:
        yield Outlet(f"the command `{command}`", "on `uptake quiz --run-tests`", "A copy of the work tree.")


def _without_password(address: str) -> str:
    address = re.sub(r"(://[^:/]*):(?!\d+/).*@", r"\1@", address)
    return re.sub(r"""(password\s*=\s*)(?:'(?:\\.|[^'])*'|[^\s&]*)""", r"\1…", address)
