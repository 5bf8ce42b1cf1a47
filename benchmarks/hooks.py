"""Measure every hook as the client runs it, in floors. It exits 1 if a target is missed.

python -m benchmarks.hooks [--rounds 21] [--only TEXT] [--cpu] [--agent NAME]
"""

from __future__ import annotations

import argparse
import fcntl
import json
import os
import shutil
import sys
import sysconfig
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.dialects import DIALECTS, VARIABLES
from benchmarks.floors import Process, Result, always, conditions, measure, print_table
from benchmarks.sandbox import Project, Sandbox, sandbox
from support import processes, sample
from support.conversation import Conversation
from support.fake_claude import says
from support.replies import grades
from uptake.core import log
from uptake.core.files import file_fingerprint
from uptake.core.ids import new_id
from uptake.install.hook_commands import hook_command
from uptake.store import change_log, question_queue, questions

TOOL_FLOORS, BOUNDARY_FLOORS, SLOWDOWN, MEGABYTES = 1.5, 2.0, 0.1, 30
FILES, EVENTS, MODEL_SECONDS = 7_000, 100_000, 30

# Real source, 63 KB in all. Some of it is about passwords and tokens, which gives redaction work to do.
SOURCES = {
    f"src/{name}": Path(sysconfig.get_path("stdlib"), name).read_text()
    for name in ("textwrap.py", "shlex.py", "netrc.py", "queue.py", "json/decoder.py")
}
EDITED, DRAFTS = "src/textwrap.py", "drafts"
PROMPT = "Add a retry to the upload in src/sync/client.py, and run the tests afterwards."


class Player(Conversation):
    """A conversation that can hand over its next event to be timed, instead of running its hook."""

    agent = "claude"  # whose hook is timed. Claude Code's arrange each case.

    def __init__(self, project: Project) -> None:
        super().__init__(project.repo)
        self.project, self.timing = project, False

    def timed(self) -> Player:
        self.timing = True
        return self

    def send(self, event, stdin, subject=""):
        if self.timing:
            payload = json.dumps(DIALECTS[self.agent](json.loads(stdin)))
            argv = ["sh", "-c", hook_command(self.agent)]
            return Process(
                argv, payload, self.repo.root, os.environ | self.env | VARIABLES.get(self.agent, {})
            )
        return super().send(event, stdin, subject)

    def change_files(self) -> None:
        for path, source in SOURCES.items():
            self.repo.write(path, f"{source}\nREVISION = {time.time_ns() % 1_000_000}\n")

    def has_read_everything(self) -> bool:
        snapshot = change_log.baseline(self.project.store, self.session, str(self.repo.root))
        return bool(snapshot) and all(blob for _, _, blob in snapshot.files.values())

    def edit_source(self):
        return self.edit(EDITED, "if self.width <= 0:", "if self.width < 1:")

    def offer_question(self) -> question_queue.Offer:
        store, now = self.project.store, time.time()
        question = questions.add(store, _question(sample.PATH, self.session, now))
        root = str(self.repo.root)
        fingerprint = file_fingerprint(root, sample.PATH)
        offer = question_queue.Offer(
            question=question.id, session=self.session, worktree=root, at=now, line=2, fingerprint=fingerprint
        )
        question_queue.put(store, offer)
        return offer

    def open_question(self) -> None:
        question_queue.show(self.project.store, self.offer_question(), True, time.time())


def _question(path: str, session: str, now: float) -> questions.Question:
    anchor = {"path": path, "symbol": sample.SYMBOL, "digest": uuid.uuid4().hex, "body_digest": ""}
    wording = {"kind": "predict", "text": sample.QUESTION, "key": sample.KEY, "source": "claude"}
    return questions.Question(
        at=now, session=session, start_line=1, line=2, code=sample.SOURCE, **anchor, **wording
    )


def edit(player: Player) -> Process:
    return player.timed().edit_source()


def shell(player: Player) -> Process:
    return player.timed().bash(
        f"sed -n 1,200p {EDITED} > src/wrapping.py && cat src/wrapping.py && rm src/wrapping.py"
    )


def start(player: Player) -> Process:
    return player.timed().start()


def prompt(player: Player) -> Process:
    return player.timed().prompt(PROMPT)


def stop(player: Player) -> Process:
    return player.timed().stop()


def dirty(step: Callable[[Player], Process]) -> Callable[[Player], Process]:
    def after_changes(player: Player) -> Process:
        player.change_files()
        return step(player)

    return after_changes


def crowded(player: Player, seen: bool = False) -> Process:
    """A lot of uncommitted work: 80 new files, of 1 MB in all."""
    for number in range(16):
        for path, source in SOURCES.items():
            player.repo.write(f"{DRAFTS}/{number}/{path}", f"{source}\nREVISION = {number}\n")
    while seen and not player.has_read_everything():
        player.prompt(PROMPT)
    return prompt(player)


