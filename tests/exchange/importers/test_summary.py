"""Nothing is left out without a word, and the words help."""

import json

from uptake.store.search_index import terms_of

SCAN = """\
## Raw Signals
- The pool ran dry at noon.

### 1. Discovery: The timeout is per connection
**Detail:** It was set once.
**Detail:** The pool opens five.
"""


def as_lines(records):
    return "\n".join(map(json.dumps, records))


def test_a_scan_loses_no_detail_and_names_what_it_cannot_read(repo):
    [skipped] = repo.data("import", repo.write("scan-001.md", SCAN))["skipped"]
    assert skipped["line"] == 1 and "not a signal" in skipped["reason"]
    assert repo.rows("SELECT text FROM signal")[0]["text"].endswith("set once.\nThe pool opens five.")


def test_a_folder_of_solutions_is_read_to_any_depth_with_their_causes(repo):
    repo.write("docs/solutions/api/v2/retry.md", "---\nroot_cause: lost_reply\n---\nSend a key.\n")
    repo.data("import", "docs/solutions")
    assert repo.rows("SELECT context FROM lesson") == [{"context": "Root cause: lost_reply"}]


def test_many_rare_reasons_hide_no_common_one(repo):
    records = [{"content": "A lesson.", "category": f"odd{n}"} for n in range(25)] + [{"content": ""}] * 30
    said = repo.uptake("import", "-", stdin=as_lines(records)).stdout
    assert "30  The content is empty." in said and "Use one of architecture_patterns" in said


def test_it_says_what_to_do_next(repo, samples, make_repo):
    said = repo.uptake("import", samples / "engram").stdout
    assert "`--project blog` imports it" in said and "`uptake recall`" in said and "`uptake init`" in said
    export = repo.uptake("export", "--to", "jsonl").stdout
    assert "pieces of evidence" in make_repo("other").uptake("import", "-", stdin=export).stdout


def test_a_setting_with_a_counterpart_names_it(repo):
    [skipped] = repo.data("import", "-", stdin='{"memory": {"strictRecall": true}}')["skipped"]
    assert "--strict-recall" in skipped["reason"]


def test_a_respelled_version_is_not_taken_for_a_newer_one(repo):
    assert repo.data("import", "-", stdin='{"type": "uptake-export", "version": 1.0}')["skipped"] == []
    error = repo.json("import", "-", stdin='{"type": "uptake-export", "version": "1"}')["error"]
    assert "not a number" in error["message"]


def test_lessons_are_indexed_as_if_they_came_one_by_one(repo):
    texts = [
        "Retries in C++ and C# call functools.lru_cache, or parseHTTPs.",
        "Él retries 重试请求.",
        "Of the.",
    ]
    earlier = {"content": "Forgotten wording retries.", "topic": "retry"}
    records = [earlier, earlier | {"content": texts[0]}, *({"content": text} for text in texts[1:])]
    repo.data("import", "-", stdin=as_lines(records))
    expected = [terms_of(text) for text in (f"{texts[0]} retry", *texts[1:])]
    assert [row["terms"].split() for row in repo.rows("SELECT terms FROM search ORDER BY rowid")] == expected
    assert {row["stem"]: row["lessons"] for row in repo.rows("SELECT * FROM term")} == {
        term: sum(term in each for each in expected) for terms in expected for term in terms
    }


def test_an_exported_lesson_with_no_category_leaves_no_part_behind(repo, make_repo):
    repo.remember("Poll each carrier every minute.")
    header, lesson, *_ = map(json.loads, repo.uptake("export", "--to", "jsonl").stdout.splitlines())
    other = make_repo("other")
    [skipped] = other.data("import", "-", stdin=as_lines([header, lesson | {"category": ""}]))["skipped"]
    assert "not a category" in skipped["reason"] and other.rows("SELECT * FROM revision") == []
