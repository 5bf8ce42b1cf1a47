"""`pause`, `resume`, `redact` and `delete-data`."""

from __future__ import annotations

import sys

import click

from uptake.cli.framework import Data, Run, command
from uptake.core.errors import UptakeError
from uptake.core.plain_text import storable
from uptake.core.spawn_worker import wake
from uptake.core.times import parse_duration, roughly, timestamp
from uptake.store import jobs, sessions, state

MAX_REDACTED_BYTES = 100_000_000


def _one_scope(run: Run, project: bool, session: str | None) -> str | None:
    if session is not None and not session.strip():  # as from a variable that was not set
        raise click.UsageError("--session needs a session's id.")
    if project and session:
        raise click.UsageError("Give --project or --session, not both.")
    return sessions.names_of(run.project.store, session)[0] if session else None


@command("pause")
@click.option("--project", is_flag=True, help="Every session of this project. This is the default.")
@click.option("--session", metavar="ID", help="One session only, by number or id.")
@click.option("--for", "duration", metavar="TIME", help="Resume by itself after, say, 30m, 2h or 1d.")
def pause_command(run: Run, project: bool, session: str | None, duration: str | None) -> Data:
    """Stop questions, lessons and model calls. Changes are still recorded."""
    session = _one_scope(run, project, session)
    seconds = None if duration is None else parse_duration(duration)
    until = seconds and run.now + seconds
    state.pause(run.project.store, session, until, run.now)
    if session and not sessions.find(run.project.store, session):
        run.project.warn(f"No session {session!r} has been seen here. In one, type /uptake:pause session.")
    ending = f"for {roughly(seconds)}" if seconds else "until `uptake resume`"
    run.say(f"uptake is paused in {f'session {session}' if session else 'this project'} {ending}.")
    return {
        "scope": "session" if session else "project",
        "session": session,
        "until": until and timestamp(until),
    }


@command("resume")
@click.option("--project", is_flag=True, help="Lift only the project's pause.")
@click.option("--session", metavar="ID", help="Lift only this session's pause.")
def resume_command(run: Run, project: bool, session: str | None) -> Data:
    """Lift every pause."""
    session, store = _one_scope(run, project, session), run.project.store
    lifted = state.resume(store, [session or ""] if project or session else None, run.now)
    if jobs.pending(store):
        jobs.hurry(store, run.now)
        wake(run.project.repo)
    run.say("uptake has resumed." if lifted else "uptake was not paused.")
    if "" in state.pauses(store, run.now):
        run.say("The whole project is still paused; `uptake resume` lifts that too.")
    return {"resumed": [who or "project" for who in lifted]}


@command("redact")
def redact_command(run: Run) -> Data:
    """Copy stdin to stdout without its secrets, as uptake does before it stores or sends any text."""
    from uptake.core.redaction import redact_counted

    if sys.stdin.isatty():
        raise click.UsageError("Pipe some text in, for example: git diff | uptake redact")
    given = sys.stdin.buffer.read(MAX_REDACTED_BYTES + 1)
    if len(given) > MAX_REDACTED_BYTES:
        raise UptakeError("too_large", f"The input is over {MAX_REDACTED_BYTES:,} bytes.", "Split it.")
    if b"\0" in given:  # its secrets would pass unseen
        raise UptakeError("not_text", "The input is binary or UTF-16.", "Convert it to UTF-8 first.")
    text, counts = redact_counted(given.decode(errors="surrogateescape"))
    if run.as_json or sys.stdout.isatty():
        run.say(text, end="")
    else:
        click.echo(text.encode(errors="surrogateescape"), nl=False)
    return {"text": storable(text), "redactions": sum(counts.values()), "kinds": dict(counts)}


@command("delete-data")
@click.option("--logs-only", is_flag=True, help="Delete only the logs behind `metrics`.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def delete_data_command(run: Run, logs_only: bool, yes: bool) -> Data:
    """Delete this project's record, backups and logs. Settings and hooks stay."""
    from uptake.install import erase

    project, run.logged = run.project, False
    if not yes and not logs_only:
        if not run.interactive:
            raise UptakeError(
                "needs_confirmation", "This deletes your whole record for good.", "Add --yes to go on."
            )
        if not click.confirm(f"Delete everything that uptake has recorded in {project.name}, for good?"):
            run.say("Nothing was deleted.")
            return {"deleted": []}
    deleted = erase.delete_logs(project) if logs_only else erase.delete_record(project)
    what = "logs" if logs_only else "record, backups and logs"
    run.say(f"Deleted the {what} in {project.home}." if deleted else "There was nothing to delete.")
    if not logs_only and not project.has_store and project.home.is_dir():
        run.say("uptake is not set up here, so you can remove that folder too, with your settings.")
    return {"deleted": deleted}
