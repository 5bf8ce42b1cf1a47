"""Set uptake up in a repository, and take it down again."""

from __future__ import annotations

import json
import os
import shutil
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol

from uptake.agents import AGENTS
from uptake.core import git
from uptake.core.errors import UptakeError
from uptake.core.files import read_whole
from uptake.core.options import BUILTIN
from uptake.core.plain_text import storable
from uptake.core.repo import LESSONS_FOLDER, SHARED_FOLDER, Repo
from uptake.core.settings import FILE
from uptake.install import plugin_note
from uptake.install.exclusions import exclude
from uptake.install.plan import InstallPlan
from uptake.project import Project, guidance, user_config_folder, user_data_folder
from uptake.project.edit_settings import write_setting
from uptake.store import jobs, state
from uptake.store.jobs import JobKind

_CONFIG = """\
# uptake's settings for this project. `uptake config list` explains them all.

[project]
name = {name}

[questions]
# per_hour = 1
# min_gap_minutes = 20
"""


class Installer(Protocol):
    """One client's side of set-up: a module of this package, named after the agent."""

    TITLE: str
    EVENTS: tuple[str, ...]
    NEXT_STEP: str

    def install(self, plan: InstallPlan) -> None: ...

    def uninstall(self, plan: InstallPlan) -> None: ...

    def installed_hooks(self, plan: InstallPlan) -> dict[str, list[str]]: ...

    def obstacle(self, plan: InstallPlan) -> str | None: ...


@dataclass(frozen=True)
class SetUp:
    agents: list[str]
    shared: bool
    changed: list[str]
    kept: list[str]
    places: list[tuple[object, ...]]
    next_steps: list[str]


def installer(agent: str) -> Installer:
    return import_module(f"uptake.install.{agent}")


def installed_agents() -> list[str]:
    """The clients on PATH. With none, one may still run from an editor, and Claude Code is the likeliest."""
    return [agent for agent in AGENTS if shutil.which(agent)] or [AGENTS[0]]


def new_plan(project: Project) -> InstallPlan:
    """Clients load the main checkout's hooks in every worktree."""
    return InstallPlan(Repo(root=project.repo.main_root, common=project.repo.common))


def set_up(
    project: Project,
    agents: list[str],
    backend: str | None,
    observe_only: bool | None,
    shared: bool | None,
    by_plugin: bool | None = None,
) -> SetUp:
    earlier = state.get(project.store, state.SET_UP, {})
    agents = list(dict.fromkeys([*earlier.get("agents", []), *agents])) or installed_agents()
    shared = earlier.get("shared", False) if shared is None else shared
    plan = new_plan(project)
    plan.by_plugin = plugin_note.read(plan).by_plugin if by_plugin is None else by_plugin
    for agent in agents:
        installer(agent).install(plan)
    in_git = _is_in_git(plan)
    # The plugin is for those who want no file in the work tree.
    if shared or not plan.by_plugin or os.path.lexists(Path(plan.repo.root, SHARED_FOLDER)):
        _add_shared_folder(project, plan, shared, in_git)
    exclude(plan)
    # Only the first run picks a model: later, a setting that is missing or misspelt must not turn one on.
    if not backend and not earlier and "model.backend" not in project.settings.origins:
        backend = next(filter(shutil.which, agents), agents[0])
    changed = _choose_settings(project, backend, observe_only) + plan.apply()
    current = {
        "agents": agents,
        "shared": shared,
        "user_folder": user_config_folder(),
        "data_folder": user_data_folder(),
    }
    if current != earlier:
        state.put(project.store, state.SET_UP, current)
    project.reload_settings()
    for warning in plan.warnings:
        project.warn(warning)
    if project.backend in AGENTS and not shutil.which(project.backend):
        project.warn(
            f"`{project.backend}` is not on PATH. Install it, or run `uptake init --backend {BUILTIN}`."
        )
    plan.places.append(("Your record", f"{plan.shown(project.home)}/"))
    kept, steps = [plan.shown(path) for path in plan.kept], [installer(agent).NEXT_STEP for agent in agents]
    return SetUp(agents, shared or in_git, changed, kept, plan.places, steps)


def take_down(project: Project) -> tuple[list[str], list[str]]:
    """The files changed, and those kept."""
    plan = new_plan(project)
    earlier = state.get(project.store, state.SET_UP, {}) if project.has_store else {}
    for agent in AGENTS:
        installer(agent).uninstall(plan)
    folder = Path(plan.repo.root, SHARED_FOLDER)
    if folder.is_dir() and not folder.is_symlink():
        for name in guidance.names():
            plan.own_file(folder / name, None)
        config = folder / FILE
        if config.is_file() and read_whole(config) == _config(project) and not plan.is_tracked(config):
            plan.contents[config] = None
        remains = any(
            path.is_file()
            and path not in plan.contents
            and path.parent != Path(plan.repo.root, LESSONS_FOLDER)
            for path in folder.rglob("*")
        )
        if remains and not earlier.get("shared") and not _is_in_git(plan):
            plan.hide(folder, folder=True)
    exclude(plan)
    changed = plan.apply()
    if earlier:
        with project.store.writing():
            state.drop(project.store, state.SET_UP)
            # No model is called from now on unless the person asks for it.
            jobs.cancel_all_but(project.store, JobKind.TRACK_CHANGES)
    return changed, [plan.shown(path) for path in plan.kept]


def _is_in_git(plan: InstallPlan) -> bool:
    """Whether a team shares more than lessons."""
    return any(
        not path.startswith(f"{LESSONS_FOLDER}/") for path in git.tracked(plan.repo.root, SHARED_FOLDER)
    )


def _config(project: Project) -> bytes:
    name = storable(os.path.basename(project.repo.main_root))
    return _CONFIG.format(name=json.dumps(name, ensure_ascii=False)).encode()


def _add_shared_folder(project: Project, plan: InstallPlan, shared: bool, in_git: bool) -> None:
    folder = Path(plan.repo.root, SHARED_FOLDER)
    if links := [path for path in (folder, *folder.glob("*/")) if path.is_symlink()]:
        raise UptakeError(
            "bad_folder", f"{links[0]} is a symlink, which uptake does not follow.", "Make it a folder."
        )
    # Once a team has it in git, what it holds is their choice.
    if not in_git:
        for name in guidance.names():
            plan.own_file(folder / name, guidance.default(name))
        if not os.path.lexists(folder / FILE):
            plan.contents[folder / FILE] = _config(project)
    if not shared and not in_git:
        plan.hide(folder, folder=True)
    sharing = "shared through git" if in_git else "commit it to share it" if shared else "hidden from git"
    plan.places.append(("Profile, prompts", f"{SHARED_FOLDER}/ ({sharing})"))


def _choose_settings(project: Project, backend: str | None, observe_only: bool | None) -> list[str]:
    file, settings = project.settings_files["local"], project.settings
    chosen = {"model.backend": backend, "questions.observe_only": observe_only}
    new = {
        key: value
        for key, value in chosen.items()
        if value is not None and (settings[key] != value or settings.origins.get(key) != "local")
    }
    for key, value in new.items():
        write_setting(file, "local", key, value)
    return [new_plan(project).shown(Path(file))] if new else []
