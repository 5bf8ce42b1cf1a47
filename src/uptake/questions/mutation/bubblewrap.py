"""The sandbox on Linux.

The whole file system is mounted read-only. That stops neither a connection to a Unix socket nor a write to a
named pipe, and it breaks tools that keep a cache. So each folder is then covered by an overlay, which takes
writes and throws them away, and through which no socket or pipe leads. Where there can be no overlay, the
sockets are masked one by one, `socket_guard` refuses any that were missed, and only the usual scratch folders
take writes.
"""

from __future__ import annotations

import os
import re
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from glob import glob
from pathlib import Path

from uptake.core.plain_text import one_line
from uptake.questions.mutation.cleanup import ending_strays
from uptake.questions.mutation.openings import Openings, caches_in, no_sandbox

INSTALL = "Install bubblewrap, for example with: sudo apt install bubblewrap"

# Root would keep its capabilities, and with them could mount everything writable again.
_APART = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")
_BASE = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
_SYSTEM = ("/dev", "/proc", "/run", "/sys")
_TEMPORARY = "/run/uptake-tmp"  # short, since a socket's path has 108 bytes
_GUARD = str(Path(__file__).with_name("socket_guard.py"))
_MOST_MOUNTS = 200  # in one folder; each slows the start of every run
# Before 0.11 bubblewrap makes no overlays, so they are made in a namespace round it. The arguments are a
# folder in which to mount them, the folders to cover, `--` and a command. Links keep commas out of options.
_MOUNT_OVERLAYS = """set -e; mount -t tmpfs layers "$1"; cd "$1"; shift; n=0
while [ "$1" != -- ]; do
    mkdir $n $n.upper $n.work; ln -s "$1" $n.lower
    mount -t overlay -o userxattr,lowerdir=$n.lower,upperdir=$n.upper,workdir=$n.work overlay "$PWD/$n"
    n=$((n + 1)); shift
done; shift; exec "$@"
"""


class Bubblewrap:
    remedy = (
        "bubblewrap needs user namespaces. On Ubuntu, enable AppArmor's bwrap-userns-restrict profile. "
        "Elsewhere, check that the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone "
        "are not 0. A container must be started with the right to create namespaces."
    )

    def __init__(self, program: str, openings: Openings, original: str, layers: str) -> None:
        self.program, self.openings, self.original, self.layers = program, openings, original, layers
        self.unshare: str | None = None  # if that has to make the overlays
        if failure := self._failure([]):
            raise no_sandbox(f"bubblewrap could not start: {failure}", self.remedy)
        self.home = os.path.realpath(os.path.expanduser("~"))
        self.cache = os.path.realpath(os.environ.get("XDG_CACHE_HOME") or os.path.join(self.home, ".cache"))
        usual = ["/tmp", "/var/tmp", "/dev/shm", tempfile.gettempdir(), self.cache]
        self.scratch = set(filter(os.path.isdir, map(os.path.realpath, usual)))
        self.overlaid = self._overlayable()

    def environment(self) -> dict[str, str]:
        return {"TMPDIR": _TEMPORARY} | ({} if self.home in self.overlaid else caches_in(_TEMPORARY))

    @contextmanager
    def entered(self) -> Iterator[list[str]]:
        opened = self.openings
        start, overlays = self._start(filter(os.path.isdir, self.overlaid))
        line = [*start, *(["--share-net"] if opened.network else []), *self._covers(overlays)]
        for path in [*opened.writable, opened.copy]:
            line += ["--bind", path, path]
        guard = [] if self.home in self.overlaid else [sys.executable, "-I", "-S", _GUARD]
        # Killing the sandbox's first process ends the rest. Reaping it waits until they have gone.
        with ending_strays():
            yield [*line, "--bind", opened.temporary, _TEMPORARY, "--chdir", opened.copy, "--", *guard]

    def _start(self, overlaid: Iterable[str]) -> tuple[list[str], dict[str, list[str]]]:
        """The start of a command line, and the options that then put an overlay on each folder."""
        line, folders = [self.program, *_APART, *_BASE], sorted(overlaid)
        if not (self.unshare and folders) or sys.platform == "win32":
            return line, {each: ["--overlay-src", each, "--tmp-overlay", each] for each in folders}
        outer = [self.unshare, "--map-root-user", "--mount", "/bin/sh", "-c", _MOUNT_OVERLAYS, "sh"]
        oneself = ["--unshare-user", "--uid", str(os.getuid()), "--gid", str(os.getgid())]
        overlays = {each: ["--bind", f"{self.layers}/{n}", each] for n, each in enumerate(folders)}
        return [*outer, self.layers, *folders, "--", *line, *oneself], overlays

    def _failure(self, overlaid: Iterable[str]) -> str | None:
        start, overlays = self._start(overlaid)
        line = [
            *start,
            *(word for options in overlays.values() for word in options),
            "--",
            "/bin/sh",
            "-c",
            ":",
        ]
        done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
        return (one_line(done.stderr) or f"exit code {done.returncode}") if done.returncode else None

    def _overlayable(self) -> set[str]:
        if self._failure([self.openings.temporary]):
            self.unshare = shutil.which("unshare")
            if not self.unshare or self._failure([self.openings.temporary]):
                return set()
        mounts = _mount_points()
        # A write copies each folder above it into the overlay, which fails for one that is root's.
        tops = {*_subfolders("/"), *self.scratch, self.home, self.original} - {"/", *_SYSTEM}
        folders = {each for top in tops if os.path.isdir(top) for each in _free_of_mounts(top, mounts)}
        if self._failure(folders):
            return {folder for folder in folders if not self._failure([folder])}
        return folders

    def _covers(self, overlays: dict[str, list[str]]) -> list[str]:
        """Made anew for each run, since sockets come and go. A folder comes before what is in it."""
        emptied = {"/run", *self.scratch} - self.overlaid
        shown = {each for folder in emptied - {"/run"} for each in _subfolders(folder)}
        shown |= {path for path in self._needed() if _nearest(path, emptied | self.overlaid) in emptied}
        shown -= emptied | self.overlaid
        covers = {folder: ["--tmpfs", folder] for folder in emptied}
        covers |= {path: ["--ro-bind-try", path, path] for path in shown}
        covers |= overlays
        for socket in _sockets(os.path.dirname(folder) for folder in self.overlaid):
            if _nearest(socket, covers) in (None, *shown) and _is_in_reach(socket):
                covers[socket] = ["--ro-bind", os.devnull, socket]
        for link in filter(os.path.islink, glob("/run/*")):  # such as NixOS's current-system
            covers[link] = ["--symlink", os.readlink(link), link]
        if (runtime := os.environ.get("XDG_RUNTIME_DIR", "")).startswith("/run/"):
            covers.setdefault(runtime, ["--dir", runtime])
        return [word for path in sorted(covers) for word in covers[path]]

    def _needed(self) -> Iterator[str]:
        """What must be readable even if it lies in a folder that is emptied."""
        yield from (self.original, self.home)
        yield from map(os.path.realpath, ("/etc/resolv.conf", sys.prefix, sys.base_prefix, _GUARD))
        for folder in filter(os.path.isabs, os.get_exec_path()):
            yield os.path.realpath(folder)
            if folder.startswith("/run/user/"):  # a version manager's link
                yield folder


