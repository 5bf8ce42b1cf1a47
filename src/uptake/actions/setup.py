"""Set uptake up in a repository, and take it down again."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from uptake.agents import is_agents_shell
from uptake.core import consent, git
from uptake.core.clients import BY_BACKEND, CLIENTS, LIKELIEST
from uptake.core.errors import UptakeError
from uptake.core.files import read_whole
from uptake.core.options import BUILTIN
from uptake.core.plain_text import storable
from uptake.core.repo import LESSONS_FOLDER, SHARED_FOLDER
from uptake.core.settings import FILE
from uptake.exchange.importers.usual_files import tools_in_use
from uptake.install import plugin_note, take_over
from uptake.install.disclosure import what_is_sent
from uptake.install.exclusions import exclude
from uptake.install.installer import installer
from uptake.install.plan import InstallPlan, former_place, new_plan
from uptake.models.client_program import find_program
from uptake.project import Project, guidance, user_config_folder, user_data_folder
from uptake.project.edit_settings import write_setting
from uptake.store import jobs, lifecycle, mirror, proposals, state
from uptake.store.full_text import require_full_text
from uptake.store.jobs import JobKind
from uptake.sync.git.folder import pick_up

_WORK_AS_USUAL = "Work as usual in your agent. `uptake doctor` says if a client still waits for your trust."
_CONFIG = """\
# uptake's settings for this project. `uptake config list` explains them all.

[project]
name = {name}

