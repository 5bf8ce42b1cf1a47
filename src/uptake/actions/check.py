"""Apply the lessons' path checks and text checks to a diff. This only reports, so none needs accepting."""

from __future__ import annotations

from dataclasses import dataclass, field

from uptake.checks.check import ADDS, PATH, Check, check_of
from uptake.checks.diffs import Diff
from uptake.code import history
from uptake.code.history import Span
from uptake.core import git_changes, git_files, git_refs
from uptake.core.errors import UptakeError
from uptake.core.files import read_bytes
from uptake.core.plain_text import clean, storable
from uptake.core.repo import LESSONS_FOLDER
from uptake.project import Project
from uptake.store import checks, lesson_files
from uptake.sync.git import file_format
from uptake.sync.git.stamps import UNMERGED


@dataclass(frozen=True)
class Stated:
    """A lesson with a check."""

    name: str  # its id, or the path of its file if it has not been taken in
    content: str
    enforce: dict[str, str]


@dataclass(frozen=True)
class Breach:
    lesson: Stated
    check: Check
    path: str
    line: int | None
    cell: int | None = None  # in a notebook, where `line` counts from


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
    stated = _stated_in_store(project)
    taken_in = [each.enforce for each in stated]
    stated += [each for each in _stated_in_waiting_files(project) if each.enforce not in taken_in]
    return _findings(project, span, stated, None if typed else git_refs.commit_named(root, "MERGE_HEAD"))


def breaches_in(project: Project, span: Span) -> list[Breach]:
    return _findings(project, span, _stated_in_store(project), None).breaches


def _findings(project: Project, span: Span, stated: list[Stated], merging: str | None) -> Findings:
    """What the commit that is being merged had already does not count."""
    applied = _applicable(project, stated)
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
        breaches += [Breach(lesson, each, storable(path), line, cell) for path, line, cell in places]
    breaches.sort(key=lambda breach: (breach.path, breach.cell or 0, breach.line or 0))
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


def _stated_in_store(project: Project) -> list[Stated]:
    return [Stated(each.handle, each.content, each.enforce) for each in checks.enforced(project.store)]


def _stated_in_waiting_files(project: Project) -> list[Stated]:
    """Someone else's file waits for the default branch, which a clone in CI often lacks.

    Its check applies all the same. Its text is left out, since an agent may read the report.
    """
    found = []
    for name, stamp in sorted(lesson_files.stamps(project.store, project.root).items()):
        path = f"{LESSONS_FOLDER}/{name}"
        if stamp.fault and stamp.fault.startswith(UNMERGED):
            fields = file_format.parse(read_bytes(project.root, path) or b"").fields
            if enforce := fields.get("enforce"):
                found.append(Stated(path, "", enforce))
        elif stamp.fault:
            project.warn(f"{path} was not read. {stamp.fault}")
    git_files.warn_if_sparse(project.root, LESSONS_FOLDER)
    return found


def _applicable(project: Project, stated: list[Stated]) -> list[tuple[Stated, Check]]:
    found = []
    for lesson in stated:
        try:
            found.append((lesson, check_of(lesson.enforce)))
        except UptakeError as error:
            project.warn(f"The check of {lesson.name} was not applied. {error.message}")
    return [(lesson, each) for lesson, each in found if each.kind in (PATH, ADDS)]
