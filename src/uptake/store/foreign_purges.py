"""Purges that somebody else made, or that are about somebody else's lesson."""

from __future__ import annotations

from uptake.store.database import Store

ACTOR = "someone else"  # of the revision that archives a lesson in place of erasing it


def note(store: Store, lesson: str, kept: bool) -> None:
    """`kept` if the lesson stays in this store, so that a later tombstone of it is the person's own."""
    store.insert("foreign_purge", {"lesson": lesson, "kept": kept}, "REPLACE")


def is_noted(store: Store, lesson: str) -> bool:
    return bool(store.row("SELECT 1 FROM foreign_purge WHERE lesson = ?", lesson))


def stays_here(store: Store, lesson: str) -> bool:
    """Whether its tombstone must not go to a server."""
    return bool(store.row("SELECT 1 FROM foreign_purge WHERE lesson = ? AND NOT kept", lesson))
