"""Every command that the page prints does what the words above it say."""

import re
import shutil
import time
from itertools import product
from pathlib import Path

import pytest

from support import sample
from support.lessons import LOCKFILE, MIGRATIONS
from support.pseudo_terminal import terminal
from uptake.core.ids import new_id
from uptake.project import user_data_folder
from uptake.store import lessons, refusals
from uptake.store.refusals import OVERRIDDEN, REFUSED, Refusal

TYPED = "Round each line, because the tax office does."
ODD_NAMES = ("it's $(touch pwned) `here`!/a.py", "-x/a::b.py", "two\nlines\x1b[0m\\n%s/é\u202e.py")

# Follows every link, and gives each command with what it claims and the address where it stands.
CRAWL = """async () => {
  const addresses = new Set(["#view=code"]), found = new Map(), loose = [];
  for (const address of addresses) {
    await new Promise((done) => { onhashchange = done; location.hash = address; });
    const shown = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
    for (let more; ([more] = shown(".found + p button"), more); ) more.click();
    for (const link of shown("a")) addresses.add(link.hash);
    for (const { children: [does, code] } of shown(".command")) {
      const id = new URLSearchParams(address.slice(1)).get("id");
      const line = code.textContent;
      found.set(line, [does.textContent, line, id ?? found.get(line)?.[2]]);
    }
    for (const { textContent } of shown("code:not(.command code)")) {
      if (textContent.startsWith("uptake ")) loose.push(textContent);
    }
  }
  return [[...found.values()], loose];
}"""


class Trial:
    """One command, as a shell reads it, and then as uptake runs it."""

    def __init__(self, repo, does, line, address):
        self.repo, self.does, self.address = repo, does, address
        program, *self.args = repo.run("sh", "-c", f"printf '%s\\0' {line}").stdout.split("\0")[:-1]
        assert program == "uptake"
        self.id = next((word for word in self.args if re.fullmatch(r"[ql]-\w+", word)), None)

    def run(self):
        done = self.repo.uptake(*self.args, stdin=TYPED)
        assert done.returncode == 0, (self.args, done.stderr)
        return done.stdout

    def asked(self):
        return self.repo.data(*self.args)["questions"]

    def states(self, part=lambda data: data):
        return {(s["path"], s["symbol"]): s["state"] for s in part(self.repo.data("coverage"))["symbols"]}

    def moved_by_an_answer(self):
        """The symbol that is understood once its question is passed."""
        before, [question] = self.states(), self.asked()
        self.repo.data("answer", question["id"], TYPED)
        self.repo.data("override", question["id"], "--grade", 3)
        [place] = [place for place, state in self.states().items() if state == "understood" != before[place]]
        return place

    def then(self, id=None):
        """The record that it names, afterwards."""
        self.run()
        shown = self.repo.data("show", id or self.id)
        return shown.get("question") or shown["lesson"]


def checks_its_symbol(t):
    return re.sub("[\x1b\u202e]", "\ufffd", "::".join(t.moved_by_an_answer())) == t.address


def is_settled(t, archived):
    def is_flagged():
        return t.id in str(t.repo.data("curate", "--dry-run")["conflicts"])

    was_flagged, other, own = is_flagged(), t.then(t.args[2]), t.repo.data("show", t.id)["lesson"]
    assert (own["status"], other["status"]) == ("active", "archived" if archived else "active")
    return was_flagged and not is_flagged()


def is_edited(t):
    with terminal(t.repo, *t.args) as screen:
        screen.wait_for("Revised")
    return t.repo.data("show", t.id)["lesson"]["content"].endswith("Edited.")


def is_fresh(lesson):
    return lesson["status"] == "active" and not lesson["stale"] and not lesson["rivals"]


EFFECTS = {
    "Get a question on it": checks_its_symbol,
    "Get a question on it as it is now": checks_its_symbol,
    "Try its question again": checks_its_symbol,
    "Answer its question again": checks_its_symbol,
    "Get a question on one of the N left": lambda t: t.moved_by_an_answer() in t.states(lambda d: d["goal"]),
    "Answer N of the N questions due": lambda t: (
        [int(n) for n in re.findall(r"\d+", t.does)] == [len(t.asked()), t.repo.data(*t.args)["due"]]
    ),
    "Answer it: type, then press Enter and Ctrl-D": lambda t: t.then()["attempts"][-1]["answer"] == TYPED,
    "I had it right": lambda t: t.then()["attempts"][-1]["grade"] == 3,
    "I missed it": lambda t: t.then()["attempts"][-1]["grade"] == 0,
    "Read the question": lambda t: sample.QUESTION in t.run() and sample.KEY not in t.run(),
    "Get the request for your agent to fix it": lambda t: "never made" in t.run(),
    "It is intended": lambda t: t.run() and t.id not in [c["id"] for c in t.repo.data("status")["concerns"]],
    "It is true as it stands": lambda t: is_fresh(t.then()),
    "Keep it, and cite no code": lambda t: is_fresh(t.then()),
    "Reword it in your editor": is_edited,
    "Archive it": lambda t: t.then()["status"] == "archived",
    "See both texts": lambda t: {"Our text.", "Rival text."} <= set(re.findall(r"\w+ text\.", t.run())),
    "Keep this one, and archive the other": lambda t: is_settled(t, archived=True),
    "Both are right": lambda t: is_settled(t, archived=False),
    "Put it in force": lambda t: t.then()["check"]["accepted"],
    "Remove the check": lambda t: t.then()["check"] is None,
    "See how to give it a narrower check": lambda t: "--without" in t.run(),
    "List them, with the reasons": lambda t: "broken.ipynb" in t.run(),
    "Bring it up to date": lambda t: Path(t.run().strip()).is_file(),
}
FIRST_STEPS = {
    "Let uptake see what your agent changes": lambda t: (
        t.run() and ".claude" in t.repo.git("status", "--ignored")
    ),
    "Look for a question in your latest work": lambda t: t.asked()[0]["symbol"] == sample.SYMBOL,
    "Keep a lesson: type it, then press Enter and Ctrl-D": lambda t: t.run() and t.repo.recall("tax office"),
    "Bring it up to date": EFFECTS["Bring it up to date"],
}
GOAL_REACHED = {
    "Go on to other unchecked code": lambda t: t.moved_by_an_answer() == ("examples/a.py", "shown"),
    "Answer the N question due": lambda t: len(t.asked()) == 1,
    **{does: (EFFECTS | FIRST_STEPS)[does] for does in ("Get a question on it", *list(FIRST_STEPS)[2:])},
}


