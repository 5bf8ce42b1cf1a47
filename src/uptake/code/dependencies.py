"""What some lines call, and the types and constants that they use, in any file.

A name is followed through imports, packages and the types of its receivers. Where that trail ends, as at a
parameter with no type, nothing is guessed.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from uptake.code.cells import sets
from uptake.code.mentions import ELEMENT, Chain, Mention, bare, leading, mentions
from uptake.code.modules import Dependency, Module, Modules, naming_of
from uptake.code.naming import DEFAULT
from uptake.code.repo_view import RepoView
from uptake.code.symbols import Symbol, symbols
from uptake.code.syntax import text_of

__all__ = ["Dependencies", "Dependency"]

_DEPTH = 24  # steps that wait on one another
_TRIES = 4  # places where one variable is given a value
_MARK = "\u1e48"  # a letter that code does not use
_WORD = re.compile(r"[\w$]")
_CALLABLE = ("function", "method")
_PARAMETER = re.compile(r"[(,{]\s*(?:[*.&]+|(?:private|public|protected|readonly|mut) )*([\w$]+)")


class _Instance(NamedTuple):
    type: Dependency
    is_many: bool = False  # a list or map of them


_Value = Dependency | Module | _Instance | None


class Dependencies:
    """Of one commit, or with None the work tree. `allows` narrows the files that may be read."""

    def __init__(
        self, view: RepoView, commit: str | None = None, allows: Callable[[str], bool] = bool
    ) -> None:
        self.modules = Modules(view, commit, allows)
        self._known: dict[tuple[Dependency, Chain], _Value] = {}
        self._depth = 0
        self._bases = cache(self._bases_of)

    def of(self, path: str, symbol: Symbol, lines: Collection[int] | None = None) -> list[Dependency]:
        """What these lines of the symbol use directly, or all of its own lines do, in the order of use."""
        scope = Dependency(path, symbol)
        wanted = {number for number, _ in symbol.own_lines} if lines is None else lines
        found = {
            (each.path, each.symbol.name): each
            for mention in _mentions(symbol)
            if any(symbol.start_line + at in wanted for at in range(mention.line, mention.last_line + 1))
            for each in (*self._used(scope, mention), *self._set_above(scope, mention))
        }
        found.pop((path, symbol.name), None)
        return list(found.values())

    def named(self, path: str, symbol: Symbol, chain: Chain) -> Dependency | None:
        """What a dotted name would mean inside the symbol."""
        value = self._value(Dependency(path, symbol), chain)
        return value if isinstance(value, Dependency) else None

    def means(self, user: Dependency, line: int, name: str, target: Dependency) -> bool | None:
        """Whether `name`, on that line of `user`, is the target. None if the code does not say."""
        is_open = False
        for chain, at, *_ in _mentions(user.symbol):
            if at + user.symbol.start_line != line or chain[-1] != name:
                continue
            value = self._value(user, chain)
            if isinstance(value, Module):
                value = self.modules.inside(value, DEFAULT) or value
            if isinstance(value, Dependency) and _is_same(value, target):
                return True
            if len(chain) > 1:
                may_be = target.symbol.kind == "method"
            else:  # scripts that import nothing share their names
                may_be = name not in _locals(user.symbol) and not self.modules.imports(user.path)
            is_open |= value is None and (may_be or not naming_of(user.path).is_complete)
        return None if is_open else False

    def imports_from(self, path: str, other: str) -> bool:
        modules = self.modules
        found = (modules.find(path, each.alias) for each in modules.imports(path))
        return any(
            other in (modules.files(each) if isinstance(each, Module) else [each.path])
            for each in found
            if each
        )

    def _used(self, scope: Dependency, mention: Mention) -> Iterator[Dependency]:
        chain = mention.chain
        value = self._value(scope, chain)
        if isinstance(value, Module) and mention.is_called:
            value = self.modules.inside(value, DEFAULT)
        if isinstance(value, Dependency):
            yield value
            if value.symbol.kind == "class" and mention.is_called:
                yield from self._constructors(value)
            return
        holder = self._instance(self._value(scope, chain[:-1]))
        if holder and not holder.is_many:
            # A field, with where it gets its first value, or a method that an interface only declares.
            yield holder.type
            yield from (
                each for each in self._constructors(holder.type) if f".{chain[-1]} =" in each.symbol.text
            )

    def _set_above(self, scope: Dependency, mention: Mention) -> Iterator[Dependency]:
        """In a notebook, the last cell above that gives the variable its value."""
        path, symbol = scope
        name = mention.chain[0]
        if symbol.cell is None or self._defined_above(scope, name):
            return
        if symbol.kind == "module":
            *earlier, line = _code(symbol).split("\n")[: mention.line + 1]
            only_sets = sets(line, name) and re.findall(r"\w+", line).count(name) == 1
            is_own = only_sets or any(sets(each, name) for each in earlier)
        else:
            is_own = name in _locals(symbol)
        for each in () if is_own else reversed(symbols(path, self.modules.text(path))):
            if each.kind == "module" and each.end_line < symbol.start_line and name in each.text:
                own = (text for number, text in each.own_lines if number in each.code_lines)
                if any(sets(text, name) for text in own):
                    yield Dependency(path, each)
                    return

    def _defined_above(self, scope: Dependency, name: str) -> Dependency | None:
        """A notebook defines a name again and again, and runs from the top."""
        path, symbol = scope
        if name not in self.modules.defined_in(path):
            return None
        found = symbols(path, self.modules.text(path))
        above = [s for s in found if s.base_name == name and s.start_line <= symbol.end_line]
        return Dependency(path, above[-1]) if above else None

    def _constructors(self, owner: Dependency) -> Iterator[Dependency]:
        defined = self.modules.defined_in(owner.path)
        for name in (*naming_of(owner.path).constructors, owner.symbol.short_name):
            if constructor := defined.get(f"{owner.symbol.base_name}.{name}"):
                yield Dependency(owner.path, constructor)

    def _value(self, scope: Dependency, chain: Chain) -> _Value:
        key = scope, chain
        if key not in self._known and chain and self._depth < _DEPTH:
            self._known[key] = None  # what `x = x.next` meets
            self._depth += 1
            try:
                if len(chain) == 1:
                    self._known[key] = self._start(scope, chain[0])
                else:
                    self._known[key] = self._member(self._value(scope, chain[:-1]), chain[-1])
            finally:
                self._depth -= 1
        return self._known.get(key)

    def _start(self, scope: Dependency, name: str) -> _Value:
        naming = naming_of(scope.path)
        if name in naming.selves or name == "super":
            owner = self._owner(scope)
            if owner and name == "super":
                owner = next(iter(self._bases(owner)), None)
            if owner:
                return _Instance(owner)
        elif name in _locals(scope.symbol):
            return self._variable(scope, name)
        elif scope.symbol.cell and (latest := self._defined_above(scope, name)):
            return latest
        elif naming.implicit_self:
            found: _Value = self._variable(scope, name)
            if not found and (owner := self._owner(scope)) and name != owner.symbol.short_name:
                found = self._member(_Instance(owner), name)
            return found or self.modules.find(scope.path, name)
        elif scope.symbol.kind == "module" and name not in self.modules.defined_in(scope.path):
            # A test that is a call with a title has no symbol of its own.
            return self.modules.find(scope.path, name) or self._variable(scope, name)
        return self.modules.find(scope.path, name)

    def _owner(self, scope: Dependency) -> Dependency | None:
        if scope.symbol.kind == "class":
            return scope
        name = scope.symbol.base_name.rpartition(".")[0]
        owner = self.modules.find(scope.path, name) if name else None
        return owner if isinstance(owner, Dependency) else None

    def _variable(self, scope: Dependency, name: str, is_field: bool = False) -> _Instance | None:
        """Its type, from where `scope` declares it or gives it a value."""
        naming, code = naming_of(scope.path), _code(scope.symbol)
        if name not in code:
            return None
        for pattern in (*naming.typed, naming.looped):
            for at, written in _declarations(pattern, name, code, is_field)[:_TRIES]:
                chain, is_many = leading(written)
                if pattern is naming.looped:
                    chain += (ELEMENT,)
                place = self._member_at(scope, scope.symbol.start_line + at) if is_field else scope
                if found := self._instance(self._value(place, chain)):
                    return _Instance(found.type, is_many or found.is_many)
        return None

    def _member_at(self, owner: Dependency, line: int) -> Dependency:
        for symbol in self.modules.defined_in(owner.path).values():
            if symbol.kind == "method" and symbol.start_line <= line <= symbol.end_line:
                return Dependency(owner.path, symbol)
        return owner

    def _instance(self, value: _Value) -> _Instance | None:
        """What has the members: a class itself, what a function returns, or what a constant holds."""
        if not isinstance(value, Dependency):
            return value if isinstance(value, _Instance) else None
        symbol = value.symbol
        if symbol.kind == "constant":
            return self._variable(value, symbol.short_name) or _Instance(value)
        if symbol.kind in _CALLABLE:
            return self._returned(value, symbol.short_name, _heading(symbol))
        return _Instance(value)

    def _returned(self, scope: Dependency, name: str, heading: str) -> _Instance | None:
        for _, written in _declarations(naming_of(scope.path).returns, name, heading, False)[:1]:
            chain, is_many = leading(written)
            found = self._value(scope, chain)
            if isinstance(found, _Instance):  # `Self`
                return found
            if isinstance(found, Dependency) and found.symbol.kind == "class":
                return _Instance(found, is_many)
        return None

    def _member(self, value: _Value, name: str) -> _Value:
        if isinstance(value, Module):
            found = self.modules.inside(value, name)
            if found is None and isinstance(default := self.modules.inside(value, DEFAULT), Dependency):
                return self._member(default, name)
            return found
        holder = self._instance(value)
        if holder is None or holder.is_many != (name == ELEMENT):
            return None
        if name == ELEMENT:
            return _Instance(holder.type)
        for owner in self._lineage(holder.type):
            qualified = f"{owner.symbol.base_name}.{name}"
            if own := self.modules.defined_in(owner.path).get(qualified):
                return Dependency(owner.path, own)
            if member := self.modules.beside(owner.path, qualified) or self._variable(owner, name, True):
                return member
        return None

    def _lineage(self, owner: Dependency) -> Iterator[Dependency]:
        """The type, and then those that it inherits from or embeds."""
        found = [owner]
        for each in found:
            yield each
            found += [base for base in self._bases(each) if base not in found]

    def _bases_of(self, owner: Dependency) -> list[Dependency]:
        pattern, symbol = naming_of(owner.path).bases, owner.symbol
        written = " ".join(
            each for _, each in _declarations(pattern, symbol.short_name, _code(symbol), False)
        )
        found: list[Dependency] = []
        for name in re.findall(r"[\w$.]+", re.sub(r"<.*?>|\[.*?\]", "", written)):
            first, *rest = name.split(".")
            base = self.modules.find(owner.path, first) if first else None
            for step in rest:
                base = self.modules.inside(base, step) if isinstance(base, Module) else None
            if isinstance(base, Dependency) and base.symbol.kind == "class":
                found.append(base)
        return found


def _is_same(found: Dependency, target: Dependency) -> bool:
    """A use of a class is a use of its constructor."""
    owner, _, name = target.symbol.base_name.rpartition(".")
    names = [target.symbol.base_name]
    if name in (*naming_of(target.path).constructors, owner):
        names.append(owner)
    return found.path == target.path and found.symbol.base_name in names


def _code(symbol: Symbol) -> str:
    return bare(symbol.source.language, symbol.text) if symbol.source else ""


def _heading(function: Symbol) -> str:
    """Up to the line on which its body opens. A type in quotes counts."""
    body = function.node.child_by_field_name("body") if function.node else None
    lines = body.start_point[0] + 2 - function.start_line if body else 1
    return re.sub("[\"']", "", "\n".join(function.text.split("\n")[:lines]))


@lru_cache(maxsize=128)
def _mentions(symbol: Symbol) -> list[Mention]:
    return mentions(_code(symbol))


@lru_cache(maxsize=256)
def _locals(symbol: Symbol) -> frozenset[str]:
    """The parameters and variables, which hide whatever else has their names."""
    if symbol.source is None or symbol.node is None or symbol.kind == "class":
        return frozenset()
    declared = re.findall(symbol.source.language.naming.locals, _code(symbol), re.MULTILINE)
    names = set(re.findall(r"[\w$]+", " ".join(" ".join(g) if isinstance(g, tuple) else g for g in declared)))
    for part in ("parameters", "receiver"):
        listed = symbol.node.child_by_field_name(part)
        for parameter in listed.named_children if listed else ():
            # Without its type and default, which name other things.
            own = parameter.children_by_field_name("name") or parameter.children_by_field_name("pattern")
            for node in own or parameter.named_children[:1] or [parameter]:
                names.update(_PARAMETER.findall(f"({text_of(node)}"))
    return frozenset(names - {symbol.short_name} if symbol.kind == "constant" else names)


def _declarations(pattern: str, name: str, code: str, is_field: bool) -> list[tuple[int, str]]:
    """The lines, from 0, where the pattern fits the name, and what it finds. Only a field follows `self.`."""
    # The mark comes first, and looks back, since a search skips quickly only to a plain letter.
    alone = rf"(?<![\w$.]{_MARK})"
    placed = rf"(?:{alone}|(?<=self\.{_MARK})|(?<=this\.{_MARK}))" if is_field else alone
    # A mark in place of the name lets each pattern be compiled once, and not once for every name.
    pieces = code.split(name)
    marked = pieces[0] + "".join(
        (name if _WORD.match(last[-1:]) or _WORD.match(piece) else _MARK) + piece
        for last, piece in pairwise(pieces)
    )
    found = re.finditer(pattern.replace("NAME", _MARK + placed), marked, re.MULTILINE)
    return [(marked.count("\n", 0, at.start()), at[at.lastindex or 0].replace(_MARK, name)) for at in found]
