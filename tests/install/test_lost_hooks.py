"""`uptake` alone names a project whose hooks cannot run."""

import json
import sys
import time

import pytest

from support.conversation import SETTINGS
from support.projects import project
from support.user_hooks import WithUserHooks
from uptake.core import consent
from uptake.core.clients import CLIENTS
from uptake.install.shells import SHELLS


def troubles(repo):
    """After looks enough for the counts to be kept, so that the next change has to undo that."""
    found = []
    for _ in range(3):
        found.append({each["name"]: each["trouble"] for each in repo.data("status", "--all")["projects"]})
        time.sleep(0.05)
    assert found[0] == found[-1]
    return found[0]


def test_hooks_that_are_gone_or_start_a_python_that_is(make_repo, tmp_path):
    shop, python = project(make_repo, "shop", cards=1), tmp_path / "old venv" / "python"
    python.parent.mkdir()
    python.touch()
    shop.write(SETTINGS, shop.read(SETTINGS).replace(sys.executable, f"'{python}'"))
    assert troubles(shop) == {"shop": None}
    assert (shop.private / "index" / "waiting-all.json").exists()
    python.unlink()
    assert "start a Python that is gone" in troubles(shop)["shop"]
    shop.init()
    assert troubles(shop) == {"shop": None}
    (shop.private / "config.toml").write_text('model.backend = "builtin"\nquestions.per_hour = "many"\n')
    assert troubles(shop)["shop"].endswith("Run `uptake doctor` in the project.")
    shop.write(SETTINGS, json.dumps({"permissions": {}}))
    shown = shop.uptake().stdout
    assert (
        "hooks for Claude Code are gone" in shown and "`uptake init`" in shown and "1 question due" in shown
    )
    shop.write(SETTINGS, "{")
    assert "is not valid JSON" in troubles(shop)["shop"] and shop.data()["projects"][0]["due"] == 1


@pytest.mark.parametrize("agent", CLIENTS)
def test_each_clients_own_hooks_and_the_users(repo, agent):
    repo.commit_sample()
    repo.init("--agent", agent, "--backend", "builtin")
    assert troubles(repo) == {"repo": None}
    repo.init("--global", "--agent", agent)
    assert troubles(repo) == {"repo": None}
    with open(consent.script_of(agent), "r+") as script:
        text = script.read()
        script.seek(0)
        script.write(text.replace("\npython=", "\npython=/gone"))
    trouble = troubles(repo)["repo"]
    assert "a Python that is gone" in trouble and "`uptake init --global`" in trouble


def test_a_change_to_the_clients_settings_leaves_the_counts_as_they_were_kept(make_repo, home):
    shop, settings = project(make_repo, "shop", cards=1), home / ".claude" / "settings.json"
    shop.init("--global", "--agent", "claude")
    assert troubles(shop) == {"shop": None}
    kept = (shop.private / "index" / "waiting-all.json").read_bytes()
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"theme": "dark"}))
    assert troubles(shop) == {"shop": None}
    settings.write_text("{}")
    assert "are gone" in troubles(shop)["shop"]
    assert (shop.private / "index" / "waiting-all.json").read_bytes() == kept


def test_what_the_person_turned_down_or_removed_is_no_fault(make_repo):
    shop, blog = make_repo("shop"), make_repo("blog")
    shop.init("--global", "--agent", "claude", "--backend", "builtin")
    for repo, reply in ((shop, "yes"), (blog, "no")):
        chat = WithUserHooks(repo)
        chat.start()
        chat.prompt(reply)
    assert "uptake init" not in blog.uptake().stdout
    shop.data("uninstall", "--global")
    assert troubles(shop) == {"shop": None}


def test_a_damaged_project_keeps_no_other_from_getting_its_hooks_back(make_repo):
    shop, damaged = project(make_repo, "shop"), project(make_repo, "damaged")
    shop.init("--global", "--agent", "claude")
    (damaged.private / "record.db").write_bytes(b"not a database" * 100)
    done = shop.json("uninstall", "--global")
    assert done["data"]["given_back"] == [str(shop.root)]
    assert f"{damaged.root} was left as it is" in done["warnings"][0] and "is damaged" in done["warnings"][0]


@pytest.mark.parametrize("shell", SHELLS, ids=lambda shell: shell.name)
def test_a_path_is_read_back_as_it_was_quoted(shell):
    path = "C:/Users/O'Neil\u2019s files/python"
    assert shell.unquote(shell.quote(path)) == path
