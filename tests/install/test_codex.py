"""What `init`, `uninstall` and `doctor` do to Codex's files."""

import tomllib

import pytest

from uptake.install import command_files

INIT = ("--agent=codex", "--backend=builtin")
CONFIG = ".codex/config.toml"
THEIRS = '# Mine.\nmodel = "x"  # why\n\n[mcp_servers.docs]\ncommand = "docs"\n\n[tui]\nanimations = false\n'


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def test_init_hides_its_files_changes_nothing_twice_and_is_undone(repo, home):
    repo.commit_sample()
    assert "/hooks" in repo.uptake("init", *INIT).stdout
    skills = {path.parent.name for path in repo.root.glob(".codex/skills/*/SKILL.md")}
    assert skills == {f"uptake-{slash.name}" for slash in command_files.load()}
    for path in repo.root.glob(".codex/skills/*/SKILL.md"):
        assert not any(text in path.read_text() for text in ("/uptake:", "{session}", "{uptake}"))
    assert repo.git("status", "--porcelain") == "" and repo.init()["changed"] == []
    repo.data("uninstall")
    assert not (repo.root / ".codex").exists() and not (home / ".codex").exists()


@pytest.mark.parametrize(
    "theirs",
    [
        THEIRS,
        "\ufeff" + THEIRS.replace("\n", "\r\n"),
        THEIRS.replace("\n", "\r\n", 2),
        THEIRS.rstrip(),
        "# Only a comment.\n",
        'mcp_servers.docs.command = "docs"\n',
        'mcp_servers = {docs = {command = "docs"}}\n',
        '[mcp_servers]\ndocs = {command = "docs"}\n',
    ],
)
def test_the_persons_config_is_as_it_was_afterwards(repo, theirs):
    repo.write(CONFIG, theirs)
    repo.init(*INIT)
    assert "uptake_commands" in tomllib.loads(repo.read(CONFIG).lstrip("\ufeff"))["mcp_servers"]
    repo.data("uninstall")
    assert repo.read(CONFIG) == theirs


def test_what_the_person_adds_later_stays(repo):
    repo.write(CONFIG, THEIRS)
    repo.init(*INIT)
    later = "\n# About profiles.\n[profiles.quick]\nmodel = 'y'\n"
    edited = repo.read(CONFIG).replace("env_vars = [", 'env_vars = ["MINE", ').replace('"-I", ', "")
    repo.write(CONFIG, edited + later)
    repo.init()
    server = tomllib.loads(repo.read(CONFIG))["mcp_servers"]["uptake_commands"]
    assert (server["env_vars"][0], server["args"][0]) == ("MINE", "-I")
    repo.data("uninstall")
    assert repo.read(CONFIG) == THEIRS + later


@pytest.mark.parametrize(
    ("text", "cause"), [("[broken", "not valid TOML"), ("mcp_servers = 1", "mcp_servers"), (b"\xff", "UTF-8")]
)
def test_a_config_that_cannot_be_edited_stops_init(repo, text, cause):
    repo.write(CONFIG, text)
    assert cause in repo.json("init", *INIT)["error"]["message"]
    assert files(repo.root / ".codex") == ["config.toml"]


def test_projects_with_tracked_files_share_the_users_folder_until_the_last_leaves(make_repo, home):
    first, second = make_repo("first"), make_repo("second")
    first.commit({".codex/hooks.json": "{}"})
    second.commit({CONFIG: THEIRS})
    for repo in (first, second):
        repo.init(*INIT)
        assert repo.git("status", "--porcelain") == ""
    first.data("uninstall")
    assert second.init()["changed"] == []
    second.data("uninstall")
    assert files(home / ".codex") == []


def test_doctor_says_why_the_hooks_have_not_fired(repo, codex):
    def verdict():
        checks = repo.json("doctor")["data"]["checks"]
        return next(f"{c['status']}: {c['detail']}" for c in checks if c["name"] == "hooks")

    repo.write(".codex/hooks.json", '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": ":"}]}]}}')
    repo.init(*INIT)
    trusting = codex.config.read_text()
    codex.config.write_text(trusting.partition("[projects")[0])
    assert "has not fired in a session yet. Codex does not trust this folder" in verdict()
    codex.config.write_text(trusting)
    assert codex.headless("Hello.").returncode == 0
    assert "has not fired in a session yet. Codex skips hooks that you have not reviewed" in verdict()
    codex.trust_hooks()
    codex.headless("Hello.")
    assert verdict().startswith("ok: ")
    repo.commit_sample()
    repo.worktree()
    assert "linked worktree" in verdict()
    codex.config.write_text(trusting.replace("[features]", "[features]\nhooks = false"))
    assert verdict().startswith("fault: ") and "features.hooks" in verdict()
