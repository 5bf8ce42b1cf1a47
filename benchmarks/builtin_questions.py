"""Print the questions that the built-in rules ask unprompted about real commits, and count them by rule.

python benchmarks/builtin_questions.py --commits 100 path/to/click path/to/cobra
"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from uptake.code import history
from uptake.code.references import References
from uptake.code.symbol_diff import SymbolChange, symbol_changes
from uptake.core.git_history import log
from uptake.questions.builtin import draft_questions
from uptake.questions.builtin.edits import QuestionDraft
from uptake.questions.generate import is_askable


def commits_with_code(root: str, revision: str) -> Iterator[tuple[str, list[SymbolChange]]]:
    """Newest first, read as `quiz` reads them: with no tests, bundles or generated files."""
    for commit in log(root, revision, merges=False):
        files = history.file_changes(root, history.Span(commit.parent, commit.id), [])
        if changes := list(filter(is_askable, symbol_changes(files))):
            yield commit.id, changes


def drafts_for(root: str, commit: str, changes: list[SymbolChange]) -> list[QuestionDraft]:
    references = References(root, commit, [])
    return draft_questions(changes, lambda change: references.to(change.path, change.symbol))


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
    parser.add_argument("--start", default="HEAD", help="the newest commit to read")
    parser.add_argument("--best", action="store_true", help="only the best question of each commit")
    parser.add_argument("--diff", action="store_true", help="print the diff under each question")
    options = parser.parse_args()
    rules: Counter[str] = Counter()
    totals = []
    for repository in options.repositories:
        root, seen, asked = str(repository.resolve()), 0, 0
        commits = commits_with_code(root, options.start)
        for commit, changes in islice(commits, options.skip, options.skip + options.commits):
            drafts = drafts_for(root, commit, changes)
            seen, asked = seen + 1, asked + bool(drafts)
            for draft in drafts[:1] if options.best else drafts:
                rules[draft.rule] += 1
                show(commit, draft, options.diff)
        totals.append(f"{repository}: {asked} of {seen} commits got a question")
    print("", *totals, "", *(f"{count:5} {rule}" for rule, count in rules.most_common()), sep="\n")


if __name__ == "__main__":
    main()
