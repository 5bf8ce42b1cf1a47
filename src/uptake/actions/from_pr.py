"""Keep the lessons in a merged pull request's description."""

from __future__ import annotations

import re
from datetime import UTC
from pathlib import Path

from uptake.core.errors import UptakeError
from uptake.core.files import read_source
from uptake.core.paths import may_read
from uptake.core.plain_text import one_line
from uptake.exchange.pull_requests.event import PullRequest
from uptake.exchange.pull_requests.findings import findings
from uptake.lessons import drafts, edit, others_notes
from uptake.lessons.extraction.gather import ADDED, KNOWN, PROPOSED, Extracted, ExtractionSummary
from uptake.project import Project
from uptake.store import lessons
from uptake.store.lessons import PINNED

_MAX_LABELS = 8


def from_pr(project: Project, request: PullRequest, now: float, dry_run: bool) -> ExtractionSummary:
    summary, seen = ExtractionSummary(), set()
    if not request.is_merged:
        summary.skip(f"pull request #{request.number}", "It is not merged.")
        return summary
    body = drafts.without_secrets(re.sub("\r\n?", "\n", request.body or ""))
    context = one_line(drafts.without_secrets(f"Pull request #{request.number}: {request.title}"))
    evidence = one_line(drafts.without_secrets(request.html_url))[:500] or f"pull request #{request.number}"
    merged_at = request.merged_at and request.merged_at.replace(tzinfo=request.merged_at.tzinfo or UTC)
    at = min(max(merged_at.timestamp(), 0), now) if merged_at else now
    tags = _tags(request)
    for finding in findings(body, _templates(project)):
        where = f"line {finding.line}"
        if finding.left_out:
            summary.skip(where, finding.left_out)
            continue
        try:
            draft = drafts.LessonDraft(
                finding.text, context=context.rstrip(":")[:300], tags=tags, source="pull request"
            )
        except UptakeError as error:
            summary.skip(where, error.message)
            continue
        key = edit.origin_key(draft.content)
        is_new = key not in seen and not lessons.origin(project.store, key)
        if author := request.unreviewed_author:
            if is_new and others_notes.is_new(project.store, draft.content):
                lesson = None if dry_run else others_notes.propose(project, draft, author, evidence, now)
                summary.proposed.append(Extracted(PROPOSED, where, draft, lesson, author))
            else:
                summary.skip(where, KNOWN)
        elif lesson := None if dry_run else edit.adopt(project, draft, at, evidence):
            lessons.note_arrival(project.store, lesson, now)
            summary.lessons.append(Extracted(ADDED, where, draft, lesson))
        elif dry_run and is_new:
            summary.lessons.append(Extracted(ADDED, where, draft, None))
        else:
            summary.skip(where, KNOWN)
        seen.add(key)
    if summary.lessons and not dry_run:
        edit.prepare_later(project, now)
    return summary


def _tags(request: PullRequest) -> list[str]:
    names = (drafts.without_secrets(label.name) for label in request.labels or [])
    tags = ("-".join(re.findall(r"[^\W_]+", name.casefold()))[: drafts.LIMITS["tag"]] for name in names)
    # On GitHub that label keeps a stale bot away. Here it would put the lesson in every briefing.
    return [tag for tag in tags if tag and tag != PINNED][:_MAX_LABELS]


def _templates(project: Project) -> list[str]:
    """From the places in which GitHub looks for them."""
    root, ignore = project.root, project.settings["privacy.ignore"]
    files: list[Path] = []
    for folder in filter(Path.is_dir, (Path(root, name) for name in ("", ".github", "docs"))):
        for path in folder.iterdir():
            if path.stem.lower() == "pull_request_template":
                files += path.iterdir() if path.is_dir() else [path]
    names = (file.relative_to(root).as_posix() for file in files)
    return [text for name in names if may_read(name, ignore) and (text := read_source(root, name))]
