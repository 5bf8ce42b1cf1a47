"""Keep tests away from the contributor's own agents, settings and credentials."""

import os
from pathlib import Path

from uptake.core import clients

CLIENTS = tuple(client.executable for client in clients.CLIENTS.values())
MEMORY = "/dev/shm"  # for temporary files, where it has room
# Variables that survive, by prefix: the test run's own, and what an interpreter may need to start.
KEPT = ("PYTEST_", "UPTAKE_TEST_", "LD_LIBRARY_PATH", "SYSTEMROOT", "SYSTEMDRIVE", "PATHEXT", "COMSPEC")
# Read before any test's environment is scrubbed.
IN_CI = os.environ.get("CI", "").lower() not in ("", "0", "false")


def path_without_clients(path, mirrors):
    """`path`, with each folder that holds a client replaced by links to its other programs."""
    folders = []
    for number, folder in enumerate(map(Path, dict.fromkeys(path.split(os.pathsep)))):
        if not folder.is_absolute() or not os.access(folder, os.R_OK) or not folder.is_dir():
            continue
        programs = list(folder.iterdir())
        others = [program for program in programs if program.stem.lower() not in CLIENTS]
        if len(others) < len(programs):
            folder = mirrors / str(number)
            folder.mkdir()
            for program in others:
                (folder / program.name).symlink_to(program)
        folders.append(str(folder))
    return os.pathsep.join(folders)


def private_environment(home, path):
    """Variables for a new user whose home is `home`. Programs in `home/bin` come first on PATH."""
    for name in ("bin", "tmp"):
        (home / name).mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    return {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(home / "bin"), path]),
        "TMPDIR": str(home / "tmp"),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "XDG_CACHE_HOME": str(home / ".cache"),
        "XDG_DATA_HOME": str(home / ".local/share"),
        "XDG_STATE_HOME": str(home / ".local/state"),
        # The same places on Windows.
        "USERPROFILE": str(home),
        "TEMP": str(home / "tmp"),
        "WIN_PD_OVERRIDE_APPDATA": str(home / "AppData/Roaming"),
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(home / "AppData/Local"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "LANG": "C.UTF-8",
        "TZ": "UTC",
    }
