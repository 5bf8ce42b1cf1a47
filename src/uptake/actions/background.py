"""What waits to be done in the background, in a person's words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from uptake.core.plain_text import count

_UNTIL = {
    "other_provider": "until your agent next runs with the login or server that it had then",
    "budget": "until the limit on model calls allows it",
    "rate_limited": "until the model takes calls again",
    "logged_out": "until you log in to your agent again",
    "not_installed": "until the model's program is installed",
    "bad_setting": "until your settings are corrected",
    "cannot_write": "until the disk can be written",
}
_OTHERWISE = "for another try after a failure"


def background_work(pending: int, causes: Mapping[str, int]) -> str:
    """`causes` counts those that are held up, by the code of what holds them."""
    if not pending:
        return "Nothing is left to do"
    waiting: Counter[str] = Counter()
    for cause, number in causes.items():
        waiting[_UNTIL.get(cause, _OTHERWISE)] += number
    held = (f"{number:,} waiting {until}" for until, number in waiting.items())
    return "; ".join([f"{count(pending, 'task')} to do", *held])
