"""The one check before a command writes a file that the person has named."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from uptake.actions.gates import check_write
from uptake.context.workspace import Workspace
from uptake.core.errors import UptakeError
from uptake.project import user_config_folder, user_data_folder
from uptake.project.guidance import is_unedited

FOREIGN, EDITED = "exists, and this command did not write it", "has been edited"
_MAX_PAGE_BYTES = 50_000_000  # uptake writes no page that large

# Why replacing a file would lose something, as the end of a sentence. None if it would not.
Loss = Callable[[Path], str | None]


@dataclass(frozen=True)
class OutputFile:
    path: str
    plan_approved: bool
    force: bool

    def check(self, workspace: Workspace, loss: Loss, fills_empty: bool = True) -> None:
        """Ask before long work, to refuse quickly, and again just before the write."""
        check_write(workspace, self.plan_approved, self.path)
        file = Path(os.path.realpath(self.path))
        self._check_place(workspace, file)
        if self.force or not os.path.lexists(self.path):
            return
        cause: str | None
        if not file.exists():
            cause = f"is a link to {file}, which does not exist"
        elif not file.stat().st_mode & stat.S_IWUSR:
            cause = "is read-only"
        else:
            cause = None if fills_empty and not file.stat().st_size else loss(file)
        if cause:
            hint = "Choose another --output, or add --force to replace it."
            raise UptakeError("not_ours", f"{self.path} {cause}.", hint)

    def _check_place(self, workspace: Workspace, file: Path) -> None:
        """What not even --force replaces."""
        hint = "Give --output another name."
        if self.path.endswith(("/", "\\")):
            cause = "is a folder"
        elif _is_stream(self.path):
            cause, hint = "is not an ordinary file", "Name a file, or leave out --output."
        elif _is_internal(workspace, file):
            cause = "is among the files that git or uptake keeps for itself"
        else:
            return
        raise UptakeError("bad_output", f"{self.path} {cause}.", hint)


def page_loss(file: Path, is_same_page: Callable[[str], bool]) -> str | None:
    """For a page that ends with the line of `guidance.stamp`."""
    if file.stat().st_size > _MAX_PAGE_BYTES:
        return FOREIGN
    text = file.read_text("utf-8-sig", "replace")
    if not is_same_page(text):
        return FOREIGN
    return None if is_unedited(text) else f"{EDITED}, or has no checksum to show that it has not"


def _is_stream(path: str) -> bool:
    """/dev/stdout may lead to an ordinary file, such as a log that the shell appends to."""
    if not os.path.exists(path):
        return False
    while os.path.islink(path) and not _is_descriptor(path):
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return _is_descriptor(path) or not os.path.isfile(path)


def _is_descriptor(path: str) -> bool:
    return os.path.realpath(os.path.dirname(path)) == os.path.realpath("/dev/fd")


def _is_internal(workspace: Workspace, file: Path) -> bool:
    """A new file in git's folder is harmless at its top, where people keep what is never to be committed."""
    own = [user_data_folder(), user_config_folder()]
    if project := workspace.project:
        if file == project.home.resolve() / "report.html":
            return False
        own.append(str(project.home))
    # By identity, since a file system may ignore case.
    above = [folder for folder in file.parents if folder.exists()]
    for folder in map(Path, own):
        if file.is_relative_to(folder.resolve()) or (folder.exists() and any(map(folder.samefile, above))):
            return True
    for folder in above:
        if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
            return file.parent != folder or (file.exists() and not file.suffix)
    return file.name == ".git"
