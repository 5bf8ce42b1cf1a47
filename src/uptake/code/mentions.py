"""Read the names that some code mentions, each with the names that lead to it, as in `self.store.save`."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from uptake.code.languages import Language

Chain = tuple[str, ...]
ELEMENT = "[]"  # a step into a list or map
UNKNOWN = "?"  # a start that has no name, such as a literal

_TOKEN = re.compile(r"[A-Za-z_$#][\w$]*|\d\w*|\.{2,3}|[?!]?\.|::|(?<! )->|[=!<>:]=|=>|\S")
_DOTS = (".", "?.", "!.", "::", "->")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_KEYWORDS = frozenset("and await else if in mut new not or return try yield".split())
_INTERPOLATED = re.compile(r"\{[^{}\n'\"`]*\}")
# These stand for the one thing that they hold, or for several of them.
_ONE = re.compile(
    r"(?:\w+\.)?(?:Optional|Awaitable|Final|ClassVar|type|Promise|Readonly|Partial|Task|Option|Result|Box|Arc|Rc)"
    r"[\[<]|[&*( ]+|(?:await|new|mut|dyn|impl|readonly|try) |(?:None|null|undefined) \| "
)
_MANY = re.compile(
    r"(?:\w+\.)?(?:[lL]ist|[sS]et|Sequence|Iterable|Iterator|Collection|Array|Vec|IEnumerable)[\[<]"
    r"|(?:[dD]ict|Mapping|Record|\w*Map)[\[<][\w.]+, *|\[\]|\.\.\.|map\[[\w.]+\]"
)


class Mention(NamedTuple):
    chain: Chain
    line: int  # from 0
    is_called: bool
    last_line: int  # of its arguments


@lru_cache(maxsize=512)
def bare(language: Language, text: str) -> str:
    """Without comments and strings, but with the code inside a template. Lines keep their numbers."""

    def blank(found: re.Match[str]) -> str:
        is_template = found[0][0] in "fF" or (found[0][0] == "`" and "${" in found[0])
        lines = (_INTERPOLATED.findall(line) if is_template else [] for line in found[0].split("\n"))
        return ("" if found["prose"] else '""') + "\n".join(map("".join, lines))

    return re.sub(f"(?P<prose>{language.patterns.prose})|{language.naming.strings}", blank, text)


def mentions(code: str) -> list[Mention]:
    """Of `bare` code. The name of an argument or of a key is no mention."""
    tokens = [(token, line) for line, text in enumerate(code.split("\n")) for token in _TOKEN.findall(text)]
    found: list[Mention] = []
    chain: Chain = ()
    opened: list[tuple[Chain, int]] = []  # with how many mentions came before the bracket
    previous = ""
    for (token, line), (following, _) in zip(tokens, [*tokens[1:], ("", 0)], strict=False):
        if _is_name(token) and (previous in _DOTS or token not in _KEYWORDS):
            chain = (*(chain or (UNKNOWN,)), token) if previous in _DOTS else (token,)
            if token != "_" and not (previous in ("(", ",", "{") and following in ("=", ":")):
                found.append(Mention(chain, line, following == "(", line))
        elif token in _CLOSERS:
            opened.append(((*chain, ELEMENT) if chain and token == "[" else chain, len(found)))
            chain = ()
        elif token in _CLOSERS.values():
            outer, count = opened.pop() if opened else ((), 0)
            if count and found[count - 1].chain == outer:
                found[count - 1] = found[count - 1]._replace(last_line=line)
            # Brackets that follow no name only group: `(await load()).save()`.
            chain = outer or (chain if token == ")" else ())
        elif token not in _DOTS:
            chain = ()
        previous = token
    return found


def leading(expression: str) -> tuple[Chain, bool]:
    """The chain that a type or value opens with, and whether it stands for several of those."""
    expression, is_many = expression.strip(), False
    while wrapper := _ONE.match(expression) or _MANY.match(expression):
        expression, is_many = expression[wrapper.end() :], is_many or wrapper.re is _MANY
    chain: list[str] = []
    depth, previous = 0, "."
    for token in _TOKEN.findall(expression):
        if token in ("(", "["):
            depth += 1
        elif depth and token in (")", "]"):
            depth -= 1
            if token == "]" and not depth and previous == "[":
                return tuple(chain), True
            if token == "]" and not depth:
                chain.append(ELEMENT)
        elif not depth and _is_name(token) and previous in _DOTS:
            chain.append(token)
        elif not depth and token not in _DOTS:
            break
        previous = token
    return tuple(chain), is_many


def _is_name(token: str) -> bool:
    return token[0].isalpha() or token[0] in "_$#"
