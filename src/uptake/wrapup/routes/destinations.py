"""Where each kind of lesson goes. Only settings and what the project has decide that, never a model."""

from __future__ import annotations

import os
import re
from importlib import import_module
from pathlib import Path
from typing import Any

from uptake.agents.protocols import Config
from uptake.core import git, text_links
from uptake.core.clients import CLIENTS, COMMON_FILE, INSTRUCTION_FILES, LIKELIEST, Client
from uptake.core.errors import UptakeError
from uptake.core.files import read_source
from uptake.project import Project
from uptake.store import state

STORE = "store"  # as a route: no file is written
_FILE_ROUTES = ("routes.behaviour", "routes.personal", "routes.fact", "routes.judgment")
_SET_IT_LOCALLY = "To write there, name that place in your local `routes` settings."
_MOST_LINKS = 10  # in a row
_RUNBOOKS = ("runbook.md", "playbook.md", "operations.md", "runbooks", "playbooks")


def is_off(project: Project, key: str) -> bool:
    return bool(project.settings[key].strip().lower() == STORE)


def configured(project: Project, key: str) -> Path | None:
    value = project.settings[key].strip()
    if not value or is_off(project, key):
        return None
    path = Path(os.path.normpath(os.path.expanduser(value)))
    # A folder of that name in a linked work tree would hide the main checkout's settings.
    if path.parts[:1] == (".uptake",):
        return Path(project.repo.shared(*path.parts[1:]))
    return Path(os.path.normpath(project.root / path))


def writable(project: Project, key: str) -> Path | None:
    """Like `configured`. A setting that can arrive by git pull leads only to Markdown in the work tree."""
    path = configured(project, key)
    if path and project.settings.origins.get(key) == "project":
        is_file = key in _FILE_ROUTES or path.is_file()
        if not _is_ours_to_write(project, path if is_file else path / "any.md"):
            message = f"{key} in .uptake/config.toml leads to {path.resolve()}: no Markdown in the work tree."
            raise UptakeError("bad_destination", message, _SET_IT_LOCALLY)
    return path


def shown(project: Project, path: Path) -> str:
    """From the root if it is inside, so that it holds in every work tree."""
    path = Path(os.path.normpath(path))
    return path.relative_to(project.root).as_posix() if path.is_relative_to(project.root) else str(path)


def cited(project: Project, path: Path) -> str:
    """As a pointer names it."""
    return str(portable(project, shown(project, path)))


def portable(project: Project, value: Any) -> Any:
    """Text, or JSON with text in it, without the paths of this machine's checkouts and home."""
    if isinstance(value, dict):
        return {name: portable(project, each) for name, each in value.items()}
    if isinstance(value, list):
        return [portable(project, each) for each in value]
    if isinstance(value, str):
        places = {str(Path.home()): "~", project.repo.main_root: ".", project.root: "."}
        for folder in sorted(places.keys() - {"/"}, key=len, reverse=True):
            start = rf"(?<![\w.~-]){re.escape(folder)}"
            if places[folder] == ".":
                value = re.sub(rf"{start}/(?=[\w.])", "", value)
            value = re.sub(rf"{start}(?![\w-]|\.\w)", places[folder], value)
    return value


def check_links(project: Project, path: Path) -> None:
    """The person's own symlinks are written through. One from git may lead only to Markdown in the tree."""
    if _is_ours_to_write(project, path):
        return
    for link in _links_on_the_way(path):
        for root in {project.root, project.repo.main_root}:
            if link.is_relative_to(root) and git.tracked(str(link.parent), link.name):
                fault = f"is a symlink in git that leads to {os.path.realpath(path)}"
                raise UptakeError("bad_destination", f"{shown(project, link)} {fault}.", _SET_IT_LOCALLY)


def followed(project: Project, path: Path) -> Path:
    """Through the symlinks that git has checked out as text. They too may lead only into the work tree."""
    for _ in range(_MOST_LINKS):
        if not (found := text_links.first_on_the_way(str(path))):
            return path
        link, path = map(Path, found)
        is_file = path.suffix or path.is_file()
        if not _is_ours_to_write(project, path if is_file else path / "any.md"):
            break
    fault = f"is a symlink in git that leads to {path}"
    raise UptakeError("bad_destination", f"{shown(project, link)} {fault}.", _SET_IT_LOCALLY)


