"""`init` and `uninstall`, among other people's files."""

import codecs
import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from support.conversation import SETTINGS, Conversation, installed_commands

EXCLUDE = ".git/info/exclude"
QUIZ = ".claude/commands/uptake/quiz.md"
THEIRS = {
    "permissions": {"allow": ["Bash(ls:*)"]},
    "unknown": ["café", 1.5, None],
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}], "Future": [{"x": 1}]},
}


def files(repo):
    paths = (path for path in repo.root.rglob("*") if ".git" not in path.relative_to(repo.root).parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def fires(repo):
    """Whether the installed hooks reach this repository's record."""
    Conversation(repo).start()
    return bool(repo.log("hook"))


def test_init_says_what_is_sent_and_leaves_git_clean(repo, model):
    said = repo.uptake("init").stdout
    assert "Sent to Claude" in said and "secrets redacted" in said
    commands = {path.stem for path in (repo.root / QUIZ).parent.iterdir()}
    assert commands >= {"quiz", "answer", "grade", "skip", "status", "metrics", "pause", "resume"}
    assert repo.git("status", "--porcelain") == ""
    assert model.calls() == []


def test_init_names_a_client_that_is_not_installed(repo):
    assert "`claude` is not on PATH" in repo.json("init")["warnings"][0]


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps(THEIRS, indent=4, ensure_ascii=False).encode() + b"\n",
        codecs.BOM_UTF8 + json.dumps(THEIRS, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode(),
    ],
    ids=["plain", "windows"],
)
def test_their_settings_survive_init_twice_and_uninstall(repo, saved):
    repo.write(SETTINGS, saved)
    repo.write(EXCLUDE, "*.log\n")
    repo.commit({"AGENTS.md": "Be brief.\n", ".gitignore": "settings.local.json\n"})
    before = files(repo)

    repo.init()
    merged = json.loads((repo.root / SETTINGS).read_bytes())
    assert merged["unknown"] == THEIRS["unknown"] and len(merged["hooks"]["Stop"]) == 2
    assert not (repo.root / "CLAUDE.md").exists()
    installed = files(repo)
    assert repo.init()["changed"] == [] and files(repo) == installed

    repo.data("uninstall")
    assert files(repo) == before and repo.read(EXCLUDE) == "*.log\n"
    assert (repo.private / "record.db").exists()
    assert repo.data("uninstall")["changed"] == []


@pytest.mark.parametrize(
    "saved", [b'{"a": 1,}', b"[]", b'{"hooks": {"Stop": "x"}}', "{}".encode("utf-16")], ids=range(4)
)
def test_unusable_settings_are_reported_and_left_alone(repo, saved):
    repo.write(SETTINGS, saved)
    before = files(repo)
    error = repo.json("init")["error"]
    assert error["code"] == "bad_client_settings" and SETTINGS in error["message"]
    assert files(repo) == before and not (repo.private / "config.toml").exists()


def test_a_damaged_record_does_not_keep_the_hooks_in_place(repo):
    repo.init()
    (repo.private / "record.db").write_bytes(damaged := b"not a database" * 100)
    done = repo.json("uninstall")
    assert done["status"] == "ok" and "is damaged" in done["warnings"][0]
    assert not (repo.root / ".claude").exists() and (repo.private / "record.db").read_bytes() == damaged


def test_init_from_a_subfolder_of_a_worktree_with_an_odd_path(make_repo):
    repo = make_repo('it\'s "mine" $HOME café')
    repo.commit({"src/a.py": "x = 1\n"})
    side = repo.worktree()
    side.data("init", "--backend", "builtin", cwd="src")
    assert fires(side)
    assert repo.data("status")["project"] == repo.root.name
    assert repo.git("status", "--porcelain") == side.git("status", "--porcelain") == ""


def test_tracked_settings_get_no_path_of_this_machine(repo, home):
    repo.commit({SETTINGS: json.dumps(THEIRS)})
    repo.init("--backend", "builtin")
    assert repo.git("status", "--porcelain") == ""
    assert "uptake.hooks" in (home / ".claude/settings.json").read_text()
    assert repo.uptake("doctor").returncode == 0
    repo.data("uninstall")
    assert not (home / ".claude/settings.json").exists()


def test_hooks_that_were_committed_by_mistake_are_pointed_out(repo, model):
    repo.init()
    repo.git("add", "-f", SETTINGS)
    assert "is in git and holds uptake's hooks" in repo.json("init")["warnings"][0]


