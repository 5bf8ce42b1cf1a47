"""Print the built-in questions for the latest commits of some repositories, and count them by rule.

python benchmarks/builtin_questions.py --commits 100 path/to/click path/to/cobra
"""

from __future__ import annotations

import argparse
import re
import subprocess
from collections import Counter
from functools import partial
from pathlib import Path

from uptake.code.languages import language_of
from uptake.code.references import Reference
from uptake.code.symbol_diff import FileChange, SymbolChange, symbol_changes
from uptake.code.symbols import symbols
from uptake.questions.builtin import draft_questions
from uptake.questions.builtin.edits import QuestionDraft

TESTS = re.compile(r"(^|/)(tests?|spec|__tests__)/|[._-](test|spec|tst)s?\.|(^|/)test[_.-]|Test\.")
ASIDES = re.compile(r"(^|/)(docs?|examples?|vendor|benchmarks?)/|\.d\.ts$|\.min\.js$")


def git(repository: Path, *arguments: str) -> str | None:
    done = subprocess.run(["git", "-C", str(repository), *arguments], capture_output=True, check=False)
    return done.stdout.decode(errors="replace") if done.returncode == 0 else None


def has_rules(path: str) -> bool:
    language = language_of(path)
    return language is not None and language.dialect is not None


def changed_files(repository: Path, commit: str) -> list[FileChange]:
    names = git(repository, "diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", commit) or ""
    return [
        FileChange(
            path, git(repository, "show", f"{commit}^:{path}"), git(repository, "show", f"{commit}:{path}")
        )
        for path in names.split("\0")
        if has_rules(path) and not TESTS.search(path) and not ASIDES.search(path)
    ]


def callers(repository: Path, commit: str, change: SymbolChange) -> list[Reference]:
    name = change.symbol.short_name
    hits = git(repository, "grep", "-nwzIF", "-e", name, commit) or ""
    found = []
    for hit in hits.split("\n")[:-1][:40]:
        location, number, text = hit.split("\0", 2)
        path, line = location.partition(":")[2], int(number)
        if has_rules(path):
            defined = symbols(path, git(repository, "show", location) or "")
            enclosing = [symbol for symbol in defined if symbol.start_line <= line <= symbol.end_line]
            if enclosing and enclosing[-1].short_name != name:
                found.append(Reference(path, line, text.strip(), enclosing[-1], bool(TESTS.search(path))))
    return found


def show(commit: str, draft: QuestionDraft, with_diff: bool) -> None:
    print(f"\n{commit[:8]} {draft.change.path}:{draft.line} [{draft.rule} {draft.value:.2f}]")
    print(f"  Q: {draft.question}\n  K: {draft.key}")
    if with_diff:
        print(draft.change.diff)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100, help="how many that change code, from each")
    parser.add_argument("--skip", type=int, default=0, help="how many such commits to pass over first")
    parser.add_argument("--best", action="store_true", help="only the best question of each commit")
    parser.add_argument("--diff", action="store_true", help="print the diff under each question")
    options = parser.parse_args()
    rules: Counter[str] = Counter()
    totals = []
    for repository in options.repositories:
        log = git(repository, "rev-list", "--no-merges", "HEAD")
        if log is None:
            parser.error(f"{repository} is not a git repository with commits")
        seen = asked = 0
        for commit in log.split():
            changes = symbol_changes(changed_files(repository, commit))
            seen += bool(changes)
            if not changes or seen <= options.skip:
                continue
            drafts = draft_questions(changes, partial(callers, repository, commit))
            asked += bool(drafts)
            for draft in drafts[:1] if options.best else drafts:
                rules[draft.rule] += 1
                show(commit, draft, options.diff)
            if seen == options.skip + options.commits:
                break
        totals.append(f"{repository}: {asked} of {max(seen - options.skip, 0)} commits got a question")
    print("", *totals, "", *(f"{count:5} {rule}" for rule, count in rules.most_common()), sep="\n")


if __name__ == "__main__":
    main()