@pytest.fixture
def try_all(repo, visit, home, tmp_path, monkeypatch):
    """Each command starts from the same record. Every kind in `effects` must turn up, and no other."""
    editor = home / "bin" / "append"
    editor.write_text('#!/bin/sh\nprintf " Edited." >> "$1"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", "append")
    monkeypatch.setenv("BROWSER", "true")

    def each_of(effects):
        commands, loose = visit(repo).evaluate(CRAWL)
        assert ({re.sub(r"\d+", "N", does) for does, _, _ in commands}, loose) == (set(effects), [])
        folders = [folder for folder in (repo.root, Path(user_data_folder())) if folder.exists()]
        saved = {folder: shutil.copytree(folder, tmp_path / f"saved{n}") for n, folder in enumerate(folders)}
        for does, line, address in commands:
            assert effects[re.sub(r"\d+", "N", does)](Trial(repo, does, line, address)), line
            repo.settle()
            assert not list(repo.root.rglob("pwned"))
            for folder, copy in saved.items():
                shutil.rmtree(folder)
                shutil.copytree(copy, folder)

    return each_of


def arrange_symbols(record):
    record.functions("missed", "fading", "changed", "ungraded", "doubted")
    record.commit(dict.fromkeys(ODD_NAMES, "def odd():\n    return 1\n"))
    method = "    def due(self, x):\n        return 1 if x else 0\n"
    record.commit({"pay.py": f"RATE = 2\n\n\nclass Pay:\n{method}\n\nPay()\n"})
    record.repo.write("broken.ipynb", "{")
    for name, grade, days_ago in (
        ("missed", 0, 9),
        ("fading", 2, 50),
        ("changed", 3, 1),
        ("ungraded", None, 0),
    ):
        record.answer(record.ask(f"{name}.py"), grade, days_ago)
    record.answer(told := record.ask("doubted.py"), 3)
    for question in (told, record.ask()):
        record.suspect(question, "The last attempt is never made.")
    record.repo.configure({"review.max_cards": 1})


def arrange_lessons(record):
    repo, store = record.repo, record.store
    record.functions("gone")
    repo.remember("Three retries suit the API.", "--file", "changed.py::changed")
    repo.remember("An empty order has no price.", "--file", "gone.py::gone")
    for word in ("Always", "Never"):
        repo.remember(f"{word} squash the commits before merging a branch.")
    overridden, waiting = repo.remember(LOCKFILE), repo.remember(MIGRATIONS)
    repo.data("enforce", waiting, "--path", "migrations/")
    repo.rows("DELETE FROM accepted_check")
    repo.data("enforce", overridden, "--command", "npm")
    now, lesson = time.time(), lessons.find(store, overridden)
    for session, outcome in product("abc", (REFUSED, OVERRIDDEN)):
        call = {"session": session, "context": "", "at": now, "outcome": outcome, "text": "npm view"}
        refusals.add(store, Refusal(id=new_id(now), lesson=lesson.id, handle=lesson.handle, **call))
    first = lessons.find(store, repo.remember("The parser is generated."))
    for text in ("Our text.", "Rival text."):
        edited = first.but(content=text, head=new_id(now), revised_at=now)
        lessons.receive(store, edited, lessons.revision_of(edited, first.head, "person", "edited"), now)
    repo.git("rm", "-q", "gone.py")
    record.commit({"changed.py": record.function("changed").replace("if x", "if not x")})


def test_in_a_full_record(record, try_all):
    arrange_symbols(record)
    arrange_lessons(record)
    try_all(EFFECTS)


def test_in_a_repository_with_no_record(repo, model, try_all):
    repo.commit_sample()
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    try_all(FIRST_STEPS)


def test_once_the_goal_is_reached(record, try_all):
    record.commit({"examples/a.py": record.function("shown")})
    record.answer(record.ask(), 3, days_ago=3)
    try_all(GOAL_REACHED)
