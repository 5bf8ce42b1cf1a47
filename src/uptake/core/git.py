"""Start git, and ask it what hooks and `select` need. Only this module and the `git_*` ones beside it run it.

Git's failure is an error, never an empty answer: each call names the exit codes that it expects.
"""

from __future__ import annotations

import os
import sys

from uptake.core.errors import UptakeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Sequence

_KEPT = ("GIT_CONFIG", "GIT_EXEC_PATH")
LITERAL = "--literal-pathspecs"
PATH_ONLY = "NODEFAULTCURRENTDIRECTORYINEXEPATH"

if sys.platform == "win32":  # or a `git.exe` in the repository would be found before the real one
    os.environ[PATH_ONLY] = "1"


def _environment() -> dict[str, str]:
    # An inherited GIT_DIR or GIT_INDEX_FILE would point git at another repository.
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_KEPT)}
    return kept | {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}


def _argv(root: str, args: tuple[str, ...]) -> list[str]:
    return ["git", "-C", root, "-c", "core.quotepath=false", "-c", "log.showSignature=false", *args]


def git(root: str, *args: str, stdin: bytes = b"", ok: Container[int] = (0,), past: bool = False) -> bytes:
    """Git's output, if it exits with one of the codes in `ok`.

    A partial clone lacks old files, and uptake never fetches them. There, a look at the `past` gives as
    much as git could print.
    """
    import subprocess

    try:
        done = subprocess.run(_argv(root, args), input=stdin, capture_output=True, env=_environment())
    except FileNotFoundError:
        raise UptakeError("no_git", "git was not found.", "Install it, or add it to PATH.") from None
    if done.returncode not in ok and not (past and _is_partial(root)):
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        command = args[1] if args[0] == LITERAL else args[0]
        raise UptakeError("git_failed", f"git {command} failed: {cause}", "Check it with `git status`.")
    return done.stdout


def _is_partial(root: str) -> bool:
    return bool(git(root, "config", "--get-regexp", r"^remote\..*\.promisor$|\.partialclone$", ok=(0, 1)))


def split_z(output: bytes) -> list[str]:
    return [os.fsdecode(field) for field in output.split(b"\0")[:-1]]


def tracked(root: str, *paths: str) -> list[str]:
    """The tracked files at or under `paths`."""
    return split_z(git(root, LITERAL, "ls-files", "-z", "--", *paths))


def work_tree_files(root: str, *pathspecs: str, meanwhile: Callable[[], object] = lambda: None) -> list[str]:
    """The files that are tracked, or could be added. `meanwhile` is as for `status`."""
    args = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *pathspecs)
    return split_z(git_quickly(root, args, meanwhile))


def status(root: str, meanwhile: Callable[[], object] = lambda: None) -> tuple[str | None, list[str]]:
    """The current commit (None before the first) and every path that differs from it.

    `meanwhile` is for work that only saves time later: it is called while git runs, where that can be done.
    """
    form = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")
    args = ("status", *form, "--untracked-files=all", "--ignore-submodules=all")
    head, paths = None, []
    for entry in split_z(git_quickly(root, args, meanwhile)):
        if entry.startswith("# branch.oid ") and not entry.endswith(")"):
            head = entry.rpartition(" ")[2]
        elif fields := {"1": 8, "u": 10, "?": 1}.get(entry[0]):
            paths.append(entry.split(" ", fields)[-1])
    return head, paths


def uncommitted(root: str, paths: Sequence[str]) -> list[str]:
    """Those of `paths` that differ from the last commit, from the top of the work tree. Quick for a few."""
    args = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *paths)
    return [entry[3:] for entry in split_z(git_quickly(root, (LITERAL, *args)))]


def contents(root: str, name: str) -> bytes:
    """The bytes of a blob, named by its id or as COMMIT:PATH. Empty if there is none. Not redacted."""
    return git_quickly(root, ("show", "--ignore-missing", "--no-textconv", name, "--"), past=True)


def is_ignored(root: str, path: str) -> bool:
    # With its index, git refuses to answer for a path inside a submodule.
    matched = git(root, "check-ignore", "--no-index", "--", os.path.join(".", path), ok=(0, 1))
    return bool(matched) and not tracked(root, path)


def version(root: str) -> str:
    return git(root, "--version").decode().strip()


def git_quickly(
    root: str, args: tuple[str, ...], meanwhile: Callable[[], object] = lambda: None, past: bool = False
) -> bytes:
    """Like `git`, without the import of `subprocess`, which takes longer than git itself."""
    if sys.platform == "win32":
        return git(root, *args, past=past)
    reader, writer = os.pipe()
    redirections = [(os.POSIX_SPAWN_DUP2, writer, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    with open(reader, "rb") as pipe:
        try:
            child = os.posix_spawnp("git", _argv(root, args), _environment(), file_actions=redirections)
        except FileNotFoundError:
            return git(root, *args, past=past)  # for its message
        finally:
            os.close(writer)
        try:
            meanwhile()
        finally:
            output, failed = pipe.read(), os.waitpid(child, 0)[1]
    return git(root, *args, past=past) if failed else output
