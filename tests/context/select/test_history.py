"""Past commits steer a selection. Only the ancestors of HEAD count, and nothing private is kept of them."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from platformdirs import user_cache_dir

from support.repository import Repository
from uptake.context.select import history
from uptake.core import git_messages

FOCUS = "parcel rounding glitch"
SAID = "Mend the rounding glitch"


def source(name, edit=0):
    lines = "".join(f"    {name}_{n} = {n}\n" for n in range(8))
    return f"def {name}(parcel):\n{lines}    return rounding(parcel, {edit})\n"


def edit(repo, name, message, path=None):
    path = path or f"{name}.py"
    return repo.commit({path: repo.read(path) + "# edited\n"}, message)


@pytest.fixture
def shop(repo):
    """Three files that match the task alike, so that the first by name would lead."""
    repo.commit({f"{name}.py": source(name) for name in ("air", "rail", "sea")} | {"notes.py": "N = 0\n"})
    for message in ("Tidy", "Reword", "Sort"):
        edit(repo, "notes", message)
    return repo


def first(selection):
    return selection.chunks[0].path


def kept():
    """All the text in every index."""
    files = Path(user_cache_dir("uptake", appauthor=False), "index").glob("*.db")
    texts = []
    for file in files:
        with closing(sqlite3.connect(file)) as database:
            for table in ("step", "message", "past"):
                texts.append(str(database.execute(f"SELECT * FROM {table}").fetchall()))
    return " ".join(texts).lower()


@pytest.fixture
def commits_read(monkeypatch):
    read, describe = [], git_messages.describe
    monkeypatch.setattr(
        git_messages, "describe", lambda root, asked: read.extend(asked) or describe(root, asked)
    )
    return read


def test_a_message_like_the_task_counts_for_more_than_a_later_edit(shop, choose):
    assert first(choose(FOCUS)) == "air.py"
    edit(shop, "rail", "Tidy")
    assert first(choose(FOCUS)) == "rail.py"
    edit(shop, "sea", SAID)
    edit(shop, "rail", "Tidy")
    best = choose(FOCUS).chunks[0]
    assert (best.path, "commits like the task changed its file" in best.reasons) == ("sea.py", True)


def test_history_alone_finds_a_file_and_makes_up_no_match(shop, choose):
    for n in range(20):
        edit(shop, "notes", f"Tidy step{n}")
    edit(shop, "sea", "Survive a leap second at midnight")
    assert first(choose("leap second at midnight")) == "sea.py"
    assert choose("Kubernetes pods restart at midnight").chunks == []


def test_a_file_keeps_its_past_through_renames_and_a_new_namesake_gets_none(shop, choose):
    edit(shop, "sea", SAID)
    choose(FOCUS)
    shop.git("mv", "sea.py", "ship.py")
    shop.commit(message="Move")
    shop.git("mv", "ship.py", "water.py")
    edit(shop, "sea", "Move again", "water.py")
    shop.commit({"sea.py": source("road")}, "Add another")
    assert first(choose(FOCUS)) == "water.py"


def test_only_ancestors_count_and_only_new_ones_are_read(shop, choose, commits_read):
    edit(shop, "sea", SAID)
    edit(shop, "air", "Tidy")
    assert (first(choose(FOCUS)), len(commits_read)) == ("sea.py", 5)
    assert (first(choose(FOCUS)), len(commits_read)) == ("sea.py", 5)
    shop.git("checkout", "-q", "-b", "side", "HEAD~2")
    edit(shop, "rail", SAID)
    edit(shop, "air", "Tidy")
    assert (first(choose(FOCUS)), len(commits_read)) == ("rail.py", 7)
    shop.git("reset", "-q", "--hard", "HEAD^")
    shop.git("commit", "-q", "--amend", "-m", "Tidy")
    edit(shop, "air", "Tidy")
    assert (first(choose(FOCUS)), len(commits_read), "glitch" in kept()) == ("air.py", 9, False)


def test_a_merged_branch_counts_and_its_merge_does_not(shop, choose, indexed):
    shop.git("checkout", "-q", "-b", "side")
    edit(shop, "sea", SAID)
    shop.git("checkout", "-q", "-")
    edit(shop, "air", "Tidy")
    shop.git("merge", "-q", "side", "-m", "Merge")
    assert (first(choose(FOCUS)), indexed(lambda index: len(index.past))) == ("sea.py", 5)


def test_the_past_is_bounded_and_a_sweeping_commit_says_nothing(shop, indexed, monkeypatch):
    monkeypatch.setattr(history, "MAX_COMMITS", 3)
    shop.commit({f"many/m{n}.py": "M = 1\n" for n in range(101)}, SAID)
    edit(shop, "sea", "Tidy")
    assert indexed(lambda index: [commit.paths for commit in index.past]) == [["sea.py"], ["notes.py"]]
    assert "glitch" not in kept()


def test_nothing_is_kept_of_secrets_or_private_files(shop, choose):
    edit(shop, "sea", f"Rotate ghp_{'zq7Xw9' * 6} today <private>walrus</private>")
    shop.commit({".env": "A=1\n", "air.py": source("air", 1)}, "Set the passphrase to heron")
    shop.commit({"payroll/staff.py": source("staff")}, "Give otter a rise")
    choose(FOCUS)
    assert [word for word in ("todai", "otter", "payroll") if word in kept()] == ["todai", "otter", "payroll"]
    shop.write(".uptake/config.toml", '[privacy]\nignore = ["payroll/"]\n')
    choose(FOCUS)
    assert not [word for word in ("zq7", "walru", "heron", ".env", "otter", "payroll") if word in kept()]


def test_a_folder_has_its_own_past(shop):
    shop.commit({f"lib/{name}.py": source(name) for name in ("bus", "van")}, "Add")
    edit(shop, "van", SAID, "lib/van.py")
    edit(shop, "sea", SAID)
    data = shop.data("select", "--workspace", "lib", "--focus", FOCUS)
    assert (data["chunks"][0]["path"], data["scan"]["commits"]) == ("van.py", 2)


def test_a_folder_keeps_no_word_of_a_commit_that_touched_a_private_file_elsewhere(shop):
    shop.commit({"lib/van.py": source("van")}, "Add a van")
    shop.commit({".env": "A=1\n", "lib/van.py": source("van", 1)}, "Set the passphrase to heron")
    edit(shop, "sea", "Feed the otter")
    assert shop.data("select", "--workspace", "lib", "--focus", FOCUS)["scan"]["commits"] == 2
    assert [word for word in ("van", "heron", ".env", "otter", "sea") if word in kept()] == ["van"]


def test_a_commit_that_sweeps_the_repository_says_nothing_in_a_folder(shop):
    shop.commit({f"many/m{n}.py": "M = 1\n" for n in range(100)} | {"lib/van.py": source("van")}, SAID)
    assert shop.data("select", "--workspace", "lib", "--focus", FOCUS)["scan"]["commits"] == 0


@pytest.mark.parametrize("message", ["", "R100", ">M", "M\n\nsea.py\n", "caf\xe9 " * 9000])
def test_any_message_is_told_from_the_paths_after_it(shop, message):
    shop.git("commit", "-q", "--allow-empty", "-m", "Nothing")
    shop.write(">odd name.py", "A = 1\n")
    shop.git("add", "-A")
    shop.git("commit", "-q", "--allow-empty-message", "-m", message)
    found = git_messages.describe(str(shop.root), git_messages.steps(str(shop.root), 3))
    assert [(each.message.strip(), each.edited) for each in found] == [
        (message.strip(), [">odd name.py"]),
        ("Nothing", []),
        ("Sort", ["notes.py"]),
    ]


@pytest.mark.parametrize(
    ("option", "leads"),
    [("--filter=blob:none", "sea.py"), ("--filter=tree:0", "air.py"), ("--depth=1", "air.py")],
)
def test_an_incomplete_clone_fetches_nothing_and_learns_once_it_is_whole(shop, option, leads):
    edit(shop, "sea", SAID)
    shop.git("mv", "notes.py", "memo.py")
    edit(shop, "memo", "Move")  # only their contents would show this rename
    shop.git("config", "uploadpack.allowFilter", "true")
    clone = Repository(shop.root.with_name("clone"))
    shop.git("clone", "-q", option, shop.root.as_uri(), clone.root)
    before = clone.git("count-objects", "-v")
    result = clone.json("select", "--focus", FOCUS)
    assert (result["data"]["chunks"][0]["path"], result["warnings"]) == (leads, [])
    assert clone.git("count-objects", "-v") == before
    clone.git("fetch", "-q", *(["--unshallow"] if "depth" in option else ["--refetch", "--filter=blob:none"]))
    assert clone.data("select", "--focus", FOCUS)["chunks"][0]["path"] == "sea.py"


def test_a_damaged_history_is_named_and_the_code_is_still_found(shop):
    tree = shop.git("rev-parse", "HEAD~2^{tree}")
    (shop.root / ".git/objects" / tree[:2] / tree[2:]).unlink()
    result = shop.json("select", "--focus", FOCUS)
    assert (result["data"]["chunks"][0]["path"], "git fsck" in result["warnings"][0]) == ("air.py", True)


def test_an_interrupted_run_keeps_the_commits_that_it_read(shop, indexed, commits_read, monkeypatch):
    monkeypatch.setattr(history, "_BATCH", 2)

    def interrupt(done, total):
        if commits_read:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        indexed(lambda index: None, interrupt)
    assert len(commits_read) == 2
    assert (indexed(lambda index: len(index.past)), len(commits_read)) == (3, 3)
