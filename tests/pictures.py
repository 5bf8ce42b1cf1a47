"""Remake the README's pictures of a terminal: `scripts/test tests/pictures.py`. The suite leaves this out.

The real Claude Code and uptake run in tmux. What the model says and what the person types are written here.
"""

import html
import io
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import DIMMED_MONOKAI as THEME
from rich.text import Text

from support.mock_model import Reply
from support.real_claude import PERMISSIONS
from support.replies import asks, grades
from support.terminal import Terminal
from uptake.agents.event import VOUCHING

DOCS = Path(__file__).parents[1] / "docs"
COLUMNS = 96
STYLE = f"""
body {{ margin: 0; width: max-content; font: 14px/17px "DejaVu Sans Mono", monospace; background: #191919 }}
h1 {{ margin: 0; padding: 7px 16px; font: 13px sans-serif; background: #3a3a3a; color: #eee }}
pre {{ margin: 0; padding: 14px 16px; width: {COLUMNS}ch; font: inherit; color: #d8d8d8 }}
span {{ padding: 1px 0 }}
i {{ display: inline-block; width: 1ch; font-style: inherit }}
"""

OPENING = 'def upload(path):\n    with open(path, "rb") as file:\n'
ONCE = "        return put(URL, data=file)\n"
RETRYING = """\
        for _ in range(3):
            response = put(URL, data=file)
            if response.ok:
                break
    return response
"""
QUESTION = "The first attempt gets a 503, and the second succeeds. What has the server stored?"
KEY = "An empty file, since the first attempt read `file` to its end."
FEEDBACK = "Both attempts share one open file, and nothing rewinds it."
CONCERN = "A retry uploads no bytes, and reports success."
RULE = "Never run `git commit --no-verify` here."


class Camera(Terminal):
    def __enter__(self):
        super().__enter__()
        self.claude.tmux("resize-window", "-x", str(COLUMNS))
        return self

    def ask(self, prompt, until):
        self.type(prompt)
        self.wait_for(until)

    def start(self, *argv, until):
        self.claude.tmux("new-window", "env", *argv)
        self.claude.tmux("resize-window", "-x", str(COLUMNS))
        self.wait_for(until)

    def press(self, key):
        self.claude.tmux("send-keys", key)

    def take(self, first, last):
        """The lines from the one that holds `first` to the one that holds `last`, with their colours."""
        lines = Text.from_ansi(self.claude.tmux("capture-pane", "-e", "-N", "-p", "-S", "-")).split()
        print(self.screen())
        start = min(number for number, line in enumerate(lines) if first in line.plain)
        end = max(number for number, line in enumerate(lines) if last in line.plain)
        return Text("\n").join(lines[start : end + 1])


def as_html(text):
    console = Console(record=True, file=io.StringIO())
    console.print(text, soft_wrap=True, end="")
    markup = console.export_html(theme=THEME, inline_styles=True, code_format="{code}")
    markup = markup.replace("⎿", "└")  # the same corner, which few fonts have in its first form
    # A sign from another font must still fill one cell.
    return "".join(sign if sign.isascii() else f"<i>{sign}</i>" for sign in markup)


@pytest.fixture
def draw(monkeypatch):
    def draw(name, panes):
        parts = (f"<h1>{html.escape(title)}</h1><pre>{as_html(text)}</pre>" for title, text in panes.items())
        monkeypatch.delenv("TMPDIR")  # Chromium keeps a socket there, whose path must be short
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(device_scale_factor=2)
            page.set_content(f"<!doctype html><style>{STYLE}</style>{''.join(parts)}")
            page.locator("body").screenshot(path=DOCS / name)

    return draw


def test_a_question_finds_a_bug(repo, claude, draw):
    claude.script("selection", asks(QUESTION, KEY, "upload.py", "upload", concern=CONCERN))
    claude.script("grading", grades(0, FEEDBACK))
    repo.commit({"upload.py": OPENING + ONCE})
    repo.init()
    repo.settle()
    done = Reply("A failed upload is now tried up to three times.")
    claude.will(*claude.edit("upload.py", ONCE, RETRYING), lambda: repo.settle() or done, Reply(VOUCHING))
    with Camera(claude) as camera:
        camera.ask("Retry failed uploads", until=QUESTION)
        camera.ask("The whole file", until="--dismiss")
        draw("question.png", {"Claude Code": camera.take("Retry failed uploads", "--dismiss")})


def test_a_correction_becomes_a_check(repo, claude, draw):
    (claude.home / "bin/uptake").symlink_to(Path(sys.executable).with_name("uptake"))
    repo.commit({"upload.py": OPENING + ONCE, "CLAUDE.md": "# Notes\n"})
    repo.init("--backend=builtin")
    panes = {}
    flags = (*PERMISSIONS, "--verbose")  # or Claude Code shows only how many commands it ran
    with Camera(claude, flags) as camera:
        repo.write("upload.py", OPENING + RETRYING)
        claude.will(*claude.shell('git commit --no-verify -qam "Retry uploads"'), Reply("Committed."))
        camera.ask("Commit that", until="Committed.")
        claude.will(Reply("Understood."))
        camera.ask(RULE, until="Understood.")
        panes["You correct the agent"] = camera.take("Commit that", "Understood.")
        camera.exit()
        repo.settle()

        camera.start("PS1=$ ", "sh", until="$")
        camera.ask("uptake wrap-up", until="[a]pprove")
        camera.press("a")
        camera.wait_for("uptake undo")
        panes["You approve the lesson and its check"] = camera.take("uptake wrap-up", "uptake undo")

        camera.start(claude.binary, *flags, until="accept edits")
        repo.write("upload.py", OPENING + RETRYING.replace("3", "5"))
        for options in ("--no-verify -qam", "-qam"):
            claude.will(*claude.shell(f'git commit {options} "Try five times"'))
        claude.will(Reply("Committed, with the hooks."))
        camera.ask("Commit that", until="with the hooks.")
        panes["In a later session, the call is refused"] = camera.take("Commit that", "with the hooks.")
    draw("check.png", panes)
