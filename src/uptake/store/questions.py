"""Questions, and the person's attempts at them."""

from __future__ import annotations

from enum import StrEnum

from uptake.core.errors import UptakeError
from uptake.core.ids import id_after, new_id
from uptake.core.notebooks import is_notebook
from uptake.core.plain_text import clean, storable
from uptake.core.record import Record
from uptake.store import jobs
from uptake.store.jobs import JobKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store

PERSON = "person"
TESTS = "tests"  # the source of a question whose key is a test run, and the grader of its answers
MAX_ANSWER_CHARS = 20_000
# The questions whose keys have turned out false.
DISPROVED = "(SELECT question FROM concern WHERE state = 'not_reproduced')"
_DRIFT = 600  # a time further ahead comes from a clock that was wrong, and is ignored


class Question(Record):
    id: str = ""
    handle: str = ""
    at: float
    session: str | None = None
    kind: str
    text: str
    key: str
    source: str
    path: str
    symbol: str
    digest: str
    body_digest: str
    # A notebook has no lines to move. There `line` is the cell's number, and `start_line` the line in it.
    start_line: int
    line: int
    code: str
    revision: str | None = None
    authorship: str | None = None
    lesson: str | None = None

    @property
    def cell(self) -> int | None:
        return self.line if is_notebook(self.path) and not self.is_imported else None

    @property
    def listed_line(self) -> int:
        """Its line as a person counts it."""
        return self.start_line if self.cell else self.line

    @property
    def is_imported(self) -> bool:
        """Another tool asked it and kept no digest, so nothing can tell whether its key still holds."""
        return not self.digest

    @property
    def is_proved(self) -> bool:
        """Its key is what the tests did, so it is graded with no model."""
        return self.source == TESTS


class AttemptOutcome(StrEnum):
    ANSWERED = "answered"
    SKIPPED = "skipped"


class Attempt(Record):
    id: str
    question: str
    session: str | None
    at: float
    outcome: AttemptOutcome
    answer: str | None
    confidence: int | None
    # From its latest grade.
    grade: int | None = None
    grader: str | None = None
    feedback: str | None = None

    @property
    def is_answer(self) -> bool:
        return self.outcome == AttemptOutcome.ANSWERED


def add(store: Store, question: Question) -> Question:
    from uptake.core.redaction import redact

    question.id = new_id(question.at)
    # Nobody typed these, so code that merely mentions the private tag does not hide what follows it.
    texts = (question.text, question.key, question.code)
    question.text, question.key, question.code = (redact(storable(text)) for text in texts)
    with store.writing():
        question.handle = store.new_handle("question", "q", question.id)
        store.insert("question", vars(question))
    return question


def find(store: Store, name: str) -> Question | None:
    """By handle, in any letter case and with or without its prefix, or by id."""
    name = storable(name).strip().lower()
    return next(iter(_select(store, "WHERE handle IN (?1, 'q-' || ?1) OR id = ?1", name)), None)


def require(store: Store, name: str) -> Question:
    if question := find(store, name):
        return question
    raise UptakeError("not_found", f"There is no question {name!r}.", "`uptake status` lists the open ones.")


def _select(store: Store, clauses: str, *values: object) -> list[Question]:
    """Each in the words in which it was last shown, and where its code was last found."""
    sql = f"""SELECT q.*, new_path, new_symbol, new_digest, (
                SELECT text FROM wording WHERE question = q.id
                AND at <= (SELECT max(at) FROM showing WHERE question = q.id) ORDER BY id DESC LIMIT 1
              ) AS new_text FROM question AS q LEFT JOIN card_move ON card_move.question = q.id {clauses}"""
    found = [dict(row) for row in store.rows(sql, *values)]
    for row in found:
        for name in ("path", "symbol", "digest", "text"):
            row[name] = row.pop(f"new_{name}") or row[name]
    return [Question(**row) for row in found]


def recent(store: Store, limit: int) -> list[Question]:
    return _select(store, "WHERE lesson IS NULL ORDER BY id DESC LIMIT ?", limit)


def about(store: Store, path: str, symbol: str, digest: str) -> list[Question]:
    """One whose key turned out false does not stand in the way of another."""
    where = f"WHERE path = ? AND symbol = ? AND digest = ? AND id NOT IN {DISPROVED}"
    return _select(store, f"{where} ORDER BY id", path, symbol, digest)


_SHOWN = "EXISTS (SELECT 1 FROM showing WHERE question = q.id)"
_CARD = "EXISTS (SELECT 1 FROM card WHERE question = q.id)"
_TRIED = "EXISTS (SELECT 1 FROM attempt WHERE question = q.id)"


def never_shown(store: Store, limit: int) -> list[Question]:
    where = f"WHERE digest != '' AND NOT {_SHOWN} AND NOT {_TRIED} AND NOT {_CARD}"
    return _select(store, f"{where} ORDER BY id DESC LIMIT ?", limit)


def unanswered(store: Store, limit: int) -> list[Question]:
    return _select(store, f"WHERE {_SHOWN} AND NOT {_TRIED} ORDER BY id DESC LIMIT ?", limit)


def answered(store: Store) -> list[Question]:
    """Those about code, oldest first."""
    has_answer = "EXISTS (SELECT 1 FROM attempt WHERE question = q.id AND outcome = 'answered')"
    return _select(store, f"WHERE lesson IS NULL AND {has_answer} ORDER BY id")


