"""Keep the lessons few and consistent: merge repeats, report conflicts, and archive what goes unused."""

from __future__ import annotations

from uptake.core.ids import fingerprint
from uptake.core.plain_text import clip, count, first_few, one_line
from uptake.project import Project
from uptake.store import lessons, sessions, state

_TOLD = "curation_told"  # fingerprints of the findings that the person has heard of
_REMEMBERED = 500  # of each kind
_NAMED, _GIST = 5, 60  # archived lessons in a notice, and characters of each


def curate_if_due(project: Project, now: float) -> None:
    """Curate every few sessions, and tell the person if that did something or is sure of something new."""
    from uptake.lessons.curation.run import LAST_RUN, curate

    store, settings = project.store, project.settings
    session = sessions.latest_number(store)
    due = session - state.get(store, LAST_RUN, 0) >= settings["curation.every_sessions"]
    if not due or not settings["curation.auto"] or settings.problems:
        return
    dry_run = settings["curation.dry_run"]
    state.put(store, LAST_RUN, session)
    report = curate(project, now, dry_run, background=True)
    report.conflicts = [pair for pair in report.conflicts if pair.is_sure]
    report.suggested = [pair for pair in report.suggested if pair.is_sure]
    findings = [
        f"{pair.verdict} {pair.first.text_mark} {pair.second.text_mark}"
        for listed in (report.merged, report.suggested, report.conflicts)
        for pair in listed[:_REMEMBERED]
    ] + [
        f"{item.handle} {item.reason}" for item in report.archived[:_REMEMBERED] + report.stale[:_REMEMBERED]
    ]
    marks = {fingerprint(finding.encode()) for finding in findings}
    acted = not dry_run and (report.merged or report.archived)
    if not acted and marks.issubset(state.get(store, _TOLD, [])):
        return
    merged, archived = ("would merge", "would archive") if dry_run else ("merged", "archived")
    parts = [
        f"{verb} {count(len(listed), noun)}"
        for verb, noun, listed in (
            (merged, "repeated lesson", report.merged),
            (archived, "unused lesson", report.archived),
            ("found", "conflict", report.conflicts),
            ("found", "duplicate", report.suggested),
            ("found", "stale lesson", report.stale),
        )
        if listed
    ]
    lists = {"merged": ("the merged", report.merged), "archived": ("the archive", report.archived)}
    hints = [
        f"`uptake recall --status {status}` lists {what}."
        for status, (what, listed) in lists.items()
        if acted and listed
    ]
    if acted and report.archived:
        first = lessons.numbered(store, (item.n for item in report.archived[: _NAMED + 1]))
        named = [f"{each.handle} “{clip(one_line(each.title or each.content), _GIST)}”" for each in first]
        hints.insert(0, f"Archived: {first_few(named, _NAMED)}. `uptake restore ID` brings one back.")
    if dry_run or report.conflicts or report.suggested or report.stale:
        hints.append(f"See `uptake curate{' --dry-run' if dry_run else ''}`.")
    with store.writing():
        state.put(store, _TOLD, sorted(marks))
        state.tell(store, None, " ".join([f"uptake {', '.join(parts)}.", *hints]), now)
