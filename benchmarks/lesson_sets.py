"""Lessons to fill a store with, for the benchmarks of speed."""

from __future__ import annotations

import ast
import json
import random
import sysconfig
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from benchmarks.sandbox import Project

DATA = Path(__file__).parent / "data"
_NOT_PROSE = {"test", "tests", "site-packages", "idle_test", "encodings"}


def read(name: str) -> list[dict]:
    return [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text("utf-8").splitlines()]


def as_jsonl(project: Project, lessons: Iterable[dict]) -> str:
    """A file to import, beside the repository."""
    file = project.repo.root.with_name("lessons.jsonl")
    fields = ("content", "category", "tags")
    file.write_text("".join(json.dumps({name: each[name] for name in fields}) + "\n" for each in lessons))
    return str(file)


@cache
def paragraphs() -> list[str]:
    """Real prose about software, of a lesson's length: the docstrings of Python's standard library."""
    root, found = Path(sysconfig.get_path("stdlib")), set()
    for path in root.rglob("*.py"):
        if _NOT_PROSE.isdisjoint(path.relative_to(root).parts):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                    found |= {
                        " ".join(part.split()) for part in (ast.get_docstring(node) or "").split("\n\n")
                    }
    return sorted(text for text in found if 60 <= len(text) <= 300 and ">>>" not in text)


def crowd(number: int) -> list[dict]:
    """Each is half a lesson and half a paragraph, so that any prompt shares words with thousands."""
    chance, lessons, made = random.Random(0), read("lessons") + read("second-lessons"), []
    for index in range(number):
        lesson = chance.choice(lessons)
        words = lesson["content"].split()
        words = chance.sample(words, len(words) // 2) + chance.choice(paragraphs()).split()[:12]
        made.append(lesson | {"content": f"{' '.join(words)} ({index})"})
    return made


def documents(number: int) -> list[dict]:
    """Of about 4,000 characters, as real solution documents are."""
    chance = random.Random(0)
    return [
        lesson | {"content": "\n\n".join([lesson["content"], *chance.sample(paragraphs(), 30)])}
        for lesson in crowd(number)
    ]
