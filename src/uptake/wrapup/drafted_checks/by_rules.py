"""The checks that need no model: a whole rule that only forbids one command or the editing of one path."""

from __future__ import annotations

import os
import re
import shutil

from uptake.checks.check import Check, check_of
from uptake.core.errors import UptakeError
from uptake.core.plain_text import one_line
from uptake.store.lessons import Lesson
from uptake.wrapup.drafted_checks.past import Past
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


def draft(past: Past, rule: Lesson) -> Check | None:
    text = _EMPHASIS.sub(lambda found: found[1] or "", one_line(rule.content[: _LONGEST + 1]))
    found = _RULE.fullmatch(text) if len(rule.content) <= _LONGEST else None
    if found is None or any(anchor.get("glob") for anchor in rule.anchors):  # it holds only in some places
        return None
    verb, thing = found["verb"].lower(), found["thing"].strip("`")
    instead = (found["first"] or found["last"] or "").strip("`")
    if verb in ("edit", "modify"):
        option, is_plain = "path", _is_path(past, thing)
    else:
        option, is_plain = "command", _is_command(past, verb, found["thing"], instead)
    try:
        check = check_of({option: thing}) if is_plain else None
    except UptakeError:
        return None
    return None if check and refuses(past.project, check, rule.content, instead) else check


def _is_path(past: Past, thing: str) -> bool:
    exists = os.path.lexists(os.path.join(past.project.root, thing))
    return exists or (" " not in thing and not set("./*").isdisjoint(thing))


def _is_command(past: Past, verb: str, written: str, instead: str) -> bool:
    """One can "use" a library and "run" migrations, so something else has to show that it is a program."""
    if verb == "run" and written.startswith("`"):
        return True
    program, _, arguments = written.strip("`").partition(" ")
    if shutil.which(program) and (verb == "run" or arguments or shutil.which(instead.partition(" ")[0])):
        return True
    return program in past.programs
