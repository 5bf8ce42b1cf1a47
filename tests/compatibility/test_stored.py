"""What each release has stored opens whole. The folders beside this file are never edited."""

import json
import shutil
from pathlib import Path

import pytest

from support.conversation import Conversation
from support.lessons import LOCKFILE, LOCKFILE_PROMPT
from support.repository import Repository

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/record.db"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def clone(release, repo):
    repo.git("clone", "-q", release / "repository.bundle", "../clone")
    return Repository(repo.root.with_name("clone"))


def lacking(repo, release):
    """Records of that release's export that today's does not have, field for field."""
    now = list(map(json.loads, repo.uptake("export", "--to", "jsonl").stdout.split("\n")[1:-1]))
    then = list(map(json.loads, (release / "export.jsonl").read_text("utf-8").split("\n")[1:-1]))
    assert len(then) > 50
    return [old for old in then if not any(old.items() <= new.items() for new in now)]


def test_its_store_and_settings_open_and_work(release, clone, home):
    places = {
        "record.db": clone.private / "record.db",
        "local.toml": clone.private / "config.toml",
        "project.toml": clone.root / ".uptake/config.toml",
        "user.toml": home / ".config/uptake/config.toml",
        "personal.db": home / ".local/share/uptake/record.db",
    }
    for name, place in places.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(release / name, place)
    listed = clone.json("config", "list")
    values = listed["data"]["settings"]
    assert json.loads((release / "settings.json").read_text("utf-8")).items() <= values.items()
    assert not listed["warnings"]
    assert lacking(clone, release) == []
    assert len(clone.data("review", "--ahead", "400d")["questions"]) > 3
    clone.init()
    chat = Conversation(clone)
    assert LOCKFILE in chat.start().agent + chat.prompt(LOCKFILE_PROMPT).agent
    clone.settle()
    assert clone.json("doctor")["status"] == "ok"


def test_its_export_imports(release, clone):
    clone.git("rm", "-qr", ".uptake/lessons")
    clone.data("import", release / "export.jsonl")
    assert lacking(clone, release) == []


def test_its_lesson_files_load(clone):
    done = clone.data("sync", "git")
    assert len(done["received"]["added"]) == len(list(clone.root.glob(".uptake/lessons/*"))) > 3
    assert done["skipped"] == done["written"] == []


def test_there_is_a_release_to_open():
    assert RELEASES
