"""Sessions that the real OpenCode has saved in its database."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from support import sample
from support.mock_model import Reply
from uptake.agents.opencode import database_file

RULE, LATER = "Never use floats for money in this project.", "From now on, always use pnpm for installs."
DELEGATED = "No, never ask the person anything."


def test_past_sessions_of_this_repository_are_read_once(repo, make_repo, opencode):
    repo.commit_sample()
    other = make_repo("other")
    other.commit_sample()
    task = {"description": "Work", "prompt": DELEGATED, "subagent_type": "general"}
    with opencode.session() as send:
        edit = opencode.edit(sample.PATH, sample.OLD, sample.NEW)
        opencode.will(*edit, *opencode.shell("echo SyntaxError; false"), Reply(tool="task", args=task))
        send("Stop retrying sooner")
        send(RULE)
        elsewhere = opencode.ask(f"/session?directory={other.root}", {})["id"]
        said = {"parts": [{"type": "text", "text": "Never use tabs in this project."}]}
        opencode.ask(f"/session/{elsewhere}/message?directory={other.root}", said)
        with closing(sqlite3.connect(database_file())) as database, database:
            odd = "INSERT INTO part SELECT id || ?, message_id, session_id, 0, 0, ? FROM part LIMIT 1"
            for number, data in enumerate(('{"type": "hologram"}', "[", '{"type": "tool", "state": 1}')):
                database.execute(odd, (number, data))
        repo.init("--backend=builtin")
        found = repo.data("scan", "--history", "--yes")
        assert (found["sessions"], [each["quote"] for each in found["signals"]]) == (1, [RULE])
        [reading] = repo.rows("SELECT * FROM reading")
        assert reading["rows"] == reading["understood"]
        assert all(part in reading["excerpt"] for part in (sample.PATH, "SyntaxError"))
        assert DELEGATED not in json.dumps(reading)
        assert repo.data("scan", "--history", "--yes")["signals"] == []
        with closing(sqlite3.connect(database_file())) as database, database:
            database.execute("DELETE FROM part WHERE time_created = 0")
        send(LATER)
    assert [each["quote"] for each in repo.data("scan", "--history", "--yes")["signals"]] == [LATER]


def test_a_damaged_database_is_passed_over_and_named(repo):
    repo.commit_sample()
    repo.init("--backend=builtin")
    Path(database_file()).parent.mkdir(parents=True)
    Path(database_file()).write_text("not a database" * 100)
    assert repo.data("scan", "--history", "--yes")["sessions"] == 0
    assert "cannot be read" in repo.json("init", "--agent=opencode")["warnings"][0]
