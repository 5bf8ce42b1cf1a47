"""Apply the lessons' path checks and text checks to a diff. This only reports, so none needs accepting."""

from __future__ import annotations

from dataclasses import dataclass, field

from uptake.checks.check import ADDS, PATH, Check, check_of
from uptake.checks.diffs import Diff
from uptake.code import history
from uptake.code.history import Span
from uptake.core import git_changes, git_files, git_refs
from uptake.core.errors import UptakeError
from uptake.core.plain_text import clean, storable
from uptake.core.repo import LESSONS_FOLDER
from uptake.project import Project
from uptake.store import checks, lesson_files
from uptake.store.lessons import Lesson


@dataclass(frozen=True)
class Breach:
    lesson: Lesson
    check: Check
    path: str
    line: int | None


@dataclass
class Findings:
    title: str
    checks: int = 0  # how many were applied
    files: int = 0
    breaches: list[Breach] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)  # path -> why


def check(project: Project, typed: str | None, staged: bool) -> Findings:
    root = project.root
    head = git_refs.commit_named(root, "HEAD")
    if staged:
        span = Span(head, git_changes.staged_tree(root), "the staged changes")
    else:
        span = _span_of(root, typed) if typed else Span(head, None)
    _warn_of_lesson_files(project)
    return in_span(project, span, None if typed else git_refs.commit_named(root, "MERGE_HEAD"))


def in_span(project: Project, span: Span, merging: str | None = None) -> Findings:
    """What the commit that is being merged had already does not count."""
    applied = _applicable(project)
    if not applied:
        return Findings(span.title)
    ignore = project.settings["privacy.ignore"]
    diff = Diff(project.root, span.old, span.new, ignore)
    theirs = Diff(project.root, merging, span.new, ignore) if merging else None
    breaches = []
    for lesson, each in applied:
        places = diff.breaches(each)
        if theirs and each.kind == PATH:
            edited = {place.path for place in theirs.breaches(each)}
            places = [place for place in places if place.path in edited]
        elif theirs:
            places = list(set(places).intersection(theirs.breaches(each)))
        breaches += [Breach(lesson, each, storable(path), line) for path, line in places]
    breaches.sort(key=lambda breach: (breach.path, breach.line or 0))
    unread = {storable(path): why for path, why in sorted(diff.unread.items())}
    return Findings(span.title, len(applied), len(diff.paths), breaches, unread)


def _span_of(root: str, typed: str) -> Span:
    span = history.resolve(root, typed)
    if typed.endswith(".."):
        return Span(span.old, None, f"the work since {clean(typed.rstrip('.') or 'HEAD')}")
    if ".." in typed:
        return Span(span.old, span.new, clean(typed))
    if span.old == span.new:  # a shallow clone ends here, and it must not pass for a clean commit
        raise UptakeError("shallow", f"What {clean(typed)} changed is not known here.", git_refs.SHALLOW)
    return span


def _applicable(project: Project) -> list[tuple[Lesson, Check]]:
    found = []
    for lesson in checks.enforced(project.store):
        try:
            found.append((lesson, check_of(lesson.enforce)))
        except UptakeError as error:
            project.warn(f"The check of {lesson.handle} was not applied. {error.message}")
    return [(lesson, each) for lesson, each in found if each.kind in (PATH, ADDS)]


def _warn_of_lesson_files(project: Project) -> None:
    for name, stamp in sorted(lesson_files.stamps(project.store, project.root).items()):
        if stamp.fault:
            project.warn(f"{LESSONS_FOLDER}/{name} was not read. {stamp.fault}")
    git_files.warn_if_sparse(project.root, LESSONS_FOLDER)
