"""Give a lesson a check, accept one that came from elsewhere, or remove one."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from uptake.actions.follow_up import follow_up
from uptake.actions.lesson_view import LessonView, checked_views
from uptake.agents import is_agents_shell
from uptake.checks.check import OPTIONS, Check, check_of, describe
from uptake.core.clients import CLIENTS
from uptake.core.errors import UptakeError
from uptake.install import before_tool
from uptake.lessons import drafts, edit
from uptake.project import Project
from uptake.store import checks, lesson_files, state
from uptake.store.lessons import PERSONAL, Lesson, LessonStatus


@dataclass(frozen=True)
class Enforced:
    view: LessonView
    check: Check | None
    written: list[str]  # the person's files that were updated with it


def enforce(
    project: Project, name: str, options: Mapping[str, str | None], block: bool | None, now: float
) -> Enforced:
    """With no options it is the check that the lesson has. `block` is None to leave that as it is."""
    lesson = edit.require(project, name)
    if lesson.status != LessonStatus.ACTIVE:
        command = "approve" if lesson.status in edit.UNKEPT else "restore"
        message = f"{lesson.handle} is {lesson.status}, and only an active lesson refuses a call."
        raise UptakeError("not_active", message, f"Run `uptake {command} {lesson.handle}` first.")
    given: dict[str, object] = {
        option: _from_root(project, value) if option in ("path", "in") else value
        for option, value in options.items()
        if value is not None
    }
    check = check_of((given or dict(lesson.enforce)) | ({} if block is None else {"block": block}))
    if drafts.cleaned({"enforce": check.stored()})["enforce"] != check.stored():
        hint = "Give only a harmless part of it, such as its prefix."
        raise UptakeError(
            "bad_check", "The check holds what looks like a secret, which is never stored.", hint
        )
    enforced = _set(project, lesson, check, now)
    warn_if_idle(project, now)
    return enforced


def lift(project: Project, name: str, now: float) -> Enforced:
    lesson = edit.require(project, name)
    if lesson.enforce and _is_shared(project, lesson):
        project.warn(
            f"{lesson.handle} is shared, so its check goes for everyone once this change reaches them. "
            f"To put it back, run `uptake enforce {lesson.handle} {_as_options(lesson.enforce)}`."
        )
    return _set(project, lesson, None, now)


def _is_shared(project: Project, lesson: Lesson) -> bool:
    if lesson.scope == PERSONAL:
        return False
    has_file = lesson.id in lesson_files.known(project.store, project.root)
    return has_file or bool(lesson.arrived_at or project.settings["sync.postgres_url"])


def _as_options(stored: Mapping[str, str]) -> str:
    words = [f"--{name}={line}" for name in OPTIONS for line in str(stored.get(name, "")).splitlines()]
    return shlex.join([*words, "--block"] if stored.get("block") == "true" else words)


def _set(project: Project, lesson: Lesson, check: Check | None, now: float) -> Enforced:
    store, stored = project.store_for(lesson.scope), check.stored() if check else {}
    with store.writing():
        revised = edit.revise(project, lesson, "enforced" if check else "check removed", now, enforce=stored)
        checks.accept(store, revised, now)
    if is_agents_shell() and (check or lesson.enforce):
        change = (
            f"made {lesson.handle} refuse {describe(check)}" if check else f"removed {lesson.handle}'s check"
        )
        state.tell(project.store, None, f"uptake: a command in the agent's shell {change}.", now)
    [view] = checked_views(project, [(revised, None)], now)
    return Enforced(view, check, follow_up(project, [revised], now))


def _from_root(project: Project, glob: str) -> str:
    """A full path, or one that leads from the current folder to something that is not at the root."""
    if not glob.strip():
        return glob
    typed = os.path.expanduser(glob)
    first = typed.split("/")[0]
    is_from_here = first in (".", "..") or (
        "/" in typed and os.path.lexists(first) and not os.path.lexists(os.path.join(project.root, first))
    )
    if not os.path.isabs(typed) and not is_from_here:
        return glob
    if os.path.realpath(typed) == project.root:
        return "."
    inside = project.repo.relative(typed)
    if inside is None:
        return glob
    return ("" if "/" in inside else "/") + inside + ("/" if typed.endswith("/") else "")


def warn_if_idle(project: Project, now: float) -> None:
    if not (set_up := state.set_up(project.store)):
        project.warn("No call is refused here until you run `uptake init`.")
        return
    for agent in set_up["agents"]:
        if before_tool.is_missing(project, agent):
            project.warn(
                f"{CLIENTS[agent].title} has no hook here that can refuse a call. Run `uptake init`."
            )
    if "" in state.pauses(project.store, now):
        project.warn("uptake is paused, so no call is refused until `uptake resume`.")
