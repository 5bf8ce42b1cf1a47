"""Gather the lessons that were written down in commits, comments and summaries."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from uptake.core import git_refs
from uptake.core.batching import batched
from uptake.core.errors import UptakeError
from uptake.core.files import MAX_SOURCE_BYTES
from uptake.core.plain_text import count, first_few
from uptake.lessons import edit
from uptake.lessons.anchoring import anchor_at, joined, view_of
from uptake.lessons.drafts import LessonDraft
from uptake.lessons.edit import SaveOutcome
from uptake.lessons.extraction import new_text
from uptake.lessons.extraction.edited_comments import Version, pair_up
from uptake.lessons.extraction.markers import is_placeholder
from uptake.lessons.extraction.new_text import COMMENT, WrittenLesson
from uptake.project import Project
from uptake.store import lessons, state
from uptake.store.lessons import Lesson, LessonStatus

ADDED, REVISED = SaveOutcome.ADDED, SaveOutcome.REVISED
KNOWN = "It is already known."

_TIPS = "extract:commits"  # the latest commits whose history has been read
_FILES = "extract:files"  # path -> its fingerprint, its branch, and {origin key: symbol} of its comments
_TREE = "extract:tree:"  # with a work tree's root -> its commit, dirty paths and privacy rules then
_MAX_TIPS = 50
_BATCH = 200  # in one transaction, so that no hook is locked out for long
_NAMED = 5


@dataclass(frozen=True)
class Extracted:
    outcome: str
    where: str
    draft: LessonDraft
    lesson: Lesson | None  # none yet, in a dry run


@dataclass
class ExtractionSummary:
    lessons: list[Extracted] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    files: int = 0  # that were read closely

    def skip(self, where: str, reason: str) -> None:
        self.skipped.append({"where": where, "reason": reason})


def extract(project: Project, now: float, dry_run: bool = False, announce: bool = True) -> ExtractionSummary:
    """Whoever calls it without showing the summary leaves `announce` on: a pull can bring anyone's text."""
    return _Extraction(project, now, dry_run).run(announce)


class _Extraction:
    def __init__(self, project: Project, now: float, dry_run: bool) -> None:
        self.project, self.store, self.now, self.dry_run = project, project.store, now, dry_run
        self.view, self.summary = view_of(project), ExtractionSummary()
        self.branch = git_refs.branch(project.root)
        self.files: dict[str, Any] = state.get(self.store, _FILES, {})
        self.taken: set[str] = set()

    def run(self, announce: bool) -> ExtractionSummary:
        store, view = self.store, self.view
        tips, before = state.get(store, _TIPS, []), dict(self.files)
        # Comments come first, so that a lesson which a commit repeats has its anchor.
        drafts = self._drafts([*self._read_files(), *new_text.in_commits(view, tips)])
        self._note_comments(drafts)
        replaced = self._replaced(before, drafts)
        try:
            for batch in batched(drafts, _BATCH):
                with store.writing():
                    for key, finding, draft in batch:
                        self._keep(key, finding, draft, replaced.get(key))
        finally:
            if announce and self.summary.lessons and not self.dry_run:
                state.tell(store, None, _notice(self.summary.lessons), self.now)
        if not self.dry_run:
            with store.writing():
                state.put(store, _TIPS, list(filter(None, dict.fromkeys([view.head, *tips])))[:_MAX_TIPS])
                state.put(store, _FILES, self.files)
                state.put(store, _TREE + view.root, [view.head, view.dirty, list(view.ignore)])
        return self.summary

    def _read_files(self) -> list[WrittenLesson]:
        view, changed, findings = self.view, [], []
        head, dirty, ignore = state.get(self.store, _TREE + view.root, (None, [], []))
        for path in new_text.files_to_read(view, head if ignore == list(view.ignore) else None, dirty):
            if not new_text.has_signs(view, path):
                self.files.pop(path, None)
                if new_text.is_too_large(view, path):
                    self.summary.skip(path, f"It is over {MAX_SOURCE_BYTES:,} bytes.")
            elif self.files.get(path, {}).get("fingerprint") != view.fingerprint(path):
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


def _notice(extracted: list[Extracted]) -> str:
    named = [f"{each.lesson.handle} ({each.where})" for each in extracted if each.lesson]
    return (
        f"uptake took {count(len(extracted), 'lesson')} for the agent from commits, comments and summaries, "
        f"which others may have written: {first_few(named, _NAMED)}. "
        "`uptake show ID` shows one, and `uptake forget ID` withdraws it."
    )
