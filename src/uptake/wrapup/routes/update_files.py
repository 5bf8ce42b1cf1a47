"""Keep the person's files in step with an approved lesson that changes, or say where text remains."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from uptake.core.errors import UptakeError
from uptake.core.files import file_error
from uptake.lessons import edit
from uptake.project import Project
from uptake.store import lessons, proposals
from uptake.store.lessons import PERSONAL, Lesson, LessonStatus
from uptake.store.proposals import BEHAVIOUR, ENTRY, OVERFLOW, Placement, Proposal
from uptake.wrapup.routes import apply, remove, wordings
from uptake.wrapup.routes.plan import plan


def for_repeat(proposal: Proposal, repeated: Lesson) -> tuple[Lesson, Proposal]:
    """A lesson that was ignored goes where it is always loaded, unless the person chose a route."""
    if not proposal.parts.get("rerouted"):
        proposal = proposal.but(kind=BEHAVIOUR, everywhere=proposal.everywhere or repeated.scope == PERSONAL)
    return repeated.but(anchors=[]), proposal


def follow(project: Project, lesson: Lesson, now: float, restored: bool = False) -> list[str]:
    """The files that changed. The lesson has changed already, so a file at fault is only a warning."""
    if lesson.status not in (LessonStatus.ACTIVE, LessonStatus.PROPOSED):
        return withdraw(project, placed_with_duplicates(project, lesson))
    owners = [each.lesson for each in _placed(project, lesson)]
    if restored and not owners:
        owners = proposals.approved_for(project.store, lesson.id)[:1]
    changed: list[str] = []
    for owner in dict.fromkeys(owners):
        with _or_warn(project, lesson.handle), apply.alone(project):
            changed += _rewrite(project, lesson, owner, now, restored)
    if len(lessons.with_duplicates(project.store_for(lesson.scope), lesson)) > 1:
        changed += withdraw_retired(project)  # a duplicate's text may have stood for its old wording
    return list(dict.fromkeys(changed))


def placed_with_duplicates(project: Project, lesson: Lesson) -> list[Placement]:
    """Curation merges lessons without touching a file, so their text may still stand."""
    family = lessons.with_duplicates(project.store_for(lesson.scope), lesson)
    # A purge erases the revisions, by which we know our wordings.
    return [
        placement.but(digest=" ".join(wordings.known(project, each.handle)))
        for each in family
        for placement in _placed(project, each)
    ]


def withdraw(project: Project, placed: Sequence[Placement]) -> list[str]:
    """Remove this text. Returns the files that changed."""
    changed: list[str] = []
    for handle in dict.fromkeys(each.marker for each in placed):
        own = [each for each in placed if each.marker == handle]
        with _or_warn(project, handle), apply.alone(project):
            removal = remove.take_back(project, own)
            changed += removal.changed
            removal.warn_of_kept(project, handle)
            for path in remove.elsewhere(project, own):
                project.warn(f"{handle} still stands in {path}, in another work tree.")
    return list(dict.fromkeys(changed))


def withdraw_retired(project: Project) -> list[str]:
    """Take what curation has archived or merged out of the files that clients load. Returns those files."""
    retired = [each for each in proposals.of_retired_lessons(project.store) if each.form != OVERFLOW]
    in_force = dict.fromkeys(each.marker for each in retired if each.loaded or each.form == ENTRY)
    handles = [handle for handle in in_force if not _speaks_for_keeper(project, handle)]
    placed = [each for each in retired if each.marker in handles]
    here = {each.marker for each in placed if remove.files_with(project.root, [each])}
    return withdraw(project, [each for each in placed if each.marker in here])


def _speaks_for_keeper(project: Project, handle: str) -> bool:
    """It was merged into a lesson that is in no file and still says the same, so the rule would be lost."""
    lesson = edit.find(project, handle)
    keeper = edit.find(project, lesson.merged_into) if lesson and lesson.merged_into else None
    if not lesson or not keeper or keeper.status != LessonStatus.ACTIVE or _placed(project, keeper):
        return False
    store = project.store_for(keeper.scope)
    merged_at = lessons.revisions(store, lesson)[-1].at
    then = [each for each in lessons.revisions(store, keeper) if each.at <= merged_at]
    return not then or then[-1].fields["content"] == keeper.content


def _rewrite(project: Project, lesson: Lesson, owner: str, now: float, restored: bool) -> list[str]:
    proposal = proposals.find(project.store, owner)
    placed = [each for each in _placed(project, lesson) if each.lesson == owner]
    for path in remove.elsewhere(project, placed):
        project.warn(f"{path}, in another work tree, keeps its version of {lesson.handle}.")
    here = remove.files_with(project.root, placed)
    if proposal is None or not (here or restored):  # text that the person deleted is not put back
        return []
    route = plan(project, *((lesson, proposal) if owner == lesson.id else for_repeat(proposal, lesson)))
    changed = apply.write(project, route, now)
    for note in route.notes if not changed or not route.writes else ():
        project.warn(note)
    current = {write.placement.path for write in route.writes}
    left = [each for each in placed if each.path in here and each.path not in current]
    removal = remove.take_back(project, left)
    removal.warn_of_kept(project, lesson.handle)
    return changed + removal.changed


def _placed(project: Project, lesson: Lesson) -> list[Placement]:
    return [each for each in proposals.marked(project.store, lesson.handle) if each.form != OVERFLOW]


@contextmanager
def _or_warn(project: Project, handle: str) -> Iterator[None]:
    try:
        yield
    except (UptakeError, OSError) as error:
        cause = file_error(error) if isinstance(error, OSError) else error
        project.warn(f"The text of {handle} in your files was not brought up to date. {cause}")
