"""A lesson as an entry in a list, or as a file of its own."""

from __future__ import annotations

import datetime
import math
import re
from typing import Any

from markdown_it import MarkdownIt

from uptake.core.plain_text import inert, one_line
from uptake.lessons.already_loaded import mark
from uptake.store.lessons import Lesson
from uptake.text import front_matter
from uptake.text.slugs import slug
from uptake.wrapup.routes.managed_section import MORE

_LINE_CHARS = 120
_IMPORT = r"(?<![^\W_]|\\)@(?=[\w./~-])"
# Fenced code, and code that starts with "@". In a list, Claude Code imports even from inside other code.
_CODE_OR_IMPORT = re.compile(rf"(^ *```[^`\n]*\n.*?^ *```|`@[^`\s]+`)|{_IMPORT}", re.DOTALL | re.MULTILINE)
# Folder, problem type and what shows it, in the Compound Engineering format. The first that fits.
_PROBLEMS = (
    ("security-issues", "security_issue", r"vulnerab|injection|xss|csrf|certificate"),
    ("database-issues", "database_issue", r"sql|database|postgres|migration|deadlock"),
    ("performance-issues", "performance_issue", r"out of memory|too slow|memoryerror"),
    ("integration-issues", "integration_issue", r"connection|econn|\bhttp|timed out"),
    (
        "build-errors",
        "build_error",
        r"no module|cannot find (?:module|package)|not found|build|compil|\btsc\b|install",
    ),
    ("test-failures", "test_failure", r"test|assert|spec\b"),
    ("runtime-errors", "runtime_error", r""),
)


def as_text(text: str) -> str:
    """Text that opens no comment, and has no `@path` by which a client would import a file."""
    text = inert(text).replace("<!--", "&lt;!--")
    careful = _CODE_OR_IMPORT.sub(lambda found: found[1] or "\\@", text)
    if "@" not in careful:
        return careful
    # Stray backticks can make prose look like code.
    tokens = MarkdownIt().disable(["text_join"]).parse(careful)
    leaves = (leaf for token in tokens for leaf in token.children or [token])
    exposed = {"text": _IMPORT, "html_block": _IMPORT, "code_inline": r"\s@"}
    if any(leaf.type in exposed and re.search(exposed[leaf.type], leaf.content) for leaf in leaves):
        return re.sub(_IMPORT, r"\\@", text)
    return careful


def height(text: str) -> int:
    return sum(math.ceil(len(line) / _LINE_CHARS) for line in text.splitlines())


def title_of(lesson: Lesson) -> str:
    title = lesson.title or re.split(r"(?<=[.:!?])\s|\n", lesson.content, maxsplit=1)[0]
    if len(title := one_line(title)) > _LINE_CHARS:
        title = title[:_LINE_CHARS].rsplit(" ", 1)[0] + "…"
    # Clients take the first "---" for the end of front matter, wherever it stands.
    return re.sub("-{3,}", "--", title).rstrip(".:") or lesson.handle


def slug_of(lesson: Lesson) -> str:
    return slug(title_of(lesson), f"lesson-{lesson.handle}")


def entry(lesson: Lesson, text: str | None = None) -> str:
    context = f" ({lesson.context})" if lesson.context else ""
    # Blank lines go first, since that can change what is code.
    lines = [line for line in (text or lesson.content + context).split("\n") if line.strip()]
    first, *rest = as_text("\n".join(lines).strip()).split("\n")
    return "".join([f"- {first.strip()} {mark(lesson.handle)}\n", *(f"  {line.rstrip()}\n" for line in rest)])


def pointer(lesson: Lesson, path: str) -> str:
    return entry(lesson, f"{title_of(lesson)}: read `{path}` first.")


def more(path: str) -> str:
    return f"- {as_text(f'More lessons for this work are in `{path}`.')} {mark(MORE)}\n"


def dated_entry(lesson: Lesson) -> str:
    return entry(lesson, f"{_date(lesson)}: {lesson.content}")


def companion(lesson: Lesson) -> str:
    return _file(lesson, {}, as_text(lesson.content))


def scoped_rule(lesson: Lesson) -> str:
    patterns = [
        re.sub(r"([*?\[\]{}])", r"\\\1", anchor["path"]) + ("**" if anchor["path"].endswith("/") else "")
        for anchor in lesson.anchors
    ]
    header = _front_matter({"paths": list(dict.fromkeys(patterns))})
    return f"{header}{as_text(lesson.content)}\n\n{mark(lesson.handle)}\n"


def skill(lesson: Lesson, name: str) -> str:
    text = _file(lesson, {"name": name, "description": title_of(lesson)}, as_text(lesson.content))
    # In a skill, !`command` and a fence that opens with ! would be run when it loads.
    return re.sub(r"(?<=```)!+|!+(?=`)", lambda found: f" {found[0]} ", text)


def problem_of(lesson: Lesson) -> tuple[str, str]:
    text = f"{lesson.title} {lesson.content}".lower()
    by_category = {"security": _PROBLEMS[0], "performance_insights": _PROBLEMS[2]}
    return by_category.get(lesson.category, next(row for row in _PROBLEMS if re.search(row[2], text)))[:2]


def solution(lesson: Lesson, parts: dict[str, Any]) -> str:
    folder, problem = problem_of(lesson)
    files, symptoms = parts.get("files") or [], parts.get("symptoms") or [title_of(lesson)]
    header = {
        "title": title_of(lesson),
        "date": _date(lesson),
        "category": folder,
        "module": files[0] if files else lesson.project,
        "problem_type": problem,
        "component": {"test_failure": "testing_framework", "database_issue": "database"}.get(
            problem, "tooling"
        ),
        "symptoms": [one_line(symptom) for symptom in symptoms[:5]],
        "root_cause": "logic_error" if files else "incomplete_setup",
        "resolution_type": "code_fix" if files else "environment_setup",
        "severity": "high" if problem == "security_issue" else "medium",
    } | ({"tags": lesson.tags} if lesson.tags else {})
    check = f"Run `{parts['command']}` after a change here." if parts.get("command") else "Not recorded."
    sections = {
        "Problem": lesson.content,
        "Symptoms": "\n".join(f"- {one_line(symptom)}" for symptom in symptoms),
        "Solution": parts.get("fix") or lesson.content,
        "Why This Works": parts.get("cause") or "The cause was not established.",
        "Prevention": parts.get("prevention") or check,
    }
    return _file(
        lesson, header, "\n\n".join(f"## {name}\n\n{as_text(text)}" for name, text in sections.items())
    )


def _date(lesson: Lesson) -> datetime.date:
    return datetime.date.fromtimestamp(lesson.at)


def _front_matter(header: dict[str, Any]) -> str:
    return front_matter.render(header) + "\n" if header else ""


def _file(lesson: Lesson, header: dict[str, Any], body: str) -> str:
    return f"{_front_matter(header)}# {as_text(title_of(lesson))}\n\n{body}\n\n{mark(lesson.handle)}\n"
