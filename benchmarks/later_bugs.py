"""Whether the request shows a model the function that a later commit had to fix.

python -m benchmarks.later_bugs derive REPOSITORY > cases.jsonl
python -m benchmarks.later_bugs score REPOSITORY cases.jsonl [--limit N]

A case is a function that an agent's commit changed, with a line that a later "fix" commit removed or rewrote.
A fix that only adds lines is missed. The score rewards size, so it measures coverage and not insight.
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.sandbox import sandbox
from support.repository import Repository
from uptake.code import history
from uptake.code.references import is_example
from uptake.code.symbol_diff import SymbolChange, symbol_changes
from uptake.core.paths import role_of

Case = dict[str, Any]

LEAST_CHANGED, MOST_FIXED, MOST_FIX_FILES = 4, 3, 8  # so that there is a choice, and the fix is no rework
TARGETS = {"sent": 0.8, "among the first three": 0.5}


def clone(source: Path, folder: Path) -> Repository:
    """With no files checked out. Its index supplies .gitattributes."""
    Repository(folder).git("clone", "-q", "--shared", "--no-checkout", source, "clone")
    repo = Repository(folder / "clone")
    repo.git("read-tree", "HEAD")
    return repo


def agent_commits(repo: Repository) -> list[str]:
    """In order of hash, so that the first few are a sample."""
    return sorted(repo.git("rev-list", "--no-merges", "-i", "--grep=Co-Authored-By: Claude", "HEAD").split())


def changed_functions(repo: Repository, commit: str) -> list[SymbolChange]:
    root = str(repo.root)
    changes = symbol_changes(history.file_changes(root, history.resolve(root, commit), []))
    functions = (change for change in changes if change.after and change.after.kind in ("function", "method"))
    return [each for each in functions if role_of(each.path) == "code" and not is_example(each.path)]


def origins(repo: Repository, fix: str) -> dict[str, set[tuple[str, int]]]:
    """By commit, the place there of each line that the fix took out."""
    edited = repo.git("diff-tree", "-r", "-z", "--name-only", "--diff-filter=M", "--no-commit-id", fix)
    paths = [path for path in edited.split("\0") if role_of(path) == "code"]
    found = defaultdict(set)
    for path in paths if len(paths) <= MOST_FIX_FILES else []:
        hunks = re.findall(
            r"(?m)^@@ -(\d+)(?:,(\d+))? ", repo.git("diff", "-wU0", f"{fix}^", fix, "--", path)
        )
        if spans := [f"-L{first},+{count or 1}" for first, count in hunks if count != "0"]:
            blamed = repo.git("blame", "-wnfls", "--root", "-M", "-C", *spans, f"{fix}^", "--", path)
            for commit, source, line in re.findall(r"(?m)^(\w+) (.+?) +(\d+) +\d+\)", blamed):
                found[commit].add((source, int(line)))
    return found


def derive(repo: Repository) -> Iterator[list[Case]]:
    """The cases of each pair of a commit and its fix."""
    signed = set(agent_commits(repo))
    for fix in sorted(re.findall(r"(?im)^(\w+) fix", repo.git("log", "--no-merges", "--format=%H %s"))):
        for commit, lines in sorted(origins(repo, fix).items()):
            changed = changed_functions(repo, commit) if commit in signed else []
            fixed = [each for each in changed if any((each.path, line) in lines for line, _ in each.added)]
            if len(changed) >= LEAST_CHANGED and 0 < len(fixed) <= MOST_FIXED:
                yield [
                    {"commit": commit, "fix": fix, "path": each.path, "symbol": each.name}
                    | {"start_line": each.symbol.start_line, "end_line": each.symbol.end_line}
                    for each in fixed
                ]


def listed(prompt: str) -> list[tuple[str, set[int]]]:
    """The path and line numbers of each symbol that may be asked about, in the order sent."""
    section = re.split(r"\n##? ", prompt.partition("\n## Changed code\n")[2])[0]
    return [
        (part.partition(" | ")[0], set(map(int, re.findall(r"(?m)^ *(\d+) ", part))))
        for part in section.split("\n### path: ")[1:]
    ]


def score(repo: Repository, cases: list[Case]) -> Counter[str]:
    request = repo.data("quiz", cases[0]["commit"], "--dry-run")["request"]
    hits = [
        any(
            case["path"] == path and case["start_line"] <= n <= case["end_line"]
            for case in cases
            for n in lines
        )
        for path, lines in listed(request["prompt"] if request else "")
    ]
    return Counter({"pairs": 1, "sent": int(any(hits)), "among the first three": int(any(hits[:3]))})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["derive", "score"])
    parser.add_argument("repository", type=lambda name: Path(name).resolve())
    parser.add_argument("cases", type=Path, nargs="?")
    parser.add_argument("--limit", type=int, help="pairs, at most")
    options = parser.parse_args()
    if options.action == "score" and not options.cases:
        parser.error("score needs the file that derive wrote")
    with sandbox() as box:
        repo = clone(options.repository, box.folder)
        if options.action == "derive":
            for cases in islice(derive(repo), options.limit):
                print(*map(json.dumps, cases), sep="\n", flush=True)
            return
        pairs = defaultdict(list)
        for case in map(json.loads, options.cases.read_text().splitlines()):
            pairs[case["commit"], case["fix"]].append(case)
        total = sum((score(repo, cases) for cases in islice(pairs.values(), options.limit)), Counter[str]())
    for name, target in TARGETS.items():
        share = total[name] / max(1, total["pairs"])
        print(f"{name}: {total[name]} of {total['pairs']}, {share:.0%} (target {target:.0%})")


if __name__ == "__main__":
    main()
