"""Find the programs that a shell script would run, without running it. Every branch counts."""

from __future__ import annotations

import re

from uptake.checks.shell_programs import Command, Follower, Streams, is_exit, known_paths
from uptake.checks.shell_scanner import UNKNOWN, Allowance, UnreadableError

__all__ = ["Command", "commands_in", "read"]

_KEYWORD = re.compile(r"(?:[a-z]{2,8}|[{}!]|\[\[|\]\])(?![^\s;&|()<>])")
_REDIRECTION = re.compile(r"(\d{0,3})(<<[<-]?|&>>?|>[>|&]?|<[>&]?)(?!\()")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*+)(\[[^]\s]{0,99}\]|\+)?=")
_OPENERS = frozenset({"{", "[[", "if", "for", "select", "while", "until", "case", "function"})
_CLOSERS = frozenset({"}", "then", "elif", "else", "fi", "do", "done", "esac"})
_DECLARERS = frozenset({"export", "declare", "local", "readonly", "typeset"})


def commands_in(text: str, root: str | None = None) -> list[Command]:
    """In the order in which they would start. There are none if the script cannot be read.

    `root` is that of the work tree in which it starts.
    """
    try:
        return read(text, root)
    except UnreadableError:
        return []


def read(text: str, root: str | None = None) -> list[Command]:
    """Raises UnreadableError."""
    reader = _Reader(text, Allowance(len(text)))
    reader.root = root
    proof = reader.script(None)
    if not any(_may_leave_early(command.words) for command in reader.commands[:-1]):
        while proof:
            proof.decides, proof = True, proof.needs
    return reader.commands


def _may_leave_early(words: list[str]) -> bool:
    return words[:1] == ["exit"] and words[1:] in ([], ["0"])


