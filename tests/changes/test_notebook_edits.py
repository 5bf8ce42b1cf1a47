"""A notebook through the whole product: its cells count, and nothing else of it is kept or sent."""

import json

import pytest

from support.mock_model import Reply
from support.notebooks import LEAK, notebook

PATH = "analysis.ipynb"
CLEAN = "LIMIT = 3\n\ndef clean(rows):\n    if len(rows) > LIMIT:\n        return None\n    return rows"
STEPS = "%matplotlib inline\nrows = clean(load())\nif len(rows) > 9:\n    raise ValueError('many')"
CELLS = ("md:# Sales", CLEAN, STEPS)
EDITED = ("md:# Sales", CLEAN, STEPS.replace("> 9", ">= 9"))


def changes(repo):
    return [tuple(row.values()) for row in repo.rows("SELECT path, symbol, authorship FROM change")]


def agent_saves(chat, cells, **how):
    chat.repo.write("../saved.json", notebook(*cells, **how))
    chat.bash(f"cp ../saved.json {PATH}")


@pytest.mark.parametrize("padding", [0, 1_000_000])
def test_an_edited_cell_is_asked_about_where_it_now_is(chat, repo, padding):
    repo.commit({PATH: notebook(*CELLS, padding=padding)})
    repo.configure({"model.backend": "builtin"})
    chat.prompt()
    agent_saves(chat, EDITED, run=2, padding=padding)
    chat.settle()
    agent_saves(chat, ["md:More", *EDITED], run=3, padding=padding)
    told = chat.finish()
    assert changes(repo) == [(PATH, "<cell rows>", "agent")]
    assert f"{PATH}, cell 4, line 3\n" in told.person and "│ 3 + if len(rows) >= 9:" in told.person


def test_outputs_reach_no_command_request_or_store(chat, repo, model):
    repo.commit({PATH: notebook(*CELLS), "lib.py": "def load():\n    return []\n"})
    lesson = repo.remember("Never print rows.")
    repo.data("enforce", lesson, "--adds", "print(")
    chat.prompt()
    edited = [
        "md:# Sales",
        CLEAN.replace("> LIMIT", ">= LIMIT"),
        f"{STEPS}\n# LEARNING: Sort rows first.\nprint(rows)",
    ]
    agent_saves(chat, edited, run=2)
    chat.finish()
    commands = [
        "select --focus clean",
        "teach",
        "teach --task clean",
        "walk --dry-run",
        "quiz",
        "coverage",
        "readme",
        "extract",
    ]
    said = {each: repo.uptake(*each.split()) for each in [*commands, "check"]}
    assert [each for each in commands if said[each].returncode] == []
    printed = {each: done.stdout + done.stderr for each, done in said.items()}
    for each, text in printed.items():
        assert LEAK not in text, each
        assert f"{PATH}:" not in text, each
    assert f"{PATH}, cell 3, line 6" in printed["check"] and f"{PATH}, cell 3, line 5" in printed["extract"]
    assert f"{PATH}, cell" in printed["teach"]
    assert "len(rows) >= LIMIT" in str(model.calls()) and LEAK not in str(model.calls())
    kept = (file for file in repo.private.rglob("*") if file.is_file())
    assert [file for file in kept if LEAK.encode() in file.read_bytes()] == []


def test_a_run_is_no_change_and_a_lesson_follows_its_cell(chat, repo):
    repo.commit({PATH: notebook(*CELLS, padding=1_000_000)})
    lesson = repo.remember("Nine rows fit the page.", "--file", f"{PATH}::3")
    chat.prompt()
    agent_saves(chat, CELLS, run=2, padding=1_000_000)
    chat.finish()
    assert changes(repo) == []
    assert chat.prompt("How many rows fit the page?").lessons == [lesson]
    repo.write(PATH, notebook("rows = []", *CELLS))
    assert repo.recall("rows") == [lesson]
    repo.write(PATH, notebook("rows = []", *EDITED))
    assert repo.recall("--status", "stale") == [lesson]
    repo.data("confirm", lesson)
    assert repo.data("show", lesson)["lesson"]["anchors"][0]["symbol"] == "<cell rows>#2"


