"""The five states, their roll-ups and their scope."""

import pytest

from support import sample


def test_each_state_follows_from_the_latest_answer_on_the_present_code(known):
    names = ("fresh", "passed", "old", "failed", "edited")
    known.commit({"a.py": "".join(map(known.function, names))})
    known.answer("a.py::old")
    known.states()
    known.wait(400)
    known.answer("a.py::passed", 2)
    failed = known.answer("a.py::failed", 1)
    known.answer("a.py::edited")
    known.replace("a.py", "edited_size > 0", "edited_size >= 0")
    assert list(known.states().values()) == ["unchecked", "understood", "fading", "missed", "changed"]
    known.repo.data("override", failed, "--grade", 3)
    known.repo.git("checkout", "a.py")
    assert list(known.states().values()) == ["unchecked", "understood", "fading", "understood", "understood"]


def test_a_skip_or_an_ungraded_answer_checks_nothing(known):
    known.commit({"a.py": known.function("one") + known.function("two")})
    first, second = known.repo.data("quiz", "--unchecked", "--count", 2)["questions"]
    known.repo.data("skip", first["id"])
    known.repo.data("answer", second["id"], sample.ANSWER)
    assert set(known.states().values()) == {"unchecked"}


def test_what_a_session_saw_is_listed_and_the_persons_work_is_not(chat, repo, known):
    repo.write("mine.py", known.function("mine"))
    assert chat.turn().handle
    place = f"{sample.PATH}::{sample.SYMBOL}"
    assert known.states(field="authorship") == {place: "agent"}
    chat.prompt(sample.ANSWER)
    chat.settle()
    assert known.states() == {place: "understood"}


def test_an_agents_edit_that_is_undone_leaves_the_list(chat, repo, known):
    chat.turn()
    repo.git("checkout", sample.PATH)
    assert known.states() == {}


def test_files_and_folders_are_rolled_up(known):
    paths = ("src/pay/a.py", "src/pay/b.py", "src/payroll.py", "top.py")
    known.commit({path: known.function(f"part{n}") for n, path in enumerate(paths)})
    known.answer("src/pay/a.py")
    data = known.repo.data("coverage")
    assert [(f["path"], f["total"], f["understood"]) for f in data["folders"]] == [
        ("src", 3, 1),
        ("src/pay", 2, 1),
    ]
    assert [(f["path"], f["unchecked"]) for f in data["files"]] == list(zip(paths, (0, 1, 1, 1), strict=True))
    assert len(known.states("src/pay/")) == len(known.states(".", cwd="src/pay")) == 2
    assert list(known.states("top.py", cwd="src")) == ["top.py::part3"]
    text = known.repo.uptake("coverage").stdout
    for words in ("1 of 4 agent-written symbols (25%)", "evidence", "not proof", "private", "inferred"):
        assert words in text


def test_a_long_list_is_shown_by_folder(known):
    many = {f"src/big/part{n}.py": known.function(f"part{n}") for n in range(40)}
    known.commit(many | {"src/small/a.py": known.function("hardest", 5)})
    pressing, totals = known.repo.uptake("coverage").stdout.split("one at a time.\n")[1].split("In all")
    assert [line.split()[:2] for line in totals.splitlines() if "src/" in line] == [
        ["src/big/", "40"],
        ["src/small/a.py", "1"],
    ]
    assert "hardest" in pressing.splitlines()[0]


def test_a_symbol_narrows_the_list_to_itself_and_its_members(known):
    known.commit(
        {"a.py": "class Pay:\n    rate = 2\n\n    def due(self):\n        return 5\n\n\nPayroll = Pay()\n"}
    )
    assert list(known.states("a.py::Pay")) == ["a.py::Pay", "a.py::Pay.due"]


def test_a_range_lists_what_the_branch_changed_where_it_is_now(known):
    repo = known.repo
    known.commit({"a.py": known.function("before") + known.function("edited")})
    repo.git("checkout", "-qb", "branch")
    known.replace("a.py", "edited_size > 0", "edited_size >= 0")
    known.commit({"b.py": known.function("added")})
    repo.commit({"c.py": known.function("mine")})
    repo.git("mv", "b.py", "d.py")
    assert list(known.states("--range", "main..HEAD")) == ["a.py::edited", "d.py::added"]
    assert "uptake quiz main..HEAD --unchecked" in repo.uptake("coverage", "--range", "main..HEAD").stdout
    assert sorted(known.asked("main..HEAD", "--unchecked", "--count", 5)) == ["added", "edited"]
    repo.commit()
    repo.git("checkout", "-q", "main")
    assert "not checked out" in repo.json("coverage", "--range", "main..branch")["warnings"][0]


@pytest.mark.parametrize(
    ("args", "code"),
    [(["missing.py"], "bad_path"), ([".."], "bad_path"), (["--range", "main..nowhere"], "bad_revision")],
)
def test_a_bad_scope_is_named(known, args, code):
    assert known.repo.json("coverage", *args)["error"]["code"] == code


def test_a_repository_with_no_commit_says_what_would_count(repo):
    assert "commits that an agent signed" in repo.uptake("coverage").stdout


def test_a_damaged_cache_is_rebuilt(known, home):
    known.commit({"a.py": known.function("one")})
    before = known.states()
    [cache] = home.rglob("index/*atlas*")  # there is no record for it to stand beside
    for damaged in (cache.read_bytes()[:4096] + b"\xff" * 20_000, b"not a database" * 100):
        cache.write_bytes(damaged)
        assert known.states() == before != {}


def test_a_linked_work_tree_shares_answers_and_has_its_own_code(known):
    known.commit({"a.py": known.function("one")})
    known.answer("a.py")
    side = known.repo.worktree()
    assert side.data("coverage")["totals"]["understood"] == 1
    side.write("a.py", side.read("a.py").replace("> 0", ">= 0"))
    assert side.data("coverage")["totals"]["changed"] == 1
    assert known.states() == {"a.py::one": "understood"}
