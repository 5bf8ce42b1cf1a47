"""Lines keep their authors through whatever git can do to a history, and the cache never changes a result."""

import json
import random

import pytest

from support.repository import Repository


@pytest.fixture(autouse=True)
def cache_beside_the_record(known):
    known.repo.private.mkdir()


def cache_files(repo):
    return list(repo.private.glob("index/*atlas*"))


def afresh(known):
    """What the cache gives, which must be what a first run gives."""
    cached = known.states(field="changes")
    files = cache_files(known.repo)
    saved = {file: file.read_bytes() for file in files}
    assert files
    for file in files:
        file.unlink()
    assert known.states(field="changes") == cached
    for file, data in saved.items():
        file.write_bytes(data)
    return sorted(cached)


def test_an_amend_a_rebase_and_a_switch_of_branch(known):
    repo, function = known.repo, known.function
    known.commit({"a.py": function("one")})
    repo.git("checkout", "-qb", "side")
    known.commit({"a.py": function("one") + function("two")})
    assert afresh(known) == ["a.py::one", "a.py::two"]
    repo.git("commit", "-q", "--amend", "-m", "Mine after all")
    assert afresh(known) == ["a.py::one"]
    repo.git("checkout", "-q", "main")
    known.commit({"a.py": function("zero") + function("one")})
    assert afresh(known) == ["a.py::one", "a.py::zero"]
    repo.git("rebase", "-q", "main", "side")
    repo.git("commit", "-q", "--amend", "-m", "Add\n\nAssisted-by: Amp")
    assert afresh(known) == ["a.py::one", "a.py::two", "a.py::zero"]
    repo.git("checkout", "-q", "main~1")
    assert afresh(known) == ["a.py::one"]


def test_a_conflict_keeps_the_authors_of_both_sides(known):
    repo, function = known.repo, known.function
    repo.commit({"a.py": function("base")})
    repo.git("checkout", "-qb", "side")
    known.commit({"a.py": function("base") + function("theirs")})
    repo.git("checkout", "-q", "main")
    repo.commit({"a.py": function("base") + function("mine")})
    assert repo.run("git", "merge", "side").returncode == 1
    known.commit({"a.py": "".join(map(function, ("base", "mine", "resolved", "theirs")))})
    assert afresh(known) == ["a.py::theirs"]


def test_a_merge_of_three_branches_into_a_renamed_folder(known):
    repo, function = known.repo, known.function
    repo.commit({"old/a.py": function("base", 5)})
    for branch, files in {
        "one": {"old/a.py": function("base", 5) + function("last")},
        "two": {"old/a.py": function("first") + function("base", 5)},
        "three": {"old/b.py": function("added")},
    }.items():
        repo.git("checkout", "-qb", branch, "main")
        known.commit(files)
    repo.git("merge", "-q", "--no-edit", "--no-ff", "one", "two")
    repo.git("checkout", "-q", "main")
    repo.git("mv", "old", "new")
    repo.commit()
    repo.git("-c", "merge.directoryRenames=true", "merge", "-q", "--no-edit", "three")
    assert afresh(known) == ["new/a.py::first", "new/a.py::last", "new/b.py::added"]


def test_code_keeps_its_author_when_it_is_indented_moved_out_of_a_test_or_brought_back(known):
    repo, function = known.repo, known.function
    known.commit({"tests/test_a.py": function("helper"), "b.py": function("kept")})
    indented = "".join(f"    {line}\r\n" for line in function("helper").splitlines())
    repo.commit({"tests/test_a.py": "", "a.py": f"class Tools:\r\n{indented}", "b.py": function("other")})
    repo.commit({"b.py": function("kept")})
    assert afresh(known) == ["a.py::Tools.helper", "b.py::kept"]


def test_an_agent_that_renames_and_edits_a_file_is_credited_with_the_edit_alone(known):
    source = "A = 1\nB = 2\nC = 3\n" + known.function("mine", 4)
    known.repo.commit({"a.py": source, "vendor/lib.py": known.function("copied")})
    known.repo.git("mv", "a.py", "b.py")
    known.repo.git("mv", "vendor/lib.py", "lib.py")
    known.commit({"b.py": source.replace("A = 1", "A = 7").replace("C = 3", "C = 9")})
    assert afresh(known) == ["b.py::A", "b.py::C"]


@pytest.mark.parametrize("formatter_is_agent", [True, False])
def test_a_commit_that_blame_is_told_to_ignore_takes_no_lines(known, formatter_is_agent):
    source = "def greet(name):\n    return join('Hello', name, '!')\n"
    formatted = 'def greet(name):\n    return join(\n        "Hello",\n        name,\n        "!",\n    )\n'
    commits = (known.repo.commit, known.commit) if formatter_is_agent else (known.commit, known.repo.commit)
    commits[0]({"a.py": source})
    formatting = commits[1]({"a.py": formatted})
    assert bool(known.states()) == formatter_is_agent
    known.repo.write(".git-blame-ignore-revs", f"# Quotes\r\n{formatting} # all files\r\nnonsense\r\n")
    assert bool(afresh(known)) != formatter_is_agent


