"""Remember, revise, forget and erase."""

import json
import subprocess
import sys

import pytest

import uptake
from support import sample
from support.conversation import Conversation
from support.lessons import LOCKFILE, LOCKFILE_PROMPT, every_byte, personal_folder
from support.processes import PATIENCE


def shown(repo, handle):
    return repo.data("show", handle)["lesson"]


def test_a_lesson_keeps_what_it_was_given(repo):
    fields = {"title": "Lock file", "context": "In CI", "topic": "installs", "session": "7"}
    options = [f"--{name}={value}" for name, value in fields.items()]
    handle = repo.remember(LOCKFILE, "--tags", "Build, js,build", "--type", "decision", *options)
    lesson = shown(repo, handle.upper())
    assert lesson.items() >= (fields | {"content": LOCKFILE, "tags": ["Build", "js", "decision"]}).items()
    again = repo.data("remember", "-", stdin=f"\ufeff{LOCKFILE}\r\n")
    assert (again["outcome"], again["lesson"]["id"]) == ("unchanged", handle)


def test_a_topic_and_an_edit_add_revisions(repo):
    texts = ["The timeout is 30 s.", "The timeout is 300 s.", "Requests give up after ten minutes."]
    handle = repo.remember(texts[0], "--topic", "Timeout")
    assert repo.remember(texts[1], "--topic", "timeout") == handle
    repo.data("edit", handle, texts[2])
    repo.data("edit", handle, "--tags", "api")
    assert [revision["content"] for revision in shown(repo, handle)["revisions"]] == [*texts, texts[2]]
    history = repo.uptake("show", handle).stdout
    assert texts[0] in history and "tags: api" in history
    assert repo.recall("requests") == [handle]
    assert repo.load(texts)["imported"]["lessons"] == 0


def test_new_words_are_categorised_afresh_unless_the_person_chose(repo):
    threat = "Unescaped input allows SQL injection and XSS attacks."
    by_rules, chosen = (
        repo.remember("Caching made it ten times faster."),
        repo.remember("A.", "--category=gotcha"),
    )
    assert repo.data("edit", by_rules, threat)["lesson"]["category"] == "security"
    assert repo.data("edit", chosen, f"{threat} Really.")["lesson"]["category"] == "gotchas"


def test_new_words_on_a_topic_are_about_todays_code(repo):
    repo.commit_sample()
    handle = repo.remember("Four tries.", "--topic=tries", "--file", f"{sample.PATH}::{sample.SYMBOL}")
    repo.commit({sample.PATH: sample.SOURCE.replace(sample.OLD, sample.NEW)})
    assert repo.recall("--status=stale") == [handle]
    assert repo.recall("--status=stale", "--scope=personal") == []
    lesson = repo.data("remember", "Three tries.", "--topic=tries")["lesson"]
    assert (lesson["stale"], lesson["anchors"][0]["symbol"]) == (False, sample.SYMBOL)


def test_forget_archives_and_restore_brings_back(repo):
    handle = repo.remember(LOCKFILE)
    repo.data("forget", handle)
    assert "--status archived" in repo.uptake("recall", "pnpm").stdout
    assert repo.recall("pnpm", "--status", "archived") == [handle]
    assert repo.load([LOCKFILE])["imported"]["lessons"] == 0
    repo.data("restore", handle)
    assert repo.recall("pnpm") == [handle]


def merged_pair(repo):
    handles = {repo.remember(text): text for text in (LOCKFILE, LOCKFILE.lower())}
    repo.data("curate")
    [keeper], [twin] = repo.recall(), repo.recall("--status=merged")
    return keeper, handles[twin]


def test_saying_a_duplicate_again_does_not_undo_its_merge(repo):
    keeper, duplicate = merged_pair(repo)
    assert repo.remember(duplicate) == keeper
    assert repo.recall() == [keeper]


def test_purging_a_duplicate_names_the_lesson_that_still_says_it(repo):
    keeper, _ = merged_pair(repo)
    [twin] = repo.recall("--status=merged")
    assert keeper in repo.json("forget", twin, "--purge")["warnings"][0]


def test_duplicates_move_and_are_purged_with_their_keeper(repo, home):
    moved = repo.data("edit", merged_pair(repo)[0], "--scope=personal")["lesson"]["id"]
    assert len(repo.data("forget", moved, "--purge")["purged"]) == 2
    assert "pnpm" not in every_byte(repo.private, personal_folder(home))


