"""What `init`, `uninstall` and `doctor` do for Gemini CLI."""

import json
import tomllib

import pytest

from uptake.agents import gemini
from uptake.install import command_files, commented_json
from uptake.install.hook_settings import HookSettings

SETTINGS, COMMANDS = ".gemini/settings.json", ".gemini/commands/uptake"
GROUP = {"hooks": [{"type": "command", "command": "python -m uptake.hooks gemini"}]}
COMMENTED = {
    "plain": '{\n  // dark, "please"\n  "ui": {"theme": "http://x/*y*/"} // why, though\n}\n',
    "their hooks": """\
/* mine */ {
\t"hooks": {
\t\t// first
\t\t"AfterTool": [
\t\t\t{"hooks": [{"type": "command", "command": "lint"}]} // keep
\t\t\t// {"hooks": []},
\t\t]
\t},
\t"a": 1
}""",
    "windows": '{\r\n  "a": [1, 2] /* x */\r\n}\r\n',
    "empty": "{\n  // nothing yet\n}\n",
}


def init(repo, **how):
    return repo.json("init", "--agent=gemini", "--backend=builtin", **how)


def hook_checks(repo, **how):
    checks = repo.json("doctor", **how)["data"]["checks"]
    return " ".join(f"{check['status']}: {check['detail']}" for check in checks if check["name"] == "hooks")


def test_init_writes_hidden_files_and_uninstall_takes_them_back(repo, home):
    repo.commit_sample()
    init(repo)
    hooks = json.loads(repo.read(SETTINGS))["hooks"]
    assert all(group["hooks"][0]["timeout"] >= 15_000 for [group] in hooks.values())
    for slash in command_files.load():
        prompt = tomllib.loads(repo.read(f"{COMMANDS}/{slash.name}.toml"))["prompt"]
        assert gemini.command_in(prompt) == (slash.name, "{{args}}", bool(slash.runs))
        assert not any(mark in prompt for mark in ("!{", "@{", "{uptake}", "{session}"))
    assert init(repo)["data"]["changed"] == []
    edited = repo.write(f"{COMMANDS}/quiz.toml", repo.read(f"{COMMANDS}/quiz.toml").replace("wait", "rest"))
    repo.data("uninstall")
    assert [path for path in (repo.root / ".gemini").rglob("*") if path.is_file()] == [edited]
    assert repo.git("status", "--porcelain") == ""
    assert not (home / ".gemini").exists()


@pytest.mark.parametrize("name", COMMENTED)
def test_comments_stay(repo, name):
    file = repo.write(SETTINGS, COMMENTED[name])
    before = HookSettings(file).document
    file.write_bytes(HookSettings(file).with_hooks({"AfterTool": GROUP, "AfterAgent": GROUP}))
    theirs = before.get("hooks", {}).get("AfterTool", [])
    assert HookSettings(file).document == before | {
        "hooks": {"AfterTool": [*theirs, GROUP], "AfterAgent": [GROUP]}
    }
    assert HookSettings(file).with_hooks({}) == COMMENTED[name].encode()


@pytest.mark.parametrize(
    "text",
    [
        "// only this",
        '{"a": 1, /* x */ "b": {"c": [1, 2, 3]}}',
        '{ // x\n"z": 1, "a": true,\n"a": 2 /* y\n*/, "b": {"c": [3, // z\n2]}}',
        '{"b": null // x\n, "a": 1, // y\n"z": 0}',
    ],
)
def test_any_layout_can_be_changed(text):
    wanted = {"a": 1, "b": {"c": [1, 3]}}
    result = commented_json.changed(text, wanted, "  ")
    assert json.loads(commented_json.blanked(result)) == wanted
    assert (result.count("//"), result.count("/*")) == (text.count("//"), text.count("/*"))


def test_settings_that_the_client_refuses_are_left_alone(repo):
    repo.write(SETTINGS, text := '{\n  // mine\n  "a": 1,\n}')
    assert "line " in init(repo)["error"]["message"]
    assert repo.read(SETTINGS) == text


@pytest.mark.parametrize("why", ["tracked", "subfolder", "worktree"])
def test_the_users_folder_serves_where_the_projects_cannot(repo, home, why):
    repo.commit({"src/a.py": "", **({SETTINGS: "{}"} if why == "tracked" else {})})
    cwd = "src" * (why == "subfolder")
    if why != "tracked":
        init(repo)
        if why == "worktree":
            repo.worktree()
        assert "until `uptake init` has moved them" in hook_checks(repo, cwd=cwd)
    init(repo, cwd=cwd)
    assert init(repo)["data"]["changed"] == []
    assert f"--only {repo.root}/.git" in (home / SETTINGS).read_text()
    assert (home / COMMANDS / "quiz.toml").exists() and not (repo.root / COMMANDS).exists()
    assert repo.git("status", "--porcelain", "--ignored", ".gemini") == ""


def test_the_users_commands_stay_until_the_last_project_leaves(make_repo, home):
    first, second = make_repo("first"), make_repo("second")
    for repo in (first, second):
        repo.commit({SETTINGS: "{}"})
        init(repo)
    first.data("uninstall")
    assert (home / COMMANDS / "quiz.toml").exists()
    second.data("uninstall")
    assert not [path for path in (home / ".gemini").rglob("*") if path.is_file()]


def test_doctor_tells_why_hooks_do_not_fire(repo, home):
    init(repo)
    assert "has not fired in a session yet. Gemini CLI does not trust this folder." in hook_checks(repo)
    (home / ".gemini").mkdir()
    (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(repo.root.parent): "TRUST_FOLDER"}))
    assert hook_checks(repo).endswith("has not fired in a session yet.")
    for switch in ('"enabled": false', '"disabled": ["uptake"]'):
        (home / SETTINGS).write_text(f'{{"hooksConfig": {{{switch}}}}} // for now')
        assert hook_checks(repo).startswith("fault: Gemini CLI will not run hooks")


def test_init_warns_of_a_key_that_hooks_will_not_get(repo, home):
    repo.write(SETTINGS, '{"security": {"environmentVariableRedaction": {"enabled": true}}}')
    env = {"GEMINI_API_KEY": "dummy"}
    assert "hide GEMINI_API_KEY from hooks" in str(init(repo, env=env)["warnings"])
    (home / ".env").write_text("GEMINI_API_KEY=dummy")
    assert not init(repo, env=env)["warnings"]