def test_grafts_and_replacements_do_not_hide_who_wrote_what(known):
    known.repo.commit({"a.py": known.function("mine")})
    head = known.commit({"b.py": known.function("theirs")})
    known.repo.write(".git/info/grafts", f"{head}\n")
    assert afresh(known) == ["b.py::theirs"]
    known.repo.git("replace", "--convert-graft-file")
    assert afresh(known) == ["b.py::theirs"]


def test_an_edit_that_git_is_told_to_overlook_moves_the_lines_all_the_same(known):
    known.commit({"a.py": known.function("theirs")})
    known.repo.git("update-index", "--assume-unchanged", "a.py")
    known.repo.write("a.py", known.function("mine") + known.function("theirs"))
    assert afresh(known) == ["a.py::theirs"]


def test_a_clone_with_other_line_ends(known, tmp_path):
    known.repo.commit({"a.py": known.function("mine").rstrip()})
    known.commit({"a.py": known.function("mine") + known.function("theirs").rstrip()})
    known.repo.git("clone", "-q", "-c", "core.autocrlf=true", known.repo.root, tmp_path / "a:b")
    [symbol] = Repository(tmp_path / "a:b").data("coverage")["symbols"]
    assert symbol["symbol"] == "theirs"


def test_a_lost_file_costs_only_its_own_lines(known):
    known.commit({"a.py": known.function("first"), "b.py": known.function("whole")})
    known.commit({"a.py": known.function("second")})
    blob = known.repo.git("rev-parse", "HEAD~1:a.py")
    file = known.repo.root / ".git/objects" / blob[:2] / blob[2:]
    aside = file.rename(file.with_name("aside"))
    result = known.repo.json("coverage")
    assert result["degraded"] and [each["symbol"] for each in result["data"]["symbols"]] == ["whole"]
    aside.rename(file)
    assert afresh(known) == ["a.py::second", "b.py::whole"]


def test_the_cache_holds_no_lines_and_nothing_of_a_private_file(known):
    known.commit({"a.py": "def due():\n    return 'open-text'\n", "inner/pay.py": known.function("salary")})
    known.repo.data("config", "set", "privacy.ignore", "inner/")
    assert list(known.states()) == ["a.py::due"]
    held = b"".join(file.read_bytes() for file in cache_files(known.repo))
    assert b"a.py" in held and not any(word in held for word in (b"open-text", b"salary", b"inner/"))
    known.repo.data("config", "unset", "privacy.ignore")
    assert afresh(known) == ["a.py::due", "inner/pay.py::salary"]


def notebook(*sources, output=""):
    outputs = [{"output_type": "stream", "name": "stdout", "text": [output]}]
    cells = [{"cell_type": "code", "source": each.splitlines(True), "outputs": outputs} for each in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)


def test_a_notebooks_cells_keep_their_authors_through_runs_and_a_broken_version(known):
    mine, theirs = known.function("mine"), known.function("theirs")
    known.repo.commit({"n.ipynb": notebook(mine)})
    known.commit({"n.ipynb": notebook(mine, theirs, output="42\n" * 400_000)})
    known.repo.commit({"n.ipynb": "<<<<<<< HEAD\n{"})
    known.commit({"n.ipynb": notebook(mine, theirs, output="again")})
    assert afresh(known) == ["n.ipynb::theirs"]
    known.repo.write("n.ipynb", notebook(known.function("later"), theirs, mine))
    assert afresh(known) == ["n.ipynb::theirs"]


def test_functions_that_are_shuffled_between_files_keep_their_authors(known):
    chance, files, theirs = random.Random(0), {"a.py": [], "b.py": [], "c.py": []}, set()
    for step in range(30):
        by_agent, source, target = chance.random() < 0.5, *chance.choices(list(files.values()), k=2)
        if source:
            target.insert(chance.randint(0, len(target)), source.pop(chance.randrange(len(source))))
        source.insert(chance.randint(0, len(source)), name := f"part{step}")
        theirs |= {name} if by_agent else set()
        texts = {path: "".join(known.function(each, 2) for each in names) for path, names in files.items()}
        (known.commit if by_agent else known.repo.commit)(texts)
    assert {place.partition("::")[2] for place in known.states()} == theirs


def test_a_cache_of_an_earlier_layout_is_removed(known):
    known.commit({"a.py": known.function("one")})
    known.states()
    [file] = cache_files(known.repo)
    file.rename(file.with_name(file.name.partition("-atlas")[0] + "-atlas-2.db"))
    known.states()
    assert cache_files(known.repo) == [file]


@pytest.mark.parametrize("undo", ["checkout -qb other HEAD~1", "revert --no-edit HEAD"])
def test_what_became_of_a_symbol_is_worked_out_again_in_another_history(known, undo):
    repo, function = known.repo, known.function
    known.commit({"a.py": function("one", 4) + function("stays")})
    known.answer("a.py::one")
    known.commit({"a.py": function("stays")})
    assert known.states() == {"a.py::stays": "unchecked"}
    repo.git(*undo.split())
    known.commit({"a.py": function("stays"), "b.py": function("two", 4, about="one")})
    known.commit({"b.py": function("two", 5, about="one")})
    assert known.states() == {"a.py::stays": "unchecked", "b.py::two": "changed"}
