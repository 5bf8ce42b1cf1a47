"""Measure search and delivery on real solution documents and later commits. It exits 1 if a target is missed.

python -m benchmarks.delivery FOLDER [--prompts FOLDER]

FOLDER has a folder for each project, with two files of JSON Lines:
  lessons.jsonl  `path` and `text` of a document, and the `paths` of the files that it names
  queries.jsonl  a later commit's message as `query`, and the documents that are `relevant` to it, if any
`--prompts` has `*.prompts.jsonl`, with the `text` of prompts from other projects. They should bring nothing.
"""

from __future__ import annotations

import argparse
import json
import re
import sqlite3
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks.floors import Result, print_table
from benchmarks.sandbox import Project, Sandbox, sandbox
from support.conversation import Conversation
from uptake import project as projects
from uptake.actions.recall import recall

AHEAD = 0.03  # of plain BM25


@dataclass(frozen=True)
class AtLeast(Result):
    form: str = "{:.0%}"

    @property
    def met(self) -> bool:
        return self.measured >= self.target


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def imported(box: Sandbox, name: str, documents: list[dict]) -> Project:
    """With a stub of each file that the documents name."""
    stubs = {path: "stub\n" for each in documents for path in each["paths"]}
    project = box.project(name, stubs | {each["path"]: each["text"] for each in documents})
    project.repo.configure({"curation.auto": False, "model.backend": "builtin"})
    project.repo.data("import")
    return project


class PlainSearch:
    """SQLite's BM25 over the whole text."""

    def __init__(self, documents: list[dict]) -> None:
        self.index = sqlite3.connect(":memory:")
        self.index.execute("CREATE VIRTUAL TABLE docs USING fts5 (path UNINDEXED, text, tokenize = porter)")
        self.index.executemany("INSERT INTO docs VALUES (:path, :text)", documents)

    def best(self, query: str) -> set[str]:
        words = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", query.lower())))
        sql = "SELECT path FROM docs WHERE docs MATCH ? ORDER BY rank LIMIT 3"
        return {path for (path,) in self.index.execute(sql, [words or '""'])}


def outcomes_in(box: Sandbox, folder: Path, typed: list[str]) -> dict[str, list[bool]]:
    """For each measure, whether it held in each case."""
    documents = read(folder / "lessons.jsonl")
    project, plain = imported(box, folder.name, documents), PlainSearch(documents)
    lessons = {each["id"]: each for each in project.repo.data("recall", "--limit=10000")["lessons"]}
    anchors = {each["source_file"]: each["anchors"] for each in lessons.values()}
    found: dict[str, list[bool]] = {
        "Documents imported": [each["path"] in anchors for each in documents],
        "Anchored, of those that name a file": [
            bool(anchors.get(x["path"])) for x in documents if x["paths"]
        ],
    }

    def note(measure: str, held: object) -> None:
        found.setdefault(measure, []).append(bool(held))

    def delivered(text: str) -> set[str]:
        told = Conversation(project.repo).prompt(text)
        for lesson in map(lessons.__getitem__, told.lessons):
            opening = (lesson["gist"] or lesson["content"]).splitlines()[0]
            note(
                "Notes with a gist and a path", opening in told.agent and lesson["source_file"] in told.agent
            )
        return {lessons[handle]["source_file"] for handle in told.lessons}

    with projects.Project.at(project.repo.root) as opened:
        for row in read(folder / "queries.jsonl"):
            wanted = set(row["relevant"])
            for form, text in (("messages", row["query"]), ("subjects", row["query"].splitlines()[0])):
                if wanted:
                    ours = {each.lesson.source_file for each in recall(opened, text, 0, limit=3)}
                    note(f"Recall@3, {form}", wanted & ours)
                    note(f"Plain BM25, {form}", wanted & plain.best(text))
                    note(f"The hook, wanted {form}", wanted & delivered(text))
                else:
                    note(f"The hook, unrelated {form}", delivered(text))
    for text in typed:
        note("The hook, typed prompts", delivered(text))
    return found


def judged(measure: str, shares: dict[str, float]) -> Result | str:
    least = {
        "Documents imported": 1,
        "Anchored, of those that name a file": 0.9,
        "Notes with a gist and a path": 1,
        "Recall@3, messages": shares["Plain BM25, messages"] + AHEAD,
        "Recall@3, subjects": shares["Plain BM25, subjects"] + AHEAD,
        "The hook, wanted subjects": 0.3,
    }
    most = {"The hook, unrelated subjects": 0.15, "The hook, typed prompts": 0.03}
    if measure in most:
        return Result(shares[measure], most[measure], "{:.1%}")
    return AtLeast(shares[measure], least.get(measure, 0))


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--prompts", type=Path)
    args = parser.parse_args()
    files = sorted(args.prompts.glob("*.prompts.jsonl")) if args.prompts else []
    typed = [row["text"] for file in files for row in read(file)]
    folders = sorted(file.parent for file in args.folder.glob("*/lessons.jsonl"))
    if not folders:
        parser.error(f"{args.folder} has no */lessons.jsonl.")
    with sandbox() as box:
        each = [outcomes_in(box, folder, typed[n :: len(folders)]) for n, folder in enumerate(folders)]
    held, cases = Counter[str](), Counter[str]()
    for measure, outcomes in (item for found in each for item in found.items()):
        held[measure] += sum(outcomes)
        cases[measure] += len(outcomes)
    shares = {measure: held[measure] / max(1, cases[measure]) for measure in sorted(cases)}
    rows = [
        [name, *(f"{sum(x.get(name, ()))} of {len(x.get(name, ()))}" for x in each), judged(name, shares)]
        for name in shares
    ]
    return print_table(["Measure", *(folder.name for folder in folders), "All"], rows)


if __name__ == "__main__":
    sys.exit(not main())
