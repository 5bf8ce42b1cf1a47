"""The checks that need no model: a whole rule that only forbids one command or the editing of one path."""

from __future__ import annotations

import os
import re
import shutil

from uptake.checks.check import Check, check_of
from uptake.core.errors import UptakeError
from uptake.core.plain_text import one_line
from uptake.project import Project
from uptake.store.lessons import Lesson
from uptake.wrapup.drafted_checks.validity import refuses

_LONGEST = 400
_NEVER = r"(?:never|do not|don['\u2019]t)(?: ever)?"
_HERE = r"(?: (?:here|directly|by hand|manually|in this (?:repo|repository|project)))*"
# Any further words could be an exception, unless they only name what to do in its place.
_INSTEAD = r"(?:always )?(?:use|run|edit) (?P<{}>`[^`]+`|[\w./-]+){}(?: instead)?"
_JOINT = r"(?:[.,;:!]| ?[-\u2013\u2014]+) ?"
_RULE = re.compile(
    rf"(?:{_INSTEAD.format('first', _HERE)}{_JOINT})?"
    rf"{_NEVER} (?P<verb>run|edit|modify|use) (?P<thing>`[^`]+`|[\w./*-]*[\w/*]){_HERE}"
    rf"(?:{_JOINT}{_INSTEAD.format('last', _HERE)})?[.!]*",
    re.IGNORECASE,
)
_EMPHASIS = re.compile(r"(`[^`]*`)|\*\*")


def draft(project: Project, rule: Lesson) -> Check | None:
    text = _EMPHASIS.sub(lambda found: found[1] or "", one_line(rule.content[: _LONGEST + 1]))
    found = _RULE.fullmatch(text) if len(rule.content) <= _LONGEST else None
    if found is None or any(anchor.get("glob") for anchor in rule.anchors):  # it holds only in some places
        return None
    verb, thing = found["verb"].lower(), found["thing"].strip("`")
    is_code = found["thing"].startswith("`")
    try:
        if verb in ("edit", "modify"):
            return check_of({"path": thing}) if _is_path(project, thing) else None
        if not _is_command(thing, is_certain=is_code and verb == "run"):
            return None
        check = check_of({"command": thing})
    except UptakeError:
        return None
    return None if refuses(project, check, (found["first"] or found["last"] or "").strip("`")) else check


def _is_path(project: Project, thing: str) -> bool:
    return " " not in thing and (not set("./*").isdisjoint(thing) or os.path.lexists(f"{project.root}/{thing}"))


def _is_command(thing: str, is_certain: bool) -> bool:
    """One can "use" a library and "run" migrations, so those have to start with an installed program."""
    return is_certain or bool(shutil.which(thing.partition(" ")[0]))
