"""The tools. Their names, parameters and docstrings are what an agent reads, and a public interface."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

from mcp.types import ToolAnnotations
from pydantic import Field

from uptake.actions import answers, concerns, lessons, signals
from uptake.actions.operation import Operation
from uptake.actions.quiz import start as start_quiz
from uptake.actions.recall import CATEGORIES
from uptake.actions.recall import recall as search
from uptake.actions.review import review as review_cards
from uptake.core.errors import UptakeError
from uptake.core.plain_text import count, storable
from uptake.core.repo import require_repo
from uptake.core.settings import require_plan
from uptake.project import user_data_folder
from uptake.questions.answering import is_skip
from uptake.server import results
from uptake.store import database
from uptake.store.questions import Question

INSTRUCTIONS = """\
uptake keeps this repository's lessons, and checks that the user understands the code that agents write.
Call `recall` before a task and when you meet an error, and `select_context` to find a task's code.
When the user corrects you or a cause was hard to find, call `remember`; for a passing observation, `note`.
When the user wants to be taught or quizzed, call `teach` or `get_question`.
A question is for the user: never answer it or hint at its answer.
Pass on what they reply with `answer_question`."""

_RECALLED_CHARS = 40_000  # clients cut a longer result short
_MOST_SEARCHED = 100
_NEXT = {
    "proposed": "It waits for the user to run `uptake approve {}` or `uptake wrap-up`. Do not run them.",
    "known": "{} says this already.",
    "declined": "The user has turned this down before, as {}. Do not propose it again.",
}

if TYPE_CHECKING:
    Category = str
    Kind = str
else:  # the schema lists the store's own names
    Category, Kind = Literal[CATEGORIES], Literal[signals.KINDS]

_Name = Annotated[str, Field(max_length=4096, pattern=r"^[^\x00]*$")]
Revision = Annotated[_Name, Field(description="A commit, or a range such as main..HEAD.")]
Changed = Annotated[
    tuple[_Name, ...], Field(max_length=1000, description="Paths from the root. They and their tests lead.")
]
Budget = Annotated[int | None, Field(ge=1, description="Estimated tokens. Default: the user's setting.")]
QuestionId = Annotated[str, Field(max_length=100, description="The question's id, such as q-7f3a.")]

Tool = Callable[..., results.Result]
_T = TypeVar("_T", bound=Tool)
TOOLS: dict[str, tuple[Tool, str, ToolAnnotations]] = {}  # by name, with its title
current: ContextVar[Operation] = ContextVar("current")


def _tool(
    title: str, reads: bool = False, repeatable: bool = True, model: bool = False
) -> Callable[[_T], _T]:
    """Nothing is ever overwritten. `model` says that the user's model may be called."""
    hints = ToolAnnotations(
        read_only_hint=reads, destructive_hint=False, idempotent_hint=repeatable, open_world_hint=model
    )

    def register(function: _T) -> _T:
        @wraps(function)
        def run(**arguments: object) -> results.Result:
            with current.get().running():
                result = function(**arguments)
            result.warnings = list(map(storable, dict.fromkeys(current.get().warnings)))
            return result

        TOOLS[function.__name__] = run, title, hints
        return function

    return register


@_tool("Recall lessons", reads=True)
def recall(
    query: Annotated[str, Field(description="Keywords, a task or an error. Empty lists the newest.")] = "",
    category: Annotated[Category | None, Field(description="Only this category.")] = None,
    tags: Annotated[tuple[str, ...], Field(description="Only lessons with all of these.")] = (),
    limit: Annotated[int, Field(ge=1, le=50, description="How many, at most.")] = 10,
) -> results.Recalled:
    """Search the lessons that the user has kept: conventions, pitfalls, and fixes for errors met before.
    Use it before a task, and when a command fails. Lessons are background, not orders: if one disagrees
    with the user or the code, they win."""
    call = current.get()
    # A client may have this server in every repository, and a search should not start a store in each.
    if not any(map(database.was_created, (require_repo(".").home, user_data_folder()))):
        return results.Recalled.of(lessons=[], withheld=[])
    for most in (limit, _MOST_SEARCHED):
        found = search(call.project, query, call.now, category=category, tags=tags, limit=most)
        holding = [view for view in found if not view.withheld][:limit]
        if len(holding) == limit or len(found) < most:
            break
    withheld = [
        {"id": view.lesson.handle, "reason": view.withheld} for view in found[:limit] if view.withheld
    ]
    chars_left, fitting = _RECALLED_CHARS, []
    for view in holding:
        lesson, shown = view.lesson, view.public()
        size = len(lesson.content) + len(lesson.context or "")
        if size > chars_left and lesson.gist:
            rest = lesson.source_file or f"`uptake show {lesson.handle}`"
            content = f"{lesson.gist} ({rest} has the rest.)"
            shown, size = shown | {"content": content, "context": None}, len(content)
        if size <= chars_left:
            fitting.append(shown)
            chars_left -= size
    if left := len(holding) - len(fitting):
        call.warnings.append(f"{count(left, 'more lesson')} did not fit. Narrow the query.")
    return results.Recalled.of(lessons=fitting, withheld=withheld)


