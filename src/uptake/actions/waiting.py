"""Count what waits for the person in one project, and note what could change those counts."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from uptake.actions import concerns
from uptake.actions.counts import Counts
from uptake.core.options import BUILTIN
from uptake.core.repo import LESSONS_FOLDER, SHARED_FOLDER, git_folder, is_sparse
from uptake.exchange.importers.following import follow
from uptake.lessons.others_notes import WATCHED
from uptake.models.call import last_trouble
from uptake.project import Project
from uptake.questions.labels import place
from uptake.store import cards, database, drafted_checks, followed, key_basis, signals, state
from uptake.store.concerns import still_open
from uptake.store.lessons import PERSONAL
from uptake.sync.git.folder import pick_up
from uptake.wrapup.undecided import undecided

if TYPE_CHECKING:
    from uptake.project.watched import Watched


def trouble_in(project: Project) -> str | None:
    """A bad setting, or why the latest call failed, unless the person has since chosen to use no model."""
    if problems := project.settings.problems:
        return problems[0]
    return None if project.backend == BUILTIN else last_trouble(project)


def count_waiting(project: Project, now: float, most_cards: int | None, watched: Watched) -> Counts:
    """By the same steps as the commands that offer these things."""
    from uptake.review.due import tally

    store = project.store
    project.settings.require_rules()
    pick_up(project, now)
    follow(project, now)
    due, pauses = tally(project, now, most_cards), state.pauses(store, now)
    first = cards.find(store, due.first) if due.first else None
    set_up = state.set_up(store)
    counts = Counts(
        due=due.count,
        first_card=cards.worth(first) if first else None,
        next_due=cards.next_due(store, now),
        proposals=len(undecided(project)),
        concerns=_concerns(project, now, watched),
        signals=sum(session["count"] for session in signals.waiting(store)),
        agents=set_up["agents"] if set_up else None,
        is_paused="" in pauses,
        # Without hooks no call is tried again, so an old failure would be named for ever.
        trouble=_with_next_step(trouble_in(project)) if set_up or project.settings.problems else None,
    )
    watched.is_whole &= due.is_whole
    watched.end_at(pauses.get(""))
    # With a full count, a card that falls due matters only if it goes to the front.
    watched.end_at(cards.next_change(store, now, only_misses=due.count == most_cards))
    watched.add(project.root, due.files)
    _watch_record(project, watched)
    if due.rests_on_any_file or is_sparse(project.root):
        _watch_work_tree(project.root, watched)
    if due.rests_on_any_file or is_sparse(project.root) or state.get(store, WATCHED):
        _watch_branches(project, watched)
    return counts


def _with_next_step(trouble: str | None) -> str | None:
    is_bare = trouble and "`" not in trouble  # it names no command
    return f"{trouble} Run `uptake doctor` in the project." if is_bare else trouble


def _concerns(project: Project, now: float, watched: Watched) -> list[str]:
    """Each one's id and place. Its text would give the answer away."""
    from uptake.questions.key_basis import Support

    listed = concerns.listed(project, now)
    # What becomes of code that has changed or is not here rests on history and on other work trees.
    watched.is_whole &= len(still_open(project.store)) == sum(not each.where for each in listed)
    for question in (each.question for each in listed):
        items = key_basis.find(project.store, question.id, key_basis.CODE, len(Support._fields)) or []
        watched.add(project.root, [question.path, *(Support(*item).path for item in items)])
    return [f"{each.question.handle} · {place(each.question)}" for each in listed]


def _watch_record(project: Project, watched: Watched) -> None:
    """The stores, the settings and the files that lessons are read from. An upgrade counts as a change."""
    store, root = project.store, project.root
    watched.paths.update([__file__, *project.settings_files.values(), *project.settings.sources])
    watched.add(project.repo.home, [database.FILE])
    if drafted_checks.waiting(store):
        watched.add(str(project.home_of(PERSONAL)), [database.FILE])
    watched.add(root, [SHARED_FOLDER, *followed.paths(store, root, documents=False)])
    with suppress(FileNotFoundError, NotADirectoryError):
        folder = os.path.join(root, LESSONS_FOLDER)
        watched.add(folder, [os.curdir, *os.listdir(folder)])


def _watch_work_tree(root: str, watched: Watched) -> None:
    """A new file changes its folder."""
    from uptake.core.git import work_tree_files

    files = work_tree_files(root)
    folders = {path[:end] for path in files for end, letter in enumerate(path) if letter == "/"}
    watched.add(root, [os.curdir, *files, *folders])


def _watch_branches(project: Project, watched: Watched) -> None:
    """Git moves a branch by replacing its file, which changes that file's folder."""
    common = project.repo.common
    watched.add(git_folder(project.root), ["HEAD", "logs/HEAD", "info/sparse-checkout"])
    watched.add(common, ["packed-refs", "reftable", "info/exclude"])
    watched.paths.update(folder for folder, _, _ in os.walk(os.path.join(common, "refs")))
