"""Delete what uptake has stored in a repository."""

from __future__ import annotations

import shutil
import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path

from uptake.core import log, settings
from uptake.core.errors import UptakeError
from uptake.install import plugin_note
from uptake.project import Project
from uptake.store import state

# A running worker holds the locks, and a second one would start if they were replaced.
_KEPT = (settings.FILE, plugin_note.FILE, "worker.lock", "worker.started")


def delete_logs(project: Project) -> list[str]:
    return _delete(project.home.glob(log.FOLDER))


def delete_record(project: Project) -> list[str]:
    """Everything but the settings. A project that was set up, or paused, stays so."""
    set_up, pauses, now = None, {}, time.time()
    try:
        if project.has_store:
            set_up, pauses = state.get(project.store, state.SET_UP), state.pauses(project.store, now)
    except (sqlite3.Error, UptakeError):  # a damaged store can be deleted too
        project.warn("The store could not be read, so its set-up is gone too. Run `uptake init` again.")
    project.close()
    deleted = _delete(path for path in project.home.glob("*") if path.name not in _KEPT)
    if set_up:
        state.put(project.store, state.SET_UP, set_up)
    for session, until in pauses.items():
        state.pause(project.store, session, until, now)
    return deleted


def _delete(paths: Iterable[Path]) -> list[str]:
    found = sorted(paths)
    for path in found:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    return [path.name for path in found]
