"""Projects in which something waits, for the tests of `uptake` alone."""

import time

from support import sample
from uptake.code.symbols import symbols
from uptake.core.options import BUILTIN
from uptake.core.times import DAY
from uptake.project import Project
from uptake.store import questions

HELPER = "UNIT = 2\n\n\ndef scaled(size):\n    return size * UNIT\n"


def project(make_repo, name, cards=0, grade=3):
    """One that is set up with no model."""
    repo = make_repo(name)
    repo.commit({sample.PATH: sample.SOURCE, "scale.py": HELPER})
    repo.init()
    repo.configure({"model.backend": BUILTIN})
    add_cards(repo, range(cards), grade)
    return repo


def source(number):
    return f"from scale import scaled\n\n\ndef limit_{number}(size):\n    return scaled(size) * {number}\n"


def add_cards(repo, numbers, grade=3, days_ago=60):
    """Each is about a file of its own, `limit_N.py`, and was answered once."""
    at = time.time() - days_ago * DAY
    repo.commit({f"limit_{number}.py": source(number) for number in numbers})
    with Project.at(repo.root) as opened, opened.store.writing():
        for name, text in ((f"limit_{number}", source(number)) for number in numbers):
            [symbol] = [each for each in symbols(f"{name}.py", text) if each.name == name]
            question = questions.Question(
                at=at,
                kind="predict",
                text=f"What does {name}(0) return in {repo.root.name}?",
                key="Zero.",
                source=BUILTIN,
                path=f"{name}.py",
                symbol=name,
                digest=symbol.digest,
                body_digest=symbol.body_digest,
                start_line=symbol.start_line,
                line=symbol.start_line,
                code="\n".join(f"{number:>3}   {line}" for number, line in symbol.own_lines),
            )
            questions.add(opened.store, question)
            questions.add_showing(opened.store, question.id, None, False, at - 30)
            attempt = questions.add_answer(opened.store, question.id, None, "Zero.", at)
            questions.add_grade(opened.store, attempt.id, grade, questions.PERSON, "", at)


def propose(repo, text="Always run the linter before you commit."):
    """The handle of a new proposal."""
    repo.data("note", text)
    return next(
        each["id"] for each in repo.data("wrap-up", "--dry-run")["proposals"] if each["content"] == text
    )


def draft_check(repo, *how):
    """The handle of a kept lesson for which a check waits."""
    handle = repo.remember("Never run `npm`.", *how)
    assert [each["id"] for each in repo.data("enforce", "--draft")["proposals"]] == [handle]
    return handle