def reply(player: Player) -> Process:
    player.open_question()
    return player.timed().prompt(sample.ANSWER)


def answer(player: Player) -> Process:
    player.open_question()
    return player.timed().prompt(f"/uptake:answer {sample.ANSWER}")


def stop_after_edits(player: Player) -> Process:
    player.prompt(PROMPT)
    player.change_files()
    player.edit_source()
    return stop(player)


def stop_with_question(player: Player) -> Process:
    player.offer_question()
    return stop_after_edits(player)


@dataclass(frozen=True)
class Hook:
    name: str
    target: float
    step: Callable[[Player], Process]
    prints: str = ""
    worker_running: bool = False  # otherwise the hook starts it, if it has work for it


HOOKS = (
    Hook("Edit, worker running", TOOL_FLOORS, edit, worker_running=True),
    Hook("Edit, starts the worker", TOOL_FLOORS, edit),
    Hook("Shell, worker running", TOOL_FLOORS, shell, worker_running=True),
    Hook("Shell, starts the worker", TOOL_FLOORS, shell),
    Hook("Session start, clean", BOUNDARY_FLOORS, start),
    Hook("Session start, dirty", BOUNDARY_FLOORS, dirty(start)),
    Hook("Prompt, clean", BOUNDARY_FLOORS, prompt),
    Hook("Prompt, dirty", BOUNDARY_FLOORS, dirty(prompt)),
    Hook("Prompt, 80 dirty files, read before", BOUNDARY_FLOORS, partial(crowded, seen=True)),
    Hook("Prompt, 80 dirty files, all new", BOUNDARY_FLOORS, crowded),
    Hook("Prompt, dirty, question open", BOUNDARY_FLOORS, dirty(reply), sample.QUESTION),
    Hook("`/uptake:answer`, dirty", BOUNDARY_FLOORS, dirty(answer), "answer saved"),
    Hook("Turn end, clean", BOUNDARY_FLOORS, stop),
    Hook("Turn end, dirty", BOUNDARY_FLOORS, stop_after_edits),
    Hook("Turn end, dirty, shows a question", BOUNDARY_FLOORS, stop_with_question, sample.QUESTION),
)


class Setting:
    """A project in which hooks are timed. Each run starts from a clean tree and an empty queue."""

    def __init__(self, box: Sandbox, name: str, more_files: int = 0) -> None:
        filler = {f"lib/part{n // 20}/module{n}.py": f"NUMBER = {n}\n" for n in range(more_files)}
        self.box, self.project = box, box.project(name, SOURCES | {sample.PATH: sample.SOURCE} | filler)
        self.project.repo.configure({"model.backend": "claude"})
        # Git reads a file again on every status while the index is no newer than it.
        time.sleep(1 if more_files else 0)
        self.project.repo.git("status")

    @contextmanager
    def case(self, hook: Hook) -> Iterator[Process]:
        player = Player(self.project)
        with self.worker_running():
            self.reset()
            process = hook.step(player)
        process = Process(**vars(process) | {"prints": hook.prints})
        if hook.worker_running:
            with self.worker_running():
                yield process
        else:
            yield process
        self.finish(player)

    @contextmanager
    def worker_running(self) -> Iterator[None]:
        """Hold the lock by which hooks know that there is a worker."""
        with open(self.project.repo.private / "worker.started", "a") as claim:
            fcntl.flock(claim, fcntl.LOCK_EX)
            yield

    def reset(self) -> None:
        repo, store = self.project.repo, self.project.store
        shutil.rmtree(repo.root / DRAFTS, ignore_errors=True)
        for path, source in SOURCES.items():
            if repo.read(path) != source:
                repo.write(path, source)
        with store.writing():
            for table in ("job", "notice", "blob", "candidate"):
                store.run(f"DELETE FROM {table}")
            store.run("UPDATE showing SET at = at - 3600 WHERE unasked = 1 AND at > ?", time.time() - 3600)

    def finish(self, player: Player) -> None:
        self.project.end_worker()
        self.check(player)

    def check(self, player: Player) -> None:
        """A hook exits 0 whatever happens, so only its log says that it did its work."""
        files = sorted(self.project.repo.private.glob(f"{log.FOLDER}/*.jsonl"), key=os.path.getmtime)
        lines = [
            line for line in files[-1].read_bytes()[-20_000:].splitlines() if player.session.encode() in line
        ]
        if not lines or any(json.loads(line).get("outcome", "ok") != "ok" for line in lines):
            raise RuntimeError(f"The hook failed: {lines}")


