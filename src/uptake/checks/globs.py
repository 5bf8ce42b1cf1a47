"""Match a path against a check's glob, as `.gitignore` would. No glob is turned into a regular expression."""

from __future__ import annotations

_MOST_CHOICES = 32
_LONGEST_PATH = 4096  # no file system takes more


def matches(glob: str, path: str) -> bool:
    """`path` starts at the repository's root. Whatever lies under a matching folder matches too.

    A path that is itself a folder ends with a slash.
    """
    if len(path) > _LONGEST_PATH:
        return False
    if not (glob.isascii() and path.isascii()):  # macOS stores an accent apart from its letter
        from unicodedata import normalize

        glob, path = normalize("NFC", glob), normalize("NFC", path)
    return any(_matches(choice, path) for choice in choices(glob))


def choices(glob: str) -> list[str]:
    """`*.{js,ts}` and `*.js,*.ts` are two globs each. There are none if it has too many, or a lone brace."""
    done, pending = list[str](), [glob]
    while pending and len(done) + len(pending) <= _MOST_CHOICES:
        head, closed, after = (text := pending.pop()).partition("}")
        before, opened, inside = head.rpartition("{")
        if opened and closed:
            pending += [before + choice.strip() + after for choice in inside.split(",")]
        elif opened or closed:
            return []
        else:
            done += [each.strip() for each in text.split(",")]
    return [] if pending else done


def _matches(glob: str, path: str) -> bool:
    steps = [step for step in glob.split("/") if step not in ("", ".")]
    if any(piece not in path for step in steps for piece in step.replace("?", "*").split("*")):
        return False
    if "/" not in glob.rstrip("/"):
        steps.insert(0, "**")
    names, depths = path.split("/"), {0}
    for step in steps:
        if step == "**":
            depths = set(range(min(depths), len(names) + 1))
        else:
            depths = {depth + 1 for depth in depths if depth < len(names) and _fits(step, names[depth])}
        if not depths:
            return False
    return not glob.endswith("/") or min(depths) < len(names)


def _fits(step: str, name: str) -> bool:
    """Only the latest star is ever tried again, so the work is bounded by the two lengths."""
    at = position = resumed = 0
    star = -1
    while position < len(name):
        wanted = step[at : at + 1]
        if wanted == "*":
            star, resumed, at = at, position, at + 1
        elif wanted in ("?", name[position]):
            at, position = at + 1, position + 1
        elif star < 0:
            return False
        else:
            resumed += 1
            at, position = star + 1, resumed
    return not step[at:].strip("*")
