"""Apply imported settings, pauses and the profile. Each returns the reason if it does not."""

from __future__ import annotations

import os
from pathlib import Path

from uptake.core import git
from uptake.core.files import write_whole
from uptake.core.ids import fingerprint
from uptake.core.options import BUILTIN, OPTIONS
from uptake.core.plain_text import clean
from uptake.core.repo import SHARED_FOLDER
from uptake.core.settings import check_setting, load_settings
from uptake.exchange.importers.items import Pause, Profile, Setting
from uptake.project import Project, guidance
from uptake.project.edit_settings import parse_value, write_setting
from uptake.store import state

_TAKEN = "import:preferences"


def take(project: Project, item: Setting | Pause | Profile, dry_run: bool, now: float) -> str | None:
    """Only once, so that what the person takes back stays so."""
    taken, mark = state.get(project.store, _TAKEN, []), fingerprint(ascii(item).encode())
    if mark in taken:
        return "It is imported already."
    reason = None
    if isinstance(item, Setting):
        reason = _set(project, *item)
    elif isinstance(item, Profile):
        reason = _write_profile(project, clean(item.text), dry_run)
    elif (item.session or "") in state.pauses(project.store, now):
        reason = "You have paused that already."
    else:
        state.pause(project.store, item.session and clean(item.session), None, now)
    if reason is None:
        state.put(project.store, _TAKEN, [*taken, mark])
    return reason


def _set(project: Project, key: str, value: object) -> str | None:
    settings, file = project.settings, project.settings_files["local"]
    if settings.problems:  # the file at fault may be the one that sets it
        return "Your own settings have a fault. Fix that, and import again."
    value = parse_value(key, value.strip()) if isinstance(value, str) else value
    # The old tool's file may have come by git pull, so it gets no further than our own shared one.
    if fault := check_setting(key, value, "project" if OPTIONS[key].is_path else "local"):
        return fault
    if isinstance(value, list) and OPTIONS[key].adds_up:
        if set(value) <= set(settings[key]):
            return f"{key} has it already."
        value = load_settings({"local": file})[key] + value
    elif key in settings.origins:
        return f"{key} is set already, and stays as it is."
    elif key.startswith("model.names.") and (
        project.backend not in ("claude", BUILTIN) or "model.name" in settings.origins
    ):
        return "You have chosen another model."
    write_setting(file, "local", key, value)
    project.reload_settings()
    return None


def _write_profile(project: Project, text: str, dry_run: bool) -> str | None:
    repo, name = project.repo, f"{SHARED_FOLDER}/{guidance.PROFILE}"
    file = Path(repo.shared(guidance.PROFILE))
    if len(text) > guidance.MAX_CHARS:
        return f"It is longer than the limit of {guidance.MAX_CHARS:,} characters."
    if os.path.realpath(file) != str(file):
        return f"{name} is behind a symlink."
    if guidance.edited(repo, guidance.PROFILE) is not None:
        return f"{name} is your own, and stays as it is."
    set_up = state.set_up(project.store)
    if git.tracked(repo.shared_root, name) or (set_up and set_up.get("shared")):
        return f"{name} is shared through git, so others would see it there."
    if not dry_run:
        write_whole(file, text.encode())
    return None
