"""Which symbols the headline figures count. Examples, scripts and plain declarations are set aside."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile

from uptake.changes.agent_symbols import Written
from uptake.code.cells import is_cell
from uptake.code.index_rows import Located
from uptake.core.plain_text import count

EXAMPLE, SCRIPT, DECLARATION = "example", "script", "declaration"

_EXAMPLE_FOLDERS = frozenset({"example", "examples", "_examples", "sample", "samples", "demo", "demos"})
_SCRIPT_FOLDERS = frozenset({"script", "scripts", ".github", ".ci"})
_SHELL = (".sh", ".bash", ".zsh", ".fish", ".ps1", ".bat", ".cmd")
# Below one of these, `com/example` or `static/scripts` is part of the program.
_PROGRAM_FOLDERS = frozenset({"src", "lib", "app", "pkg", "internal", "com", "org", "static", "public"})


def reasons_to_set_aside(listed: Sequence[Written]) -> list[str | None]:
    """One for each. A rule that would leave nothing to count, as in a repository of scripts, is dropped."""
    places = [_kind_of_file(each.symbol.path) for each in listed]
    plain = [DECLARATION if _only_declares(each.symbol) else None for each in listed]
    both = [place or kind for place, kind in zip(places, plain, strict=True)]
    # What is listed only because of an answer has no say, or answering would change the goal.
    deciding = [at for at, each in enumerate(listed) if each.authorship != "unknown"] or range(len(listed))
    for reasons in (both, plain):
        if any(reasons[at] is None for at in deciding):
            return reasons
    return [None] * len(listed)


def in_words(reasons: Iterable[str | None]) -> str:
    """Such as "3 in examples and 1 plain declaration". Empty if nothing is set aside."""
    counts = Counter(reasons)
    parts = [f"{counts[kind]:,} in {kind}s" for kind in (EXAMPLE, SCRIPT) if counts[kind]]
    if counts[DECLARATION]:
        parts.append(count(counts[DECLARATION], "plain declaration"))
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


@lru_cache(maxsize=1)  # symbols come in the order of their files
def _kind_of_file(path: str) -> str | None:
    folders = set(takewhile(lambda name: name not in _PROGRAM_FOLDERS, path.lower().split("/")[:-1]))
    if folders & _EXAMPLE_FOLDERS:
        return EXAMPLE
    return SCRIPT if folders & _SCRIPT_FOLDERS or path.endswith(_SHELL) else None


def _only_declares(symbol: Located) -> bool:
    """One branch is a default or an `if __name__ == …`. With more, a constant or a class holds logic."""
    if is_cell(symbol.name):  # a step of the analysis, which seldom branches. One line only shows a result
        return symbol.size <= 1 and not symbol.branches
    return symbol.kind not in ("function", "method") and symbol.branches <= 1
