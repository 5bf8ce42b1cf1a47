"""What a client's modules in this package have. Hooks import it only for type checking."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from uptake.agents.event import Event, Reply
from uptake.agents.steps import Step
from uptake.core.repo import Repo


class Adapter(Protocol):
    """`NAME.py`: the input and output of its hooks."""

    MOMENTS: dict[str, str]  # by the client's name for each event that we hook
    # The client sets these for its agent's commands. The second holds the session's id.
    SHELL_VARIABLE: str
    SESSION_VARIABLE: str
    SLASH: str  # what is typed before a command's name

    def parse(self, payload: dict[str, Any]) -> Event | None:
        """The event, or None for one that uptake has no use for, or that another client sent."""

    def render(self, event: Event, reply: Reply) -> dict[str, Any] | list[dict[str, Any]]: ...

    def uses_tool(self, row: dict[str, Any]) -> bool:
        """Whether this row of its transcript is the agent calling a tool, of any kind."""


class LateReplies(Protocol):
    """What `NAME.py` also has, if the end of a turn comes without the agent's reply."""

    def last_reply(self, event: Event) -> str: ...


class Reader(Protocol):
    """`NAME_transcript.py`. It is also given the rows of other clients."""

    KEPT_IN: tuple[str, ...]  # patterns of its transcripts, in the client's own folder

    def session_of(self, row: dict[str, Any]) -> str | None: ...

    def folder_of(self, row: dict[str, Any], transcript: Path, likely: Sequence[str]) -> str | None:
        """Where the session ran, if this row tells and is not a subagent's. `likely` helps with a hash."""

    def steps(self, row: dict[str, Any], memory: dict[str, Any]) -> list[Step] | None:
        """None for a row that is not understood. `memory` is JSON that is kept from row to row."""


class Config(Protocol):
    """`NAME_config.py`, for a client that has a memory."""

    def memory_file(self, repo: Repo) -> Path | None: ...

    def plugins(self, repo: Repo) -> list[str]: ...
