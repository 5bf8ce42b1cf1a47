"""`status`: what uptake is doing, and what waits for the person."""

from __future__ import annotations

import click

from uptake.actions.background import background_work
from uptake.actions.status import Status, status, status_line
from uptake.cli.concerns import concern_data, say_concerns
from uptake.cli.framework import Data, Run, command
from uptake.cli.questions import question_data
from uptake.core.options import BUILTIN
from uptake.core.plain_text import clip, count, one_line
from uptake.core.repo import find_repo
from uptake.core.times import roughly, timestamp
from uptake.questions.labels import place

_LISTED = 5


@command("status")
@click.option("--line", is_flag=True, help="One short line, for a status bar.")
@click.option("--all", "everywhere", is_flag=True, help="Count what waits in each of your projects.")
def status_command(run: Run, line: bool, everywhere: bool) -> Data:
    """Show what waits in this project, and when the next question may come."""
    if everywhere:
        from uptake.cli.projects import look, projects_data, say_all

        if line:
            raise click.UsageError("Give only one of --line and --all.")
        entries = look(run)
        say_all(run, entries)
        return projects_data(run, entries)
    if line and not run.as_json:
        run.logged = False  # a status bar asks every few seconds
        # It shows in every folder, also in those that are no project.
        if find_repo("."):
            run.say(status_line(run.project, run.now))
            run.warnings.clear()
        return {}
    project, found = run.project, status(run.project, run.now)
    _describe(run, found)
    pauses = found.pauses.items()
    recent = [change | {"at": timestamp(change["at"])} for change in found.recent_changes]
    return {
        "project": project.name,
        "set_up": found.agents is not None,
        "agents": found.agents or [],
        "backend": project.backend,
        "observe_only": project.settings["questions.observe_only"],
        "paused": "" in found.pauses,
        "pauses": [{"session": who or None, "until": until and timestamp(until)} for who, until in pauses],
        "questions": {
            "open": list(map(question_data, found.open)),
            "waiting": found.waiting,
            "due": found.due,
            "next_in_seconds": found.next_in_seconds,
        },
        "concerns": list(map(concern_data, found.concerns)),
        "changes": found.changes | {"recent": recent},
        "lessons": {"active": found.active_lessons, "stale": found.stale_lessons},
        "wrap_up": {"signals": found.signals, "proposals": found.proposals},
        "others_notes": found.notes,
        "model": {name: getattr(found, name) for name in ("calls_last_hour", "calls_last_day", "trouble")},
        "jobs": {"pending": found.pending_jobs, "waiting": found.held_jobs},
        "line": found.line,
    }


def _describe(run: Run, found: Status) -> None:
    project = run.project
    run.say(f"uptake in {project.name}", bold=True)
    rows = [("Questions", _when_asked(run, found))]
    if project.backend == BUILTIN:
        rows.append(("Model", "none: built-in rules, and you grade yourself"))
    else:
        hour = f"{found.calls_last_hour} of {project.settings['model.calls_per_hour']} calls this hour"
        day = f"{found.calls_last_day} of {project.settings['model.calls_per_day']} today"
        rows.append(("Model", f"{project.backend}: {hour}, {day}"))
    if found.trouble:
        rows.append(("Trouble", found.trouble))
    uncertain = found.changes["uncertain"]
    doubtful = f", and {uncertain:,} more that may be its work" if uncertain else ""
    rows.append(("Changes", f"{count(found.changes['agent'], 'symbol')} written by the agent{doubtful}"))
    stale = f"; {found.stale_lessons} stale: `uptake recall --status stale`" if found.stale_lessons else ""
    rows.append(("Lessons", f"{found.active_lessons:,} active{stale}"))
    if due := [count(n, name) for n, name in ((found.signals, "note"), (found.proposals, "proposal")) if n]:
        rows.append(("Wrap-up", f"{' and '.join(due)} waiting: `uptake wrap-up`"))
    for note in found.notes[:_LISTED]:
        rows.append(("", f"{note['id']} by {note['author']}: {clip(one_line(note['content']), 100)}"))
    if found.pending_jobs:
        rows.append(("Background", background_work(found.pending_jobs, found.held_jobs)))
    if found.due:
        rows.append(("Review", f"{count(found.due, 'question')} due: `uptake review`"))
    if found.waiting:
        rows.append(
            ("Waiting", f"{count(found.waiting, 'question')}, for the end of a turn or `uptake quiz`")
        )
    run.table(rows)
    if found.open:
        run.say('\nOpen (uptake answer ID "…"):', bold=True)
    for question in found.open[:_LISTED]:
        run.say(f"  {question.handle} · {place(question)}", fg="cyan")
        run.paragraph(question.text, indent="    ")
    say_concerns(run, found.concerns)


def _when_asked(run: Run, found: Status) -> str:
    if found.agents is None:
        return "only by `uptake quiz`; `uptake init` brings them into your agent's conversation"
    if "" in found.pauses:
        until = found.pauses[""]
        return f"paused for {roughly(until - run.now)}" if until else "paused until `uptake resume`"
    if run.project.settings["questions.observe_only"]:
        return "only by `uptake quiz` (observe only)"
    if (wait := found.next_in_seconds) is None:
        return "only by `uptake quiz` (questions.per_hour is 0)"
    when = f"in {roughly(wait)} at the earliest" if wait else "after a change worth asking about"
    paused = f"; paused in {count(len(found.pauses), 'session')}" if found.pauses else ""
    return f"the next {when}{paused}"
