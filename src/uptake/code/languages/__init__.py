"""The languages that uptake parses. Each module here lists its own in `LANGUAGES`, and is found by itself."""

from __future__ import annotations

import importlib
import pkgutil
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from posixpath import splitext
from typing import TYPE_CHECKING

from uptake.code.naming import Naming
from uptake.core.notebooks import is_notebook, language_named

if TYPE_CHECKING:
    import tree_sitter
    from tree_sitter import Node

SLASH_COMMENTS = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
JUMPS = {
    "return_statement": "return",
    "continue_statement": "continue",
    "break_statement": "break",
    "throw_statement": "raise",
    "goto_statement": "goto",
}
# What kernels call their languages, where that is not the extension of their files.
_KERNELS = {
    "python": "py",
    "javascript": "js",
    "typescript": "ts",
    "ruby": "rb",
    "rust": "rs",
    "kotlin": "kt",
    "c#": "cs",
    "csharp": "cs",
    "shell": "sh",
}


def types(names: str) -> frozenset[str]:
    """A set of node types, written as words."""
    return frozenset(names.split())


def child_of(node: Node, kind: str) -> Node | None:
    """For a grammar that gives the child no field name."""
    return next((child for child in node.children if child.type == kind), None)


def expand_braces(tree: str, separator: str) -> Iterator[str]:
    """`a::{b, c::d}` is `a::b` and `a::c::d`."""
    above, name = [""], ""
    for token in re.findall(r"[{},]|[^{},\s]+", re.sub(r"\bas\s+\w+", "", tree) + ","):
        if token == "{":
            above.append(above[-1] + name)
        elif token in "}," and name:
            yield (above[-1] + name).strip(separator)
        if token == "}" and len(above) > 1:
            above.pop()
        name = "" if token in "{}," else token


@dataclass(frozen=True)
class Patterns:
    """Regular expressions that stand in for the parser where every file is read. `^` matches on each line."""

    # What a file imports, as a pattern with one group or as a function of the file's text.
    imports: str | Callable[[str], Iterable[str]] = ""
    prose: str = SLASH_COMMENTS
    main: str = ""  # defines `main`
    script: str = ""  # runs as a script
    test: str = ""  # a test, in a file of any role
    # Where files of one scope use each other's names with no import. With no `scope`, all share one.
    scope: str = ""
    scope_is_folder: bool = False
    declares: str = ""
    declares_namesake: bool = False  # only what is named after its file counts
    mentions: str = r"(?<![\w.\\$])[A-Z]\w+"


