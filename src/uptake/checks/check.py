"""A check as data: its five kinds, what makes one valid, and how it reads in words."""

from __future__ import annotations

from uptake.checks import globs
from uptake.core.errors import UptakeError
from uptake.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

COMMAND, WITHOUT, PATH, ADDS, BEFORE = "command", "without", "path", "adds", "before"
MAX_CHARS, MAX_LINES = 200, 20
# The options of `enforce`, which are also the keys of a lesson's `enforce` field.
OPTIONS = ("command", "without", "path", "adds", "in", "before", "run")
_KINDS = {
    frozenset({"command"}): COMMAND,
    frozenset({"command", "without"}): WITHOUT,
    frozenset({"path"}): PATH,
    frozenset({"adds"}): ADDS,
    frozenset({"adds", "in"}): ADDS,
    frozenset({"before", "run"}): BEFORE,
}
_FORMS = "Give one of: --command [--without], --path, --adds [--in], or --before with --run."
_SHELL_SYNTAX = frozenset(";&<>()`$*\"'")
_TRUTH = {"": False, "false": False, "no": False, "true": True, "yes": True}


class Check(Record):
    """Made by `check_of`. The parts that its kind does not use are empty."""

    kind: str
    command: str = ""  # one or more, a line each
    without: str = ""
    path: str = ""
    adds: str = ""  # likewise
    within: str = ""  # the option `--in`
    before: str = ""
    run: str = ""
    block: bool = False

    @property
    def commands(self) -> list[str]:
        return self.command.splitlines()

    @property
    def texts(self) -> list[str]:
        return self.adds.splitlines()

    @property
    def options(self) -> dict[str, str]:
        return {name: value for name in OPTIONS if (value := getattr(self, _attribute(name)))}

    def stored(self) -> dict[str, str]:
        """As a lesson's `enforce` field holds it."""
        return self.options | ({"block": "true"} if self.block else {})

    def public(self) -> dict[str, object]:
        return {"kind": self.kind, **dict.fromkeys(OPTIONS), **self.options, "block": self.block}


def check_of(given: Mapping[str, object]) -> Check:
    """From the options of `enforce`, or a lesson's field. Raises an UptakeError, `bad_check`."""
    stated = {name: value for name, value in given.items() if value is not None and name != "block"}
    if not stated:
        raise _bad("The check is empty.", _FORMS)
    if not (kind := _KINDS.get(frozenset(stated))):
        raise _bad(f"No kind of check is made of {', '.join(sorted(stated))[:100]}.", _FORMS)
    block = _TRUTH.get(str(given.get("block") or "").lower())
    if block is None:
        raise _bad("The check's `block` is neither true nor false.", "Write one of those.")
    parts = {_attribute(name): _valid_lines(name, value) for name, value in stated.items()}
    check = Check(kind=kind, block=block, **parts)
    if check.without and check.without in check.command.split():
        raise _bad(f"--command has {check.without}, so it is never without it.", "Leave it out there.")
    if kind == BEFORE and check.before == check.run:
        raise _bad("A command cannot come before itself.", "Give --run the step that comes first.")
    return check


def describe(check: Check) -> str:
    """What it refuses, to follow a word such as "Refuses"."""
    if check.kind == PATH:
        return f"editing `{check.path}`"
    if check.kind == ADDS:
        return f"adding {_either(check.texts)}" + (f" to `{check.within}`" if check.within else "")
    if check.kind == BEFORE:
        return f"running `{check.before}` unless `{check.run}` has passed since the last edit"
    return f"running {_either(check.commands)}" + (f" without `{check.without}`" if check.without else "")


def _either(choices: list[str]) -> str:
    return " or ".join(f"`{each}`" for each in choices)


def _attribute(option: str) -> str:
    return "within" if option == "in" else option


def _valid_lines(name: str, value: object) -> str:
    if name not in ("command", "adds") or not isinstance(value, str):
        return _valid(name, value)
    lines = value.removesuffix("\n").split("\n")  # a block in YAML ends with a line break
    if len(lines) > MAX_LINES:
        raise _bad(f"--{name} is given more than {MAX_LINES} times.", "Split the lesson in two.")
    return "\n".join(_valid(name, line) for line in lines)


def _valid(name: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise _bad(f"--{name} is empty, or is not text.", "Say what the check looks for.")
    if len(value) > MAX_CHARS:
        raise _bad(f"--{name} is longer than the limit of {MAX_CHARS} characters.", "Shorten it.")
    if not value.isprintable():
        raise _bad(f"--{name} has a line break or a control character.", "Give one line of plain text.")
    if name in ("path", "in"):
        return _valid_glob(name, value.strip().replace("\\", "/"))
    if name != "adds":
        return _valid_words(name, value.split())
    if len(value.strip()) == 1 and value.isascii():
        raise _bad(f"Nearly every edit adds {value.strip()!r}.", "Give --adds a longer text.")
    return value


def _valid_glob(name: str, glob: str) -> str:
    if glob.startswith(("~/", "!")) or glob[1:3] == ":/" or ".." in glob.split("/"):
        raise _bad(f"--{name} is not a place in the repository.", "Write it from the repository's root.")
    if not (choices := globs.choices(glob)):
        raise _bad(f"--{name} has unpaired braces, or too many choices in them.", "Make it simpler.")
    if name == "path" and not all(choice.strip("*?./") for choice in choices):
        raise _bad(f"--path {glob} matches everything.", "Name a folder, a file or an ending.")
    return glob


def _valid_words(name: str, words: list[str]) -> str:
    text = " ".join(words)
    choices = [word.split("|") for word in words]
    if not _SHELL_SYNTAX.isdisjoint(text) or not all(map(all, choices)):
        hint = "Give one program with its plain words, such as `git push --force`. `npm|yarn` means either."
        raise _bad(f"--{name} has a pattern or shell syntax.", hint)
    if name == "without":
        if len(words) > 1 or not all(flag.startswith("-") and flag.strip("-") for flag in choices[0]):
            raise _bad("--without takes one flag.", "For example: --without --frozen")
    elif any(program.startswith("-") or "=" in program or program.endswith("/") for program in choices[0]):
        raise _bad(f"--{name} does not start with a program.", "For example: `git push --force`.")
    return text


def _bad(message: str, hint: str) -> UptakeError:
    return UptakeError("bad_check", message, hint)
