"""The command line and the Python API call the same actions."""

import uptake
from support.lessons import LOCKFILE

REWORDED = "Install with pnpm, since npm rewrites the lock file."


def test_they_show_a_lesson_alike(repo):
    repo.commit({"package.json": "{}\n"})
    options = ("--title", "Lock file", "--context", "In CI", "--topic", "Install", "--tags", "build,js")
    printed = repo.data("remember", LOCKFILE, "--file", "package.json", *options)["lesson"]
    [lesson] = uptake.open_project(repo.root).recall()
    for name in ("id", "content", "title", "context", "category", "topic", "status", "scope", "stale"):
        assert getattr(lesson, name) == printed[name]
    assert list(lesson.tags) == printed["tags"] == ["build", "js"]
    assert lesson.files == ("package.json",)


def test_the_api_reads_an_edited_lesson_file_before_it_remembers(repo):
    id = repo.data("remember", LOCKFILE)["lesson"]["id"]
    [path] = repo.data("sync", "git")["written"]
    file = repo.root / path
    file.write_text(file.read_text().replace(LOCKFILE, REWORDED))
    assert uptake.open_project(repo.root).remember(REWORDED).id == id


def test_an_edit_changes_only_what_is_given(repo):
    options = ("--title", "Lock file", "--context", "In CI", "--tags", "build", "--category", "security")
    before = repo.data("remember", LOCKFILE, *options)["lesson"]
    after = repo.data("edit", before["id"], "--title", "", "--type", "js")["lesson"]
    assert after == before | {"title": None, "tags": ["build", "js"], "revised_at": after["revised_at"]}