def is_open(store: Store, question: str, now: float) -> bool:
    """It has had no attempt, or has come back since its last."""
    tried = store.value("SELECT max(at) FROM attempt WHERE question = ? AND at <= ?", question, now + _DRIFT)
    return not tried or shown_at(store, question, now + _DRIFT) > tried


def shown_at(store: Store, question: str, until: float) -> float:
    """When it was last shown, or 0."""
    sql = "SELECT max(at) FROM showing WHERE question = ? AND at <= ?"
    return float(store.value(sql, question, until) or 0)


def last_shown(store: Store, session: str) -> Question | None:
    """The question that a bare `answer`, `grade` or `skip` means: this session's latest, else anyone's."""
    latest = "SELECT question FROM showing {} ORDER BY id DESC LIMIT 1"
    id = store.value(latest.format("WHERE session = ?"), session) or store.value(latest.format(""))
    return find(store, id) if id else None


def add_showing(store: Store, question: str, session: str | None, unasked: bool, now: float) -> None:
    fields = {"id": new_id(now), "question": question, "session": session, "at": now, "unasked": unasked}
    store.insert("showing", fields)


def unasked_showings(store: Store, since: float, now: float) -> list[float]:
    """When questions were shown unasked, newest first."""
    sql = "SELECT at FROM showing WHERE unasked = 1 AND at > ? AND at < ? ORDER BY at DESC"
    return store.column(sql, since, now + _DRIFT)


def add_attempt(
    store: Store,
    question: str,
    session: str | None,
    outcome: AttemptOutcome,
    now: float,
    answer: str | None = None,
    confidence: int | None = None,
) -> Attempt:
    """Record an answer or a skip. Either one closes the question in its conversation."""
    attempt = Attempt(
        id=id_after(store.value("SELECT max(id) FROM attempt WHERE question = ?", question), now),
        question=question,
        session=session,
        at=now,
        outcome=outcome,
        answer=answer and clean(answer),
        confidence=confidence,
    )
    with store.writing():
        store.insert("attempt", vars(attempt))
        store.run("DELETE FROM offer WHERE question = ?", question)
    return attempt


def add_answer(
    store: Store, question: str, session: str | None, text: str, now: float, confidence: int | None = None
) -> Attempt:
    if not text.strip():
        raise UptakeError("empty_answer", "The answer is empty.", "Say what you think happens, or skip it.")
    if len(text) > MAX_ANSWER_CHARS:
        message = f"The answer has {len(text):,} characters; the limit is {MAX_ANSWER_CHARS:,}."
        raise UptakeError("too_large", message, "Two sentences are enough.")
    return add_attempt(store, question, session, AttemptOutcome.ANSWERED, now, text.strip(), confidence)


def add_grade(store: Store, attempt: str, score: int, grader: str, feedback: str, now: float) -> None:
    fields = {"attempt": attempt, "score": score, "grader": grader, "feedback": clean(feedback)}
    latest = store.value("SELECT max(id) FROM grade WHERE attempt = ?", attempt)
    store.insert("grade", {"id": id_after(latest, now), "at": now, **fields})


def override(store: Store, question: Question, score: int, note: str, now: float) -> None:
    """The person's own grade for their latest answer."""
    with store.writing():
        given = answers(store, question.id)
        # They may have answered in their head, or aloud.
        attempt = given[-1] if given else add_attempt(store, question.id, None, AttemptOutcome.ANSWERED, now)
        add_grade(store, attempt.id, score, PERSON, note, now)
        jobs.cancel(store, JobKind.GRADE_ANSWER, attempt.id)


# The person's grade stands even if a model's arrives later.
GRADED_ATTEMPTS = f"""
    SELECT attempt.*, grade.score AS grade, grade.grader, grade.feedback FROM attempt
    LEFT JOIN grade ON grade.id = (
        SELECT id FROM grade WHERE attempt = attempt.id
        ORDER BY grader = '{PERSON}' DESC, id DESC LIMIT 1)"""


def attempts(store: Store, question: str) -> list[Attempt]:
    """In the order in which they were made, whatever the clock said and whichever machine synced first."""
    sql = f"{GRADED_ATTEMPTS} WHERE question = ? ORDER BY attempt.id"
    return [Attempt(**row) for row in store.rows(sql, question)]


def answers(store: Store, question: str) -> list[Attempt]:
    return [attempt for attempt in attempts(store, question) if attempt.is_answer]


def is_owed_a_grade(store: Store, question: str, now: float) -> bool:
    """It has been shown, and no answer since then has a grade."""
    shown = shown_at(store, question, now + _DRIFT)
    return bool(shown) and all(each.grade is None for each in answers(store, question) if each.at >= shown)


def find_attempt(store: Store, id: str) -> Attempt | None:
    row = store.row(f"{GRADED_ATTEMPTS} WHERE attempt.id = ?", id)
    return Attempt(**row) if row else None


def is_answer(store: Store, session: str, text: str) -> bool:
    """Whether the person typed this in reply to one of our questions."""
    # One that an agent passed on by a tool has no session.
    sql = """SELECT 1 FROM attempt WHERE rowid > (SELECT max(rowid) - 200 FROM attempt)
             AND (session = ? OR session IS NULL) AND instr(answer, ?)"""
    return bool(store.row(sql, session, text[:60]))


def is_disproved(store: Store, question: str) -> bool:
    """Whether its concern did not reproduce, which makes its key false."""
    return bool(store.value(f"SELECT ? IN {DISPROVED}", question))
