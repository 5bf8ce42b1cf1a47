"""Lessons from a merged GitHub pull request."""

from __future__ import annotations

import re
import sys
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from uptake.core.errors import UptakeError
from uptake.core.files import read_source
from uptake.core.parsing import parse_json
from uptake.core.plain_text import one_line
from uptake.exchange.pull_requests.findings import findings
from uptake.lessons import drafts, edit
from uptake.lessons.extraction import ADDED, KNOWN, Extracted, ExtractionSummary
from uptake.project import Project
from uptake.store import lessons
from uptake.store.lessons import PINNED

SOURCE = "pull request"
MAX_EVENT_BYTES = 25_000_000  # GitHub sends none that is larger
MAX_BODY_CHARS = 262_144
_MAX_LABELS = 8
_REMEDY = "Give the file that GITHUB_EVENT_PATH names, or the output of `gh api repos/OWNER/REPO/pulls/N`."


class _Label(msgspec.Struct):
    name: str


class PullRequest(msgspec.Struct):
    number: int
    title: str = ""
    body: str | None = None
    merged: bool | None = None
    merged_at: datetime | None = None
    html_url: str = ""
    labels: list[_Label] | None = None

    @property
    def is_merged(self) -> bool:
        """GitHub's listings give only the time."""
        return self.merged_at is not None if self.merged is None else self.merged


def read_event(file: Path | None) -> PullRequest:
    """No file means stdin."""
    with file.open("rb") if file else sys.stdin.buffer as stream:
        data = stream.read(MAX_EVENT_BYTES + 1)
    if len(data) > MAX_EVENT_BYTES:
        raise UptakeError("too_large", f"The event is over {MAX_EVENT_BYTES:,} bytes.", _REMEDY)
    try:
        event = parse_json(data)
    except ValueError as error:
        raise UptakeError("bad_input", f"The event is not JSON: {error}.", _REMEDY) from None
    fields = event.get("pull_request", event) if isinstance(event, dict) else None
    if not isinstance(fields, dict) or fields.keys().isdisjoint(("merged", "merged_at")):
        raise UptakeError("bad_input", "The event is not about a pull request.", _REMEDY)
    try:
        request = msgspec.convert(fields, PullRequest, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UptakeError("bad_input", f"The pull request is not valid: {error}.", _REMEDY) from None
    if len(request.body or "") > MAX_BODY_CHARS:
        raise UptakeError("too_large", f"The description is over {MAX_BODY_CHARS:,} characters.", _REMEDY)
    return request


def take(project: Project, request: PullRequest, now: float, dry_run: bool) -> ExtractionSummary:
    account, seen = ExtractionSummary(), set()
    body = drafts.without_secrets(re.sub("\r\n?", "\n", request.body or ""))
    context = one_line(drafts.without_secrets(f"Pull request #{request.number}: {request.title}"))
    evidence = one_line(drafts.without_secrets(request.html_url))[:500] or f"pull request #{request.number}"
    merged_at = request.merged_at and request.merged_at.replace(tzinfo=request.merged_at.tzinfo or UTC)
    at = min(max(merged_at.timestamp(), 0), now) if merged_at else now
    tags = _tags(request)
    for finding in findings(body, _templates(project.root)):
        where = f"line {finding.line}"
        if finding.left_out:
            account.skip(where, finding.left_out)
            continue
        try:
            draft = drafts.LessonDraft(
                finding.text, context=context.rstrip(":")[:300], tags=tags, source=SOURCE
            )
        except UptakeError as error:
            account.skip(where, error.message)
            continue
        key = edit.origin_key(draft.content)
        lesson = None if dry_run else edit.adopt(project, draft, at, evidence)
        if lesson or (dry_run and key not in seen and not lessons.origin(project.store, key)):
            account.lessons.append(Extracted(ADDED, where, draft, lesson))
        else:
            account.skip(where, KNOWN)
        seen.add(key)
    return account


def _tags(request: PullRequest) -> list[str]:
    names = (drafts.without_secrets(label.name) for label in request.labels or [])
    tags = ("-".join(re.findall(r"[^\W_]+", name.casefold()))[: drafts.LIMITS["tag"]] for name in names)
    # On GitHub that label keeps a stale bot away. Here it would put the lesson in every briefing.
    return [tag for tag in tags if tag and tag != PINNED][:_MAX_LABELS]


def _templates(root: str) -> list[str]:
    """From the places in which GitHub looks for them."""
    files: list[Path] = []
    for folder in filter(Path.is_dir, (Path(root, name) for name in ("", ".github", "docs"))):
        for path in folder.iterdir():
            if path.stem.lower() == "pull_request_template":
                files += path.iterdir() if path.is_dir() else [path]
    return [text for file in files if (text := read_source(root, str(file.relative_to(root))))]