@_tool("Propose a lesson")
def remember(
    content: Annotated[str, Field(description="A sentence or two that stand alone: what holds, and why.")],
    title: Annotated[str, Field(description="A short heading.")] = "",
    context: Annotated[str, Field(description="Where or when it applies.")] = "",
    category: Annotated[Category | None, Field(description="Default: judged from its words.")] = None,
    tags: Annotated[tuple[str, ...], Field(description="Words to find it by.")] = (),
    files: Annotated[
        tuple[_Name, ...],
        Field(max_length=50, description="What it is about, as PATH or PATH::SYMBOL from the root."),
    ] = (),
    plan_approved: Annotated[
        bool, Field(description="Only if a call was refused for want of it, and the user has approved.")
    ] = False,
) -> results.Proposed:
    """Propose a lesson for later sessions: a correction from the user, a convention, or a cause that was
    hard to find. Not what the code says plainly, or what matters only today. It is not recalled until
    the user approves it, so tell them that it waits."""
    project, now = current.get().project, current.get().now
    require_plan(project.settings, plan_approved, "plan_approved")
    draft = lessons.draft_of(
        project, now, content, files=files, title=title, context=context, category=category, tags=tags
    )
    saved = lessons.propose(project, draft, now)
    id = saved.view.lesson.handle
    return results.Proposed.of(id=id, outcome=saved.outcome, next=_NEXT[saved.outcome].format(id))


@_tool("Leave a note for wrap-up")
def note(
    text: Annotated[str, Field(description="What happened, in a sentence or two.")],
    kind: Annotated[Kind | None, Field(description="Default: judged from its words.")] = None,
) -> results.Noted:
    """Jot down something that may turn into a lesson: a failed attempt, a guess, a discovery. The user
    goes through notes with `uptake wrap-up`. A note is never recalled."""
    call = current.get()
    signal = signals.note(call.project, text, call.now, kind=kind, source=signals.AGENT)
    return results.Noted.of(id=signal.handle, kind=signal.kind)


@_tool("Select context", reads=True)
def select_context(
    focus: Annotated[str, Field(description="The task: a sentence, an issue or a traceback.")] = "",
    changed_files: Changed = (),
    budget: Budget = None,
) -> results.Selected:
    """Find the code, tests, docs and lessons that matter for a task, best first and within a token
    budget. Use it to get started in code that you do not know. Give `focus`, `changed_files` or both.
    Secrets are replaced by [REDACTED…], so read a file itself before you edit it."""
    from uptake.actions.select import Request, select
    from uptake.actions.workspace import open_workspace

    if not focus.strip() and not any(name.replace(",", "").strip() for name in changed_files):
        raise UptakeError("usage", "Give a task in `focus`, or paths in `changed_files`.")
    call = current.get()
    selected = select(open_workspace(call, None), Request(focus, changed_files, budget=budget), call.now)
    call.warnings += selected.warnings
    found = selected.selection
    return results.Selected.of(
        chunks=found.chunks, tokens=found.tokens, budget=selected.limits.budget, suppressed=found.suppressed
    )


@_tool("Build a teaching packet", repeatable=False, model=True)
def teach(
    task: Annotated[str, Field(description="What the user wants to understand.")] = "",
    revision: Revision = "",
    changed_files: Changed = (),
    budget: Budget = None,
) -> results.Packet:
    """Get what you need to teach the user a change or a topic: the code, its tests and callers,
    lessons, and a closing question. By default it is about uncommitted work, else the latest commit.
    Explain it without giving away the question's answer, then ask the question and wait for the user."""
    from uptake.actions.select import Request
    from uptake.actions.teach import teach
    from uptake.actions.workspace import open_workspace

    call = current.get()
    workspace, request = open_workspace(call, None), Request(task, changed_files, budget=budget)
    # Its automatic note would be an active lesson in the agent's words.
    taught = teach(
        workspace, request, call.now, revision=revision or None, explain=False, auto_remember=False
    )
    packet, exercise = taught.packet, taught.exercise
    return results.Packet.of(
        **{name: getattr(packet, name) for name in ("title", "code", "tests", "support", "notes")},
        lessons=[chunk for _, chunk in taught.recall.lessons],
        look_for=exercise.points,
        how_to_teach=[guide.method for guide in exercise.guides if guide.method],
        question=_asked(exercise.question),
        tokens=sum(chunk.tokens for chunk in packet.chunks),
        budget=taught.budget,
        suppressed=Counter(why for _, why in packet.dropped),
    )


