"""A stand-in for a client's own folder, without the instructions that it would add to every request."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from uptake.core.files import write_whole
from uptake.models.backend import ModelError


@contextmanager
def linked(places: Mapping[Path, Path]) -> Iterator[None]:
    """Link each place to its original. The login is never copied, so a refreshed token is the person's."""
    made = {link: original for link, original in places.items() if _link(link, original)}
    files = {link: link.lstat() for link, original in made.items() if original.is_file()}
    try:
        yield
    finally:
        for link, before in files.items():
            # A client that saves a file by renaming another has replaced the link.
            if link.is_file() and not os.path.samestat(link.lstat(), before):
                write_whole(made[link], link.read_bytes(), private=True)


def _link(link: Path, original: Path) -> bool:
    link.parent.mkdir(parents=True, exist_ok=True)
    try:
        link.symlink_to(original.absolute(), original.is_dir())
    except OSError:  # Windows allows symbolic links only in its developer mode
        if not original.is_file():
            return False
        try:
            link.hardlink_to(original)
        except OSError as error:
            message = f"{original} cannot be linked to ({error.strerror}), so nothing is sent."
            raise ModelError("not_installed", message, "Allow symbolic links.") from None
    return True
