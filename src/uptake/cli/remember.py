"""`remember`, `edit`, `confirm`, `forget`, `restore` and `close`."""

from __future__ import annotations

import click

from uptake.cli.following import erasing, follow
from uptake.cli.framework import Data, F, Run, command, text_from
from uptake.cli.lessons import lesson_data, show_lesson
from uptake.cli.safety import check_plan, plan_option
from uptake.core.anchor import Anchor
from uptake.core.errors import UptakeError
from uptake.core.times import timestamp
from uptake.lessons import drafts, edit
from uptake.lessons.edit import SaveOutcome
from uptake.lessons.lookup import standings_of
from uptake.lessons.owning_session import session_for
from uptake.store import questions, sessions
from uptake.store.lessons import CATEGORIES, PERSONAL, PROJECT, Lesson, LessonStatus
from uptake.store.questions import PERSON

Words = tuple[str, ...]


def _lesson_options(function: F) -> F:
    scopes = click.Choice([PROJECT, PERSONAL], case_sensitive=False)
    for option in reversed((
        click.option("--content", help="The lesson, instead of TEXT."),
        click.option("--title", help="A short heading."),
        click.option("--category", help=f"One of {', '.join(CATEGORIES)}."),
        click.option("--tags", "--tag", "tags", multiple=True, metavar="A,B",
                     help="Tags. `pinned` puts it in every briefing."),
        click.option("--type", "types", multiple=True, help="One more tag."),
        click.option("--context", help="Where or when it applies."),
        click.option("--topic", help="A key. A later lesson on the same topic revises this one."),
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


def _anchors(run: Run, files: Words) -> list[Anchor]:
    if not any(files):
        return []
    from uptake.lessons.anchoring import anchor_to

    return edit.joined([], [anchor_to(run.project, file) for file in files if file])


def _done(run: Run, lesson: Lesson, heading: str, restored: bool = False) -> Data:
    standing = standings_of(run.project, [lesson], run.now).get(lesson.id)
    edit.prepare_later(run.project, run.now)
    run.say(heading, end=" ")
    show_lesson(run, lesson, standing)
    return {"lesson": lesson_data(run, lesson, standing), "written": follow(run, lesson, restored=restored)}


@command("remember", free_text=True)
@click.argument("text", nargs=-1)
@_lesson_options
@click.option(
    "--session", metavar="ID", help="Its session, by number or id. Default: the one that is running."
)
@plan_option
@click.option("--question", metavar="ID", help="Keep the key of a question that you have answered.")
@click.option("--propose", is_flag=True, help="For an agent: it is no lesson until you approve it.")
def remember_command(
    run: Run,
    propose: bool,
    question: str | None,
    text: Words,
    content: str | None,
    tags: Words,
    types: Words,
    files: Words,
    scope: str | None,
    session: str | None,
    plan_approved: bool,
    **fields: str,
) -> Data:
    """Keep a lesson for the agent. A TEXT of "-" is read from stdin.

    \b
    uptake remember "Use pnpm here; npm corrupts the lock file." --tags build
    uptake remember "Never edit an applied migration." --file migrations/
    uptake remember "Callers rely on the sort order." --file src/feed.py::Feed.items
    """
    check_plan(run.project.settings, plan_approved)
    anchors = _anchors(run, files)
    if question:
        from uptake.review.lesson_cards import draft_from

        known = draft_from(run.project, questions.require(run.project.store, question))
        text, anchors = text or (known.content,) * (content is None), anchors or known.anchors
        fields["context"] = fields["context"] or known.context or ""
    draft = drafts.LessonDraft(
        _content(text, content) or "",
        tags=[*tags, *types],
        anchors=anchors,
        scope=scope or PROJECT,
        session=session_for(run.project, session, run.now),
        **fields,
    )
    if propose:
        return _propose(run, draft)
    lesson, outcome = edit.remember(run.project, draft, run.now)
    heading = {
        SaveOutcome.ADDED: "Remembered",
        SaveOutcome.REVISED: "Revised",
        SaveOutcome.UNCHANGED: "Already known as",
    }
    return _done(run, lesson, heading[outcome]) | {"outcome": outcome}


def _propose(run: Run, draft: drafts.LessonDraft) -> Data:
    from uptake.wrapup import agent_proposals

    if draft.topic or draft.scope == PERSONAL:
        raise click.UsageError("--propose goes with neither --topic nor --scope personal.")
    lesson, outcome = agent_proposals.propose(run.project, draft, run.now)
    said = {
        agent_proposals.KNOWN: "Already known as {}.",
        agent_proposals.DECLINED: "Already turned down as {}.",
    }
    run.say(
        said.get(outcome, "Proposed {0}, for `uptake wrap-up` or `uptake approve {0}`.").format(lesson.handle)
    )
    return {"lesson": lesson_data(run, lesson), "written": [], "outcome": outcome}


@command("edit", free_text=True)
@click.argument("id")
@click.argument("text", nargs=-1)
@_lesson_options
def edit_command(
    run: Run,
    id: str,
    text: Words,
    content: str | None,
    tags: Words,
    types: Words,
    files: Words,
    scope: str | None,
    category: str | None,
    **fields: str | None,
) -> Data:
    """Revise a lesson, keeping its history. With no TEXT or option, it opens in your editor.

    \b
    uptake edit l-7f3a "The limit is 300 s now."
    uptake edit l-7f3a --tags api,limits --file ""   replaces its tags, and drops its anchors
    """
    project = run.project
    lesson = edit.require(project, id)
    content = _content(text, content)
    changes: Data = {name: drafts.checked(name, value) for name, value in fields.items() if value is not None}
    if content is None and not (changes or tags or types or files or scope or category):
        if not run.interactive:
            raise click.UsageError("Give the new text, or an option to change.")
        content = click.edit(lesson.content + "\n", extension=".md") or lesson.content
    if "topic" in changes:
        changes["topic"] = drafts.topic_of(changes["topic"])
    if content is not None:
        changes["content"] = drafts.required("content", content)
    if category:
        changes |= {"category": drafts.category_named(category), "categorised_by": PERSON}
    if tags or types:
        changes["tags"] = drafts.tags_of([*(tags or lesson.tags), *types])
    if files:
        changes["anchors"] = _anchors(run, files)
    if scope and scope != lesson.scope:
        with erasing(run, lesson) as written:
            moved = edit.move(project, lesson, scope, run.now, **changes)
        return _done(run, moved, f"Moved {lesson.handle}; it is now") | {"written": written}
    revised = edit.revise(project, lesson, "edited", run.now, **changes)
    return _done(run, revised, "Unchanged:" if revised.head == lesson.head else "Revised")


@command("confirm")
@click.argument("id")
def confirm_command(run: Run, id: str) -> Data:
    """Say that a lesson is true as it stands: of today's code, and over any rival text."""
    from uptake.lessons.anchoring import reanchor

    lesson = edit.require(run.project, id)
    anchors = reanchor(run.project, lesson, strict=True)
    return _done(
        run,
        edit.revise(run.project, lesson, "confirmed", run.now, anchors=anchors, content=lesson.content),
        "Confirmed",
    )


@command("forget")
@click.argument("id")
@click.option(
    "--purge", is_flag=True, help="Erase it for good, with its history, from the index and the backups too."
)
def forget_command(run: Run, id: str, purge: bool) -> Data:
    """Archive a lesson, so that the agent is no longer given it."""
    lesson = edit.require(run.project, id)
    if purge:
        with erasing(run, lesson) as written:
            erased = [each.handle for each in edit.purge(run.project, lesson, run.now)]
        run.say(f"Erased {', '.join(erased)} for good.")
        if written:
            run.say("Any commit that has its text keeps it.")
        if lesson.merged_into and (keeper := edit.find(run.project, lesson.merged_into)):
            run.project.warn(f"{keeper.handle} says the same and took its tags. Purge that one too.")
        return {"id": lesson.handle, "purged": erased, "written": written}
    lesson = edit.forget(run.project, lesson, run.now)
    run.say(f"Archived {lesson.handle}. `uptake restore {lesson.handle}` brings it back.")
    return {
        "id": lesson.handle,
        "purged": [],
        "lesson": lesson_data(run, lesson),
        "written": follow(run, lesson),
    }


@command("restore")
@click.argument("id")
def restore_command(run: Run, id: str) -> Data:
    """Bring back an archived lesson, or undo its merge."""
    from uptake.lessons.curation.merge import restore

    lesson = edit.require(run.project, id)
    if lesson.status == LessonStatus.ACTIVE:
        raise UptakeError(
            "active", f"{lesson.handle} is active already.", f"`uptake show {lesson.handle}` has its history."
        )
    if lesson.status not in (LessonStatus.ARCHIVED, LessonStatus.MERGED):
        message = f"{lesson.handle} is {lesson.status}, and was never active."
        raise UptakeError("not_approved", message, f"`uptake approve {lesson.handle}` makes it so.")
    return _done(run, restore(run.project, lesson, run.now), "Restored", restored=True)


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
    from uptake.lessons.handover import close

    project = run.project
    check_plan(project.settings, plan_approved)
    closing, lesson = close(project, summary, learned, next_, session_for(project, session, run.now), run.now)
    run.say("Noted. The next session starts from it.")
    note = {name: getattr(closing, name) for name in ("session", "summary", "learned", "next")}
    note |= {
        "session_number": sessions.number_of(project.store, closing.session),
        "at": timestamp(closing.at),
    }
    return {"closing": note} | (_done(run, lesson, "Remembered") if lesson else {"lesson": None})
