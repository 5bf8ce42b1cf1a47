"""Measure how often search and the prompt hook find the right lesson. It exits 1 if a target is missed.

python -m benchmarks.recall [--misses]

Search by meaning is measured if the `semantic` extra is installed. Its model is downloaded if need be.
"""

from __future__ import annotations

import argparse
import os
import sys
from dataclasses import dataclass
from importlib.util import find_spec

from benchmarks.floors import Result, print_table
from benchmarks.lesson_sets import as_jsonl, others, read
from benchmarks.sandbox import Project, sandbox
from support.conversation import Conversation
from uptake import project as projects
from uptake.actions.recall import recall

SETS = {"Development": "", "Second": "second-", "Third": "third-", "Fourth": "fourth-"}
KINDS = ("keyword", "prompt", "error")
OTHERS = 5000


@dataclass(frozen=True)
class AtLeast(Result):
    form: str = "{:.0%}"

    @property
    def met(self) -> bool:
        return self.measured >= self.target


def share(outcomes: list[tuple[dict, bool]], kinds: tuple[str, ...], target: float = 0) -> AtLeast:
    chosen = [hit for query, hit in outcomes if query["kind"] in kinds]
    return AtLeast(sum(chosen) / len(chosen), target)


def searched(project: Project, queries: list[dict]) -> list[tuple[dict, bool]]:
    outcomes = []
    with projects.Project.at(project.repo.root) as opened:
        for query in (query for query in queries if query["wanted"]):
            found = {each.lesson.content for each in recall(opened, query["query"], 0, limit=3)}
            outcomes.append((query, not found.isdisjoint(query["wanted"])))
        assert not opened.warnings, opened.warnings
    return outcomes


def delivered(project: Project, queries: list[dict]) -> list[tuple[dict, bool]]:
    """Each is the first prompt of a session. For an unrelated one, the right outcome is silence."""
    outcomes = []
    for query in (query for query in queries if query["kind"] != "keyword"):
        told = Conversation(project.repo).prompt(query["query"]).agent
        outcomes.append(
            (query, any(text in told for text in query["wanted"]) if query["wanted"] else not told)
        )
    return outcomes


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list the queries that went wrong")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    args = parser.parse_args()
    modes = {"default": ("off", 0.77, 1.0)}
    if find_spec("onnxruntime"):
        from uptake.lessons.embedding import download

        download()  # this also settles the cache's folder, before the sandbox hides it
        modes["semantic"] = ("on", 0.88, 0)
    searches, deliveries, every = [], [], {}
    with sandbox() as box:
        for name in args.sets:
            prefix = SETS[name]
            lessons = read(f"{prefix}lessons")
            contents = {lesson["id"]: lesson["content"] for lesson in lessons}
            queries = [
                q | {"wanted": [contents[id] for id in q["relevant"]]} for q in read(f"{prefix}queries")
            ]
            project = box.project(name, {"README.md": "A project.\n"})
            project.repo.configure({"curation.auto": False, "model.backend": "builtin"})
            project.repo.data("import", as_jsonl(project, lessons))
            for mode, (switch, overall, keywords) in modes.items():
                os.environ["UPTAKE_SEMANTIC"] = switch
                found = every[name, mode] = searched(project, queries)
                by_kind = [share(found, (kind,), keywords * (kind == "keyword")) for kind in KINDS]
                searches.append([name, mode, *by_kind, share(found, KINDS, overall)])
            for added in (0, OTHERS):
                if added:
                    project.repo.data("import", as_jsonl(project, others(added)))
                given = every[name, f"hook, {added} others"] = delivered(project, queries)
                wrong = sum(not hit for query, hit in given if not query["wanted"])
                unrelated = sum(not query["wanted"] for query in queries)
                deliveries.append(
                    [name, f"{added:,}", share(given, KINDS, 0.55), Result(wrong, 3, f"{{}} of {unrelated}")]
                )
    for case, outcomes in every.items() if args.misses else ():
        print(
            *(f"{case}: {query['kind']}: {query['query']!r}" for query, hit in outcomes if not hit), sep="\n"
        )
    return print_table(["Set", "Recall@3", *KINDS, "all"], searches) & print_table(
        ["Set", "Other lessons", "Right lesson delivered", "Unrelated prompts given any"], deliveries
    )


if __name__ == "__main__":
    sys.exit(not main())
