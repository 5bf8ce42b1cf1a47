"""Find the files and symbols of the repository that a lesson names."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from math import sqrt

from uptake.core.git import work_tree_files
from uptake.core.paths import is_private
from uptake.core.plain_text import storable
from uptake.lessons.drafts import MAX_ANCHORS
from uptake.project import Project
from uptake.store.lessons import Lesson

_URL = re.compile(r"://\S+")
_PATH = re.compile(r"[\w./\\@+-]+")
_SPACED = re.compile(r"`([^`\n]{1,200})`")  # a path may have spaces or brackets
_SYMBOL = re.compile(r"(?:`|::)([A-Za-z_][\w.]{2,100})[`(]")
_LIKE_CODE = re.compile(r"[_.]|[a-z][A-Z]")  # `open` or `Store` may as well be a word
_PARSED_AT_ONCE = 2000  # files, while a person waits


class Finder:
    """Git is asked, and code is parsed, only when a lesson needs it."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def in_each(self, found: Sequence[Lesson]) -> list[dict[str, float]]:
        """How much each lesson is about each PATH[::SYMBOL], most first."""
        texts = [_text_of(lesson) for lesson in found]
        names = [
            list(filter(_LIKE_CODE.search, _SYMBOL.findall(text))) if lesson.is_long else []
            for lesson, text in zip(found, texts, strict=True)
        ]
        defined = self._definitions(set().union(*names))
        weights = []
        for lesson, text, its_names in zip(found, texts, names, strict=True):
            places = self._files_in(text, lesson.source_file)
            places.update(defined[name] for name in its_names if name in defined)
            # A document that lists thirty files is less about each than one that names a single file.
            scale = sqrt(places.total())
            weights.append({place: times / scale for place, times in places.most_common(MAX_ANCHORS)})
        return weights

    def file_ending(self, ending: str) -> str | None:
        """The one file whose path ends so, in any letter case."""
        name = posixpath.basename(ending).casefold()
        found = [path for path in self._by_name.get(name, ()) if path.casefold().endswith(ending.casefold())]
        return found[0] if len(found) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in dict.fromkeys(work_tree_files(self.project.root)):
            if storable(path) == path:
                found.setdefault(posixpath.basename(path).casefold(), []).append(path)
        return found

    def _files_in(self, text: str, source: str | None) -> Counter[str]:
        words = Counter(word.rstrip(".") for word in _PATH.findall(_URL.sub("", text)))
        words.update(span for span in _SPACED.findall(text) if not _PATH.fullmatch(span))
        found: Counter[str] = Counter()
        for word, times in words.items():
            if ("." in word or "/" in word) and (path := self._file_named(word, source)) and path != source:
                found[path] += times
        return found

    def _file_named(self, word: str, source: str | None) -> str | None:
        """By its path from the root or from the document, or by an end of its path that no other has."""
        word = word.replace("\\", "/").removeprefix("@")
        namesakes = self._by_name.get(posixpath.basename(word).casefold())
        if not namesakes:
            return None
        beside = posixpath.join(posixpath.dirname(source or ""), word)
        for path in map(posixpath.normpath, (word.lstrip("/"), beside)):
            if path in namesakes:
                return path
        ending = [path for path in namesakes if path.endswith(f"/{word}")]
        is_sure = len(ending) == 1 and not is_private(ending[0], self.project.settings["privacy.ignore"])
        return ending[0] if is_sure else None

    def _definitions(self, names: set[str]) -> dict[str, str]:
        """PATH::SYMBOL, for each name that only one file defines."""
        if not names:
            return {}
        from uptake.code.symbol_index import SymbolIndex

        with closing(SymbolIndex(self.project)) as index:
            if len(index.stamps) > _PARSED_AT_ONCE and not self.project.in_background:
                return {}
            located = {(each.name, each.path) for each in index.named(names)}
        files = Counter(name for name, _ in located)
        return {name: f"{path}::{name}" for name, path in located if files[name] == 1}


def _text_of(lesson: Lesson) -> str:
    """Nothing, if somebody has said what it is about, or if it is about another repository."""
    if lesson.anchors or lesson.borrowed:
        return ""
    return "\n".join(filter(None, (lesson.title, lesson.context, lesson.content)))
