"""A dry run is a real import into copies, so that its counts cannot differ."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from uptake.project import Project
from uptake.store import scratch
from uptake.store.database import Store
from uptake.store.lessons import PERSONAL


class _Rehearsal(Project):
    files: dict[str, str]

    @cached_property
    def store(self) -> Store:
        return scratch.copy_of(self.home)

    @property
    def personal_store(self) -> Store:
        if not self._personal:
            self._personal.append(scratch.copy_of(self.home_of(PERSONAL)))
        return self._personal[0]

    @cached_property
    def settings_files(self) -> dict[str, str]:
        return self.files

    def keep_copies(self) -> None:
        """What is only tried out must not reach the durable copy."""


@contextmanager
def dry_run_of(project: Project) -> Iterator[Project]:
    with tempfile.TemporaryDirectory(prefix="uptake-") as folder, _Rehearsal(project.repo) as copy:
        copy.warnings = project.warnings
        copy.files = project.settings_files | {"local": os.path.join(folder, "config.toml")}
        if os.path.isfile(project.settings_files["local"]):
            shutil.copyfile(project.settings_files["local"], copy.files["local"])
        yield copy
