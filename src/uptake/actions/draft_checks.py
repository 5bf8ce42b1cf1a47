"""Draft checks for the lessons and instruction files that a project already has."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from filelock import FileLock

from uptake.agents import is_agents_shell
from uptake.core.options import BUILTIN
from uptake.exchange.importers import following, rule_files
from uptake.project import Project
from uptake.store import followed, lessons
from uptake.store.lessons import Lesson
from uptake.wrapup.drafted_checks import deciding, drafting
from uptake.wrapup.drafted_checks.deciding import Offer
from uptake.wrapup.drafted_checks.past import Past
from uptake.wrapup.undecided import with_drafts


@dataclass(frozen=True)
class Drafted:
    imported: list[str]  # instruction files
    read: int  # rules
    offers: list[Offer]
    has_model: bool


def draft_checks(project: Project, now: float, progress: Callable[[int, int], None]) -> Drafted:
    imported, past = _import_instructions(project, now), Past(project, is_for_person=not is_agents_shell())
    with FileLock(project.home / "wrap-up.lock"):
        read = drafting.draft(past, _rules(project), progress)
    offers = sorted(deciding.offers_for(project, with_drafts(project)), key=_place)
    return Drafted(imported, read, offers, project.backend != BUILTIN)


def _import_instructions(project: Project, now: float) -> list[str]:
    """A check belongs to a lesson, so their rules have to be lessons first."""
    known = set(followed.paths(project.store, project.root, documents=False))
    if new := [path for path in rule_files.in_repository(project.root) if path not in known]:
        following.start(project, new, {}, now, lambda done, total: None)
    return [
        path for path in followed.paths(project.store, project.root, documents=False) if path not in known
    ]


def _rules(project: Project) -> list[Lesson]:
    """Those of instruction files first. Any other long lesson is a document, and no rule."""
    others = (lesson for store in project.stores for lesson in lessons.every(store) if not lesson.is_long)
    return [*followed.rules(project.store), *others]


def _place(offer: Offer) -> tuple[bool, int]:
    """First what would have helped most, and last what is flagged."""
    trial = offer.trial
    return trial.flagged, -(trial.commands.stopped + trial.commits.stopped)
