"""What is said of a walk, and its section for a pull request's description."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from uptake.actions.walk import Walk
from uptake.context.markdown import code, fenced, hosted
from uptake.core.plain_text import clip, count, one_line
from uptake.questions.labels import place
from uptake.questions.walk.reading import Unseen
from uptake.questions.walk.route import Stop

_NAMED = 4
_HUNK_ROWS = 20
_LESSON_CHARS = 240
_LABELS = {
    Unseen.DID_NOT_FIT: "Did not fit",
    Unseen.TOO_LARGE: "Too large, or not text",
    Unseen.PRIVATE: "Private",
    Unseen.GENERATED: "Generated",
    Unseen.DELETED: "Deleted",
    Unseen.SUPPORTING: "Tests, settings and examples",
    Unseen.NOT_CODE: "Not code",
}


def summary(walk: Walk) -> str:
    reading = walk.reading
    size = f"{count(len(reading.subjects), 'changed symbol')}, in {count(len(reading.paths), 'changed file')}"
    chooser = "by a model" if walk.by_model else "by size"
    return f"{count(len(walk.stops), 'stop')} in reading order, chosen {chooser} from {size}."


def gist(title: str | None, content: str) -> str:
    return clip(one_line(f"{title}: {content}" if title else content), _LESSON_CHARS)


def unseen_line(reason: Unseen, names: Sequence[str], spell: Callable[[str], str] | None) -> str:
    """With no way to `spell` a name, only the count."""
    symbols = sum("::" in name for name in names) if reason == Unseen.DID_NOT_FIT else 0
    numbers = [count(n, noun) for n, noun in ((symbols, "symbol"), (len(names) - symbols, "file")) if n]
    line = f"{_LABELS[reason]} ({' and '.join(numbers)})"
    if spell is None:
        return line
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return f"{line}: {', '.join(map(spell, names[:_NAMED]))}{more}"


def markdown_of(walk: Walk, now: float) -> str:
    """It is for others to read, so it has nothing of the person's: no key, answer, grade or private name."""
    parts = ["## Where to start reading", summary(walk)]
    for number, stop in enumerate(walk.stops, 1):
        parts += [
            f"### {number}. {code(stop.place)}",
            f"**Why it matters:** {hosted(stop.why)}",
            fenced(_diff(stop), "diff"),
        ]
        if stop.question:
            parts.append(f"**To think about:** {hosted(stop.question.text)}")
    lists = {
        "Possible bugs": [code(place(each.question)) for each in walk.concerns(now) if not each.where],
        "Lessons that apply": [
            f"{each.category.replace('_', ' ').capitalize()}: {hosted(gist(each.title, each.content))}"
            for each in walk.lessons(now, to_publish=True)
        ],
        "Not looked at": [
            unseen_line(reason, names, None if reason == Unseen.PRIVATE else code)
            for reason, names in walk.unseen.items()
        ],
    }
    for title, items in lists.items():
        if items:
            parts += [f"### {title}", "\n".join(f"- {item}" for item in items)]
    return "\n\n".join(parts) + "\n"


def _diff(stop: Stop) -> str:
    """Without the numbers, so that each row starts with its mark."""
    rows = stop.hunk(_HUNK_ROWS)
    gutter = max((len(found[0]) for row in rows if (found := re.match(r" *\d+ ?", row))), default=0)
    return "\n".join("  …" if row == "…" else row[gutter:] for row in rows)
