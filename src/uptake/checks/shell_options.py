"""Tell a program's options from its operands."""

from __future__ import annotations

import os


def split(
    arguments: list[str], valued: str = "", *, leading: bool = False
) -> tuple[dict[str, str], list[str]]:
    """`valued` lists the options that take a value. With `leading`, the first operand ends the options."""
    takes_value = valued.split()
    options: dict[str, str] = {}
    operands: list[str] = []
    rest = iter(arguments)
    for word in rest:
        if word == "--":
            operands += rest
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            options[name] = next(rest, "") if name in takes_value and not equals else value
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], 2):
                if (name := "-" + letter) in takes_value:
                    options[name] = word[end:] or next(rest, "")
                    break
                options[name] = ""
        else:
            operands.append(word)
            if leading:
                operands += rest
    return options, operands


def value_of(options: dict[str, str], names: str) -> str | None:
    return next((options[name] for name in names.split() if name in options), None)


def moved(folder: str | None, to: str) -> str | None:
    """Where `cd` leads, or None if that is not known."""
    if any(sign in to for sign in "$*?") or (folder is None and not os.path.isabs(to)):
        return None
    path = os.path.normpath(os.path.join(folder or "", to))
    if len(path) > 1024:
        return None
    return "" if path == "." else path
