"""Plan where a lesson is written. Nothing here changes a file."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from uptake.agents.instructions import loads, most_loaded
from uptake.core.errors import UptakeError
from uptake.core.paths import is_private
from uptake.lessons.already_loaded import MEMORY_BYTES, MEMORY_LINES, mark
from uptake.project import Project
from uptake.store import proposals
from uptake.store.lessons import Lesson
from uptake.store.proposals import ALWAYS, ENTRY, FILE, MEMORY, OVERFLOW, WITH_FILES, Placement, Proposal
from uptake.wrapup.routes import destinations, documents, generated, managed_section, wordings
from uptake.wrapup.routes.destinations import is_off, shown
from uptake.wrapup.routes.managed_section import MORE, Document
from uptake.wrapup.routes.route import Route, Write

INLINE_LINES = 5
FULL_LINES, MOST_LINES = 230, 250  # of an instruction file


def plan(project: Project, lesson: Lesson, proposal: Proposal) -> Route:
    """For a repeat, `lesson` is the one repeated. The writes belong to the proposal, for `undo`."""
    planner = _Planner(project, lesson, proposal)
    routes = {
        proposals.CODE: planner.code,
        proposals.BEHAVIOUR: planner.behaviour,
        proposals.PROCEDURE: planner.procedure,
        proposals.SKILL: planner.skill,
        proposals.FACT: planner.fact,
        proposals.JUDGMENT: planner.judgment,
    }
    personal = proposal.kind == proposals.BEHAVIOUR and proposal.everywhere
    setting = "routes.personal" if personal else f"routes.{proposal.kind}"
    if proposal.kind in routes and not proposal.parts.get("store_only") and not is_off(project, setting):
        try:
            routes[proposal.kind]()
        except _Generated as reason:
            return Route(notes=[str(reason)])
    return planner.route


class _Generated(Exception):
    """A tool writes the file, so the lesson stays in the store."""


class _Planner:
    def __init__(self, project: Project, lesson: Lesson, proposal: Proposal) -> None:
        self.project, self.proposal, self.route = project, proposal, Route()
        words = {"content": lesson.content, "title": lesson.title, "context": lesson.context}
        self.lesson = lesson.but(**destinations.portable(project, words))
        self.written = wordings.known(project, lesson.handle)

    def code(self) -> None:
        folder = self._place("routes.code") / documents.problem_of(self.lesson)[0]
        parts = destinations.portable(self.project, self.proposal.parts)
        self._own_file(lambda slug: folder / f"{slug}.md", lambda _: documents.solution(self.lesson, parts))
        if destinations.has_compound_plugin(self.project):
            self.route.notes.append(
                "Compound Engineering is installed: /ce:compound can write this page instead. "
                "Then approve with --route store."
            )

    def behaviour(self) -> None:
        project, lesson = self.project, self.lesson
        if self.proposal.everywhere:
            if not is_off(project, "routes.personal"):
                self._instruct(destinations.personal_file(project))
        elif lesson.anchors and (rules := destinations.rules_folder(project)):
            loaded = WITH_FILES if destinations.loads_rules_from(project, rules) else None
            self._own_file(lambda slug: rules / f"{slug}.md", lambda _: documents.scoped_rule(lesson), loaded)
        elif not is_off(project, "routes.behaviour"):
            self._instruct(destinations.instruction_file(project))

    def procedure(self) -> None:
        found = destinations.runbook(self.project)
        runbook = found and self._followed(found)
        if runbook is None:
            self.behaviour()
        elif runbook.suffix.lower() == ".md" or runbook.is_file():
            self._listed(runbook, documents.entry(self.lesson))
        else:
            self._own_file(lambda slug: runbook / f"{slug}.md", lambda _: documents.companion(self.lesson))

    def skill(self) -> None:
        folder = destinations.skills_folder(self.project)
        self._own_file(
            lambda slug: folder / slug / "SKILL.md",
            lambda path: documents.skill(self.lesson, path.parent.name),
        )

    def fact(self) -> None:
        memory = destinations.memory_file(self.project)
        path = destinations.writable(self.project, "routes.fact") or memory
        if path and path != memory:
            self._listed(path, documents.entry(self.lesson))
        elif path:
            self._entry(path, documents.entry(self.lesson), MEMORY)
            after = self.route.writes[-1].after
            if (
                len(managed_section.lines_of(after)) > MEMORY_LINES
                or len(managed_section.encoded(after)) > MEMORY_BYTES
            ):
                note = f"{path} is at the limit of what is loaded, so uptake gives it to the agent itself."
                self.route = Route(notes=[note])

    def judgment(self) -> None:
        self._listed(self._place("routes.judgment"), documents.dated_entry(self.lesson))

    def _listed(self, path: Path, text: str) -> None:
        """A setting may send any kind to an instruction file, and the size gate holds there too."""
        if destinations.is_instruction_file(self.project, path):
            self._instruct(path)
        else:
            self._entry(path, text)

    def _instruct(self, path: Path) -> None:
        """The size gate: a short rule is inline, a long one behind a pointer, and a full file has neither."""
        project, lesson, handle = self.project, self.lesson, self.lesson.handle
        loaded = ALWAYS if destinations.is_instruction_file(project, path) else None
        path = self._followed(path)
        text, document = documents.entry(lesson), self._document(path)
        is_long = documents.height(lesson) > INLINE_LINES
        if not is_long and _has_room(document, handle, text):
            self._entry(path, text, loaded)
            if loaded:
                self._note_reach(path)
            return
        folder = destinations.companions_folder(project, path)
        if folder is None:
            self.route.notes.append(
                f"It does not fit in {shown(project, path)}, so uptake gives it to the agent itself."
            )
            return
        if is_long:
            file = self._own_file(lambda slug: folder / f"{slug}.md", lambda _: documents.companion(lesson))
            text = documents.pointer(lesson, destinations.cited(project, file))
        if is_long and _has_room(document, handle, text):
            self._entry(path, text)
        else:
            self._overflow(path, document, self._followed(folder / "lessons.md"), text)

    def _note_reach(self, path: Path) -> None:
        """Name each client that will not read the entry, and so gets the rule in its briefing."""
        project, name = self.project, shown(self.project, path)
        after, own_mark = managed_section.encoded(self.route.writes[-1].after), mark(self.lesson.handle)
        end = after.find(own_mark.encode()) + len(own_mark)
        for client in destinations.clients(project):
            most = most_loaded(client, project.root, str(path))
            if path.exists() and not loads(client, project.root, str(path)):
                reason = f"{client.title} does not load {name}"
            elif most is not None and end > most:
                reason = f"{client.title} loads only the first {most:,} bytes of {name}"
            else:
                continue
            self.route.notes.append(f"{reason}, so uptake gives it this rule at the start of each session.")

    def _overflow(self, path: Path, document: Document, overflow: Path, text: str) -> None:
        project, handle = self.project, self.lesson.handle
        name, there = shown(project, path), shown(project, overflow)
        self.route.notes.append(f"{name} is full, so uptake's part is kept in {there}.")
        more = documents.more(destinations.cited(project, overflow))
        emptied = document.with_items([]).with_entry(MORE, more)
        if document.entry(MORE) or (not document.opening and emptied.height >= MOST_LINES):
            self._entry(overflow, text)
            return
        target, moved = self._document(overflow), document.items
        if not target.text:
            target = replace(target, newline=document.newline)
        if Counter(moved) - Counter(target.items):  # else a run that was cut short has copied them
            target = target.with_items([*target.items, *moved])
        self._entry(overflow, text, document=target)
        self._write(
            path, emptied.text, OVERFLOW, " ".join(map(managed_section.name_of, moved)), overflow=there
        )
        self.route.moved = [
            each.but(path=there, loaded=None, created=0)
            for each in proposals.placed_in(project.store, name)
            if each.form == ENTRY and each.marker != handle and document.entry(each.marker)
        ]

    def _place(self, key: str) -> Path:
        if path := destinations.writable(self.project, key):
            return path
        raise UptakeError("bad_setting", f"{key} names no place.", f"Run `uptake config unset {key}`.")

    def _followed(self, path: Path) -> Path:
        target = destinations.followed(self.project, path)
        if target != path:
            names = shown(self.project, path), shown(self.project, target)
            self.route.notes.append("{} leads to {} by a symlink that is checked out as text.".format(*names))
        return target

    def _read(self, path: Path) -> str | None:
        destinations.check_links(self.project, path)
        return managed_section.read(path)

    def _document(self, path: Path) -> Document:
        text = self._read(path)
        if header := generated.header_of(text or ""):
            raise _Generated(
                f"{shown(self.project, path)} is written by a tool (“{header}”), which would overwrite this. "
                "So uptake gives it to the agent itself. To have it there, add it to the tool's source."
            )
        return Document.parse(path, text)

    def _may_replace(self, path: Path, found: str | None, text: str) -> bool:
        """What is there may be from a run that was cut short, an earlier wording, or the person's by now."""
        if found is None or managed_section.digest(found) == managed_section.digest(text):
            return found is None
        if managed_section.digests(found) & {*self.written, managed_section.wording(text)}:
            return True
        if not self.written:  # handles are short, and the file may be shared with other people
            fault = f"has another lesson marked {self.lesson.handle}"
            raise managed_section.refusal(
                path, fault, "Delete that mark there, or choose another place with --route."
            )
        self.route.notes.append(f"{shown(self.project, path)} has your own version, which is kept.")
        return False

    def _entry(
        self, path: Path, text: str, loaded: str | None = None, document: Document | None = None
    ) -> None:
        path = self._followed(path)
        document, handle = document or self._document(path), self.lesson.handle
        if self._may_replace(path, document.entry(handle), text):
            document = document.with_entry(handle, text)
        self._write(path, document.text, ENTRY, _digests(text), loaded)
        self.route.destination = shown(self.project, path)

    def _own_file(
        self, named: Callable[[str], Path], render: Callable[[Path], str], loaded: str | None = None
    ) -> Path:
        project, slug, handle = self.project, documents.slug_of(self.lesson), self.lesson.handle
        # A reworded lesson keeps its file, to which there may be links.
        placed = proposals.placements(project.store, self.proposal.lesson)
        earlier = [
            Path(project.root, each.path) for each in placed if (each.form, each.loaded) == (FILE, loaded)
        ]
        for wished in (*filter(Path.exists, earlier), named(slug), named(f"{slug}-{handle}")):
            path = self._followed(wished)
            found = self._read(path)
            if mark(handle) in found if found is not None else not os.path.lexists(path):
                text = render(path)
                after = text if self._may_replace(path, found, text) else found or ""
                self._write(path, after, FILE, _digests(text), loaded)
                self.route.destination = shown(project, path)
                return path
        raise managed_section.refusal(path, "exists and is not uptake's", "Give the lesson another title.")

    def _write(
        self,
        path: Path,
        after: str,
        form: str,
        digest: str,
        loaded: str | None = None,
        overflow: str | None = None,
    ) -> None:
        before, target = self._read(path), path.resolve()
        if before is None:
            created = proposals.MADE_FILE + sum(not folder.exists() for folder in target.parents)
        elif after != before and not os.access(target, os.W_OK):
            raise managed_section.refusal(
                path, "is read-only", "Make it writable, or choose another place with --route."
            )
        else:
            is_new_block = form != FILE and not Document.parse(path, before).opening
            created = proposals.MADE_BLOCK if is_new_block else 0
        placement = Placement(
            lesson=self.proposal.lesson,
            marker=self.lesson.handle,
            path=shown(self.project, path),
            form=form,
            digest=digest,
            loaded=loaded,
            overflow=overflow,
            created=created,
        )
        ignore = self.project.settings["privacy.ignore"]
        is_hidden = any(is_private(shown(self.project, each), ignore) for each in (path, target))
        self.route.writes.append(Write(path, before, after, placement, is_hidden))
        if path.is_symlink():
            self.route.notes.append(f"{placement.path} is a symlink to {shown(self.project, target)}.")


def _digests(text: str) -> str:
    return " ".join(sorted(managed_section.digests(text)))


def _has_room(document: Document, handle: str, text: str) -> bool:
    """An entry that is there already may stay, if it does not grow."""
    height = document.with_entry(handle, text).height
    if document.entry(handle) and height <= document.height:
        return True
    return height < FULL_LINES and not document.entry(MORE)
