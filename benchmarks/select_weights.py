"""Fit the weights of `select`'s features, and score them on each repository with that repository left out.

The figures are for the ranking of files, under no budget. It needs numpy.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.floors import print_table
from benchmarks.sandbox import sandbox
from benchmarks.select_tasks import MEASURES, Task, percentages, tasks_from_arguments
from uptake.context.chunks import TEST
from uptake.context.select.indexing import with_index
from uptake.context.select.ranking import TEST_WEIGHTS, WEIGHTS, Ranked, rank
from uptake.context.select.task import read_task
from uptake.context.workspace import Workspace

Case = tuple[Task, list[Ranked]]
Example = tuple[np.ndarray, np.ndarray, str]  # rows of features, the share of gold in each, and a repository

# Tasks are few, so each weight is pulled towards the same value.
_USUAL, _PULL = 1.5, 0.006


def ranked_for(task: Task) -> list[Ranked]:
    workspace = Workspace.at(str(task["root"]))
    ranked = with_index(workspace, lambda index: rank(index, read_task(task["query"])))
    return [replace(each, matches=[]) for each in ranked]


def evidence(ranked: list[Ranked], names: list[str]) -> np.ndarray:
    rows = [[each.prior * each.features.get(name, 0) for name in names] for each in ranked]
    return np.array(rows).reshape(-1, len(names))


def examples_of(cases: list[Case], names: list[str]) -> list[Example]:
    examples = []
    for task, ranked in cases:
        gold = np.array([each.file.path in task["gold"] + task["gold_tests"] for each in ranked])
        if gold.any():
            examples.append((evidence(ranked, names), gold / gold.sum(), task["package"]))
    return examples


def fit(cases: list[Case], names: list[str]) -> np.ndarray:
    return fitted(examples_of(cases, names), np.full(len(names), _USUAL))


def fitted(examples: list[Example], usual: np.ndarray) -> np.ndarray:
    """Make the gold rows likely under a softmax. A repository counts by the square root of its examples."""
    sizes = Counter(package for *_, package in examples)
    total = sum(size**0.5 for size in sizes.values())
    weights, velocity = np.ones(len(usual)), np.zeros(len(usual))
    for _ in range(150):
        slope = _PULL * (weights - usual)
        for values, gold, package in examples:
            odds = np.exp(values @ weights)
            slope += (odds / odds.sum() - gold) @ values / sizes[package] ** 0.5 / total
        velocity = 0.85 * velocity + slope
        weights = np.maximum(0, weights - 1.5 * velocity)
    return weights


def main() -> None:
    tasks = tasks_from_arguments(__doc__)
    with sandbox():
        found = [(task, ranked_for(task)) for task in tasks]
    held_out: list[list[str]] = [[] for _ in tasks]
    for are_tests, names in ((False, list(WEIGHTS)), (True, list(TEST_WEIGHTS))):
        cases = [(task, [r for r in ranked if (r.file.kind == TEST) == are_tests]) for task, ranked in found]
        print(dict(zip(names, fit(cases, names).round(1).tolist(), strict=True)))
        packages = {task["package"] for task in tasks}
        without = {
            name: fit([case for case in cases if case[0]["package"] != name], names) for name in packages
        }
        for paths, (task, ranked) in zip(held_out, cases, strict=True):
            scores = evidence(ranked, names) @ without[task["package"]]
            paths += [ranked[at].file.path for at in np.argsort(-scores, kind="stable")]
    results = list(zip(tasks, held_out, strict=True))
    sets = sorted({task["set"] for task in tasks})
    rows = [[name, *percentages(result for result in results if result[0]["set"] == name)] for name in sets]
    print_table(["Cross-validated", *MEASURES], rows)


if __name__ == "__main__":
    main()
