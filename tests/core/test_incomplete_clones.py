"""A partial, shallow, sparse or damaged clone gives the result of a whole one, or says that it cannot."""

import os
import shutil

import pytest

from support import sample
from support.repository import Repository
from uptake.code import history
from uptake.core import git_authors, git_fetch, git_files, git_history, git_refs
from uptake.core.errors import UptakeError

BY_AGENT = "Add it\n\nCo-authored-by: Claude <noreply@anthropic.com>"
FILTERS = ["blob:none", "tree:0"]
CALLER = f"from retry import {sample.SYMBOL}\n\n\ndef run(job):\n    return {sample.SYMBOL}(job)\n"


def function(name, limit=0):
    check = f"    if {name}_size > {limit}:\n        {name}_size -= {name}_step({limit})\n"
    return f"def {name}({name}_size):\n{check}    return {name}_round({name}_size)\n\n\n"


def with_history(repo):
    repo.commit({"lib/a.py": function("mine"), sample.PATH: sample.SOURCE, "cli/run.py": CALLER})
    for limit in range(12):
        repo.commit({"lib/a.py": function("mine") + function("theirs", limit)}, BY_AGENT)
    repo.git("mv", "lib/a.py", "lib/b.py")
    repo.commit()
    repo.commit({sample.PATH: sample.SOURCE.replace(sample.OLD, sample.NEW)}, BY_AGENT)
    repo.git("config", "uploadpack.allowFilter", "true")
    return repo


@pytest.fixture
def origin(repo):
    return with_history(repo)


def clone(origin, *options):
    root = origin.root.with_name("clone")
    origin.git("clone", "-q", *options, origin.root.as_uri(), root)
    return Repository(root)


def seen(repo):
    """What the three commands that read history make of it."""
    results = [repo.json(*command) for command in (["coverage"], ["teach"], ["quiz", "--dry-run"])]
    assert [(each["status"], each["warnings"]) for each in results] == [("ok", [])] * 3
    packet = repo.uptake("teach").stdout.partition("## Question")[0]  # the question has an id of its own
    return results[0]["data"]["symbols"], packet, results[2]["data"]


def packs(repo):
    return len(list((repo.root / ".git/objects/pack").glob("*.pack")))


@pytest.mark.parametrize("filter", FILTERS)
def test_a_partial_clone_fetches_what_it_needs_in_batches(origin, filter):
    partial, whole = clone(origin, f"--filter={filter}"), seen(origin)
    before, config = packs(partial), partial.read(".git/config")
    assert {each["symbol"] for each in whole[0]} == {"theirs", sample.SYMBOL}
    assert seen(partial) == whole
    assert packs(partial) - before <= 4 and partial.read(".git/config") == config


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("command", [["teach"], ["quiz", "--dry-run"]])
def test_an_older_commit_of_a_partial_clone(origin, filter, command):
    result = clone(origin, f"--filter={filter}").json(*command, "HEAD~4")
    assert not result["degraded"] and "theirs_size > 9" in str(result["data"])


@pytest.mark.parametrize("filter", FILTERS)
def test_with_its_remote_gone_it_says_so_and_caches_nothing(origin, filter):
    partial = clone(origin, f"--filter={filter}")
    partial.git("remote", "set-url", "origin", origin.root.with_name("gone").as_uri())
    for command in ("coverage", "quiz", "teach"):
        result = partial.json(command)
        assert result["status"] == "ok" and result["degraded"], result
        assert "partial clone" in result["warnings"][0]
    partial.git("remote", "set-url", "origin", origin.root.as_uri())
    assert partial.data("coverage")["symbols"] == origin.data("coverage")["symbols"]


def test_nothing_but_a_command_fetches(origin):
    partial = clone(origin, "--filter=blob:none")
    root, before = str(partial.root), packs(partial)
    with pytest.raises(UptakeError, match="cannot read"):
        git_authors.line_origins(root, "lib/b.py")
    assert packs(partial) == before


def test_too_much_to_fetch_is_said(origin, monkeypatch):
    partial, warnings = clone(origin, "--filter=blob:none"), []
    monkeypatch.setattr(git_fetch, "MAX_OBJECTS", 0)
    with git_fetch.for_a_command(warnings), pytest.raises(UptakeError):
        git_authors.line_origins(str(partial.root), "lib/b.py")
    assert "would have to be fetched" in warnings[0]


def test_the_end_of_a_shallow_clone_is_no_change_and_deepening_is_seen(origin):
    shallow = clone(origin, "--depth=1")
    for command in (["coverage"], ["teach"], ["quiz"], ["quiz", "HEAD"]):
        result = shallow.json(*command)
        assert "shallow" in result["warnings"][0] and "mine_size" not in str(result), result
    shallow.git("fetch", "-q", "--deepen=4")
    assert shallow.json("coverage")["degraded"]
    shallow.git("fetch", "-q", "--unshallow")
    origin.data("quiz")  # so that both have a record
    for each in (shallow, origin):
        each.rows("DELETE FROM question")  # a request lists the recent ones
    assert seen(shallow) == seen(origin)


def test_a_lesson_on_a_file_renamed_before_a_shallow_clone_begins(origin):
    origin.git("checkout", "-q", "HEAD~3")
    id = origin.remember("Sizes are in blocks.", "--file", "lib/a.py")
    origin.git("checkout", "-q", "main")
    shallow = clone(origin, "--depth=1")
    shutil.copytree(origin.private, shallow.private)
    result = shallow.json("show", id)
    assert result["degraded"] and "cannot be checked" in result["data"]["lesson"]["withheld"]
    shallow.git("fetch", "-q", "--unshallow")
    shallow.rows("DELETE FROM question")  # a request lists the recent ones
    assert not shallow.data("show", id)["lesson"]["withheld"]


