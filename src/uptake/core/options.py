"""Every setting: its default, its limits and its meaning."""

from __future__ import annotations

import re

from uptake.core.clients import BY_BACKEND, LIKELIEST
from uptake.core.record import Record

BUILTIN = "builtin"
SERVER = "openai"  # the back end that has settings of its own, where the others have a login
BACKENDS = (BUILTIN, *BY_BACKEND, SERVER)
# What a model is called for, as the `model.names` settings spell it.
PURPOSES = {
    "selection": "choosing a question",
    "grading": "grading an answer",
    "rewording": "rewording a question that comes back",
    "teaching": "explaining a packet",
    "preparing": "indexing lessons",
    "curation": "comparing lessons",
    "capture": "taking notes of a session",
    "wrap_up": "a wrap-up",
}


class Option(Record):
    default: object
    about: str
    low: float = 0
    high: float = 1_000_000
    choices: tuple[str, ...] = ()
    # A pattern that a string must fit unless empty, and the same in words.
    form: tuple[str, str] | None = None
    # It names a command, an endpoint or a path, or loosens privacy, so a pulled file may not set it.
    local_only: bool = False
    # A path, which a pulled file may set only to somewhere inside the work tree.
    is_path: bool = False
    # Lists from all files add up, so that no file can lift another's rule.
    adds_up: bool = False

    def fault(self, value: object) -> str | None:
        """What `value` should have been, or None if it is valid."""
        if isinstance(self.default, bool):
            return None if isinstance(value, bool) else "true or false"
        if isinstance(self.default, int | float):
            whole = isinstance(self.default, int)
            if type(value) in ((int,) if whole else (int, float)) and self.low <= value <= self.high:  # type: ignore[operator]
                return None
            return f"a {'whole ' if whole else ''}number from {self.low:,} to {self.high:,}"
        if isinstance(self.default, list):
            valid = isinstance(value, list) and all(isinstance(item, str) for item in value)
            return None if valid else "a list of strings"
        if self.choices:
            return None if value in self.choices else f"one of {', '.join(self.choices)}"
        if self.form and isinstance(value, str) and not re.fullmatch(f"(?:{self.form[0]})?", value.strip()):
            return self.form[1]
        if self.is_path and isinstance(value, str) and not value.isprintable():
            return "a path without control characters"
        return None if isinstance(value, str) else "a string"


