"""Store what the readers yield."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from functools import cache
from itertools import islice
from pathlib import Path

from uptake.core.errors import UptakeError
from uptake.core.files import file_error, file_fingerprint
from uptake.core.paths import is_private, may_read
from uptake.core.plain_text import clean
from uptake.exchange.exporters.jsonl import Restoring
from uptake.exchange.importers import following, formats, preferences, rule_files, usual_files
from uptake.exchange.importers.dry_run import dry_run_of
from uptake.exchange.importers.following import Progress
from uptake.exchange.importers.input_file import InputFile, opened
from uptake.exchange.importers.items import ImportedLesson, Item, Pause, Profile, Rows, Setting
from uptake.exchange.importers.summary import FileTally, ImportSummary
from uptake.lessons import edit
from uptake.project import Project
from uptake.store import lessons, signals
from uptake.store.lessons import PERSONAL, PROJECT, LessonStatus
from uptake.store.records import LESSON
from uptake.store.search_index import Bulk
from uptake.store.signals import Signal
from uptake.sync.merge_records import Unusable

KNOWN = "It is already known."
_BATCH, _LARGEST_BATCH = 500, 1500  # in one transaction, so that no hook is locked out for long


def bring_in(
    project: Project, paths: Sequence[Path], name: str | None, dry_run: bool, now: float, progress: Progress
) -> ImportSummary:
    """From files and folders, or with none the usual places. `name` is the project wanted from Engram.

    A path that cannot be imported stops no other, and is an error only if none can be.
    """
    with dry_run_of(project) if dry_run else nullcontext(project) as target:
        loader, failures = _Loader(target, name, dry_run, now, progress), []
        if not paths:
            loader.read_usual()
        for path in paths:
            try:
                loader.read_named(path)
            except (UptakeError, OSError) as error:
                failures.append(file_error(error) if isinstance(error, OSError) else error)
                if failures[-1].code.startswith("store_") or len(failures) == len(paths):
                    raise
        for failure in failures:
            project.warn(failure.message)
        loader.finish()
    return loader.summary


class _Loader:
    def __init__(self, project: Project, name: str | None, dry_run: bool, now: float, progress: Progress):
        self.project, self.name, self.dry_run, self.now = project, name, dry_run, now
        self.progress = progress
        self.summary, self.restoring = ImportSummary(), Restoring(project, now)
        self.bulk = cache(Bulk)
        self.to_follow: list[str] = []  # files of this repository, which are read last and all together

    def read_usual(self) -> None:
        repo = self.project.repo
        for file in usual_files.usual_files(repo):
            if usual_files.is_another_projects(file, repo):
                self.project.warn(f"{file} is from a session in another folder. To import it, name it.")
            else:
                self.read_found(file, None)
        self.follow(None)

    def read_named(self, path: Path) -> None:
        self.to_follow, earlier = [], len(self.summary.sources)
        is_folder = str(path) != "-" and path.is_dir()
        if is_folder:
            for file in usual_files.files_in(path):
                self.read_found(file, path)
        else:
            self.read(path)
        self.follow(path)
        if is_folder and not any(tally.format for tally in self.summary.sources[earlier:]):
            raise UptakeError("unknown_format", f"{path} holds nothing to import.", formats.KNOWN)

    def read_found(self, path: Path, within: Path | None) -> None:
        """The person did not name this file, so the privacy rules hold, and its faults stop no other."""
        inside = self._inside(path)
        if inside and rule_files.is_rule_file(inside):
            self.to_follow.append(inside)
            return
        if reason := self._reason_not_to_open(path, within):
            self.summary.sources.append(FileTally(self._shown(path)))
            self.summary.skip(None, reason)
            return
        try:
            self.read(path)
        except (UptakeError, OSError) as error:
            failure = file_error(error) if isinstance(error, OSError) else error
            if failure.code.startswith("store_"):
                raise
            self.summary.skip(None, failure.message.removeprefix(f"{path} cannot be imported. "))
            if path.suffix != ".md":  # a folder of documents often has a README
                self.project.warn(failure.message)

    def _reason_not_to_open(self, path: Path, within: Path | None) -> str | None:
        repo = self.project.repo
        roots = [within] if within else [Path(repo.root), Path(repo.main_root)]
        for root in (root for root in roots if path.is_relative_to(root)):
            if path.resolve() != root.resolve() / path.relative_to(root):
                return "It is behind a symlink. Name it to import it."
        inside = repo.relative(str(path))
        if inside and path.suffix == ".md" and is_private(inside, self.project.settings["privacy.ignore"]):
            return "Its path is private. Name it to import it."
        return None

    def _shown(self, path: Path) -> str:
        return str(path).removeprefix(os.path.join(os.getcwd(), ""))

    def read(self, path: Path) -> None:
        tally = FileTally(self._shown(path))
        self.summary.sources.append(tally)
        with opened(path, self.project) as source:
            source.wanted = self.name
            try:
                format = formats.format_of(source)
                if inside := self._followed_as(source, format):
                    self.to_follow.append(inside)
                    self.summary.sources.pop()
                    return
                self._read(source, format, tally)
            except ValueError as error:
                if tally.imported or tally.skipped:  # readers refuse a file before its first record
                    raise
                raise UptakeError(
                    "unknown_format", f"{path} cannot be imported. {error}", formats.KNOWN
                ) from None
        tally.format = format.name
        for warning in source.warnings:
            self.project.warn(f"{tally.file}: {warning}")

    def _inside(self, path: Path) -> str | None:
        """From the repository's root. A link keeps its own name, by which a client loads it."""
        folder = Path(os.path.realpath(path.parent))
        if not folder.is_relative_to(self.project.root):
            return None
        return (folder / path.name).relative_to(self.project.root).as_posix()

    def _followed_as(self, source: InputFile, format: formats.Format) -> str | None:
        """A private file that the person named is read this once."""
        if not (source.path and source.repo_path):
            return None
        name = self._inside(source.path) or source.repo_path
        if not all(
            may_read(each, self.project.settings["privacy.ignore"]) for each in (name, source.repo_path)
        ):
            return None
        if format == formats.RULES and rule_files.is_rule_file(name):
            return name
        return source.repo_path if format == formats.SOLUTION else None

    def follow(self, path: Path | None) -> None:
        """Read this repository's instruction files and solution documents, and follow them from now on."""
        project, vouched = self.project, {}
        if path is None or path.resolve() == Path(project.root):
            scopes = [following.USUAL]
        elif not self.to_follow:
            return
        elif path.is_dir() and (folder := project.repo.relative(str(path))):
            scopes = [f"{folder}/"]
        else:
            scopes = self.to_follow
            if path.is_file() and (named := project.repo.relative(str(path))):
                vouched[named] = file_fingerprint(project.root, named) or ""
        told = {tally.file for tally in self.summary.sources}
        for reading in following.start(project, scopes, vouched, self.now, self.progress):
            tally = FileTally(self._shown(Path(project.root, reading.path)), reading.format)
            if tally.file in told or not (reading.format or reading.skipped):
                continue
            self.summary.sources.append(tally)
            tally.imported = sum(found.is_news for found in reading.found)
            self.summary.taken[LESSON] += tally.imported
            known = [(found.where, KNOWN) for found in reading.found if not found.is_news]
            for where, reason in [*dict.fromkeys(reading.skipped), *known]:
                self.summary.skip(where, reason)
            for warning in reading.warnings:
                project.warn(f"{tally.file}: {warning}")

    def _read(self, source: InputFile, format: formats.Format, tally: FileTally) -> None:
        entries = format.read(source)
        # A batch is read and redacted before the lock is taken, which is when hooks get their turn.
        # Batches grow, since a commit costs more the larger the indexes are.
        while batch := list(islice(entries, min(max(_BATCH, tally.imported // 20), _LARGEST_BATCH))):
            with ExitStack() as transactions:
                # Always in the order in which a purge takes them.
                for scope in sorted({_scope_of(item) for _, item in batch if not isinstance(item, str)}):
                    store = self.project.store_for(scope)
                    transactions.enter_context(store.writing())
                    transactions.enter_context(self.bulk(store))
                for where, item in batch:
                    if reason := self._take(item):
                        self.summary.skip(where, reason)
                    else:
                        tally.imported += 1
            self.progress(source.raw.tell(), source.size)

    def _take(self, item: Item) -> str | None:
        """The reason, if it is skipped."""
        try:
            if isinstance(item, str):
                return item
            if isinstance(item, ImportedLesson):
                return self._take_lesson(item)
            if isinstance(item, Rows):
                return self._take_rows(item)
            if isinstance(item, Signal):
                is_new = signals.add(self.project.store, item)
                self.summary.taken["signal"] += is_new
                return None if is_new else KNOWN
            return self._take_preference(item)
        except Unusable as error:
            return str(error)
        except UptakeError as error:
            return error.message

    def _take_lesson(self, found: ImportedLesson) -> str | None:
        draft, store = found.draft, self.project.store_for(found.draft.scope)
        at, changed_at = (
            min(time or self.now, self.now) for time in (found.at, found.changed_at or found.at)
        )
        if found.whole and lessons.origin(store, edit.origin_key(found.whole)):
            return KNOWN
        if draft.topic and (known := lessons.on_topic(store, draft.topic)):
            latest = max([known.revised_at, *(item["at"] for item in lessons.evidence(store, known))])
            if found.changed_at and latest > changed_at:
                draft.topic = None  # older words must not replace newer ones
            else:
                at = changed_at if found.changed_at else self.now
        if (lesson := edit.adopt(self.project, draft, at)) is None:
            return KNOWN
        lessons.note_arrival(store, lesson, self.now)
        if found.origin:
            lessons.add_evidence(store, lesson, draft.source, clean(found.origin)[:300], changed_at)
        if found.archived:
            lessons.revise(
                store, lesson, draft.source, "archived", max(at, changed_at), status=LessonStatus.ARCHIVED
            )
        self.summary.taken[LESSON] += 1
        return None

    def _take_rows(self, item: Rows) -> str | None:
        return None if [self.restoring.take(row) for row in item.rows][-1] else KNOWN

    def _take_preference(self, item: Setting | Pause | Profile) -> str | None:
        reason = preferences.take(self.project, item, self.dry_run, self.now)
        if reason is None:
            self.summary.taken[type(item).__name__.lower()] += 1
            if isinstance(item, Setting):
                self.summary.settings[item.key] = self.project.settings[item.key]
        return reason

    def finish(self) -> None:
        self.summary.taken += self.restoring.taken
        if self.restoring.mergers and not self.dry_run:
            from uptake.review.scheduling import refresh

            self.restoring.finish()
            refresh(self.project.store, self.now)


def _scope_of(item: Item) -> str:
    if isinstance(item, ImportedLesson):
        return item.draft.scope
    return PERSONAL if isinstance(item, Rows) and item.rows[0].get("scope") == PERSONAL else PROJECT
