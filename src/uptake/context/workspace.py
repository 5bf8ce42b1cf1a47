"""A folder to select from, which need not be a git repository, and the files in it that may be read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from uptake.core.errors import UptakeError
from uptake.core.files import read_bytes
from uptake.core.git import is_ignored, work_tree_files
from uptake.core.ids import fingerprint
from uptake.core.privacy_rules import is_covered
from uptake.core.repo import find_repo
from uptake.core.settings import RULES, Settings, load_settings, settings_files
from uptake.project import Project, index_folder, user_config_folder

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


@dataclass
class Workspace:
    root: str
    project: Project | None  # whoever makes the workspace closes this
    settings: Settings

    @classmethod
    def of(cls, project: Project) -> Workspace:
        return cls(project.root, project, project.settings)

    @classmethod
    def at(cls, folder: str | None) -> Workspace:
        """With no folder, the current repository, or else the current folder."""
        if folder is not None and not os.path.isdir(folder):
            raise UptakeError("bad_workspace", f"{folder} is not a folder.", "Check --workspace.")
        repo = find_repo(folder or os.getcwd())
        root = os.path.realpath(folder or (repo.root if repo else os.getcwd()))
        if repo is None:
            return cls(root, None, load_settings(settings_files(None, user_config_folder())))
        project = Project(repo)
        # Git lists nothing in a folder that it ignores, such as an unpacked release. The settings still hold.
        if root != repo.root and is_ignored(repo.root, root):
            with project:
                return cls(root, None, project.settings)
        return cls(root, project, project.settings)

    @property
    def index_file(self) -> Path:
        return index_folder(self.project) / f"{fingerprint(os.fsencode(self.root))}.db"

    def paths(self, meanwhile: Callable[[], object] = lambda: None) -> list[str]:
        """Every file that is neither ignored nor out of scope. `meanwhile` may be called while git runs."""
        found = work_tree_files(self.root, meanwhile=meanwhile) if self.project else list(_walk(self.root))
        return list(filter(self.allows, found)) if self.scope else found

    def allows(self, path: str) -> bool:
        """Whether a path, absolute or from the root, is within safety.allowed_paths."""
        full = os.path.normpath(os.path.join(self.root, path))
        return not self.scope or os.path.join(full, "").startswith(self.scope)

    @cached_property
    def scope(self) -> tuple[str, ...]:
        """safety.allowed_paths, in full."""
        top = self.root + f"{os.sep}.." * place_of(self.root).count("/")
        named = (os.path.expanduser(each.strip()) for each in self.settings["safety.allowed_paths"])
        return tuple(os.path.join(os.path.realpath(os.path.join(top, each)), "") for each in named if each)


@cache
def place_of(root: str) -> str:
    """What turns a path from this workspace's root into one from its repository's, as settings name it."""
    repo = find_repo(root)
    inside = repo.relative(root) if repo else None
    return f"{inside}/" if inside else ""


def patterns_of(lines: Iterable[str]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    valid = []
    for line in lines:
        with suppress(ValueError):  # git, too, passes over a pattern that it cannot read
            GitIgnoreSpec.from_lines([line])
            valid.append(line)
    return GitIgnoreSpec.from_lines(valid)


def _walk(root: str) -> Iterator[str]:
    pending: list[tuple[str, list[tuple[str, GitIgnoreSpec]], str, list[str]]] = [("", [], "", [])]
    while pending:
        folder, rules, top, private = pending.pop()
        # A repository below the workspace keeps its own privacy rules.
        if folder and os.path.lexists(os.path.join(root, folder, ".git")):
            repo = find_repo(os.path.join(root, folder))
            if repo and repo.root == os.path.normpath(os.path.join(root, folder)):
                top, private = folder, load_settings(settings_files(repo, user_config_folder()), repo)[RULES]
        if data := read_bytes(root, f"{folder}.gitignore"):
            rules = [(folder, patterns_of(data.decode("utf-8-sig", "replace").splitlines())), *rules]
        try:
            entries = list(os.scandir(os.path.join(root, folder)))
        except OSError:
            continue
        for entry in entries:
            path = folder + entry.name + ("/" if entry.is_dir(follow_symlinks=False) else "")
            verdicts = (spec.check_file(path.removeprefix(base)).include for base, spec in rules)
            if entry.name == ".git" or next((verdict for verdict in verdicts if verdict is not None), False):
                continue
            if path.endswith("/"):
                pending.append((path, rules, top, private))
            elif not is_covered(path.removeprefix(top), private):
                yield path
