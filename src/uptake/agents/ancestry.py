"""The client that started this hook. No field or variable tells of its options, but Linux shows them."""

from __future__ import annotations

import os

from uptake.core.clients import CLIENTS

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


def program_note(data_folder: str, agent: str) -> str:
    return os.path.join(data_folder, "programs", agent)


def note_program(agent: str, data_folder: str, roots: tuple[str, ...]) -> None:
    """Keep the path of the client's program for calls to it, unless it is under a repository's `roots`."""
    name, note = CLIENTS[agent].executable, program_note(data_folder, agent)
    if not (found := find_client(name)):
        return
    try:
        program = os.readlink(f"/proc/{found[0]}/exe")
        # An interpreter can go by its script's name. An installer may name the program by its version.
        is_client = program.endswith((f"/{name}", f"/{name}.exe")) or f"/{name}/versions/" in program
        if not is_client or program.startswith(tuple(f"{os.path.realpath(root)}/" for root in roots)):
            return
        os.makedirs(os.path.dirname(note), 0o700, exist_ok=True)
        with open(draft := f"{note}.{os.getpid()}", "wb") as file:
            file.write(os.fsencode(program))
        os.replace(draft, note)
    except OSError:  # the usual places are still searched
        pass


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
