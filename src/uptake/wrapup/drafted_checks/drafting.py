"""Draft a check for each lesson that has had none, once for each wording."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from uptake.checks.check import Check, check_of
from uptake.core.batching import batched
from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.core.plain_text import count
from uptake.lessons.drafts import cleaned
from uptake.models.routing import is_withheld, route_of
from uptake.project import Project
from uptake.store import drafted_checks, lessons
from uptake.store.drafted_checks import APPROVED, DECLINED, REJECTED, WAITING, Draft
from uptake.store.lessons import Lesson
from uptake.wrapup.drafted_checks import by_model, by_rules
from uptake.wrapup.drafted_checks.past import Past
from uptake.wrapup.drafted_checks.trial import try_out

MOST_CALLS = 10  # in one run


def draft(
    past: Past, given: Iterable[Lesson], progress: Callable[[int, int], None] = lambda done, total: None
) -> int:
    """Returns how many rules were read. Where the model is not reached, the built-in rules stand in."""
    project = past.project
    unique = {rule.id: rule for rule in given}
    for known in drafted_checks.waiting(project.store):
        if known.lesson in unique:  # there is more of a past than when it was drafted
            trial = try_out(past, check_of(known.enforce), unique[known.lesson].content)
            drafted_checks.set_trial(project.store, known.lesson, trial.public())
    rules = [each for each in unique.values() if _is_due(project, each)]
    batches = _batches(project, rules) if project.backend != BUILTIN else []
    if later := sum(map(len, batches[MOST_CALLS:])):
        project.warn(f"The model has yet to read {count(later, 'lesson')}. Run this again for them.")
    unread = {rule.id: rule for rule in rules}
    failed = set()
    for number, batch in enumerate(batches[:MOST_CALLS]):
        progress(number, min(len(batches), MOST_CALLS))
        if (route := route_of(project, batch[0].session)) in failed:
            continue
        try:
            found = by_model.drafts(project, batch, batch[0].session)
        except UptakeError as error:
            project.warn(f"Without the model, only the plainest rules get a check. {error}")
            failed.add(route)
        else:
            _keep(past, [(unread.pop(rule.id), found.get(rule.id)) for rule in batch], was_model=True)
    _keep(past, [(rule, by_rules.draft(past, rule)) for rule in unread.values()], was_model=False)
    return len(rules)


def _is_due(project: Project, rule: Lesson) -> bool:
    if rule.enforce:
        return False
    known = drafted_checks.find(project.store, rule.id)
    if known is None:  # the person may have written one, and removed it
        return not any(
            each.fields["enforce"] for each in lessons.revisions(project.store_for(rule.scope), rule)
        )
    if known.said != rule.digest:
        return known.state != APPROVED
    return known.state == DECLINED and not known.by_model and project.backend != BUILTIN


def _batches(project: Project, rules: Sequence[Lesson]) -> list[list[Lesson]]:
    """What came from a session goes only to that session's provider."""
    routes = {session: route_of(project, session) for session in {rule.session for rule in rules}}
    groups: dict[object, list[Lesson]] = {}
    for rule in (each for each in rules if not is_withheld(project, each.session)):
        groups.setdefault(routes[rule.session], []).append(rule)
    return [list(batch) for group in groups.values() for batch in batched(group, by_model.AT_A_TIME)]


def _keep(past: Past, results: Sequence[tuple[Lesson, Check | None]], was_model: bool) -> None:
    store, drafts = past.project.store, []
    for rule, check in results:
        new = Draft(
            lesson=rule.id, said=rule.digest, by_model=was_model, state=DECLINED, enforce={}, trial={}
        )
        known = drafted_checks.find(store, rule.id)
        stored = check.stored() if check else {}
        if known and known.state == REJECTED and stored in ({}, known.enforce):
            new = known.but(said=rule.digest)
        elif check and cleaned({"enforce": stored})["enforce"] == stored:  # a secret is never stored
            new = new.but(state=WAITING, enforce=stored, trial=try_out(past, check, rule.content).public())
        drafts.append(new)
    with store.writing():
        for each in drafts:
            drafted_checks.put(store, each)
