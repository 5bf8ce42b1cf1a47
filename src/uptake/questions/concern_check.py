"""Which concerns are still open, found by looking at their code."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from uptake.code import other_branches
from uptake.code.citations import is_in
from uptake.code.dependencies import Dependencies
from uptake.code.locate import Location, locate
from uptake.code.repo_view import RepoView
from uptake.code.symbols import Symbol
from uptake.code.versions import Versions
from uptake.core.anchor import Anchor
from uptake.core.git import Unreadable
from uptake.core.plain_text import count
from uptake.core.times import DAY
from uptake.project import Project
from uptake.questions.answering import may_quote
from uptake.questions.key_basis import Support
from uptake.questions.key_check import current_line
from uptake.questions.labels import place
from uptake.store import concerns, key_basis, questions, state
from uptake.store.concerns import Concern, ConcernState
from uptake.store.questions import Question

_UNREADABLE, _ABSENT = "in code that cannot be read", "not in this checkout"
_FORGOTTEN_BRANCH = 30 * DAY  # after which another branch's copy of the code keeps no concern alive
_COMMITS = 20  # after a question, among which its code is looked for
_MENTIONED = 5


class Code(Enum):
    SAME = auto()
    AWAY = auto()  # nothing can be told from here
    CHANGED = auto()  # but a checkout or an undo may bring it back
    CHANGED_FOR_GOOD = auto()


@dataclass(frozen=True)
class Finding:
    code: Code
    question: Question  # placed where its symbol now is
    symbol: Symbol | None = None
    where: str | None = None  # if it is away


@dataclass(frozen=True)
class Standing:
    """An open concern."""

    question: Question
    text: str | None  # None until the question is answered or skipped
    where: str | None  # such as "on the branch retry", if its code is not here


def open_concerns(project: Project, now: float) -> list[Standing]:
    """Oldest first, without those whose code has changed."""
    store, look, standing = project.store, Look(project, now), []
    for concern in concerns.still_open(store):
        found = look.at(questions.require(store, concern.question))
        if found.code == Code.CHANGED_FOR_GOOD:
            concerns.close(store, concern.question, ConcernState.FIXED, now)
        elif found.code != Code.CHANGED:
            is_told = not questions.is_open(store, concern.question, now)
            text = concern.text if is_told and may_quote(found.question, project.settings) else None
            standing.append(Standing(found.question, text, found.where))
    return standing


def mention_after_commit(project: Project, now: float) -> None:
    """Tell the person, once, of each concern that a commit has left as it was."""
    store = project.store
    unmentioned = [concern for concern in concerns.still_open(store) if not concern.mentioned]
    is_quiet = state.is_paused(store, None, now) or project.settings["questions.observe_only"]
    if not unmentioned or is_quiet or project.settings.closed_by:
        return
    view = RepoView(project.root, project.settings["privacy.ignore"])
    due = {concern.question for concern in unmentioned if _has_commit_since(view, concern)}
    standing = open_concerns(project, now) if due else []
    if here := [each.question for each in standing if each.question.id in due and not each.where]:
        with store.writing():
            concerns.note_mentioned(store, [question.id for question in here])
            state.tell(store, None, _mention(here), now)


def _has_commit_since(view: RepoView, concern: Concern) -> bool:
    """A checkout moves HEAD too, but to a commit from before."""
    if view.head is None or view.head == concern.head:
        return False
    return any(commit.committed_at >= int(concern.at) for commit in view.log(view.head, limit=1))


def _mention(about: list[Question]) -> str:
    id = about[0].handle if len(about) == 1 else "ID"
    lines = [f"uptake: {count(len(about), 'possible bug')} still open after the last commit:"]
    lines += [f"{question.handle} · {place(question)}" for question in about[:_MENTIONED]]
    if len(about) > _MENTIONED:
        lines.append("/uptake:status has the rest.")
    lines.append(f"`uptake show {id}` has the question, and /uptake:fix {id} hands it to the agent.")
    return "\n".join(lines)


class Look:
    """One look at the work tree, for any number of concerns.

    A concern's code is its symbol and what that uses directly. A key rests on more, but a change several
    calls away is seldom the fix, and must not make a bug pass for fixed.
    """

    def __init__(self, project: Project, now: float) -> None:
        self.project, self.now = project, now

    @cached_property
    def view(self) -> RepoView:
        return RepoView(self.project.root, self.project.settings["privacy.ignore"])

    @cached_property
    def _dependencies(self) -> Dependencies:
        return Dependencies(self.view)

    def at(self, question: Question) -> Finding:
        unreadable = Finding(Code.AWAY, question, where=_UNREADABLE)
        if not may_quote(question, self.project.settings):
            return unreadable
        gaps = self.view.gaps
        try:
            found = self._at(question)
        except Unreadable:
            return unreadable
        return found if found.code == Code.SAME or self.view.gaps == gaps else unreadable

    def _at(self, question: Question) -> Finding:
        view = self.view
        if view.exists(question.path) and view.text(question.path) is None:
            return Finding(Code.AWAY, question, where=_UNREADABLE)
        # With a clue, even an empty one, it is followed to another file under another name.
        anchor = Anchor(path=question.path, symbol=question.symbol, body_digest=question.body_digest, clue="")
        location = locate(Versions(view, self.project.store), anchor)
        symbol, placed = location.symbol if location else None, question
        if location and symbol:
            placed = question.but(path=location.path, symbol=symbol.name, line=current_line(question, symbol))
        is_intact = bool(location and location.intact)
        changed = self._changed_helper(placed, symbol) if symbol and is_intact else anchor
        if changed is None:
            return Finding(Code.SAME, placed, symbol)
        if where := other_branches.only_elsewhere(view, changed):
            return Finding(Code.AWAY, question, where=where)
        if not is_intact and not self._was_here(question, anchor):
            return Finding(Code.AWAY, question, where=_ABSENT)
        code = Code.CHANGED_FOR_GOOD if self._is_for_good(question, changed, location) else Code.CHANGED
        return Finding(code, placed, symbol)

    def _changed_helper(self, question: Question, symbol: Symbol) -> Anchor | None:
        """As it was."""
        items = key_basis.find(self.project.store, question.id, key_basis.CODE, len(Support._fields)) or []
        then = {(each.path, each.name): each.body_digest for each in map(Support._make, items)}
        for path, used in self._dependencies.of(question.path, symbol) if then else ():
            if (digest := then.get((path, used.name), used.body_digest)) != used.body_digest:
                return Anchor(path=path, symbol=used.name, body_digest=digest)
        return None

    def _was_here(self, question: Question, anchor: Anchor) -> bool:
        """It may be another machine's unpushed work, or a commit that no branch has."""
        view, path = self.view, question.path
        if (check := key_basis.last_check(self.project.store, question.id)) and check.ever_held:
            return True
        if view.head is None:
            return False
        if (commit := view.known_commit(question.revision)) and view.merge_base(commit, view.head) == commit:
            return True
        around = view.log(view.head, limit=1, until=int(question.at))
        around = around + view.log(view.head, paths=(path,), since=int(question.at))[-_COMMITS:]
        return any(is_in(anchor, path, view.text(path, each.id)) for each in around)

    def _is_for_good(self, question: Question, changed: Anchor, location: Location | None) -> bool:
        if not {changed["path"], location.path if location else ""}.isdisjoint(self.view.dirty):
            return False
        is_old = self.now - question.at > _FORGOTTEN_BRANCH
        return is_old or not other_branches.is_also_elsewhere(self.view, changed)
