"""Follow one simple command: what it writes, what it starts, and what it changes in its shell."""

from __future__ import annotations

import os

from uptake.checks import shell_wrappers, shell_writes
from uptake.checks.shell_options import moved, split
from uptake.checks.shell_scanner import UNKNOWN, Allowance, Scanner, UnreadableError
from uptake.checks.words import program_of
from uptake.core.record import Record

_IN_THIS_SHELL = frozenset({"builtin", "command", "eval", "time"})
_MOST_VARIABLES, _LONGEST_VALUE = 64, 300


class Command(Record):
    """One run of a program. A wrapper is one, and what it runs is the next."""

    words: list[str]  # with no quotes, assignments or redirections; none for a bare `> file`
    folder: str | None  # where `cd` put it: "" at the start, None if that is not known
    writes: list[str]  # the files that it writes, edits or removes, from `folder`
    text: str = ""  # what goes into them, where that is plain; for `apply_patch`, the patch
    appends: bool = False
    needs: Command | None = None  # it runs only if that one succeeded, and so on down the chain
    decides: bool = False  # if the whole script succeeded, so did this
    launcher: str = ""  # such as `uv run`, `npx` or `python -m`, if one of those starts it
    prints: str = ""  # plain text that is not redirected or piped


def is_exit(command: Command | None) -> bool:
    return command is not None and command.words[:1] == ["exit"]


class Streams:
    """What a command's redirections say."""

    def __init__(self, given: str = "") -> None:
        self.given = given
        self.files: list[str] = []
        self.takes_output = self.appends = False


class Follower(Scanner):
    """The state of a shell, and the commands found so far."""

    def __init__(self, text: str, allowance: Allowance) -> None:
        super().__init__(text, allowance)
        self.commands: list[Command] = []
        self.functions: dict[str, list[Command]] = {}
        self.folder: str | None = ""
        self.earlier_folder: str | None = None
        self.needs: Command | None = None
        self.stops_on_error = self.pipes_fail = False

    def script(self, needs: Command | None) -> Command | None:
        """Read the rest of the text."""
        raise NotImplementedError

    def _nested(self, script: str, needs: Command | None) -> Command | None:
        self.allowance.spend(len(script))
        outer, start = (self.text, self.at, self.documents), len(self.commands)
        self.text, self.at, self.documents = script, 0, None
        try:
            return self.script(needs)
        except UnreadableError:  # the shell around it carries on
            del self.commands[start:]
            return needs
        finally:
            self.text, self.at, self.documents = outer

    def _state(self) -> tuple[str | None, str | None, dict[str, str], bool, bool]:
        """What a subshell cannot change. The variables are replaced, never changed in place."""
        return self.folder, self.earlier_folder, self.variables, self.stops_on_error, self.pipes_fail

    def _restore(self, state: tuple[str | None, str | None, dict[str, str], bool, bool]) -> None:
        self.folder, self.earlier_folder, self.variables, self.stops_on_error, self.pipes_fail = state

    def _take_output(self, start: int) -> str:
        printed = []
        for command in self.commands[start:]:
            if command.prints:
                printed.append(command.prints)
                command.prints = ""
        return "".join(printed)

    def _assign(self, name: str, value: str) -> None:
        is_known = "$" not in value and len(value) <= _LONGEST_VALUE and not value.startswith("~")
        if is_known and len(self.variables) < _MOST_VARIABLES:
            self.variables = self.variables | {name: value}
        elif name in self.variables:
            self.variables = {other: held for other, held in self.variables.items() if other != name}

    def _run(self, words: list[str], streams: Streams, needs: Command | None) -> Command | None:
        command = Command(words=words, folder=self.folder, writes=[], needs=needs, appends=streams.appends)
        self.commands.append(command)
        program, arguments = program_of(words[0]) if words else "", words[1:]
        if words and words[0] in self.functions:
            command.words = []
            self._call(words[0], needs)
            program = ""
        command.writes = known_paths(
            streams.files + shell_writes.written_by(program, arguments, streams.given)
        )
        printed = shell_writes.printed_by(program, arguments, streams.given)
        if program in shell_writes.PATCH_TOOLS:
            command.text = shell_writes.patch_of(arguments, streams.given)
        elif program in ("tee", "sponge"):
            command.text = printed
            command.appends |= "-a" in arguments or "--append" in arguments
        elif streams.takes_output and command.writes:
            command.text = printed
        if printed and not streams.takes_output:
            command.prints = printed
        self._change_shell(program, arguments)
        proof: Command | None = command
        for inner in shell_wrappers.run_by(program, arguments, streams.given):
            start, state = len(self.commands), self._state()
            last = self._run_inner(inner, program, streams.given, command if inner.decides else needs)
            proof = last if inner.decides and not is_exit(last) else command
            if program not in _IN_THIS_SHELL:
                self._restore(state)
            if streams.takes_output:
                command.text += self._take_output(start)
        return proof

    def _run_inner(
        self, inner: shell_wrappers.Inner, wrapper: str, given: str, needs: Command | None
    ) -> Command | None:
        if inner.folder:
            self.folder = moved(self.folder, inner.folder)
        if not inner.words:
            if wrapper != "eval":
                self.variables, self.stops_on_error, self.pipes_fail = (
                    {},
                    inner.stops_on_error,
                    inner.pipes_fail,
                )
            return self._nested(inner.script, needs)
        self.allowance.spend(len(inner.words))
        start = len(self.commands)
        with self.allowance:
            proof = self._run(inner.words, Streams(given if inner.decides else ""), needs)
        for command in self.commands[start:]:
            command.launcher = command.launcher or inner.launcher
        return proof

    def _call(self, name: str, needs: Command | None) -> None:
        for command in self.functions[name]:
            command.folder = None if command.folder is None else moved(self.folder, command.folder)
            command.needs = command.needs or needs
            self.commands.append(command)
        if any(command.words[:1] == ["cd"] for command in self.functions[name]):
            self.folder = None
        self.functions[name] = []

    def _change_shell(self, program: str, arguments: list[str]) -> None:
        if program in ("cd", "pushd", "popd"):
            to = "-" if program == "popd" else next(iter(split(arguments)[1]), os.path.expanduser("~"))
            left = None if program == "popd" else self.folder
            self.folder = self.earlier_folder if to == "-" else moved(self.folder, to)
            self.earlier_folder = left
        elif program in ("read", "unset"):
            for name in arguments:
                self._assign(name, UNKNOWN)
        elif program == "set":
            for before, word in zip(["", *arguments], arguments, strict=False):
                if word == "pipefail":
                    self.pipes_fail = before.startswith("-")
                elif word == "errexit":
                    self.stops_on_error = before.startswith("-")
                elif word.startswith(("-", "+")) and "e" in word:
                    self.stops_on_error = word.startswith("-")


def known_paths(paths: list[str]) -> list[str]:
    """`out/$name` lies under `out`, but `$folder/name` could be anywhere."""
    paths = [path.removeprefix("$PWD/").removeprefix("${PWD}/") for path in paths]
    return [path for path in paths if path and not path.startswith(("$", "/dev/"))]
