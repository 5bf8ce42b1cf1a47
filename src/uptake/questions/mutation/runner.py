"""Run the test command in the copy, with everything that names the original pointed at the copy."""

from __future__ import annotations

import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from uptake.core.plain_text import one_line
from uptake.core.process import own_group
from uptake.questions.mutation.openings import no_sandbox
from uptake.questions.mutation.run_output import RunResult, names_in, plain, xml_files
from uptake.questions.mutation.sandbox import Sandbox
from uptake.questions.mutation.work_copy import Copy

MAX_OUTPUT_BYTES = 50_000_000  # a run that prints more is taken to be in an endless loop

_READ_BYTES = 8_000_000  # from the end, where runners sum up
# A sandbox that fails to start must not pass for tests that failed. One may, if a socket has just gone.
# So a shell inside first writes to its input, which is a file of ours.
_STARTS = 3
_MARK_AND_RUN = 'echo >&0 && exec /bin/sh -c "$1" </dev/null'
_DROPPED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "PYTHONPYCACHEPREFIX", "OLDPWD")


class Runner:
    def __init__(self, copy: Copy, sandbox: Sandbox, command: str, changed: Iterable[str]) -> None:
        self.copy, self.sandbox = copy, sandbox
        self.command = self._redirected(command)
        self.environment = self._environment(changed) | sandbox.environment()

    def run(self, limit: float, silence: float = math.inf) -> RunResult:
        """It is ended after `limit` seconds, or once it has printed nothing for `silence` seconds."""
        for _ in range(_STARTS):
            started, result = self._attempt(limit, silence)
            if started or result.timed_out:
                return result
        raise no_sandbox(f"It could not start: {one_line(result.output)}", self.sandbox.remedy)

    def _attempt(self, limit: float, silence: float) -> tuple[bool, RunResult]:
        reports = xml_files(self.copy.root)
        # A file and not a pipe: a grandchild that holds a pipe open would hold us up.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as mark:
            with (
                self.sandbox.entered() as inside,
                own_group(
                    [*inside, "/bin/sh", "-c", _MARK_AND_RUN, "sh", self.command],
                    stdin=mark,
                    stdout=out,
                    stderr=out,
                    cwd=self.copy.root,
                    env=self.environment,
                ) as process,
            ):
                began = time.monotonic()
                _wait(process, out.fileno(), began + limit, silence)
                timed_out, seconds = process.returncode is None, time.monotonic() - began
            started = os.fstat(mark.fileno()).st_size > 0
            out.seek(max(0, os.fstat(out.fileno()).st_size - _READ_BYTES))
            output = plain(out.read(_READ_BYTES)).replace(self.copy.root + os.sep, "")
        written = [path for path, at in xml_files(self.copy.root).items() if reports.get(path) != at]
        return started, RunResult(process.returncode, timed_out, seconds, output, *names_in(output, written))

    def _redirected(self, text: str) -> str:
        original, home = self.copy.original, os.path.realpath(os.path.expanduser("~"))
        spellings = [original]
        if original.startswith(home + os.sep):
            spellings += [prefix + original.removeprefix(home) for prefix in ("~", "$HOME", "${HOME}")]
        pattern = rf"(?<![\w.-])(?:{'|'.join(map(re.escape, spellings))})(?![^/\\\s\"':;&|)])"
        return re.sub(pattern, lambda _: self.copy.root, text)

    def _environment(self, changed: Iterable[str]) -> dict[str, str]:
        env = {name: self._redirected(value) for name, value in os.environ.items() if name not in _DROPPED}
        # Ahead of an editable install, which leads to the original.
        roots = [str(root) for path in changed if (root := _import_root(Path(self.copy.root), path))]
        if roots:
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [*dict.fromkeys(roots), env.get("PYTHONPATH")]))
        if "CARGO_TARGET_DIR" in env:
            env["CARGO_TARGET_DIR"] = os.path.join(self.copy.root, "target")
        return env | {
            "PWD": self.copy.root,
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTEST_ADDOPTS": f"{env.get('PYTEST_ADDOPTS', '')} -rpfE",  # name those that pass too
            "UV_NO_SYNC": "1",  # or `uv run` would install the copy into the person's environment
        }


def _wait(process: subprocess.Popen[bytes], output: int, deadline: float, silence: float) -> None:
    printed, printed_at = 0, time.monotonic()
    while process.poll() is None:
        now, size = time.monotonic(), os.fstat(output).st_size
        if size > printed:
            printed, printed_at = size, now
        if now > min(deadline, printed_at + silence) or size > MAX_OUTPUT_BYTES:
            return
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.1)


def _import_root(copy: Path, path: str) -> Path | None:
    """The folder from which Python would import a file."""
    if not path.endswith(".py"):
        return None
    folders = [copy / folder for folder in reversed(Path(path).parents)]
    packages = (folder.parent for folder in folders[1:] if (folder / "__init__.py").exists())
    sources = (f for f in folders[1:] if f.name == "src" and not (f / "__init__.py").exists())
    root = next(sources, None) or next(packages, folders[-1])
    hides_library = any(each.stem in sys.stdlib_module_names for each in root.glob("*.py"))
    return None if hides_library else root
