"""A lesson's check as `show` and JSON give it, also if it is broken or is still to be accepted."""

from __future__ import annotations

from typing import Any

from uptake.checks.check import check_of, describe
from uptake.core.errors import UptakeError
from uptake.project import Project
from uptake.store import checks
from uptake.store.lessons import Lesson


def summary_of(project: Project, lesson: Lesson) -> dict[str, Any] | None:
    if not lesson.enforce:
        return None
    try:
        check = check_of(lesson.enforce)
    except UptakeError as error:
        return {
            "kind": None,
            "accepted": False,
            "description": f"Broken, so it refuses nothing. {error.message}",
        }
    accepted = checks.is_accepted(project.store_for(lesson.scope), lesson)
    words = f"Refuses {describe(check)}, {'always' if check.block else 'the first time in each context'}."
    if not accepted:
        command = "approve" if lesson.status == "proposed" else "enforce"
        words += f" It is not in force until you run `uptake {command} {lesson.handle}`."
    return check.public() | {"accepted": accepted, "description": words}
