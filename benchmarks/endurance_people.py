"""The people in the endurance run, and the ledger of what uptake told them."""

from __future__ import annotations

import json
import random
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from benchmarks.endurance_faults import SizeLimit, SmallDisk
from support import sample
from support.conversation import Conversation, Told, installed_commands
from support.repository import Repository
from uptake.agents.event import VOUCHING

ANSWER, SIGNAL, LESSON = "answer", "signal", "lesson"
_AT_ONCE = 8  # hooks and commands
_SAVED = re.compile(r"answer saved|has saved this")


@dataclass(frozen=True)
class Promise:
    """Something that uptake said it has kept. Its text holds `mark`, which no other text does."""

    kind: str
    mark: str
    at: float = field(default_factory=time.time)
    question: str | None = None


@dataclass
class Ledger:
    """Made only from what uptake printed, and never from its store or its log."""

    promises: list[Promise] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)  # commands that were neither carried out nor refused
    corrections: list[str] = field(default_factory=list)  # in transcripts
    questions: list[str] = field(default_factory=list)
    told: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)  # of each hook
    slowest: tuple[float, str] = (0, "")  # with its event
    rude: list[str] = field(default_factory=list)  # hooks that failed, or would have blocked the agent
    turnstile: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(_AT_ONCE))


class Session(Conversation):
    def __init__(self, repo: Repository, ledger: Ledger, disk: SmallDisk | SizeLimit) -> None:
        super().__init__(repo)
        self.ledger, self.disk = ledger, disk

    def run(self, command: str, *args: str, stdin: str = "") -> tuple[subprocess.CompletedProcess, float]:
        with self.ledger.turnstile:
            began = time.monotonic()
            done = self.repo.run("sh", "-c", self.disk.prefix + command, *args, stdin=stdin, env=self.env)
            return done, time.monotonic() - began

    def uptake(self, *args: str) -> str:
        return self.run('exec "$0" -I -m uptake "$@" 2>&1', sys.executable, *args)[0].stdout

    def send(self, event, stdin, subject=""):
        [command] = installed_commands(self.repo, event, subject)
        done, seconds = self.run(command.removesuffix(" || true"), stdin=stdin)  # which would hide a failure
        self.ledger.seconds.append(seconds)
        self.ledger.slowest = max(self.ledger.slowest, (seconds, event))
        if done.returncode or done.stderr or not _is_harmless(event, done.stdout):
            self.ledger.rude.append(f"{event} exited {done.returncode}: {done.stdout} {done.stderr}")
            return Told()
        output = json.loads(done.stdout or "{}")
        context = output.get("hookSpecificOutput", {}).get("additionalContext", "")
        self.ledger.told.append(output.get("systemMessage", ""))
        return Told(output.get("systemMessage", ""), context, output)


def _is_harmless(event: str, stdout: str) -> bool:
    try:
        output = json.loads(stdout or "{}")
    except ValueError:
        return False
    # Context given at the end of a turn would continue it, and before a compaction would steer it.
    allowed = {"systemMessage"} | (set() if event in ("Stop", "SessionEnd") else {"hookSpecificOutput"})
    specific = output.get("hookSpecificOutput", {}).keys() <= {"hookEventName", "additionalContext"}
    return output.keys() <= allowed and specific and not (output and event == "PreCompact")


class Person:
    """Someone with one session open at a time, and one file. Each step of `steps` runs one hook."""

    def __init__(self, path: str, first: Session, chance: random.Random) -> None:
        self.path, self.chat, self.chance, self.ledger = path, first, chance, first.ledger
        self.limit = 3
        self.steps = self._work()

    def _work(self) -> Iterator[object]:
        while True:
            yield self.chat.start()
            for _ in range(self.chance.randint(3, 40)):
                yield from self._turn()
                if self.chance.random() < 0.12:
                    self._keep(self.chance.choice((SIGNAL, LESSON)))
                if self.chance.random() < 0.03:
                    yield self.chat.fire("PreCompact", trigger="auto")
                    yield self.chat.start("compact")
            if self.chance.random() < 0.8:  # otherwise the client crashed
                yield self.chat.end()
            self.chat = Session(self.chat.repo, self.ledger, self.chat.disk)

    def _turn(self) -> Iterator[object]:
        chat, text = self.chat, "Allow one more attempt."
        if self.chance.random() < 0.05:
            self.ledger.corrections.append(mark := self._mark())
            text = f"No, don't use pip here, use {mark} instead."
        chat.transcript().agent("I will install it with pip.").person(text)
        yield chat.prompt(text)
        self.limit += 1
        # If a full disk drops the edit's hook, only this keeps the turn's end from waiting for a grade.
        chat.transcript().edit(self.path)
        yield chat.edit(self.path, f"> {self.limit - 1}:", f"> {self.limit}:")
        for _ in range(self.chance.randint(0, 4)):
            command = self.chance.choice((f"touch {self.path}", "ls", "false", None))
            yield chat.bash(command) if command else chat.read(self.path)
        shown = re.findall(r"^uptake (q-\w+) · ", chat.stop().person, re.MULTILINE)
        self.ledger.questions += shown
        yield
        for question in shown:
            yield self._answer(question)

    def _mark(self) -> str:
        return "zq" + "".join(self.chance.choices("bcdfghjklmnprstv", k=9))

    def _answer(self, question: str) -> None:
        mark = self._mark()
        lead = self.chance.choice(("", "/uptake:answer ", f"/uptake:answer {question} "))
        told = self.chat.prompt(f"{lead}{sample.ANSWER} {mark}")
        if _SAVED.search(told.person) or VOUCHING in told.agent:
            self.ledger.promises.append(Promise(ANSWER, mark, question=question))
        elif lead:
            (self.ledger.refused if told.person else self.ledger.unanswered).append(mark)

    def _keep(self, kind: str) -> None:
        """A note or a lesson, typed in a terminal."""
        mark, (name, prefix) = self._mark(), ("note", "s") if kind == SIGNAL else ("remember", "l")
        text = f"Restart {mark} before the {self._mark()} import, since it locks {self._mark()}."
        said = self.chat.uptake(name, text)
        if re.search(rf"\b{prefix}-[0-9a-f]{{4,}}\b", said):
            self.ledger.promises.append(Promise(kind, mark))
        else:
            is_refusal = said.startswith("uptake: ") and "hit a bug" not in said
            (self.ledger.refused if is_refusal else self.ledger.unanswered).append(f"{mark}: {said}")
