"""Read the files of the repository that lessons follow: instruction files and solution documents."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from uptake.agents.instructions import most_loaded
from uptake.core import text_links
from uptake.core.clients import CLIENTS
from uptake.core.errors import UptakeError
from uptake.core.files import MAX_SOURCE_BYTES
from uptake.core.paths import may_read
from uptake.exchange.importers import compound, rule_files, rules
from uptake.exchange.importers.formats import RULES, SOLUTION
from uptake.exchange.importers.input_file import InputFile
from uptake.exchange.importers.items import ImportedLesson, Where, attempted
from uptake.exchange.importers.trusted_text import TrustedText
from uptake.lessons.already_loaded import stamp
from uptake.lessons.drafts import LessonDraft
from uptake.project import Project
from uptake.store.followed import INSTRUCTIONS
from uptake.text.front_matter import text_of

_DEEPEST = 5  # of imports, as in the clients
_IMPORTED = (
    ".md",
    ".mdc",
    ".markdown",
    ".txt",
)  # people also import code and package.json, which hold no rules
_CONFLICT = re.compile(rb"^<{7} .*^>{7} ", re.MULTILINE | re.DOTALL)


@dataclass
class Found:
    where: Where
    lesson: ImportedLesson
    clients: set[str] = field(default_factory=set)  # those that load it by themselves
    is_news: bool = False  # to the store


@dataclass
class Reading:
    """One file. If it is gone or private, it has nothing."""

    path: str
    stamp: str
    format: str | None = None
    found: list[Found] = field(default_factory=list)
    skipped: list[tuple[Where, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_broken: bool = False  # then its lessons stay as they are
    reached_from: set[str] = field(default_factory=set)  # the files that are, import or link to it


class FileReader:
    def __init__(self, project: Project, texts: TrustedText) -> None:
        self.project, self.root, self.texts = project, project.root, texts
        self.readings: dict[str, Reading] = {}
        self._parsed: dict[str, rules.RuleText | None] = {}
        self._reach: dict[
            str, list[tuple[list[str], set[str]]]
        ] = {}  # globs and clients, by each way to a file

    def documents(self, paths: Sequence[str]) -> None:
        readings = [self._reading(path, path) for path in paths]
        self.texts.prepare([path for path in paths if self._may_read(path)])
        for reading in readings:
            if (data := self._data(reading)) is None:
                continue
            source = InputFile(Path(self.root, reading.path), io.BytesIO(data), self.project)
            try:
                if compound.is_solution(source):
                    reading.format = SOLUTION.name
                    for where, item in compound.read_solution(source):
                        _keep(reading, where, item, set())
            except (ValueError, UptakeError) as error:
                _break(reading, str(error))
            reading.warnings += source.warnings
            reading.is_broken |= bool(reading.format) and not reading.found

    def instructions(self, entries: Sequence[str]) -> None:
        self.texts.prepare([path for path in entries if self._may_read(path)])
        for entry in entries:
            is_text_link = text_links.target_of(os.path.join(self.root, entry))  # no client follows that
            clients = set() if is_text_link else rule_files.clients_of(self.root, entry)
            self._walk(entry, clients)
        for path, reach in self._reach.items():
            self._take_rules(self.readings[path], reach)

    def _walk(self, entry: str, clients: set[str]) -> None:
        """Breadth first, so that each file is met once, and at its least depth."""
        waiting: list[tuple[str, list[str], set[str], int]] = [(entry, [], clients, 0)]
        seen = set()
        for name, globs, loaders, depth in waiting:
            path = self._resolved(self._reading(name, entry))
            if path is None or path in seen or (text := self._text(self._reading(path, entry))) is None:
                continue
            seen.add(path)
            if text.globs or not depth:
                globs = rules.within(rule_files.folder_of(entry), text.globs)
            self._reach.setdefault(path, []).append((globs, loaders))
            importers = {client for client in loaders if CLIENTS[client].follows_imports}
            if depth < _DEEPEST:
                waiting += [
                    (each, globs, importers, depth + 1) for each in self._imported(path, text.imports)
                ]

    def _imported(self, path: str, imports: Iterable[str]) -> Iterable[str]:
        for written in dict.fromkeys(each.rstrip(".,;:)") for each in imports):
            if not written.lower().endswith(_IMPORTED) and not rule_files.is_rule_file(written):
                continue
            target = os.path.normpath(os.path.join(os.path.dirname(path), written)).replace(os.sep, "/")
            if written.startswith("~") or os.path.isabs(written) or target.startswith("../"):
                self.readings[path].skipped.append((f"@{written}", "It is outside the repository."))
            else:
                yield target

    def _resolved(self, reading: Reading) -> str | None:
        """The file that it is, or links to."""
        full = os.path.join(self.root, reading.path)
        target = self.project.repo.relative(text_links.target_of(full) or full)
        if target == reading.path:
            return target
        self._data(reading)
        if target is None:
            reading.skipped.append((None, "It links to a place outside the repository."))
        steps = [reading.path, *(each.as_posix() for each in Path(reading.path).parents[:-1])]
        self.texts.prepare(steps)  # the link may be a folder above it
        is_trusted = self.texts.held.keys().isdisjoint(steps)
        return target if is_trusted and self._may_read(reading.path) else None

    def _text(self, reading: Reading) -> rules.RuleText | None:
        if reading.path not in self._parsed:
            self._parsed[reading.path] = None
            if (data := self._data(reading)) is not None:
                reading.format = RULES.name
                try:
                    self._parsed[reading.path] = rules.rules_in(text_of(data))
                except ValueError as error:
                    _break(reading, str(error))
        return self._parsed[reading.path]

    def _take_rules(self, reading: Reading, reach: list[tuple[list[str], set[str]]]) -> None:
        text, path = self._parsed[reading.path] or rules.RuleText(), reading.path
        is_narrow = all(globs for globs, _ in reach)
        scope = [each for globs, _ in reach for each in globs] if is_narrow else []
        parts = {client: self._loaded_part(client, path) for _, clients in reach for client in clients}
        reading.warnings += filter(None, [text.fault])

        def lesson(rule: rules.Rule) -> ImportedLesson:
            anchors = rules.anchors_for(scope)
            draft = LessonDraft(
                rule.text, context=rule.context, anchors=anchors, source=INSTRUCTIONS, source_file=path
            )
            return ImportedLesson(draft, origin=path)

        for rule in text.rules:
            clients = {client for client, part in parts.items() if part is None or rule.text in part}
            _keep(reading, rule.line, attempted(lesson, rule), clients)

    def _loaded_part(self, client: str, path: str) -> set[str] | None:
        """The rules that it reads, if it stops before the end."""
        data, most = self.texts.data(path) or b"", most_loaded(CLIENTS[client], self.root, path)
        if most is None or len(data) <= most:
            return None
        return {
            rule.text
            for rule in rules.rules_in(data[:most].decode("utf-8-sig", "ignore").replace("\r", "")).rules
        }

    def _reading(self, path: str, entry: str) -> Reading:
        reading = self.readings.setdefault(path, Reading(path, stamp(self.root, path)))
        reading.reached_from.add(entry)
        return reading

    def _may_read(self, path: str) -> bool:
        return may_read(path, self.project.settings["privacy.ignore"])

    def _data(self, reading: Reading) -> bytes | None:
        if not self._may_read(reading.path):
            reading.skipped.append((None, "Its path is private. Name it to import it."))
            return None
        data, full = self.texts.data(reading.path), os.path.join(self.root, reading.path)
        if author := self.texts.held.get(reading.path):
            reason = f"{author} changed it on a branch that is not merged. Name it to import that version."
            reading.skipped.append((None, reason))
        elif data is None and os.path.isfile(full) and os.path.realpath(full) == full:
            _break(reading, f"It cannot be read, or is over {MAX_SOURCE_BYTES:,} bytes.")
        if data and _has_conflict(data):
            _break(reading, "It has a merge conflict.")
            return None
        return data


def _has_conflict(data: bytes) -> bool:
    """One in a code block is an example."""
    found = _CONFLICT.search(data) if b"\n>>>>>>> " in data else None
    return found is not None and data.count(b"```", 0, found.start()) % 2 == 0


def _keep(reading: Reading, where: Where, item: object, clients: set[str]) -> None:
    if isinstance(item, ImportedLesson):
        item.draft.source_file = reading.path
        reading.found.append(Found(where, item, clients))
    else:
        reading.skipped.append((where, str(item)))


def _break(reading: Reading, reason: str) -> None:
    reading.is_broken = True
    reading.skipped.append((None, reason))
