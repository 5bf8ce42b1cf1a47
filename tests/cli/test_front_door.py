"""`uptake` alone off a terminal, `status --all` and `review --all`."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

from support import sample
from support.concerns import CONCERN, MENDED, raise_concern
from support.conversation import Conversation
from support.holding import locked
from support.projects import HELPER, add_cards, draft_check, project, propose, source
from support.repository import Repository
from uptake.cli.projects import COUNTED_CARDS
from uptake.store import database

RELEASED = Path(__file__).parents[1] / "compatibility" / "0.1.0"


@pytest.fixture
def outside(tmp_path, make_repo):
    """A folder that is in no repository."""
    (tmp_path / "outside").mkdir()
    return Repository(tmp_path / "outside")


def screen(folder):
    done = folder.uptake()
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def listed(folder):
    return {each["name"]: each for each in folder.data("status", "--all")["projects"]}


def counts(folder, name):
    found = listed(folder)[name]
    return found["due"], found["proposals"], found["concerns"]


def settled(folder, repo):
    """Look until the counts are kept, and are what the next look uses. Returns them."""
    name, kept = repo.root.name, repo.private / "index" / "waiting-all.json"
    for _ in range(5):
        time.sleep(0.05)
        before = kept.exists() and kept.stat().st_mtime_ns
        found = counts(folder, name)
        if before and before == kept.stat().st_mtime_ns and json.loads(kept.read_text())[-1][0] == found[0]:
            return found
    pytest.fail("The counts were never kept.")


def test_it_shows_what_waits_everywhere_and_calls_no_model(make_repo, outside, model):
    shop, blog = project(make_repo, "shop", cards=2), project(make_repo, "blog")
    project(make_repo, "idle")
    handle = raise_concern(shop, model)
    propose(blog)
    draft_check(blog)
    shop.settle()
    calls = len(model.calls())

    shown = screen(outside)
    assert shown.splitlines()[:2] == [
        "Waiting in 2 of your 3 projects",
        "  shop  1 possible bug, 2 questions due",
    ]
    assert f"{handle} · {sample.PATH}" in shown and "  blog  2 proposals\n" in shown
    as_json = outside.data()
    assert as_json == outside.data("status", "--all") == outside.data("review", "--all")
    assert [
        [each[key] for key in ("path", "due", "proposals", "concerns")] for each in as_json["projects"]
    ] == [
        [str(blog.root), 0, 2, 0],
        [str(blog.root.with_name("idle")), 0, 0, 0],
        [str(shop.root), 2, 0, 1],
    ]
    assert CONCERN not in shown + json.dumps(as_json) + outside.uptake("status", "--all").stdout
    assert (len(model.calls()), shop.workers()) == (calls, [])
    assert blog.data("status")["wrap_up"]["proposals"] == 2
    assert len(blog.data("wrap-up", "--dry-run")["proposals"]) == 2


def test_with_nothing_waiting_it_names_one_next_step(make_repo, outside, home):
    assert "Run `uptake init` in a git repository" in screen(outside)
    new = make_repo("new")
    assert "Run `uptake init` here." in screen(new)
    assert new.data() == {"projects": []}
    assert not new.private.exists() and not list(home.rglob("*.db"))
    shop = project(make_repo, "shop")
    assert screen(shop) == "Nothing waits in your project. `uptake quiz` asks about your latest change.\n"
    assert "Run `uptake init` to set this one up." in screen(new)
    add_cards(shop, [1], days_ago=0)
    assert "Come back in 2 days" in screen(outside)


def test_kept_counts_follow_the_code(make_repo, outside):
    shop = project(make_repo, "shop", cards=3)
    changes = [
        (lambda: shop.write("limit_0.py", source(0).replace("* 0", "* 9")), 2),
        (lambda: shop.write("limit_0.py", source(0)), 3),
        (lambda: shop.write("scale.py", HELPER.replace("= 2", "= 3")), 0),
        (lambda: shop.write("scale.py", HELPER), 3),
        (lambda: (shop.root / "limit_1.py").unlink(), 2),
        (lambda: shop.write("moved/elsewhere.py", source(1)), 3),
        (lambda: shop.configure({"privacy.ignore": ["limit_2.py"]}), 2),
    ]
    for change, due in changes:
        settled(outside, shop)
        change()
        assert counts(outside, "shop")[0] == due
    assert shop.data("status")["questions"]["due"] == len(shop.data("review")["questions"]) == 2


def test_kept_counts_follow_time_concerns_and_the_record(make_repo, outside, model):
    shop = project(make_repo, "shop", cards=1)
    raise_concern(shop, model)
    assert settled(outside, shop) == (1, 0, 1)
    shop.write(sample.PATH, MENDED)
    assert counts(outside, "shop") == (1, 0, 0)
    shop.commit()
    shop.configure({"model.backend": "builtin"})
    assert settled(outside, shop) == (1, 0, 0)
    propose(shop)
    assert counts(outside, "shop") == (1, 1, 0)
    due_at = time.time() + 4
    shop.rows("UPDATE card SET due_at = ?", due_at)
    assert settled(outside, shop)[0] == 0 or time.time() > due_at
    time.sleep(max(0, due_at - time.time()))
    assert counts(outside, "shop")[0] == 1


def test_the_card_of_a_stale_lesson_is_not_counted(make_repo, outside):
    from uptake.lessons import cards, edit
    from uptake.project import Project

    shop = project(make_repo, "shop")
    handle = shop.remember(
        "Sizes are doubled, since the sensor reports halves.", "--file", "scale.py::scaled"
    )
    with Project.at(shop.root) as opened:
        cards.add_card(opened, edit.require(opened, handle), "Why is it scaled?", time.time())
    shop.rows("UPDATE card SET due_at = 1")
    assert settled(outside, shop)[0] == 1
    shop.write("scale.py", HELPER.replace("size * UNIT", "size"))
    assert counts(outside, "shop")[0] == 0
    assert shop.data("review")["questions"] == []


def test_a_backlog_is_counted_in_full_only_for_scripts(make_repo, outside):
    shop = project(make_repo, "shop", cards=COUNTED_CARDS + 2)
    for _ in range(3):
        assert f"{COUNTED_CARDS}+ questions due" in screen(outside)
    assert counts(outside, "shop")[0] == COUNTED_CARDS + 2
    for number in range(3):
        shop.write(f"limit_{number}.py", "")
    assert f" {COUNTED_CARDS - 1} questions due" in screen(outside)
    assert shop.data("review", "--count", 1)["due"] == COUNTED_CARDS - 1


def test_each_project_is_listed_once_and_can_be_told_apart(make_repo, outside):
    work, play = project(make_repo, "work/api", cards=1), project(make_repo, "play/api", cards=2)
    side = work.worktree()
    side.data("status")
    quizzed = make_repo("quizzed")
    quizzed.commit_sample()
    quizzed.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    quizzed.data("quiz")
    for folder in (outside, side):
        paths = [each["path"] for each in folder.data()["projects"]]
        assert paths == [str(each.root) for each in (play, work, quizzed)]
    assert "  play/api  2 questions due\n  work/api  1 question due\n" in screen(outside)
    side.write("limit_0.py", "")
    assert "work/api" not in screen(side) and "work/api" in screen(outside)


def test_a_moved_or_deleted_project_is_left_out_quietly(make_repo, outside):
    moved, deleted, erased = (project(make_repo, name, cards=1) for name in ("moved", "deleted", "erased"))
    screen(outside)
    shutil.rmtree(deleted.root)
    erased.data("delete-data", "--yes")
    there = Repository(moved.root.rename(moved.root.with_name("there")))
    assert outside.json()["warnings"] == [] and list(listed(outside)) == ["erased"]
    assert counts(outside, "erased") == (0, 0, 0)
    assert "moved  1 question due" in screen(there)
    assert [each["path"] for each in listed(outside).values()] == [str(erased.root), str(there.root)]


def test_a_project_of_the_last_release_is_counted_and_listed_but_not_migrated(make_repo, outside):
    outside.git("clone", "-q", RELEASED / "repository.bundle", "../old")
    old = Repository(outside.root.with_name("old"))
    old.private.mkdir()
    shutil.copyfile(RELEASED / "record.db", old.private / "record.db")
    seen = counts(old, "old")
    assert seen == counts(outside, "old") and None not in seen
    assert (old.private / "record.db").read_bytes() == (RELEASED / "record.db").read_bytes()
    assert len(old.data("review", "--count", 100)["questions"]) == seen[0]
    assert len(old.data("wrap-up", "--dry-run")["proposals"]) == counts(outside, "old")[1]
    assert len(outside.data()["projects"]) == 1


def test_a_project_that_only_hooks_have_used_is_listed(make_repo, outside, home):
    shop = project(make_repo, "shop")
    shutil.rmtree(home / ".local/share/uptake")
    (shop.private / "durable-copy").unlink()
    chat = Conversation(shop)
    chat.start()
    chat.turn()
    chat.finish()
    assert list(listed(outside)) == ["shop"]


def test_a_project_that_cannot_be_read_is_named_and_holds_up_no_other(make_repo, outside, home):
    names = ("damaged", "held", "newer", "hanging", "unplugged", "unruly", "sound")
    damaged, held, newer, hanging, unplugged, unruly, _ = (project(make_repo, n, cards=1) for n in names)
    screen(outside)
    (damaged.private / "record.db").write_bytes(b"not a database" * 100)
    newer.rows(f"PRAGMA user_version = {database.VERSION + 1}")
    (hanging.private / "durable-copy").unlink()
    os.mkfifo(hanging.private / "durable-copy")  # opening it waits for ever, as on a share that has gone
    entry = Path((unplugged.private / "durable-copy").read_text(), "project.json")
    entry.write_text(json.dumps(json.loads(entry.read_text()) | {"mount": str(unplugged.root)}))
    shutil.rmtree(unplugged.root)
    (unruly.private / "config.toml").write_text("privacy.ignore = [")
    with locked(held, "EXCLUSIVE"):
        shown, result = screen(outside), outside.json("status", "--all")
    found = {each["name"]: each for each in result["data"]["projects"]}
    assert found.pop("sound")["due"] == 1 and "sound  1 question due" in shown
    causes = ("is damaged", "has locked", "newer uptake", "does not answer", "not mounted", "as TOML")
    for name, cause in zip(names, causes, strict=False):
        assert cause in found[name]["trouble"] and found[name]["due"] is None
        assert f"  {name}  " in shown and cause in shown
    assert result["degraded"] and len(result["warnings"]) == len(causes)


def test_a_pulled_lesson_file_starts_no_worker(make_repo, outside, model):
    shop = project(make_repo, "shop")
    shop.remember("Totals are in cents.")
    shop.data("sync", "git")
    shop.configure({"model.backend": "claude"})
    [file] = (each for each in (shop.root / ".uptake/lessons").iterdir() if each.name != "README.md")
    file.write_text(file.read_text().replace("Totals are in cents.", "Totals are in whole cents."))
    screen(outside)
    shop.settle()
    assert model.calls() == []
    assert shop.rows("SELECT content FROM lesson") == [{"content": "Totals are in whole cents."}]
