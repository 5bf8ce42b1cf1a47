"""Where each kind of lesson goes. Only settings and what the project has decide that, never a model."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from uptake.agents.instructions import CLAUDE_FILES, OWN_FILE, user_folder
from uptake.core import git
from uptake.core.errors import UptakeError
from uptake.core.files import read_source, read_whole
from uptake.core.parsing import parse_json
from uptake.project import Project
from uptake.store import state

STORE = "store"  # as a route: no file is written
_FILE_ROUTES = ("routes.behaviour", "routes.personal", "routes.fact", "routes.judgment")
_SET_IT_LOCALLY = "To write there, name that place in your local routes settings."
_LONGEST_NAME = 200  # of a project's folder; Claude Code cuts a longer one, and adds a hash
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
    found: list[str] = state.get(project.store, state.SET_UP, {}).get("agents") or ["claude"]
    return found


def claude_folder() -> Path:
    return Path(user_folder("claude"))


def instruction_file(project: Project) -> Path:
    """The one that the project has. A new CLAUDE.md would switch its AGENTS.md off."""
    if path := writable(project, "routes.behaviour"):
        return path
    root, own = Path(project.root), OWN_FILE[agents(project)[0]]
    names = [own, *[".claude/CLAUDE.md"] * (own == "CLAUDE.md"), "AGENTS.md", "CLAUDE.md", "GEMINI.md"]
    name = next((name for name in names if os.path.lexists(root / name)), own)
    defers = re.fullmatch(r"\s*(?:#.*\s+)?@(?:\./)?AGENTS\.md\s*", read_source(project.root, name) or "")
    return root / ("AGENTS.md" if defers and (root / "AGENTS.md").exists() else name)


def is_instruction_file(project: Project, path: Path) -> bool:
    """Whether a client may load it in every session. Which ones do can change, so hooks check."""
    in_project = (Path(project.root, name) for name in (*CLAUDE_FILES, *OWN_FILE.values()))
    return path in (*in_project, *(Path(user_folder(agent), name) for agent, name in OWN_FILE.items()))


def rules_folder(project: Project) -> Path | None:
    return writable(project, "routes.rules") if agents(project) == ["claude"] else None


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
    agent = agents(project)[0]
    return writable(project, "routes.personal") or Path(user_folder(agent), OWN_FILE[agent])


def runbook(project: Project) -> Path | None:
    """The project's operational docs: a file, or a folder of them."""
    places = (path for folder in ("", "docs") for path in sorted(Path(project.root, folder).glob("*")))
    return writable(project, "routes.procedure") or next(
        (path for path in places if path.name.lower() in _RUNBOOKS and path.exists()), None
    )


def skills_folder(project: Project) -> Path:
    default = (
        claude_folder() / "skills" if "claude" in agents(project) else Path.home() / ".agents" / "skills"
    )
    return writable(project, "routes.skill") or default


def memory_file(project: Project) -> Path | None:
    if "claude" not in agents(project):
        return None
    settings = _claude_settings(project)
    if settings.get("autoMemoryEnabled") is False:
        return None
    if isinstance(moved := settings.get("autoMemoryDirectory"), str) and moved:
        return Path(moved).expanduser() / "MEMORY.md"
    # As in JavaScript, a character beyond 16 bits counts twice.
    name = re.sub(r"[^A-Za-z0-9]", lambda c: "-" * (1 + (ord(c[0]) > 0xFFFF)), project.repo.main_root)
    folder = claude_folder() / "projects" / name
    return folder / "memory" / "MEMORY.md" if len(name) <= _LONGEST_NAME else None


def has_compound_plugin(project: Project) -> bool:
    enabled = [
        _json(path).get("enabledPlugins")
        for path in (*_own_settings(project), Path(project.root, ".claude/settings.json"))
    ]
    names = [name for each in enabled if isinstance(each, dict) for name, on in each.items() if on]
    installed = _json(claude_folder() / "plugins" / "installed_plugins.json").get("plugins")
    return any(
        name.startswith("compound-engineering")
        for name in (*names, *(installed if isinstance(installed, dict) else ()))
    )


def _own_settings(project: Project) -> list[Path]:
    """Weakest first. A tracked file is not the person's own, and may not name a path."""
    local = ".claude/settings.local.json"
    return [
        claude_folder() / "settings.json",
        *[Path(project.repo.main_root, local)] * (not git.tracked(project.repo.main_root, local)),
    ]


def _claude_settings(project: Project) -> dict[str, Any]:
    return {key: value for path in _own_settings(project) for key, value in _json(path).items()}


def _json(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, UptakeError):
        if isinstance(found := parse_json(read_whole(path) or b""), dict):
            return found
    return {}
