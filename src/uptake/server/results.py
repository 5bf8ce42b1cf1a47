"""What the tools return. It is a public interface, and a filter: what is not named here is never sent."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator

from uptake.core.plain_text import storable
from uptake.lessons.markup import frameless

# Someone else may have written it, and it must not pass for a message of the client's.
Quoted = Annotated[str, AfterValidator(frameless)]


def _sendable(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_sendable, value))
    return storable(value) if isinstance(value, str) else value


class _Shape(BaseModel):
    _in_utf8 = field_validator("*", mode="before")(_sendable)


class Result(_Shape):
    warnings: list[str] = Field(description="How the call fell short, if it did.")

    @classmethod
    def of(cls, **fields: object) -> Self:
        """A part may be given as the object that has its fields. The warnings come when the call ends."""
        return cls.model_validate(fields | {"warnings": []}, from_attributes=True)


class Anchor(_Shape):
    path: str
    symbol: str | None


class Lesson(_Shape):
    id: str
    title: Quoted | None
    content: Quoted
    context: Quoted | None = Field(description="Where or when it applies.")
    category: str
    tags: list[Quoted]
    scope: str = Field(description="`project`, or `personal` for one that holds in every project.")
    anchors: list[Anchor] = Field(description="The code that it is about.")


class Withheld(_Shape):
    id: str
    reason: str


class Recalled(Result):
    lessons: list[Lesson] = Field(description="Best first.")
    withheld: list[Withheld] = Field(description="Matches that may no longer be true of the code.")


class Proposed(Result):
    id: str
    outcome: Literal["proposed", "known", "declined"] = Field(
        description="`proposed` waits for the user. `known` is kept already. `declined` was turned down."
    )
    next: str = Field(description="What to tell the user.")


class Noted(Result):
    id: str
    kind: str


class Chunk(_Shape):
    path: str = Field(description="A file, or `uptake:ID` for a lesson.")
    start_line: int
    end_line: int
    kind: str = Field(description="`code`, `test`, `doc`, `config` or `lesson`.")
    symbol: str
    content: str
    place: str = Field(description="In a notebook, the cell that has these lines.")
    is_diff: bool = Field(description="Whether `content` marks added and removed lines.")
    reasons: list[str] = Field(description="Why it was chosen.")

    @model_validator(mode="before")
    @classmethod
    def _as_printed(cls, chunk: Any) -> Any:
        """The budget has room for a change or its code, and not for both."""
        if isinstance(chunk, dict):  # the SDK checks a finished result again
            return chunk
        content = chunk.diff or chunk.content
        content = frameless(content) if chunk.kind == "lesson" else content
        fields = {name: getattr(chunk, name, None) for name in cls.model_fields}
        return fields | {"content": content, "is_diff": bool(chunk.diff)}


class _Budgeted(Result):
    tokens: int = Field(description="An estimate.")
    budget: int
    suppressed: dict[str, int] = Field(description="How many chunks were left out, by reason.")


class Selected(_Budgeted):
    chunks: list[Chunk] = Field(description="Best first.")


class Question(_Shape):
    id: str
    kind: str
    question: str = Field(description="For the user, word for word.")
    path: str
    symbol: str
    line: int
    cell: int | None = Field(description="In a notebook, the cell that `line` counts in.")
    revision: str | None = Field(description="The commit that it is about, if any.")


class Point(_Shape):
    path: str
    line: int
    code: str
    question: str


class Packet(_Budgeted):
    title: str
    code: list[Chunk]
    tests: list[Chunk]
    support: list[Chunk] = Field(description="Callers and callees.")
    lessons: list[Chunk]
    look_for: list[Point] = Field(description="Lines that deserve a second look.")
    how_to_teach: list[str]
    notes: list[str]
    question: Question | None = Field(description="To end with.")


class Asked(Result):
    question: Question | None = Field(description="Null if nothing is worth asking.")
    code: str | None = Field(description="What it is about, with line numbers and changes marked.")


class Answered(Result):
    id: str
    outcome: Literal["answered", "skipped"]
    grade: int | None = Field(
        None, description="0 missed, 1 not there yet, 2 mostly right, 3 right. Null if ungraded."
    )
    feedback: str | None = None
    key: str | None = Field(None, description="The right answer. Null after a skip.")
    concern: Quoted | None = Field(
        None, description="Why this may be a bug. Show it, ask whether they want that, and see `fix_concern`."
    )


class Fixing(Result):
    id: str
    request: str | None = Field(description="What to do. Null when an `outcome` was given.")


class Graded(Result):
    id: str
    grade: int
