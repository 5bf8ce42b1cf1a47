"""Read the words of a shell script: quotes, expansions and here-documents."""

from __future__ import annotations

import os
import re

# Stands for what a substitution prints. Whatever is not known stays in a word behind a `$`.
UNKNOWN = "$()"
_BLANKS = re.compile(r"(?:[ \t\r]+|\\\r?\n)*+(?:#.*)?")
_BARE = re.compile(r"[^ \t\r\n;&|()<>'\"\\$`]+")
_QUOTED = re.compile(r'[^"\\$`]+')
_NAME = re.compile(r"\{(\w+)\}|([A-Za-z_]\w*)")
_REST_OF_LINE = r"""(?s)(?:[ \t]#[^\n]*|[^\n'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*+")*+"""
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_DEEPEST = 40


class UnreadableError(Exception):
    """The script is not valid, or is past a limit."""


class Allowance:
    """Keeps the work in step with the script's size, though parts of it are read again."""

    def __init__(self, size: int) -> None:
        self.characters = 4 * size + 10_000
        self.depth = 0

    def spend(self, characters: int) -> None:
        self.characters -= characters
        if self.characters < 0:
            raise UnreadableError

    def __enter__(self) -> None:
        if self.depth >= _DEEPEST:
            raise UnreadableError
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


def unescaped(text: str) -> str:
    """As `printf` and `$'...'` read a backslash."""
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text) if "\\" in text else text


