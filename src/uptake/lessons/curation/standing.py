"""The lessons that are never archived for disuse: each is there for a day that may be long in coming."""

from __future__ import annotations

import re

from uptake.store import followed, lesson_files, lessons, proposals
from uptake.store.database import Store
from uptake.store.lessons import PINNED, Lesson

SECURITY = "security"
_RULE = re.compile(
    r"\b(?:always|never|must(?:n['\u2019]?t)?|forbidden|under no circumstances)\b"
    r"|(?:^|[.;:,!] )(?:please )?(?:do not|don['\u2019]?t)\b",
    re.IGNORECASE | re.MULTILINE,
)


def is_standing(store: Store, lesson: Lesson) -> bool:
    """It stands for those that were merged into it, too."""
    return lesson_files.is_shared(store, lesson.id) or any(
        _stands(store, each) for each in lessons.with_duplicates(store, lesson)
    )


def _stands(store: Store, lesson: Lesson) -> bool:
    return bool(
        lesson.anchors
        or lesson.enforce
        or lesson.source in followed.UNSHARED  # it stays for as long as its file says it
        or lesson.category == SECURITY
        or any(tag.casefold() in (SECURITY, PINNED) for tag in lesson.tags)
        or _RULE.search(f"{lesson.title or ''}\n{lesson.content}")
        or proposals.marked(store, lesson.handle)
    )