OPTIONS = {
    "project.name": Option(default="", about="A label. `init` sets it to the main checkout's folder name."),
    "questions.per_hour": Option(default=1, about="Questions shown unasked in any hour; 0 shows none."),
    "questions.min_gap_minutes": Option(default=20.0, about="Least time between two such questions."),
    "questions.unattended": Option(default=False, about="Ask in headless runs too."),
    "questions.observe_only": Option(
        default=False, about="Choose questions but never show them unasked; they wait for `quiz`."
    ),
    "review.max_cards": Option(
        default=10, low=1, about="Questions in one review. The rest of a backlog waits."
    ),
    "experiment.hold_back": Option(
        default=0.0,
        high=1,
        local_only=True,
        about="The share of questions that is held back; 0 runs no experiment.",
    ),
    "experiment.delay_days": Option(
        default=7.0, high=365, about="Days until both arms of the experiment are asked."
    ),
    "tests.command": Option(
        default="", local_only=True, about="The shell command that `quiz --run-tests` runs in its copy."
    ),
    "tests.timeout_seconds": Option(
        default=300.0, low=0.1, high=86_400, local_only=True, about="Time limit of one run of it."
    ),
    "tests.link": Option(
        default=[], local_only=True, about="Paths that the copy links to the original, as gitignore patterns."
    ),
    "tests.network": Option(
        default=False, local_only=True, about="Let the tests reach the network, and servers on this machine."
    ),
    "tests.writable": Option(
        default=[], local_only=True, about="Real files, folders and sockets that the tests may change or use."
    ),
    "model.backend": Option(
        default="builtin",
        choices=BACKENDS,
        local_only=True,
        about="What chooses and grades questions. `builtin` uses no model.",
    ),
    "model.any_client": Option(
        default=False,
        local_only=True,
        about="Send every client's sessions to that model. Naming a client as model.backend sets it.",
    ),
    "model.name": Option(default="", about="The model to ask for. Empty means one for each purpose."),
    **{
        f"model.names.{purpose}": Option(default="", about=f"The model for {task}, in place of `model.name`.")
        for purpose, task in PURPOSES.items()
    },
    "model.effort": Option(
        default="",
        form=("low|medium|high", "low, medium or high"),
        about="How hard a client's model thinks, if it can be told. Empty means low or medium, by purpose.",
    ),
    "model.base_url": Option(
        default="",
        form=(
            r"(?i:https?)://(?!/)[^\x00-\x20@?#]+",
            "an http:// or https:// address with no password or query",
        ),
        local_only=True,
        about="The server for model.backend `openai`. Empty means `OPENAI_BASE_URL`.",
    ),
    "model.key_variable": Option(
        default="",
        form=(
            r"[A-Z_][A-Z0-9_]*",
            "the name of an environment variable, in capitals, and not the key itself",
        ),
        local_only=True,
        about="The environment variable that holds that server's API key.",
    ),
    "model.calls_per_hour": Option(
        default=30, about="Model calls in any hour, over all sessions. Background work gets a third."
    ),
    "model.calls_per_day": Option(default=180, about="Model calls in any 24 hours, shared in the same way."),
    "model.timeout_seconds": Option(default=45.0, low=0.1, high=3600, about="Time limit of one model call."),
    "context.max_paths": Option(default=40, low=1, about="Files that a model sees for one question."),
    "context.max_chars": Option(default=40000, low=200, about="Characters of code that it sees."),
    "curation.auto": Option(default=True, about="Curate the lessons in the background."),
    "curation.every_sessions": Option(default=5, low=1, about="Sessions between two such runs."),
    "curation.dry_run": Option(default=False, about="Have those runs only report, and change nothing."),
    "curation.jaccard": Option(
        default=0.6, high=1, about="Share of all their words that two lessons need in common to be compared."
    ),
    "curation.containment": Option(default=0.8, high=1, about="Or this share of the shorter one's words."),
    "curation.rare_words": Option(
        default=0.35, high=1, about="Or this share, with rare words counting more."
    ),
    "curation.meaning": Option(default=0.6, high=1, about="Or this cosine, with the `semantic` extra."),
    "curation.archive_sessions": Option(
        default=50, low=1, about="Sessions for which a lesson must go unused before it is archived."
    ),
    "curation.archive_days": Option(default=90, about="Days for which it must go unused as well."),
    "delivery.max_tokens": Option(
        default=1000,
        high=3000,
        about="Estimated tokens of lessons given to the agent at a time; 0 gives none.",
    ),
    "search.semantic": Option(default=True, about="Search by meaning, if the `semantic` extra is installed."),
    "routes.code": Option(default="docs/solutions", is_path=True, about="The folder of solved problems."),
    "routes.behaviour": Option(
        default="", is_path=True, about="The file of rules. Empty means the instruction file."
    ),
    "routes.personal": Option(default="", is_path=True, about="The same for rules that hold in any project."),
    "routes.rules": Option(
        default=LIKELIEST.rules_folder, is_path=True, about="The folder of rules about certain paths."
    ),
    "routes.procedure": Option(
        default="", is_path=True, about="A file or folder. Empty means a runbook, if there is one."
    ),
    "routes.skill": Option(
        default="", is_path=True, about="The skills folder. Empty means your agent's own."
    ),
    "routes.fact": Option(
        default="", is_path=True, about="The file of facts. Empty means the agent's MEMORY.md."
    ),
    "routes.judgment": Option(default=".uptake/judgments.md", is_path=True, about="The judgment ledger."),
    "routes.companions": Option(
        default="docs/agent-notes", is_path=True, about="The folder for rules too long to stand inline."
    ),
    "routes.ideas": Option(
        default="_ideas", is_path=True, about="The folder of parked ideas. It is only read."
    ),
    "select.budget": Option(
        default=8000, low=1, high=10_000_000, about="Estimated tokens that `select` may return."
    ),
    "select.max_chunks": Option(default=24, low=1, about="Chunks that it may return."),
    "select.min_score": Option(default=0.1, high=1, about="The lowest score that it keeps."),
    "select.workspace": Option(
        default="", is_path=True, about="The folder to select from. Empty means the repository."
    ),
    "teach.recall": Option(default=True, about="Whether `select` and `teach` recall lessons."),
    "teach.max_lessons": Option(default=5, about="Lessons in a packet."),
    "teach.lesson_budget": Option(
        default=1000, about="Estimated tokens for them, apart from the code's budget."
    ),
    "teach.auto_remember": Option(
        default=False, local_only=True, about="Keep a note of what each packet taught."
    ),
    "scan.allow_sensitive": Option(
        default=[], local_only=True, about="Sensitive paths that `select` may read, as gitignore patterns."
    ),
    "scan.skip_sensitive": Option(default=True, local_only=True, about="Have it skip the other such files."),
    "scan.redact": Option(default=True, local_only=True, about="Have it redact the text that it prints."),
    "scan.skip_generated": Option(
        default=True, local_only=True, about="Have it skip generated, vendored and lock files."
    ),
    "safety.max_budget": Option(
        default=0, high=10_000_000, local_only=True, about="Refuse a larger token budget; 0 refuses none."
    ),
    "safety.allowed_paths": Option(
        default=[], local_only=True, about="If set, the only paths that are selected or written."
    ),
    "safety.require_plan": Option(
        default=False,
        local_only=True,
        about="Make `--output`, `remember`, `close` and auto-remember need `--plan-approved`.",
    ),
    "sync.postgres_url": Option(
        default="", local_only=True, about="The server, without a password. UPTAKE_POSTGRES_URL wins over it."
    ),
    "sync.personal": Option(
        default=False,
        local_only=True,
        about="Sync your own record and personal lessons with that server too.",
    ),
    "sync.other_repositories": Option(
        default=True, local_only=True, about="Take the lessons of other repositories, if they cite no file."
    ),
    "sync.repository": Option(
        default="",
        local_only=True,
        about="What the server knows this repository by. Empty means its first commit.",
    ),
    "sync.notion_page": Option(
        default="", local_only=True, about="The page's id or link. NOTION_PARENT_PAGE_ID wins over it."
    ),
    "privacy.ignore": Option(
        default=[], adds_up=True, about="More paths that are never read, as gitignore patterns."
    ),
}
