"""Find the record that an earlier clone of this project left, and bring it here."""

from __future__ import annotations

import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from uptake.conversation import inbox
from uptake.core import git_refs, kept_rules, settings
from uptake.core.batching import batched
from uptake.core.errors import UptakeError
from uptake.core.files import write_whole
from uptake.core.options import OPTIONS
from uptake.core.plain_text import count
from uptake.core.spawn_worker import wake
from uptake.project import Project, copying, user_config_folder, user_data_folder
from uptake.project.clones import Clone, clones, plain_remote
from uptake.project.edit_settings import write_setting
from uptake.store import database, durable_copy, jobs, lifecycle, mirror, records, salvage, scratch
from uptake.store.lessons import PROJECT
from uptake.store.salvage import Salvaged

NONE = "none"
_NAMES = {"lesson": "lesson", "attempt": "answer", "question": "question", "signal": "signal"}
# Settings that run a command or lift a protection are the person's to make again, for this code.
_NEVER_BACK = ("tests.", "scan.")
_SAME_PROJECT_ONLY = ("sync.", "project.name")


@dataclass(frozen=True)
class Earlier:
    clone: Clone
    doubt: str  # why it may be another project's; empty if it surely is this one's
    counts: dict[str, int]

    @property
    def contents(self) -> str:
        named = [count(self.counts[table], name) for table, name in _NAMES.items() if self.counts.get(table)]
        return ", ".join(named) or "no lessons or answers"

    @property
    def how(self) -> str:
        return f"`uptake init --restore-from {self.clone.id}` brings it here."

    @property
    def facts(self) -> dict[str, Any]:
        clone = self.clone
        return {"id": clone.id, "path": clone.path, "gone": not clone.is_live, "doubt": self.doubt}

    def __str__(self) -> str:
        state = "still there" if self.clone.is_live else "gone"
        return f"{self.contents} from {self.clone.path} ({'; '.join(filter(None, (state, self.doubt)))})"


def _others(project: Project) -> list[Clone]:
    own = mirror.folder_of(project.repo.home)
    found = (clone for clone in clones(user_data_folder()) if str(clone.folder) != own)
    return [clone for clone in found if (clone.folder / mirror.FILE).exists()]


def earlier_records(project: Project) -> list[Earlier]:
    """Those of other clones that may be of this project."""
    if not (others := _others(project)):
        return []
    here = copying.describe(project.repo, Path(), project.name, [])
    doubts = ((clone, _doubt(project.root, here, clone)) for clone in others)
    return [
        Earlier(clone, doubt, durable_copy.counts(clone.folder))
        for clone, doubt in doubts
        if doubt is not None
    ]


def _doubt(root: str, here: Clone, other: Clone) -> str | None:
    """None if it is another project's."""
    same_remote = bool(here.remote) and here.remote in (other.remote, plain_remote(other.path, root))
    if not here.first_commit or not other.first_commit:
        has_head = other.head and git_refs.commit_named(root, other.head)
        if (
            same_remote
            or has_head
            or other.path == here.path
            or (other.name == here.name and not other.remote)
        ):
            return "one of the two is shallow or had no commit, so their histories cannot be compared"
        return None
    # The branch that was checked out may have had a root of its own.
    if here.first_commit != other.first_commit and not git_refs.commit_named(root, other.first_commit):
        return "it has the same remote, but another history" if same_remote else None
    if same_remote or (not other.remote and here.path == other.path and not here.remote):
        return ""
    if not other.remote and other.head and git_refs.commit_named(root, other.head):
        return ""  # it was pushed after uptake last ran in it
    return f"its remote was {other.remote or 'not set'}, so one may be a fork or come from the same template"


def choose(project: Project, wanted: str | None) -> tuple[Earlier | None, list[Earlier]]:
    """The record to take without asking, or else those to ask about."""
    if wanted == NONE or (wanted is None and project.is_set_up):
        return None, []
    found = earlier_records(project)
    if wanted is not None:
        return _named(project, wanted, found), []
    filled = [each for each in found if not each.counts or any(each.counts.values())]
    # One without records may still have settings.
    sure = [each for each in filled or found if not each.doubt and not each.clone.is_live]
    in_place = [each for each in sure if each.clone.home == project.repo.home]
    if len(in_place) == 1:
        return in_place[0], []
    if len(sure) == 1 and all(each.doubt for each in filled if each is not sure[0]):
        return sure[0], []
    return None, filled


def _named(project: Project, wanted: str, found: list[Earlier]) -> Earlier:
    path = os.path.realpath(os.path.expanduser(wanted))
    named = [clone for clone in _others(project) if wanted == clone.id or path == clone.path]
    if len(named) != 1:
        ids = ", ".join(f"{clone.id} ({clone.path})" for clone in named or _others(project))
        message = f"{wanted!r} names {count(len(named), 'record')} of another clone."
        raise UptakeError("not_found", message, f"Give one of: {ids}." if ids else "Leave the option out.")
    unrelated = Earlier(named[0], "it is of another project", durable_copy.counts(named[0].folder))
    return next((each for each in found if each.clone == named[0]), unrelated)


