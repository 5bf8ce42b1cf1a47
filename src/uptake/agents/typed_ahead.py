"""What was typed while the agent was busy, for a client that may record it only as operations on a queue."""

from __future__ import annotations

from typing import Any

from uptake.agents.steps import HELD, PROMPT, Step
from uptake.core.ids import fingerprint
from uptake.core.plain_text import storable

_GIVEN = "given"  # fingerprints of those that were read from the queue, and may yet get a row of their own
_REMEMBERED = 20


def operate(operation: str, typed: list[Step], memory: dict[str, Any]) -> None:
    """`remove` hands the queue to the running turn. After `dequeue`, a row of its own follows."""
    held = memory.setdefault(HELD, [])
    if operation == "enqueue":
        held += [{"text": step.text, "at": step.at, "taken": False} for step in typed if step.kind == PROMPT]
    elif operation == "remove":
        for each in held:
            each["taken"] = True
    elif operation == "dequeue" and (waiting := [each for each in held if not each["taken"]]):
        held.remove(waiting[0])
    elif operation == "popAll":  # the person took it back, to edit it
        held[:] = [each for each in held if each["taken"]]


def is_new(text: str, memory: dict[str, Any]) -> bool:
    """A row of its own says best who wrote it, and takes the place of what is held."""
    if memory.get(HELD):
        memory[HELD] = [each for each in memory[HELD] if each["text"] != text]
    if memory.get(_GIVEN) and (mark := _mark(text)) in memory[_GIVEN]:
        memory[_GIVEN].remove(mark)
        return False
    return True


def release(memory: dict[str, Any], everything: bool) -> list[Step]:
    """Those that the agent was given with no row of their own, or all of them."""
    found, held = [], memory.pop(HELD, [])
    for each in held:
        if everything or each["taken"]:
            found.append(Step(PROMPT, each["text"]))
            found[-1].at = each["at"]
            if everything:
                memory[_GIVEN] = [*memory.get(_GIVEN, []), _mark(each["text"])][-_REMEMBERED:]
        else:
            memory.setdefault(HELD, []).append(each)
    return found


def _mark(text: str) -> str:
    return fingerprint(storable(text).encode())
