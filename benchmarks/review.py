"""Time `review` to its first card, with 10,000 cards, in floors. It exits 1 if the target is missed.

python -m benchmarks.review [--rounds 15] [--cards 10000] [--cpu]
"""

from __future__ import annotations

import argparse
import random
import sys
import time

from benchmarks.floors import Process, Result, always, conditions, measure, print_table, run
from benchmarks.sandbox import Project, sandbox
from uptake.code.symbols import symbols
from uptake.core.options import BUILTIN
from uptake.core.times import DAY
from uptake.store import questions

TARGET = 8
_PER_FILE = 20
_FUNCTION = (
    "def limit_{0}(size):\n    if size >= {0}:\n        return None\n    return scaled(size) * {0}\n\n\n"
)
_IMPORT = "from limits.scale import scaled\n\n\n"
_HELPER = {"limits/scale.py": "UNIT = 2\n\n\ndef scaled(size):\n    return size * UNIT\n"}
_ASKS = "What does limit_"
# It gives the command a terminal, and stops it at the first prompt. Its own start is counted too.
_TERMINAL = """
import os, sys
pid, terminal = os.forkpty()
if not pid:
    os.execve(sys.argv[1], sys.argv[1:], {**os.environ, "TERM": "xterm"})
screen = b""
while not screen.endswith(b"> "):
    screen += os.read(terminal, 65536)
os.kill(pid, 9)
os.wait()
os.write(1, screen)
"""


def card_files(cards: int) -> dict[str, str]:
    """Source files with a function for each card."""
    return _HELPER | {
        f"limits/part_{first}.py": _IMPORT + "".join(map(_FUNCTION.format, range(first, first + _PER_FILE)))
        for first in range(0, cards, _PER_FILE)
    }


def add_cards(project: Project, files: dict[str, str]) -> None:
    """Each has three graded answers from the last half year, so most are due."""
    store, chance, now = project.store, random.Random(0), time.time()
    with store.writing():
        for path, text in files.items():
            for symbol in (each for each in symbols(path, text) if each.name.startswith("limit_")):
                times = sorted(now - chance.uniform(1, 180) * DAY for _ in range(3))
                question = questions.Question(
                    at=times[0],
                    kind="predict",
                    text=f"What does {symbol.name}(0) return?",
                    key="Zero.",
                    source=BUILTIN,
                    path=path,
                    symbol=symbol.name,
                    digest=symbol.digest,
                    body_digest=symbol.body_digest,
                    start_line=symbol.start_line,
                    line=symbol.start_line,
                    code="\n".join(f"{number:>3}   {line}" for number, line in symbol.own_lines),
                )
                questions.add(store, question)
                for at in times:
                    questions.add_showing(store, question.id, None, False, at - 30)
                    attempt = questions.add_answer(store, question.id, None, "Zero.", at)
                    questions.add_grade(store, attempt.id, chance.randrange(4), questions.PERSON, "", at)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--cards", type=int, default=10_000)
    parser.add_argument(
        "--cpu", action="store_true", help="compare CPU time, which a busy machine moves less"
    )
    args = parser.parse_args()
    files = card_files(args.cards)
    with sandbox() as box:
        project = box.project("cards", files)
        project.repo.configure({"model.backend": "builtin"})
        add_cards(project, files)
        piped = project.command("review", prints=_ASKS)
        replay = run(piped)
        terminal = Process(
            [sys.executable, "-I", "-S", "-c", _TERMINAL, *piped.argv], cwd=piped.cwd, prints=_ASKS
        )
        cases = {
            "Piped, all ten cards": always(piped),
            "On a terminal, to the first prompt": always(terminal),
        }
        timings = measure(cases, args.rounds)
    print(conditions(timings.values()))
    print(f"Building every card from its answers, once, took {replay.seconds:.1f} s.\n")
    rows = [
        [name, Result(each.cpu_floors if args.cpu else each.floors, TARGET), TARGET, f"{each.ms:.0f}"]
        for name, each in timings.items()
    ]
    return print_table(["Case", "Floors", "Target", "ms"], rows)


if __name__ == "__main__":
    sys.exit(not main())
