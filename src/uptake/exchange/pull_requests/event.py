"""Read GitHub's JSON for a pull request."""

from __future__ import annotations

import sys
from datetime import datetime
from pathlib import Path

import msgspec

from uptake.core.errors import UptakeError
from uptake.core.parsing import parse_json

MAX_EVENT_BYTES = 25_000_000  # GitHub sends none that is larger
MAX_BODY_CHARS = 262_144
_TEAM = ("OWNER", "MEMBER", "COLLABORATOR")
_MERGING = 60  # seconds: the merge itself counts as an update
_REMEDY = "Give the file that GITHUB_EVENT_PATH names, or the output of `gh api repos/OWNER/REPO/pulls/N`."


class _Label(msgspec.Struct):
    name: str


class _User(msgspec.Struct):
    login: str = ""


class PullRequest(msgspec.Struct):
    number: int
    title: str = ""
    body: str | None = None
    merged: bool | None = None
    merged_at: datetime | None = None
    html_url: str = ""
    labels: list[_Label] | None = None
    user: _User | None = None
    author_association: str | None = None
    updated_at: datetime | None = None

    @property
    def unreviewed_author(self) -> str | None:
        """An author from outside the team, who may have changed the description since it was merged."""
        if self.author_association in (None, *_TEAM) or not self.updated_at or not self.merged_at:
            return None
        is_later = self.updated_at.timestamp() - self.merged_at.timestamp() > _MERGING
        return ((self.user and self.user.login) or "its author") if is_later else None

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
    if fields is not event and event.get("action") == "closed":  # GitHub wrote it at the merge
        request.updated_at = request.merged_at
    if len(request.body or "") > MAX_BODY_CHARS:
        raise UptakeError("too_large", f"The description is over {MAX_BODY_CHARS:,} characters.", _REMEDY)
    return request
