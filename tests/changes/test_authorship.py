"""Whose change it was, seen through the installed hooks."""

import pytest

from support import sample
from support.conversation import Conversation

SED = f"sed -i.bak 's/{sample.OLD}/{sample.NEW}/' {sample.PATH} && rm {sample.PATH}.bak"
BY_AGENT = {(sample.PATH, sample.SYMBOL): "agent"}
THEIRS = "\n\ndef theirs(items):\n    return items[1:]\n"


@pytest.fixture(autouse=True)
def no_questions(chat):
    chat.repo.configure({"questions.per_hour": 0})


def recorded(chat):
    chat.stop()
    chat.settle()
    return {(row["path"], row["symbol"]): row["authorship"] for row in chat.repo.rows("SELECT * FROM change")}


def land_upstream(repo, files):
    """Commit `files` on the branch `upstream`, without moving this work tree."""
    repo.worktree("upstream").commit(files)


@pytest.mark.parametrize(
    "afterwards",
    [
        "git commit -qam Tighten",
        "git commit -qa --amend --no-edit",
        "git switch -qc topic && git commit -qam Tighten",
        "git switch -qc topic && git commit -qam Tighten && git switch -q main",
        "git switch -qc topic && git commit -qam Tighten && git switch -q main && git merge -q topic",
        "git stash -q && git stash pop -q",
    ],
)
def test_an_edit_survives_git(chat, afterwards):
    chat.prompt()
    chat.edit()
    chat.bash(afterwards)
    assert recorded(chat) == BY_AGENT


@pytest.mark.parametrize("command", [SED, f"{SED} && git commit -qam Tighten", f"{SED} && false"])
def test_a_shell_command_that_names_the_file_is_the_agents(chat, command):
    chat.prompt()
    chat.bash(command)
    assert recorded(chat) == BY_AGENT


def test_a_subagents_edit_survives_compaction_and_a_prompt_in_mid_turn(chat):
    chat.prompt()
    chat.subagent().edit()
    chat.start("compact")
    chat.write("wait.py", "def wait(n):\n    return 2**n\n")
    chat.prompt("Hurry up.", mid_turn=True)
    assert recorded(chat) == BY_AGENT | {("wait.py", "wait"): "agent"}


def test_an_interrupted_turn_is_recorded_without_what_the_person_did_next(chat, repo):
    chat.prompt()
    chat.edit()
    repo.write(sample.PATH, repo.read(sample.PATH) + THEIRS)
    chat.prompt()
    assert recorded(chat) == BY_AGENT


@pytest.mark.parametrize("commits", [False, True])
def test_a_work_tree_entered_in_mid_turn(chat, repo, commits):
    chat.prompt()
    chat.repo = repo.worktree()
    chat.edit()
    if commits:
        chat.bash("git commit -qam Tighten")
    chat.repo = repo
    assert recorded(chat) == BY_AGENT


def test_a_file_that_was_dirty_before_the_session(chat, repo):
    repo.write(sample.PATH, sample.SOURCE + THEIRS)
    repo.write("draft.py", THEIRS)
    later = Conversation(repo)
    later.start()
    later.prompt()
    later.bash(f"{SED} && git add -A && git commit -qm Everything")
    assert recorded(later) == BY_AGENT


def test_the_person_edits_and_pulls_between_turns(chat, repo):
    land_upstream(repo, {"pulled.py": THEIRS})
    repo.git("pull", "-q", ".", "upstream")
    repo.write(sample.PATH, sample.SOURCE + THEIRS)
    chat.prompt()
    chat.bash(SED)
    assert recorded(chat) == BY_AGENT


def test_the_person_edits_while_the_agent_works(chat, repo):
    chat.prompt()
    chat.edit()
    repo.write(sample.PATH, repo.read(sample.PATH) + THEIRS)
    repo.write("draft.py", THEIRS.replace("1:", "2:"))
    chat.bash("cat draft.py | head -3; git status")
    assert recorded(chat) == BY_AGENT


@pytest.mark.parametrize(
    "pull",
    [
        "git pull -q --rebase --autostash . upstream",
        "git commit -qam Tighten && git pull -q --rebase . upstream",
        "git commit -qam Tighten && git pull -q --no-rebase --no-edit . upstream",
    ],
)
def test_a_pull_lands_during_the_turn(chat, repo, pull):
    land_upstream(repo, {"pulled.py": THEIRS.replace("1:", "2:"), sample.PATH: sample.SOURCE + THEIRS})
    chat.prompt()
    chat.edit()
    chat.bash(f"{pull} && sh -c true")
    assert "theirs" in repo.read(sample.PATH)
    assert recorded(chat) == BY_AGENT


@pytest.mark.parametrize(
    "bring",
    [
        "git merge -q --squash upstream && git commit -qm Squash",
        "git merge -q --no-ff --no-commit upstream && sh -c true",
        "git cherry-pick upstream && sh -c true",
        "git checkout upstream -- pulled.py && sh -c true",
    ],
)
def test_other_peoples_work_that_git_copies_in(chat, repo, bring):
    land_upstream(repo, {"pulled.py": THEIRS})
    chat.prompt()
    chat.bash(bring)
    chat.edit()
    assert (repo.root / "pulled.py").exists()
    assert recorded(chat) == BY_AGENT


def test_a_change_during_a_command_that_does_not_name_it_is_uncertain(chat, repo):
    repo.configure({"questions.per_hour": 1})
    repo.commit({"fix.sh": SED})
    chat.prompt()
    chat.bash("sh fix.sh")
    assert "perhaps not by the agent" in chat.finish().person
    assert recorded(chat) == {(sample.PATH, sample.SYMBOL): "uncertain"}


def test_a_moved_file_is_no_change_and_a_deleted_function_is_one(chat, repo):
    repo.commit({"old.py": THEIRS})
    chat.prompt()
    chat.bash(f"git mv {sample.PATH} moved.py && rm old.py")
    assert recorded(chat) == {("old.py", "theirs"): "agent"}
    assert repo.rows("SELECT digest FROM change") == [{"digest": ""}]


@pytest.mark.parametrize("is_waited_for", [True, False])
@pytest.mark.parametrize("pop", ["git stash pop -q", "git stash pop -q && sh -c true"])
def test_work_that_is_stashed_in_one_turn_and_popped_in_the_next(chat, repo, pop, is_waited_for):
    repo.write("draft.py", THEIRS)
    chat.prompt()
    chat.edit()
    chat.write("wait.py", "def wait(n):\n    return 2**n\n")
    chat.bash("git stash -qu")
    chat.stop()
    if is_waited_for:
        chat.settle()
    chat.prompt()
    chat.bash(pop)
    assert recorded(chat) == BY_AGENT | {("wait.py", "wait"): "agent"}


def test_one_edit_among_many_formatted_files(chat, repo):
    repo.commit({f"a{n}.py": f"def f{n}(x):\n    return x+{n}\n" for n in range(310)})
    chat.prompt()
    chat.edit()
    chat.bash("sed -i.bak 's/x+/x + /' a[0-9]*.py && rm a*.bak")
    assert recorded(chat) == BY_AGENT
    assert sample.SYMBOL in str(repo.data("quiz", "--dry-run"))


def test_work_that_git_copies_in_from_an_old_branch(chat, repo):
    land_upstream(repo, {"pulled.py": THEIRS})
    for n in range(12):
        repo.git("branch", f"a{n}", repo.git("commit-tree", "-m", n, "-p", "HEAD", "HEAD^{tree}"))
    chat.prompt()
    chat.bash("git checkout upstream -- pulled.py && sh -c true")
    assert recorded(chat) == {}
