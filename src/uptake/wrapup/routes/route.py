"""What approving a lesson would write."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from uptake.core.plain_text import storable
from uptake.store.proposals import Placement
from uptake.wrapup.routes.destinations import STORE
from uptake.wrapup.routes.managed_section import lines_of


@dataclass(frozen=True)
class Write:
    path: Path
    before: str | None
    after: str
    placement: Placement
    is_private: bool = False  # then only the new lines are shown

    def diff(self) -> Iterator[str]:
        name = self.placement.path
        old = "/dev/null" if self.before is None else name
        before, after = lines_of(self.before or ""), lines_of(self.after)
        if self.is_private:
            had = set(map(str.strip, before))
            before, after = [], [line for line in after if line.strip() not in had]
        for line in difflib.unified_diff(before, after, old, name, n=1):
            yield storable(line).removesuffix("\n").removesuffix("\r")
            if not line.endswith("\n"):
                yield "\\ No newline at end of file"


@dataclass
class Route:
    destination: str = STORE
    writes: list[Write] = field(default_factory=list)  # a file comes before the pointer to it
    moved: list[Placement] = field(default_factory=list)  # other lessons, in the overflow file
    notes: list[str] = field(default_factory=list)

    @property
    def diff(self) -> str:
        return "\n".join(line for write in self.writes for line in write.diff())
