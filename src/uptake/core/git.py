"""Start git, and ask it what hooks and `select` need. Only this module and the `git_*` ones beside it run it.

Git's failure is an error, never an empty answer: each call names the exit codes that it expects.
Nothing here reaches a remote: see `git_fetch`.
"""

from __future__ import annotations

import os
import sys

from uptake.core.errors import UptakeError
from uptake.core.repo import find_repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Mapping, Sequence
    from typing import IO

_KEPT = ("GIT_CONFIG", "GIT_EXEC_PATH")
_SIGTERM = 15  # `signal` is too slow to import in a hook
LITERAL = "--literal-pathspecs"
PATH_ONLY = "NODEFAULTCURRENTDIRECTORYINEXEPATH"

_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # for a git that does not know the one above
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": "",
    "GIT_TERMINAL_PROMPT": "0",
    "LANGUAGE": "en",  # its complaints are read
}
# In place of the person's own, which would change what git finds or how it prints it.
_SETTINGS = (
    "core.packedGitLimit=64m",  # or all that git has read of a large pack stays in its memory
    "core.packedGitWindowSize=8m",
    "core.quotepath=false",
    "diff.indentHeuristic=true",
    "diff.orderFile=/dev/null",
    "diff.renameLimit=0",
    "i18n.logOutputEncoding=UTF-8",
    "log.diffMerges=separate",
    "log.showSignature=false",
)
_LOST_OBJECT = (
    "from promisor remote",
    "unable to read",
    "could not read",
    "cannot read blob",
    "bad object",
    "bad tree object",
    "not a tree object",
    "is corrupt",
    "is empty",
    "unable to unpack",
    "unable to parse commit",
)

if sys.platform == "win32":  # or a `git.exe` in the repository would be found before the real one
    os.environ[PATH_ONLY] = "1"


class Unreadable(UptakeError):
    """An object is not in this clone, or is damaged. What git did print is no answer."""

    def __init__(self, cause: str) -> None:
        hint = "A partial clone needs its remote. In any other, run `git fsck`."
        super().__init__("git_failed", f"git cannot read part of this repository: {cause}.", hint)


def _environment() -> dict[str, str]:
    # An inherited GIT_DIR or GIT_INDEX_FILE would point git at another repository.
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_KEPT)}
    return kept | _VARIABLES


def _argv(root: str, args: tuple[str, ...]) -> list[str]:
    return ["git", "-C", root, *(word for setting in _SETTINGS for word in ("-c", setting)), *args]


def git(
    root: str, *args: str, stdin: bytes = b"", ok: Container[int] = (0,), env: Mapping[str, str] | None = None
) -> bytes:
    """Git's output, if it read every object that it needed and exits with one of the codes in `ok`."""
    import subprocess

    variables = {**_environment(), **(env or {})}
    try:
        done = subprocess.run(_argv(root, args), input=stdin, capture_output=True, env=variables)
    except FileNotFoundError:
        raise UptakeError("no_git", "git was not found.", "Install it, or add it to PATH.") from None
    complaints = done.stderr.decode(errors="replace").strip().split("\n")
    errors = [line for line in complaints if line.startswith(("error:", "fatal:"))]
    # Some commands, such as grep, pass over an object that they cannot read, and exit as if all were well.
    if lost := [line for line in errors if any(sign in line.lower() for sign in _LOST_OBJECT)]:
        raise Unreadable(lost[0].partition(" ")[2])
    if done.returncode not in ok:
        command = next((word for word in args if word[0] != "-" and "=" not in word), args[0])
        message = f"git {command} failed: {(errors or complaints)[0]}"
        raise UptakeError("git_failed", message, "Check it with `git status`.")
    return done.stdout


def split_z(output: bytes) -> list[str]:
    return [os.fsdecode(field) for field in output.split(b"\0")[:-1]]


def tracked(root: str, *paths: str) -> list[str]:
    """The tracked files at or under `paths`."""
    return split_z(git(root, LITERAL, "ls-files", "-z", "--", *paths))


def work_tree_files(root: str, *pathspecs: str, meanwhile: Callable[[], object] = lambda: None) -> list[str]:
    """The files that are tracked, or could be added. `meanwhile` is as for `status`."""
    args = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *pathspecs)
    return split_z(git_quickly(root, args, meanwhile))


def uncommitted(root: str, paths: Sequence[str]) -> list[str]:
    """Those of `paths` that differ from the last commit, from the top of the work tree. Quick for a few."""
    args = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *paths)
    return [entry[3:] for entry in split_z(git_quickly(root, (LITERAL, *args)))]


def contents(root: str, name: str) -> bytes:
    """The bytes of a blob that is in this clone, named by its id or as COMMIT:PATH. Not redacted."""
    return git_quickly(root, ("cat-file", "blob", name))


def read_blob(root: str, id: str, read: Callable[[IO[bytes]], bytes]) -> bytes:
    """What `read` makes of a blob that is too large to hold. It may stop early."""
    import subprocess

    argv = _argv(root, ("cat-file", "blob", id))
    with subprocess.Popen(
        argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=_environment()
    ) as child:
        assert child.stdout
        found = read(child.stdout)
        is_at_the_end = not child.stdout.read(1)
    if is_at_the_end and child.returncode:
        raise Unreadable(f"{id} is missing or damaged")
    return found


def is_link(folder: str, name: str) -> bool:
    """Whether git has it as a symlink, however it is checked out. False outside a repository."""
    if find_repo(folder) is None:
        return False
    return git(folder, LITERAL, "ls-files", "--stage", "--", name).startswith(b"120000 ")


def is_ignored(root: str, path: str) -> bool:
    # With its index, git refuses to answer for a path inside a submodule.
    matched = git(root, "check-ignore", "--no-index", "--", os.path.join(".", path), ok=(0, 1))
    return bool(matched) and not tracked(root, path)


def version(root: str) -> str:
    return git(root, "--version").decode().strip()


def git_quickly(root: str, args: tuple[str, ...], meanwhile: Callable[[], object] = lambda: None) -> bytes:
    """Like `git`, without the import of `subprocess`, which takes longer than git itself."""
    if sys.platform == "win32":
        return git(root, *args)
    reader, writer = os.pipe()
    redirections = [(os.POSIX_SPAWN_DUP2, writer, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    with open(reader, "rb") as pipe:
        try:
            child = os.posix_spawnp("git", _argv(root, args), _environment(), file_actions=redirections)
        except FileNotFoundError:
            return git(root, *args)  # for its message
        finally:
            os.close(writer)
        try:
            meanwhile()
            output = pipe.read()
        except BaseException:
            os.kill(child, _SIGTERM)
            raise
        finally:
            failed = os.waitpid(child, 0)[1]
    return git(root, *args) if failed else output
