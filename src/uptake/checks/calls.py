"""Whether a whole tool call breaks a check: the programs that it runs, and the files that it edits."""

from __future__ import annotations

import os
from functools import cached_property

from uptake.agents.edits import Edit, edits_in_patch
from uptake.checks import matching
from uptake.checks.check import ADDS, BEFORE, PATH
from uptake.checks.words import Words, program_of
from uptake.core.notebooks import (
    MAX_NOTEBOOK_BYTES,
    InvalidNotebook,
    is_notebook,
    script_of,
    source_line,
    source_of_cell,
)
from uptake.core.repo import find_repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from uptake.checks.check import Check
    from uptake.checks.shell import Command
    from uptake.core.repo import Repo

_MOST_BYTES = 32_000_000  # of a file that is about to be edited
_LONGEST_PATH = 4096
_MOST_SED_FILES = 20  # its scripts are read again for each
_INSTALLERS = ("pip", "npm", "yarn")  # a rule against one of these is not about how it is started


class Call:
    """`folder` is where the command starts."""

    def __init__(self, repo: Repo, folder: str, command: str = "", edits: Sequence[Edit] = ()) -> None:
        self.repo, self.folder, self._given = repo, folder, edits
        self.commands: list[Command] = []
        if command:
            from uptake.checks.shell import commands_in

            here = find_repo(folder) if "--show-toplevel" in command else None
            self.commands = commands_in(command, here.root if here else None)
        self._by_program: dict[str, list[int]] = {}
        for at, each in enumerate(self.commands):
            self._by_program.setdefault(_family(each.words[0]) if each.words else "", []).append(at)
        self._words: dict[int, Words] = {}
        self._texts: dict[int, tuple[str, str]] = {}
        self._places: dict[str, list[str]] = {}

    def may_concern(self, stated: Mapping[str, str]) -> bool:
        """A quick look at a check as it is stored, which spares most of them from being read."""
        named = str(stated.get("command") or stated.get("before") or "")
        return bool(self._runs_of(named) if named else self.edits)

    def breach(
        self, check: Check, has_passed: Callable[[str], bool] = lambda step: False, rule: str = ""
    ) -> str | None:
        """The command or path that breaks it. `has_passed` speaks for a step, as of this call's start.

        `rule` is the lesson's text, which can only excuse a call.
        """
        if check.kind == PATH:
            return next((path for edit, path in self.edits if self._covers(check, edit, path)), None)
        if check.kind == ADDS:
            return next((path for edit, path in self.edits if self._adds(check, edit, path)), None)
        if check.kind == BEFORE:
            found = self._unprepared(check, has_passed)
        else:
            runs = (at for at in self._runs_of(check.command) if matching.runs(check, self._read(at)))
            found = next((at for at in runs if not self._is_excused(at, check, rule)), None)
        return None if found is None else " ".join(self.commands[found].words)

    def proves(self, step: str) -> bool:
        """Whether this call's success shows that `step` has passed, with no edit after it."""
        last_edit = max(self._editing, default=-1)
        return any(self.commands[at].decides and at >= last_edit for at in self._steps(step))

    def ends_with(self, step: str) -> bool:
        return len(self.commands) - 1 in self._steps(step)

    @cached_property
    def edits(self) -> list[tuple[Edit, str]]:
        """Those in the repository, each with its path from the root."""
        found = [*self._given, *(edit for each in self.commands for edit in self._edits_by(each))]
        return [(edit, path) for edit in found for path in self._inside(edit.path)]

    def _runs_of(self, commands: str) -> list[int]:
        programs = {name for line in commands.split("\n") for name in line.partition(" ")[0].split("|")}
        return [at for program in programs for at in self._by_program.get(_family(program), ())]

    def _read(self, at: int) -> Words:
        if at not in self._words:
            self._words[at] = Words(self.commands[at].words)
        return self._words[at]

    def _is_excused(self, at: int, check: Check, rule: str) -> bool:
        words, launcher = self._read(at), self.commands[at].launcher
        for command in filter(words.are, check.commands):
            is_whole_program = " " not in command and not check.without
            if is_whole_program:  # a rule against bare `pytest` asks for `uv run pytest`
                is_fine = bool(launcher) and words.program not in _INSTALLERS
            else:
                is_asked_for = launcher.endswith((" run", "bundle exec")) and launcher in rule
                is_fine = self._only_talks(at, command) or (
                    is_asked_for and not check.without and words.program not in _INSTALLERS
                )
            if not is_fine:
                return False
        return True

    def _only_talks(self, at: int, command: str) -> bool:
        """In `uv run pytest --help` the flag is pytest's, and uv does all that it would do."""
        this = self.commands[at]
        starts_next = any(each.launcher and each.needs is this for each in self.commands[at + 1 : at + 2])
        return not starts_next and self._read(at).only_talk(command)

    def _covers(self, check: Check, edit: Edit, path: str) -> bool:
        may_be_folder = bool(self.commands) and not os.path.isfile(edit.path)
        return matching.covers(check, path + "/" if may_be_folder else path)

    def _steps(self, step: str) -> set[int]:
        return {at for at in self._runs_of(step) if self._is_step(at, step)}

    def _is_step(self, at: int, step: str) -> bool:
        words, folder = self._read(at), self._folder_of(self.commands[at])
        if (
            not words.are(step)
            or words.only_talk(step)
            or (words.have("--version") and "--version" not in step)
        ):
            return False
        # After a call, a client may report the folder in which it ended, so `cd ..` would count twice.
        if folder is None or set((self.commands[at].folder or "").split(os.sep)) == {".."}:
            return True
        return self.repo.relative(os.path.join(folder, "-")) is not None

    def _is_guarded(self, at: int, command: str) -> bool:
        """This project's step says nothing of a commit in another repository."""
        if not self._read(at).are(command) or self._only_talks(at, command):
            return False
        words, folder = self.commands[at].words, self._folder_of(self.commands[at])
        if folder and program_of(words[0]) == "git" and words[1:2] == ["-C"] and words[2:]:
            folder = os.path.join(folder, words[2])
        return folder is None or bool(self._inside(os.path.join(folder, "-")))

    def _unprepared(self, check: Check, has_passed: Callable[[str], bool]) -> int | None:
        guarded = {at for at in self._runs_of(check.before) if self._is_guarded(at, check.before)}
        if not guarded:
            return None
        steps, last_edit = self._steps(check.run), -1
        rests_on: dict[int, int] = {}  # by a command's id: the latest run of the step that it needs
        for at, command in enumerate(self.commands):
            step_at = rests_on.get(id(command.needs), -1)
            if at in guarded and at not in steps:
                is_prepared = (
                    step_at >= last_edit if step_at >= 0 else last_edit < 0 and has_passed(check.run)
                )
                if not is_prepared:
                    return at
            rests_on[id(command)] = at if at in steps else step_at
            if at in self._editing:
                last_edit = at
        return None

    @cached_property
    def _editing(self) -> set[int]:
        return {
            at
            for at, command in enumerate(self.commands)
            for edit in self._edits_by(command)
            if any(not path.startswith(".git/") for path in self._inside(edit.path))
        }

    def _folder_of(self, command: Command) -> str | None:
        if command.folder is None:
            return None
        return os.path.join(self.folder, command.folder)

    def _edits_by(self, command: Command) -> list[Edit]:
        if not command.writes and not command.text:
            return []
        from uptake.checks.shell_writes import PATCH_TOOLS, swaps_by_sed

        folder = self._folder_of(command)
        if folder and command.words and program_of(command.words[0]) in PATCH_TOOLS:
            return edits_in_patch(folder, command.text or "".join(command.words[1:2]))
        paths = [os.path.join(folder or "", path) for path in command.writes]
        is_sed = command.words[:1] == ["sed"] and len(paths) <= _MOST_SED_FILES
        if is_sed and (swaps := swaps_by_sed(command.words[1:])):
            return [Edit(path=path, swaps=swaps) for path in paths if os.path.isabs(path)]
        if command.appends or not command.text:
            return [Edit(path=path, swaps=[("", command.text)]) for path in paths if os.path.isabs(path)]
        return [Edit(path=path, whole=command.text) for path in paths if os.path.isabs(path)]

    def _inside(self, path: str) -> list[str]:
        """A link counts by its own name and by its target's. Another work tree counts from its own root."""
        if path not in self._places:
            self._places[path] = []
            if len(path) <= _LONGEST_PATH and "\0" not in path:
                folder, name = os.path.split(path.rstrip("/"))
                own = os.path.normpath(os.path.join(os.path.realpath(folder), name))
                for each in dict.fromkeys((own, os.path.realpath(own))):
                    other = find_repo(os.path.dirname(each))
                    root = other.root if other and other.common == self.repo.common else self.repo.root
                    if each.startswith(os.path.join(root, "")):
                        self._places[path].append(os.path.relpath(each, root).replace(os.sep, "/"))
        return self._places[path]

    def _adds(self, check: Check, edit: Edit, path: str) -> bool:
        if not matching.watches(check, path):
            return False
        # One command may edit a large file thousands of times.
        if (self.commands or is_notebook(path)) and not any(text in _new_text(edit) for text in check.texts):
            return False
        if id(edit) not in self._texts:
            self._texts[id(edit)] = _before_and_after(edit, is_alone=len(self.edits) == 1)
        return bool(matching.added_lines(check, path, *self._texts[id(edit)]))


