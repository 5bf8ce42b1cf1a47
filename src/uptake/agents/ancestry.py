"""The client that started this hook. No field or variable tells of its options, but Linux shows them."""

from __future__ import annotations

import os

_SHELLS = 3  # that may stand between, as when a plugin's script runs the hook


def find_client(*names: str) -> tuple[int, list[str]] | None:
    """The id and the arguments of the nearest process above this one whose program's name starts so."""
    process = os.getppid()
    try:
        for number in range(_SHELLS + 1):
            with open(f"/proc/{process}/cmdline", "rb") as file:
                program, *arguments = os.fsdecode(file.read()).split("\0")
            if os.path.basename(program).startswith(names):
                return process, arguments
            if number and not program.endswith("sh"):  # the first is the person's shell, whatever its name
                break
            with open(f"/proc/{process}/stat", "rb") as file:
                process = int(file.read().rpartition(b")")[2].split()[1])
    except OSError:
        pass
    return None


def is_interactive(names: tuple[str, ...], headless_options: tuple[str, ...]) -> bool | None:
    """Whether the client is at a terminal, with none of these options. None if that cannot be seen."""
    if not (found := find_client(*names)):
        return None
    process, arguments = found
    try:
        streams = [os.readlink(f"/proc/{process}/fd/{number}") for number in (0, 1)]
    except OSError:
        return None
    at_terminal = all(stream.startswith(("/dev/pts/", "/dev/tty")) for stream in streams)
    return at_terminal and {argument.partition("=")[0] for argument in arguments}.isdisjoint(headless_options)
