"""A lesson follows its code, and goes stale when that code changes."""

import pytest

from support.sample import NEW, OLD, PATH, SOURCE

CITED = f"{PATH}::should_retry"
CHANGED = SOURCE.replace(OLD, NEW)
OTHER = "def other():\n    return 1\n"
CLASS = "LIMIT = 3\n\nclass Client:\n    def send(self, tries):\n        return tries < LIMIT\n"


def remember(repo, place=CITED):
    return repo.data("remember", "Three attempts are the carrier's limit.", "--file", place)["lesson"]["id"]


def standing(repo):
    (lesson,) = repo.data("recall")["lessons"]
    return "stale" if lesson["stale"] else "elsewhere" if lesson["withheld"] else "holds"


def change(repo, files):
    for path, text in files.items():
        if text is None:
            (repo.root / path).unlink()
        else:
            repo.write(path, text)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {PATH: OTHER + SOURCE.replace("    ", "  ").replace(OLD, "attempt>3").replace(":\n", ": # x\n")},
            "holds",
        ),
        ({PATH: OTHER, "net/policy.py": SOURCE}, "holds"),
        ({PATH: None, "net/retry.py": SOURCE}, "holds"),
        ({PATH: SOURCE.replace("should_retry", "may_retry")}, "holds"),
        ({PATH: None, "policy.py": SOURCE.replace("should_retry", "may_retry")}, "holds"),
        ({PATH: CHANGED}, "stale"),
        ({PATH: None, "policy.py": CHANGED}, "stale"),
        ({PATH: OTHER}, "stale"),
        ({PATH: None}, "stale"),
    ],
)
def test_a_cited_function(repo, files, expected):
    repo.commit({PATH: SOURCE, "old_copy.py": SOURCE})
    repo.git("branch", "old")
    remember(repo)
    change(repo, files)
    assert standing(repo) == expected
    repo.commit()
    assert standing(repo) == expected


def test_code_that_comes_back_anywhere_holds_again(repo):
    repo.commit_sample()
    id = remember(repo)
    repo.write(PATH, OTHER)
    assert repo.data("show", id)["lesson"]["stale"]
    assert repo.json("confirm", id)["error"]["code"] == "anchor_gone"
    repo.write("policy.py", SOURCE)
    assert standing(repo) == "holds"
    repo.write("policy.py", CHANGED)
    assert standing(repo) == "stale"
    assert repo.data("confirm", id)["lesson"]["anchors"] == [{"path": "policy.py", "symbol": "should_retry"}]
    assert standing(repo) == "holds"


@pytest.mark.parametrize(
    ("symbol", "text", "expected"),
    [
        ("send", CLASS.replace("= 3", "= 5"), "stale"),
        ("send", CLASS.replace("Client", "Sender"), "holds"),
        ("Client", CLASS.replace("<", "<="), "stale"),
        ("Client", CLASS + "    def close(self):\n        pass\n", "holds"),
    ],
)
def test_members_and_constants_count(repo, symbol, text, expected):
    repo.commit({"a.py": CLASS})
    remember(repo, f"a.py::{symbol}")
    repo.write("a.py", text)
    assert standing(repo) == expected


@pytest.mark.parametrize("place", ["db/", "db/a.py"])
@pytest.mark.parametrize("committed", [True, False])
def test_a_file_or_folder_is_stale_only_when_deleted(repo, place, committed):
    repo.commit({".gitignore": "*.pyc\n"})
    change(repo, {"db/a.py": SOURCE, "db/a.pyc": "cache"})
    if committed:
        repo.commit()
    remember(repo, place)
    (repo.root / "db").rename(repo.root / "data")
    assert standing(repo) == "holds"
    repo.commit()
    repo.commit({"data/a.py": CHANGED} if committed else {})
    assert standing(repo) == "holds"
    change(repo, {"data/a.py": None})
    assert standing(repo) == "stale"


@pytest.mark.parametrize("place", [CITED, "new.py::other", "new.py"])
def test_code_on_an_unmerged_branch_is_withheld_and_not_stale(repo, place):
    repo.commit({PATH: CHANGED})
    repo.git("switch", "-qc", "side")
    change(repo, {PATH: SOURCE, "new.py": OTHER})
    remember(repo, place)
    repo.commit()
    repo.git("switch", "-q", "main")
    assert standing(repo) == "elsewhere"
    repo.git("merge", "-q", "--squash", "side")
    repo.commit(message="Squash")
    assert standing(repo) == "holds"
    change(repo, {PATH: CHANGED, "new.py": None})
    repo.commit()
    assert standing(repo) == "stale"


def test_an_old_branch_with_the_former_version_is_no_excuse(repo):
    repo.commit_sample()
    remember(repo)
    repo.worktree("old").commit({"other.py": OTHER})
    repo.commit({PATH: CHANGED})
    assert standing(repo) == "stale"


def test_uncommitted_code_in_another_work_tree(repo):
    repo.commit()
    side = repo.worktree()
    side.write(PATH, SOURCE)
    remember(side)
    assert (standing(side), standing(repo)) == ("holds", "elsewhere")


def test_citing_the_same_code_again_is_no_revision(repo):
    repo.commit({"net/retry.py": SOURCE})
    repo.data("remember", "Three.", "--file", "retry.py::should_retry()", cwd="net")
    repo.commit()
    again = repo.data("remember", "Three.", "--file", f"{repo.root}/net/retry.py::should_retry")
    assert again["outcome"] == "unchanged"


@pytest.mark.parametrize(
    ("place", "code", "hint"),
    [
        ("retyr.py", "no_such_path", PATH),
        (f"{PATH}::shouldRetry", "no_such_symbol", "should_retry"),
        ("a.py::send", "ambiguous_symbol", "Client.send or Other.send"),
        ("..", "outside", "inside"),
        (".", "bad_path", "--file"),
        (".env::KEY", "private", "whole file"),
        ("local.py::other", "private", "whole file"),
    ],
)
def test_a_bad_place_is_explained(repo, place, code, hint):
    files = {PATH: SOURCE, "a.py": CLASS + CLASS.replace("Client", "Other"), ".env": "KEY=1\n"}
    repo.commit(files | {".gitignore": "local.py\n", "local.py": OTHER})
    error = repo.json("remember", "Three.", "--file", place)["error"]
    assert error["code"] == code
    assert hint in error["hint"]


def test_a_name_stands_for_all_its_overloads(repo):
    stub = "@overload\ndef should_retry(status: int, attempt: int): ...\n"
    repo.commit({PATH: stub + SOURCE})
    remember(repo)
    assert standing(repo) == "holds"
    repo.write(PATH, stub + CHANGED)
    assert standing(repo) == "stale"


def test_recall_says_where_a_function_has_moved(repo):
    repo.commit_sample()
    remember(repo)
    assert f"About {CITED}\n" in repo.uptake("recall").stdout
    change(repo, {PATH: OTHER, "net/policy.py": SOURCE})
    assert f"About {CITED} (now in net/policy.py)" in repo.uptake("recall").stdout
