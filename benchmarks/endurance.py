"""Run 16 sessions in 4 work trees while workers are killed, the disk fills and the model misbehaves.

python -m benchmarks.endurance [--events 10000] [--seed 1] [--minutes 50] [--no-mount]

It exits 1 if a check fails. The seed fixes what is typed and when faults strike, but not how processes race.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import shutil
import sqlite3
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Sized
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

from benchmarks.sandbox import Sandbox, sandbox  # isort: skip (it puts `support` on the path)

from benchmarks import endurance_faults as faults
from benchmarks.endurance_people import ANSWER, LESSON, SIGNAL, Ledger, Person, Promise, Session
from benchmarks.floors import Result, print_table
from support import processes, sample
from support.replies import asks, grades, prepares
from support.repository import Repository
from uptake.conversation import inbox
from uptake.core import log
from uptake.core.times import DAY
from uptake.store import database, pruning, scratch

SESSIONS, WORKTREES = 16, 4
STEPS = 25  # of each session in one stage. A lull follows each stage, and then the budgets grow.
QUESTIONS, CALLS = 6, 24  # more in each stage
HOOK_SECONDS, MODEL_SECONDS = 5, 6  # so that a hook which waited for a hanging model would be seen
EVENTS_PER_KILL, LULL_SECONDS = 70, 4
MAX_MINUTES = 50  # hourly budgets are checked against the whole run
MAX_JOBS, MAX_STATE = 1000, 50
CONTROL = ("job", "baseline", "touch", "blob", "subject", "offer", "notice", "held_delivery", "reading")
REPLIES = {"grading": grades(), "preparing": prepares(), "signals": {"signals": []}, "pairs": {"pairs": []}}


class Run:
    def __init__(self, box: Sandbox, seed: int, mount: bool, stack: ExitStack) -> None:
        self.box, self.chance, self.ledger = box, random.Random(seed), Ledger()
        self.repo = repo = Repository.create(box.folder / "trees" / "main")
        self.temporary = Path(os.environ["TMPDIR"])
        self.disk = faults.SmallDisk([repo.private, self.temporary], stack) if mount else faults.SizeLimit()
        paths = [f"retry{number:02}.py" for number in range(SESSIONS)]
        repo.commit(dict.fromkeys(paths, sample.SOURCE))
        repo.init("--agent=claude", "--backend=claude")
        repo.configure({"questions.min_gap_minutes": 0, "model.timeout_seconds": MODEL_SECONDS})
        trees = [repo, *(repo.worktree(f"tree{number}") for number in range(1, WORKTREES))]
        self.people = [
            Person(path, self.session(trees[number % WORKTREES]), random.Random(f"{seed} {path}"))
            for number, path in enumerate(paths)
        ]
        for path in paths:
            box.model.script("selection", *faults.unreliable(asks(path=path), self.chance, 80), when=path)
        for purpose, reply in REPLIES.items():
            box.model.script(purpose, *faults.unreliable(reply, self.chance, 300))
        self._age_log()
        self.peaks: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()

    def session(self, tree: Repository) -> Session:
        return Session(tree, self.ledger, self.disk)

    def _age_log(self) -> None:
        """Both files start nearly full, so that even a short run has to drop old entries."""
        line = json.dumps(vars(log.LogEntry(at=0, kind="hook", name="Stop"))) + "\n"
        (self.repo.private / log.FOLDER).mkdir(exist_ok=True)
        for name in ("events.old.jsonl", "events.jsonl"):
            (self.repo.private / log.FOLDER / name).write_text(line * ((log.MAX_BYTES - 20_000) // len(line)))

    def allow(self, questions: int, calls: int) -> None:
        budgets = {"model.calls_per_hour": calls, "model.calls_per_day": calls}
        self.repo.configure(budgets | {"questions.per_hour": questions})

    def stage(self, number: int, steps: int) -> None:
        budgets = {"questions": QUESTIONS * number, "calls": CALLS * number}
        self.allow(**budgets)
        done, events = self.ledger.seconds, steps * SESSIONS
        span = range(len(done), len(done) + events)
        kills = sorted(self.chance.sample(span, events // EVENTS_PER_KILL))
        full_from, left = self.chance.choice(span), self.chance.choice((0, 0, 8192, 40_000))
        full = range(full_from, full_from + self.chance.randint(events // 10, events // 3))
        with ThreadPoolExecutor(SESSIONS) as pool:
            working = [pool.submit(list, islice(person.steps, steps)) for person in self.people]
            while wait(working, timeout=0.05).not_done:
                self.disk.fill(left) if len(done) in full else self.disk.free()
                if kills and kills[0] <= len(done) and (killed := faults.kill_workers(self.repo)):
                    self.counts["workers killed"] += killed
                    del kills[0]
                self.peak("inbox", len(list((self.repo.private / "inbox").glob("*"))))
        for future in working:
            future.result()
        self.disk.free()
        self.measure()
        self.lull(kill=number % 2 == 1)
        for name, used in (("questions", self.ledger.questions), ("calls", self.box.model.calls())):
            self.peak(name, len(used) - budgets[name])
            self.counts[f"stages that used up their {name}"] += len(used) >= budgets[name]

    def lull(self, kill: bool) -> None:
        """An idle worker takes a backup, and may be killed in the middle of that."""
        deadline, earlier = time.monotonic() + LULL_SECONDS, set(self.drafts())
        while time.monotonic() < deadline and self.repo.workers():
            if kill and set(self.drafts()) - earlier:
                self.counts["workers killed"] += faults.kill_workers(self.repo)

    def drafts(self) -> list[str]:
        found = os.walk(self.repo.private)
        return [name for _, folders, files in found for name in folders + files if "draft" in name]

    def peak(self, name: str, value: int) -> None:
        self.peaks[name] = max(self.peaks[name], value)

    def measure(self) -> None:
        self.peak("log", sum(file.stat().st_size for file in (self.repo.private / log.FOLDER).iterdir()))
        for table in ("job", "state"):
            self.peak(table, len(self.repo.rows(f"SELECT 1 FROM {table}")))

    def calm_down(self) -> None:
        """The faults end, and someone comes back to a new session."""
        faults.kill_workers(self.repo)
        for purpose, reply in REPLIES.items():
            self.box.model.script(purpose, reply)
        self.allow(questions=0, calls=10_000)
        last = self.session(self.repo)
        for step in (lambda: self.repo.uptake("doctor"), last.start, last.end):
            step()
            within(300, lambda: not self.repo.workers() and not self.repo.workers())
        within(5, lambda: not self.left_running())
        self.measure()

    def left_running(self) -> list[str]:
        """Also those that name no folder of ours: every process of the run has its private HOME."""
        found, mark = processes.running(self.box.folder), f"HOME={os.environ['HOME']}\0".encode()
        for file in Path("/proc").glob("[0-9]*/environ"):
            try:
                if mark in file.read_bytes():
                    found[int(file.parent.name)] = file.with_name("cmdline").read_text()
            except OSError:
                continue
        return [args[:200] for args in found.values()]

    def texts(self, sql: str) -> str:
        return "\n".join(" ".join(map(str, row.values())) for row in self.repo.rows(sql))

    def lost(self, promises: list[Promise]) -> list[Promise]:
        """An answer must be with the question that it answered. A prompt may still await its judge."""
        answers = """SELECT handle, answer FROM attempt JOIN question ON question.id = question
                     UNION SELECT handle, c.text FROM candidate c JOIN question ON question.id = question"""
        kept = {
            ANSWER: self.texts(answers).split("\n"),
            SIGNAL: self.texts("SELECT text FROM signal WHERE state = 'pending'").split("\n"),
            LESSON: self.texts("SELECT content FROM lesson").split("\n"),
        }
        return [
            promise
            for promise in promises
            if sum(
                promise.mark in row and row.startswith(promise.question or "") for row in kept[promise.kind]
            )
            != 1
        ]

    def without_feedback(self) -> list[Promise]:
        told = "\n".join([*self.ledger.told, self.texts("SELECT text FROM notice")])
        forms = ("uptake {}: 3/3", "uptake {}: not graded", "whether you answered {}.")
        answers = [promise for promise in self.ledger.promises if promise.kind == ANSWER]
        return [each for each in answers if not any(form.format(each.question) in told for form in forms)]

    def lasting_control_data(self) -> list[str]:
        """What would still be there after a month without use."""
        with closing(scratch.copy_of(self.repo.private)) as store:
            pruning.prune(store, time.time() + 31 * DAY)
            return [table for table in CONTROL for _ in store.rows(f"SELECT 1 FROM {table}")]

    def damage(self) -> list[str]:
        try:
            found = self.texts("PRAGMA integrity_check") + self.texts("PRAGMA foreign_key_check")
        except sqlite3.DatabaseError as error:
            found = str(error)
        return [] if found == "ok" else [found]

    def restore(self) -> list[object]:
        """Overwrite a random page of the store. All that was acknowledged must come back."""
        file, page = self.repo.private / database.FILE, self.repo.rows("PRAGMA page_size")[0]["page_size"]
        self.repo.rows("VACUUM")  # a page that is not in use would prove nothing
        with file.open("r+b") as store:
            store.seek(page * self.chance.randrange(file.stat().st_size // page))
            store.write(self.chance.choice((bytes(page), self.chance.randbytes(page))))
        if self.repo.uptake("doctor").returncode != 1:
            return ["doctor saw no damage"]
        if (done := self.repo.uptake("doctor", "--restore")).returncode:
            return [done.stdout + done.stderr]
        return self.damage() or self.lost(self.ledger.promises)

    def clone_again(self) -> list[object]:
        """Push, delete the folder and clone again. `init` must bring everything back."""
        remote, again = self.box.folder / "remote.git", self.repo.root.with_name("again")
        self.repo.git("clone", "-q", "--bare", ".", remote)
        self.repo.git("clone", "-q", remote, again)
        faults.kill_workers(self.repo)
        shutil.rmtree(self.repo.root, ignore_errors=True)  # only a mount point stays
        self.repo = Repository(again)
        self.repo.init()
        return self.damage() or self.lost(self.ledger.promises)


def within(seconds: float, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)


def checks(run: Run) -> dict[str, Sized | Result]:
    """Each is a figure with its limit, or a list that must be empty."""
    ledger, peaks, private = run.ledger, run.peaks, run.repo.private
    lines = [line for file in (private / log.FOLDER).iterdir() for line in file.read_bytes().splitlines()]
    signals = run.texts("SELECT quote FROM signal")
    return {
        "Acknowledged, then lost, doubled or misfiled": run.lost(ledger.promises),
        "Answers with neither a grade nor a reason": run.without_feedback(),
        "Corrections in transcripts, not captured": [m for m in ledger.corrections if m not in signals],
        "Commands neither done nor refused": ledger.unanswered,
        "Questions over budget": Result(peaks["questions"], 0, "{}"),
        "Model calls over budget": Result(peaks["calls"], 0, "{}"),
        "Hooks that failed or blocked": ledger.rude,
        "Slowest hook, seconds": Result(max(ledger.seconds), HOOK_SECONDS),
        "Crashes in the log": [line[-600:] for line in lines if b'"crashed"' in line],
        "Processes left": run.left_running(),
        "Log at its peak, MB": Result(peaks["log"] / 1e6, 2.002 * log.MAX_BYTES / 1e6),
        "Inbox at its peak, events": Result(peaks["inbox"], 2 * inbox.MAX_EVENTS, "{}"),
        "Queue at its peak, jobs": Result(peaks["job"], MAX_JOBS, "{}"),
        "State at its peak, rows": Result(peaks["state"], MAX_STATE, "{}"),
        "Events and jobs left": [*private.glob("inbox/*"), *run.repo.rows("SELECT kind, cause FROM job")],
        "Drafts and temporary files left": [*run.drafts(), *run.temporary.iterdir()],
        "Control rows that outlive a month": run.lasting_control_data(),
        "Faults in the store": run.damage(),
        "Faults after damage and `doctor --restore`": run.restore(),
        "Faults after the clone is deleted and made again": run.clone_again(),
    }


def report(run: Run, seconds: float) -> bool:
    ledger, rows, found = run.ledger, [], checks(run)
    for name, value in found.items():
        result = value if isinstance(value, Result) else Result(len(value), 0, "{}")
        rows.append([name, result, f"{result.target:,g}"])
    met = print_table(["Check", "Found", "Limit"], rows)
    for name, value in found.items():
        for example in value[:3] if isinstance(value, list) else ():
            print(f"{name}: {example}")
    kept = Counter(f"{promise.kind}s acknowledged" for promise in ledger.promises)
    seen = {"corrections": ledger.corrections, "refusals": ledger.refused, "questions": ledger.questions}
    counts = {**kept, **run.counts, **{name: len(each) for name, each in seen.items()}}
    median = statistics.median(ledger.seconds)
    outcomes = run.repo.rows("SELECT outcome, count(*) AS n FROM model_call GROUP BY 1")
    print(", ".join(f"{number:,} {name}" for name, number in counts.items()) + ".")
    print("Model calls: " + ", ".join(f"{row['n']} {row['outcome']}" for row in outcomes) + ".")
    print(
        f"{len(ledger.seconds):,} hooks in {seconds:.0f} s, median {median:.2f} s. "
        f"The slowest was a {ledger.slowest[1]}. "
        f"Full disk by {run.disk.name}. {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}."
    )
    if untried := [kind for kind in (ANSWER, SIGNAL, LESSON) if not kept[f"{kind}s acknowledged"]]:
        print(f"No {' or '.join(untried)} was acknowledged, so this run proves too little.")
    return met and not untried


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--events", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=MAX_MINUTES, help="start no stage after this long")
    parser.add_argument("--no-mount", action="store_true", help="limit the size of files, and mount nothing")
    parser.add_argument("--outside", help=argparse.SUPPRESS)  # the mount namespace that we came from
    options = parser.parse_args()
    if options.events < 1 or not 0 < options.minutes <= MAX_MINUTES:
        parser.error(f"--events is at least 1, and --minutes is above 0 and at most {MAX_MINUTES}")
    if not options.no_mount and not options.outside:
        faults.enter_namespace()
    mount = bool(options.outside) and options.outside != faults.mount_namespace()
    steps, began = -(-options.events // SESSIONS), time.monotonic()
    with sandbox() as box, ExitStack() as stack:
        run = Run(box, options.seed, mount, stack)
        for number, done in enumerate(range(0, steps, STEPS), 1):
            run.stage(number, min(STEPS, steps - done))
            print(f"{len(run.ledger.seconds):,} hooks, {time.monotonic() - began:.0f} s", file=sys.stderr)
            if time.monotonic() - began > options.minutes * 60:
                break
        run.calm_down()
        met = report(run, time.monotonic() - began)
    if len(run.ledger.seconds) < options.events:
        sys.exit(f"The time ran out before {options.events:,} events.")
    sys.exit(not met)


if __name__ == "__main__":
    main()
