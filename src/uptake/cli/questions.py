"""How a question, an attempt and their code look, in a terminal and in JSON."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING

import click

from uptake.cli.framework import Data, Run
from uptake.core.plain_text import inert
from uptake.core.times import timestamp
from uptake.questions.excerpt import excerpt
from uptake.questions.labels import place

if TYPE_CHECKING:
    from uptake.models.backend import Request
    from uptake.store.questions import Attempt, Question

_SCREEN_LINES = 40


def question_data(question: Question) -> Data:
    """Never the key."""
    return {
        "id": question.handle,
        "kind": question.kind,
        "question": question.text,
        "path": question.path,
        "symbol": question.symbol,
        "line": question.listed_line,
        "cell": question.cell,
        "source": question.source,
        "authorship": question.authorship,
        "revision": question.revision,
        "created_at": timestamp(question.at),
    }


def attempt_data(attempt: Attempt) -> Data:
    fields = ("outcome", "answer", "confidence", "grade", "grader", "feedback")
    return {name: getattr(attempt, name) for name in fields} | {"at": timestamp(attempt.at)}


def show_request(run: Run, request: Request) -> None:
    for title, text in (
        ("system prompt", request.role),
        ("reply schema", json.dumps(request.schema)),
        ("prompt", request.prompt),
    ):
        run.say(f"===== {title} =====", dim=True)
        run.verbatim(f"{text}\n")


def show_question(run: Run, question: Question, with_code: bool = True, briefly: bool = False) -> None:
    """`briefly` is for a conversation, where only a few lines of the code fit."""
    commit = f" · commit {question.revision[:8]}" if question.revision else ""
    run.say(f"{question.handle} · {question.kind} · {place(question)}{commit}", fg="cyan")
    if with_code and question.code and not run.as_json:
        run.say()
        if briefly:
            run.verbatim("\n".join(excerpt(question)))
        else:
            show_code(run, question.path, question.code, question.listed_line)
    run.say()
    run.paragraph(question.text, bold=True)


def show_code(run: Run, path: str, listing: str, at_line: int) -> None:
    from uptake.cli.colouring import coloured_lines

    lines = inert(listing).expandtabs(4).split("\n")
    gutter = max((len(found[0]) for line in lines if (found := re.match(r" *\d+ ", line))), default=0)
    rows = [(line[:gutter], line[gutter : gutter + 1], line[gutter + 2 :]) for line in lines]
    code = "\n".join(text for _, _, text in rows)
    coloured = coloured_lines(path, code)
    # A long function is shown round that line.
    centre = max((i for i, row in enumerate(rows) if row[0].strip() == str(at_line)), default=None)
    if centre is None:
        centre = next((i for i, row in enumerate(rows) if row[1] in ("+", "-")), 0)
    first = max(0, min(centre - _SCREEN_LINES // 2, len(rows) - _SCREEN_LINES))
    shown = [click.style("…", dim=True)] if first else []
    for (number, mark, plain), text in list(zip(rows, coloured, strict=False))[first : first + _SCREEN_LINES]:
        marked = click.style(mark, fg="green" if mark == "+" else "red")
        text = click.style(plain, fg="red") if mark == "-" else text
        shown.append(f"{click.style(number, dim=True)}{marked} {text}")
    if first + _SCREEN_LINES < len(rows):
        shown.append(click.style("…", dim=True))
    run.write("\n".join(shown) + "\n")
