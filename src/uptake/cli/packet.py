"""A teaching packet as JSON, and as Markdown, which a terminal shows highlighted."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from uptake.actions.teach import Taught
from uptake.cli.chunks import chunk_data, fenced
from uptake.cli.framework import Data, Run
from uptake.cli.questions import question_data
from uptake.cli.status_line import status_line
from uptake.cli.wrapping import WIDEST
from uptake.context.chunks import Chunk
from uptake.context.markdown import code, plain
from uptake.context.teach.packet import MAX_CHUNKS, OVER_BUDGET, Packet
from uptake.core.plain_text import count, inert
from uptake.questions.labels import place

_NOTES = 10
_LEFT_OUT = {
    "sensitive": "private",
    "generated": "generated",
    "not_text": "binary or large",
    "odd_name": "oddly named",
    "too_many_files": "further",
}


def packet_data(taught: Taught) -> Data:
    """Never a key."""
    packet, recall, exercise = taught.packet, taught.recall, taught.exercise
    lessons = [
        {"id": lesson.handle, "category": lesson.category, "tags": lesson.tags, "status": lesson.status}
        | chunk_data(chunk)
        for lesson, chunk in recall.lessons
    ]
    return {
        "title": packet.title,
        "code": list(map(chunk_data, packet.code)),
        "tests": list(map(chunk_data, packet.tests)),
        "test_files": packet.test_files,
        "support": list(map(chunk_data, packet.support)),
        "lessons": lessons,
        "recall": {"status": recall.status, "queries": recall.queries},
        "look_for": [
            {"path": point.path, "line": point.line, "code": point.code, "question": point.question}
            for point in exercise.points
        ],
        "guides": [guide.name for guide in exercise.guides],
        "how_to_teach": [guide.method for guide in exercise.guides if guide.method],
        "explanation": exercise.explanation,
        "question": _question_data(taught),
        "notes": packet.notes,
        "tokens": sum(chunk.tokens for chunk in packet.chunks),
        "suppressed": dict(Counter(why for _, why in packet.dropped)),
        "budget": taught.budget,
        "remembered": taught.remembered,
    }


def _question_data(taught: Taught) -> Data | None:
    if (question := taught.exercise.question) is None:
        return None
    return question_data(question) | ({} if taught.is_recorded else {"id": None})


def show_packet(run: Run, taught: Taught, objective: str, for_agent: bool) -> None:
    if run.as_json:
        return
    text = "\n\n".join(_blocks(taught, objective, for_agent))
    if not sys.stdout.isatty():
        run.verbatim(text)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console()
    markdown = Markdown(inert(text), code_theme="ansi_dark", hyperlinks=False)
    with status_line.paused():
        console.print(markdown, width=min(console.width, WIDEST))


def _blocks(taught: Taught, objective: str, for_agent: bool) -> Iterator[str]:
    packet, recall, exercise = taught.packet, taught.recall, taught.exercise
    lessons = [f"- {plain(chunk.content)} ({lesson.handle})" for lesson, chunk in recall.lessons]
    points = [
        f"{number}. {code(point.place)}: {code(point.code)}  \n   {plain(point.question)}"
        for number, point in enumerate(exercise.points, 1)
    ]
    sections = {
        "Explanation": [plain(each) for each in (exercise.explanation or "").split("\n\n") if each.strip()],
        "The code": _listed(packet.code),
        "Its tests": [*_listed(packet.tests), *_unshown_tests(packet)],
        "Around it": _listed(packet.support),
        "Lessons": _joined(lessons),
        "Notes": _joined([f"- {plain(note)}" for note in (*_left_out(packet), *packet.notes)]),
        "How to teach it": [plain(guide.method) for guide in exercise.guides if guide.method and for_agent],
        "What to look for": _joined(points),
    }
    if (question := exercise.question) and not taught.is_recorded:
        sections["Question"] = [
            f"About {code(place(question))}:",
            plain(question.text),
            f"Nothing is kept here yet. After {code('uptake init')}, you can answer and get feedback.",
        ]
    elif question:
        answer = "/uptake:answer <text>" if for_agent else f'uptake answer {question.handle} "…"'
        sections["Question"] = [
            f"{question.handle}, about {code(place(question))}:",
            plain(question.text),
            f"Answer with {code(answer)}",
        ]
    yield f"# {plain(packet.title)}"
    if objective:
        yield f"Objective: {plain(objective)}"
    if not packet.chunks and not _left_out(packet):
        yield "It has no changed text to show." if packet.is_change else "Nothing here matches that."
    for title, body in sections.items():
        if body:
            yield from (f"## {title}", *body)


def _joined(items: Sequence[str]) -> list[str]:
    return ["\n".join(items)] if items else []


def _listed(chunks: Sequence[Chunk]) -> list[str]:
    return [f"### {code(chunk.heading)} ({plain(chunk.reasons[0])})\n\n{fenced(chunk)}" for chunk in chunks]


def _unshown_tests(packet: Packet) -> Iterator[str]:
    shown = {chunk.path for chunk in packet.tests}
    if unshown := [path for path in packet.test_files if path not in shown]:
        yield f"No room for {', '.join(map(code, unshown[:_NOTES]))}."
    elif packet.sources and not shown:
        yield "No test of this code was found."


def _left_out(packet: Packet) -> list[str]:
    """A task always leaves some out, which is worth saying only if nothing else is left."""
    if not packet.is_change and packet.chunks:
        return []
    counts = Counter(why for _, why in packet.dropped)
    notes = [
        f"{count(counts[why], 'chunk')} did not fit; raise `{option}` to see more."
        for why, option in ((OVER_BUDGET, "--budget"), (MAX_CHUNKS, "--max-chunks"))
        if counts[why]
    ]
    files = [count(counts[why], f"{word} file") for why, word in _LEFT_OUT.items() if counts[why]]
    return [*notes, f"Left out: {', '.join(files)}."] if files and packet.is_change else notes
