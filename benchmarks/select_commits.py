"""The commits of a real clone as tasks for `select`: each message, set in the tree of its parent.

The rule for the sample: of the latest 300 commits that have one parent, a subject of three words or more, and
edits to between one and three existing files of code, every third.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.select_tasks import Task, run
from uptake.code.symbols import symbols
from uptake.core.paths import role_of

_LATEST, _EVERY = 300, 3
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? ", re.MULTILINE)


def tasks_of(source: Path, root: Path) -> list[Task]:
    """Oldest first, so that an index can follow them. `source` is cloned to `root`, and left as it is."""
    run("git", "clone", "--shared", "--no-checkout", str(source), str(root))
    form = ("--no-merges", "--min-parents=1", "--topo-order", "--no-renames", "--diff-filter=M")
    log = run("git", "log", *form, "--max-count=3000", "--name-only", "--format=%x00%H%x00%B%x00", cwd=root)
    fields = log.split("\0")[1:]
    tasks = []
    for commit, message, names in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        paths = names.strip().split("\n")
        gold, tests = ([path for path in paths if role_of(path) == role] for role in ("code", "test"))
        if 1 <= len(gold) <= 3 and len(message.partition("\n")[0].split()) >= 3:
            tasks.append({"commit": commit, "query": message.strip(), "gold": gold, "gold_tests": tests})
    place = {"set": root.name, "package": root.name, "root": root}
    return [
        task | place | {"functions": list(_functions(root, task["commit"], task["gold"]))}
        for task in reversed(tasks[:_LATEST:_EVERY])
    ]


def check_out(task: Task) -> None:
    """The commit itself, and all that came after it, are then no ancestors of HEAD."""
    run("git", "checkout", "--force", "--detach", f"{task['commit']}^", cwd=task["root"])


def _functions(root: Path, commit: str, paths: list[str]) -> Iterator[tuple[str, int, int]]:
    """The path, first line and last line of each function that the commit changed, as it was before."""
    for path in paths:
        diff = run("git", "diff", "-U0", f"{commit}^", commit, "--", path, cwd=root)
        hunks = [(int(first), int(length or 1)) for first, length in _HUNK.findall(diff)]
        for symbol in symbols(path, run("git", "show", f"{commit}^:{path}", cwd=root)):
            start, end = symbol.start_line, symbol.end_line
            # Lines that were added after a function's last are not counted as its own.
            is_changed = any(
                first <= end and start < first + length if length else start <= first < end
                for first, length in hunks
            )
            if is_changed and symbol.kind in ("function", "method"):
                yield path, start, end
