"""What is installed, what runs, and every place to which data can go."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from uptake.core.clients import CLIENTS
from uptake.core.options import BUILTIN
from uptake.core.repo import LESSONS_FOLDER
from uptake.install import integrity, inventory
from uptake.install.disclosure import what_is_sent
from uptake.install.installer import installer
from uptake.install.plan import new_plan
from uptake.project import Project, guidance, user_data_folder
from uptake.store import mirror
from uptake.sync import postgres


@dataclass(frozen=True)
class Outlet:
    to: str
    when: str
    what: str


@dataclass(frozen=True)
class Hook:
    agent: str
    command: str
    events: list[str]


@dataclass(frozen=True)
class Audit:
    integrity: integrity.Integrity
    hook_imports: dict[str, list[str]]
    dependencies: list[dict[str, str | None]]
    start_up_files: list[str]


@dataclass(frozen=True)
class ProjectAudit:
    hooks: list[Hook]
    edited_prompts: list[str]
    sends: list[Outlet]
    kept_in: dict[str, str]  # what -> its folder


def audit_installation(wheel: Path | None) -> Audit:
    found = integrity.check(wheel)
    return Audit(found, inventory.hook_imports(), inventory.dependencies(), inventory.start_up_files())


def audit_project(project: Project) -> ProjectAudit:
    edited = [name for name in guidance.names() if guidance.edited(project.repo, name)]
    copy = mirror.folder_of(project.repo.home) or os.path.join(user_data_folder(), mirror.FOLDER)
    kept_in = {"record": project.repo.home, "durable_copy": copy, "personal_lessons": user_data_folder()}
    return ProjectAudit(list(installed_hooks(project)), edited, list(_outlets(project)), kept_in)


def installed_hooks(project: Project | None) -> Iterator[Hook]:
    """The project's, and those for every repository."""
    for agent in CLIENTS:
        own = installer(agent).installed_hooks(new_plan(project)) if project else {}
        for_user = installer(agent).user_hooks()
        installed = {event: [*own.get(event, ()), *for_user.get(event, ())] for event in own | for_user}
        for line in dict.fromkeys(each for listed in installed.values() for each in listed):
            yield Hook(agent, line, [event for event, listed in installed.items() if line in listed])


def _outlets(project: Project) -> Iterator[Outlet]:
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