def copies_of(project: Project) -> list[Path]:
    """This clone's durable copy, and those that its deleted clones left."""
    own = mirror.folder_of(project.repo.home)
    found = [
        each.clone for each in earlier_records(project) if not each.doubt or each.clone.path == project.root
    ]
    left = [clone.folder for clone in found if not clone.is_live]
    owner = next((clone for clone in clones(user_data_folder()) if str(clone.folder) == own), None)
    is_anothers = owner and owner.is_live and owner.home != project.repo.home  # this one came by `cp`
    return [*left, Path(own)] if own and not is_anothers else left


def take(project: Project, earlier: Earlier, now: float) -> list[str]:
    """Returns the settings that were left out. The earlier copy goes last, so a rerun finishes the work."""
    clone, was_live = earlier.clone, earlier.clone.is_live
    project.home.mkdir(mode=0o700, exist_ok=True)
    left_out = _take_settings(project, earlier)
    try:
        found = (
            _merge(project, clone, now)
            if database.was_created(project.home)
            else _rebuild(project, clone, now)
        )
    except sqlite3.DatabaseError as error:
        if durable_copy.is_sound(clone.folder):
            raise
        project.warn(f"The record in {clone.folder} is damaged, and stays there: {error}.")
        return left_out
    if lost := losses(found):
        project.warn(f"The record in {clone.folder} is damaged, and stays there. {lost}")
    if not was_live:
        for event in (clone.folder / inbox.FOLDER).glob("*.json"):
            write_whole(project.home / inbox.FOLDER / event.name, event.read_bytes())
        with suppress(OSError, sqlite3.OperationalError):  # it stays until this clone has its own
            folder = copying.catch_up(project.store, user_data_folder())
            copying.note_clone(project.repo, folder, user_config_folder())
            if (clone.folder / inbox.FOLDER).is_dir():
                shutil.copytree(clone.folder / inbox.FOLDER, folder / inbox.FOLDER, dirs_exist_ok=True)
            if not lost:
                (clone.folder / mirror.FILE).unlink()
                shutil.rmtree(clone.folder)
    return left_out


def resume_work(project: Project) -> None:
    """Answers may have been waiting for their grade when the clone went."""
    if inbox.waiting(project.repo) or jobs.pending(project.store):
        wake(project.repo)


def _rebuild(project: Project, clone: Clone, now: float) -> Salvaged:
    path = project.home / database.FILE
    with lifecycle.draft_beside(path) as (store, draft):
        found = salvage.from_copy(clone.folder, store, now)
        store.close()
        if not path.exists():
            os.replace(draft, path)
            return found
    return _merge(project, clone, now)


def _merge(project: Project, clone: Clone, now: float) -> Salvaged:
    """Into a store that is already there, as an import does."""
    from uptake.sync.merge_records import RecordMerger, Unusable

    merger = RecordMerger(project, PROJECT, now)
    with closing(scratch.empty()) as earlier:
        found = salvage.from_copy(clone.folder, earlier, now)
        for batch in batched(records.every(earlier), 500):
            with project.store.writing():
                for kind, fields in batch:
                    try:
                        merger.take(kind, fields, is_own=True)
                    except Unusable:
                        subject = records.subject_of(earlier, kind, fields)
                        if not subject or not records.is_erased(project.store, subject):
                            found.lost[kind] += 1
        merger.finish()
        salvage.add_the_rest(earlier, project.store)
    return found


def _take_settings(project: Project, earlier: Earlier) -> list[str]:
    """What this clone has set already stays, and lists of privacy rules add up."""
    file = project.settings_files["local"]
    theirs = settings.load_settings({"local": str(earlier.clone.folder / settings.FILE)})
    ours = settings.load_settings({"local": file})
    barred = (*_NEVER_BACK, *_SAME_PROJECT_ONLY) if earlier.doubt else _NEVER_BACK
    for key in theirs.origins.keys() - ours.origins.keys():
        if not key.startswith(barred) and not OPTIONS[key].adds_up:
            write_setting(file, "local", key, theirs[key])
    if missing := [rule for rule in theirs[settings.RULES] if rule not in ours[settings.RULES]]:
        write_setting(file, "local", settings.RULES, [*ours[settings.RULES], *missing])
    if earlier.clone.ignore:
        kept_rules.replace(project.repo, [*kept_rules.read(project.repo), *earlier.clone.ignore], "")
    project.reload_settings()
    return sorted(key for key in theirs.origins if key.startswith(barred))


def losses(found: Salvaged) -> str:
    """In sentences. Empty if nothing was lost."""
    said = []
    if lost := +found.lost:
        rows = ", ".join(f"{count(number, 'row')} of {table}" for table, number in sorted(lost.items()))
        named = f" ({', '.join(found.lost_handles)})" if found.lost_handles else ""
        said.append(f"No copy has {rows}{named}.")
    if found.unsure:
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(found.as_of)) if found.as_of else None
        what = f"what was written after {when}" if when else "an unknown number of rows"
        said.append(f"In {', '.join(found.unsure)}, {what} could not be read.")
    return " ".join(said)