@pytest.mark.parametrize("place", ["lib/", "lib/b.py", "lib/b.py::theirs"])
def test_a_lesson_outside_a_sparse_checkout_holds(origin, place):
    id = origin.remember("Sizes are in blocks.", "--file", place)
    origin.git("sparse-checkout", "set", "cli")
    assert not origin.data("show", id)["lesson"]["withheld"]
    origin.git("rm", "-rq", "--sparse", "lib")
    origin.git("commit", "-qm", "Delete")
    assert origin.data("show", id)["lesson"]["withheld"] == f"{place} was deleted"


def test_a_sparse_checkout_shows_callers_outside_it_and_says_what_coverage_lacks(origin):
    whole = seen(origin)
    origin.git("sparse-checkout", "set", "--no-cone", f"/{sample.PATH}")
    assert "cli/run.py" in origin.uptake("teach").stdout
    result = origin.json("coverage")
    assert "sparse" in result["warnings"][0] and len(result["data"]["symbols"]) == 1
    assert origin.json("select", "--focus", "theirs")["degraded"] and origin.json("readme")["degraded"]
    origin.git("sparse-checkout", "disable")
    assert seen(origin) == whole


@pytest.mark.parametrize("name", ["HEAD~5:lib/a.py", "HEAD~5:lib", "HEAD~5"])
@pytest.mark.parametrize("damage", [None, b"", b"garbage"])
def test_a_lost_object_is_said_and_not_cached(origin, name, damage):
    id = origin.git("rev-parse", name)
    file = origin.root / ".git/objects" / id[:2] / id[2:]
    saved = file.read_bytes()
    file.unlink()
    if damage is not None:
        file.write_bytes(damage)
    assert "git fsck" in origin.json("coverage")["warnings"][0]
    file.write_bytes(saved)
    assert len(origin.data("coverage")["symbols"]) == 2


def test_no_reader_takes_a_lost_object_for_nothing(origin):
    root, warnings = str(origin.root), []
    for name in (f"HEAD:{sample.PATH}", "HEAD"):
        id = origin.git("rev-parse", name)
        os.remove(origin.root / ".git/objects" / id[:2] / id[2:])
        with pytest.raises(UptakeError):
            git_files.bytes_at(root, "HEAD", [sample.PATH], 10_000)
        if name != "HEAD":
            with git_fetch.for_a_command(warnings):
                git_files.files_with_word(root, "HEAD", "run", [])
            assert "git fsck" in warnings[0]
    for ask in (git_refs.commit_named, git_history.log):
        with pytest.raises(UptakeError):
            ask(root, "HEAD")


def test_git_settings_change_nothing(origin):
    expected = seen(origin)
    for setting in """
        submodule.recurse=true diff.noprefix=true diff.external=false diff.renames=false diff.renameLimit=1
        diff.orderFile=missing diff.relative=true diff.algorithm=patience color.ui=always color.diff=always
        grep.lineNumber=true grep.column=true grep.patternType=perl grep.fullName=true log.follow=true
        log.decorate=full log.showRoot=false log.diffMerges=off log.date=human log.abbrevCommit=true
        format.pretty=oneline blame.ignoreRevsFile=missing blame.showEmail=true status.showUntrackedFiles=no
        status.showStash=true core.autocrlf=true diff.odd.textconv=false i18n.logOutputEncoding=UTF-16
    """.split():
        origin.git("config", *setting.split("="))
    origin.write(".git/info/attributes", "*.py diff=odd\ncli/*.py -diff\n")
    origin.git("replace", "--graft", "HEAD~1")
    for cache in (origin.private / "index").glob("*"):
        cache.unlink()
    assert seen(origin) == expected


def test_a_repository_with_sha_256_ids(make_repo, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    repo = with_history(make_repo("long"))
    assert len(repo.git("rev-parse", "HEAD")) == 64
    symbols, packet, _ = seen(clone(repo, "--filter=blob:none"))
    assert len(symbols) == 2 and "cli/run.py" in packet


def test_a_file_moved_to_a_private_path_is_no_deletion(origin):
    origin.git("mv", "lib/b.py", "cli/pay.py")
    span = history.Span("HEAD", None)
    assert history.file_changes(str(origin.root), span, ["cli/"]) == []


def test_source_that_is_too_large_to_read_is_named(origin):
    large = "".join(function(f"part{n}") for n in range(10_000))
    origin.commit({"large.py": large, "bundle.js": "function(a){return(a||b).c};" * 50_000}, BY_AGENT)
    for command in (["coverage"], ["quiz", "--dry-run"]):
        assert origin.json(*command)["warnings"] == ["Files over 1,000,000 bytes are not read: large.py."]


def test_an_agents_commit_is_found_however_long_the_history(origin):
    empty = "commit refs/heads/main\ncommitter A <a@example.org> 2000000000 +0000\ndata 0\n"
    stream = f"{empty}from refs/heads/main^0\n{empty * 20_000}"
    assert origin.run("git", "fast-import", "--quiet", stdin=stream).returncode == 0
    assert len(origin.data("coverage")["symbols"]) == 2


@pytest.mark.parametrize(
    "options", ["--filter=blob:none", "--filter=tree:0", "--depth=6", "--depth=6 --filter=blob:none"]
)
def test_an_older_commit_is_checked_out_in_a_copy(origin, tmp_path, options):
    source, copy = clone(origin, *options.split()), tmp_path / "copy"
    with git_fetch.for_a_command([]):
        git_files.clone_without_files(str(source.root), str(copy), source.git("rev-parse", "HEAD~4"))
    git_files.check_out(str(copy), ["lib/a.py"])
    assert "theirs_size > 9" in (copy / "lib/a.py").read_text()
