"""A headless Chromium, and a record with something of everything."""

import shutil
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from support import isolation, sample
from uptake.code.symbols import symbols
from uptake.core.times import DAY
from uptake.project import Project
from uptake.store import concerns, questions
from uptake.store.questions import Question

BY_AGENT = "Add it\n\nCo-authored-by: Claude <noreply@anthropic.com>"


class Record:
    """Arranges questions and answers at earlier times."""

    def __init__(self, repo, project):
        self.repo, self.project, self.store, self.now = repo, project, project.store, time.time()

    def commit(self, files):
        self.repo.commit(files, BY_AGENT)

    def functions(self, *names):
        """Each in a file of its name."""
        self.commit({f"{name}.py": self.function(name) for name in names})

    @staticmethod
    def function(name):
        return f"def {name}(x):\n    if x:\n        return '{name}'\n    return None\n"

    def ask(self, path=sample.PATH, text=sample.QUESTION, key=sample.KEY, shown=True):
        symbol = next(each for each in symbols(path, self.repo.read(path)) if each.kind == "function")
        anchor = {"symbol": symbol.name, "digest": symbol.digest, "body_digest": symbol.body_digest}
        at = self.now - 60 * DAY
        question = Question(
            at=at,
            kind="predict",
            text=text,
            key=key,
            source="builtin",
            path=path,
            start_line=1,
            line=1,
            code="",
        )
        questions.add(self.store, question := question.but(**anchor))
        if shown:
            questions.add_showing(self.store, question.id, None, False, at)
        return question

    def answer(self, question, grade, days_ago=0, confidence=None, text=sample.ANSWER, feedback=""):
        at = self.now - days_ago * DAY
        attempt = questions.add_answer(self.store, question.id, None, text, at, confidence)
        if grade is not None:
            questions.add_grade(self.store, attempt.id, grade, "claude", feedback, at)

    def suspect(self, question, text):
        concerns.add(self.store, question.id, text, self.now, None)

    def html(self):
        return Path(self.repo.data("report")["path"]).read_text("utf-8")


@pytest.fixture
def record(repo):
    with Project.at(repo.root) as project:
        made = Record(repo, project)
        made.commit({sample.PATH: sample.SOURCE})
        yield made


@pytest.fixture
def visit(home):
    """Opens a repository's report. A request for anything else, or a word on the console, fails the test."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        (pytest.fail if isolation.IN_CI else pytest.skip)("No browser: put `chromium` on PATH.")
    faults = []
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.delenv("TMPDIR")  # Chromium keeps a socket there, whose path must be short
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=program)
        stack.callback(browser.close)
        patch.undo()

        def open_page(repo, width=1280, **options):
            url = Path(repo.data("report")["path"]).as_uri()
            page = browser.new_page(viewport={"width": width, "height": 800}, **options)
            page.on(
                "request", lambda request: request.url.partition("#")[0] == url or faults.append(request.url)
            )
            page.on("console", lambda message: faults.append(message.text))
            page.on("pageerror", lambda error: faults.append(error.message))
            page.goto(url)
            return page

        yield open_page
    assert faults == []