def _is_ours_to_write(project: Project, path: Path) -> bool:
    target = Path(os.path.realpath(path))
    folders = (project.root, os.path.join(project.repo.main_root, ".uptake"))
    return target.suffix.lower() == ".md" and any(
        target.is_relative_to(folder) and ".git" not in map(str.lower, target.relative_to(folder).parts)
        for folder in folders
    )


def _links_on_the_way(path: Path) -> set[Path]:
    """One link may lead through another."""
    links: set[Path] = set()
    paths = [path]
    for each in paths:
        for step in filter(os.path.islink, (each, *each.parents)):
            if (link := Path(os.path.realpath(step.parent), step.name)) not in links:
                links.add(link)
                paths.append(link.parent / link.readlink() / each.relative_to(step))
    return links


def agents(project: Project) -> list[str]:
    return set_up["agents"] if (set_up := state.set_up(project.store)) else [LIKELIEST.name]


def clients(project: Project) -> list[Client]:
    return [CLIENTS[name] for name in agents(project)]


def instruction_file(project: Project) -> Path:
    """The one that the project has. A new CLAUDE.md would switch its AGENTS.md off."""
    if path := writable(project, "routes.behaviour"):
        return path
    root = Path(project.root)
    own = [name for name in clients(project)[0].instruction_files if ".local." not in name]
    names = [*own, COMMON_FILE, *(client.instruction_files[0] for client in CLIENTS.values())]
    name = next((name for name in names if os.path.lexists(root / name)), own[0])
    defers = re.fullmatch(r"\s*(?:#.*\s+)?@(?:\./)?AGENTS\.md\s*", read_source(project.root, name) or "")
    return root / (COMMON_FILE if defers and (root / COMMON_FILE).exists() else name)


def is_instruction_file(project: Project, path: Path) -> bool:
    """Whether a client may load it in every session. Which ones do can change, so hooks check."""
    in_project = (Path(project.root, name) for name in INSTRUCTION_FILES)
    return path in (*in_project, *(Path(client.user_instructions()) for client in CLIENTS.values()))


def rules_folder(project: Project) -> Path | None:
    """None if one of the project's clients would not load such rules."""
    return writable(project, "routes.rules") if all(each.rules_folder for each in clients(project)) else None


def loads_rules_from(project: Project, folder: Path) -> bool:
    return any(folder.is_relative_to(Path(project.root, each.rules_folder)) for each in clients(project))


def companions_folder(project: Project, instructions: Path) -> Path | None:
    if is_off(project, "routes.companions"):
        return None
    if not instructions.is_relative_to(project.root):
        return instructions.parent / "agent-notes"
    folder = writable(project, "routes.companions")
    if folder and not folder.is_relative_to(project.root):
        message = f"{shown(project, instructions)} cannot point to {folder}, which only this machine has."
        raise UptakeError("bad_setting", message, "Set routes.companions to a folder in the work tree.")
    return folder


def personal_file(project: Project) -> Path:
    return writable(project, "routes.personal") or Path(clients(project)[0].user_instructions())


def runbook(project: Project) -> Path | None:
    """The project's operational docs: a file, or a folder of them."""
    places = (path for folder in ("", "docs") for path in sorted(Path(project.root, folder).glob("*")))
    return writable(project, "routes.procedure") or next(
        (path for path in places if path.name.lower() in _RUNBOOKS and path.exists()), None
    )


def skills_folder(project: Project) -> Path:
    own = (Path(each.user_folder(), each.skills_folder) for each in clients(project) if each.skills_folder)
    return writable(project, "routes.skill") or next(own, Path.home() / ".agents" / "skills")


def memory_file(project: Project) -> Path | None:
    client = next((each for each in clients(project) if each.has_memory), None)
    return _config(client).memory_file(project.repo) if client else None


def has_compound_plugin(project: Project) -> bool:
    plugins = (_config(each).plugins(project.repo) for each in CLIENTS.values() if each.has_memory)
    return any(name.startswith("compound-engineering") for names in plugins for name in names)


def _config(client: Client) -> Config:
    return import_module(f"uptake.agents.{client.name}_config")
