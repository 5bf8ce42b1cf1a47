"""How much of a real commit `teach` shows, and whether it names the commit's test.

python -m benchmarks.teach REPOSITORY... [--commits 20] [--skip 0]
"""

from __future__ import annotations

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.sandbox import sandbox
from support.repository import Repository
from uptake.core.paths import role_of
from uptake.text.tokens import tokens

BUDGET = 8000


def changed(repo: Repository, commit: str, role: str, how: str) -> list[str]:
    listed = repo.git(
        "diff", "--name-only", "-z", "--no-renames", f"--diff-filter={how}", f"{commit}^", commit
    )
    return [path for path in listed.split("\0") if path and role_of(path) == role]


def commits_of(repo: Repository) -> Iterator[str]:
    """Newest first, those that edit both code and a test that was there before, and whose diff fits."""
    for commit in repo.git("rev-list", "--min-parents=1", "--max-parents=1", "HEAD").split():
        if changed(repo, commit, "code", "M") and changed(repo, commit, "test", "M"):
            diff = repo.git("diff", f"{commit}^", commit)
            if tokens(diff.encode(errors="replace").decode()) <= BUDGET:
                yield commit


def added_lines(repo: Repository, commit: str) -> set[tuple[str, int]]:
    """As git sees them, in every file, without blank ones."""
    found, path, number = set(), "", 0
    for line in repo.git("diff", "-U0", "-M", "--output-indicator-new=>", f"{commit}^", commit).split("\n"):
        if line.startswith("+++ "):
            path = line[6:].rstrip("\t")
        elif hunk := re.match(r"@@ \S+ \+(\d+)", line):
            number = int(hunk[1])
        elif line.startswith(">"):
            if line[1:].strip():
                found.add((path, number))
            number += 1
    return found


def without_tests(repo: Repository, commit: str) -> str:
    """The same commit, as if it had touched no test."""
    repo.git("read-tree", commit)
    repo.git("reset", "-q", f"{commit}^", "--", *changed(repo, commit, "test", "AMD"))
    title = repo.git("log", "-1", "--format=%s", commit)
    return repo.git("commit-tree", repo.git("write-tree"), "-p", f"{commit}^", "-m", title)


def measure(repo: Repository, commit: str) -> Counter[str]:
    whole, bare = (
        repo.data("teach", each, "--budget", BUDGET) for each in (commit, without_tests(repo, commit))
    )
    added, tests = added_lines(repo, commit), changed(repo, commit, "test", "M")
    shown = {
        (chunk["path"], line)
        for chunk in whole["code"] + whole["tests"]
        for line in range(chunk["start_line"], chunk["end_line"] + 1)
    }
    named, found = ([chunk["path"] in tests for chunk in each["tests"]] for each in (whole, bare))
    assert max(whole["tokens"], bare["tokens"]) <= BUDGET
    lines = {"added": len(added), "shown": len(added & shown)}
    return Counter(commits=1, **lines, named=any(named), found=any(found), first=any(found[:1]))


def row(name: str, total: Counter[str]) -> str:
    lines = f"{total['shown']} of {total['added']} ({total['shown'] / max(1, total['added']):.1%})"
    tests = " | ".join(f"{total[each]} of {total['commits']}" for each in ("named", "found", "first"))
    return f"| {name} | {lines} | {tests} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--commits", type=int, default=20, help="in all, shared evenly")
    parser.add_argument("--skip", type=int, default=0, help="the newest that qualify, in each repository")
    options = parser.parse_args()
    each = -(-options.commits // len(options.repositories))
    print("| Repository | Added lines shown | Test named | Without its test changes | And named first |")
    total: Counter[str] = Counter()
    with sandbox() as box:
        for number, source in enumerate(options.repositories):
            Repository(box.folder).git("clone", "-q", "--shared", "--no-checkout", source, number)
            repo, sums = Repository(box.folder / str(number)), Counter[str]()
            for commit in islice(commits_of(repo), options.skip, options.skip + each):
                sums.update(measure(repo, commit))
            print(row(f"{source.name} ({repo.git('rev-parse', '--short', 'HEAD')})", sums), flush=True)
            total.update(sums)
    print(row("All", total))


if __name__ == "__main__":
    main()
