"""Lessons on a page."""

import json

import pytest

from support.lessons import LOCKFILE, MIGRATIONS
from support.notion import TOKEN
from support.repository import Repository
from uptake.core.errors import UptakeError
from uptake.sync.notion.page import page_id

SECRET = "ghp_" + "Zx81Qw7LmN4pRt6Vb2Ys9KdE3fGh5JcU0aWo"
THEIRS = {"type": "paragraph", "paragraph": {"rich_text": [{"type": "text", "text": {"content": "Hello."}}]}}
ID = "1f2e3d4c-5b6a-4789-8abc-def012345678"


def openings(notion):
    return [text.split("\n")[0] for text in notion.texts()]


def clone(repo, name):
    root = repo.root.parent / name / repo.root.name
    repo.git("clone", "-q", ".", root)
    return Repository(root)


def test_only_approved_project_lessons_are_sent_and_redacted(repo, notion, sync):
    repo.remember(LOCKFILE, "--title", "Lock files", "--context", "In CI", "--tags", "build")
    repo.remember("Deploy with KEY, as `make ship` does. <private>Ask the quokka.</private>")
    repo.rows(
        "UPDATE lesson SET content = replace(content, 'KEY', ?)", SECRET
    )  # as if an older rule missed it
    repo.remember("My own quokka.", "--scope", "personal")
    repo.remember("A proposed quokka.", "--propose")
    repo.data("forget", repo.remember("A forgotten quokka."))
    assert sync() == (2, 0, 0, 0)
    first, second = notion.texts()
    assert first.startswith(f"Lock files\n{LOCKFILE}\nIn CI\n") and "build" in first
    assert "[REDACTED" in second and "as make ship does" in second
    assert SECRET not in str(notion.requests) and "quokka" not in str(notion.requests)


def test_a_rerun_changes_only_what_has_changed(repo, notion, sync):
    notion.add(notion.page, THEIRS)
    edited, forgotten, purged = (repo.remember(text) for text in (LOCKFILE, "Forget me.", "Purge me."))
    sync()
    ids = list(notion.children[notion.page])
    assert sync() == (0, 0, 0, 3) and notion.writes == ["PATCH"]
    repo.data("edit", edited, MIGRATIONS)
    repo.data("forget", forgotten)
    repo.data("forget", purged, "--purge")
    assert sync("--prune") == (0, 1, 2, 0)
    assert openings(notion) == ["Hello.", MIGRATIONS] and notion.children[notion.page] == ids[:2]
    repo.data("edit", edited, "--scope", "personal")
    assert sync() == (0, 0, 1, 0)


def test_a_purged_text_is_not_left_in_the_trash(repo, notion, sync):
    id = repo.remember("Ask the quokka.")
    sync()
    repo.data("forget", id, "--purge")
    assert sync() == (0, 0, 1, 0) and "quokka" not in str(notion.blocks)


def test_a_fresh_clone_finds_what_another_published(repo, notion, sync):
    edited, forgotten = repo.remember(LOCKFILE), repo.remember("Forget me.")
    repo.data("sync", "git")
    repo.commit()
    assert sync(where=clone(repo, "first")) == (2, 0, 0, 0)
    assert sync() == (0, 0, 0, 2)
    repo.data("edit", edited, MIGRATIONS)
    repo.data("forget", forgotten)
    repo.data("sync", "git")
    repo.commit()
    second = clone(repo, "second")
    assert sync(where=second) == (0, 1, 0, 0)
    assert openings(notion) == [MIGRATIONS, "Forget me."]
    assert sync("--prune", where=second) == (0, 0, 1, 1)


def test_a_clone_that_is_behind_leaves_a_newer_wording(repo, notion, sync):
    id = repo.remember(LOCKFILE)
    repo.data("sync", "git")
    repo.commit()
    behind = clone(repo, "behind")
    repo.data("edit", id, MIGRATIONS)
    sync()
    assert sync(where=behind) == (0, 0, 0, 1) and openings(notion) == [MIGRATIONS]


def test_workflow_runs_neither_repeat_nor_remove_one_anothers_lessons(repo, notion, sync):
    repo.commit()
    for run, text in enumerate([LOCKFILE, MIGRATIONS, LOCKFILE]):
        runner = clone(repo, f"run-{run}")
        event = {"pull_request": {"number": 1, "merged": True, "body": f"LEARNING: {text}"}}
        runner.data("from-pr", "--event", "-", stdin=json.dumps(event))
        sync(where=runner)
    assert openings(notion) == [LOCKFILE, MIGRATIONS] and len(notion.writes) == 2


def test_a_copy_is_removed_and_another_projects_lessons_stay(repo, make_repo, notion, sync):
    other = make_repo("other")
    other.remember(MIGRATIONS)
    sync(where=other)
    repo.remember(LOCKFILE)
    sync()
    notion.add(notion.page, notion.under()[1])
    assert sync("--prune") == (0, 0, 1, 1) and openings(notion) == [MIGRATIONS, LOCKFILE]


