"""Go through what waits in all projects at a terminal, the most valuable first."""

from __future__ import annotations

import heapq
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from enum import IntEnum
from itertools import count as numbers
from typing import TYPE_CHECKING

import click

from uptake.actions import concerns, review, wrap_up
from uptake.actions.projects import Entry, require_ready
from uptake.cli.asking import Asker, read_reply
from uptake.cli.concerns import decide_concern
from uptake.cli.framework import Run
from uptake.cli.progress import spinner
from uptake.cli.projects import short_path
from uptake.cli.proposals import choose, decide_all, offer_commit
from uptake.core.errors import UptakeError
from uptake.core.plain_text import count, one_line

if TYPE_CHECKING:
    from uptake.store.questions import Question

SECONDS = 120
_HOW = (
    'Two sentences are enough. Type "skip" to skip, press Enter to leave it for later, or type "q" to stop.'
)
_STOPPED = "Every answer and decision is kept. The rest will be here next time."


class _Turn(IntEnum):
    """The order of a sitting. Proposals come before most cards, since a backlog of those may never end."""

    CONCERNS = 0
    MISSED_CARD = 1
    PROPOSALS = 2
    SIGNALS = 3
    CARD = 4


_Step = Callable[[Run, Entry], None]


def offer_sitting(run: Run, entries: Sequence[Entry]) -> None:
    run.say()
    typed = read_reply(run, 'Press Enter to go through it, in about two minutes, or type "q": ')
    if not run.wants_to_stop and typed.lower() in ("", "y", "yes"):
        Sitting(run, entries).hold()


