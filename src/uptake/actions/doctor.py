"""Exercise each part of uptake, and name the fix for each fault."""

from __future__ import annotations

import errno
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from uptake.actions import bring_back
from uptake.actions.background import background_work
from uptake.agents import adapter
from uptake.agents.event import PROMPT
from uptake.checks.check import check_of
from uptake.conversation import inbox
from uptake.core import consent, git, git_status, spawn_worker
from uptake.core.clients import BY_BACKEND, CLIENTS
from uptake.core.errors import UptakeError
from uptake.core.files import file_error
from uptake.core.log import read_log
from uptake.core.options import BUILTIN
from uptake.core.plain_text import count, first_few
from uptake.core.provider import current_provider, is_reached_from_here
from uptake.core.times import DAY, roughly
from uptake.install import before_tool, user_hook
from uptake.install.installer import Installer, installer
from uptake.install.plan import FilePlan, new_plan
from uptake.install.probe import probe
from uptake.models.call import backend_named, end_backoff, hooks_trouble, last_trouble
from uptake.models.routing import logged_in_route
from uptake.project import Project, copying, guidance, user_data_folder
from uptake.store import database, durable_copy, jobs, lifecycle, mirror, salvage, sessions, signals, state
from uptake.store.checks import enforced, is_accepted
from uptake.store.database import Store
from uptake.store.lessons import PERSONAL
from uptake.wrapup.signals import sources

OK, WARNING, FAULT = "ok", "warning", "fault"
_INIT = "Run `uptake init`."
_INIT_FOR_USER = "Run `uptake init --global`."


@dataclass(frozen=True)
class Check:
    name: str
    status: str
    detail: str
    fix: str = ""


def examine(project: Project, restore: bool, now: float) -> list[Check]:
    checks = [*_guarded("git", _git(project)), *_guarded("settings", _settings(project))]
    checks += _guarded("store", _store(project, restore, now))
    if checks[-1].status != FAULT:
        checks += _guarded("copy", _copies(project))
        checks += _guarded("personal", _personal_store(project, restore, now))
        checks += examine_user_hooks()
        checks += _guarded("hooks", _hooks(project, now))
        checks += _guarded("checks", _lesson_checks(project))
        checks += _guarded("capture", _transcripts(project, now))
        checks += _guarded("model", _model(project))
        checks += _guarded("jobs", _jobs(project, now))
    return [*checks, *_failures(project, now)]


def examine_user_hooks() -> list[Check]:
    """It needs no repository."""
    return [check for agent in consent.clients() for check in _guarded("hooks", _user_hooks(agent))]


def _guarded(name: str, checks: Iterator[Check]) -> Iterator[Check]:
    try:
        yield from checks
    except (UptakeError, OSError) as error:
        fault = file_error(error) if isinstance(error, OSError) else error
        yield Check(name, FAULT, fault.message, fault.hint)


def _git(project: Project) -> Iterator[Check]:
    git_status.status(project.root)
    yield Check("git", OK, git.version(project.root))


def _settings(project: Project) -> Iterator[Check]:
    held = "No file is read and no model" if project.settings.closed_by else "No model"
    for problem in project.settings.problems:
        yield Check("settings", FAULT, problem, f"Correct that file. {held} is called until then.")
    edited = [name for name in guidance.names() if guidance.edited(project.repo, name)]
    if not project.settings.problems:
        yield Check("settings", OK, "Valid" + (f"; your own {', '.join(edited)}." if edited else "."))


def _store(project: Project, restore: bool, now: float) -> Iterator[Check]:
    if not database.was_created(project.repo.home):
        yield Check("store", OK, "This repository has none yet.")
        return
    try:
        _examine_store(project.store)
        with project.store.writing():
            state.put(project.store, "examined_at", now)
    except (sqlite3.Error, UnicodeError) as error:
        project.close()
        yield _restored("store", error, project.home, restore, now)
    else:
        backups = count(len(lifecycle.backups(project.home)), "backup")
        yield Check("store", OK, f"Sound and writable, with {backups}: {project.home / database.FILE}")


def _personal_store(project: Project, restore: bool, now: float) -> Iterator[Check]:
    home = project.home_of(PERSONAL)
    if not project.has_personal_store:
        return
    try:
        with closing(lifecycle.open_store(home)) as store:
            _examine_store(store)
    except (sqlite3.Error, UnicodeError) as error:
        yield _restored("personal", error, home, restore, now)
    else:
        yield Check("personal", OK, f"Your personal lessons are sound: {home / database.FILE}")
    if (copy := _copy(project.personal_store)).status != OK:
        yield copy


def _examine_store(store: Store) -> None:
    lifecycle.check(store, thorough=True)
    folder = mirror.folder_of(store.home)
    if folder and not (durable_copy.is_sound(Path(folder)) and durable_copy.agrees(store, Path(folder))):
        with store.writing():
            mirror.fall_behind(store)


