"""Time `coverage` and `report` on 7,000 files with 5,000 agent-written symbols. A missed target exits 1.

python -m benchmarks.coverage [--rounds 7] [--files 7000] [--symbols 5000]
"""

from __future__ import annotations

import argparse
import itertools
import random
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.floors import Process, Result, always, conditions, measure, print_table, run
from benchmarks.sandbox import Project, sandbox
from uptake.code.symbols import Symbol, symbols
from uptake.core.options import BUILTIN
from uptake.core.times import DAY
from uptake.store import change_log, questions

COVERAGE_FLOORS, REPORT_FLOORS, PAGE_MEGABYTES = 40, 200, 5
_OWN, _AGENTS = 6, 2  # functions by a person in every file, and by an agent in some
_COMMITS = 25
_SIGNED = "Add rules\n\nCo-Authored-By: Claude <noreply@anthropic.com>"
_FUNCTION = '''def {name}(order, limit={number}):
    """What is owed on the order, within a limit."""
    if order.total >= limit and not order.is_exempt:
        raise ValueError(f"order {{order.id}} is over {{limit}}")
    owed = {callee}(order, {number})
    for line in order.lines:
        if line.quantity > {number}:
            owed += line.price * line.quantity
    return min(owed, limit)


'''


def functions(chance: random.Random, stem: str, how_many: int, files: int) -> str:
    return "".join(
        _FUNCTION.format(
            name=f"{stem}_{index}",
            number=chance.randrange(10**6),
            callee=f"price_{chance.randrange(files)}_0",
        )
        for index in range(how_many)
    )


def add_card(project: Project, chance: random.Random, path: str, symbol: Symbol, at: float) -> None:
    question = questions.Question(
        at=at,
        kind="predict",
        text=f"What does {symbol.name} do with an order whose total is exactly the limit?",
        key="It raises ValueError, unless the order is exempt.",
        source=BUILTIN,
        path=path,
        symbol=symbol.name,
        digest=symbol.digest,
        body_digest=symbol.body_digest,
        start_line=symbol.start_line,
        line=symbol.start_line,
        code="\n".join(f"{number}   {line}" for number, line in symbol.own_lines),
        authorship="agent",
    )
    questions.add(project.store, question)
    questions.add_showing(project.store, question.id, None, False, at)
    attempt = questions.add_answer(project.store, question.id, None, "It raises an error.", at + 30)
    questions.add_grade(project.store, attempt.id, chance.randrange(4), questions.PERSON, "", at + 30)


def let_an_agent_work(
    project: Project, chance: random.Random, files: dict[str, str], paths: list[str]
) -> None:
    """Half is in the record and half only in signed commits. A fifth has an answer, and some has changed."""
    repo, now = project.repo, time.time()
    for number, path in enumerate(paths):
        files[path] += functions(chance, f"rule_{number}", _AGENTS, len(files))
    recorded, signed = paths[::2], paths[1::2]
    for part in range(_COMMITS):
        repo.commit({path: files[path] for path in signed[part::_COMMITS]}, _SIGNED)
    repo.commit({path: files[path] for path in recorded})
    with project.store.writing():
        for number, path in enumerate(paths):
            for symbol in symbols(path, files[path])[-_AGENTS:]:
                at = now - chance.uniform(1, 90) * DAY
                if number % 2 == 0:
                    anchor = path, symbol.name, symbol.digest, symbol.body_digest
                    change_log.add_change(project.store, "session", *anchor, "agent", at)
                if number % 5 == 0:
                    add_card(project, chance, path, symbol, at)
    repo.commit({path: files[path].replace("min(owed", "max(owed") for path in paths[::35]})
    for path in paths[::45]:
        repo.git("mv", path, path.replace("part_", "moved_"))
    repo.commit()


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--files", type=int, default=7000)
    parser.add_argument("--symbols", type=int, default=5000)
    args = parser.parse_args()
    chance, edits = random.Random(0), itertools.count()
    files = {
        f"src/area_{n % 20}/unit_{n % 350}/part_{n}.py": functions(chance, f"price_{n}", _OWN, args.files)
        for n in range(args.files)
    }
    paths = chance.sample(list(files), args.symbols // _AGENTS)
    with sandbox() as box:
        project = box.project("large", files)
        let_an_agent_work(project, chance, files, paths)
        text = project.command("coverage", prints=f"of {len(paths) * _AGENTS:,} agent-written symbols")
        page = box.folder / "report.html"

        @contextmanager
        def after_a_commit() -> Iterator[Process]:
            project.repo.commit({paths[1]: f"{files[paths[1]]}# Note {next(edits)}\n"})
            yield text
            run(text)

        first = run(text)
        cases = {
            "`coverage`": always(text),
            "`coverage --json`": always(project.command("coverage", "--json", prints='"understood"')),
            "`coverage`, after a commit": after_a_commit,
            "`report`": always(project.command("report", "--output", str(page), prints=page.name)),
        }
        timings = measure(cases, args.rounds)
        megabytes = page.stat().st_size / 1e6
    print(conditions(timings.values()))
    print(f"The first run, which parses the code and reads its history, took {first.seconds:.0f} s.\n")
    rows: list[list[object]] = []
    for name, timing in timings.items():
        target = REPORT_FLOORS if name == "`report`" else COVERAGE_FLOORS
        rows.append([name, Result(timing.floors, target, "{:.1f}"), target, f"{timing.ms:.0f}"])
    fast = print_table(["Case", "Floors", "Target", "ms"], rows)
    small = print_table(["Page, MB", "Target"], [[Result(megabytes, PAGE_MEGABYTES), PAGE_MEGABYTES]])
    return fast and small


if __name__ == "__main__":
    sys.exit(not main())
