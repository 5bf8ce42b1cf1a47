"""Set uptake up for the user, in every repository that says yes, and take that down again."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass

from uptake.actions.projects import explained
from uptake.actions.setup import set_up
from uptake.core import consent
from uptake.core.clients import BY_BACKEND, CLIENTS, LIKELIEST
from uptake.core.errors import UptakeError
from uptake.core.repo import Repo, find_repo
from uptake.core.settings import load_settings, settings_files
from uptake.install.installer import installer
from uptake.install.plan import FilePlan
from uptake.install.take_over import drop_claims, take_over
from uptake.models.client_program import find_program
from uptake.project import Project, user_config_folder, user_data_folder
from uptake.project.clones import clones
from uptake.project.edit_settings import write_setting
from uptake.store.full_text import require_full_text


@dataclass(frozen=True)
class InstalledForUser:
    agents: list[str]
    backend: str | None  # None leaves each client's work to that client
    observe_only: bool
    changed: list[str]
    kept: list[str]
    taken_over: list[str]  # repositories whose own hooks have gone
    places: list[tuple[object, ...]]
    warnings: list[str]


@dataclass(frozen=True)
class UninstalledForUser:
    changed: list[str]
    kept: list[str]
    given_back: list[str]  # repositories that have their own hooks again
    warnings: list[str]


def set_up_for_user(agents: list[str], backend: str | None, observe_only: bool | None) -> InstalledForUser:
    require_full_text()
    agents = list(dict.fromkeys([*consent.clients(), *(agents or _clients_in_use())]))
    plan = FilePlan()
    for agent in agents:
        installer(agent).install_for_user(plan)
    files = settings_files(None, user_config_folder())
    before = load_settings(files)
    chosen = {
        "model.backend": backend,
        "model.any_client": True if backend in BY_BACKEND else None,
        "questions.observe_only": observe_only,
    }
    new = {
        key: value
        for key, value in chosen.items()
        if value is not None and (before[key] != value or key not in before.origins)
    }
    for key, value in new.items():
        write_setting(files["user"], "user", key, value)
    changed = [*([files["user"]] if new else []), *plan.apply()]
    taken_over = _in_each_repository(_take_over, plan.warnings)
    settings = load_settings(files)
    is_for_all = settings["model.backend"] not in BY_BACKEND or settings["model.any_client"]
    return InstalledForUser(
        agents=agents,
        backend=settings["model.backend"] if "model.backend" in settings.origins and is_for_all else None,
        observe_only=settings["questions.observe_only"],
        changed=changed,
        kept=list(map(plan.shown, plan.kept)),
        taken_over=taken_over,
        places=plan.places,
        warnings=[*plan.warnings, *settings.problems],
    )


def take_down_for_user() -> UninstalledForUser:
    plan = FilePlan()
    for agent in CLIENTS:
        installer(agent).uninstall_for_user(plan)
    changed = plan.apply()
    given_back = _in_each_repository(_give_back, plan.warnings)
    return UninstalledForUser(changed, list(map(plan.shown, plan.kept)), given_back, plan.warnings)


def _take_over(repo: Repo) -> bool:
    if changed := take_over(repo):
        drop_claims(repo)
    return bool(changed)


def _give_back(repo: Repo) -> bool:
    state, mark = consent.read(repo)
    if state != consent.YES:
        return False
    if mark != consent.HAD_OWN:
        consent.write(repo, consent.YES, consent.TAKEN_DOWN)
        return False
    with Project(repo) as project:
        if is_set_up := project.is_set_up:
            set_up(project, [], None, None, None)
    consent.write(repo, consent.YES)
    return is_set_up


def _in_each_repository(step: Callable[[Repo], bool], warnings: list[str]) -> list[str]:
    """Those in which `step` did something. One that fails does not hold up the others."""
    done = []
    for clone in clones(user_data_folder()):
        try:
            if clone.is_live and (repo := find_repo(clone.path)) and step(repo):
                done.append(clone.path)
        except (UptakeError, OSError, sqlite3.Error) as error:
            cause = explained(error, clone.home)
            warnings.append(f"{clone.path} was left as it is. Run `uptake init` there. The cause: {cause}")
    return done


def _clients_in_use() -> list[str]:
    """One that runs from an editor may have no program to be found, but has its folder."""
    found = [
        name
        for name, client in CLIENTS.items()
        if find_program(client) or os.path.isdir(client.user_folder())
    ]
    return found or [LIKELIEST.name]
