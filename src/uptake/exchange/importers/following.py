"""Keep lessons in step with the repository's files that they were imported from.

Every command looks, so nothing is read or loaded until a file or its folder has changed.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from uptake.agents.instructions import most_loaded, named_in_settings
from uptake.core.batching import batched
from uptake.core.clients import CLIENTS, COMMON_FILE
from uptake.core.paths import may_read
from uptake.lessons.already_loaded import stamp
from uptake.project import Project
from uptake.store import followed, state

if TYPE_CHECKING:
    from uptake.exchange.importers.followed_files import Reading

Progress = Callable[[int, int], None]
USUAL = ""  # the scope of the usual places. Any other is a file, or a folder with its slash
SOLUTIONS = "docs/solutions/"
_SCOPES, _VOUCHED, _SEEN = "follows", "follows:vouched", "follows:seen"
_AGAIN = "again"  # the stamp of a file that waits for a merge, which can happen while the file rests
_BATCH = 20  # documents in one transaction, so that no hook is locked out for long


def follow(project: Project, now: float, everywhere: bool = False) -> None:
    """`everywhere` also asks git for instruction files in folders that had none."""
    if not project.has_store or not (scopes := _scopes(project)):
        return
    seen = state.get(project.store, _SEEN, {})
    last = seen.get(project.root)
    if last and last["terms"] == _terms(project) and all(map(os.path.isdir, seen)):
        stamps = last["rules"] | last["documents"] | last["folders"]
        if not everywhere and _are_current(project.root, stamps):
            return
        _read(project, scopes, last, now)
    else:
        _read(project, scopes, {}, now)


def start(
    project: Project, added: Sequence[str], vouched: Mapping[str, str], now: float, progress: Progress
) -> list[Reading]:
    """Follow these scopes too, and tell what is in them. `vouched` has the fingerprints of named files."""
    store = project.store
    scopes = list(dict.fromkeys([*_scopes(project), *added]))
    if vouched:
        state.put(store, _VOUCHED, state.get(store, _VOUCHED, {}) | dict(vouched))
    entries, documents = _files(project.root, added)
    if not entries and not documents:
        return []
    readings = _read(project, scopes, {}, now, progress)
    state.put(store, _SCOPES, scopes)
    wanted = {*entries, *documents}
    return [each for each in readings if each.reached_from & wanted]


def _scopes(project: Project) -> list[str]:
    """Documents can also have come from an earlier version's import, or with an export."""
    if scopes := state.get(project.store, _SCOPES):
        return list(scopes)
    documents = followed.documents_in(project.store, SOLUTIONS)
    is_in_use = any(may_read(path, project.settings["privacy.ignore"]) for path in documents)
    return [SOLUTIONS] if is_in_use else []


def _terms(project: Project) -> str:
    """What else decides how the files are read."""
    root = project.root
    clients = [
        (most_loaded(each, root, COMMON_FILE), named_in_settings(each, root)) for each in CLIENTS.values()
    ]
    return repr([project.settings["privacy.ignore"], clients])


def _are_current(root: str, stamps: Mapping[str, str]) -> bool:
    return all(stamp(root, path) == known for path, known in stamps.items())


def _files(root: str, scopes: Sequence[str]) -> tuple[list[str], list[str]]:
    """Instruction files, and what may be solution documents."""
    from uptake.exchange.importers import rule_files

    entries = rule_files.in_repository(root) if USUAL in scopes else []
    others = []
    for scope in (scope or SOLUTIONS for scope in scopes):
        if scope.endswith("/"):
            found = sorted(path for path in Path(root, scope).rglob("*") if path.suffix in (".md", ".mdc"))
            others += [path.relative_to(root).as_posix() for path in found if path.is_file()]
        elif os.path.lexists(os.path.join(root, scope)):
            others.append(scope)
    entries += filter(rule_files.is_rule_file, others)
    return list(dict.fromkeys(entries)), sorted(set(others).difference(entries))


def _folders(scopes: Sequence[str], paths: Sequence[str]) -> set[str]:
    """Those in which a sibling would appear."""
    from uptake.exchange.importers.rule_files import WATCHED_FOLDERS

    inside = [*paths, *(scope or SOLUTIONS for scope in scopes)]
    above = {path[:end] for path in inside for end in range(len(path)) if path[end] == "/"}
    return above.union(WATCHED_FOLDERS)


