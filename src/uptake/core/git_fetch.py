"""Get what a partial clone lacks, in batches, or say that it could not be had.

Only a command may fetch, inside `for_a_command`. Hooks and the worker never reach a remote.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from uptake.core.git import Unreadable, git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

MAX_OBJECTS = 50_000  # in one fetch
MAX_SECONDS = 120

Need = Callable[[], list[str]]  # gives the ids of objects that are wanted, and are not here

# As git itself fetches a missing object. A tree comes with the trees below it.
_SETTINGS = ("-c", "fetch.negotiationAlgorithm=noop", "-c", "maintenance.auto=false", "-c", "gc.auto=0")
_FETCH = ("fetch", "-q", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no")
_REACH_A_REMOTE = (
    "GIT_CONFIG",
    "GIT_EXEC_PATH",
    "GIT_SS",
    "GIT_ASKPASS",
    "GIT_PROXY",
    "GIT_HTTP",
    "GIT_ALLOW",
)
_OBJECTS = ("rev-list", "--objects", "--no-object-names", "--missing=print")
_GET_IT_ALL = "`git fetch --refetch --no-filter` gets it all."
_DAMAGED = "Part of this repository is missing or damaged, so the result is incomplete. Run `git fsck`."


class _Command:
    def __init__(self, warnings: list[str]) -> None:
        self.warnings = warnings
        self.lock = threading.Lock()
        self.gave_up = ""  # why; a remote that has failed is not tried again


_command: ContextVar[_Command | None] = ContextVar("command", default=None)


@contextmanager
def for_a_command(warnings: list[str]) -> Iterator[None]:
    """Allow fetching, and add to `warnings` whatever could not be seen."""
    token = _command.set(_Command(warnings))
    try:
        yield
    finally:
        _command.reset(token)


def warn(text: str) -> None:
    """Tell the person, if this is a command, that it could not see everything."""
    if (command := _command.get()) and text not in command.warnings:
        command.warnings.append(text)


def in_full(root: str, ask: Callable[[], T], *needs: Need) -> T:
    """The whole answer, or else a warning and `Unreadable`. While `ask` lacks objects, each need is met."""
    command, left = _command.get(), list(needs)
    while True:
        try:
            return ask()
        except Unreadable:
            if not (command and left and not command.gave_up and promisors(root)):
                _explain()
                raise
        fetch(root, left.pop(0))


def fetch(root: str, need: Need) -> None:
    """If it is allowed, and can be done. Whoever then reads the objects finds out."""
    command = _command.get()
    if command is None or not (remotes := promisors(root)):
        return
    # Another thread may be fetching the same. And a need for files cannot be worked out without their trees.
    with command.lock, suppress(Unreadable):
        ids = [] if command.gave_up else need()
        if len(ids) > MAX_OBJECTS:
            command.gave_up = f"over {MAX_OBJECTS:,} objects would have to be fetched. {_GET_IT_ALL}"
        elif ids and not any(_fetched(root, remote, ids) for remote in remotes):
            command.gave_up = "the rest could not be fetched. Try again when `git fetch` works."


def promisors(root: str) -> list[str]:
    """The remotes that have what this clone lacks. A full clone has none."""
    keys = r"^remote\..*\.promisor$|^extensions\.partialclone$"
    lines = os.fsdecode(git(root, "config", "--get-regexp", keys, ok=(0, 1))).splitlines()
    found = (line.partition(" ") for line in lines)
    names = (
        key.removeprefix("remote.").removesuffix(".promisor") if key.startswith("remote.") else value
        for key, _, value in found
        if value != "false"
    )
    return list(dict.fromkeys(names))


def trees(root: str, revisions: Sequence[str], limit: int = -1) -> Need:
    """Of these commits and their ancestors, or of the latest `limit` of them."""
    return lambda: _missing(root, "--filter=blob:none", f"--max-count={limit}", *revisions, "--")


def trees_at(root: str, commits: Sequence[str]) -> Need:
    return lambda: _missing(root, "--filter=blob:none", "--no-walk", "--stdin", asked=commits)


def files(root: str, commits: Sequence[str], pathspecs: Sequence[str]) -> Need:
    tops = [f"{commit}^{{tree}}" for commit in commits]
    return lambda: _missing(root, "--stdin", "--", *pathspecs, asked=tops)


def everything(root: str, tip: str) -> Need:
    return lambda: _missing(root, tip, "--")


def not_here(root: str, ids: Iterable[str]) -> list[str]:
    """Those of the blobs that this clone lacks."""
    wanted = {id for id in ids if id.strip("0")}
    here = git(root, *_OBJECTS, "--ignore-missing", "--stdin", stdin=one_a_line(wanted))
    return sorted(wanted.difference(here.decode().split()))


def one_a_line(names: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{name}\n" for name in names))


def _missing(root: str, *args: str, asked: Sequence[str] = ()) -> list[str]:
    listed = git(root, *_OBJECTS, *args, stdin=one_a_line(asked)).decode().split()
    return [line[1:] for line in listed if line.startswith("?")]


def _fetched(root: str, remote: str, ids: Sequence[str]) -> bool:
    import subprocess

    from uptake.core.process import own_group

    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_REACH_A_REMOTE)}
    argv = ["git", "-C", root, *_SETTINGS, *_FETCH, "--filter=blob:none", "--stdin", "--", remote]
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    # In a group of its own it has no terminal, so it cannot wait for a password.
    with own_group(argv, stdin=subprocess.PIPE, env=kept | {"GIT_TERMINAL_PROMPT": "0"}, **quiet) as process:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(one_a_line(ids), MAX_SECONDS)
        return process.poll() == 0


def _explain() -> None:
    if command := _command.get():
        partial = f"The result is incomplete: this is a partial clone, and {command.gave_up}"
        warn(partial if command.gave_up else _DAMAGED)
