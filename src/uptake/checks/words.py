"""Whether a program's words are the command that a check names, as a person means it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Other spellings of a flag, by program or by program and subcommand.
_SPELLINGS = {
    "git add": {"-A": "--all", "-f": "--force"},
    "git checkout": {"-f": "--force"},
    "git clean": {"-f": "--force"},
    "git commit": {"-a": "--all", "-n": "--no-verify", "-s": "--signoff", "-m": "--message"},
    "git push": {"-f": "--force", "-d": "--delete"},
    "git rebase": {"-i": "--interactive"},
    "npm install": {"-g": "--global", "-D": "--save-dev", "-E": "--save-exact"},
    "rm": {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
}
_SAME_PROGRAM = {"pip3": "pip"}
_SAME_SUBCOMMAND = {(program, "i"): "install" for program in ("npm", "pnpm", "bun")} | {
    ("npm", "add"): "install",
    ("npm", "t"): "test",
}
# With pnpm and yarn, any other word is a script, whether or not `run` precedes it.
_NOT_SCRIPTS = frozenset("add audit deploy install link pack publish remove run update version".split())
_GIT_VALUES = frozenset("-C -c --git-dir --work-tree --namespace -m --message --grep".split())
_NO_SUBCOMMANDS = frozenset("make just gradle gradlew mvn rake rm cat cp mv chmod kill pytest".split())
_NO_CLUSTERS = frozenset("find go java javac terraform xcodebuild".split())  # `-delete` is one flag
_LONGEST_CLUSTER = 5


def program_of(word: str) -> str:
    name = word.rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")
    return _SAME_PROGRAM.get(name, name)


class Words:
    """One run of a program, read once for any number of checks."""

    def __init__(self, words: Sequence[str]) -> None:
        self.typed = words[0] if words else ""
        self.program = program_of(self.typed)
        self.flags: set[str] = set()
        self.operands: list[str] = []
        self.leading = 0  # how many of the operands could be the subcommand; the others follow it
        is_certain, previous, has_ended = False, "", False
        for word in words[1:]:
            if self.program == "git" and previous in _GIT_VALUES:
                previous = ""
            elif self.program == "cargo" and word.startswith("+"):  # a toolchain
                self.flags.add(word)
            elif word == "--" and not has_ended:
                self.flags.add(word)
                has_ended, previous = True, ""
            elif word.startswith("-") and word != "-" and not has_ended:
                flags = self._flags_in(word)
                self.flags.update(flags, [word])
                previous = flags[-1] if word[-1] == flags[-1][-1] and "=" not in word else ""
            else:
                if not is_certain:
                    word = _SAME_SUBCOMMAND.get((self.program, word), word)
                    self.leading += 1
                    # After a flag that we do not know, it may be that flag's value.
                    is_certain = self.program not in _NO_SUBCOMMANDS and (
                        not previous or self.program == "git"
                    )
                self.operands.append(_plain(word))
                if previous.startswith("--"):
                    self.flags.add(f"{previous}={word}")
                previous = ""
        subcommand = " ".join([self.program, *self.operands[: self.leading][-1:]])
        if subcommand == "git push" and any(operand.startswith("+") for operand in self.operands):
            self.flags.add("--force")
        self._spellings = _SPELLINGS.get(subcommand) or _SPELLINGS.get(self.program, {})
        self.flags |= {long for short, long in self._spellings.items() if short in self.flags}

    def are(self, command: str) -> bool:
        """It may have more flags and operands than `command`, but not another subcommand."""
        program, *rest = command.split()
        # `python` alone may be what a rule in favour of `python3` forbids.
        is_python = program == "python" and bool(rest) and self.program.rstrip("0123456789.") == "python"
        if not is_python and not any(map(self._is_program, program.split("|"))):
            return False
        return any(map(self._go_on_with, self._script_spellings(rest)))

    def only_talk(self, command: str) -> bool:
        """Whether it asks for help, rehearses or lists, where `command` does not."""
        named = Words(command.split())
        asking = "--help|--dry-run|--collect-only" + ("|-n" if self._has_short_dry_run() else "")
        if self.have(asking) and not self.have("--dry-run=false|--dry-run=none"):
            return not named.have(asking)
        lists = self.program == "git" and self.operands[:2] in (["stash", "list"], ["stash", "show"])
        return lists and len(named.operands) < 2

    def _has_short_dry_run(self) -> bool:
        if self.program == "git":
            return self.operands[:1] in (["add"], ["clean"], ["push"], ["rm"])
        return self.program in ("make", "just")

    def _script_spellings(self, rest: list[str]) -> list[list[str]]:
        """`pnpm lint` is `pnpm run lint`."""
        bare = rest[1:] if rest[:1] == ["run"] else rest
        if self.program == "npm":
            is_script = bare[:1] in (["test"], ["start"])
        else:
            is_script = self.program in ("pnpm", "yarn") and bool(bare) and bare[0] not in _NOT_SCRIPTS
        return [bare, ["run", *bare]] if is_script and not bare[0].startswith("-") else [rest]

    def _go_on_with(self, rest: list[str]) -> bool:
        start, end, has_ended = 0, self.leading, False
        for word in rest:
            if word in self.flags and word.startswith("+"):
                continue
            if word.startswith("-") and word != "-" and not has_ended:
                if not self.have(word):
                    return False
                has_ended = word == "--"
                continue
            wanted = {_plain(_SAME_SUBCOMMAND.get((self.program, each), each)) for each in word.split("|")}
            found = next((at for at in range(start, end) if self.operands[at] in wanted), None)
            if found is None:
                return False
            start, end = found + 1, len(self.operands)
        return True

    def have(self, flag: str) -> bool:
        """`-rf` is also `-f -r`, and `--force|-f` is either."""
        return any(
            each in self.flags
            or (
                "=" not in each and all(self._spellings.get(f, f) in self.flags for f in self._flags_in(each))
            )
            for each in flag.split("|")
        )

    def _is_program(self, wanted: str) -> bool:
        if program_of(wanted) != self.program:
            return False
        return "/" not in wanted or f"/{self.typed}".endswith("/" + _plain(wanted).lstrip("/"))

    def _flags_in(self, word: str) -> list[str]:
        name = word.partition("=")[0]
        letters = name[1:].rstrip("0123456789")
        if self.program == "git" and not name.startswith("--") and "m" in letters:
            letters = letters[: letters.index("m") + 1]  # the rest is the message
        if letters.isalpha() and len(letters) <= _LONGEST_CLUSTER and self.program not in _NO_CLUSTERS:
            return [f"-{letter}" for letter in letters]
        return [name or word]


def _plain(operand: str) -> str:
    """`./build/` is `build`."""
    return operand.rstrip("/").removeprefix("./") or operand
