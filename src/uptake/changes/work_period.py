"""What lies between two boundaries of a session, in one work tree or in one of its submodules."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace

from uptake.core.submodules import holder_of, root_of
from uptake.store.change_log import Snapshot, Touch

SLACK = 2.0  # seconds round a command in which a file's change may be its doing


@dataclass(frozen=True)
class WorkPeriod:
    root: str
    before: Snapshot | None  # None if the agent entered this work tree in mid-turn
    after: Snapshot
    touches: list[Touch]
    blob: Callable[[str], str | None]
    is_stashed: bool = False  # the work is in a stash, so the files on the disk say nothing of it
    crowd: Container[str] = ()  # the files that were untracked before, if `before` does not list them all

    @property
    def began(self) -> float:
        return self.before.at if self.before else min(touch.started for touch in self.touches)

    def was_in_crowd(self, path: str) -> bool:
        """Then it was there already, and what it held is not known."""
        return self.before is not None and path not in self.before.files and path in self.crowd

    def by_repository(self) -> Iterator[tuple[str, WorkPeriod]]:
        """Its own, and then each submodule's in which anything happened, with paths from that folder/."""
        folders = {*self.after.submodules, *(self.before.submodules if self.before else ())}
        for folder in ["", *sorted(folders)]:
            before, after = (_part(each, folder, folders) for each in (self.before, self.after))
            touches = [
                touch.but(path=touch.path and touch.path.removeprefix(folder))
                for touch in self.touches
                if touch.path is None or holder_of(touch.path, folders) == folder
            ]
            is_idle = folder and before and after and vars(before.but(at=after.at)) == vars(after)
            if after and touches and not is_idle:
                root = root_of(self.root, folder) if folder else self.root
                yield folder, replace(self, root=root, before=before, after=after, touches=touches)


def _part(snapshot: Snapshot | None, folder: str, folders: set[str]) -> Snapshot | None:
    """None for a submodule that it has not looked into."""
    if snapshot is None or not folders:
        return snapshot
    state = snapshot.submodules.get(folder) if folder else (snapshot.at, snapshot.head, snapshot.stashes)
    if not state:
        return None
    at, head, stashes = state
    files = {
        path.removeprefix(folder): entry
        for path, entry in snapshot.files.items()
        if holder_of(path, folders) == folder
    }
    crowds = {"": snapshot.crowds[folder]} if folder in snapshot.crowds else {}
    return Snapshot(at=at, head=head, files=files, stashes=stashes, crowds=crowds)