class Sitting:
    """Each step opens its project afresh, so it has that project's settings and the code as it is now."""

    def __init__(self, run: Run, entries: Sequence[Entry], only_cards: bool = False, most: int | None = None):
        self.run, self.most = run, most
        self.asked: list[Question] = []
        self._ends_at = float("inf") if most else time.monotonic() + SECONDS
        self._steps: list[tuple[_Turn, float, int, _Step, Entry]] = []
        self._numbers = numbers()
        self._asked_in: defaultdict[str, set[str]] = defaultdict(set)
        self._cards_in: Counter[str] = Counter()
        self._offered: set[str] = set()  # a personal lesson's check may have been drafted in each project
        self._warned: set[str] = set()
        self._failed: set[str] = set()
        self._heading: Entry | None = None
        for entry in entries:
            if (counts := entry.counts) and not counts.is_paused:
                self._add_card(entry, counts.first_card)
                for turn, number, step in (
                    (_Turn.CONCERNS, len(counts.concerns), self._concerns),
                    (_Turn.PROPOSALS, counts.proposals, self._proposals),
                    (_Turn.SIGNALS, counts.signals, self._signals),
                ):
                    if number and not only_cards:
                        self._add(turn, number, step, entry)

    def _add(self, turn: _Turn, value: float, step: _Step, entry: Entry) -> None:
        heapq.heappush(self._steps, (turn, -value, next(self._numbers), step, entry))

    def _add_card(self, entry: Entry, worth: Sequence[float] | None) -> None:
        if worth:
            is_miss, value = review.value_of(worth, self.run.now)
            self._add(_Turn.MISSED_CARD if is_miss else _Turn.CARD, value, self._card, entry)

    def hold(self) -> None:
        try:
            while self._steps and len(self.asked) != self.most and self._goes_on(self.run):
                *_, step, entry = heapq.heappop(self._steps)
                if entry.home not in self._failed:
                    self._take(step, entry)
        except click.Abort:  # the end of input, where one key was awaited
            self.run.say()
            self.run.wants_to_stop = True
        except KeyboardInterrupt:
            self.run.say(f"\n{_STOPPED}", dim=True)
            raise click.Abort from None
        is_over = not (self._steps or self._failed or self.run.wants_to_stop)
        self.run.say("\nThat is all for now." if is_over else f"\n{_STOPPED}", dim=True)

    def _goes_on(self, run: Run) -> bool:
        if not run.wants_to_stop and time.monotonic() > self._ends_at:
            run.say("\nThat was two minutes, and a good place to stop.", end=" ")
            run.wants_to_stop = choose(run, "quit", "more", default="quit") == "quit"
            self._ends_at = time.monotonic() + SECONDS
        return not run.wants_to_stop

    def _take(self, step: _Step, entry: Entry) -> None:
        run = Run(self.run.name, as_json=False)
        run.folder, run.only_reads = entry.root, True
        try:
            with run.running():
                require_ready(entry)
                run.project.settings.require_rules()
                run.warnings[:] = [text for text in run.warnings if text not in self._warned]
                self._warned.update(run.warnings)
                step(run, entry)
        except UptakeError as error:
            self._failed.add(entry.home)
            self._enter(run, entry)
            run.paragraph(f"{one_line(str(error))} This project is left for next time.", fg="yellow")
        run.show_warnings()
        self.run.wants_to_stop |= run.wants_to_stop

    def _enter(self, run: Run, entry: Entry) -> None:
        """The folder is named too, since any command that follows is meant to be run there."""
        if self._heading is not entry:
            self._heading = entry
            run.say(f"\n── {one_line(entry.label)}", end="", bold=True)
            run.say(f"  {short_path(entry.root)}", dim=True)
        run.show_warnings()

    def _ask(self, run: Run, entry: Entry, question: Question) -> bool:
        self._enter(run, entry)
        self._asked_in[entry.home].add(question.id)
        if not self.asked:
            run.say()
        return Asker(run, comes_back="", how=_HOW, asked=self.asked).ask(question)

    def _card(self, run: Run, entry: Entry) -> None:
        self._cards_in[entry.home] += 1
        asked = self._asked_in[entry.home]
        following = review.review_one(run.project, run.now, asked, lambda card: self._ask(run, entry, card))
        if self._cards_in[entry.home] < (self.most or run.project.settings["review.max_cards"]):
            self._add_card(entry, following)

    def _concerns(self, run: Run, entry: Entry) -> None:
        """The question comes first, since what is suspected would give its answer away."""
        for standing in concerns.listed(run.project, run.now):
            if not self._goes_on(run):
                return
            self._enter(run, entry)
            if standing.text is not None or standing.where:
                self._asked_in[entry.home].add(standing.question.id)  # its card would now be no test
                decide_concern(run, standing)
            elif self._ask(run, entry, review.bring_up(run.project, standing.question, None)):
                decide_concern(run, standing, is_shown=True)

    def _proposals(self, run: Run, entry: Entry) -> None:
        proposed, checks = wrap_up.to_decide(run.project)
        proposed = [each for each in proposed if each.lesson.id not in self._offered]
        self._offered.update(each.lesson.id for each in proposed)
        checks = [each for each in checks if each.lesson.id not in self._offered]
        self._offered.update(each.lesson.id for each in checks)
        if proposed or checks:
            self._enter(run, entry)
            offer_commit(run, decide_all(run, proposed, checks, lambda: self._goes_on(run)))

    def _signals(self, run: Run, entry: Entry) -> None:
        """Only on a yes, since a model may be called."""
        self._enter(run, entry)
        notes = count(entry.counts.signals if entry.counts else 0, "note")
        run.paragraph(f"\nYour sessions left {notes}, such as a correction or a failed command.")
        run.say("Look for lessons there?", end=" ")
        if choose(run, "yes", "later", "quit", default="later") != "yes":
            return
        with spinner(run, "Reading the notes"):
            wrap_up.wrap_up(run.project, None, (), (), lambda _: "include", lambda _: None, run.now)
        offered = len(self._offered)
        self._proposals(run, entry)
        if len(self._offered) == offered:
            run.say("Nothing new is proposed.")
