"""What every command promises: its JSON, its exit codes, and its manners with odd streams."""

import json
import os
import sys

import pytest

from support import sample

FIELDS = {"schemaVersion", "command", "status", "degraded", "warnings", "config", "meta"}
IN_A_PROJECT = ["init", "doctor", "status", "metrics", "pause", "resume", "quiz", "uninstall"]


def in_shell(repo, script):
    return repo.run("sh", "-c", f'uptake() {{ "$0" -I -m uptake "$@"; }}; {script}', sys.executable)


def test_every_command_reports_in_one_envelope(repo, model):
    repo.commit({"src/a.txt": "a\n"})
    for name in [*IN_A_PROJECT, "config list", "redact"]:
        done = repo.uptake("--format", "JSON", *name.split(), cwd="src")
        result = json.loads(done.stdout)
        assert (done.returncode, done.stderr) == (0, "")
        assert result.keys() == FIELDS | {"data"}
        assert (result["command"], result["status"], result["degraded"]) == (name, "ok", False)
        assert result["config"].keys() == {"found", "path"} and result["config"]["found"]
        assert result["meta"].keys() == {"generatedAt", "cwd", "durationMs"}
        assert result["meta"]["cwd"] == str(repo.root / "src")


def test_outside_a_repository_there_is_one_clear_line(repo, home):
    for name in [*IN_A_PROJECT, "show q-1234", "delete-data --yes"]:
        done = repo.uptake(*name.split(), cwd=home)
        assert (done.returncode, done.stdout) == (1, "")
        hint = "Run this inside one. `uptake` alone works from any folder."
        if name == "init":
            hint = "Run `uptake init` inside one, or `uptake init --global` for all of them."
        assert done.stderr == f"uptake: This is not a git repository. {hint}\n"
    bar = repo.uptake("status", "--line", cwd=home)
    assert (bar.returncode, bar.stdout, bar.stderr) == (0, "", "")


def test_a_folder_that_was_removed_is_no_repository(repo, home):
    done = in_shell(repo, "mkdir ~/gone && cd ~/gone && rmdir ~/gone && uptake status --json")
    assert json.loads(done.stdout)["error"]["code"] == "no_repository"


@pytest.mark.parametrize(
    ("args", "code", "name", "exit_code"),
    [
        ("show q-1234", "not_found", "show", 1),
        ("pause --for soon", "bad_duration", "pause", 1),
        ("config get", "usage", "config get", 2),
        ("verify --count 0", "usage", "quiz", 2),
        ("answer q-1234 it fails --confidense 2", "usage", "answer", 2),
        ("pause --session=", "usage", "pause", 2),
        ("stauts", "usage", "uptake", 2),
    ],
)
def test_a_failure_has_the_same_envelope(repo, args, code, name, exit_code):
    done = repo.uptake(*args.split(), "--json")
    result = json.loads(done.stdout)
    assert result.keys() == FIELDS | {"error"} and result["error"].keys() == {"code", "message", "hint"}
    assert (result["status"], result["error"]["code"], result["command"]) == ("error", code, name)
    assert done.returncode == exit_code


def test_words_about_json_do_not_ask_for_it(repo):
    done = repo.uptake("skip", "q-1234", "it prints --format json")
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.parametrize("script", ["status --json >&-", "redact <&-", "quiz <&- >&- 2>&-"])
def test_a_closed_stream_is_an_empty_one(repo, script):
    repo.commit_sample()
    done = in_shell(repo, f"uptake {script}")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("args", ["status", "status --json", "--help"])
def test_output_that_cannot_be_written_is_one_line(repo, args):
    done = in_shell(repo, f"uptake {args} >/dev/full")
    assert done.returncode == 1
    assert done.stderr == "uptake: The output could not be written: No space left on device.\n"


def test_terminal_escapes_stay_text(repo):
    escape = "\x1b]0;title\x07\x9b2J"
    repo.commit_sample()
    repo.write(sample.PATH, sample.SOURCE.replace(f"{sample.OLD}:", f"{sample.NEW}:  # {escape}"))
    handle = repo.data("quiz")["questions"][0]["id"]
    for args in [
        ("answer", handle, escape),
        ("override", handle, "--grade", "1", "--note", escape),
        ("show", handle),
        ("config", "set", "project.name", escape),
        ("pause", "--session", escape),
        ("status",),
        ("status", escape),
        ("quiz", escape),
    ]:
        done = repo.uptake(*args)
        assert done.stdout or done.stderr
        assert not set("\x1b\x07\x9b") & set(done.stdout + done.stderr), args
