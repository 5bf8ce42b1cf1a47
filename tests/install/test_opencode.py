import json
import sys

from support import sample
from support.checks import enforced
from support.mock_model import Reply

THEIRS = {"opencode.jsonc": '// Mine.\n{"plugin": ["other",],}\n', "plugins/other.js": "export {}\n"}


def files_in(folder):
    return {file.relative_to(folder).as_posix(): file.read_text() for file in folder.rglob("*.js*")}


def faults(repo):
    return [each["detail"] for each in repo.json("doctor")["data"]["checks"] if each["status"] == "fault"]


def test_each_repository_has_one_plugin_and_nothing_else_is_touched(repo, make_repo, home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "it's $HOME"))
    folder, other = home / "it's $HOME/opencode", make_repo("other \\1 é")
    (folder / "plugins").mkdir(parents=True)
    for name, text in THEIRS.items():
        (folder / name).write_text(text)
    for each in (repo, other):
        each.commit_sample()
        each.init("--agent=opencode", "--backend=builtin")
    enforced(repo, "--command", "npm")
    assert len(files_in(folder)) == 4 and not (repo.root / ".opencode").exists()
    assert repo.init()["changed"] == [] and faults(repo) == [] and not repo.git("status", "--porcelain")
    hooks = repo.data("audit")["hooks"]
    assert all("uptake.hooks opencode" in each["command"] for each in hooks) and hooks

    repo.data("uninstall")
    assert faults(other) == []
    monkeypatch.setenv("OPENCODE_PURE", "1")
    assert "OPENCODE_PURE" in faults(other)[0]
    [plugin] = folder.glob("plugins/uptake-*.js")
    plugin.write_text(plugin.read_text()[:700])
    assert "has no uptake hook" in faults(other)[0]
    other.data("uninstall")
    assert files_in(folder) == THEIRS


def test_the_person_is_told_if_the_client_will_wait_for_npm(repo, home):
    repo.commit_sample()
    folder = home / ".config/opencode"
    assert not repo.json("init", "--agent=opencode", "--backend=builtin")["warnings"]
    (folder / ".gitignore").write_text("node_modules\nbun.lock")
    assert "fetch-retries=0" in repo.json("init")["warnings"][0]


def test_a_missing_broken_or_hanging_uptake_blocks_no_prompt_or_tool(repo, opencode, home):
    repo.commit_sample()
    repo.init("--backend=builtin")
    enforced(repo, "--command", "npm")
    [plugin] = opencode.folder.glob("plugins/uptake-*.js")
    python = home / "python"
    text = plugin.read_text().replace(json.dumps(sys.executable), json.dumps(str(python)))
    plugin.write_text(text.replace("const LIMIT = 15", "const LIMIT = 2"))
    assert "does not work" in faults(repo)[0]
    with opencode.session() as send:
        for number, script in enumerate((None, "echo '{\"a\":'; exit 2", "echo null", "exec sleep 600")):
            if script:
                python.write_text(f"#!/bin/sh\n{script}\n")
                python.chmod(0o755)
            opencode.will(*opencode.shell(f"echo {number} >> ran"), Reply("Done."))
            assert not send("x" * 200_000 if number == 1 else "Go on").output
        assert "did not receive" in send(f"/uptake:answer {sample.ANSWER}").person
    assert repo.read("ran").split() == ["0", "1", "2", "3"]