[questions]
# per_hour = 1
# min_gap_minutes = 20
"""


@dataclass(frozen=True)
class Installed:
    agents: list[str]
    backend: str
    observe_only: bool
    shared: bool
    changed: list[str]
    kept: list[str]
    sends: str
    next_steps: list[str]
    importable: list[str]  # other tools whose files are here
    places: list[tuple[object, ...]]


@dataclass(frozen=True)
class Uninstalled:
    changed: list[str]
    kept: list[str]
    lessons_stay: bool  # in the files that wrap-up wrote them to
    user_hooks_stay: bool


def likely_backend(project: Project) -> str:
    """For someone who uses no model yet."""
    earlier = state.set_up(project.store)
    return _backend_among(earlier["agents"] if earlier else _installed_agents()) or LIKELIEST.backend


def _installed_agents() -> list[str]:
    """The clients that are installed. With none, one may still run from an editor."""
    return [name for name, client in CLIENTS.items() if find_program(client)] or [LIKELIEST.name]


def _backend_among(agents: list[str]) -> str | None:
    able = [CLIENTS[agent] for agent in agents if CLIENTS[agent].backend]
    installed = [client for client in able if find_program(client)]
    return next((client.backend for client in installed or able), None)


def check_may_set_up(project: Project) -> None:
    """Before anything is written."""
    require_full_text()
    if _waits_for_yes(project) and is_agents_shell() and not project.is_set_up:
        raise UptakeError(
            "needs_person",
            "An agent cannot turn uptake on in a repository.",
            "The user can type /uptake:on, or run `uptake init` in a terminal of their own.",
        )


def _waits_for_yes(project: Project) -> bool:
    return bool(consent.clients() or consent.read(project.repo)[0])


def set_up(
    project: Project,
    agents: list[str],
    backend: str | None,
    observe_only: bool | None,
    shared: bool | None,
    by_plugin: bool | None = None,
    answered_in: str | None = None,
) -> Installed:
    """`answered_in` is the client in whose conversation the person has said yes."""
    with suppress(UptakeError):  # not before now, so that an earlier clone's record comes first
        pick_up(project, time.time())
    earlier = state.set_up(project.store)
    plugged = [name for name, client in CLIENTS.items() if by_plugin and client.has_plugin]
    served = consent.clients() if consent.is_own(project.repo) else []
    named = [*(earlier["agents"] if earlier else ()), *agents, *plugged]
    if answered_in:
        named.append(answered_in)
    agents = list(dict.fromkeys([*named, *served])) or _installed_agents()
    shared = bool(earlier and earlier["shared"]) if shared is None else shared
    plan = new_plan(project)
    plan.moved_from = former_place(earlier)
    plan.by_plugin = plugin_note.read(plan).by_plugin if by_plugin is None else by_plugin
    taken = take_over.clients_to_take(plan)
    had_own = [agent for agent in taken if take_over.remove_own(plan, agent)]
    for agent in agents:
        if agent in taken:
            plan.places.append((CLIENTS[agent].title, "hooks and commands from `uptake init --global`"))
        else:
            installer(agent).install(plan)
    in_git = _is_in_git(plan)
    # The plugin is for those who want no file in the work tree, and a plain yes has asked for none.
    if shared or not (plan.by_plugin or answered_in) or os.path.lexists(Path(plan.repo.root, SHARED_FOLDER)):
        _add_shared_folder(project, plan, shared, in_git)
    exclude(plan)
    any_client = True if backend in BY_BACKEND else None  # a client that the person names serves them all
    # Only the first run picks a model: later, a setting that is missing or misspelt must not turn one on.
    if not backend and not earlier and "model.backend" not in project.settings.origins:
        backend = _backend_among([answered_in] if answered_in else named or agents)
    changed = _choose_settings(project, backend, any_client, observe_only) + plan.apply()
    current: state.SetUp = {
        "agents": agents,
        "shared": shared,
        "user_folder": user_config_folder(),
        "data_folder": user_data_folder(),
        "git_folder": project.repo.common,
    }
    if current != earlier:
        state.put(project.store, state.SET_UP, current)
    if _waits_for_yes(project):
        take_over.note_yes(project.repo, bool(had_own))
        take_over.drop_claims(project.repo)
    project.reload_settings()
    for warning in plan.warnings:
        project.warn(warning)
    if (client := BY_BACKEND.get(project.backend)) and not find_program(client):
        project.warn(
            f"`{client.executable}` is not on PATH. Install it, or run `uptake init --backend {BUILTIN}`."
        )
    return Installed(
        agents=agents,
        backend=project.backend,
        observe_only=project.settings["questions.observe_only"],
        shared=shared or in_git,
        changed=changed,
        kept=[plan.shown(path) for path in plan.kept],
        sends=what_is_sent(project),
        next_steps=[installer(agent).NEXT_STEP for agent in agents if agent not in taken] or [_WORK_AS_USUAL],
        importable=tools_in_use(project.repo),
        places=[
            *plan.places,
            ("Your record", f"{plan.shown(project.home)}/"),
            ("Its durable copy", f"{os.path.join(user_data_folder(), mirror.FOLDER)}/"),
        ],
    )


def take_down(project: Project) -> Uninstalled:
    plan, earlier, is_readable = new_plan(project), None, project.has_store
    try:
        earlier = state.set_up(project.store) if project.has_store else None
    except sqlite3.Error as error:  # someone whose uptake is broken must still be able to get rid of it
        is_readable = False
        cause = lifecycle.explain(error, project.home)
        project.warn(f"{cause} After that, run `uptake uninstall` again to cancel any task that waits.")
    plan.moved_from = former_place(earlier)
    for agent in CLIENTS:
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
        if remains and not (earlier and earlier["shared"]) and not _is_in_git(plan):
            plan.hide(folder, folder=True)
    exclude(plan)
    changed = plan.apply()
    if _waits_for_yes(project):
        consent.write(project.repo, consent.NO)
    if earlier:
        with project.store.writing():
            state.drop(project.store, state.SET_UP)
            # No model is called from now on unless the person asks for it.
            jobs.cancel_all_but(project.store, JobKind.TRACK_CHANGES)
    lessons_stay = bool(changed or earlier) and is_readable and proposals.any_placed(project.store)
    kept = [plan.shown(path) for path in plan.kept]
    return Uninstalled(changed, kept, lessons_stay, bool(consent.clients()))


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


def _choose_settings(
    project: Project, backend: str | None, any_client: bool | None, observe_only: bool | None
) -> list[str]:
    file, settings = project.settings_files["local"], project.settings
    chosen = {
        "model.backend": backend,
        "model.any_client": any_client,
        "questions.observe_only": observe_only,
    }
    new = {
        key: value
        for key, value in chosen.items()
        if value is not None and (settings[key] != value or settings.origins.get(key) != "local")
    }
    for key, value in new.items():
        write_setting(file, "local", key, value)
    return [new_plan(project).shown(Path(file))] if new else []
