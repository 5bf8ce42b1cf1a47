"""Changes to files, gathered first and made last, so that a refusal leaves everything as it was."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from uptake.agents.instructions import read
from uptake.core import git
from uptake.core.files import read_whole, write_whole
from uptake.core.repo import Repo
from uptake.project import Project, guidance

if TYPE_CHECKING:
    from uptake.store.state import SetUp


@dataclass(kw_only=True)
class FilePlan:
    """As it stands, for the user's own folders and no repository."""

    contents: dict[Path, bytes | None] = field(default_factory=dict)  # None removes the file
    kept: list[Path] = field(default_factory=list)  # once ours, now the person's
    places: list[tuple[object, ...]] = field(default_factory=list)  # what is where, to tell the person
    warnings: list[str] = field(default_factory=list)

    def own_file(self, path: Path, text: str | None) -> None:
        """Write or remove a file of ours, unless the person has made it theirs."""
        edited = path.exists() and not guidance.is_unedited(read(str(path)).decode("utf-8-sig", "replace"))
        if edited or path.is_symlink() or (path.exists() and self.is_tracked(path)):
            self.kept.append(path)
        else:
            comment = "# " if path.suffix == ".toml" else ""
            self.contents[path] = None if text is None else guidance.stamp(text, comment).encode()

    def own_folder(self, folder: Path, suffix: str, texts: dict[str, str]) -> None:
        """Of our files with this suffix, exactly those named are to be there."""
        wanted = {folder / f"{name}{suffix}": text for name, text in texts.items()}
        for path in sorted({*wanted, *folder.glob(f"*{suffix}")}):
            self.own_file(path, wanted.get(path))
        if wanted or self.kept_in(folder):
            self.hide(folder, folder=True)

    def kept_in(self, folder: Path) -> list[Path]:
        return [path for path in self.kept if path.parent == folder]

    def is_tracked(self, path: Path) -> bool:
        return False

    def hide(self, path: Path, folder: bool = False) -> None:
        """From git."""

    def shown(self, path: Path) -> str:
        return str(path)

    def changes(self) -> dict[Path, bytes | None]:
        return {path: data for path, data in self.contents.items() if data != read_whole(path)}

    def apply(self) -> list[str]:
        """The files that changed."""
        changes = self.changes()
        for path, data in changes.items():
            if data is not None:
                write_whole(path, data)
                continue
            path.unlink()
            if self._tidies_round(path):
                with suppress(OSError):  # stops at the first folder that is not empty
                    for folder in path.parents:
                        os.rmdir(folder)
        return [self.shown(path) for path in changes]

    def _tidies_round(self, removed: Path) -> bool:
        return any(folder.name.startswith("uptake") for folder in removed.parents[:2])


@dataclass
class InstallPlan(FilePlan):
    """For one repository."""

    repo: Repo  # seen from the main checkout
    hidden: list[str] = field(default_factory=list)  # from git
    by_plugin: bool | None = None  # whether a client's plugin brings the hooks; None keeps it as it is
    moved_from: Repo | None = None  # what the user's folder has for that place is this repository's too

    @property
    def has_worktrees(self) -> bool:
        return any(Path(self.repo.common).glob("worktrees/*/gitdir"))

    def is_tracked(self, path: Path) -> bool:
        """Whether git has the file, or a symlink by which it leads out of the repository."""
        inside = self.repo.relative(str(path))
        if inside is not None:
            return inside in git.tracked(self.repo.root, inside)
        if not path.is_relative_to(self.repo.root):
            return False
        links = [
            p.relative_to(self.repo.root).as_posix()
            for p in (path, *path.parents)
            if p.is_relative_to(self.repo.root) and p.is_symlink()
        ]
        return bool(links and git.tracked(self.repo.root, *links))

    def hide(self, path: Path, folder: bool = False) -> None:
        if inside := self.repo.relative(str(path)):
            self.hidden.append(f"{inside}/" if folder else inside)

    def shown(self, path: Path) -> str:
        return (
            path.relative_to(self.repo.root).as_posix() if path.is_relative_to(self.repo.root) else str(path)
        )

    def _tidies_round(self, removed: Path) -> bool:
        return removed.is_relative_to(self.repo.root) or super()._tidies_round(removed)


def new_plan(project: Project) -> InstallPlan:
    """Clients load the main checkout's hooks in every worktree."""
    return InstallPlan(Repo(root=project.repo.main_root, common=project.repo.common))


def former_place(set_up: SetUp | None) -> Repo | None:
    """Where the repository was at the last `init`, if it has left. One that is still there was copied."""
    common = set_up.get("git_folder") if set_up else None
    return (
        Repo(root=os.path.dirname(common), common=common) if common and not os.path.exists(common) else None
    )


def mentions(path: Path, text: str) -> bool:
    """Asked before parsing: a file that does not mention us is none of our business, even if it is broken."""
    return path.is_file() and text.encode() in (read_whole(path) or b"")
