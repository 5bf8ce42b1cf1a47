"""Gather the lessons that were written down in commits, comments and summaries."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from uptake.core import git_refs
from uptake.core.batching import batched
from uptake.core.errors import UptakeError
from uptake.core.plain_text import clean, count, first_few
from uptake.lessons import edit, others_notes
from uptake.lessons.anchoring import anchor_at, joined, view_of
from uptake.lessons.drafts import LessonDraft
from uptake.lessons.edit import SaveOutcome
from uptake.lessons.extraction import new_text, withdrawals
from uptake.lessons.extraction.authors import Authors, Source
from uptake.lessons.extraction.edited_comments import Version, pair_up
from uptake.lessons.extraction.markers import is_placeholder
from uptake.lessons.extraction.new_text import COMMENT, WrittenLesson
from uptake.project import Project
from uptake.project.person import Person
from uptake.store import change_log, lessons, state
from uptake.store.lessons import Lesson, LessonStatus

ADDED, REVISED = SaveOutcome.ADDED, SaveOutcome.REVISED
PROPOSED = LessonStatus.PROPOSED
KNOWN = "It is already known."
_COPIED = "It was copied from somebody else's work."

_TIPS = "extract:commits"  # the latest commits whose history has been read
_FILES = "extract:files"  # path -> its fingerprint, its branch, and {origin key: symbol} of its comments
_AGENTS_FILES = 1000  # the latest changes, whose files are read even in a crowd
_TREE = "extract:tree:"  # with a work tree's root -> its commit, dirty paths and privacy rules then
_CUT_OFF = "extract:cut_off"  # where the history of a shallow clone ended then
_MAX_TIPS = 50
_BATCH = 200  # in one transaction, so that no hook is locked out for long
_NAMED = 5


@dataclass(frozen=True)
class Extracted:
    outcome: str
    where: str
    draft: LessonDraft
    lesson: Lesson | None  # none yet, in a dry run
    author: str | None = None  # unless it is the person


@dataclass
class ExtractionSummary:
    lessons: list[Extracted] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    files: int = 0  # that were read closely
    proposed: list[Extracted] = field(default_factory=list)  # other people's
    archived: list[Lesson] = field(default_factory=list)  # whose commits were taken back

    def skip(self, where: str, reason: str) -> None:
        self.skipped.append({"where": where, "reason": reason})


def extract(project: Project, now: float, dry_run: bool = False, announce: bool = True) -> ExtractionSummary:
    """Whoever calls it without showing the summary leaves `announce` on."""
    if not dry_run:
        others_notes.drop_given_up(project, now)
    return _Extraction(project, now, dry_run).run(announce)


class _Extraction:
    def __init__(self, project: Project, now: float, dry_run: bool) -> None:
        self.project, self.store, self.now, self.dry_run = project, project.store, now, dry_run
        self.view, self.summary = view_of(project), ExtractionSummary()
        self.branch = git_refs.branch(project.root)
        self.files: dict[str, Any] = state.get(self.store, _FILES, {})
        self.taken: set[str] = set()
        self.person = Person(project.repo)
        is_deepened = state.get(self.store, _CUT_OFF, []) != self.view.cut_off
        self.rereads = is_deepened or bool(state.get(self.store, others_notes.REREAD))
        self.watched: dict[str, dict[str, list[str]]] = {others_notes.WATCHED: {}, withdrawals.OWN: {}}

    def run(self, announce: bool) -> ExtractionSummary:
        store, view = self.store, self.view
        tips, before = [] if self.rereads else state.get(store, _TIPS, []), dict(self.files)
        undone = withdrawals.reverted(view, tips)
        # Comments come first, so that a lesson which a commit repeats has its anchor.
        in_files = self._read_files()
        committed = [each for each in new_text.in_commits(view, tips) if not self._is_undone(each, undone)]
        drafts = self._drafts([*in_files, *committed])
        self._note_comments(drafts)
        replaced = self._replaced(before, drafts)
        authors = Authors(view, self.person, sorted({each.path for each in in_files}))
        try:
            for batch in batched(drafts, _BATCH):
                # Git is asked before the store is locked.
                sources = [
                    authors.of(finding) if key in replaced or not lessons.origin(store, key) else None
                    for key, finding, _ in batch
                ]
                with store.writing():
                    for (key, finding, draft), source in zip(batch, sources, strict=True):
                        self._take(key, finding, draft, replaced.get(key), source)
                    self._save_watched()
            if not self.dry_run:
                self._finish(tips, undone)
        finally:
            if announce and not self.dry_run and (notice := _notice(self.summary)):
                state.tell(store, None, notice, self.now)
        return self.summary

    def _is_undone(self, finding: WrittenLesson, undone: dict[str, str]) -> bool:
        is_undone = finding.commit is not None and finding.commit.id in undone
        if is_undone:
            self.summary.skip(finding.where, "Its commit was reverted.")
        return is_undone

    def _save_watched(self) -> None:
        for name, added in self.watched.items():
            if added:
                state.put(self.store, name, state.get(self.store, name, {}) | added)
                added.clear()

    def _finish(self, tips: list[str], undone: dict[str, str]) -> None:
        store, view = self.store, self.view
        with store.writing():
            state.put(store, _TIPS, list(filter(None, dict.fromkeys([view.head, *tips])))[:_MAX_TIPS])
            state.put(store, _FILES, self.files)
            state.put(store, _TREE + view.root, [view.head, self.dirty, list(view.ignore)])
            state.put(store, _CUT_OFF, view.cut_off)
            state.drop(store, others_notes.REREAD)
        present = {path: {*file["comments"], *file.get("bullets", ())} for path, file in self.files.items()}
        withdrawals.drop_proposals(self.project, set(undone), present, self.now)
        by_person = {id for id, author in undone.items() if self.person.is_(author)}
        self.summary.archived = withdrawals.archive_own(self.project, view, by_person, present, self.now)

    @cached_property
    def dirty(self) -> list[str]:
        return new_text.uncommitted(self.view, change_log.lately_changed(self.store, _AGENTS_FILES))

    def _read_files(self) -> list[WrittenLesson]:
        view, changed, findings = self.view, [], []
        head, dirty, ignore = state.get(self.store, _TREE + view.root, (None, [], []))
        since = head if ignore == list(view.ignore) else None
        paths = new_text.files_to_read(view, since, self.dirty, dirty)
        for path in sorted({*paths, *filter(view.may_read, self.files)}) if self.rereads else paths:
            if path in view.left_out:  # a sparse checkout has not deleted it
                continue
            if not new_text.has_signs(view, path):
                self.files.pop(path, None)
                if reason := new_text.why_unread(view, path):
                    self.summary.skip(path, reason)
            elif self.rereads or self.files.get(path, {}).get("fingerprint") != view.fingerprint(path):
                changed.append(path)
        generated = new_text.generated(view, changed)
        for path in changed:
            if path in generated:
                self.summary.skip(path, "It is generated or vendored.")
                continue
            self.files[path] = {
                "fingerprint": view.fingerprint(path),
                "branch": self.branch,
                "comments": {},
            }
            self.summary.files += 1
            try:
                findings += new_text.in_file(view, path)
            except UptakeError as error:
                self.summary.skip(path, error.message)
        return findings

    def _drafts(self, findings: list[WrittenLesson]) -> list[tuple[str, WrittenLesson, LessonDraft]]:
        drafts = []
        for finding in findings:
            try:
                draft = LessonDraft(finding.text, source=finding.source)
            except UptakeError as error:
                self.summary.skip(finding.where, error.message)
                continue
            if is_placeholder(draft.content):
                self.summary.skip(finding.where, "It is a placeholder.")
                continue
            if finding.source == COMMENT:
                draft.anchors = [anchor_at(self.view, finding.path, finding.symbol)]
            drafts.append((edit.origin_key(draft.content), finding, draft))
        return drafts

    def _note_comments(self, drafts: list[tuple[str, WrittenLesson, LessonDraft]]) -> None:
        for key, finding, _ in drafts:
            if finding.source == COMMENT:
                self.files[finding.path]["comments"][key] = finding.symbol.name if finding.symbol else ""
            elif finding.path:
                self.files[finding.path].setdefault("bullets", []).append(key)

    def _replaced(
        self, before: dict[str, Any], drafts: list[tuple[str, WrittenLesson, LessonDraft]]
    ) -> dict[str, str]:
        """The key of each edited comment, with the id of the lesson that it used to be."""
        present = {key for file in self.files.values() for key in file["comments"]}
        gone, ids = [], {}
        for path, file in before.items():
            for key, symbol in file["comments"].items():
                if key not in present and (id := lessons.origin(self.store, key)):
                    lesson, ids[key] = lessons.find(self.store, id), id
                    gone.append(Version(key, path, symbol, file["branch"], lesson.content if lesson else ""))
        new, undone = [], {}
        for key, finding, draft in (each for each in drafts if gone and each[1].source == COMMENT):
            symbol = self.files[finding.path]["comments"][key]
            if (id := lessons.origin(self.store, key)) is None:
                new.append(Version(key, finding.path, symbol, self.branch, draft.content))
            # Earlier words on another branch are just old. On this one, the edit was undone.
            elif any(ids[old.key] == id and old.branch == self.branch for old in gone):
                undone[key] = id
        return undone | {key: ids[old.key] for key, old in pair_up(gone, new).items()}

    def _take(
        self,
        key: str,
        finding: WrittenLesson,
        draft: LessonDraft,
        replaces: str | None,
        source: Source | None,
    ) -> None:
        """A note that is known already, and revises nothing, has no `source`."""
        store, kept = self.store, len(self.summary.lessons)
        twin = lessons.with_content(store, draft.content)
        # Repeating words that wait for approval, as a squash or a patch does, is no approval.
        is_anothers = twin and twin.status in edit.UNKEPT and others_notes.author_of(store, twin)
        if source and source.author:
            self._propose(key, finding, draft, replaces, source.author, source.commit)
        elif is_anothers or (source and source.is_copied):
            self.summary.skip(finding.where, _COPIED)
        else:
            self._keep(key, finding, draft, replaces)
            for each in self.summary.lessons[kept:]:
                if each.lesson and source and not self.dry_run:
                    lessons.note_arrival(store, each.lesson, self.now)
                    self.watched[withdrawals.OWN][each.lesson.id] = [source.commit, finding.path]

    def _propose(
        self,
        key: str,
        finding: WrittenLesson,
        draft: LessonDraft,
        replaces: str | None,
        author: str,
        commit: str,
    ) -> None:
        store, lesson = self.store, None
        if key in self.taken or lessons.origin(store, key) or not others_notes.is_new(store, draft.content):
            self.summary.skip(finding.where, KNOWN)
            return
        if not self.dry_run:
            earlier = lessons.find(store, replaces or "-")
            handles = [earlier.handle] if earlier and earlier.status == LessonStatus.ACTIVE else []
            lesson = others_notes.propose(self.project, draft, author, finding.where, self.now, handles)
            self.watched[others_notes.WATCHED][lesson.id] = [commit, finding.path]
        self.summary.proposed.append(Extracted(PROPOSED, finding.where, draft, lesson, clean(author)))
        self.taken.add(key)

    def _keep(self, key: str, finding: WrittenLesson, draft: LessonDraft, replaces: str | None) -> None:
        if replaces and key not in self.taken:
            self._revise(key, finding, draft, replaces)
        elif self.dry_run and key not in self.taken and not lessons.origin(self.store, key):
            self.summary.lessons.append(Extracted(ADDED, finding.where, draft, None))
        elif not self.dry_run and (lesson := self._adopt(key, finding, draft)):
            self.summary.lessons.append(Extracted(ADDED, finding.where, draft, lesson))
        else:
            self.summary.skip(finding.where, KNOWN)
        self.taken.add(key)

    def _adopt(self, key: str, finding: WrittenLesson, draft: LessonDraft) -> Lesson | None:
        # A line that has only shifted is no new evidence.
        evidence = finding.where
        if (id := lessons.origin(self.store, key)) and (known := lessons.find(self.store, id)):
            cited = (item["text"].rpartition(":")[0] for item in lessons.evidence(self.store, known))
            evidence = "" if finding.path and finding.path in cited else finding.where
        return edit.adopt(self.project, draft, min(finding.at or self.now, self.now), evidence)

    def _revise(self, key: str, finding: WrittenLesson, draft: LessonDraft, id: str) -> None:
        lesson = lessons.find(self.store, id)
        if not self.dry_run:
            lessons.add_origin(self.store, key, id)
        if lesson is None or lesson.status != LessonStatus.ACTIVE:
            self.summary.skip(finding.where, "Its lesson was forgotten or merged.")
            return
        if not self.dry_run:
            # The person may have cited more places since.
            anchors = joined(draft.anchors, lesson.anchors[1:] + draft.anchors)
            changes = {"content": draft.content, "anchors": anchors}
            lesson = lessons.revise(
                self.store, lesson, COMMENT, "its comment was edited", self.now, **changes
            )
        self.summary.lessons.append(Extracted(REVISED, finding.where, draft, lesson))


def _notice(summary: ExtractionSummary) -> str:
    def named(extracted: list[Extracted]) -> str:
        return first_few(
            [f"{each.lesson.handle} ({each.where})" for each in extracted if each.lesson], _NAMED
        )

    parts = []
    if summary.lessons:
        parts.append(
            f"uptake took {count(len(summary.lessons), 'lesson')} for the agent from your commits, comments "
            f"and summaries: {named(summary.lessons)}. `uptake forget ID` withdraws one."
        )
    if summary.proposed:
        parts.append(
            f"uptake found {count(len(summary.proposed), 'note')} by other people: "
            f"{named(summary.proposed)}. The agent is given none until you approve it in `uptake wrap-up`."
        )
    if summary.archived:
        parts.append(f"uptake archived {archived_note(summary.archived)}")
    return " ".join(parts)


def archived_note(archived: list[Lesson]) -> str:
    return (
        f"{count(len(archived), 'lesson')} whose commit you reverted or amended: "
        f"{first_few([each.handle for each in archived], _NAMED)}. `uptake restore ID` brings one back."
    )
