"""What waits in all the user's projects. No project can hold up the others."""

from __future__ import annotations

import os
import sqlite3
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from uptake.actions.counts import Counts
from uptake.core.errors import UptakeError
from uptake.core.files import file_error
from uptake.core.log import LogEntry, log
from uptake.core.provider import current_provider
from uptake.core.repo import Repo, find_repo
from uptake.core.stalls import each_unless_stalled
from uptake.core.times import DAY
from uptake.project import user_config_folder, user_data_folder
from uptake.project.clones import Clone, clones, other_work_tree
from uptake.project.onlooker import Onlooker, version_in
from uptake.project.watched import Watched, still_good
from uptake.store import database, lifecycle, mirror

_DISK_PATIENCE, _GIT_PATIENCE = 1.5, 5  # seconds
_MISSED_FOR = 30 * DAY  # after which a disk that stays away counts as gone
_SILENT = "Its folder does not answer. Check the disk or the share that it is on."


class Entry(NamedTuple):
    """One project. All its work trees share it."""

    name: str
    path: str
    home: str
    root: str  # the work tree that is looked at: the current one, or else the main one
    is_here: bool = False
    label: str = ""  # its name, with enough of its path to tell it from another of that name
    counts: Counts | None = None  # None if it cannot be read
    trouble: str | None = None
    is_unfinished: bool = False  # its counts, or the verdict on its hooks, have yet to be worked out


def every_project(
    now: float,
    most_cards: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Entry]:
    """By name, without those that were moved or deleted. Due cards are counted up to `most_cards`.

    Counts are kept, and used again while nothing that they rest on has changed.
    """
    look, here = _Look(now, most_cards), find_repo(".")
    known = list(clones(user_data_folder()))
    glanced = each_unless_stalled(partial(look.glance, here), known, _DISK_PATIENCE)
    entries = [
        entry
        for number, clone in enumerate(known)
        if (entry := glanced.get(number, _entry_of(clone)._replace(trouble=_SILENT)))
    ]
    # One folder may have held several clones in turn, and one that cannot be read may be any of them.
    by_home = {entry.home: entry for entry in entries}
    if here and here.home not in by_home and database.was_created(here.home):
        look.unlisted = here.home
        name = os.path.basename(here.main_root)
        by_home[here.home] = Entry(
            name, here.main_root, here.home, here.root, is_here=True, is_unfinished=True
        )
    unfinished = [entry for entry in by_home.values() if entry.is_unfinished]
    finished = each_unless_stalled(look.finish, unfinished, _GIT_PATIENCE, progress)
    for number, entry in enumerate(unfinished):
        by_home[entry.home] = finished.get(number) or entry._replace(trouble=_SILENT)
    return _labelled(sorted(by_home.values(), key=lambda entry: (entry.name.casefold(), entry.path)))


def require_ready(entry: Entry) -> None:
    """Before a project is opened for the person, who would wait long for a lock and for ever for a disk."""
    try:
        if not each_unless_stalled(version_in, [entry.home], _DISK_PATIENCE):
            raise UptakeError("no_answer", _SILENT)
    except sqlite3.Error as error:
        raise lifecycle.explain(error, Path(entry.home)) from error


