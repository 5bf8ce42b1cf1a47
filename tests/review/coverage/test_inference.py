"""The first run, from git history alone."""

from support.repository import Repository

AGENTS = [
    "Co-Authored-By: Claude Opus 4.5 <noreply@anthropic.com>",
    "* squashed\n\n  Co-authored-by: claude[bot] <41898282+claude[bot]@users.noreply.github.com>\n\n* more",
    "Co-authored-by: Copilot <175728472+Copilot@users.noreply.github.com>",
    "Co-authored-by: Cursor Agent <cursoragent@cursor.com>",
    "Co-authored-by: Codex <noreply@openai.com>",
    "Co-authored-by: aider (gpt-4o) <aider@aider.chat>",
    "Assisted-by: Gemini CLI",
    "Assisted-by: Claude:claude-opus-4 sparse",
    "Co-authored-by: Gemini <noreply@google.com>",
    "Co-authored-by: Devin AI <158243242+devin-ai-integration[bot]@users.noreply.github.com>",
    "Co-authored-by: openhands <openhands@all-hands.dev>",
    "Co-authored-by: Amp <amp@ampcode.com>\r",
    "Amp-Thread-ID: T-1",
    "Co-Authored-By: opencode <noreply@opencode.ai>",
    "Co-authored-by: factory-droid[bot] <138933559+factory-droid[bot]@users.noreply.github.com>",
    "Made-with: Cursor",
]
PEOPLE = [
    "Co-authored-by: Claude Example <claude@example.org>",
    "Co-authored-by: Devin Example <devin@anthropic.com>",
    "Co-authored-by: dependabot[bot] <support@github.com>",
    "Co-authored-by: Devin <devin@example.org>",
    "Co-authored-by: Claude",
    "Co-authored-by: Amp <amp@example.org>",
    "Assisted-by: Jules Example <jules@google.com>",
    "Co-authored-by: OpenCode User <user@example.org>",
    "Mention Claude Code in the manual",
]


def test_agents_are_told_from_people_and_other_bots(known):
    for n, trailer in enumerate(AGENTS + PEOPLE):
        known.repo.commit({f"part{n}.py": known.function(f"part{n}")}, f"Add\n\n{trailer}")
    assert known.states(field="authorship") == {
        f"part{n}.py::part{n}": "inferred" for n in range(len(AGENTS))
    }


def test_an_agent_may_be_the_author(known):
    known.repo.write("a.py", known.function("one"))
    known.repo.git("add", "a.py")
    known.repo.git("commit", "-qm", "Add", "--author", "devin-ai-integration[bot] <bot@example.org>")
    assert known.states(field="inferred") == {"a.py::one": True}


def test_only_symbols_with_an_agents_code_count(known):
    known.repo.commit({"a.py": "".join(map(known.function, ("mine", "edited", "commented")))})
    known.replace("a.py", "edited_size > 0", "edited_size >= 0")
    known.replace("a.py", "    return commented", "    # Rounded.\n    return commented")
    known.commit()
    assert list(known.states()) == ["a.py::edited"]


def test_an_agent_that_only_moves_code_has_not_written_it(known):
    known.repo.commit(
        {"a.py": known.function("mine", 3) + known.function("stays"), "c.py": known.function("c")}
    )
    known.repo.git("mv", "c.py", "d.py")
    known.commit({"a.py": known.function("stays"), "b.py": known.function("mine", 3)})
    assert known.states() == {}


def test_new_commits_rewrites_and_rewritten_history_are_seen_after_the_first_run(known):
    first = known.commit({"a.py": known.function("one") + known.function("two")})
    assert len(known.states()) == 2
    known.repo.write(
        "a.py", known.function("one", about="redone") + known.function("two") + known.function("mine")
    )
    assert list(known.states()) == ["a.py::two"]
    known.repo.commit()
    known.commit({"b.py": known.function("three")})
    assert list(known.states()) == ["a.py::two", "b.py::three"]
    known.repo.git("reset", "-q", "--hard", first)
    known.repo.git("commit", "-q", "--amend", "-m", "Mine after all")
    assert known.states() == {}


def test_a_merged_branch_counts(known):
    repo = known.repo
    repo.commit({"a.py": known.function("mine")})
    repo.git("checkout", "-qb", "branch")
    known.commit({"a.py": known.function("mine") + known.function("theirs")})
    repo.git("checkout", "-q", "main")
    repo.git("mv", "a.py", "b.py")
    repo.commit()
    assert known.states() == {}
    repo.git("merge", "-q", "--no-edit", "branch")
    assert list(known.states()) == ["b.py::theirs"]


def test_tests_declarations_generated_and_private_files_are_left_out(known):
    paths = ("a.py", "tests/test_a.py", "a.pyi", "node_modules/b.py", "made/c.py", "inner/d.py")
    rust = "fn add(a: u8) -> u8 { a + 1 }\n\nmod tests {\n    fn adds() { assert!(add(1) == 2); }\n}\n"
    known.commit(
        dict.fromkeys(paths, known.function("one"))
        | {"e.rs": rust, "f.py": b"\0\1", ".gitattributes": "made/** linguist-generated\n"}
    )
    known.repo.data("config", "set", "privacy.ignore", "inner/")
    assert list(known.states()) == ["a.py::one", "e.rs::add"]


def test_a_shallow_clone_does_not_credit_everything_to_its_first_commit(known, tmp_path):
    known.repo.commit({"a.py": known.function("mine")})
    known.commit({"b.py": known.function("theirs")})
    known.repo.git("clone", "-q", "--depth", "1", known.repo.root.as_uri(), tmp_path / "shallow")
    result = Repository(tmp_path / "shallow").json("coverage")
    assert result["data"]["symbols"] == [] and "shallow" in result["warnings"][0]


def test_odd_file_names_and_git_settings_change_nothing(known):
    repo, path = known.repo, "-a [1]*\n\té.py"
    repo.commit({path: known.function("mine")})
    known.commit({path: known.function("mine") + known.function("theirs")})
    for key, value in (
        ("blame.ignoreRevsFile", "missing"),
        ("log.showSignature", "true"),
        ("color.ui", "always"),
    ):
        repo.git("config", key, value)
    assert list(known.states()) == [f"{path}::theirs"]