def _read(
    project: Project,
    scopes: Sequence[str],
    last: Mapping[str, dict[str, str]],
    now: float,
    progress: Progress = lambda done, total: None,
) -> list[Reading]:
    """What has changed since `last`, or with none, everything."""
    root = project.root
    old_rules, old_documents = last.get("rules", {}), last.get("documents", {})
    folders = {each: stamp(root, each) for each in _folders(scopes, [*old_rules, *old_documents])}
    entries, documents = _files(root, scopes)
    folders = {each: stamp(root, each) for each in _folders(scopes, [*entries, *documents])} | folders
    rules_rest = bool(last) and old_rules.keys() >= set(entries) and _are_current(root, old_rules)
    resting = {path: was for path, was in old_documents.items() if stamp(root, path) == was}
    changed = [path for path in dict.fromkeys([*documents, *old_documents]) if path not in resting]
    seen = {"terms": _terms(project), "folders": folders}
    if rules_rest and not changed:
        if folders != last["folders"]:
            _note(project, {**last, **seen})
        return []

    from uptake.exchange.importers.followed_files import FileReader
    from uptake.exchange.importers.rule_files import is_rule_file
    from uptake.exchange.importers.trusted_text import TrustedText

    texts = TrustedText(project.repo, state.get(project.store, _VOUCHED, {}))
    of_rules, of_documents = FileReader(project, texts), FileReader(project, texts)
    # Somebody else's deletion does not count either, so the files that are gone are asked for too.
    if not rules_rest:
        missing = (path for path in followed.paths(project.store, root, False) if not stamp(root, path))
        of_rules.instructions([*entries, *filter(is_rule_file, missing)])
    gone = set(followed.paths(project.store, root, True)).difference(documents, changed)
    of_documents.documents([*changed, *sorted(gone)])
    _store(project, None if rules_rest else of_rules.readings, of_documents.readings, now, progress)

    def stamps(reader: FileReader) -> dict[str, str]:
        return {path: _AGAIN if path in texts.held else each.stamp for path, each in reader.readings.items()}

    present = {path: mark for path, mark in (resting | stamps(of_documents)).items() if mark}
    _note(project, {**seen, "rules": old_rules if rules_rest else stamps(of_rules), "documents": present})
    return [*of_rules.readings.values(), *of_documents.readings.values()]


def _store(
    project: Project,
    rules: dict[str, Reading] | None,
    documents: dict[str, Reading],
    now: float,
    progress: Progress,
) -> None:
    from uptake.exchange.importers.followed_files import Reading
    from uptake.exchange.importers.reconcile import Reconciler

    store, root = project.store, project.root
    with store.writing():
        removed = [each for each in followed.worktrees(store) if not os.path.isdir(each)]
        reconciler = Reconciler(project, now, restates=bool(removed))
        for worktree in removed:
            paths = [*followed.paths(store, worktree, True), *followed.paths(store, worktree, False)]
            reconciler.release(worktree, paths)
        if rules is not None:
            # A file that nothing imports any more has no rules. A document that is imported stays whole.
            emptied = [Reading(path, "") for path in followed.paths(store, root, False) if path not in rules]
            whole = {
                *followed.paths(store, root, True),
                *(path for path in documents if documents[path].found),
            }
            readings = [each for each in rules.values() if not each.is_broken and each.path not in whole]
            reconciler.take_rules([*readings, *emptied])
    readable = [each for each in documents.values() if not each.is_broken]
    gone = {each.path for each in readable if not each.found}
    for number, batch in enumerate(batched(readable, _BATCH)):
        progress(number * _BATCH, len(readable))
        with store.writing():
            for reading in batch:
                reconciler.take_document(reading, gone)
    with store.writing():
        reconciler.archive_released()


def _note(project: Project, seen: Mapping[str, object]) -> None:
    with project.store.writing():
        known = state.get(project.store, _SEEN, {})
        others = {root: each for root, each in known.items() if os.path.isdir(root)}
        state.put(project.store, _SEEN, others | {project.root: seen})
