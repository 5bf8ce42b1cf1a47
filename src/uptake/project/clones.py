"""The list of the user's projects: one small file beside each durable copy, read without opening a store."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from uptake.core.files import write_whole
from uptake.store import mirror

FILE = "project.json"


@dataclass(frozen=True)
class Clone:
    """A clone of a project, as it was when uptake last ran in it."""

    folder: Path  # of its durable copy
    name: str
    path: str  # its main checkout
    home: str  # its private folder
    first_commit: str = ""  # empty before the first commit, and in a shallow clone
    head: str = ""
    remote: str = ""  # as `plain_remote` gives it
    ignore: list[str] = field(default_factory=list)  # the project's privacy rules, which may not be in git
    mount: str = ""  # where its disk is mounted, to tell one that is unplugged from a project that is deleted

    @property
    def id(self) -> str:
        return self.folder.name[:8]

    @property
    def is_live(self) -> bool:
        """False once it was deleted, and after a move until uptake runs in the new place."""
        return mirror.folder_of(self.home) == str(self.folder)

    def save(self) -> None:
        facts = {name: value for name, value in asdict(self).items() if name != "folder"}
        write_whole(self.folder / FILE, json.dumps(facts).encode(), private=True)


def clone_in(folder: Path) -> Clone | None:
    try:
        facts = json.loads((folder / FILE).read_bytes())
        return Clone(folder, **{each.name: facts[each.name] for each in fields(Clone) if each.name in facts})
    except (OSError, ValueError, TypeError):
        return None


def clones(data_folder: str) -> Iterator[Clone]:
    """Every clone that has a record, with those that are gone."""
    return filter(None, map(clone_in, sorted(Path(data_folder, mirror.FOLDER).glob("*"))))


def mount_point(path: str) -> str:
    return next((str(each) for each in (Path(path), *Path(path).parents) if os.path.ismount(each)), "")


def other_work_tree(common: str) -> str | None:
    """One that is still there, of the repository whose git folder this is."""
    for pointer in sorted(Path(common, "worktrees").glob("*/gitdir")):
        marker = pointer.parent / os.fsdecode(pointer.read_bytes()).rstrip("\r\n")
        if marker.exists():
            return str(marker.parent.resolve())
    return None


def plain_remote(url: str, root: str) -> str:
    """The same for each way to write one repository's address, and without any credential in it."""
    if found := re.fullmatch(r"(?!file:)\w[\w+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/([^?#]*).*", url) or (
        re.fullmatch(r"(?:[^/]*@)?([^/:]{2,}):(?!//)(.*)", url)
    ):
        url = f"{found[1]}/{found[2].lstrip('/')}".lower()
    elif url:
        url = os.path.realpath(os.path.join(root, url.removeprefix("file://")))
    return url.rstrip("/").removesuffix(".git").rstrip("/")
