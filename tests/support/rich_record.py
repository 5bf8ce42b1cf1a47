"""A record with something of every kind, made by real commands and hooks."""

import shlex
import sys

from support import sample
from support.checks import refusal
from support.conversation import Conversation
from support.lessons import LOCKFILE, LOCKFILE_PROMPT, MIGRATIONS, questioned
from support.replies import asks, grades, prepares
from support.repository import EAGER

PURGED = "The staging host is called quokka-seven."
WAIT = "BASE = 2\n\n\ndef wait(n):\n    return BASE**n\n"  # its question's key rests on the constant


def make_rich_record(repo, model):
    files = {"wait.py": WAIT, "fees.py": "def fee(amount):\n    return 5\n"}
    repo.commit(files | {sample.PATH: sample.SOURCE, "CLAUDE.md": "# Notes\n"})
    repo.init()
    repo.configure(EAGER)
    chat = Conversation(repo)
    chat.start()
    for part in (ask_and_answer, keep_lessons, wrap_up):
        part(repo, chat, model)
        repo.settle()
    repo.commit()
    assert repo.data("review")["questions"] == []  # this gives the lessons their cards


def ask_and_answer(repo, chat, model):
    model.script("grading", grades(1) | {"next_wording": "Is should_retry(503, 3) true or false, and why?"})
    first = chat.turn().handle
    chat.prompt(sample.ANSWER)
    chat.finish()
    repo.rows(
        "INSERT INTO concern (question, at, text, state, closed_at) "
        "SELECT id, at, 'Is it meant?', 'dismissed', at FROM question LIMIT 1"
    )
    repo.data("override", first, "--grade", 2, "--note", "Close enough.")
    repo.commit()

    repo.configure({"experiment.hold_back": 1.0})
    model.script("selection", asks("What does wait(9) return?", "30, the cap.", "wait.py", "wait"))
    assert not chat.turn("wait.py", "BASE**n", "min(BASE**n, 30)").handle
    repo.commit()

    check = f"{shlex.quote(sys.executable)} -B -c 'import fees; assert fees.fee(10) == 5'"
    repo.configure({"experiment.hold_back": 0.0, "tests.command": check})
    repo.write("fees.py", "def fee(amount):\n    if amount >= 100:\n        return 0\n    return 5\n")
    [proved] = repo.data("quiz", "--run-tests")["questions"]
    repo.data("skip", proved["id"])
    repo.data("answer", proved["id"], "No", "--confidence", 3)


def keep_lessons(repo, chat, model):
    lockfile = repo.remember(LOCKFILE, "--tags", "build", "--title", "Lock files ✓", "--topic", "pnpm")
    reply = prepares((lockfile, "gotchas", ["installing packages"]))
    reply["lessons"][0]["question"] = "What goes wrong with npm here?"
    model.script("preparing", reply)
    twin = repo.remember("npm install breaks the lockfile, so use pnpm.", "--tags", "node")
    repo.data("merge", lockfile, twin)
    anchored = repo.remember(MIGRATIONS, "--file", f"{sample.PATH}::{sample.SYMBOL}", "--context", "Deploys")
    repo.settle()
    questioned(model, anchored, "Why does a change to the schema need a new migration?")
    repo.data("edit", anchored, 'Never alter an "applied" migration.\n\tAdd a new one.\u2028Always.')
    pair = [repo.remember(f"{word} cache the price list.") for word in ("Always", "Never")]
    repo.data("settle", *pair, "--keep", pair[1])
    repo.data("forget", repo.remember(PURGED), "--purge")
    personal = repo.remember("I read diffs side by side.", "--scope", "personal")
    repo.data("edit", personal, "--tags", "habits")
    repo.commit(message="Tidy\n\nLEARNING: The carrier's sandbox resets every night.")
    repo.data("extract")
    repo.settle()
    assert chat.prompt(LOCKFILE_PROMPT).lessons
    repo.data("enforce", lockfile, "--command", "npm")
    assert refusal(chat, "npm install")
    repo.data("enforce", lockfile, "--off")  # on another machine it would wait to be accepted


def wrap_up(repo, chat, model):
    model.script("signals", {"signals": []})
    transcript = chat.transcript()
    for text in ("No, never mock the database in integration tests.", "No, always sign release tags."):
        transcript.person("Add a discount to the total.").agent("Done.").person(text)
    repo.configure({"model.backend": "builtin"})
    approved, rejected = repo.data("wrap-up", "--session", chat.session)["proposals"]
    repo.data("approve", approved["id"])
    repo.data("reject", rejected["id"])
    repo.data("note", "Maybe the report job holds the lock")
    repo.data("close", "--summary", "Capped retries.", "--learned", "Caps hide outages.", "--next", "Alerts")
    chat.end()
