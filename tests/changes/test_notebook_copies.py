"""A notebook's outputs stay unread whatever its file is called."""

import pytest

from support.notebooks import LEAK, notebook
from uptake.core.notebooks import is_notebook_json

CLEAN = "def clean(rows):\n    if len(rows) > 3:\n        return None\n    return rows"


def test_a_renamed_notebook_and_a_merge_tools_copy_are_not_read(chat, repo, model, home):
    repo.commit({"a.ipynb": notebook(CLEAN)})
    chat.prompt()
    chat.bash("cp a.ipynb a.ipynb.orig; git mv a.ipynb a.json; git commit -qm Rename; cp a.json a.py")
    chat.finish()
    for command in ("select --focus clean", "teach", "teach HEAD~1..HEAD", "walk HEAD~1..HEAD", "report"):
        done = repo.uptake(*command.split())
        assert done.returncode == 0 and LEAK not in done.stdout + done.stderr, command
    [unread] = repo.data("coverage")["passed_over"]
    assert (unread["path"], unread["cause"]) == ("a.py", "invalid_notebook")
    kept = (file for folder in (repo.private, home) for file in folder.rglob("*") if file.is_file())
    assert [file for file in kept if LEAK.encode() in file.read_bytes()] == []


@pytest.mark.parametrize(
    ("text", "is_one"),
    [
        ("\ufeff\r\n" + notebook(CLEAN), True),
        ("<<<<<<< HEAD\n" + notebook("md:Prose")[:-40], True),
        ('{"nbformat":4,"cells":[{"cell_type":"code"}]}', True),
        ('{"cells": [{"cell_type": "neuron"}]}', False),
        ('CELL = {"cell_type": "code"}', False),
    ],
)
def test_it_is_known_by_what_it_holds(text, is_one):
    assert is_notebook_json(text.encode()) == is_one


def test_a_failed_command_on_a_notebook_named_in_capitals_leaves_no_output(chat, repo):
    transcript = chat.transcript()
    transcript.person("Fix the notebook.")
    transcript.command("pytest --nbval A.IPYNB", f"Exit code 1\nValueError: {LEAK}", failed=True)
    transcript.command("pytest --nbval A.IPYNB", "1 passed")
    chat.end()
    chat.settle()
    said = repo.uptake("scan", "--json").stdout + repo.uptake("signals", "--json").stdout
    assert "nbval" in said and LEAK.encode() not in (repo.private / "record.db").read_bytes()
