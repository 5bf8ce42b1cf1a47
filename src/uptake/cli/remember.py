"""`remember`, `edit`, `confirm`, `forget`, `restore` and `close`."""

from __future__ import annotations

from typing import Any

import click

from uptake.actions import lessons
from uptake.actions.gates import check_plan
from uptake.actions.recall import CATEGORIES, SCOPES
from uptake.cli import prompts
from uptake.cli.framework import Data, F, Run, command, text_from
from uptake.cli.lessons import say_written, show_lesson
from uptake.cli.safety import plan_option
from uptake.core.times import timestamp
from uptake.lessons import drafts, edit

_REMEMBERED = {"added": "Remembered", "revised": "Revised", "unchanged": "Already known as"}
_PROPOSED = {
    "proposed": "Proposed {0}, for `uptake wrap-up` or `uptake approve {0}`.",
    "known": "Already known as {0}.",
    "declined": "Already turned down as {0}.",
}

Words = tuple[str, ...]


def _lesson_options(function: F) -> F:
    scopes = click.Choice(SCOPES, case_sensitive=False)
    for option in reversed((
        click.option("--content", help="The lesson, instead of TEXT."),
        click.option("--title", help="A short heading."),
        click.option("--category", help=f"One of {', '.join(CATEGORIES)}."),
        click.option("--tags", "--tag", "tags", multiple=True, metavar="A,B",
                     help="Tags. `pinned` gives it to every session."),
        click.option("--type", "types", multiple=True, help="One more tag."),
        click.option("--context", help="Where or when it applies."),
        click.option("--topic", help="A short name. A later lesson on the same topic revises this one."),
        click.option("--scope", type=scopes, help="A personal lesson holds in all your projects."),
        click.option("--file", "files", multiple=True, metavar="PATH[::SYMBOL]",
                     help="The file, folder or code that it is about."),
    )):  # fmt: skip
        function = option(function)
    return function


def _content(text: Words, content: str | None) -> str | None:
    if text and content is not None:
        raise click.UsageError("Give the lesson once: as TEXT or with --content.")
    words = text if content is None else (content,)
    return text_from(words, drafts.LIMITS["content"]) if words else None


def _report(run: Run, saved: lessons.Saved, heading: str | None = None) -> Data:
    if heading:
        run.say(heading, end=" ")
        show_lesson(run, saved.view)
    return {"lesson": saved.view.public(), "written": say_written(run, saved.written)}


@command("remember", free_text=True)
@click.argument("text", nargs=-1)
@_lesson_options
@click.option(
    "--session", metavar="ID", help="Its session, by number or id. Default: the one that is running."
)
@plan_option
@click.option("--question", metavar="ID", help="Keep the expected answer to a question of yours.")
@click.option("--propose", is_flag=True, help="For an agent: it is no lesson until you approve it.")
def remember_command(
    run: Run,
    propose: bool,
    text: Words,
    content: str | None,
    tags: Words,
    types: Words,
    scope: str | None,
    plan_approved: bool,
    **fields: Any,
) -> Data:
    """Keep a lesson for the agent. A TEXT of "-" is read from stdin.

    \b
    uptake remember "Use pnpm here; npm corrupts the lock file." --tags build
    uptake remember "Never edit an applied migration." --file migrations/
    uptake remember "Callers rely on the sort order." --file src/feed.py::Feed.items
    """
    check_plan(run.project.settings, plan_approved)
    fields |= {"tags": [*tags, *types], "scope": scope or "project"}
    draft = lessons.draft_of(run.project, run.now, _content(text, content), **fields)
    if not propose:
        saved = lessons.remember(run.project, draft, run.now)
        data = _report(run, saved, _REMEMBERED[saved.outcome])
        if run.interactive and draft.scope != "personal" and not run.project.is_set_up:
            run.say("Your agent gets it once you run `uptake init`.", dim=True)
        return data | {"outcome": saved.outcome}
    if draft.topic or draft.scope == "personal":
        raise click.UsageError("--propose goes with neither --topic nor --scope personal.")
    saved = lessons.propose(run.project, draft, run.now)
    run.say(_PROPOSED[saved.outcome].format(saved.view.lesson.handle))
    return _report(run, saved) | {"outcome": saved.outcome}


@command("edit", free_text=True)
@click.argument("id")
@click.argument("text", nargs=-1)
@_lesson_options
def edit_command(
    run: Run, id: str, text: Words, content: str | None, tags: Words, types: Words, **fields: Any
) -> Data:
    """Revise a lesson, keeping its history. With no TEXT or option, it opens in your editor.

    \b
    uptake edit l-7f3a "The limit is 300 s now."
    uptake edit l-7f3a --tags api,limits --file ""   replaces its tags, and unlinks its code
    """
    lesson = edit.require(run.project, id)
    fields |= {"content": _content(text, content), "tags": tags or None, "more_tags": types}
    if all(value in (None, ()) for value in fields.values()):
        if not run.interactive:
            raise click.UsageError("Give the new text, or an option to change.")
        fields["content"] = prompts.edit(lesson.content + "\n", extension=".md") or lesson.content
    saved = lessons.revise(run.project, lesson.id, run.now, **fields)
    if saved.moved_from:
        return _report(run, saved, f"Moved {saved.moved_from}; it is now")
    return _report(run, saved, "Unchanged:" if saved.outcome == "unchanged" else "Revised")


@command("confirm")
@click.argument("id")
def confirm_command(run: Run, id: str) -> Data:
    """Say that a lesson is true as it stands: of today's code, and over any other version."""
    return _report(run, lessons.confirm(run.project, id, run.now), "Confirmed")


@command("forget")
@click.argument("id")
@click.option(
    "--purge", is_flag=True, help="Erase it for good, with its history, from the index and the backups too."
)
def forget_command(run: Run, id: str, purge: bool) -> Data:
    """Archive a lesson, so that the agent is no longer given it."""
    if purge:
        purged = lessons.purge(run.project, id, run.now)
        say_written(run, purged.written)
        run.say(f"Erased {', '.join(purged.handles)} for good.")
        if purged.written:
            run.say("Any commit that has its text keeps it.")
        return {"id": purged.handles[0], "purged": purged.handles, "written": purged.written}
    saved = lessons.forget(run.project, id, run.now)
    handle = saved.view.lesson.handle
    run.say(f"Archived {handle}. `uptake restore {handle}` brings it back.")
    return {"id": handle, "purged": []} | _report(run, saved)


@command("restore")
@click.argument("id")
def restore_command(run: Run, id: str) -> Data:
    """Bring back an archived lesson, or undo its merge."""
    return _report(run, lessons.restore(run.project, id, run.now), "Restored")


@command("close")
@click.option("--summary", required=True, help="What this session did.")
@click.option("--learned", help="What it taught. This is kept as a lesson too.")
@click.option("--next", "next_", help="What comes next.")
@click.option("--session", metavar="ID", help="Default: the one that is running.")
@plan_option
def close_command(
    run: Run, summary: str, learned: str | None, next_: str | None, session: str | None, plan_approved: bool
) -> Data:
    """Leave a note from which the next session starts."""
    check_plan(run.project.settings, plan_approved)
    closed = lessons.close(run.project, summary, learned, next_, session, run.now)
    run.say("Noted. The next session starts from it.")
    note = {name: getattr(closed.note, name) for name in ("session", "summary", "learned", "next")}
    note |= {"session_number": closed.session_number, "at": timestamp(closed.note.at)}
    lesson = _report(run, closed.learned, "Remembered") if closed.learned else {"lesson": None}
    return {"closing": note} | lesson