@dataclass(frozen=True)
class Dialect:
    """What the built-in questions and the faults of `--run-tests` need to know."""

    branches: frozenset[str]
    loops: frozenset[str]
    closures: frozenset[str]
    # Give a name a value: a local variable, a field, a keyword argument.
    settings: frozenset[str]
    # Where any call may take a block: the calls that keep theirs to run later.
    closure_calls: frozenset[str] = frozenset()
    # Node type -> how it leaves: raise | return | continue | break | goto.
    jumps: Mapping[str, str] = field(default_factory=JUMPS.copy)
    # The same for calls that never come back, which may also `stop` the program.
    jump_calls: Mapping[str, str] = field(default_factory=dict)
    # Branches and loops that run their body when the condition is false.
    inverted: frozenset[str] = frozenset()
    for_is_while: bool = False  # `for condition {...}`
    error_value: str = ""  # a pattern for a returned value that reports a failure
    error_call: str | None = None  # makes such a value, which a function may end on
    checks_errors: bool = False  # with `if err != nil`, in a function whose last result is an `error`
    error_verb: str = "fail"  # for a function that only returns such values
    raise_verb: str = "throw"
    implicit_return: bool = False  # a block's last expression is its value
    # Finishes "A call that leaves it out ...", where the compiler would not catch that.
    missing_argument: str = ""
    falsy: str = ""  # the values, other than null, that count as false
    null_tests: tuple[str, ...] = ("===", "!==", "==", "!=")  # the operators that tell null from those
    false: str = "false"
    negation: str = "!"
    tests_membership: bool = False  # `in` has the opposite `not in`
    # A statement that stops the file as it loads, and prints "uptake-probe" without spelling it.
    probe: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Language:
    name: str  # as Pygments knows it
    title: str
    family: str  # languages of one family can use each other's definitions
    extensions: str
    embedded_in: str = ""  # extensions of files that hold it among markup, and are not parsed
    stub_endings: tuple[str, ...] = ()  # of files that only declare types
    grammar: str  # "module:function" in the grammar's wheel
    # Rewrites valid code that the grammar fails on. Every byte must keep its place.
    mend: Callable[[bytes], bytes] = lambda source: source

    functions: frozenset[str]
    classes: frozenset[str] = frozenset()
    # Node type -> the field with its name. What it binds decides its kind.
    bindings: Mapping[str, str] = field(default_factory=dict)
    # Whether a binding is a property with code of its own, which counts as a function.
    is_computed: Callable[[Node], bool] = lambda _: False
    # Node type -> its name or the node that has it, where no field does. None makes it no symbol.
    names: Mapping[str, Callable[[Node], Node | str | None]] = field(default_factory=dict)
    # The type that a function belongs to, if it is written outside that type.
    receiver_of: Callable[[Node], Node | None] = lambda _: None
    imports: frozenset[str] = frozenset()
    # Statement lists. Braces round a single statement are layout.
    blocks: frozenset[str] = frozenset()
    # Belong to the definitions inside them: `export`, decorators, `const (...)`.
    wrappers: frozenset[str] = frozenset()
    # Belong to the definition after them, and to the one before them.
    attributes: frozenset[str] = frozenset()
    trailers: frozenset[str] = frozenset()
    # May hold definitions, without naming them.
    groups: frozenset[str] = frozenset()
    # The same, but a variable set there is only a step of a script.
    branches: frozenset[str] = frozenset()
    # Node type -> the field that qualifies the names inside it.
    scopes: Mapping[str, str] = field(default_factory=dict)

    comments: frozenset[str] = types("comment")
    atoms: frozenset[str] = frozenset()  # compared by their text, spaces included
    skips_text: bool = False  # its grammar gives some code no node, such as the `!` of Kotlin's `!is`
    punctuation: frozenset[str] = types("( ) { } , ; then do end")  # the tree already records its meaning
    has_docstrings: bool = False
    quotes_decide_escapes: bool = False
    calls_need_brackets: bool = True
    names_receiver: bool = False  # a method has its own name for `self`
    titled_tests: bool = False  # a test is a call with a title
    inline_tests: str = ""  # a pattern for the names of tests that are kept in the file that they test
    branch_marks: str = ""  # a pattern for ways to branch beyond the usual words
    # Of a symbol's name and the line that has it.
    is_public: Callable[[str, str], bool] = lambda _name, _heading: True

    patterns: Patterns = Patterns()
    naming: Naming = field(default_factory=Naming)
    dialect: Dialect | None = None

    def parse(self, source: bytes) -> Node:
        import tree_sitter

        return tree_sitter.Parser(load_grammar(self.grammar)).parse(self.mend(source)).root_node


@cache
def load_grammar(grammar: str) -> tree_sitter.Language:
    import tree_sitter

    module, _, function = grammar.partition(":")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


@cache
def all_languages() -> list[Language]:
    modules = (importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    return [language for module in modules for language in module.LANGUAGES]


@cache
def _by_ending(with_embedded: bool) -> dict[str, Language]:
    return {
        f".{extension}": each
        for each in all_languages()
        for extension in f"{each.extensions} {each.embedded_in if with_embedded else ''}".split()
    }


def language_of(path: str, text: str = "", *, or_embedded: bool = False) -> Language | None:
    """A notebook's is its kernel's, which its `text` names. Without that it counts as Python."""
    if is_notebook(path):
        name = language_named(text)
        return _by_ending(False).get(f".{_KERNELS.get(name, name)}")
    return _by_ending(or_embedded).get(path[path.rfind(".") :].lower())


def family_of(path: str) -> str:
    """What files that can use each other's definitions share. Any other file has only its extension."""
    language = language_of(path, or_embedded=True)
    return language.family if language else splitext(path)[1]
