"""Find signals with no model: corrections, stated causes, and commands that failed and later passed.

Redaction is the slow part, so text is held as it came, and redacted when it becomes a signal or is saved.
"""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from uptake.agents.steps import COMMAND, EDIT, PROMPT, REPLY, RESULT, SLASH, Step
from uptake.core.paths import is_private
from uptake.core.plain_text import clean, one_line, storable
from uptake.core.repo import Repo
from uptake.store.signals import AGENT, CORRECTION, ENVIRONMENT, FAILED, FRUSTRATION, PERSON, Signal
from uptake.wrapup.signals import phrases, shell_commands

_READ_CHARS = 20_000  # of one step
_QUOTE_CHARS, _DETAIL_CHARS = 1000, 300
_CARRIED = 20  # commands still running, and failures still open
_TRAIL = 40  # the latest edits, and the latest commands that passed
_STEPS_KEPT = 6  # of those between a failure and its end
_OURS = re.compile(r"(?:^|[\s/;&])uptake\s+[a-z]")
_PATH = re.compile(r"(?<![\w./@~-])[\w@~-]*[/.][\w./@~-]+")
_WITHHELD = "(an error about a private file)"
# What a command prints of a notebook, or as it runs one, cannot be told from its outputs.
_NOTEBOOK_SIGN = re.compile(r'\.(?i:ipynb)|"(?:output|cell)_type"')
_ABOUT_A_NOTEBOOK = "(an error about a notebook)"
_FLAGS = ("acted", "asked", "muted", "count", "prompted")

Trail = deque[tuple[int, str]]  # each with its number among the steps


def shortened(text: str, chars: int) -> str:
    """Redacted first, so that no secret is cut in two and missed."""
    return _cut(clean(text), chars)


def _cut(text: str, chars: int) -> str:
    return text if len(text) <= chars else text[: chars - 1] + "…"


def error_of(output: str) -> str:
    return _cut(shell_commands.error_line(clean(output)), _DETAIL_CHARS)


def time_of(stamp: str, now: float) -> float:
    try:
        return min(now, datetime.fromisoformat(stamp).timestamp())
    except (ValueError, OverflowError):
        return now


def _command(given: str) -> str:
    return _cut(shell_commands.plain(one_line(clean(given))), _DETAIL_CHARS)


