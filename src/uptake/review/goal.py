"""A goal that fits a week: the riskiest symbols of the repository, and of this branch.

No answer has any part in choosing them, so the goal does not refill as the person works through it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from uptake.code import history
from uptake.code.symbol_diff import symbol_changes
from uptake.core.errors import UptakeError
from uptake.project import Project
from uptake.questions.named import Held
from uptake.questions.walk.branch import span_of
from uptake.review.coverage import UNDERSTOOD, Covered

SIZE = 20  # of each part
COMMAND = "uptake quiz --goal"


@dataclass(frozen=True)
class Goal:
    riskiest: list[Covered]
    on_branch: list[Covered]  # some may be among the riskiest too
    branch: str  # such as "retry since it left main", or "uncommitted work"
    held: Held

    @property
    def symbols(self) -> list[Covered]:
        """The branch first, since it may soon be merged."""
        return list({each.symbol: each for each in (*self.on_branch, *self.riskiest)}.values())

    @property
    def understood(self) -> int:
        return sum(each.state == UNDERSTOOD for each in self.symbols)

    @property
    def to_ask(self) -> list[Covered]:
        return [each for each in self.symbols if each.state != UNDERSTOOD and each.symbol not in self.held]


def goal_of(project: Project, listed: Sequence[Covered], now: float) -> Goal:
    """`listed` is the whole repository's coverage."""
    # A symbol of unknown authorship is listed only because it was answered on.
    ranked = by_risk(each for each in listed if not each.aside and each.authorship != "unknown")
    branch, changed = _branch(project) if ranked else ("", set())
    on_branch = [each for each in ranked if (each.symbol.path, each.symbol.name) in changed]
    return Goal(ranked[:SIZE], on_branch[:SIZE], branch, Held(project.store, now))


def by_risk(listed: Iterable[Covered]) -> list[Covered]:
    """What is set aside comes last."""
    return sorted(listed, key=lambda each: (bool(each.aside), -each.risk))


def _branch(project: Project) -> tuple[str, set[tuple[str, str]]]:
    """What `walk` would cover, and the symbols that it changes."""
    try:
        span = span_of(project.root, None)
    except UptakeError as error:
        if error.code not in ("no_base", "shallow"):
            raise
        span = next(history.latest(project.root))
    changes = symbol_changes(history.file_changes(project.root, span, project.settings["privacy.ignore"]))
    return span.title, {(change.path, change.name) for change in changes if change.after}
