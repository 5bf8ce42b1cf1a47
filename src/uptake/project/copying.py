"""See that a store has a current durable copy, with what a new clone needs to find it."""

from __future__ import annotations

import os
import sqlite3
from pathlib import Path

from uptake.core import kept_rules, settings
from uptake.core.errors import UptakeError
from uptake.core.files import changed_at, read_whole, remove, write_whole
from uptake.core.repo import Repo
from uptake.project.clones import FILE, Clone, clone_in, mount_point, plain_remote
from uptake.store import durable_copy, mirror
from uptake.store.database import Store
from uptake.store.durable_copy import Standing


def catch_up(store: Store, data_folder: str) -> Path:
    """The folder of the store's copy, which is now current. Another store's copy is left as it is."""
    home = Path(store.home)
    folder = _folder_of(home, data_folder)
    if not folder or durable_copy.standing(store, folder) != Standing.CURRENT:
        if not mirror.marks_of(store)[0]:  # first, or a kill could leave a copy that the store does not know
            with store.writing():
                mirror.fall_behind(store)
        with store.writing():
            folder = _folder_of(home, data_folder)
            standing = durable_copy.standing(store, folder) if folder else Standing.FOREIGN
            if not folder or standing == Standing.FOREIGN:
                folder = _new_folder(home, data_folder)
            if standing != Standing.CURRENT:
                durable_copy.remake(store, folder)
    assert folder
    durable_copy.note_owner(folder, store.home)
    remove(home / mirror.BEHIND)
    return folder


def enlist(repo: Repo, data_folder: str, user_folder: str) -> None:
    """Put an older version's project on the list. Its copy is made when its store is migrated."""
    home = Path(repo.home)
    Path(data_folder, mirror.FOLDER).mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = _folder_of(home, data_folder) or _new_folder(home, data_folder)
    folder.mkdir(mode=0o700, exist_ok=True)
    durable_copy.note_owner(folder, repo.home)
    note_clone(repo, folder, user_folder)


def _new_folder(home: Path, data_folder: str) -> Path:
    folder = Path(data_folder, mirror.FOLDER, os.urandom(16).hex())
    durable_copy.point_at(home, folder)
    return folder


def _folder_of(home: Path, data_folder: str) -> Path | None:
    """None if it has none yet, or if the clone came by `cp` or from another machine with another's."""
    if not (found := mirror.folder_of(home)):
        return None
    folder = Path(found)
    owner = clone_in(folder)
    if owner and owner.home != str(home) and owner.is_live:
        return None
    return folder if folder.parent.parent == Path(data_folder) or folder.parent.is_dir() else None


def describe(repo: Repo, folder: Path, name: str, ignore: list[str], first_commit: str = "") -> Clone:
    """This clone, as it is now."""
    from uptake.core import git_history, git_refs, git_remote

    root = repo.root
    if not first_commit and not git_refs.is_shallow(root):
        first_commit = git_history.first_commit(root, "refs/remotes/origin/HEAD") or ""
        first_commit = first_commit or git_history.first_commit(root, "HEAD") or ""
    head, remote = git_refs.commit_named(root, "HEAD") or "", plain_remote(git_remote.url(root), root)
    mount = mount_point(repo.home)
    return Clone(folder, name, repo.main_root, repo.home, first_commit, head, remote, ignore, mount)


def note_clone(repo: Repo, folder: Path, user_folder: str) -> None:
    """Keep the clone's entry in the list of projects, and its local settings."""
    known = clone_in(folder)
    if known and known.home == repo.home and not _is_old(repo, known):
        return
    current = settings.load_settings(settings.settings_files(repo, user_folder), repo)
    name, ignore = current["project.name"] or os.path.basename(repo.main_root), known.ignore if known else []
    if not current.closed_by:  # settings that cannot be read do not replace those that could
        ignore = list(kept_rules.read(repo))
        write_whole(folder / settings.FILE, read_whole(repo.private(settings.FILE)) or b"", private=True)
    try:
        describe(repo, folder, name, ignore, known.first_commit if known else "").save()
    except UptakeError:  # git fails, and the copy must still be found
        (known or Clone(folder, name, repo.main_root, repo.home, ignore=ignore)).save()


def _is_old(repo: Repo, known: Clone) -> bool:
    """Whether its settings, remote or first commit may have changed. Asking git would slow every command."""
    signs = [repo.private(settings.FILE), repo.private(kept_rules.FILE), repo.shared(settings.FILE)]
    names = ["config"] if known.first_commit and known.remote else ["config", "logs/HEAD"]
    files = [*map(Path, signs), *(Path(repo.common, name) for name in names)]
    noted = (known.folder / FILE).stat().st_mtime_ns
    return any(file.exists() and changed_at(file.stat()) >= noted for file in files)


def trouble_with(error: OSError | sqlite3.Error, home: Path, data_folder: str) -> str:
    where = mirror.folder_of(home) or data_folder
    cause = error.strerror if isinstance(error, OSError) else error
    return (
        f"The durable copy in {where} cannot be written: {cause}. Your record is stored, but until that "
        "folder can be written its copy lacks what is new, and keeps what was erased."
    )
