"""`status`: what uptake is doing, and what waits for the person."""

from __future__ import annotations

import sqlite3

import click

from uptake.cli.framework import Data, Run, command
from uptake.cli.questions import question_data
from uptake.conversation import inbox
from uptake.conversation.inbox import wake_if_needed
from uptake.core.errors import UptakeError
from uptake.core.options import BUILTIN
from uptake.core.plain_text import count
from uptake.core.provider import current_provider
from uptake.core.repo import find_repo
from uptake.core.times import DAY, HOUR, roughly, timestamp
from uptake.project import Project
from uptake.questions.budget import next_question_at
from uptake.questions.labels import place
from uptake.review.scheduling import refresh
from uptake.store import (
    anchor_checks,
    calls,
    cards,
    change_log,
    database,
    jobs,
    lesson_queries,
    questions,
    signals,
    state,
)

_LISTED = 5
_COUNTED = 100
_NEEDS_DOCTOR = "needs `uptake doctor`"


@command("status")
@click.option("--line", is_flag=True, help="One short line, for a status bar.")
def status_command(run: Run, line: bool) -> Data:
    """Show open questions, budgets and background work."""
    if line and not run.as_json:
        run.logged = False  # a status bar asks every few seconds
        # It shows in every folder, also in those that are no project.
        if find_repo("."):
            run.say(_status_bar(run.project, run.now))
            run.warnings.clear()
        return {}
    project = run.project
    wake_if_needed(project.repo, project.store, current_provider(), run.now)
    data = _status(project, run.now)
    _describe(run, data)
    return data | {"line": _line(data)}


def _status(project: Project, now: float) -> Data:
    from uptake.models.call import last_trouble

    store, settings = project.store, project.settings
    refresh(store, now)
    # The inbox is read first: its events move into the store, and must not slip between the two counts.
    pending = len(inbox.waiting(project.repo)) + jobs.pending(store)
    pauses, next_at = state.pauses(store, now), next_question_at(store, settings, now)
    set_up, statuses = state.get(store, state.SET_UP), lesson_queries.by_status(store)
    return {
        "project": project.name,
        "set_up": bool(set_up),
        "agents": set_up["agents"] if set_up else [],
        "backend": project.backend,
        "observe_only": settings["questions.observe_only"],
        "paused": "" in pauses,
        "pauses": [
            {"session": who or None, "until": until and timestamp(until)} for who, until in pauses.items()
        ],
        "questions": {
            "open": [question_data(question) for question in questions.unanswered(store, _COUNTED)],
            "waiting": len(questions.never_shown(store, _COUNTED)),
            "due": cards.count_due(store, now),
            "next_in_seconds": None if next_at == float("inf") else round(next_at - now),
        },
        "changes": change_log.change_counts(store)
        | {
            "recent": [
                change | {"at": timestamp(change["at"])} for change in change_log.recent_changes(store, 20)
            ]
        },
        "lessons": {
            "active": statuses.get("active", 0),
            "stale": len(anchor_checks.stale(store, project.root)),
        },
        "wrap_up": {
            "signals": sum(session["count"] for session in signals.waiting(store)),
            "proposals": statuses.get("proposed", 0),
        },
        "model": {
            "calls_last_hour": calls.used_since(store, now - HOUR),
            "calls_last_day": calls.used_since(store, now - DAY),
            "trouble": next(iter(settings.problems), None) or last_trouble(project),
        },
        "jobs": {"pending": pending, "waiting": jobs.waiting_causes(store, current_provider())},
    }


def _status_bar(project: Project, now: float) -> str:
    """A status bar drops the output of a command that fails."""
    try:
        return _line(_status(project, now)) if project.has_store else "uptake: not set up"
    except (sqlite3.Error, UptakeError) as error:
        project.close()
        return "uptake: busy" if database.is_busy(error) else f"uptake: {_NEEDS_DOCTOR}"


def _line(data: Data) -> str:
    opened, waiting = len(data["questions"]["open"]), data["questions"]["waiting"]
    parts = {
        "not set up": not data["set_up"],
        "paused": data["paused"],
        f"{opened} open": opened,
        f"{waiting} waiting": waiting,
        "review due": data["questions"]["due"],
        f"{data['wrap_up']['proposals']} proposed": data["wrap_up"]["proposals"],
        _NEEDS_DOCTOR: data["model"]["trouble"],
    }
    return f"uptake: {' · '.join(text for text, shown in parts.items() if shown) or 'on'}"


def _describe(run: Run, data: Data) -> None:
    settings, asked, model = run.project.settings, data["questions"], data["model"]
    run.say(f"uptake in {data['project']}", bold=True)
    rows: list[tuple[object, ...]] = [("Questions", _when_asked(run, data))]
    if data["backend"] == BUILTIN:
        rows.append(("Model", "none: built-in rules, and you grade yourself"))
    else:
        hour = f"{model['calls_last_hour']} of {settings['model.calls_per_hour']} calls this hour"
        day = f"{model['calls_last_day']} of {settings['model.calls_per_day']} today"
        rows.append(("Model", f"{data['backend']}: {hour}, {day}"))
    if model["trouble"]:
        rows.append(("Trouble", model["trouble"]))
    uncertain = data["changes"]["uncertain"]
    doubtful = f", and {uncertain:,} more that may be its work" if uncertain else ""
    rows.append(("Changes", f"{count(data['changes']['agent'], 'symbol')} written by the agent{doubtful}"))
    stale = f"; {data['lessons']['stale']} stale: `uptake recall --status stale`" * bool(
        data["lessons"]["stale"]
    )
    rows.append(("Lessons", f"{data['lessons']['active']:,} active{stale}"))
    if due := [count(n, name.removesuffix("s")) for name, n in data["wrap_up"].items() if n]:
        rows.append(("Wrap-up", f"{' and '.join(due)} waiting: `uptake wrap-up`"))
    if data["jobs"]["pending"]:
        causes = "".join(
            f"; {n} held by {cause.replace('_', ' ')}" for cause, n in data["jobs"]["waiting"].items()
        )
        rows.append(("Background", count(data["jobs"]["pending"], "job") + causes))
    if asked["due"]:
        rows.append(("Review", f"{count(asked['due'], 'card')} due: `uptake review`"))
    if asked["waiting"]:
        rows.append(
            ("Waiting", f"{count(asked['waiting'], 'question')}, for the end of a turn or `uptake quiz`")
        )
    run.table(rows)
    if asked["open"]:
        run.say('\nOpen (uptake answer ID "…"):', bold=True)
        for question in questions.unanswered(run.project.store, _LISTED):
            run.say(f"  {question.handle} · {place(question)}", fg="cyan")
            run.paragraph(question.text, indent="    ")


def _when_asked(run: Run, data: Data) -> str:
    wait, pauses = data["questions"]["next_in_seconds"], state.pauses(run.project.store, run.now)
    if not data["set_up"]:
        return "only by `uptake quiz`; `uptake init` brings them into your agent's conversation"
    if "" in pauses:
        return (
            f"paused for {roughly(until - run.now)}"
            if (until := pauses[""])
            else "paused until `uptake resume`"
        )
    if data["observe_only"] or wait is None:
        return (
            f"only by `uptake quiz` ({'observe only' if data['observe_only'] else 'questions.per_hour is 0'})"
        )
    paused = f"; paused in {count(len(pauses), 'session')}" * bool(pauses)
    return (
        f"the next in {roughly(wait)} at the earliest"
        if wait
        else "the next after a change worth asking about"
    ) + paused