@pytest.mark.parametrize("scopes", ["project", "personal", "project personal", "personal project"])
def test_purge_leaves_no_byte(repo, home, scopes):
    first, *later = scopes.split()
    words = ["zanzibar", "quokka", "xylograph", "wombat", "narwhal", "axolotl"]
    repo.init("--backend=builtin")
    kept = [repo.remember(LOCKFILE, "--scope", scope) for scope in ("project", "personal")]
    text = "Zanzibar deploys need the quokka flag."
    if first == "project":
        repo.data("close", "--summary=Deployed", "--learned", text)
    handle = repo.remember(text, "--title=Xylograph", "--tags=wombat", "--topic=narwhal", "--scope", first)
    chat = Conversation(repo)
    assert handle in chat.start().lessons + chat.prompt("Deploy zanzibar with the quokka flag").lessons
    chat.finish()
    repo.data("edit", handle, "Axolotl deploys need no flag.")
    for scope in later:
        handle = repo.data("edit", handle, "--scope", scope)["lesson"]["id"]
        assert len(shown(repo, handle)["revisions"]) > 2
    folders = repo.private, personal_folder(home)
    assert all(word in every_byte(*folders) for word in words)
    repo.data("forget", handle, "--purge")
    assert [word for word in words if word[:6] in every_byte(*folders)] == []
    assert all(list(folder.glob("backups/*.db")) for folder in folders)
    assert sorted(repo.recall("pnpm", "--status=all")) == kept
    assert repo.json("show", handle)["error"]["code"] == "not_found"


def test_personal_lessons_hold_in_every_project(make_repo):
    one, other = make_repo("one"), make_repo("other")
    personal, _ = one.remember(LOCKFILE, "--scope=personal"), one.remember("pnpm is pinned to 9.")
    other.init("--backend=builtin")
    assert other.recall("pnpm") == other.recall("--project=ONE") == [personal]
    assert other.recall("--scope=project") == []
    assert Conversation(other).prompt(LOCKFILE_PROMPT).lessons == [personal]


def test_a_move_that_is_refused_changes_nothing(repo):
    repo.commit_sample()
    handle = repo.remember(LOCKFILE, "--file", sample.PATH)
    assert repo.json("edit", handle, "Other words.", "--scope=personal")["error"]["code"] == "bad_scope"
    assert len(shown(repo, handle)["revisions"]) == 1
    personal = repo.data("edit", handle, "--scope=personal", "--file=")["lesson"]["id"]
    back = repo.data("edit", personal, "--scope=project", "--file", sample.PATH)["lesson"]
    assert (back["scope"], back["anchors"][0]["path"]) == ("project", sample.PATH)


@pytest.mark.parametrize(
    ("args", "code"),
    [
        ([], "empty"),
        ([" \n\t"], "empty"),
        (["<private>the door code</private>"], "empty"),
        (["x" * 20_001], "too_large"),
        (["Text.", "--title", "x" * 201], "too_large"),
        (["Text.", "--context", "x" * 4001], "too_large"),
        (["Text.", "--tags", ",".join(map(str, range(51)))], "too_large"),
        (["Text.", "--category", "misc"], "bad_category"),
        (["Text.", "--content", "More."], "usage"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused(repo, args, code):
    assert repo.json("remember", *args)["error"]["code"] == code
    assert repo.recall("--status=all") == []


def test_a_lesson_at_the_limit_is_kept_whole(repo):
    text = "漢字 é " * 3999 + "ends."
    assert shown(repo, repo.remember("-", stdin=text))["content"] == text


def test_categories_are_spelt_as_people_spell_them(repo):
    spellings = {
        "Gotcha": "gotchas",
        " BEST PRACTICE ": "best_practices",
        "architecture-pattern": "architecture_patterns",
        "Performance Insight": "performance_insights",
        "tech debt": "technical_debt",
        "Security": "security",
    }
    repo.load({"content": typed, "category": typed} for typed in spellings)
    found = {lesson["content"]: lesson["category"] for lesson in repo.data("recall")["lessons"]}
    assert found == {typed.strip(): category for typed, category in spellings.items()}


def test_16_processes_add_50_lessons_each_to_a_new_store(repo):
    code = (
        "import sys, uptake; project = uptake.open_project()\n"
        "print([project.remember(f'Lesson {n} of {sys.argv[1]}.').id for n in range(50)])"
    )
    writers = [
        subprocess.Popen([sys.executable, "-I", "-c", code, str(n)], cwd=repo.root, stdout=subprocess.PIPE)
        for n in range(16)
    ]
    outputs = [writer.communicate(timeout=3 * PATIENCE)[0].decode() for writer in writers]
    handles = {handle for output in outputs for handle in json.loads(output.replace("'", '"'))}
    assert len(handles) == 800
    assert set(repo.recall("lesson", "--limit=1000")) == handles


def test_the_python_api_needs_an_approved_plan_where_one_is_required(repo):
    repo.configure({"safety.require_plan": True})
    project = uptake.open_project(repo.root)
    with pytest.raises(uptake.UptakeError, match="add plan_approved=True") as refused:
        project.remember(LOCKFILE)
    assert refused.value.code == "gate_failed" and project.recall() == []
    kept = project.remember(LOCKFILE, plan_approved=True)
    assert [lesson.id for lesson in project.recall()] == [kept.id]
