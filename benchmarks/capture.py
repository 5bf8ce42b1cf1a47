"""Measure signal capture: its hooks, and the worker on long transcripts. It exits 1 if a target is missed.

python -m benchmarks.capture [--rounds 21] [--reads 3] [--no-gigabyte]
"""

from __future__ import annotations

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.floors import Process, Result, conditions, measure, print_table, run
from benchmarks.hooks import SOURCES
from benchmarks.sandbox import Project, sandbox
from support.conversation import Conversation
from support.transcript import Transcript
from uptake.store import jobs, sessions, signals

HOOK_FLOORS, READ_FLOORS, MEGABYTES = 1.5, 200, 100
MB = 1_000_000
LAST_WORDS = "No, never round before the last step."
FAILURE = "tests/test_wrap.py F\n" + "    lines = wrap(text, width)\n" * 20 + "E   ValueError: invalid width "
EXPLANATION = (
    "I changed `wrap` so that it checks the width first, because the loop never returns otherwise. "
    "The callers in `fill` and `shorten` pass it through unchanged, so they need no edit of their own. "
)
USAGE = {
    "input_tokens": 100,
    "output_tokens": 10,
    "cache_read_input_tokens": 90_000,
    "service_tier": "standard",
}


def realistic(transcript: Transcript, turn: int) -> None:
    """Mostly files that were read, and the client's own rows. One turn in five has signals."""
    source = list(SOURCES.values())[turn % len(SOURCES)]
    transcript.person(f"Make case {turn} of wrap() handle a width of zero, and run the tests.")
    transcript.injected("Lesson: money is rounded once, at the edge.")
    transcript.tool("Read", {"file_path": "src/textwrap.py"}, source)
    transcript.row(type="api-request-blob", message={"role": "user", "content": source})
    for _ in range(8):
        transcript.row(type="api-request", params={"model": "scripted", "usage": [USAGE] * 8})
    if turn % 5 == 0:
        transcript.command(f"pytest -k case_{turn}", f"{FAILURE}{turn}", failed=True)
        transcript.agent(f"I suspect that fixture {turn} is stale.")
        transcript.person(f"No, use the factory for case {turn}.")
    transcript.edit("src/textwrap.py").command(f"pytest -k case_{turn}", "12 passed").agent(EXPLANATION * 4)


def dense(transcript: Transcript, turn: int) -> None:
    """Only small rows, every one of which must be read."""
    transcript.person(f"Can you make case {turn} handle a width of zero? I think that it is not covered.")
    if turn % 20 == 0:
        transcript.command(f"pytest -k case_{turn}", f"ValueError: invalid width {turn}", failed=True)
    transcript.edit(f"src/part_{turn % 50}.py").command(f"pytest -k case_{turn}", "12 passed")
    transcript.agent(f"I found the gap. Case {turn} now returns an empty list, and the tests pass.")


def write(path: Path, root: Path, add_turn: Callable[[Transcript, int], None], size: int) -> Path:
    transcript, turn = Transcript(path, root=root, start=time.time() - 10 * MB), 0
    while path.stat().st_size < size:
        add_turn(transcript, turn := turn + 1)
    transcript.person(LAST_WORDS)
    return path


def enlarge(path: Path, seed: Path, size: int) -> Path:
    """Copies of `seed`, with a 16 MB line among them and an unfinished line at the end."""
    transcript, rows = Transcript(path), seed.read_bytes()
    transcript.raw(rows).tool("Read", {"file_path": "dump.sql"}, "x" * 16 * MB)
    while path.stat().st_size < size:
        transcript.raw(rows)
    transcript.raw(b'{"type":"user","mess')
    return path


@contextmanager
def hook(project: Project, event: str, fields: dict[str, str]) -> Iterator[Process]:
    conversation = Conversation(project.repo)
    conversation.start()
    conversation.settle()
    yield project.hook(conversation, event, json.dumps(conversation.payload(event, **fields)))
    project.end_worker()
    project.store.run("DELETE FROM job")


@contextmanager
def worker(project: Project, path: Path) -> Iterator[Process]:
    store, root, now = project.store, project.repo.root, time.time()
    for table in ("reading", "signal", "job"):
        store.run(f"DELETE FROM {table}")
    sessions.see(store, path.stem, "claude", str(root), False, "", now)
    sessions.update(store, path.stem, transcript=str(path))
    jobs.enqueue(store, jobs.JobKind.READ_TRANSCRIPT, path.stem, now)
    yield Process([sys.executable, "-I", "-m", "uptake.worker", str(root)], cwd=root)
    [reading] = signals.readings(store)
    quotes = [signal.quote for signal in signals.of_session(store, path.stem)]
    if path.stat().st_size - reading.offset > 100 or LAST_WORDS not in quotes:
        raise RuntimeError(f"{path.name} was not read to its end.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--reads", type=int, default=3)
    parser.add_argument("--no-gigabyte", action="store_true")
    options = parser.parse_args()
    with sandbox() as box:
        project = box.project("capture", SOURCES)
        events = {"PreCompact": {"trigger": "auto"}, "SessionEnd": {"reason": "clear"}}
        hooks = measure({name: partial(hook, project, name, events[name]) for name in events}, options.rounds)
        rows = [[name, Result(timing.floors, HOOK_FLOORS), HOOK_FLOORS] for name, timing in hooks.items()]
        met = print_table(["Hook", "Floors", "Target"], rows)

        paths = {
            shape.__name__: write(box.folder / f"{shape.__name__}.jsonl", project.repo.root, shape, 100 * MB)
            for shape in (realistic, dense)
        }
        reads = measure({name: partial(worker, project, path) for name, path in paths.items()}, options.reads)
        memory = partial(Result, target=MEGABYTES, form="{:.0f}")
        rows = [
            [f"100 MB, {name}", Result(timing.floors, READ_FLOORS, "{:.0f}"), memory(timing.megabytes)]
            for name, timing in reads.items()
        ]
        if not options.no_gigabyte:
            huge = enlarge(box.folder / "huge.jsonl", paths["realistic"], 1000 * MB)
            with worker(project, huge) as process:
                rows.append(["1 GB, realistic", "", memory(run(process).megabytes)])
        met &= print_table(["Transcript", f"Floors (target {READ_FLOORS})", f"MB (target {MEGABYTES})"], rows)
        print(conditions([*hooks.values(), *reads.values()]))
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