def _copy(store: Store) -> Check:
    try:
        folder = copying.catch_up(store, user_data_folder())
        if not os.access(folder, os.W_OK) or not os.access(folder / mirror.FILE, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    except (OSError, sqlite3.OperationalError) as error:
        trouble = copying.trouble_with(error, Path(store.home), user_data_folder())
        return Check("copy", WARNING, trouble, "Check that folder's free space and permissions.")
    return Check("copy", OK, f"The durable copy is current: {folder}")


def _copies(project: Project) -> Iterator[Check]:
    if project.has_store:
        yield _copy(project.store)
    for earlier in bring_back.earlier_records(project):
        if not earlier.clone.is_live and any(earlier.counts.values()):
            yield Check("copy", WARNING, f"There is an earlier record: {earlier}.", earlier.how)


def _restored(name: str, error: Exception, home: Path, restore: bool, now: float) -> Check:
    failure: sqlite3.Error = sqlite3.DatabaseError("some of its text is garbled")
    if isinstance(error, sqlite3.Error) and not str(error).startswith("Could not decode"):
        failure = error
    if not restore or not database.is_damage(failure):
        raise lifecycle.explain(failure, home) from None
    found = salvage.restore(home, now)
    origins = (
        "what could be read of it" if path == home / database.FILE else str(path) for path in found.sources
    )
    detail = (
        f"The record is restored from {' and '.join(origins)}." if found.sources else "The record is new."
    )
    kept = f" The damaged file is kept as {found.kept}." if found.kept else ""
    return Check(name, WARNING, f"{detail} {bring_back.losses(found) or 'Nothing was lost.'}{kept}")


def _user_hooks(agent: str) -> Iterator[Check]:
    client, title, moments = installer(agent), CLIENTS[agent].title, adapter(agent).MOMENTS
    installed, plan = client.user_hooks(), FilePlan()
    if missing := [event for event in moments if event not in installed]:
        detail = f"{title} has no hook for all repositories for {', '.join(missing)}."
        yield Check("hooks", FAULT, detail, _INIT_FOR_USER)
        return
    command = next(installed[event][0] for event, moment in moments.items() if moment == PROMPT)
    if dead := probe(client.hook_shell(), command, os.path.expanduser("~"), must_serve=False):
        yield Check(
            "hooks", FAULT, f"{title}'s hook for all repositories does not work: {dead}", _INIT_FOR_USER
        )
        return
    yield Check(
        "hooks", OK, f"{title} has hooks for all repositories, which run in {client.hook_shell().name}."
    )
    client.install_for_user(plan)
    yield from _would_change(plan, _INIT_FOR_USER)


def _consent(project: Project) -> Check:
    """Of a repository that is not set up."""
    if not consent.clients() or not consent.is_own(project.repo):
        raise UptakeError("not_set_up", "uptake is not set up in this repository.", _INIT)
    how = "`uptake init` turns it on."
    if consent.read(project.repo)[0] == consent.NO:
        return Check("hooks", OK, "You have turned uptake off in this repository.", how)
    return Check("hooks", WARNING, "Nothing is recorded or sent for this repository until you say yes.", how)


def _hooks(project: Project, now: float) -> Iterator[Check]:
    set_up, plan = state.set_up(project.store), new_plan(project)
    if not set_up:
        yield _consent(project)
        return
    for agent in set_up["agents"]:
        client, title = installer(agent), CLIENTS[agent].title
        installed = client.installed_hooks(plan)
        # The hook before a tool matters only to checks, and is silent where there are none.
        events = [event for event in adapter(agent).MOMENTS if event != before_tool.event_of(agent)]
        commands = {command for event in events for command in installed.get(event, [])}
        if for_user := any(map(user_hook.is_its_command, commands)):  # they differ only in the moment
            commands = {min(commands)}
        probes = (probe(client.hook_shell(), command, project.root) for command in sorted(commands))
        began = time.perf_counter()
        if missing := [event for event in events if event not in installed]:
            yield Check("hooks", FAULT, f"{title} has no uptake hook for {', '.join(missing)}.", _INIT)
        elif for_user and consent.read(project.repo)[0] != consent.YES:
            yield Check("hooks", FAULT, f"{title} has no hooks here, and yours have not had a yes.", _INIT)
        elif dead := next(filter(None, probes), None):
            yield Check("hooks", FAULT, f"{title}'s hook command does not work: {dead}", _INIT)
        elif obstacle := client.obstacle(plan):
            yield Check("hooks", FAULT, f"{title} will not run hooks: {obstacle}", "Remove that setting.")
        else:
            ran = f"{title}'s hook ran in {(time.perf_counter() - began) * 1000:.0f} ms"
            session = sessions.latest(project.store, agent)
            if why := client.distrust(plan):
                fired = "is skipped now" if session else "has not fired in a session yet"
                yield Check("hooks", WARNING, f"{ran}, but {fired}. {why}", client.NEXT_STEP)
            elif session:
                yield Check("hooks", OK, f"{ran}, and last fired {roughly(now - session.seen_at)} ago.")
            else:
                yield Check("hooks", WARNING, f"{ran}, but has not fired in a session yet.", client.NEXT_STEP)
            if consent.is_installed(agent) and consent.is_own(project.repo) and not for_user:
                detail = f"{title} has this project's hooks as well as yours. That works, but takes longer."
                yield Check("hooks", WARNING, detail, "`uptake init --no-plugin` removes the project's.")
            elif not for_user:
                yield from _outdated(project, client)


def _lesson_checks(project: Project) -> Iterator[Check]:
    in_force, waiting = 0, []
    for store in project.stores:
        for lesson in enforced(store):
            try:
                check_of(lesson.enforce)
            except UptakeError as error:
                detail = f"The check of {lesson.handle} is broken, and refuses nothing. {error.message}"
                yield Check(
                    "checks",
                    FAULT,
                    detail,
                    f"Replace it with `uptake enforce {lesson.handle}`, or add --off.",
                )
                continue
            if is_accepted(store, lesson):
                in_force += 1
            else:
                waiting.append(lesson.handle)
    if waiting:
        detail = f"These came from elsewhere, and refuse nothing yet: {first_few(waiting, 10)}."
        yield Check(
            "checks", WARNING, detail, "`uptake show ID` has each, and `uptake enforce ID` accepts it."
        )
    if not in_force or not (set_up := state.set_up(project.store)):
        return
    lacking = [CLIENTS[agent].title for agent in set_up["agents"] if before_tool.is_missing(project, agent)]
    for title in lacking:
        yield Check("checks", FAULT, f"{title} has no hook here that can refuse a call.", _INIT)
    if not lacking:
        yield Check("checks", OK, f"{count(in_force, 'check')} in force.")


def _outdated(project: Project, client: Installer) -> Iterator[Check]:
    """What `init` would change."""
    plan = new_plan(project)
    client.install(plan)
    yield from _would_change(plan, _INIT)


def _would_change(plan: FilePlan, fix: str) -> Iterator[Check]:
    if paths := [plan.shown(path) for path in plan.changes()]:
        detail = f"Missing, or written by another installation of uptake: {first_few(paths, 5)}."
        yield Check("hooks", WARNING, detail, fix)
    for warning in plan.warnings:
        yield Check("hooks", WARNING, warning)


def _transcripts(project: Project, now: float) -> Iterator[Check]:
    paths = signals.not_understood(project.store, now - 7 * DAY)
    fix = "Upgrade uptake: the client may have changed its format."
    for path in list(filter(sources.exists, paths))[-3:]:
        yield Check("capture", FAULT, f"No row of the transcript {path} is understood.", fix)
    for path in list(filter(sources.exists, signals.without_prompts(project.store, now - 7 * DAY)))[-3:]:
        yield Check("capture", FAULT, f"No prompt could be read from the transcript {path}.", fix)


def _model(project: Project) -> Iterator[Check]:
    if project.backend == BUILTIN:
        yield Check("model", OK, "None is used: built-in rules write the questions.")
        return
    # The latest session may have had another client or profile than a command that is typed here.
    session = sessions.latest(project.store)
    route = logged_in_route(project, session) if project.backend in BY_BACKEND else None
    name, backend = route or (
        project.backend,
        backend_named(project.backend, project.settings, project.store),
    )
    found = backend.check_login() or f"{name} is installed and logged in."
    if trouble := hooks_trouble(project):
        detail = (
            f"Commands that you type can call {name}, but the latest call from its hooks failed. {trouble}"
        )
        yield Check("model", WARNING, detail, "It is tried again at your next prompt to the agent.")
        return
    yield Check("model", OK, found)
    if session and not route and project.backend in BY_BACKEND and is_reached_from_here(session.provider):
        detail = "Nothing is sent for the latest session, since its provider cannot be reached by a hook."
        yield Check("model", WARNING, detail, "Make that provider the client's default.")
    if trouble := last_trouble(project):
        yield Check(
            "model", WARNING, f"The latest call failed. {trouble}", "Work that waited is tried again now."
        )


def _jobs(project: Project, now: float) -> Iterator[Check]:
    store = project.store
    causes = jobs.waiting_causes(store, current_provider())
    pending = jobs.pending(store) + len(inbox.waiting(project.repo))
    end_backoff(project, now)
    if pending:
        spawn_worker.wake(project.repo)
    elsewhere = "Start your agent as you did then, with the same login or server, and they are done."
    fix = elsewhere if "other_provider" in causes else ""
    yield Check("jobs", WARNING if causes else OK, f"{background_work(pending, causes)}.", fix)
    if pauses := state.pauses(store, now):
        where = "this project" if "" in pauses else count(len(pauses), "session")
        yield Check("pause", WARNING, f"uptake is paused in {where}.", "`uptake resume` lifts it.")


def _failures(project: Project, now: float) -> Iterator[Check]:
    """The latest of each kind in the last day."""
    recent = [
        e for e in read_log(project.repo, now - DAY) if e.kind in ("hook", "job", "command") and e.detail
    ]
    for entry in {(e.kind, e.name, e.outcome): e for e in recent}.values():
        fix = "This is a bug in uptake; please report it." if entry.outcome == "crashed" else ""
        detail = "\n".join(entry.detail.strip().split("\n")[-6:])
        yield Check(
            "log",
            WARNING,
            f"The {entry.name} {entry.kind} failed {roughly(now - entry.at)} ago: {detail}",
            fix,
        )
