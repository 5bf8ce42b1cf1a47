"""The part of a transcript that is kept for a model to read. It is bounded, however long that is."""

from __future__ import annotations

from collections import deque
from typing import Any

from uptake.agents.steps import COMMAND, EDIT, PROMPT, REPLY, RESULT, Step
from uptake.wrapup.signals.by_rules import error_of, shortened, time_of

PASSED = "(passed)"
# Kind -> the latest steps kept, and the characters of each. Passes do not crowd out failures.
_SHARES = {
    PROMPT: (40, 600),
    REPLY: (40, 700),
    COMMAND: (40, 160),
    RESULT: (20, 240),
    PASSED: (20, 20),
    EDIT: (20, 80),
}
_HELD_CHARS = 20_000


class Excerpt:
    """Saved as rows of [kind, time, text]. A step is redacted only if it is still held by then."""

    def __init__(self, saved: list[list[Any]], now: float) -> None:
        self._now, self._count = now, 0
        self._kept: dict[str, deque[tuple[int, Step | list[Any]]]] = {
            kind: deque(maxlen=most) for kind, (most, _) in _SHARES.items()
        }
        for self._count, row in enumerate(saved):
            self._kept[PASSED if row[::2] == [RESULT, PASSED] else row[0]].append((self._count, row))

    def add(self, step: Step) -> None:
        self._count += 1
        if step.kind == RESULT and not step.failed:
            step.text = PASSED
            self._kept[PASSED].append((self._count, step))
        elif step.text:
            if step.kind != RESULT:  # which the reader has cut to size
                step.text = step.text[:_HELD_CHARS]
            self._kept[step.kind].append((self._count, step))

    def saved(self) -> list[list[Any]]:
        held = sorted(each for kept in self._kept.values() for each in kept)
        return [self._row(step) if isinstance(step, Step) else step for _, step in held]

    def _row(self, step: Step) -> list[Any]:
        text = error_of(step.text) if step.failed else step.text
        text = text.rpartition("/")[2] if step.kind == EDIT else text
        return [step.kind, time_of(step.at, self._now), shortened(text, _SHARES[step.kind][1])]


def is_eventful(saved: list[list[Any]]) -> bool:
    """One question and its answer, with no tool used, is not worth a model's call."""
    kinds = [kind for kind, _, _ in saved]
    return COMMAND in kinds or EDIT in kinds or (kinds.count(PROMPT) > 1 and REPLY in kinds)
