"""Cards: when each question comes back."""

from __future__ import annotations

import json

from uptake.core.ids import new_id
from uptake.core.record import Record
from uptake.core.times import DAY
from uptake.store import state
from uptake.store.questions import DISPROVED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from uptake.store.database import Store

ASKED, HELD_BACK = "asked", "held_back"
PASS = 2  # the lowest grade that shows understanding
SOON = DAY / 2  # a card that falls due by then is worth rewording
LESSON_DELAY = 2 * DAY  # until a lesson's question is first due
LESSON_STABILITY = 30  # days: until it is answered, it ranks below a card about code that is as late
GONE = "gone"  # the mark of a retired card that a change to any file may bring back
_REPLAYED = "cards_replayed"
# Without those whose keys turned out false, and those of lessons that have since been edited or forgotten.
_LIVE = f"""card.question NOT IN {DISPROVED} AND card.question NOT IN (
  SELECT id FROM question AS of_lesson INDEXED BY question_lesson WHERE lesson IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM lesson WHERE id = of_lesson.lesson AND status = 'active' AND digest = of_lesson.digest))"""
CARDS = f"card JOIN question AS q ON q.id = card.question AND {_LIVE}"
# By ?1, when it is ?2: one in the experiment never comes early. In a backlog a scan beats the index.
_DUE = f"""card NOT INDEXED WHERE due_at <= ?1 AND {_LIVE}
           AND card.question NOT IN (SELECT question FROM trial WHERE probe_at > ?2)"""
# Within a day of ?2. Such a card goes last, or a few that are always skipped would hide the backlog.
_SKIPPED = f"""card.question IN (SELECT question FROM attempt
  WHERE rowid > (SELECT max(rowid) - 1000 FROM attempt) AND outcome = 'skipped' AND abs(at - ?2) < {DAY})"""


class Card(Record):
    question: str
    due_at: float
    fades_at: float | None = None
    stability: float = 1
    reviewed_at: float | None = None
    grade: int | None = None
    urgency: int = 0
    replay_at: float | None = None
    retired: str | None = None


def find(store: Store, question: str) -> Card | None:
    row = store.row("SELECT * FROM card WHERE question = ?", question)
    return Card(**row) if row else None


def put(store: Store, card: Card) -> None:
    store.insert("card", {name: getattr(card, name) for name in Card.__annotations__}, "REPLACE")


def outdated(store: Store) -> tuple[list[str], int]:
    """Questions graded since the last replay, and the mark to give `note_replayed`."""
    reached = store.value("SELECT max(rowid) FROM grade") or 0
    sql = (
        "SELECT DISTINCT question FROM grade JOIN attempt ON attempt.id = grade.attempt WHERE grade.rowid > ?"
    )
    return store.column(sql, state.get(store, _REPLAYED, 0)), reached


def note_replayed(store: Store, reached: int) -> None:
    state.put(store, _REPLAYED, reached)


def replay_all(store: Store) -> None:
    """After rows were deleted, since their numbers are used again."""
    state.drop(store, _REPLAYED)


def mistimed(store: Store, now: float) -> list[str]:
    """Cards that were replayed by a clock that was ahead, or by one that was behind and has caught up."""
    return store.column("SELECT question FROM card WHERE reviewed_at > ? OR replay_at <= ?", now + DAY, now)


def _by_value(now: str) -> str:
    """Misses come first, then what is most likely forgotten."""
    return f"urgency DESC, ({now} - coalesce(reviewed_at, due_at)) / stability DESC, card.question"


def worth(card: Card) -> tuple[float, float, float]:
    """What its place in that order follows from, at any time."""
    return card.urgency, card.reviewed_at or card.due_at, card.stability


