"""What a newcomer reads in a first week: their own words, in lines that fit."""

import re

import click

from support import sample
from support.concerns import SUSPECTS
from support.conversation import Conversation
from support.projects import add_cards, project
from support.pseudo_terminal import terminal
from support.replies import grades
from uptake.cli.command_list import DAILY
from uptake.install import command_files

OURS = re.compile(
    r"(?<![-_./`\w])(signal|gate|route|anchor|card|key|worker|job|store|back end|concern|held by)s?\b",
    re.IGNORECASE,
)
LESSON = "Use pnpm here and never npm, since npm rewrites the lock file and CI then installs other versions."


def test_no_message_has_a_word_of_ours(repo, model):
    read = [slash.summary for slash in command_files.load()]

    def run(*args):
        done = repo.uptake(*args)
        read.append(done.stdout + done.stderr)

    repo.commit_sample()
    for args in ([], ["--help"], ["help"], ["status"], ["review"], ["fix"], ["show", "zz"], ["init"]):
        run(*args)
    for name in (*DAILY, "status", "review", "show", "scan", "coverage", "edit", "enforce"):
        run(name, "--help")
    model.script("selection", SUSPECTS)
    model.script("grading", grades())
    chat = Conversation(repo)
    chat.start()
    asked = chat.turn()
    told = [asked, chat.prompt(sample.ANSWER), chat.finish()]
    assert "This may be a bug" in "".join(each.person for each in told)
    run("note", "Always run the linter before you commit.")
    lesson = repo.remember(LESSON, "--file", sample.PATH)
    run("enforce", lesson, "--command", "npm")
    add_cards(repo, range(2))
    repo.settle()
    columns = "kind, key, payload, provider, priority, queued_at, due_at"
    repo.rows(f"INSERT INTO job ({columns}) VALUES ('grade_answer', 'x', '{{}}', 'elsewhere', 0, 0, 0)")
    for args in ([], ["status"], ["status", "--all"], ["doctor"], ["review", "--all"], ["scan"], ["wrap-up"]):
        run(*args)
    repo.rows("DELETE FROM job")
    assert "1 waiting until your agent next runs" in "".join(read)
    for args in (["show", asked.handle], ["show", lesson], ["fix"], ["fix", "--not-reproduced"], ["review"]):
        run(*args)
    for name in ("wrap-up", "recall", "check", "coverage", "metrics", "deliveries", "pause", "resume"):
        run(name)
    run("uninstall")
    (repo.private / "record.db").write_bytes(b"not a database" * 100)
    for args in ([], ["status"], ["doctor"], ["doctor", "--restore"], ["init", "--global"]):
        run(*args)
    lines = "\n".join([*read, *(each.person for each in told)]).split("\n")
    assert [line for line in lines if OURS.search(line)] == []


def on_screen(repo, *args, last, code=0):
    with terminal(repo, *args, columns=60, code=code) as screen:
        screen.wait_for(last)
    return click.unstyle(screen.output.decode()).split("\r\n")


def test_a_terminal_gets_whole_words_and_commands_and_a_pipe_whole_lines(repo):
    repo.commit_sample()
    assert on_screen(repo, "remember", LESSON, last="uptake init`.")[1:4] == [
        "  Use pnpm here and never npm, since npm rewrites the lock",
        "  file and CI then installs other versions.",
        "Your agent gets it once you run `uptake init`.",
    ]
    assert on_screen(repo, "status", last="active")[1:3] == [
        "  Questions  only by `uptake quiz`; `uptake init` brings",
        "             them into your agent's conversation",
    ]
    assert on_screen(repo, "show", "zz", last="notes.", code=1)[:3] == [
        "uptake: There is no question, lesson or note 'zz'.",
        "`uptake status` lists open questions, `uptake recall`",
        "lessons, and `uptake scan` notes.",
    ]
    assert f"  {LESSON}\n" in repo.uptake("recall").stdout


def test_a_diff_is_not_fitted_to_the_terminal(make_repo):
    shop, rule = project(make_repo, "shop"), f"Always run the linter{' and the tests' * 4} before you commit."
    shop.data("note", rule)
    shown = on_screen(shop, "wrap-up", "--dry-run", last="uptake reject")
    assert any(line.startswith("  +- Always") and len(line) > 60 for line in shown), shown