def _family(word: str) -> str:
    """`python3.12` is filed under `python`."""
    return program_of(word).rstrip("0123456789.")


def _new_text(edit: Edit) -> str:
    if edit.whole is None:
        return _as_source(edit, "\n".join(new for _, new in edit.swaps))
    try:
        return (
            script_of(edit.whole.encode(errors="replace")).decode() if is_notebook(edit.path) else edit.whole
        )
    except InvalidNotebook:
        return _as_source(edit, edit.whole)


def _as_source(edit: Edit, text: str) -> str:
    """A tool that knows nothing of cells edits a notebook's JSON."""
    is_json = is_notebook(edit.path) and edit.cell is None
    return "\n".join(map(source_line, text.split("\n"))) if is_json else text


def _before_and_after(edit: Edit, is_alone: bool) -> tuple[str, str]:
    if is_notebook(edit.path):
        return _replaced_in_notebook(edit), _new_text(edit)
    if edit.whole is not None:
        return _text_of(edit.path), edit.whole
    # It may change a part of a name, so its neighbours count.
    if is_alone and len(edit.swaps) == 1 and edit.swaps[0][0]:
        [(old, new)], before = edit.swaps, _text_of(edit.path)
        if old in before:
            return before, before.replace(old, new, 1)
    return "\n".join(old for old, _ in edit.swaps), _new_text(edit)


def _replaced_in_notebook(edit: Edit) -> str:
    if edit.whole is None and not edit.cell:
        return _as_source(edit, "\n".join(old for old, _ in edit.swaps))
    data = _bytes_of(edit.path, MAX_NOTEBOOK_BYTES)
    try:
        return source_of_cell(data, edit.cell) if edit.cell else script_of(data).decode()
    except InvalidNotebook:
        return ""


def _text_of(path: str) -> str:
    return _bytes_of(path, _MOST_BYTES).decode("utf-8", "replace")


def _bytes_of(path: str, most: int) -> bytes:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):  # opening a pipe would wait
        return b""
    with open(path, "rb") as file:
        return file.read(most)
