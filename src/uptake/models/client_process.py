"""Run a model's CLI so that nothing of it outlives the call."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from uptake.core.clients import CLIENTS
from uptake.core.process import own_group, temporary_folder
from uptake.core.provider import NESTED
from uptake.models.backend import ModelError
from uptake.models.client_program import find_program

MAX_OUTPUT_BYTES = 4_000_000

_READ_BY_CMD = frozenset("%&|<>^\r\n")


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: str
    stderr: str


def run_cli(
    argv: Sequence[str], stdin: str, timeout: float, env: Mapping[str, str | None], cwd: str | None = None
) -> Finished:
    """Runs in an empty folder unless given one, so no project's settings apply. None unsets a variable."""
    executable = find_program(CLIENTS[argv[0]]) if argv[0] in CLIENTS else shutil.which(argv[0])
    if executable is None:
        hint = "Install it, or run `uptake config set model.backend builtin`."
        raise ModelError(
            "not_installed", f"`{argv[0]}` is not on PATH, or where it is usually installed.", hint
        )
    # Windows hands a batch file's arguments to cmd.exe, which no quoting keeps from acting on them.
    if executable.lower().endswith((".cmd", ".bat")) and not _READ_BY_CMD.isdisjoint("".join(argv[1:])):
        hint = f"Install the native {argv[0]}.exe, or run `uptake config set model.backend builtin`."
        raise ModelError("not_installed", f"{executable} is a batch file, which cannot take this text.", hint)
    # Files and not pipes: a grandchild that holds a pipe open would hold us up.
    with (
        temporary_folder() as empty,
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
        ExitStack() as running,
    ):
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        streams = {"stdin": given, "stdout": out, "stderr": err}
        command = [os.path.abspath(executable), *argv[1:]]
        # A script that npm installed has its `node` beside it.
        path = os.pathsep.join(dict.fromkeys([*os.get_exec_path(), os.path.dirname(command[0])]))
        wanted = {**os.environ, "PATH": path, **env, NESTED: "1"}
        variables = {name: value for name, value in wanted.items() if value is not None}
        try:
            process = running.enter_context(own_group(command, cwd=cwd or empty, env=variables, **streams))
        except OSError as error:
            raise ModelError(
                "not_installed", f"{executable} cannot be run: {error.strerror}.", "Reinstall it."
            ) from None
        try:
            with running:
                process.wait(timeout)
        except subprocess.TimeoutExpired:
            hint = "Raise model.timeout_seconds, or set model.name to a faster model."
            raise ModelError("timeout", f"`{argv[0]}` did not answer within {timeout:g} s.", hint) from None
        out.seek(0)
        err.seek(0)
        stdout, stderr = (file.read(MAX_OUTPUT_BYTES).decode(errors="replace") for file in (out, err))
        return Finished(process.returncode, stdout, stderr)
