"""Where the tests are kept, and which only look like tests by their path."""

from __future__ import annotations

import re
from collections import defaultdict
from posixpath import basename

from uptake.code.naming import folders_above, join
from uptake.context.readme.source_files import SourceFile
from uptake.core.paths import role_of

_NAME = re.compile(r"^(test[_-]).*(\.\w+)$|^.+?([._-](?:test|spec)|Tests?)(\.\w+)$")


def settle_tests(sources: dict[str, SourceFile]) -> dict[str, str]:
    """Correct each `is_test`, and return the place of each file that belongs to a suite."""
    places: dict[str, list[SourceFile]] = defaultdict(list)
    for source in sources.values():
        if source.is_test or source.has_tests:
            places[_place(source)].append(source)
    found = {}
    for place, held in places.items():
        if basename(place) == "conftest.py":
            continue
        # A package may ship tools for its users' tests, or a command of that name.
        is_shipped = "*" not in place and any(
            join(up, "__init__.py") in sources for up in folders_above(place.rstrip("/"))
        )
        is_tools = is_shipped and all(each.path.endswith(".py") and not each.has_cases for each in held)
        for source in held:
            if is_tools:
                source.is_test = False
            else:
                found[source.path] = place
    return found


def _place(source: SourceFile) -> str:
    """The outermost folder of tests, or for tests beside the code, the pattern of their names."""
    if not source.is_test:
        return "#[test] in *.rs"
    folders = [folder for folder in folders_above(source.path) if role_of(f"{folder}/a.c") == "test"]
    if folders:
        return f"{folders[-1]}/"
    name = basename(source.path)
    pattern = _NAME.sub(r"\1*\2\3\4", name)
    return source.path if pattern == name else pattern
