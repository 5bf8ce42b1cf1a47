"""The part of a transcript that is kept for a model to read. The agent's text is cut before the person's."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

from uptake.agents.steps import COMMAND, EDIT, PROMPT, REPLY, RESULT, Step
from uptake.core.plain_text import clean
from uptake.wrapup.signals.by_rules import error_of, time_of

Row = list[Any]  # kind, time and redacted text
Held = tuple[float, Step | Row]  # with its place in the transcript

PASSED = "(passed)"
MAX_TYPED_CHARS = 500_000  # between two calls. Past it, the middle of the session is left out
REQUEST_CHARS = 70_000
_CHARS = {PROMPT: 20_000, REPLY: 900, COMMAND: 200, RESULT: 300, EDIT: 120}
_LATEST = {REPLY: 60, COMMAND: 10, PASSED: 30, RESULT: 30, EDIT: 40}  # passes do not crowd out failures
_TURN_CHARS = 250  # what a prompt counts for besides its text, so that many short ones are bounded too
_SQUEEZED = (900, 500, 300)  # characters of each reply, tried in turn before a second call is made
_HELD_CHARS = 40_000
_CUT = " […] "


class Excerpt:
    """Every prompt with the replies on either side of it, and the latest of the agent's other steps.

    A step is redacted only if it is still held when the excerpt is saved.
    """

    def __init__(self, saved: list[Row], name_path: Callable[[str], str], now: float) -> None:
        self._name_path, self._now, self._count = name_path, now, 0
        self._latest: dict[str, deque[list[Held]]] = {k: deque(maxlen=most) for k, most in _LATEST.items()}
        self._first_turns: list[list[Held]] = []
        self._last_turns: deque[tuple[int, list[Held]]] = deque()
        self._first_chars = self._last_chars = 0
        self._unanswered: list[Held] = []
        self._edited = ""  # by the step before: several edits of one file in a row are one
        for row in saved:
            self._hold(row, row[0], row[2], "")

    def add(self, step: Step) -> None:
        if step.kind == RESULT and not step.failed:
            step.text = PASSED
        elif step.kind != RESULT and len(step.text) > _HELD_CHARS:  # the reader has cut a result to size
            step.text = ends(clean(step.text), _HELD_CHARS)
        if not step.text or step.text.isspace() or (step.kind == EDIT and step.text == self._edited):
            return
        self._edited = step.text if step.kind == EDIT else ""
        self._hold(step, step.kind, step.text, step.call)

    def _hold(self, step: Step | Row, kind: str, text: str, call: str) -> None:
        self._count += 1
        held: Held = (self._count, step)
        if kind == PROMPT:
            replies = self._latest[REPLY]
            self._unanswered = [*(replies[-1] if replies else ()), held]
            self._hold_turn(self._unanswered, min(len(text), _CHARS[PROMPT]) + _TURN_CHARS)
        elif kind == RESULT:
            # A result follows its own command, even where several ran at once.
            for [(place, command)] in reversed(self._latest[COMMAND]):
                if not call or (isinstance(command, Step) and command.call == call):
                    pair: list[Held] = [(place, command), (place + 0.5, step)]
                    self._latest[PASSED if text == PASSED else RESULT].append(pair)
                    return
            self._latest[PASSED if text == PASSED else RESULT].append([held])
        else:
            self._latest[kind].append([held])
            if kind == REPLY and self._unanswered:
                self._unanswered.append(held)
                self._unanswered = []

    def _hold_turn(self, turn: list[Held], chars: int) -> None:
        if self._first_chars < MAX_TYPED_CHARS // 2:
            self._first_turns.append(turn)
            self._first_chars += chars
            return
        self._last_turns.append((chars, turn))
        self._last_chars += chars
        while self._last_chars > MAX_TYPED_CHARS // 2:
            self._last_chars -= self._last_turns.popleft()[0]

    def saved(self) -> list[Row]:
        groups = [*self._first_turns, *(turn for _, turn in self._last_turns)]
        groups += [group for latest in self._latest.values() for group in latest]
        held = dict(each for group in groups for each in group)
        return [self._row(step) if isinstance(step := held[place], Step) else step for place in sorted(held)]

    def _row(self, step: Step) -> Row:
        if step.kind == EDIT:
            text = self._name_path(step.text)  # empty for a private file
        else:
            text = error_of(step.text) if step.failed else clean(step.text)
        return [step.kind, time_of(step.at, self._now), ends(text, _CHARS[step.kind])]


def ends(text: str, chars: int) -> str:
    """People write above and below what they paste, and an agent ends with its question."""
    half = (chars - len(_CUT)) // 2
    return text if len(text) <= chars else text[:half] + _CUT + text[-half:]


def text_of(row: Row, reply_chars: int) -> str:
    return ends(row[2], reply_chars) if row[0] == REPLY else str(row[2])


def parts(rows: list[Row]) -> Iterator[tuple[list[Row], int]]:
    """The rows of each call, and the characters that it has for each reply."""
    for chars in _SQUEEZED:
        if sum(len(text_of(row, chars)) for row in rows) <= REQUEST_CHARS:
            break
    part: list[Row] = []
    size = 0
    for row in rows:
        length = len(text_of(row, chars))
        if size + length > REQUEST_CHARS:
            # A prompt is read with the reply that it answers.
            carried = [part.pop()] if row[0] == PROMPT and part[-1][0] == REPLY else []
            yield part, chars
            part, size = carried, 0
        part.append(row)
        size += length
    yield part, chars


def first_rows(rows: list[Row], reply_chars: int, room: int) -> list[Row]:
    """Those of a part that a small context has room for. At least one, however long."""
    if room >= REQUEST_CHARS:
        return rows
    sizes = accumulate(len(text_of(row, reply_chars)) for row in rows)
    count = max(1, sum(size <= room for size in sizes))
    if 1 < count < len(rows) and (rows[count - 1][0], rows[count][0]) == (REPLY, PROMPT):
        count -= 1
    return rows[:count]


def is_eventful(saved: list[Row]) -> bool:
    """One question and its answer, with no tool used, is not worth a model's call."""
    kinds = [kind for kind, _, _ in saved]
    return COMMAND in kinds or EDIT in kinds or (kinds.count(PROMPT) > 1 and REPLY in kinds)
