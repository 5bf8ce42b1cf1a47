"""Symlinks that git has checked out as text, as it does with `core.symlinks=false`.

Such a file holds only its target's name. Whatever is written to it breaks the link for everyone.
"""

from __future__ import annotations

import os

_LONGEST = 1024  # of a link's text


def target_of(path: str) -> str | None:
    """Where it leads, if it is such a link."""
    if os.path.islink(path) or not os.path.isfile(path) or not 0 < os.path.getsize(path) <= _LONGEST:
        return None
    with open(path, "rb") as file:
        text = os.fsdecode(file.read())
    if "\n" in text or "\0" in text:
        return None
    folder, name = os.path.split(path)
    target = os.path.normpath(os.path.join(folder, text))
    # Git is asked only about text that could be a path.
    if not os.path.lexists(target) and not text.lower().endswith(os.path.splitext(name)[1].lower() or ".md"):
        return None
    from uptake.core.git import is_link

    return target if is_link(folder, name) else None


def first_on_the_way(path: str) -> tuple[str, str] | None:
    """The file, or the folder above it, that is such a link, and where the whole path leads by it."""
    step = path
    while not os.path.lexists(step) and step != os.path.dirname(step):
        step = os.path.dirname(step)
    target = target_of(step)
    return (step, target + path[len(step) :]) if target else None
