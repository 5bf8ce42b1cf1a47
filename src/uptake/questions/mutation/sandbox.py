"""Keep a run of the tests from changing anything outside the copy."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from uptake.core.errors import UptakeError
from uptake.core.process import temporary_folder
from uptake.core.settings import Settings
from uptake.questions.mutation import bubblewrap, seatbelt
from uptake.questions.mutation.openings import Openings, no_sandbox


class Sandbox(Protocol):
    openings: Openings
    remedy: str  # for when it does not start

    def environment(self) -> dict[str, str]:
        """The variables that a run must be given."""

    def entered(self) -> AbstractContextManager[list[str]]:
        """The start of a command line for one run, of which nothing outlives the block."""


@contextmanager
def sandbox_for(original: str, copy: str, settings: Settings) -> Iterator[Sandbox]:
    """Refuses if this machine has none. `copy` need not exist yet."""
    writable = [_existing(original, path) for path in settings["tests.writable"]]
    # The usual folder of macOS leaves no room in the 104 bytes of a socket's path.
    with temporary_folder("uptake-tests-", "/tmp" if sys.platform == "darwin" else None) as folder:
        temporary, layers = (os.path.join(os.path.realpath(folder), name) for name in ("tmp", "layers"))
        os.mkdir(temporary)
        os.mkdir(layers)
        openings = Openings(copy, temporary, settings["tests.network"], writable)
        if sys.platform == "linux":
            yield bubblewrap.Bubblewrap(_program("bwrap", bubblewrap.INSTALL), openings, original, layers)
        elif sys.platform == "darwin":
            yield seatbelt.Seatbelt(_program("/usr/bin/sandbox-exec", seatbelt.REMEDY), openings)
        else:
            raise no_sandbox("This system has none", "Run uptake under WSL 2 or Linux, with bubblewrap.")


def _program(name: str, remedy: str) -> str:
    if found := shutil.which(name):
        return os.path.abspath(found)
    raise no_sandbox(f"{name} is not installed", remedy)


def _existing(original: str, path: str) -> str:
    full = os.path.realpath(os.path.join(original, os.path.expanduser(path)))
    if not path.strip() or not os.path.exists(full):
        message = f"tests.writable names {path!r}, which does not exist."
        raise UptakeError("bad_path", message, "Create it, or take it out of that setting.")
    return full
