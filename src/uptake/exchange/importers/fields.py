"""A record's fields, however their names and dates are spelled. Faults raise ValueError."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import cached_property, lru_cache
from typing import Any

from uptake.core.plain_text import storable

_EPOCH = re.compile(r"\d{9,13}(?:\.\d+)?")
_LATEST = 1e11  # seconds; a greater number is in milliseconds


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """The same for `tokenBudget`, `token_budget` and `Token Budget`."""
    return re.sub(r"[\s_-]+", "", name).lower()


def whole_if_it_is(number: float) -> float:
    return int(number) if number.is_integer() else number


class ForeignRecord:
    def __init__(self, given: object) -> None:
        if not isinstance(given, dict):
            raise ValueError("It is not a JSON object.")
        self.given = given

    @cached_property
    def _values(self) -> dict[str, Any]:
        return dict(zip(map(plain_name, self.given), self.given.values(), strict=True))

    def has(self, *names: str) -> bool:
        return all(plain_name(name) in self._values for name in names)

    def get(self, name: str) -> Any:
        return self._values.get(plain_name(name))

    def text(self, name: str) -> str:
        if (value := self.get(name)) is None:
            return ""
        if type(value) not in (str, int, float):
            raise ValueError(f"Its {name} is not text.")
        return storable(str(value)).strip()

    def word(self, name: str) -> str:
        return self.text(name).lower()

    def texts(self, name: str) -> list[str]:
        value = self.get(name)
        listed = [each for each in (value if isinstance(value, list) else [value]) if each not in (None, "")]
        if any(type(each) not in (str, int, float) for each in listed):
            raise ValueError(f"Its {name} are not a list of texts.")
        return [storable(str(each)) for each in listed]

    def tags(self, name: str) -> list[str]:
        """A database or a spreadsheet keeps a list as text: `["a", "b"]`, `[a, b]`, `{a,b}` or `a; b`."""
        texts = [text.strip() for text in self.texts(name)]
        bare = (text[1:-1] if text[:1] + text[-1:] in ("[]", "{}") else text for text in texts)
        return [_unquoted(tag.strip()) for text in bare for tag in re.split("[,;\n]", text)]

    def number(self, name: str) -> float | None:
        text = self.text(name)
        try:
            return whole_if_it_is(float(text)) if text else None
        except ValueError:
            raise ValueError(f"Its {name} is not a number.") from None

    def time(self, *names: str, zone: tzinfo | None = UTC) -> float | None:
        """The first of these that it has."""
        text = next(filter(None, map(self.text, names)), None)
        return time_of(text, zone) if text else None


def _unquoted(text: str) -> str:
    with suppress(ValueError):
        return (
            storable(json.loads(text)) if text.startswith('"') else text.removeprefix("'").removesuffix("'")
        )
    return text.strip('"')


def time_of(text: str, zone: tzinfo | None = UTC) -> float:
    """`zone` is for a time that names none. None means this machine's."""
    try:
        if _EPOCH.fullmatch(text):
            return float(text) / (1000 if float(text) > _LATEST else 1)
        times = {(each if each.tzinfo else each.replace(tzinfo=zone)).timestamp() for each in _readings(text)}
    except (ValueError, ArithmeticError, OSError):
        times = set()
    if len(times) != 1 or not 0 <= min(times) <= _LATEST:
        fault = "can be read in more than one way" if len(times) > 1 else "cannot be read"
        raise ValueError(f"Its date {text[:40]!r} {fault}. Write it like 2026-03-05 14:30.")
    return times.pop()


def _readings(text: str) -> list[datetime]:
    try:
        return [datetime.fromisoformat(text)]
    except ValueError:
        from dateutil.parser import parse
    # The two differ if day and month could be swapped, or if either of them or the year is missing.
    return [
        parse(text[:100], default=datetime(2000, 1, 1), tzinfos=_zone),
        parse(text[:100], default=datetime(2004, 3, 3), tzinfos=_zone, dayfirst=not text[:4].isdigit()),
    ]


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError("An abbreviation can stand for several zones.")
    return offset
