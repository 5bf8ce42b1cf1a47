"""What surrounds every action, whether the command line, an MCP client or a program asks for it."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property

from uptake.core.errors import UptakeError
from uptake.core.files import file_error
from uptake.core.git_fetch import for_a_command
from uptake.core.log import LogEntry, log
from uptake.core.repo import LESSONS_FOLDER, Repo, require_repo
from uptake.core.settings import Settings
from uptake.exchange.importers.following import follow
from uptake.lessons.catch_up import catch_up
from uptake.project import Project
from uptake.sync.git.folder import pick_up

_UNTIL_FIXED = "No model is called until it is fixed."
_LEAVE_LESSON_FILES = ("init", "sync git", "doctor", "audit", "status", "uninstall", "delete-data")
# These add nothing to a project that has no record, so they do not start one.
_ONLY_READ = frozenset(
    """answer audit coverage deliveries doctor export fix metrics override recall reject resume select show
    skip stats status timeline undo""".split()
) | {"config get", "config list", "mcp recall", "mcp select_context"}
# Nor do these, unless there are personal lessons for them to act on.
_ACT_ON_LESSONS = ("confirm", "forget", "restore", "review")


@contextmanager
def opened(
    repo: Repo,
    warnings: list[str],
    now: float,
    picks_up: bool = True,
    only_reads: bool = False,
    follows: bool = True,
) -> Iterator[Project]:
    """The project, with changed lesson files taken in first, and backed up if all goes well."""
    with Project(repo) as project:
        # Lesson files need a store, which notes the code that their anchors were first read against.
        if only_reads and not (picks_up and os.path.isdir(os.path.join(repo.root, LESSONS_FOLDER))):
            project.only_read()
        project.warnings = warnings
        if picks_up:
            with suppress(sqlite3.Error, UptakeError):  # an action that needs the store will say so itself
                pick_up(project, now)
                if follows:
                    follow(project, now)
                _catch_up(project, now)
        yield project
        if picks_up:
            with suppress(sqlite3.Error, UptakeError):  # the action is done, and the next one tries again
                _catch_up(project, now)
        project.back_up(time.time())


def _catch_up(project: Project, now: float) -> None:
    if project.has_store:
        catch_up(project, now)


class Operation:
    """One command or tool call. Its project is opened on first use."""

    passed_on: tuple[type[Exception], ...] = ()  # errors that the front end handles itself

    def __init__(self, name: str, warnings: list[str]) -> None:
        self.name, self.warnings = name, warnings
        self.now = time.time()
        self.began = time.perf_counter()
        self.folder = "."  # whose project it is about
        self.logged = True
        self.only_reads = name in _ONLY_READ
        self.closing = ExitStack()

    @cached_property
    def project(self) -> Project:
        picks_up = self.name not in _LEAVE_LESSON_FILES
        repo = require_repo(self.folder)
        if self.name in _ACT_ON_LESSONS:
            self.only_reads = not Project(repo).has_personal_store
        follows = self.name != "import"  # which reports the changes itself
        opening = opened(repo, self.warnings, self.now, picks_up, self.only_reads, follows)
        project = self.closing.enter_context(opening)
        self.warn_of(project.settings)
        if repo.root != repo.main_root and self.name not in ("init", "doctor", "uninstall"):
            from uptake.install.worktrees import unreached

            if text := unreached(repo):
                project.warn(text)
        return project

    @property
    def ms(self) -> float:
        return round((time.perf_counter() - self.began) * 1000, 1)

    def warn_of(self, settings: Settings) -> None:
        """Name each bad setting, in place of those that an earlier reading found."""
        others = [warning for warning in self.warnings if not warning.endswith(_UNTIL_FIXED)]
        self.warnings[:] = [*(f"{problem} {_UNTIL_FIXED}" for problem in settings.problems), *others]

    @contextmanager
    def running(self) -> Iterator[None]:
        """Close the project and log the outcome. Any failure leaves as an UptakeError."""
        failure, detail = None, ""
        try:
            with for_a_command(self.warnings), self.closing:
                yield
        except self.passed_on:
            raise
        except UptakeError as error:
            failure = error
        except OSError as error:
            failure = file_error(error)
        except MemoryError:
            failure = UptakeError(
                "out_of_memory", "uptake ran out of memory.", "Split the input, or free some."
            )
        except Exception as error:
            import traceback

            detail = traceback.format_exc()
            message = f"uptake hit a bug ({type(error).__name__})."
            failure = UptakeError("crashed", message, "Please report it; `uptake doctor` has the details.")
        if self.logged and "project" in vars(self):
            outcome = failure.code if failure else "ok"
            entry = LogEntry(
                at=self.now, kind="command", name=self.name, outcome=outcome, ms=self.ms, detail=detail
            )
            log(self.project.repo, entry)
        if failure:
            raise failure