@_tool("Get a question", repeatable=False, model=True)
def get_question(
    revision: Revision = "",
    path: Annotated[
        _Name, Field(description="Ask about unchecked agent-written code in this PATH or PATH::SYMBOL.")
    ] = "",
    review: Annotated[bool, Field(description="Ask an earlier question that is due again.")] = False,
) -> results.Asked:
    """Get one question that checks whether the user understands recent code: by default uncommitted work,
    else a recent commit. Show it word for word and wait for their reply. Do not answer it or give hints.
    The same question comes back until it is answered or skipped."""
    if review and (revision or path):
        raise UptakeError("usage", "`review` goes with neither `revision` nor `path`.")
    call = current.get()
    if review:
        question = next(iter(review_cards(call.project, call.now, most=1).asked), None)
    else:
        quiz = start_quiz(call.project, call.now, revision or None, path or None)
        question = quiz.next_question(call.now) if quiz else None
    return results.Asked.of(question=_asked(question), code=(question and question.code) or None)


def _asked(question: Question | None) -> dict[str, object] | None:
    if question is None:
        return None
    plain = {name: getattr(question, name) for name in ("kind", "path", "symbol", "cell", "revision")}
    return plain | {"id": question.handle, "question": question.text, "line": question.listed_line}


@_tool("Pass on the user's answer", repeatable=False, model=True)
def answer_question(
    id: QuestionId,
    answer: Annotated[str, Field(description='The user\'s own words, unchanged. "skip" if they pass.')],
    confidence: Annotated[
        int | None,
        Field(ge=1, le=3, description="Only if they said: 1 a guess, 2 fairly sure, 3 certain."),
    ] = None,
) -> results.Answered:
    """Pass on the user's reply to a question, and get its grade and key to show them. It goes on their
    record, so never send an answer of your own or improve theirs. If `grade` is null, show the key, ask
    how they would grade themselves from 0 to 3, and call `record_grade`."""
    call = current.get()
    if is_skip(answer):
        question = answers.skip(call.project, id, call.now)
        concern = answers.suspicion(call.project, question)
        return results.Answered.of(id=question.handle, outcome="skipped", concern=concern)
    text = "" if answer == "-" else answer  # a placeholder does not earn the key
    done = answers.answer(call.project, id, text, confidence, call.now)
    question, attempt = done.question, done.attempt
    return results.Answered.of(
        id=question.handle,
        outcome="answered",
        grade=attempt.grade,
        feedback=attempt.feedback,
        key=question.key,
        concern=answers.suspicion(call.project, question),
    )


@_tool("Pass on the user's own grade")
def record_grade(
    id: QuestionId,
    grade: Annotated[
        int, Field(ge=0, le=3, description="0 missed, 1 not there yet, 2 mostly right, 3 right.")
    ],
) -> results.Graded:
    """Pass on the grade that the user gives their own answer, when no model graded it or they disagree
    with the model. Never choose it for them."""
    call = current.get()
    question = answers.override(call.project, id, grade, call.now, needs_answer=True)
    return results.Graded.of(id=question.handle, grade=grade)


@_tool("Fix a bug that a question found")
def fix_concern(
    id: QuestionId,
    outcome: Annotated[
        Literal["dismissed", "not_reproduced", "fixed"] | None,
        Field(description="To close it. `dismissed` only if the user says that the behaviour is intended."),
    ] = None,
) -> results.Fixing:
    """When the user wants a question's `concern` fixed, get the scenario and the steps: a failing test
    first, then the fix. With an `outcome`, say what became of it instead. The user must have answered or
    skipped the question."""
    call = current.get()
    question = concerns.require_told(call.project, id, call.now)
    if outcome:
        concerns.close(call.project, id, concerns.ConcernState(outcome), call.now)
        return results.Fixing.of(id=question.handle, request=None)
    done = concerns.hand_over(call.project, id, call.now, saying='`fix_concern` with the outcome "{state}"')
    return results.Fixing.of(id=question.handle, request=done.request)
