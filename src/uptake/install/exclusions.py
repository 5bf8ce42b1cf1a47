"""Hide our files from git, in a marked block of .git/info/exclude."""

from __future__ import annotations

import os
import re
from pathlib import Path

from uptake.core.files import read_whole
from uptake.core.repo import LESSONS_FOLDER, SHARED_FOLDER
from uptake.install.plan import InstallPlan

_START, _END = b"# uptake: start", b"# uptake: end"
# A start whose end was deleted must not take in the person's lines, up to the end of a later block.
_BLOCK = re.compile(
    rb"(?:^|(?<=\A\xef\xbb\xbf))%s[ \t\r]*\n(?:(?!%s).*\n)*?%s[ \t\r]*(?:\n|\Z)" % (_START, _START, _END),
    re.MULTILINE,
)


def exclude(plan: InstallPlan) -> None:
    path = Path(plan.repo.common, "info", "exclude")
    current = read_whole(path) or b""
    patterns = [os.fsencode(pattern) for hidden in sorted(set(plan.hidden)) for pattern in _patterns(hidden)]
    newline = b"\r\n" if b"\r\n" in current else b"\n"
    block = newline.join([_START, *patterns, _END, b""]) if patterns else b""
    if found := _BLOCK.search(current):
        plan.contents[path] = current[: found.start()] + block + _BLOCK.sub(b"", current[found.end() :])
    elif block:
        plan.contents[path] = current + (newline if current and not current.endswith(b"\n") else b"") + block


def _patterns(path: str) -> list[str]:
    if path == f"{SHARED_FOLDER}/":  # lesson files are only ever written to be committed
        return [f"/{path}*", f"!/{LESSONS_FOLDER}/"]
    # A pattern cannot hold a line end, but a wildcard matches one.
    return ["/" + re.sub(r"[\r\n]", "?", re.sub(r"([\\*?\[])", r"\\\1", path))]