class _Reader(Follower):
    """Each rule of the grammar takes the command that must have succeeded for it to be reached.

    It returns its proof: the last of the chain of commands that have succeeded if it does.
    """

    root: str | None = None

    def script(self, needs: Command | None) -> Command | None:
        proof = self._list(needs, is_whole=True)
        if self.peek() or (self.documents and self.documents[0] < len(self.text)):
            raise UnreadableError
        return proof

    def substitution(self, script: str | None = None) -> str:
        state, needs, start = self._state(), self.needs, len(self.commands)
        if script is None:
            self._list(needs)
            self.expect(")")
        else:
            self._nested(script, needs)
        self._restore(state)
        self.needs = needs
        self._take_output(start)
        words = self.commands[-1].words if len(self.commands) == start + 1 else []
        if words == ["git", "rev-parse", "--show-toplevel"] and self.root and self.folder == "":
            return self.root
        return "$PWD" if words == ["pwd"] else UNKNOWN

    def _keyword(self) -> str:
        self.peek()
        found = _KEYWORD.match(self.text, self.at)
        return found[0] if found else ""

    def _take_keyword(self, keyword: str) -> bool:
        return self._keyword() == keyword and self.take(keyword)

    def _list(self, needs: Command | None, *, is_whole: bool = False) -> Command | None:
        proof = needs
        with self.allowance:
            self.line_breaks()
            while self.peek() not in ("", ")", ";") and self._keyword() not in _CLOSERS:
                state = self._state()
                proof, is_required = self._and_or(needs, stops_on_error=is_whole and self.stops_on_error)
                if self.take("&"):
                    self._restore(state)
                    proof = needs
                elif is_required:
                    needs = proof
                if not self.text.startswith((";;", ";&"), self.at):
                    self.take(";")
                self.line_breaks()
        return proof

    def _and_or(self, needs: Command | None, *, stops_on_error: bool) -> tuple[Command | None, bool]:
        """Also whether the script ends here unless it succeeds."""
        proof = self._pipeline(needs)
        is_required = stops_on_error
        while self.peek() in ("&", "|"):
            if self.take("&&"):
                self.line_breaks()
                proof, is_required = self._pipeline(proof), False
            elif self.take("||"):
                self.line_breaks()
                folder = self.folder
                other = self._pipeline(needs)
                is_required = (
                    other is not None and other is not needs and is_exit(other) and other.needs is needs
                )
                if is_required:
                    self.folder = folder
                else:
                    proof, self.folder = needs, folder if folder == self.folder else None
            else:
                break
        return proof, is_required

    def _pipeline(self, needs: Command | None) -> Command | None:
        is_negated = self._take_keyword("!")
        state, start = self._state(), len(self.commands)
        proof = self._command(needs, "")
        while self.peek() == "|" and not self.text.startswith("||", self.at):
            self.at += 2 if self.text.startswith("|&", self.at) else 1
            self.line_breaks()
            self._restore(state)
            given, start = self._take_output(start), len(self.commands)
            self.allowance.spend(len(given) // 4)
            last = self._command(needs, given)
            self._restore(state)
            if not self.pipes_fail:  # with `pipefail` all succeed, and the first is the one that matters
                proof = last.needs if last and is_exit(last) else last
        return needs if is_negated else proof

    def _command(self, needs: Command | None, given: str) -> Command | None:
        self.needs = needs
        keyword, start, folder = self._keyword(), len(self.commands), self.folder
        if keyword == "time":
            at = self.at
            self.take("time")
            if self.peek() == "(" or self._keyword() in _OPENERS:
                return self._command(needs, given)
            self.at = at
        if keyword in _OPENERS:
            self.take(keyword)
            proof = self._compound(keyword, needs)
        elif self.arithmetic():
            proof = needs
        elif self.take("("):
            state = self._state()
            proof = self._list(needs)
            proof = proof.needs if proof and is_exit(proof) else proof
            self.expect(")")
            self._restore(state)
        else:
            return self._simple(needs, given)
        streams = Streams()
        while self._redirection(streams):
            pass
        if streams.files:
            text = self._take_output(start) if streams.takes_output else ""
            whole = Command(
                words=[], folder=folder, writes=known_paths(streams.files), text=text, needs=needs
            )
            self.commands.append(whole.but(appends=streams.appends))
        return proof

    def _compound(self, keyword: str, needs: Command | None) -> Command | None:
        if keyword == "{":
            proof = self._list(needs)
            self.expect("}")
            return proof
        folder, variables = self.folder, self.variables
        if keyword == "[[":
            self._test()
        elif keyword == "function":
            self._function(self.word())
        elif keyword == "if":
            self._if(needs)
        elif keyword == "case":
            self._case(needs)
        else:
            self._loop(keyword, needs)
        # Which branch was taken is not known.
        if self.folder != folder:
            self.folder = None
        if self.variables is not variables:
            self.variables = dict(self.variables.items() & variables.items())
        return needs

    def _test(self) -> None:
        while not self._take_keyword("]]"):
            if self.peek() in tuple("&|()<>"):
                self.at += 1
            else:
                self.word()
            self.line_breaks()

    def _function(self, name: str) -> None:
        """Its commands count from where it is first called."""
        if self.take("("):
            self.expect(")")
        self.line_breaks()
        state, start = self._state(), len(self.commands)
        self.folder, self.variables = "", {}
        with self.allowance:
            self._command(None, "")
        self._restore(state)
        self.functions[name] = self.commands[start:]
        del self.commands[start:]

    def _if(self, needs: Command | None) -> None:
        while True:
            condition = self._list(needs)
            state = self._state()
            self.expect("then")
            self._list(condition)
            if self._keyword() == "fi":
                break
            folder = self.folder
            self._restore(state)
            if not self._take_keyword("elif"):
                self.expect("else")
                self._list(needs)
                self.folder = folder if folder == self.folder else None
                break
        self.expect("fi")

    def _case(self, needs: Command | None) -> None:
        self.word()
        self.line_breaks()
        self.expect("in")
        self.line_breaks()
        while not self._take_keyword("esac"):
            self.take("(")
            self.word()
            while self.take("|"):
                self.word()
            self.expect(")")
            folder = self.folder
            self._list(needs)
            self.folder = folder if folder == self.folder else None
            if self.take(";;&") or self.take(";;") or self.take(";&"):
                self.line_breaks()

    def _loop(self, keyword: str, needs: Command | None) -> None:
        if keyword in ("while", "until"):
            condition = self._list(needs)
            needs = condition if keyword == "while" else needs
        else:
            if self.peek() and not self.arithmetic():
                name, values = self.word(), []
                self.line_breaks()
                if self._take_keyword("in"):
                    while self.peek() not in (";", "\n"):
                        values.append(self.word())
                self._assign(name, values[0] if values else UNKNOWN)  # the first round stands for all
            self.take(";")
            self.line_breaks()
        self.expect("do")
        self._list(needs)
        self.expect("done")

    def _redirection(self, streams: Streams) -> bool:
        if self.peek() not in "<>&0123456789" or not (found := _REDIRECTION.match(self.text, self.at)):
            return False
        self.at = found.end()
        number, operator = found.groups()
        if operator in ("<<", "<<-"):
            streams.given = self.here_document(strips_tabs=operator == "<<-")
            return True
        target = self.word()
        if operator in ("<<<", "<", "<&"):
            streams.given = target + "\n" if operator == "<<<" else ""
            return True
        if number in ("", "1") and operator != "<>":
            streams.takes_output, streams.appends = True, operator.endswith(">>")
        if operator != ">&" or not (target.isdigit() or target == "-"):
            streams.files.append(target)
        return True

    def _simple(self, needs: Command | None, given: str) -> Command | None:
        words: list[str] = []
        assigned, streams, start = [], Streams(given), self.at
        while True:
            if self._redirection(streams):
                continue
            if (first := self.peek()) == "(" and len(words) == 1:
                self._function(words[0])
                return needs
            if first == "(" or (first in "\n;&|)" and self.at == start):
                raise UnreadableError
            if first in "\n;&|)":
                break
            if (not words or words[0] in _DECLARERS) and (name := _ASSIGNMENT.match(self.text, self.at)):
                value = self._value(name.end())
                assigned.append((name[1], UNKNOWN if name[2] else value))
            else:
                words.append(self.word())
        if not words or words[0] in _DECLARERS:
            for variable, value in assigned:
                self._assign(variable, value)
        return self._run(words, streams, needs) if words or streams.files else needs

    def _value(self, start: int) -> str:
        if not self.text.startswith("(", start):
            return self.word().partition("=")[2]
        self.at = start + 1
        self.line_breaks()
        while not self.take(")"):
            self.word()
            self.line_breaks()
        return UNKNOWN