def test_many_and_long_lessons_stay_within_the_limits(repo, notion, sync):
    long = [f"{n} " + "🙂 é " * 4900 + "end" for n in range(12)]
    repo.load([*(f"Lesson number {n}." for n in range(330)), *long, "`a` " * 4000])
    assert sync() == (343, 0, 0, 0)
    assert set(long) < set(openings(notion))
    assert sync() == (0, 0, 0, 343)
    assert {status for *_, status in notion.requests} == {200}


@pytest.mark.parametrize("status", [429, 529])
def test_it_waits_for_as_long_as_it_is_asked(repo, notion, sync, status):
    repo.remember(LOCKFILE)
    notion.fail(1, status, retry_after=2)
    assert sync() == (1, 0, 0, 0) and len(notion.texts()) == 1
    assert notion.requests[2][0] - notion.requests[1][0] >= 2


def test_a_very_long_wait_ends_the_run(repo, notion):
    notion.fail(0, 429, retry_after=3600)
    assert repo.json("sync", "notion")["error"]["code"] == "rate_limited"


def test_an_append_that_may_have_happened_is_not_repeated(repo, notion, sync):
    repo.remember(LOCKFILE)
    notion.fail(0, 503)
    notion.fail(2, 503, carried_out=True)
    assert repo.json("sync", "notion")["error"]["code"] == "notion_failed"
    assert sync() == (0, 0, 0, 1)


def test_a_dry_run_shows_the_text_and_writes_nothing(repo, notion):
    repo.remember(LOCKFILE)
    for env in ({}, {"NOTION_TOKEN": ""}):
        said = repo.uptake("sync", "notion", "--dry-run", env=env).stdout
        assert "Would add 1" in said and LOCKFILE in said
    assert [method for _, method, _, _ in notion.requests] == ["GET"]


@pytest.mark.parametrize("unset", ["NOTION_TOKEN", "NOTION_PARENT_PAGE_ID"])
def test_without_credentials_it_is_skipped_unless_strict(repo, notion, unset):
    result = repo.json("sync", "notion", env={unset: ""})
    assert result["data"] == {"synced": False} and unset in result["warnings"][0]
    assert repo.json("sync", "notion", "--strict", env={unset: ""})["error"]["code"] == "not_configured"
    assert notion.requests == []


@pytest.mark.parametrize(
    ("env", "code"),
    [
        ({"NOTION_TOKEN": f"{TOKEN}-expired"}, "not_authorised"),
        ({"NOTION_TOKEN": f"{TOKEN}\nX-Other: 1"}, "bad_token"),
        ({"NOTION_PARENT_PAGE_ID": ID}, "not_found"),
        ({"NOTION_PARENT_PAGE_ID": "Team notes"}, "bad_page"),
        ({"UPTAKE_NOTION_URL": "notion"}, "bad_setting"),
    ],
)
def test_failures_name_their_cause_and_never_the_token(repo, notion, env, code):
    done = repo.uptake("sync", "notion", "--json", env=env)
    assert json.loads(done.stdout)["error"]["code"] == code and TOKEN not in done.stdout + done.stderr


def test_a_full_workspace_is_named_and_still_takes_edits(repo, notion, sync):
    id = repo.remember("Round each line.")
    sync()
    notion.is_full = True
    repo.data("edit", id, "Round the total.")
    repo.remember("The queue drops old jobs.")
    error = repo.json("sync", "notion")["error"]
    assert error["code"] == "block_limit" and "free plan" in error["message"] and "upgrade" in error["hint"]
    assert [text.splitlines()[0] for text in notion.texts()] == ["Round the total."]


def test_a_server_that_has_gone(repo, notion):
    notion.__exit__()
    assert repo.json("sync", "notion")["error"]["code"] == "unreachable"


def test_a_pulled_file_cannot_choose_the_page(repo, notion):
    file = repo.write(".uptake/config.toml", f'sync.notion_page = "{notion.page}"\n')
    env = {"NOTION_PARENT_PAGE_ID": ""}
    assert repo.json("sync", "notion", env=env)["error"]["code"] == "bad_setting" and notion.requests == []
    file.unlink()
    repo.data("config", "set", "sync.notion_page", notion.page)
    assert repo.data("sync", "notion", env=env)["synced"]


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "https://www.notion.so/team/Cafe-Decade-{}?pvs=4#" + "a" * 32,
        "https://team.notion.site/{}/",
        "https://www.notion.so/" + "b" * 32 + "?v=" + "c" * 32 + "&p={}&pm=s",
    ],
)
def test_a_page_as_people_copy_it(form):
    assert {page_id(form.format(id)) for id in (ID, ID.upper(), ID.replace("-", ""))} == {ID}
    with pytest.raises(UptakeError):
        page_id(form.format(ID[:-2]).replace("b" * 32, ""))


def test_a_lesson_cannot_command_a_workflow_through_its_log(repo, notion):
    repo.remember("Hello ##[error]x\n::error::y")
    said = repo.uptake("sync", "notion").stdout
    assert "Added 1" in said and "##[" not in said and "\n::" not in said
