"""Spreadsheets, a client's memory, Engram's chunks and other tools' older files."""

import gzip
import json
import re

import pytest

from support.conversation import Conversation
from support.lessons import LOCKFILE, LOCKFILE_PROMPT

NOTE = f"---\nname: Use pnpm\ndescription: npm: it breaks things\ntype: feedback\n---\n{LOCKFILE}\n"
INDEX = "- [Use pnpm](feedback_pnpm.md) - npm breaks things\n- Staging resets at night.\n"
CAPTURE = """---
captured: 2026-03-05T10:00:00Z
signals_found: 1
---
## Signals Captured

### 1. Discovery: Imports lock the database
**Gate Status:** PASSED

**Trigger Conditions:**
- Error: "database is locked"

**Quote:** "It locks again."

**Solution Summary:** Set a busy timeout.
"""


def listed(repo, *fields):
    return sorted(tuple(map(each.get, fields)) for each in repo.data("recall")["lessons"])


def chunk(repo, name, *observations, mutations=()):
    rows = [{"project": "Shipping", "updated_at": "2026-03-02 09:00:00"} | each for each in observations]
    body = {"sessions": [], "prompts": None, "observations": rows, "mutations": list(mutations)}
    return repo.write(f".engram/chunks/{name}.jsonl.gz", gzip.compress(json.dumps(body).encode()))


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffcontent,category,tags\r\n"Use pnpm, never npm.",gotchas,"build, ci"\r\n',
        'sep=;\nTeam lessons;;\n\n Lesson ;Category;TAGS\nUse pnpm, never npm.;Gotcha;"build; ci"\n;;\n',
        'tags\tcontent\tcategory\t\n["build","ci"]\tUse pnpm, never npm.\tgotchas\t\n',
    ],
)
def test_a_sheet_as_spreadsheets_save_it(repo, text):
    data = repo.data("import", repo.write("sheet.csv", text))
    assert listed(repo, "content", "category", "tags") == [
        ("Use pnpm, never npm.", "gotchas", ["build", "ci"])
    ]
    assert not data["skipped"] and not repo.data("import", "sheet.csv")["imported"]["lessons"]


def test_a_doubtful_row_is_named(repo):
    text = 'content,category\nUse pnpm, never npm.,gotchas\n"Two\nlines.",Tooling\n"Open,gotchas\n'
    assert [each["line"] for each in repo.data("import", "-", stdin=text)["skipped"]] == [2, 5]
    assert listed(repo, "content", "tags") == [("Two\nlines.", ["Tooling"])]
    assert "content" in repo.json("import", repo.write("x.csv", "a,b\n1,2\n"))["error"]["message"]


@pytest.mark.parametrize("tags", ['["a b","c"]', "['a b', 'c']", "[a b, c]", "{a b,c}", "a b; c"])
def test_tags_that_were_kept_as_text(repo, tags):
    repo.data("import", "-", stdin=json.dumps({"content": LOCKFILE, "tags": tags}))
    assert listed(repo, "tags") == [(["a b", "c"],)]


@pytest.mark.parametrize("is_own", [True, False])
def test_memory_is_given_only_where_the_client_does_not_have_it(repo, home, is_own):
    folder = (
        home / ".claude/projects" / re.sub(r"\W|_", "-", str(repo.root) if is_own else "other") / "memory"
    )
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text(INDEX)
    (folder / "feedback_pnpm.md").write_text(NOTE)
    repo.init("--backend=builtin")
    repo.data("import", *([] if is_own else [folder]))
    assert listed(repo, "content", "title", "tags") == [
        ("Staging resets at night.", None, []),
        (LOCKFILE, "Use pnpm", ["feedback"]),
    ]
    assert bool(Conversation(repo).prompt(LOCKFILE_PROMPT).agent) != is_own
    repo.data("sync", "git")
    assert any(LOCKFILE in each.read_text() for each in (repo.root / ".uptake").rglob("*.md")) != is_own


@pytest.mark.parametrize("named_by", ["config", "remote"])
def test_engrams_chunks_in_a_renamed_checkout(repo, named_by):
    if named_by == "config":
        repo.write(".engram/config.json", '{"project_name": "shipping"}')
    else:
        repo.git("remote", "add", "origin", "git@example.invalid:acme/shipping.git")
    later = {"sync_id": "a", "content": "New words.", "updated_at": "2026-04-01 09:00:00"}
    chunk(repo, "1", later, mutations=[{"entity": "observation", "op": "delete", "entity_key": "b"}])
    chunk(repo, "2", {"sync_id": "a", "content": "Old words."}, {"sync_id": "b", "content": "Deleted."})
    chunk(repo, "3", {"content": "Another's.", "project": "other"})
    repo.write(".engram/chunks/4.jsonl.gz", gzip.compress(b"{}" * 99)[:20])
    assert "damaged gzip" in repo.json("import")["warnings"][0]
    assert listed(repo, "content") == [("New words.",)]


def test_engram_goes_by_the_remote_once_init_has_named_the_project_after_its_folder(repo):
    repo.git("remote", "add", "origin", "git@example.invalid:acme/shipping.git")
    repo.init("--backend=builtin")
    chunk(repo, "1", {"content": "Ours."}, {"content": "Another's.", "project": "other"})
    repo.data("import")
    assert listed(repo, "content") == [("Ours.",)]


def test_several_paths_come_in_together_and_a_bad_one_stops_no_other(repo):
    repo.commit({"AGENTS.md": "- Keep prices as integer cents.\n", "GEMINI.md": "- Never push to main.\n"})
    repo.write("sheet.csv", "content\nStaging resets at night.\n")
    repo.write("empty/picture.png", b"\x89PNG")
    done = repo.json("import", "AGENTS.md", "missing.csv", "sheet.csv", "empty", "GEMINI.md")
    assert done["data"]["imported"]["lessons"] == len(listed(repo, "content")) == 3
    missing, empty = done["warnings"]
    assert "missing.csv" in missing and "empty holds nothing" in empty
    assert repo.json("import", "missing.csv", "empty")["status"] == "error"


def test_an_anchored_lesson_comes_back_from_engram_once(repo, tmp_path):
    repo.commit({"lock.json": "{}\n"})
    repo.remember(LOCKFILE, "--file", "lock.json")
    repo.remember("Wait.\n\n**Where**: in the store")
    repo.data("export", "--to", "engram", "--output", tmp_path / "engram.json")
    assert repo.data("import", tmp_path / "engram.json")["imported"]["lessons"] == 0


def test_solokits_settings_with_none_of_ours_raise_no_alarm(repo):
    repo.write(
        ".session/config.json", '{"quality_gates": {"tier": "tier-2"}, "git_workflow": {"mode": "pr"}}'
    )
    result = repo.json("import")
    assert not result["warnings"] and result["data"]["sources"][0]["format"] == "solokit settings"


def test_an_older_capture(repo, home):
    (folder := home / ".claude/learning-captures/s1").mkdir(parents=True)
    (folder / "capture-001.md").write_text(CAPTURE)
    repo.data("import")
    [signal] = repo.rows("SELECT * FROM signal")
    assert signal["quote"] == "It locks again."
    assert "database is locked" in signal["text"] and signal["text"].endswith("Set a busy timeout.")


def test_a_sheet_with_a_fence_round_it_and_a_serial_date(repo):
    repo.data("import", repo.write("sheet.csv", "```csv\ncontent,date\nLog in UTC.,46106.5\n```\n"))
    assert [(text, at[:10]) for text, at in listed(repo, "content", "created_at")] == [
        ("Log in UTC.", "2026-03-25")
    ]