def test_a_conflict_is_named_and_neither_deletes_nor_adds_code(chat, repo):
    repo.commit({PATH: notebook(*CELLS)})
    conflict = notebook(*CELLS).replace('   "outputs"', '<<<<<<< HEAD\n   "outputs"', 1)
    chat.prompt()
    chat.write(PATH, conflict)
    chat.finish()
    said = repo.uptake("teach")
    assert "markers of a merge conflict" in said.stderr and LEAK not in said.stdout + said.stderr
    chat.prompt()
    agent_saves(chat, CELLS)
    chat.finish()
    assert changes(repo) == []


def test_an_edit_of_the_json_is_told_from_the_persons(chat, repo):
    repo.commit({PATH: notebook(*CELLS)})
    chat.prompt()
    repo.write(PATH, notebook(*CELLS).replace("return None", "return []"))
    chat.edit(PATH, "> 9", ">= 9")
    chat.finish()
    assert changes(repo) == [(PATH, "<cell rows>", "agent")]


def test_a_check_sees_what_an_edit_adds_to_a_cell(chat, repo):
    repo.commit({PATH: notebook('print("a")', "x = 1")})
    repo.data("enforce", repo.remember("Never print."), "--adds", 'print("', "--block")

    def is_refused(tool, **given):
        return "deny" in json.dumps(chat.fire("PreToolUse", tool_name=tool, tool_input=given).output)

    cell = {"notebook_path": PATH, "new_source": 'print("a")\ny = 2'}
    assert not is_refused("NotebookEdit", **cell, cell_id="c1-0")
    assert not is_refused("NotebookEdit", **cell, cell_id="cell-1", edit_mode="delete")
    assert is_refused("NotebookEdit", **cell, cell_id="cell-1")
    assert is_refused("NotebookEdit", **cell, cell_id="c1-0", edit_mode="insert")
    assert is_refused("Edit", file_path=PATH, old_string='"x = 1"', new_string=r'"print(\"b\")"')
    assert not is_refused("Write", file_path=PATH, content=notebook('print("a")').replace(LEAK, r"print(\""))


def test_a_colleagues_note_in_a_cell_stays_theirs_through_runs_and_renames(chat, repo):
    cells = ["# LEARNING: Totals are always kept in cents.\nx = 1", *CELLS]
    repo.write("old.ipynb", notebook(*cells))
    repo.git("add", "old.ipynb")
    repo.git("commit", "-qm", "Add", "--author", "Colleague <colleague@example.com>")
    repo.git("mv", "old.ipynb", PATH)
    repo.commit()
    repo.commit({PATH: notebook("md:Top", *cells, "# LEARNING: Sort the rows before a join.\ny = 2", run=2)})
    repo.data("extract")
    assert [lesson["content"] for lesson in repo.data("recall")["lessons"]] == [
        "Sort the rows before a join."
    ]
    [proposal] = repo.rows("SELECT * FROM proposal")
    assert "colleague@example.com" in str(proposal)


def test_a_failed_command_does_not_carry_outputs_into_a_signal(chat, repo):
    transcript = chat.transcript()
    transcript.person("Fix the notebook.")
    transcript.command(f"pytest --nbval {PATH}", f"Exit code 1\nValueError: {LEAK}", failed=True)
    transcript.command(f"pytest --nbval {PATH}", "1 passed")
    chat.end()
    chat.settle()
    said = repo.uptake("scan", "--json").stdout + repo.uptake("signals", "--json").stdout
    assert "nbval" in said and LEAK.encode() not in (repo.private / "record.db").read_bytes()


def test_claude_codes_own_tool_is_an_edit_however_large_the_outputs(claude, repo):
    repo.commit({PATH: notebook(*CELLS, padding=10_000_000)})
    repo.init()
    file = str(repo.root / PATH)
    change = {"notebook_path": file, "cell_id": "c1-2", "new_source": EDITED[2]}
    claude.will(
        Reply(tool="Read", args={"file_path": file}), Reply(tool="NotebookEdit", args=change), Reply("Done.")
    )
    with claude.session() as send:
        send("Allow eight rows at most.")
    repo.settle()
    assert ">= 9" in repo.read(PATH)
    assert changes(repo) == [(PATH, "<cell rows>", "agent")]
