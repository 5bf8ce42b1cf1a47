"""Durations and times, as people type and read them."""

from __future__ import annotations

import re
import time

from uptake.core.errors import UptakeError
from uptake.core.plain_text import count

MINUTE, HOUR, DAY = 60, 3600, 86400
_UNITS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_UNIT_WORDS = ("seconds", "minutes", "hours", "days", "weeks", "secs", "mins", "hrs")
_LONGEST = 3650 * DAY


def parse_duration(text: str) -> float:
    """Seconds in "90m", "1h30m", "1.5 days" and the like."""
    part = r"\s*(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)"
    typed = text.strip().lower()
    parts = re.findall(part, typed) if re.fullmatch(f"(?:{part})+", typed) else []
    if all(any(word.startswith(unit) for word in _UNIT_WORDS) for _, unit in parts):
        seconds: float = sum(float(number) * _UNITS[unit[0]] for number, unit in parts)
        if seconds > _LONGEST:
            raise UptakeError(
                "bad_duration", f"A duration is at most {roughly(_LONGEST)}.", "Give a shorter one."
            )
        if seconds > 0:
            return seconds
    raise UptakeError("bad_duration", f"{text!r} is not a duration.", "Write it like 30m, 2h or 7d.")


def timestamp(at: float) -> str:
    """A time as JSON output gives it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))


def roughly(seconds: float) -> str:
    """A duration as a person would say it."""
    for size, noun in ((DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")):
        if seconds >= size * 0.98:
            return count(round(seconds / size), noun)
    return count(max(1, round(seconds)), "second")