class Watcher:
    """Sees a transcript's steps in order. Its memory carries over to the next reading."""

    def __init__(self, repo: Repo, ignore: Sequence[str], memory: dict[str, Any], now: float) -> None:
        self.repo, self.ignore, self.now = repo, ignore, now
        self.running: dict[str, str] = memory.get("running", {})
        self.failures = {shell_commands.jobs_of(each["command"]): each for each in memory.get("failures", [])}
        self.prompt: str = memory.get("prompt", "")
        self.edits: Trail = deque(map(tuple, memory.get("edits", [])), _TRAIL)
        self.passes: Trail = deque(map(tuple, memory.get("passes", [])), _TRAIL)
        self.acted, self.asked, self.muted, self.count, self.prompted = (memory.get(f, 0) for f in _FLAGS)
        self.heard = bool(memory.get("heard") or self.prompted)
        self.name_path = lru_cache(maxsize=1000)(self._name_path)

    def memory(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FLAGS} | {
            "heard": self.heard,
            "running": {call: shortened(command, _QUOTE_CHARS) for call, command in self.running.items()},
            "failures": [each | {"command": _command(each["command"])} for each in self.failures.values()],
            "prompt": shortened(self.prompt, _DETAIL_CHARS),
            "edits": [(number, self.name_path(path)) for number, path in self.edits],
            "passes": [(number, _command(command)) for number, command in self.passes],
        }

    def see(self, step: Step) -> Sequence[Signal] | None:
        """None for a step that is no part of the work, such as what the agent does for uptake."""
        kind = step.kind
        self.count += 1
        if kind == RESULT:
            command = self.running.pop(step.call, None)
            return None if command is None else self._result(step, command)
        if kind == PROMPT:
            text, self.heard = step.text[:_READ_CHARS], True
            found = self._hear(step, text) if step.objection or phrases.may_object(text) else ()
            self.prompt, self.prompted, self.asked, self.muted = text, self.count, False, False
            return found
        if kind == SLASH:
            self.muted, self.heard = step.text.startswith("/uptake:"), True
            return None
        if self.muted or (kind == COMMAND and "uptake" in step.text and _OURS.search(step.text[:500])):
            return None
        self.acted, self.asked = True, False
        if kind == REPLY:
            self.asked = step.text.rstrip(" \n*").endswith("?")
            return self._claims(step) if phrases.may_claim(step.text[:_READ_CHARS]) else ()
        if kind == EDIT:
            self.edits.append((self.count, step.text[:_QUOTE_CHARS]))
        else:
            _hold(self.running, step.call, step.text[:_READ_CHARS])
        return ()

    def _name_path(self, given: str) -> str:
        """Empty for a private file."""
        path = storable(given).replace("\0", "")
        if os.path.isabs(path):
            path = self.repo.relative(path) or os.path.basename(path)
        return "" if not path or is_private(path, self.ignore) else shortened(path, _DETAIL_CHARS)

    def _quotes_private(self, command: str, output: str) -> bool:
        """A compiler or a test names a file, and quotes its code there or some lines further on."""
        paths = set(_PATH.findall(f"{command[:_QUOTE_CHARS]} {output}")) if self.ignore else ()
        return not all(self.name_path(path.rstrip(".").removeprefix("./") or ".") for path in paths)

    def _edited_since(self, start: int) -> list[str]:
        paths = dict.fromkeys(self.name_path(path) for number, path in self.edits if number > start)
        return [path for path in paths if path][-_STEPS_KEPT:]

    def _signal(self, step: Step, kind: str, source: str, quote: str, text: str = "", **more: Any) -> Signal:
        """`quote` is redacted already."""
        detail = {"prompt": shortened(self.prompt, _DETAIL_CHARS), "paths": self._edited_since(self.prompted)}
        quote, at = _cut(quote, _QUOTE_CHARS), time_of(step.at, self.now)
        return Signal(at=at, kind=kind, source=source, text=text or quote, quote=quote, detail=detail | more)

    def _hear(self, step: Step, text: str) -> list[Signal]:
        found = self._objections(text, step.objection)
        if found and (redacted := clean(text)) != text:
            found = self._objections(redacted, step.objection)
        return [self._signal(step, kind, PERSON, quote) for kind, quote in found]

    def _objections(self, text: str, objection: bool) -> list[tuple[str, str]]:
        text, found = phrases.own_words(text), []
        # Before the agent has done anything there is nothing to correct, but a rule can be laid down.
        quote = phrases.correction_in(text, self.asked, objection)
        if quote and (self.acted or phrases.rule_in(quote) or phrases.LEAD_IN.match(quote)):
            found.append((CORRECTION, quote))
        if quote := phrases.frustration_in(text):
            found.append((FRUSTRATION, quote))
        return found

    def _claims(self, step: Step) -> list[Signal]:
        text = step.text[:_READ_CHARS]
        found = _claims_in(text)
        if found and (redacted := clean(text)) != text:  # whole, as a secret can span sentences
            found = _claims_in(redacted)
        return [self._signal(step, kind, AGENT, quote, before=before) for kind, quote, before in found]

    def _result(self, step: Step, command: str) -> Sequence[Signal]:
        step.failed = step.failed or shell_commands.has_failed_unseen(command, step.text)
        if step.failed and self._quotes_private(command, step.text):
            step.text = _WITHHELD
        elif step.failed and any(map(_NOTEBOOK_SIGN.search, (command, step.text))):
            step.text = _ABOUT_A_NOTEBOOK
        if not (step.failed or self.failures) or not (jobs := shell_commands.jobs_of(command)):
            return ()
        if step.failed:
            # Whatever was done before the last failure is no part of its fix.
            earlier = self.failures.get(jobs, {"tries": 0, "error": ""})
            error = error_of(step.text) or earlier["error"]
            failure = {"command": command, "error": error, "tries": earlier["tries"] + 1, "since": self.count}
            _hold(self.failures, jobs, failure)
            return ()
        # `pip install -e . && pytest` ends a failure of `pytest`, and `pytest || true` ends none.
        ended = [] if "||" in command else [jobs, *((job,) for job in jobs)]
        failures = [self.failures.pop(each) for each in ended if each in self.failures]
        found = [self._fixed(step, failure, command) for failure in failures if failure["error"]]
        self.passes.append((self.count, command))
        return found

    def _fixed(self, step: Step, failure: dict[str, Any], passed: str) -> Signal:
        between = dict.fromkeys(command for number, command in self.passes if number > failure["since"])
        detail = {
            "command": _command(failure["command"]),
            "passed": _command(passed),
            "error": failure["error"],
            "tries": failure["tries"],
            "paths": self._edited_since(failure["since"]),
            "commands": [_command(command) for command in list(between)[-_STEPS_KEPT:]],
        }
        text = f"`{detail['command']}` failed with `{failure['error']}`, and passed {_what_fixed(detail)}."
        return self._signal(step, FAILED, ENVIRONMENT, failure["error"], text, **detail)


def _claims_in(text: str) -> list[tuple[str, str, str]]:
    """Each claim's kind, its quote, and the sentence before it."""
    said, found = phrases.sentences(phrases.prose(text)), []
    for index, sentence in enumerate(said):
        if phrases.may_claim(sentence) and (kind := phrases.claim_in(sentence)):
            # "Found it." says nothing without the sentence after it.
            quote = sentence if len(sentence.split()) > 6 else " ".join(said[index : index + 2])
            found.append((kind, quote, _cut(said[index - 1], _DETAIL_CHARS) if index else ""))
    return found


def _what_fixed(failure: dict[str, Any]) -> str:
    done, how = [], []
    if failure["paths"]:
        done.append(f"editing {', '.join(failure['paths'])}")
    if failure["commands"]:
        done.append("running " + ", ".join(f"`{command}`" for command in failure["commands"][-3:]))
    if failure["passed"] != failure["command"]:
        how.append(f"as `{failure['passed']}`")
    if done:
        how.append(f"after {' and '.join(done)}")
    return " ".join(how) or "when run again"


def _hold(items: dict[Any, Any], key: object, value: object) -> None:
    items[key] = value
    if len(items) > _CARRIED:
        del items[next(iter(items))]