def due(store: Store, until: float, now: float, limit: int = -1) -> list[tuple[str, str | None, str | None]]:
    """Each due card's question, and if it is retired, its mark and path."""
    rows = store.rows(
        f"""SELECT question, retired, iif(retired IS NULL, NULL, (
              SELECT coalesce(new_path, path) FROM question AS q
              LEFT JOIN card_move ON card_move.question = q.id WHERE q.id = card.question))
            FROM {_DUE} ORDER BY retired IS NOT NULL, {_SKIPPED}, {_by_value("?2")} LIMIT ?3""",
        until,
        now,
        limit,
    )
    return [(row[0], row[1], row[2]) for row in rows]


def for_a_session(store: Store, now: float, limit: int = -1) -> dict[str, str]:
    """Due cards about code, with their paths. One that was skipped or passed over rests for a day."""
    return store.pairs(
        f"""SELECT q.id, coalesce(new_path, path) FROM card JOIN question AS q ON q.id = card.question
           LEFT JOIN card_move ON card_move.question = q.id
           WHERE due_at <= ?1 AND retired IS NULL AND lesson IS NULL AND digest != ''
           AND q.id NOT IN {DISPROVED} AND NOT EXISTS (
             SELECT 1 FROM showing WHERE question = q.id AND abs(at - ?1) < ?2) LIMIT ?3""",
        now,
        DAY,
        limit,
    )


def last_held(store: Store, until: float) -> dict[str, str]:
    """Due cards whose keys held when they were last checked, each with its files' stamps then, as text."""
    sql = "SELECT question, files FROM card NOT INDEXED JOIN basis_check USING (question) WHERE due_at <= ?"
    return store.pairs(f"{sql} AND holds AND tests = '[]'", until)


def next_change(store: Store, now: float, only_misses: bool) -> float | None:
    """When time alone may next change which cards are due."""
    at: float | None = store.value(
        """SELECT min(at) FROM (
             SELECT min(due_at) AS at FROM card WHERE due_at > ?1 AND urgency >= ?2
             UNION ALL SELECT min(replay_at) FROM card WHERE replay_at > ?1
             UNION ALL SELECT min(probe_at) FROM trial WHERE probe_at > ?1)""",
        now,
        only_misses,
    )
    return at


def count_due(store: Store, now: float, ahead: float = 0) -> int:
    """As of their last check. `review.due` looks at the code."""
    return int(store.value(f"SELECT count(*) FROM {_DUE} AND retired IS NULL", now + ahead, now))


def next_due(store: Store, now: float) -> float | None:
    sql = f"SELECT due_at FROM {CARDS} WHERE due_at > ? AND retired IS NULL ORDER BY due_at LIMIT 1"
    at: float | None = store.value(sql, now)
    return at


def note_move(store: Store, question: str, path: str, symbol: str, digest: str) -> None:
    fields = {"question": question, "new_path": path, "new_symbol": symbol, "new_digest": digest}
    store.insert("card_move", fields, "REPLACE")


def retire(store: Store, question: str, mark: str | None) -> None:
    """It takes no lock if nothing changes, so that counting cards does not wait for a writer."""
    if store.row("SELECT 1 FROM card WHERE question = ?2 AND retired IS NOT ?1", mark, question):
        store.run("UPDATE card SET retired = ? WHERE question = ?", mark, question)


def is_card(store: Store, question: str) -> bool:
    return bool(store.row("SELECT 1 FROM card WHERE question = ?", question))


def graded(store: Store) -> list[dict[str, Any]]:
    """Every graded card about code, with its anchor. The latest review comes last."""
    sql = f"""SELECT id, handle, path, symbol, digest, body_digest, authorship, grade, reviewed_at,
             due_at, fades_at FROM card JOIN question ON question.id = card.question
             WHERE grade IS NOT NULL AND lesson IS NULL AND digest != '' AND id NOT IN {DISPROVED}
             ORDER BY reviewed_at"""
    return [dict(row) for row in store.rows(sql)]


