"""Answered questions and the cards of lessons as an Anki deck."""

from __future__ import annotations

import html
import io
import itertools
import re
import sqlite3
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from uptake.core.errors import missing_extra
from uptake.core.plain_text import inert
from uptake.lessons.lookup import anchor_checks_of
from uptake.project import Project
from uptake.review.deck import Deck
from uptake.store import cards, lessons, questions
from uptake.store.anchor_checks import AnchorState

_MODEL = 1_790_412_077  # Anki updates a note only if this and the fields are as they were
_FIELDS = ("Question", "Answer", "Code", "Source")
_TEMPLATE = {
    "name": "Recall",
    "qfmt": "<div>{{Question}}</div>{{#Code}}<pre>{{Code}}</pre>{{/Code}}",
    "afmt": '{{FrontSide}}<hr id="answer"><div>{{Answer}}</div><p><small>{{Source}}</small></p>',
}
_STYLE = """\
.card { font: 18px/1.5 sans-serif; text-align: left; max-width: 50em; margin: 1em auto; }
.card div { white-space: pre-wrap; }
pre { font-size: 14px; overflow-x: auto; }
small { opacity: 0.6; }"""
# Anki reads [sound:…], [latex] and [[type:…]] in the HTML, and MathJax reads \( and \[ in one run of text.
_MARKUP = str.maketrans({"[": "&#91;", "{": "&#123;", "\\": "<span>&#92;</span>", "\n": "<br>"})


class _Note(NamedTuple):
    kind: str
    id: str
    question: str
    answer: str
    code: str
    source: list[str]
    tags: list[str]


def package(project: Project, now: float, rows: Counter[str]) -> bytes:
    try:
        import genanki
    except ImportError:
        raise missing_extra("anki", "An Anki deck") from None
    model = genanki.Model(_MODEL, "uptake", [{"name": name} for name in _FIELDS], [_TEMPLATE], _STYLE)
    name = f"uptake::{inert(project.name)}"
    deck = genanki.Deck(2**32 + zlib.crc32(name.encode()), name)
    rows.update(question=0, lesson=0)
    for place, note in enumerate([*_questions(project, now), *_lessons(project, now)]):
        rows[note.kind] += 1
        source = " · ".join(filter(None, note.source))
        fields = [_prose(note.question), _prose(note.answer), _text(note.code), _text(source)]
        tags = [re.sub(r"[^\w.+#/-]+", "_", tag) for tag in note.tags]
        deck.add_note(
            genanki.Note(model, fields, tags=[f"uptake::{note.kind}", *tags], guid=note.id, due=place)
        )
    return _zipped(genanki.Package(deck), now)


def _questions(project: Project, now: float) -> Iterator[_Note]:
    with closing(Deck(project, now)) as deck:
        for question in questions.answered(project.store):
            # Practice before its probe would spoil the experiment.
            if (cards.probe_at(project.store, question.id) or 0) <= now and (held := deck.current(question)):
                source = [f"{held.path}::{held.symbol}", held.handle]
                yield _Note("question", held.id, held.text, held.key, held.code, source, [held.kind])


def _lessons(project: Project, now: float) -> Iterator[_Note]:
    asked_by = cards.of_lessons(project.store)
    active = [lesson for lesson in lessons.every(project.store) if lesson.id in asked_by]
    checks = anchor_checks_of(project, active, now)
    for lesson in active:
        if lesson.id not in checks or checks[lesson.id].state != AnchorState.STALE:
            question = questions.require(project.store, asked_by[lesson.id]).text
            source = [lesson.context or "", *lesson.places, lesson.handle]
            yield _Note(
                "lesson", lesson.id, question, lesson.content, "", source, [lesson.category, *lesson.tags]
            )


def _text(text: str) -> str:
    return html.escape(inert(text)).translate(_MARKUP)


def _prose(text: str) -> str:
    pieces = re.split(r"(?<!`)`([^`\n]+)`(?!`)", text)
    return "".join(f"<code>{_text(each)}</code>" if n % 2 else _text(each) for n, each in enumerate(pieces))


def _zipped(package: Any, now: float) -> bytes:
    """genanki's own `write_to_file` leaves a copy of every note in the temporary folder."""
    output = io.BytesIO()
    with closing(sqlite3.connect(":memory:")) as collection:
        package.write_to_db(collection.cursor(), now, itertools.count(int(now * 1000)))
        collection.commit()
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as file:
            file.writestr("collection.anki2", collection.serialize())
            file.writestr("media", "{}")
    return output.getvalue()
