"""The parsed settings, kept in the store so that hooks need not parse them."""

from __future__ import annotations

import os

from uptake.core.settings import Settings, load_settings, settings_files
from uptake.store import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.core.repo import Repo
    from uptake.store.database import Store


def cached_settings(store: Store, repo: Repo, user_folder: str) -> Settings:
    """Settings, parsed again only when a file has changed: `tomllib` is slow to import."""
    files = settings_files(repo, user_folder)
    # The options are stamped too, so that an upgrade's new defaults are seen.
    options = os.path.join(os.path.dirname(os.path.dirname(__file__)), "core", "options.py")
    key = f"settings:{repo.root}"
    cached = state.get(store, key)
    sources = cached["settings"].get("sources", ()) if cached else ()
    # Stamped first, so that a change made during the reading is seen next time.
    stamps = {path: _stamp(path) for path in (*files.values(), options, *sources)}
    if cached and cached["stamps"] == stamps:
        return Settings(**cached["settings"])
    settings = load_settings(files, repo)
    watched = (*files.values(), options, *settings.sources)
    stamps = {path: stamps[path] if path in stamps else _stamp(path) for path in watched}
    state.put(store, key, {"stamps": stamps, "settings": vars(settings)})
    return settings


def _stamp(path: str) -> list[int] | None:
    try:
        info = os.stat(path)
    except FileNotFoundError:
        return [] if os.path.islink(path) or os.path.islink(os.path.dirname(path)) else None
    except OSError:
        return [0]
    return [info.st_mtime_ns, info.st_size, info.st_ino, info.st_mode]
