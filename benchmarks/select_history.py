"""Score `select` on the commit messages of real clones, each with only the history that came before it.

With --fit, the weights for a history and for pieces are fitted and printed, and each clone is scored with
weights that were fitted without it. That needs numpy and two clones or more.
"""

from __future__ import annotations

import argparse
import json
import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar
from unittest import mock

from benchmarks.floors import print_table
from benchmarks.sandbox import sandbox
from benchmarks.select_commits import check_out, tasks_of
from benchmarks.select_quality import BUDGET
from benchmarks.select_tasks import Task, run
from uptake.cli.chunks import chunk_data
from uptake.context.chunks import CODE, TEST, Limits
from uptake.context.select import pieces, ranking
from uptake.context.select.indexing import Index, with_index
from uptake.context.select.selection import select
from uptake.context.select.task import read_task
from uptake.context.workspace import Workspace

T = TypeVar("T")
Chunks = list[dict[str, Any]]
Weights = list[dict[str, float]]  # one for each of _TABLES

MEASURES = ("Acc@1", "Acc@3", "Acc@5", "Test@3", "Function@3", "Function", "Lines")
GAINS = {"Acc@1": 8, "Acc@3": 5, "Acc@5": 6, "Function@3": 10}  # points, over 0.1.0
_TABLES = (ranking.PAST_WEIGHTS, ranking.PAST_TEST_WEIGHTS, pieces.PIECE_WEIGHTS)
_USUAL = 1.5  # for a feature that has no weight without a history


def indexed(task: Task, use: Callable[[Index], T]) -> T:
    check_out(task)
    workspace = Workspace.at(str(task["root"]))
    assert workspace.project
    with workspace.project:
        return with_index(workspace, use)


def selected(task: Task) -> Chunks:
    selection = indexed(task, lambda index: select(index, task["query"], [], Limits(BUDGET, 24, 0.1)))
    return list(map(chunk_data, selection.chunks))


def selected_by(python: str, task: Task) -> Chunks:
    check_out(task)
    options = (f"--workspace={task['root']}", f"--focus={task['query']}", f"--budget={BUDGET}", "--json")
    return list(json.loads(run(python, "-I", "-m", "uptake", "select", *options))["data"]["chunks"])


def is_changed(task: Task, path: str, start: int, end: int) -> bool:
    return any(path == at and start <= last and first <= end for at, first, last in task["functions"])


def measured(task: Task, chunks: Chunks) -> Iterator[tuple[str, float]]:
    """Acc@k and Test@3 are as in `select_tasks.percentages`, but for any language."""
    paths = {chunk["path"]: chunk["kind"] == TEST for chunk in chunks}
    sources, tests = ([path for path in paths if paths[path] == is_test] for is_test in (False, True))
    for k in (1, 3, 5):
        yield f"Acc@{k}", 100 * (set(task["gold"]) <= set(sources[:k]))
    if task["gold_tests"]:
        yield "Test@3", 100 * (not set(task["gold_tests"]).isdisjoint(tests[:3]))
    if task["functions"]:
        hits = [is_changed(task, chunk["path"], chunk["start_line"], chunk["end_line"]) for chunk in chunks]
        yield "Function@3", 100 * any(hits[:3])
        yield "Function", 100 * any(hits)
    if chunks:
        yield "Lines", sum(chunk["end_line"] - chunk["start_line"] + 1 for chunk in chunks)


def means(results: list[tuple[Task, Chunks]]) -> dict[str, float]:
    found = [dict(measured(*result)) for result in results]
    values = {name: [each[name] for each in found if name in each] for name in MEASURES}
    return {name: round(statistics.fmean(values[name] or [0]), 1) for name in MEASURES}


def examples_in(task: Task) -> list[list[Any]]:
    """For each of _TABLES."""
    import numpy as np

    from benchmarks.select_weights import examples_of

    wanted = read_task(task["query"])
    ranked = indexed(task, lambda index: ranking.rank(index, wanted))
    files = []
    for are_tests, names in ((False, ranking.PAST_WEIGHTS), (True, ranking.PAST_TEST_WEIGHTS)):
        kept = [replace(each, matches=[]) for each in ranked if (each.file.kind == TEST) == are_tests]
        files.append(examples_of([(task, kept)], list(names)))
    functions = []
    for each in (each for each in ranked if each.file.kind == CODE and each.file.path in task["gold"]):
        rows = [row for row in pieces.piece_features(each, wanted) if not row[0].piece.boilerplate]
        gold = np.array([is_changed(task, each.file.path, *match.piece[:2]) for match, _ in rows])
        if gold.any():
            values = np.array([[features[name] for name in pieces.PIECE_WEIGHTS] for _, features in rows])
            functions.append((values, gold / gold.sum(), task["package"]))
    return [*files, functions]


def fit(found: list[list[list[Any]]], without: str = "") -> Weights:
    """Each weight is pulled towards the one that holds without a history, which was fitted on issues too."""
    import numpy as np

    from benchmarks.select_weights import fitted

    weights = []
    for at, plain in enumerate((ranking.WEIGHTS, ranking.TEST_WEIGHTS, {})):
        examples = [example for each in found for example in each[at] if example[2] != without]
        usual = np.array([plain.get(name, _USUAL) for name in _TABLES[at]])
        weights.append(dict(zip(_TABLES[at], fitted(examples, usual).round(1).tolist(), strict=True)))
    return weights


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+", help="they are only read")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--against", metavar="PYTHON", help="an interpreter that has uptake 0.1.0")
    args = parser.parse_args()
    ours: dict[str, list[tuple[Task, Chunks]]] = {}
    with sandbox() as box:
        sets = {
            str(clone): tasks_of(clone.resolve(), box.folder / str(n)) for n, clone in enumerate(args.clones)
        }
        found = [examples_in(task) for tasks in sets.values() for task in tasks] if args.fit else []
        for name, tasks in sets.items():
            with ExitStack() as stack:
                held_out = fit(found, without=tasks[0]["package"]) if found and tasks else _TABLES
                for table, weights in zip(_TABLES, held_out, strict=True):
                    stack.enter_context(mock.patch.dict(table, weights))
                ours[name] = [(task, selected(task)) for task in tasks]
        ours["All"] = [result for results in ours.values() for result in results]
        theirs = [(task, selected_by(args.against, task)) for task, _ in ours["All"] if args.against]
    rows = [[name, len(results), *means(results).values()] for name, results in ours.items()]
    rows += [["0.1.0", len(theirs), *means(theirs).values()]] if theirs else []
    print_table(["Clone", "Commits", *MEASURES], rows)
    for weights in fit(found) if found else ():
        print(weights)
    now, before = means(ours["All"]), means(theirs)
    return 0 if not theirs or all(now[name] - before[name] >= gain for name, gain in GAINS.items()) else 1


if __name__ == "__main__":
    sys.exit(main())
