import json
import re

from support import sample
from support.lessons import LOCKFILE, MIGRATIONS

HABIT = 'I read "diffs"\nside by side ✓'


def test_lessons_have_the_fields_that_engram_needs(repo):
    repo.commit_sample()
    repo.remember(LOCKFILE, "--title", "Lock files", "--type", "Decision", "--topic", "build/pnpm")
    repo.remember(MIGRATIONS, "--context", "Deploys", "--file", sample.PATH, "--category", "gotchas")
    repo.data("forget", repo.remember("Forgotten."))
    repo.remember("Only proposed.", "--propose")
    repo.remember(HABIT, "--scope", "personal", "--category", "best_practices")
    export = json.loads(repo.uptake("export", "--to", "engram").stdout)
    [session] = export["sessions"]
    assert session.keys() >= {"id", "project", "directory", "started_at"}
    for each in export["observations"]:
        assert (each["session_id"], each["project"]) == (session["id"], "repo")
        assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", each["created_at"])
    fields = ("type", "title", "content", "scope", "topic_key")
    assert [tuple(map(each.get, fields)) for each in export["observations"]] == [
        ("decision", "Lock files", LOCKFILE, "project", "build/pnpm"),
        ("learning", MIGRATIONS, f"{MIGRATIONS}\n\n**Where**: Deploys; retry.py", "project", None),
        ("pattern", HABIT.replace("\n", " "), HABIT, "personal", None),
    ]


def test_they_come_back_through_our_own_import(repo, clone, tmp_path):
    repo.commit_sample()
    repo.remember(LOCKFILE, "--title", "Lock files", "--topic", "build/pnpm")
    repo.remember(HABIT, "--scope", "personal", "--title", "Diffs")
    file = tmp_path / "engram.json"
    assert repo.data("export", "--to", "engram", "--output", file)["rows"] == {"lesson": 2}
    other = clone()
    assert other.data("import", file)["imported"]["lessons"] == 2
    assert repo.data("import", file)["imported"]["lessons"] == 0
    fields = ("content", "title", "topic", "scope", "created_at")
    here, there = (
        sorted(tuple(map(lesson.get, fields)) for lesson in each.data("recall")["lessons"])
        for each in (repo, other)
    )
    assert there == here


def test_with_no_lessons_it_is_still_valid(repo):
    assert json.loads(repo.data("export", "--to", "engram")["content"])["observations"] == []
