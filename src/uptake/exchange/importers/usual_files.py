"""Where the other tools keep their files. `init` looks too, so this stays cheap."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from uptake.agents.claude_config import memory_file
from uptake.core.files import decoded, read_bytes
from uptake.core.parsing import parse_json
from uptake.core.repo import Repo, find_repo
from uptake.exchange.importers import rule_files

MEMORY_INDEX = "MEMORY.md"
_MEMORY = "Claude Code's memory"
_COMPOUND, _ENGRAM, _LOOP = "Compound Engineering", "Engram", "learning-loop"
# Settings come first, since they name the project and what is private. A store comes before its summaries.
_IN_A_REPOSITORY = {
    "learning-context.config.json": "LCS",
    ".learning-moments/config.json": "learning-moments",
    ".learning-moments/profile.md": "learning-moments",
    ".learning-moments/moments.jsonl": "learning-moments",
    ".learning-moments/ledger.jsonl": "learning-moments",
    ".session/config.json": "solokit",
    ".session/tracking/learnings.json": "solokit",
    ".session/history/session*summary.md": "solokit",
    ".engram/engram.db": _ENGRAM,
    ".engram/chunks/*.jsonl.gz": _ENGRAM,
    "engram-export.json": _ENGRAM,
    "docs/solutions/**/*.md": _COMPOUND,
}
_AT_HOME = {
    ".engram/engram.db": _ENGRAM,
    ".claude/learning-captures/*/scan*.md": _LOOP,
    ".claude/learning-captures/*/capture*.md": _LOOP,
    ".claude/learning-captures/*/scratch.md": _LOOP,
}
_OTHERWISE = ("*.jsonl", "*.jsonl.gz", "*.csv", "*.tsv", "*.md", "*.mdc", ".cursorrules", "*/*.md", "*/*.mdc")
_OPENING_ROWS = 20  # of a transcript, in which its folder is named
_OUR_BLOCK = re.compile(r"<!-- uptake:start -->.*<!-- uptake:end -->", re.DOTALL)
_MARK = re.compile(r"^<!-- [lp]-[0-9a-f]{4,32} -->(?: <!--.*-->)?\s*$", re.MULTILINE)


def is_ours(text: str) -> bool:
    """Whether uptake wrote this document."""
    return bool(_MARK.search(text))


def _matches(folder: Path, patterns: Iterable[str]) -> Iterator[Path]:
    return (path for pattern in patterns for path in sorted(folder.glob(pattern)) if path.is_file())


def _usual(repo: Repo) -> Iterator[tuple[str, Iterator[Path]]]:
    # What git ignores is only in the main checkout.
    roots = [(Path(root), _IN_A_REPOSITORY) for root in dict.fromkeys((repo.root, repo.main_root))]
    for folder, places in [*roots, (Path.home(), _AT_HOME)]:
        for pattern, tool in places.items():
            if tool != _COMPOUND or folder == Path(repo.root):
                yield tool, _matches(folder, [pattern])
    if moved := os.environ.get("ENGRAM_DATA_DIR"):
        yield _ENGRAM, _matches(Path(moved), ["engram.db"])
    if index := memory_file(repo):
        yield _MEMORY, _matches(index.parent, ["*.md"])


def usual_files(repo: Repo) -> list[Path]:
    return list(dict.fromkeys(path for _, paths in _usual(repo) for path in paths))


def is_another_projects(path: Path, repo: Repo) -> bool:
    """Whether it is a capture of a session that ran elsewhere. Only that session's transcript tells."""
    if path.parent.parent.name != "learning-captures":
        return False
    for transcript in path.parents[2].glob(f"projects/*/{glob.escape(path.parent.name)}.jsonl"):
        with suppress(OSError), transcript.open("rb") as rows:
            for line in islice(rows, _OPENING_ROWS):
                with suppress(ValueError):
                    if isinstance(row := parse_json(line), dict) and isinstance(row.get("cwd"), str):
                        found = find_repo(row["cwd"])
                        return found is None or found.common != repo.common
    return False


def tools_in_use(repo: Repo) -> list[str]:
    """The names of what `import` would find."""

    def is_worth_it(tool: str, path: Path) -> bool:
        return tool not in (_COMPOUND, _MEMORY) or (path.name.lower() != "readme.md" and _has_words(path))

    found = (tool for tool, paths in _usual(repo) if any(is_worth_it(tool, path) for path in paths))
    rules = (name for name in rule_files.at_the_root(repo.root) if _has_words(Path(repo.root, name)))
    return list(dict.fromkeys([*map(rule_files.kind_of, rules), *found]))


def _has_words(path: Path) -> bool:
    """Other than uptake's own, headings and imports. A link has none of its own."""
    text = _OUR_BLOCK.sub("", decoded(read_bytes(str(path.parent.resolve()), path.name) or b""))
    return not is_ours(text) and bool(re.search(r"^[^#@<\n]*\w", text, re.MULTILINE))


def files_in(folder: Path) -> list[Path]:
    """In a repository, or in a tool's folder at any depth of its usual place."""
    if (folder / ".git").exists():
        rules = [folder / name for name in rule_files.at_the_root(str(folder))]
        return [*_matches(folder, _IN_A_REPOSITORY), *rules]
    if folder.resolve().name == "solutions":
        return list(_matches(folder, ["**/*.md"]))
    parts = [pattern.split("/") for pattern in (*_IN_A_REPOSITORY, *_AT_HOME)]
    tails = ["/".join(each[start:]) for each in parts for start in range(len(each))]
    named = [tail for tail in tails if tail not in ("**/*.md", "*.md", "*.jsonl.gz")]
    return list(dict.fromkeys(_matches(folder, named))) or list(_matches(folder, _OTHERWISE))
