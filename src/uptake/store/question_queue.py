"""A question's life in a conversation: it waits, it is shown, and the next prompts may answer it."""

from __future__ import annotations

from uptake.core.ids import new_id
from uptake.core.plain_text import clean
from uptake.core.record import Record
from uptake.core.times import DAY, HOUR, MINUTE
from uptake.store import questions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from uptake.store.database import Store
    from uptake.store.questions import Question

FRESH = HOUR  # an older question is left for `quiz`
WORTH_PREPARING = 20 * MINUTE  # a question that cannot be shown by then is not worth paying for
NEARBY_CARD, OTHER_CARD = -1, -2  # values below that of any new question
PROMPTS = 3  # that may be the answer


class Offer(Record):
    question: str
    session: str
    worktree: str
    at: float
    value: float = 0
    line: int
    fingerprint: str | None = None
    prompts_left: int | None = None
    turn: int | None = None
    lines: int = 0
    ignored: bool = False

    @property
    def is_card(self) -> bool:
        return self.value < 0


class PossibleAnswer(Record):
    id: str
    question: str
    session: str
    at: float
    text: str


def put(store: Store, offer: Offer) -> None:
    store.insert("offer", {"value": 0} | vars(offer), "REPLACE")


def withdraw(store: Store, question: str) -> None:
    store.run("DELETE FROM offer WHERE question = ?", question)


def confirm(store: Store, question: str, line: int, fingerprint: str) -> None:
    """A waiting question is still true of the file's current bytes."""
    store.run("UPDATE offer SET line = ?, fingerprint = ? WHERE question = ?", line, fingerprint, question)


def set_lines(store: Store, question: str, lines: int) -> None:
    store.run("UPDATE offer SET lines = ? WHERE question = ?", lines, question)


def waiting(store: Store, session: str, now: float) -> list[Offer]:
    """Fresh questions that have not been shown, best first."""
    sql = """SELECT * FROM offer WHERE session = ? AND prompts_left IS NULL AND at > ?
             ORDER BY value DESC, at DESC"""
    return [Offer(**row) for row in store.rows(sql, session, now - FRESH)]


def open_in(store: Store, session: str) -> Offer | None:
    row = store.row("SELECT * FROM offer WHERE session = ? AND prompts_left > 0", session)
    return Offer(**row) if row else None


def open_where(store: Store, question: str) -> str | None:
    """The session in which it was shown, and has had no answer."""
    sql = "SELECT session FROM offer WHERE question = ? AND prompts_left IS NOT NULL"
    session: str | None = store.value(sql, question)
    return session


def show(store: Store, offer: Offer, unasked: bool, now: float) -> None:
    """Make this the session's one open question."""
    with store.writing():
        store.run("DELETE FROM offer WHERE session = ? AND prompts_left IS NOT NULL", offer.session)
        offer.at, offer.prompts_left = now, PROMPTS
        put(store, offer)
        questions.add_showing(store, offer.question, offer.session, unasked, now)


def next_wording(store: Store, question: str) -> str | None:
    """The words that its next showing will bring in, if it has been reworded."""
    sql = "SELECT text FROM wording WHERE question = ? ORDER BY id DESC LIMIT 1"
    text: str | None = store.value(sql, question)
    return text


def show_on_request(store: Store, question: Question, session: str | None, worktree: str, now: float) -> None:
    """Shown outside a session, it stops waiting for one. If it is open in a conversation, it stays so."""
    if session:
        offer = Offer(question=question.id, session=session, worktree=worktree, at=now, line=question.line)
        show(store, offer, False, now)
        return
    with store.writing():
        store.run("DELETE FROM offer WHERE question = ? AND prompts_left IS NULL", question.id)
        questions.add_showing(store, question.id, None, False, now)


def spend_prompt(store: Store, offer: Offer) -> None:
    store.run("UPDATE offer SET prompts_left = prompts_left - 1 WHERE question = ?", offer.question)


def add_candidate(store: Store, offer: Offer, text: str, now: float) -> None:
    fields = {"question": offer.question, "session": offer.session, "text": clean(text)}
    store.insert("candidate", {"id": new_id(now), "at": now, "held": offer.ignored, **fields})


def candidates(store: Store, question: str) -> list[PossibleAnswer]:
    """Those for the grader, oldest first."""
    sql = "SELECT * FROM candidate WHERE question = ? AND NOT held ORDER BY id"
    return [PossibleAnswer(**row) for row in store.rows(sql, question)]


def note_ignored(store: Store, question: str) -> None:
    """The person went on to something else, so no further call is spent on a mere chance."""
    store.run("UPDATE offer SET ignored = 1 WHERE question = ?", question)
    store.run("UPDATE candidate SET held = 1 WHERE question = ? AND NOT vouched", question)
    ended = "SELECT ended_at FROM session WHERE id = candidate.session"
    store.run(f"DELETE FROM candidate WHERE held AND ({ended}) IS NOT NULL")


def vouch(store: Store, session: str, since: float) -> str | None:
    """The latest prompt since then is an answer, the agent says. Returns its question if it was held."""
    sql = "SELECT id, question, held FROM candidate WHERE session = ? AND at >= ? ORDER BY id DESC LIMIT 1"
    if not (row := store.row(sql, session, since)):
        return None
    store.run("UPDATE candidate SET held = 0, vouched = 1 WHERE id = ?", row["id"])
    return str(row["question"]) if row["held"] else None


def drop_held(store: Store, session: str, now: float) -> None:
    """Their turn is over. So is that of any that another session left behind."""
    store.run("DELETE FROM candidate WHERE held AND (session = ? OR at < ?)", session, now - DAY)


def drop_candidate(store: Store, candidate: PossibleAnswer) -> None:
    store.run("DELETE FROM candidate WHERE id = ?", candidate.id)
