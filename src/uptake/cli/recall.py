"""`recall` and `deliveries`."""

from __future__ import annotations

import click

from uptake.actions import recall
from uptake.actions.lesson_view import LessonView
from uptake.cli.check_outcomes import show_outcomes
from uptake.cli.framework import Data, Run, command, text_from
from uptake.cli.lessons import delivery_data, gist, show_lesson, when
from uptake.core.clients import CLIENTS
from uptake.core.plain_text import count

Words = tuple[str, ...]


@command("recall", free_text=True)
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--query", help='The query, instead of QUERY. "-" reads it from stdin.')
@click.option("--category", help="Only this category.")
@click.option(
    "--tag", "--tags", "tags", multiple=True, help="Only with this tag. Repeat it to require several."
)
@click.option("--type", "types", multiple=True, help="The same as --tag.")
@click.option("--session", metavar="ID", help="Only from this session, by number or id.")
@click.option("--since", metavar="WHEN", help="Only from this date on, such as 2026-03-31, or the last 7d.")
@click.option("--until", metavar="WHEN", help="Only up to and including this date, or older than, say, 7d.")
@click.option("--scope", type=click.Choice(recall.SCOPES, case_sensitive=False), help="Default: both.")
@click.option("--project", "project_name", metavar="NAME", help="Only those learned in this project.")
@click.option("--status", type=click.Choice(recall.STATUSES, case_sensitive=False), help="Default: active.")
@click.option("--limit", type=click.IntRange(1, recall.MAX_LIMIT), default=10, help="Default: 10.")
def recall_command(
    run: Run,
    words: Words,
    query: str | None,
    tags: Words,
    types: Words,
    status: str | None,
    limit: int,
    **filters: str,
) -> Data:
    """Search the lessons, or with no QUERY list the newest. Any text is a query.

    \b
    uptake recall database locked
    pytest 2>&1 | uptake recall -
    uptake recall --status stale
    """
    text = text_from(words + (() if query is None else (query,)), recall.MAX_QUERY_CHARS)

    def search(status: str) -> list[LessonView]:
        return recall.recall(
            run.project, text, run.now, tags=tags + types, status=status, limit=limit, **filters
        )

    found = search(status or "active")
    for index, each in enumerate(found):
        if index:
            run.say()
        show_lesson(run, each)
    if not found:
        narrowed = text.strip() or status or tags or types or any(filters.values())
        run.say(
            "No lesson matches." if narrowed else 'There are no lessons yet. `uptake remember "…"` keeps one.'
        )
        if not status and not run.as_json and (archived := search("archived")):
            matches = count(len(archived), "match", "matches")
            run.say(f"The archive has {matches}: add --status archived.", dim=True)
    return {"lessons": [each.public() | {"score": each.score} for each in found]}


@command("deliveries")
@click.option("--session", metavar="ID", help="Only this session, by number or id.")
@click.option("--limit", type=click.IntRange(1, 100_000), default=20, help="Default: 20.")
def deliveries_command(run: Run, session: str | None, limit: int) -> Data:
    """Show which lessons the agent was given and why, and what their checks stopped."""
    listed = []
    for each in recall.delivered(run.project, session, limit):
        given, lesson, number = each.delivery, each.lesson, each.session_number
        run.say(given.handle, end=" ", fg="cyan", bold=True)
        run.say(gist(lesson) if lesson else "(erased)")
        detail = f"{when(given.at)}, session {number}, about {given.tokens} tokens: {given.reason}"
        run.paragraph(detail, "  ", dim=True)
        listed.append(delivery_data(given) | {"session_number": number, "content": lesson and lesson.content})
    loaded = recall.loaded_from_files(run.project)
    if listed:
        run.say("\nIf one is wrong, `uptake forget ID` stops it.")
    elif any(loaded.values()):
        run.say("uptake has not had to give the agent a lesson yet.")
    else:
        run.say("The agent has not been given a lesson yet.")
    for name, number in loaded.items():
        if number:
            run.say(f"{CLIENTS[name].title} loads {count(number, 'lesson')} by itself, from its own files.")
    outcomes = recall.checked(run.project, session)
    show_outcomes(run, outcomes)
    return {"deliveries": listed, "loaded": loaded, "checks": [each.public() for each in outcomes]}
