"""A lesson as an entry in a list, or as a file of its own."""

from __future__ import annotations

import datetime
import math
import re
from typing import Any

import yaml

from uptake.core.plain_text import one_line
from uptake.lessons.already_loaded import mark
from uptake.store.lessons import Lesson
from uptake.text.slugs import slug
from uptake.wrapup.routes.managed_section import MORE
from uptake.wrapup.routes.stable_markdown import heading, list_item, page

_LINE_CHARS = 120
_PLAIN = re.compile(r"[A-Za-z][\w ,./()-]*")  # what YAML may hold without quotes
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


def height(lesson: Lesson) -> int:
    """As an entry, in lines as they were typed."""
    lines = filter(str.strip, f"- {_words(lesson)}".splitlines())
    return sum(math.ceil(len(line) / _LINE_CHARS) for line in lines)


def title_of(lesson: Lesson) -> str:
    title = lesson.title or re.split(r"(?<=[.:!?])\s|\n", lesson.content, maxsplit=1)[0]
    if len(title := one_line(title)) > _LINE_CHARS:
        title = title[:_LINE_CHARS].rsplit(" ", 1)[0] + "…"
    # Clients take the first "---" for the end of front matter, wherever it stands.
    return re.sub("-{3,}", "--", title).rstrip(".:") or lesson.handle


def slug_of(lesson: Lesson) -> str:
    return slug(title_of(lesson), f"lesson-{lesson.handle}")


def entry(lesson: Lesson, text: str | None = None) -> str:
    return list_item(text or _words(lesson), mark(lesson.handle))


def _words(lesson: Lesson) -> str:
    return f"{lesson.content} ({lesson.context})" if lesson.context else lesson.content


def pointer(lesson: Lesson, path: str) -> str:
    return entry(lesson, f"{title_of(lesson)}: read `{path}` first.")


def more(path: str) -> str:
    return list_item(f"More lessons are in `{path}`.", mark(MORE))


def dated_entry(lesson: Lesson) -> str:
    return entry(lesson, f"{_date(lesson)}: {lesson.content}")


def companion(lesson: Lesson) -> str:
    return _file(lesson, {}, page(lesson.content))


def scoped_rule(lesson: Lesson) -> str:
    patterns = [
        re.sub(r"([*?\[\]{}])", r"\\\1", anchor["path"]) + ("**" if anchor["path"].endswith("/") else "")
        for anchor in lesson.anchors
    ]
    header = _front_matter({"paths": list(dict.fromkeys(patterns))})
    return f"{header}{page(lesson.content)}{_ending(lesson)}"


def skill(lesson: Lesson, name: str) -> str:
    text = _file(lesson, {"name": name, "description": title_of(lesson)}, page(lesson.content))
    # In a skill, !`command` and a fence that opens with ! would be run when it loads.
    return re.sub(r"(?<=```)(?=!)|(?<=!)(?=`)", " ", text)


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
    return _file(lesson, header, "\n\n".join(f"## {name}\n\n{page(text)}" for name, text in sections.items()))


def _date(lesson: Lesson) -> datetime.date:
    return datetime.date.fromtimestamp(lesson.at)


def _front_matter(header: dict[str, Any]) -> str:
    """Quoted and indented as Prettier would."""
    lines = []
    for name, value in header.items():
        if isinstance(value, list):
            lines += [f"{name}:", *(f"  - {_scalar(each)}" for each in value)]
        else:
            lines.append(f"{name}: {_scalar(value)}")
    return "\n".join(["---", *lines, "---\n\n"]) if header else ""


def _scalar(value: object) -> str:
    if not isinstance(value, str):
        return str(value)
    if _PLAIN.fullmatch(value) and yaml.safe_load(value) == value:
        return value
    if '"' in value and "\\" not in value and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    return yaml.dump(value, default_style='"', allow_unicode=True, width=math.inf).strip()


def _file(lesson: Lesson, header: dict[str, Any], body: str) -> str:
    return f"{_front_matter(header)}{heading(1, title_of(lesson))}\n\n{body}{_ending(lesson)}"


def _ending(lesson: Lesson) -> str:
    return f"\n\n{mark(lesson.handle)} <!-- markdownlint-disable-file -->\n"
