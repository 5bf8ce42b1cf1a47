"""A signal in JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

from uptake.cli.framework import Data
from uptake.core.times import timestamp

if TYPE_CHECKING:
    from uptake.store.signals import Signal


def signal_data(signal: Signal) -> Data:
    plain = ("kind", "text", "quote", "source", "session", "state", "outcome", "hindsight", "found_by")
    fields = {name: getattr(signal, name) for name in plain}
    return {"id": signal.handle, **fields, "at": timestamp(signal.at)}