class _Look:
    def __init__(self, now: float, most_cards: int | None) -> None:
        self.now, self.most_cards = now, most_cards
        self.unlisted: str | None = None
        self._terms = f"{Counts._fields} {user_config_folder()} {current_provider()}"

    def _kept(self, entry: Entry) -> tuple[str, str]:
        """The file that keeps its counts, and what they must have been counted for."""
        return f"{entry.home}/index/waiting-{self.most_cards or 'all'}.json", f"{self._terms} {entry.root}"

    def _kept_verdict(self, entry: Entry, agents: list[str]) -> tuple[str, str]:
        """The same for its hooks. A client rewrites its settings often, which must not undo every count."""
        return f"{entry.home}/index/hooks.json", f"{self._terms} {entry.root} {agents}"

    def glance(self, here: Repo | None, clone: Clone) -> Entry | None:
        """None if it is gone. It has counts if those that were kept still hold."""
        entry = _entry_of(clone)
        try:
            if not clone.is_live:
                return self._if_away(clone)
            if here and here.home == clone.home:
                entry = entry._replace(root=here.root, is_here=True)
            elif not os.path.lexists(f"{entry.root}/.git"):  # a bare repository's work trees come and go
                if not (root := other_work_tree(os.path.dirname(clone.home))):
                    return None
                entry = entry._replace(path=root, root=root)
            version_in(entry.home)
        except (OSError, sqlite3.Error, UptakeError) as error:
            return entry._replace(trouble=explained(error, entry.home))
        if kept := still_good(*self._kept(entry), self.now):
            entry = _with(entry, Counts(*kept))
            if not (agents := _agents_of(entry)):
                return entry
            if verdict := still_good(*self._kept_verdict(entry, agents), self.now):
                return entry._replace(trouble=verdict[0] or entry.trouble)
        return entry._replace(is_unfinished=True)

    def _if_away(self, clone: Clone) -> Entry | None:
        """Raises OSError if its folder is there and cannot be read."""
        with suppress(FileNotFoundError, NotADirectoryError):
            os.close(os.open(os.path.join(clone.home, mirror.POINTER), os.O_RDONLY))
            return None
        is_unmounted = clone.mount and not os.path.ismount(clone.mount)
        if is_unmounted and self.now - clone.folder.stat().st_mtime < _MISSED_FOR:
            return _entry_of(clone)._replace(trouble=f"Its disk is not mounted at {clone.mount}.")
        return None

    def finish(self, entry: Entry) -> Entry:
        entry = (entry if entry.counts else self._count(entry))._replace(is_unfinished=False)
        agents = _agents_of(entry)
        return entry._replace(trouble=self._lost_hooks(entry, agents) or entry.trouble) if agents else entry

    def _lost_hooks(self, entry: Entry, agents: list[str]) -> str | None:
        if verdict := still_good(*self._kept_verdict(entry, agents), self.now):
            return str(verdict[0]) or None
        from uptake.install.lost_hooks import lost_hooks
        from uptake.install.plan import InstallPlan

        repo, watched = _repo_of(entry), Watched()
        watched.paths.add(__file__)  # an upgrade may judge otherwise
        try:
            lost = lost_hooks(
                InstallPlan(Repo(root=repo.main_root, common=repo.common)), agents, watched.paths
            )
        except (OSError, UptakeError) as error:  # settings that cannot be read do not hide the counts
            return explained(error, entry.home)
        if os.path.isdir(entry.home):
            watched.keep(*self._kept_verdict(entry, agents), [lost or ""], self.now)
        return lost

    def _count(self, entry: Entry) -> Entry:
        from uptake.actions.waiting import count_waiting

        repo, watched = _repo_of(entry), Watched()
        try:
            with Onlooker(repo) as project:
                if entry.home == self.unlisted:
                    project.join_list()
                counts = count_waiting(project, self.now, self.most_cards, watched)
                entry = entry._replace(name=project.name) if entry.home == self.unlisted else entry
        except (OSError, sqlite3.Error, UptakeError) as error:
            return entry._replace(trouble=explained(error, entry.home))
        except Exception as error:  # such as text in the store that was overwritten
            import traceback

            detail = traceback.format_exc()
            log(repo, LogEntry(at=self.now, kind="command", name="uptake", outcome="crashed", detail=detail))
            cause = f"It could not be read ({type(error).__name__})."
            return entry._replace(trouble=f"{cause} `uptake doctor` has the details.")
        if os.path.isdir(entry.home):  # `delete-data` may have run meanwhile
            watched.keep(*self._kept(entry), counts, self.now)
        return _with(entry, counts)


def _entry_of(clone: Clone) -> Entry:
    return Entry(clone.name, clone.path, clone.home, clone.path)


def _repo_of(entry: Entry) -> Repo:
    return Repo(root=entry.root, common=os.path.dirname(entry.home))


def _agents_of(entry: Entry) -> list[str] | None:
    return entry.counts.agents if entry.counts else None


def _with(entry: Entry, counts: Counts) -> Entry:
    return entry._replace(counts=counts, trouble=counts.trouble)


def explained(error: OSError | sqlite3.Error | UptakeError, home: str) -> str:
    if isinstance(error, sqlite3.Error):
        return str(lifecycle.explain(error, Path(home)))
    return str(file_error(error) if isinstance(error, OSError) else error)


def _labelled(entries: list[Entry]) -> list[Entry]:
    """Two that are both `api` become `work/api` and `play/api`."""
    labels = [entry.name for entry in entries]
    for depth in range(1, max((entry.path.count(os.sep) for entry in entries), default=0) + 2):
        uses = Counter(labels)
        if len(uses) == len(labels):
            break
        labels = [
            _label(entry, depth) if uses[label] > 1 else label
            for entry, label in zip(entries, labels, strict=True)
        ]
    return [entry._replace(label=label) for entry, label in zip(entries, labels, strict=True)]


def _label(entry: Entry, depth: int) -> str:
    parts = entry.path.split(os.sep)
    end = os.sep.join(parts[-depth:])
    return end if parts[-1] == entry.name else f"{entry.name} ({end})"
