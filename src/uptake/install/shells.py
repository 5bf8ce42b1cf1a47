"""The shells in which clients run a hook's command, and how a command is written for each."""

from __future__ import annotations

import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol


class Shell(Protocol):
    name: str
    nothing: str  # reads the event to its end, or the client would write to a closed pipe

    def quote(self, word: str) -> str: ...

    def unquote(self, word: str) -> str: ...

    def command(self, words: Sequence[str]) -> str:
        """It exits 0 whatever happens. In some clients a missing program would block every prompt."""

    def stop_if(self, present: str, absent: Sequence[str]) -> str:
        """What goes before a command to skip it, if one file is there and the others are not."""

    def argv(self, command: str) -> list[str]:
        """To run a command as a client does."""


class _Posix:
    name = "sh"
    nothing = "exec cat >/dev/null"

    def quote(self, word: str) -> str:
        return shlex.quote(word)

    def unquote(self, word: str) -> str:
        return "".join(shlex.split(word))

    def command(self, words: Sequence[str]) -> str:
        return f"{shlex.join(words)} || true"

    def stop_if(self, present: str, absent: Sequence[str]) -> str:
        tests = [f"[ -e {self.quote(present)} ]", *(f"[ ! -e {self.quote(path)} ]" for path in absent)]
        return f"{' && '.join(tests)} && {self.nothing}; "

    def argv(self, command: str) -> list[str]:
        return [shutil.which("sh") or git_bash() or "bash", "-c", command]


class _PowerShell:
    """Only what Windows PowerShell 5.1 has too: so no `||` and no `&&`."""

    name = "PowerShell"
    nothing = "$null = [Console]::In.ReadToEnd(); exit 0"

    def quote(self, word: str) -> str:
        # Typographic quotes end a string as plain ones do.
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"

    def unquote(self, word: str) -> str:
        return re.sub("(['\u2018-\u201b])\\1", r"\1", word[1:-1]) if word.startswith("'") else word

    def command(self, words: Sequence[str]) -> str:
        plain = r"--?[A-Za-z]+|[a-z][a-z_.]*"
        call = " ".join(word if re.fullmatch(plain, word) else self.quote(word) for word in words)
        return f"try {{ & {call} }} catch {{ {self.nothing} }}; exit 0"

    def stop_if(self, present: str, absent: Sequence[str]) -> str:
        first, *others = (f"[IO.File]::Exists({self.quote(path)})" for path in (present, *absent))
        return f"if ({' -and -not '.join([first, *others])}) {{ {self.nothing} }}; "

    def argv(self, command: str) -> list[str]:
        return [shutil.which("pwsh") or "powershell", "-NoProfile", "-NonInteractive", "-Command", command]


POSIX: Shell = _Posix()
POWERSHELL: Shell = _PowerShell()
SHELLS = (POSIX, POWERSHELL)


def is_windows() -> bool:
    return sys.platform == "win32"


def system_shell() -> Shell:
    """What most clients use."""
    return POWERSHELL if is_windows() else POSIX


def git_bash() -> str | None:
    """Git for Windows keeps it off PATH, where `bash` is WSL's."""
    git = shutil.which("git")
    folders = Path(git).parents[1:3] if git else ()  # it is in `cmd`, `bin` or `mingw64/bin`
    return next((str(bash) for folder in folders if (bash := folder / "bin" / "bash.exe").is_file()), None)
