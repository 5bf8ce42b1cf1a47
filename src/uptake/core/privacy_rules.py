"""What the patterns of privacy.ignore cover. Where one can be read in several ways, it covers them all."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

Globs = tuple[str, ...]  # one for each folder or name, from the root

# TOML takes the backslash in "src\tests" for an escape.
_UNESCAPED = str.maketrans({"\\": "/", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})
_MOST_CHOICES = 256  # that the braces of one pattern are expanded to


def is_covered(path: str, patterns: Sequence[str]) -> bool:
    parts = _parts(path)
    return any(_matches(globs, parts) for pattern in patterns for globs in _readings(pattern))


def seen_from(folder: str, patterns: Sequence[str]) -> list[str]:
    """The patterns that cover the same files, when paths start at `folder`."""
    found = []
    for globs in (globs for pattern in patterns for globs in _readings(pattern)):
        reached = {0}  # how many of the globs the folder can have used up
        for part in _parts(folder):
            reached |= {at + 1 for at in reached if globs[at : at + 1] == ("**",)}
            fitting = (at for at in reached if at < len(globs) and _fits(part, globs[at]))
            reached = {at if globs[at] == "**" else at + 1 for at in fitting} | (reached & {len(globs)})
        found += ["/" + "/".join(globs[at:] or ("**",)) for at in sorted(reached)]
    return list(dict.fromkeys(found))


def from_above(folder: str, patterns: Sequence[str]) -> list[str]:
    """The reverse: `patterns` are those of the repository in `folder`."""
    return ["/".join(["", folder, *globs]) for pattern in patterns for globs in _readings(pattern)]


def in_full(pattern: str, roots: Sequence[str]) -> list[str]:
    """What a pattern that was typed as a full path means in the work trees at `roots`."""
    typed = os.path.expanduser(pattern.strip())
    if not os.path.isabs(typed) or not os.path.exists(os.path.dirname(typed.partition("*")[0].rstrip("/"))):
        return []
    top = _parts(real := os.path.realpath(typed).replace(os.sep, "/"))[:1]
    # "/src" is more likely a folder at the root of the repository, even in one that is kept under /src.
    if len(_parts(typed)) < 2:
        return []
    return [each for root in roots if _parts(root)[:1] == top for each in seen_from(root, [real])]


def _parts(path: str) -> list[str]:
    if not path.isascii():  # macOS stores an accent apart from its letter
        from unicodedata import normalize

        path = normalize("NFC", path)
    return [part for part in path.lower().split("/") if part not in ("", ".")]


@cache
def _readings(pattern: str) -> tuple[Globs, ...]:
    if pattern.strip().startswith(("#", "!")) and "\n" not in pattern:
        return ()
    spellings = {pattern, pattern.strip(" ").translate(_UNESCAPED), *pattern.split("\n")}
    spellings |= {choice for each in spellings for choice in _choices(each)}
    spellings |= {item for each in spellings if "{" not in each for item in each.split(",")}
    spellings |= {each.strip().strip("\"'") for each in spellings}
    return tuple(sorted({globs for each in spellings if (globs := _globs(each.strip()))}))


def _choices(pattern: str) -> Iterator[str]:
    """`*.{csv,tsv}` is two patterns. Past the limit, braces stand for anything."""
    pending, made = [pattern], 1
    while pending:
        head, closed, after = (text := pending.pop()).partition("}")
        before, opened, inside = head.rpartition("{")
        if not (opened and closed):
            yield text
            continue
        choices = inside.split(",") if made + inside.count(",") <= _MOST_CHOICES else ["*"]
        made += len(choices) - 1
        pending += [before + choice.strip() + after for choice in choices]


def _globs(pattern: str) -> Globs:
    globs = _parts(pattern)
    if not globs or pattern.startswith(("#", "!")):
        return ()
    if "/" not in pattern.rstrip("/"):
        globs.insert(0, "**")
    if pattern.endswith("/") or globs[-1] == "**":
        globs.append("*")
    return tuple(globs)


def _fits(name: str, glob: str) -> bool:
    # Brackets may be part of a name, as in `app/[id]/`.
    return name == glob or fnmatchcase(name, glob.replace("[^", "[!").replace("\\[", "[[]").replace("\\", ""))


def _matches(globs: Globs, parts: list[str]) -> bool:
    # The depths that the globs so far can reach. Whatever lies under a match is matched too.
    depths = {0}
    for glob in globs:
        if glob == "**":
            depths = set(range(min(depths), len(parts) + 1))
        else:
            depths = {depth + 1 for depth in depths if depth < len(parts) and _fits(parts[depth], glob)}
        if not depths:
            return False
    return True