class LongHistory(Setting):
    """`EVENTS` each of log entries, changes, sessions, graded questions and model calls."""

    def __init__(self, box: Sandbox, name: str) -> None:
        super().__init__(box, name)
        store, began, entries = self.project.store, time.time() - 400 * 86400, []
        with store.writing():
            for number in range(EVENTS):
                at, path = began + number * 340, f"src/module{number % 900}.py"
                session = self._add_session(path, at)
                anchor = {
                    "path": path,
                    "symbol": f"function{number % 37}",
                    "digest": new_id(at),
                    "body_digest": "",
                }
                store.insert(
                    "change", {"id": new_id(at), "session": session, "at": at, "authorship": "agent"} | anchor
                )
                entry = log.LogEntry(at=at, kind="hook", name="PostToolUse", ms=20.0, session=session)
                entries.append(json.dumps(vars(entry)) + "\n")
        folder = self.project.repo.private / log.FOLDER
        folder.mkdir(exist_ok=True)
        recent = log.MAX_BYTES // 2 // len(entries[0])
        (folder / "events.old.jsonl").write_text("".join(entries[:-recent]))
        (folder / "events.jsonl").write_text("".join(entries[-recent:]))

    def _add_session(self, path: str, at: float) -> str:
        store, session = self.project.store, str(uuid.uuid4())
        store.insert(
            "session", {"id": session, "agent": "claude", "started_at": at, "seen_at": at, "ended_at": at}
        )
        question = questions.add(store, _question(path, session, at))
        questions.add_showing(store, question.id, session, True, at)
        attempt = questions.add_answer(store, question.id, session, sample.ANSWER, at)
        questions.add_grade(store, attempt.id, 3, "claude", sample.FEEDBACK, at)
        store.insert("model_call", {"id": new_id(at), "at": at, "purpose": "grading", "backend": "claude"})
        return session


class SlowModel(Setting):
    """The real worker is always in the middle of a call that takes `MODEL_SECONDS`."""

    busy_until = 0.0

    @contextmanager
    def worker_running(self) -> Iterator[None]:
        if time.monotonic() > self.busy_until:
            self._start_call()
        yield

    def _start_call(self) -> None:
        model, player = self.box.model, Player(self.project)
        self.project.end_worker()
        processes.end_all(model.folder)
        self.reset()
        self.project.store.run("DELETE FROM model_call")
        model.script("grading", says(grades(), sleep=MODEL_SECONDS))
        earlier = len(model.calls())
        player.open_question()
        player.prompt(f"/uptake:answer {sample.ANSWER}")
        processes.wait_until(lambda: len(model.calls()) > earlier, "the model to be called")
        self.busy_until = time.monotonic() + MODEL_SECONDS - 3

    def finish(self, player: Player) -> None:
        self.check(player)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--only", default="", help="the hooks whose name holds this text")
    parser.add_argument(
        "--cpu", action="store_true", help="compare CPU time, which a busy machine moves less"
    )
    parser.add_argument("--agent", choices=DIALECTS, default=Player.agent, help="whose payloads to use")
    options = parser.parse_args()
    Player.agent = options.agent
    hooks = [hook for hook in HOOKS if options.only.lower() in hook.name.lower()]
    if not hooks or options.rounds < 1:
        parser.error("there is nothing to measure")
    with sandbox() as box:
        small, large = Setting(box, "small"), Setting(box, "large", FILES)
        old, slow = LongHistory(box, "old"), SlowModel(box, "slow")
        settings = (small, large, old, slow)
        cases = {(hook, setting): partial(setting.case, hook) for hook in hooks for setting in settings}
        status = Process(["git", "--no-optional-locks", "status"], cwd=large.project.repo.root)
        os.sync()  # or the first commits would wait for all that was just written
        timings = measure(cases | {"status": always(status)}, options.rounds)
    floors = {name: timing.cpu_floors if options.cpu else timing.floors for name, timing in timings.items()}
    rows = []
    for hook in hooks:
        usual = floors[hook, small]
        allowance = floors["status"] if hook.target == BOUNDARY_FLOORS else 0
        slowdowns = [Result(floors[hook, s] / usual - 1, SLOWDOWN, "{:+.0%}") for s in (old, slow)]
        peak = max(timings[hook, setting].megabytes for setting in settings)
        sizes = Result(usual, hook.target), Result(floors[hook, large], hook.target + allowance)
        rows.append([hook.name, hook.target, *sizes, *slowdowns, Result(peak, MEGABYTES, "{:.0f}")])
    header = [
        "Hook",
        "Target",
        "Floors",
        f"{FILES:,} files",
        f"{EVENTS:,} events",
        f"{MODEL_SECONDS} s model",
    ]
    met = print_table([*header, "Peak MB"], rows)
    print(
        f"With {FILES:,} files, all but tool hooks may add one `git status`: {floors['status']:.2f} floors."
    )
    print(f"History and a slow model may add {SLOWDOWN:.0%}. Memory must stay under {MEGABYTES} MB.")
    print(conditions(timings.values()))
    sys.exit(not met)


if __name__ == "__main__":
    main()