def _nearest(path: str, folders: Iterable[str]) -> str | None:
    return max((each for each in folders if f"{path}/".startswith(f"{each}/")), key=len, default=None)


def _subfolders(folder: str) -> list[str]:
    """The newest, if there are very many."""
    found = {}
    for path in _entries(folder):
        with suppress(OSError):
            if stat.S_ISDIR((info := os.lstat(path)).st_mode) and os.access(path, os.X_OK):
                found[path] = info.st_mtime
    return sorted(found, key=found.__getitem__)[-_MOST_MOUNTS:]


def _entries(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)]
    except OSError:
        return []


def _mount_points() -> list[str]:
    lines = os.fsdecode(Path("/proc/self/mountinfo").read_bytes()).split("\n")[:-1]
    return [re.sub(r"\\(\d{3})", lambda code: chr(int(code[1], 8)), line.split(" ")[4]) for line in lines]


def _free_of_mounts(folder: str, mounts: list[str]) -> Iterator[str]:
    """The kernel allows no overlay of a folder in which something else is mounted."""
    if any(mount.startswith(f"{folder}/") for mount in mounts):
        for each in _subfolders(folder):
            yield from _free_of_mounts(each, mounts)
    else:
        yield folder


def _sockets(folders: Iterable[str]) -> set[str]:
    """The sockets and pipes in `folders` and beside any socket that is open, which may have been renamed."""
    places, relative = set(folders), set[str]()
    for line in os.fsdecode(Path("/proc/net/unix").read_bytes()).split("\n")[1:]:
        for name in line.split(None, 7)[7:]:
            if not name.startswith("@"):  # an abstract one belongs to the network
                (places if name.startswith("/") else relative).add(os.path.dirname(name))
    places |= {os.path.join(cwd, folder) for folder in relative for cwd in glob("/proc/[0-9]*/cwd")}
    real = set()
    for place in places:
        with suppress(OSError):  # another user's process, or one that has ended
            real.add(os.path.realpath(place, strict=True))
    paths = (path for place in real for path in _entries(place) if not re.match(r"/dev/(?!shm/)", path))
    return set(filter(_is_channel, paths))


def _is_in_reach(path: str) -> bool:
    """Root sees into other users' private folders, but not from inside, where nothing there can be masked."""
    if sys.platform == "win32":
        return True
    try:
        folders = [folder.stat() for folder in Path(path).parents]
    except OSError:
        return False
    user, groups = os.geteuid(), {os.getegid(), *os.getgroups()}
    return user != 0 or all(
        info.st_mode & (0o100 if info.st_uid == user else 0o010 if info.st_gid in groups else 0o001)
        for info in folders
    )


def _is_channel(path: str) -> bool:
    try:
        return stat.S_IFMT(os.lstat(path).st_mode) in (stat.S_IFSOCK, stat.S_IFIFO)
    except OSError:
        return False
