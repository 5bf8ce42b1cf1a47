"""Whether each check works: the calls that it stopped, those that went ahead, and the corrections since."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from uptake.project import Project
from uptake.store import check_results, checks, refusals
from uptake.store.lessons import Lesson
from uptake.store.refusals import OVERRIDDEN, REFUSED, Refusal

_ENOUGH = 3  # contexts in which the agent went ahead, before that says something about the check


@dataclass(frozen=True)
class CheckOutcome:
    lesson: Lesson
    stopped: int
    overridden: int
    corrected: int
    needs_repair: bool
    last_overridden: str | None  # the command or path

    @property
    def repair(self) -> str | None:
        """The command that gives it a narrower check, still to be filled in."""
        if not self.needs_repair:
            return None
        options = (f"--{name} …" for name in self.lesson.enforce if name != "block")
        return " ".join(["uptake enforce", self.lesson.handle, *options])

    @property
    def advice(self) -> str | None:
        return self.repair and (
            f"It is mostly overridden, last by `{self.last_overridden}`. Narrow it with `{self.repair}`, "
            f"or remove it with `uptake enforce {self.lesson.handle} --off`."
        )

    def public(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("stopped", "overridden", "corrected", "repair")}
        return {"id": self.lesson.handle, "content": self.lesson.content, **counts}


def check_outcomes(project: Project, since: float = 0, session: str | None = None) -> list[CheckOutcome]:
    """For each check that is in force. Those that need repair come first, and then the busiest."""
    calls: dict[str, list[Refusal]] = {}
    for each in refusals.since(project.store, since, session):
        calls.setdefault(each.lesson, []).append(each)
    found = []
    for store in project.stores:
        for lesson in (each for each in checks.enforced(store) if checks.is_accepted(store, each)):
            own, accepted_at = calls.get(lesson.id, []), check_results.accepted_at(store, lesson.id)
            overridden = [each for each in own if each.outcome == OVERRIDDEN]
            start = max(since, min([accepted_at, *(each.at for each in own)]))
            outcome = CheckOutcome(
                lesson,
                stopped=len(own) - len(overridden),
                overridden=len(overridden),
                corrected=check_results.corrections(project.store, lesson.id, start, session),
                needs_repair=_is_mostly_overridden([each for each in own if each.at >= accepted_at]),
                last_overridden=overridden[-1].text if overridden else None,
            )
            found.append(outcome)
    return sorted(found, key=lambda each: (not each.needs_repair, -each.stopped))


def _is_mostly_overridden(calls: list[Refusal]) -> bool:
    """By contexts, since a check refuses once in each, and every call after that goes ahead."""
    refused, overridden = (
        {(each.session, each.context) for each in calls if each.outcome == outcome}
        for outcome in (REFUSED, OVERRIDDEN)
    )
    return len(overridden) >= _ENOUGH and 2 * len(overridden) > len(refused)
