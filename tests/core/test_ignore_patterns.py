"""Hooks cannot afford `pathspec`, so privacy.ignore has a matcher of its own."""

from itertools import product

import pytest
from pathspec import GitIgnoreSpec

from uptake.core.paths import FOLLOWED, is_private, may_read

NAMES = ("a", "b", "a.py", "ab.md", "[a]", "#a", "a b")
PATHS = ["/".join(parts) for depth in (1, 2, 3, 4) for parts in product(NAMES, repeat=depth)]
PATTERNS = r"""
    a a/ /a /a/ a/b a/b/ * *.py /*.py a/* a/*/ a/*.py a/** a/**/ **/a **/a/ **/a/b a/**/b a/**/*.py **/a/**
    ** a* a** ? a?.md ?/b [ab] [a-b]/a.py [!a] [^a] \[a\] \#a #a a\ b */b
""".replace(r"\ ", "\0").split()


@pytest.mark.parametrize("pattern", [pattern.replace("\0", r"\ ") for pattern in PATTERNS])
def test_a_pattern_matches_what_pathspec_matches(pattern):
    spec = GitIgnoreSpec.from_lines([pattern])

    def is_ignored(path):
        """As in git, whatever lies in an ignored folder is ignored."""
        folders = [path[: at + 1] for at, letter in enumerate(path) if letter == "/"]
        return any(map(spec.match_file, [*folders, path]))

    assert [path for path in PATHS if is_private(path, [pattern]) != is_ignored(path)] == []


def test_unlike_in_git_no_pattern_lifts_another():
    assert is_private("a/keep.py", ["a/*", "!a/keep.py"])


def test_a_path_may_be_read_if_it_is_public_storable_and_has_a_wanted_role():
    assert may_read("notes.md", []) and may_read("a.py", [], FOLLOWED)
    assert not may_read("notes.md", [], FOLLOWED)
    assert not any(may_read(path, ["hr/"]) for path in (".env", "hr/pay.py", "odd\udcff.py"))