def test_symlinked_settings_stay_a_symlink(repo, home):
    target = home / "dotfiles.json"
    target.write_text("{}\n")
    target.chmod(0o600)
    (repo.root / ".claude").mkdir()
    (repo.root / SETTINGS).symlink_to(target)
    repo.init()
    assert "uptake.hooks" in target.read_text() and target.stat().st_mode & 0o777 == 0o600
    repo.data("uninstall")
    assert (repo.root / SETTINGS).is_symlink() and target.read_text() == "{}\n"


def test_edited_files_are_kept_and_stay_hidden(repo):
    repo.init()
    edited = {path: f"{repo.read(path)}Ask in German.\n" for path in (QUIZ, ".uptake/profile.md")}
    for path, text in edited.items():
        repo.write(path, text)
    assert repo.init()["kept"] == repo.data("uninstall")["kept"] == list(edited)
    assert {path: repo.read(path) for path in edited} == edited
    assert repo.git("status", "--porcelain") == ""


def test_a_dead_command_is_spotted_by_doctor_and_repaired_by_init(repo):
    repo.init("--backend", "builtin")
    quiz = repo.write(QUIZ, f"{repo.read(QUIZ)}Be kind.\n").read_text()
    for path in (SETTINGS, QUIZ):
        repo.write(path, repo.read(path).replace(sys.executable, "/gone/bin/python"))
    assert not fires(repo)
    error = repo.json("doctor")["error"]
    assert "/gone/bin/python" in error["message"] and error["hint"] == "Run `uptake init`."

    repo.init()
    assert fires(repo) and len(installed_commands(repo, "Stop")) == 1
    assert repo.read(QUIZ) == quiz
    assert {check["status"] for check in repo.data("doctor")["checks"]} == {"ok"}


def test_an_interpreter_with_an_odd_path(repo, home):
    repo.init("--backend", "builtin")
    repo.write(QUIZ, f"{repo.read(QUIZ)}Be kind.\n")
    moved = home / 'it\'s "my" café'
    moved.symlink_to(sys.prefix)
    python = moved / Path(sys.executable).relative_to(sys.prefix)
    assert repo.run(python, "-I", "-m", "uptake", "init").returncode == 0
    assert fires(repo)
    quiz = repo.read(QUIZ)
    (allowed,) = json.loads(re.search("allowed-tools: (.*)", quiz)[1])
    call = re.search("!`(.*)`", quiz)[1]
    assert shlex.split(call)[0] == str(python)
    assert call.startswith(allowed.removeprefix("Bash(").removesuffix(":*)"))


def test_shared_shows_git_only_the_shared_folder_and_no_local_path(repo):
    assert repo.init("--shared")["shared"] and repo.init()["shared"]
    assert repo.git("status", "--porcelain") == "?? .uptake/"
    repo.commit()
    for local in (str(repo.root), sys.executable):
        assert repo.run("git", "grep", "-F", local).stdout == ""
    assert repo.init("--no-shared")["shared"]
    repo.data("uninstall")
    assert repo.git("status", "--porcelain") == ""


def test_a_rerun_keeps_earlier_choices(repo):
    repo.init("--observe-only", "--backend", "builtin")
    again = repo.init()
    assert (again["observe_only"], again["backend"]) == (True, "builtin")
    assert not repo.init("--no-observe-only")["observe_only"]


def test_a_rerun_does_not_turn_a_model_on_because_of_a_typo(repo, model):
    repo.init("--backend", "builtin")
    (repo.private / "config.toml").write_text('[model]\nbackend = "biultin"\n')
    again = repo.json("init")
    assert again["data"]["backend"] == "builtin" and "model.backend" in again["warnings"][0]
    assert repo.json("init", "--backend", "builtin")["warnings"] == []


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n"),
        lambda text: "\ufeff" + text,
        lambda text: text + text,
    ],
    ids=["crlf", "trailing-spaces", "bom", "twice"],
)
def test_our_exclusions_are_found_however_they_were_saved(repo, resave):
    repo.init()
    repo.write(EXCLUDE, resave(repo.read(EXCLUDE) + "mine/\n"))
    repo.data("uninstall")
    assert "uptake" not in repo.read(EXCLUDE) and "mine/" in repo.read(EXCLUDE)


def test_a_lost_end_mark_does_not_cost_the_person_their_exclusions(repo):
    repo.write(EXCLUDE, "# uptake: start\n/.uptake/\nmine/\n")
    repo.init()
    repo.init()
    assert "mine/" in repo.read(EXCLUDE)


def test_with_several_clients_it_is_said_whose_model_sees_their_work(repo):
    said = repo.uptake("init", "--agent=claude", "--agent=codex", "--agent=gemini", "--backend=codex").stdout
    assert "for Claude Code, Codex and Gemini CLI in" in said and "work in any client" in said
    repo.data("uninstall")
    assert "remove that folder" in repo.uptake("delete-data", "--yes").stdout