def ungraded(store: Store) -> list[str]:
    """The questions about code that have an answer, and no grade to make a card of."""
    return store.column(
        """SELECT DISTINCT question FROM attempt WHERE outcome = 'answered'
           AND question NOT IN (SELECT question FROM card WHERE grade IS NOT NULL)
           AND question IN (SELECT id FROM question WHERE lesson IS NULL)"""
    )


def last_grade(store: Store, path: str, symbol: str) -> int | None:
    sql = f"""SELECT grade FROM question JOIN card ON question.id = card.question
             WHERE path = ? AND symbol = ? AND grade IS NOT NULL AND id NOT IN {DISPROVED}
             ORDER BY reviewed_at DESC LIMIT 1"""
    grade: int | None = store.value(sql, path, symbol)
    return grade


def lessons_without_card(store: Store, ids: Sequence[str]) -> list[str]:
    """Those that are active, that the person approved or wrote, and whose present text has no card."""
    return store.column(
        f"""SELECT id FROM lesson AS l WHERE id IN (SELECT value FROM json_each(?)) AND +status = 'active'
            AND (+source IN ('person', 'close', 'wrap-up')
                 OR (+source = 'agent' AND id IN (SELECT lesson FROM approval)))
            AND NOT EXISTS (SELECT 1 FROM {CARDS} WHERE q.lesson = l.id)""",
        json.dumps(ids),
    )


def of_lessons(store: Store) -> dict[str, str]:
    """The id of each lesson that has a card, with its question's. The latest stands for several."""
    return store.pairs(f"SELECT q.lesson, max(q.id) FROM {CARDS} WHERE q.lesson IS NOT NULL GROUP BY 1")


def add_wording(store: Store, question: str, text: str, now: float) -> None:
    store.insert("wording", {"id": new_id(now), "question": question, "at": now, "text": text})


def to_reword(store: Store, until: float, limit: int) -> list[str]:
    """Due cards that would come back in the words in which they were last answered, the next first."""
    return store.column(
        f"""SELECT q.id FROM {CARDS} WHERE due_at <= ?1 AND retired IS NULL
              AND q.id NOT IN (SELECT question FROM trial WHERE probe_at > coalesce(reviewed_at, 0))
              AND NOT EXISTS (SELECT 1 FROM wording WHERE question = q.id AND at > coalesce(reviewed_at, 0))
              AND NOT EXISTS (SELECT 1 FROM showing WHERE question = q.id AND at > coalesce(reviewed_at, 0))
            ORDER BY {_by_value("?1")} LIMIT ?2""",
        until,
        limit,
    )


def enrol(store: Store, question: str, arm: str, probe_at: float, now: float) -> None:
    store.insert("trial", {"question": question, "at": now, "arm": arm, "probe_at": probe_at}, "IGNORE")
    put(store, Card(question=question, due_at=probe_at))


def add_missing(store: Store) -> None:
    """For questions from another store: the cards that no grade made, which a replay would not bring back."""
    add = "INSERT OR IGNORE INTO card (question, due_at, stability, urgency)"
    with store.writing():
        store.run(f"{add} SELECT question, probe_at, 1, 0 FROM trial")
        # The call that wrote the question may also have categorised the lesson, after the card was made.
        store.run(
            f"""{add} SELECT id, ? + coalesce((SELECT max(at) FROM revision WHERE lesson = q.lesson
                  AND at <= q.at AND NOT (at = q.at AND actor = q.source)), q.at), ?, 0
                FROM question AS q WHERE lesson IS NOT NULL AND id NOT IN (SELECT question FROM card)""",
            LESSON_DELAY,
            LESSON_STABILITY,
        )


def probe_at(store: Store, question: str) -> float | None:
    at: float | None = store.value("SELECT probe_at FROM trial WHERE question = ?", question)
    return at


def trials(store: Store) -> list[dict[str, Any]]:
    return [dict(row) for row in store.rows("SELECT * FROM trial")]
