"""`pause`, `resume`, `redact` and `delete-data`."""

from __future__ import annotations

import sys

import click

from uptake.actions import control
from uptake.actions.control import MAX_REDACTED_BYTES
from uptake.cli import prompts
from uptake.cli.framework import Data, Run, command
from uptake.core.errors import UptakeError
from uptake.core.plain_text import storable
from uptake.core.times import parse_duration, roughly, timestamp


def _check_scope(project: bool, session: str | None) -> None:
    if session is not None and not session.strip():  # as from a variable that was not set
        raise click.UsageError("--session needs a session's id.")
    if project and session:
        raise click.UsageError("Give --project or --session, not both.")


@command("pause")
@click.option("--project", is_flag=True, help="Every session of this project. This is the default.")
@click.option("--session", metavar="ID", help="One session only, by number or id.")
@click.option("--for", "duration", metavar="TIME", help="Resume by itself after, say, 30m, 2h or 1d.")
def pause_command(run: Run, project: bool, session: str | None, duration: str | None) -> Data:
    """Stop questions, lessons and model calls. Changes are still recorded."""
    _check_scope(project, session)
    seconds = None if duration is None else parse_duration(duration)
    done = control.pause(run.project, session, seconds, run.now)
    ending = f"for {roughly(seconds)}" if seconds else "until `uptake resume`"
    run.say(f"uptake is paused in {f'session {done.session}' if session else 'this project'} {ending}.")
    until = done.until and timestamp(done.until)
    return {"scope": "session" if session else "project", "session": done.session, "until": until}


@command("resume")
@click.option("--project", is_flag=True, help="Lift only the project's pause.")
@click.option("--session", metavar="ID", help="Lift only this session's pause.")
def resume_command(run: Run, project: bool, session: str | None) -> Data:
    """Lift every pause."""
    _check_scope(project, session)
    done = control.resume(run.project, "" if project else session, run.now)
    run.say("uptake has resumed." if done.lifted else "uptake was not paused.")
    if done.project_still_paused:
        run.say("The whole project is still paused; `uptake resume` lifts that too.")
    return {"resumed": [who or "project" for who in done.lifted]}


@command("redact")
def redact_command(run: Run) -> Data:
    """Copy stdin to stdout without its secrets, as uptake does before it keeps or sends any text."""
    if sys.stdin.isatty():
        raise click.UsageError("Pipe some text in, for example: git diff | uptake redact")
    done = control.redact(sys.stdin.buffer.read(MAX_REDACTED_BYTES + 1))
    if run.as_json or sys.stdout.isatty():
        run.verbatim(done.text, end="")
    else:
        click.echo(done.text.encode(errors="surrogateescape"), nl=False)
    return {"text": storable(done.text), "redactions": sum(done.kinds.values()), "kinds": done.kinds}


@command("delete-data")
@click.option("--logs-only", is_flag=True, help="Delete only the logs behind `metrics`.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def delete_data_command(run: Run, logs_only: bool, yes: bool) -> Data:
    """Delete this project's record, with its copies and logs. Settings and hooks stay."""
    project, run.logged = run.project, False
    if not yes and not logs_only:
        if not run.interactive:
            raise UptakeError(
                "needs_confirmation", "This deletes your whole record for good.", "Add --yes to go on."
            )
        if not prompts.confirm(f"Delete everything that uptake has recorded in {project.name}, for good?"):
            run.say("Nothing was deleted.")
            return {"deleted": []}
    deleted = control.delete_logs(project) if logs_only else control.delete_record(project, run.now)
    what = "logs" if logs_only else "record, backups and logs"
    copy = ", and the durable copy" if "durable copy" in deleted else ""
    run.say(f"Deleted the {what} in {project.home}{copy}." if deleted else "There was nothing to delete.")
    if not logs_only and not project.has_store and project.home.is_dir():
        run.say("uptake is not set up here, so you can remove that folder too, with your settings.")
    return {"deleted": deleted}