class Scanner:
    def __init__(self, text: str, allowance: Allowance) -> None:
        self.text, self.at, self.allowance = text, 0, allowance
        self.variables: dict[str, str] = {}
        # Here-documents are read ahead: the line break that they follow, and where they end.
        self.documents: tuple[int, int] | None = None

    def substitution(self, script: str | None = None) -> str:
        """Read the commands of `script`, or those up to the closing parenthesis. Returns what they print."""
        raise NotImplementedError

    def peek(self) -> str:
        """The next character that is not blank or in a comment, or nothing at the end."""
        if self.text[self.at : self.at + 1] in " \t\r\\#" and (blanks := _BLANKS.match(self.text, self.at)):
            self.at = blanks.end()
        return self.text[self.at : self.at + 1]

    def take(self, symbol: str) -> bool:
        if self.peek() != symbol[0] or not self.text.startswith(symbol, self.at):
            return False
        self.at += len(symbol)
        return True

    def expect(self, symbol: str) -> None:
        if not self.take(symbol):
            raise UnreadableError

    def line_breaks(self) -> None:
        while self.peek() == "\n":
            if self.documents and self.documents[0] == self.at:
                self.at, self.documents = self.documents[1], None
            else:
                self.at += 1

    def word(self) -> str:
        """The next word, with no quotes."""
        self.peek()
        text, start, parts = self.text, self.at, []
        while self.at < len(text):
            if bare := _BARE.match(text, self.at):
                parts.append(bare[0])
                self.at = bare.end()
            first = text[self.at : self.at + 1]
            if first == "'":
                parts.append(self._until("'", self.at + 1))
            elif first == '"':
                self.at += 1
                parts.append(self._quoted(closing='"'))
            elif first == "\\":
                parts.append(text[self.at + 1 : self.at + 2].strip("\n"))
                self.at += 2
            elif text.startswith("$'", self.at):
                parts.append(unescaped(self._until("'", self.at + 2, escapes=True)))
            elif text.startswith('$"', self.at):
                self.at += 1
            elif first in ("$", "`"):
                parts.append(self._expansion(is_quoted=False))
            elif text.startswith(("<(", ">("), self.at):
                self.at += 2
                self.substitution()
                parts.append(UNKNOWN)
            else:
                break
        if self.at == start:
            raise UnreadableError
        word = "".join(parts)
        return os.path.expanduser(word) if text[start] == "~" and word[:2] in ("~", "~/") else word

    def here_document(self, *, strips_tabs: bool) -> str:
        self.peek()
        text, start = self.text, self.at
        delimiter = self.word()
        is_literal = any(quote in text[start : self.at] for quote in "'\"\\")
        if not self.documents:
            rest = (
                re.compile(_REST_OF_LINE).match(text, self.at)
                if text[self.at : self.at + 1] != "\n"
                else None
            )
            line_end = rest.end() if rest else self.at
            self.documents = (line_end, line_end + 1)
        line_end, at = self.documents
        lines = []
        while at < len(text):
            end = text.find("\n", at) + 1 or len(text)
            line = text[at:end].lstrip("\t") if strips_tabs else text[at:end]
            if line.rstrip("\r\n") == delimiter:
                at = end
                break
            if self.allowance.depth > 1 and line.startswith(delimiter + ")"):
                at = end - len(line) + len(delimiter)
                break
            lines.append(line)
            at = end
        body = "".join(lines) if is_literal else self._expanded("".join(lines))
        self.documents = (line_end, at)
        return body

    def arithmetic(self) -> bool:
        """Read `((...))`, unless it is a subshell in a subshell."""
        if not self.text.startswith("((", self.at):
            return False
        depth, start = 0, self.at + 2
        for found in re.compile("[()]").finditer(self.text, start):
            depth += 1 if found[0] == "(" else -1
            if depth < 0:
                self.allowance.spend(found.end() - start)
                if not self.text.startswith("))", found.start()):
                    return False
                self._expanded(self.text[start : found.start()])
                self.at = found.end() + 1
                return True
        raise UnreadableError

    def _until(self, closing: str, start: int, *, escapes: bool = False) -> str:
        if escapes:
            inside = re.compile(rf"(?s)(?:[^{closing}\\]+|\\.)*+").match(self.text, start)
            end = inside.end() if inside else -1
        else:
            end = self.text.find(closing, start)
        if end < 0 or not self.text.startswith(closing, end):
            raise UnreadableError
        self.at = end + 1
        return self.text[start:end]

    def _expanded(self, body: str) -> str:
        outer = self.text, self.at, self.documents
        self.text, self.at, self.documents = body, 0, None
        with self.allowance:
            self.allowance.spend(len(body))
            expanded = self._quoted(closing="")
        self.text, self.at, self.documents = outer
        return expanded

    def _quoted(self, closing: str) -> str:
        text, parts = self.text, []
        while (first := text[self.at : self.at + 1]) != closing:
            if not first:
                raise UnreadableError
            if plain := _QUOTED.match(text, self.at):
                parts.append(plain[0])
                self.at = plain.end()
            elif first in "$`":
                parts.append(self._expansion(is_quoted=True))
            elif first == "\\" and (second := text[self.at + 1 : self.at + 2]) in "$`\\\n" + closing:
                parts.append(second.strip("\n"))
                self.at += 2
            else:
                parts.append(first)
                self.at += 1
        self.at += 1
        return "".join(parts)

    def _expansion(self, *, is_quoted: bool) -> str:
        text = self.text
        if text[self.at] == "`":
            script = self._until("`", self.at + 1, escapes=True)
            return self.substitution(re.sub(r"\\([$`\\])", r"\1", script))
        self.at += 1
        if name := _NAME.match(text, self.at):
            self.at = name.end()
            value = self.variables.get(name[1] or name[2])
            if value is None or not (is_quoted or value.split() == [value]):
                return "$" + name[0]
            self.allowance.spend(len(value) // 16)
            return value
        if text.startswith("{", self.at):
            self._parameter(is_quoted=is_quoted)
        elif not text.startswith("(", self.at):
            return "$"
        elif not self.arithmetic():
            self.at += 1
            return self.substitution()
        return UNKNOWN

    def _parameter(self, *, is_quoted: bool) -> None:
        """Pass over `${name:-word}` and the like, in which there may be substitutions."""
        with self.allowance:
            while (first := self.text[self.at : self.at + 1]) != "}":
                if not first:
                    raise UnreadableError
                if first in "$`":
                    self._expansion(is_quoted=is_quoted)
                elif first == "'" and not is_quoted:
                    self._until("'", self.at + 1)
                else:
                    self.at += 2 if first == "\\" else 1
                    if first == '"':
                        self._quoted(closing='"')
            self.at += 1
