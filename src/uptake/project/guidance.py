"""The Markdown files that steer a model: the person's profile and the prompts. Each call rereads them."""

from __future__ import annotations

import re
from pathlib import Path

from uptake.core import git
from uptake.core.errors import UptakeError
from uptake.core.files import read_bytes, source_text
from uptake.core.ids import fingerprint
from uptake.core.paths import may_read
from uptake.core.repo import SHARED_FOLDER, Repo
from uptake.project import Project
from uptake.store import state

DEFAULTS = Path(__file__).with_name("defaults")
PROFILE = "profile.md"
MAX_CHARS = 20_000

_STAMP = re.compile(
    r"\n(?:# )?<!-- Written by uptake \((\S+)\)\. Once you edit this file, uptake keeps your version\. -->"
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def stamp(text: str, comment: str = "") -> str:
    """`text` with a last line by which uptake can tell later whether the person has edited it."""
    mark = fingerprint(text.strip().encode())
    line = f"<!-- Written by uptake ({mark}). Once you edit this file, uptake keeps your version. -->"
    return f"{text}\n{comment}{line}\n"


def is_unedited(text: str) -> bool:
    text = text.replace("\r\n", "\n")
    found = _STAMP.search(text)
    return bool(found and found[1] == fingerprint(_STAMP.sub("", text).strip().encode()))


def names() -> list[str]:
    return sorted(path.relative_to(DEFAULTS).as_posix() for path in DEFAULTS.rglob("*.md"))


def default(name: str) -> str:
    return (DEFAULTS / name).read_text("utf-8")


def edited(repo: Repo, name: str) -> str | None:
    """The person's own version. An unedited copy follows uptake's upgrades."""
    data = read_bytes(repo.shared_root, f"{SHARED_FOLDER}/{name}")
    text = source_text(data)
    if text is None and Path(repo.shared(name)).exists():
        message = f"{repo.shared(name)} is a symlink, too large, or not UTF-8 text."
        raise UptakeError("bad_prompt", message, "Save it there as a UTF-8 file, or delete it.")
    if text and len(text) > MAX_CHARS:
        message = f"{repo.shared(name)} has {len(text):,} characters; the limit is {MAX_CHARS:,}."
        raise UptakeError("bad_prompt", message, "Shorten it.")
    return None if text is None or is_unedited(text) else text


def read(repo: Repo, name: str) -> str:
    """What a model is sent: the file without its comments, or the default if it is private or empty."""
    is_readable = Path(repo.shared(name)).exists() and may_read(
        f"{SHARED_FOLDER}/{name}", Project(repo).settings["privacy.ignore"]
    )
    own = edited(repo, name) if is_readable else None
    return uncommented(own or "") or uncommented(default(name))


def uncommented(text: str) -> str:
    return _COMMENT.sub("", text).strip()


def announce_pulled(project: Project, now: float) -> None:
    """Tell the person once about each version of a tracked prompt, since someone else may have written it."""
    repo = project.repo
    for path in git.tracked(repo.shared_root, *(f"{SHARED_FOLDER}/{name}" for name in names())):
        text = source_text(read_bytes(repo.shared_root, path))
        if text and not is_unedited(text):
            notice = (
                f"uptake's model is steered by {path}, which is shared through git and is new or changed."
            )
            state.tell_once(project.store, f"pulled:{path}", notice, now, about=fingerprint(text.encode()))
