"""Every solution document comes in, with every word."""

import re

import pytest

PATH = "docs/solutions/bugs/deep/port.md"
BODY = "Stop the old server first.\n"
INVALID = {
    "backtick": f"---\ntitle: Port stays busy\nsymptoms:\n  - `make serve` exits at once\n---\n{BODY}",
    "colon": f"---\nsymptoms:\n  - After wrapping: `scope must be text`\ntags: [a, b]\n---\n{BODY}",
    "unclosed": f"---\ntitle: Port stays busy\n{BODY}",
    "no fields": f"---\njust some words\n---\n{BODY}",
}
VALID = {
    "list as type": f"---\nproblem_type: [storage_issue, async_issue]\n---\n{BODY}",
    "no front matter": f"# Critical patterns\n\n## 1. Close every pool\n\n{BODY}",
    "other fields": f"---\nseverity: high\nrelated:\n  - pr: {{number: twelve, by: [ops]}}\n---\n{BODY}",
    "other heading": f"---\ntitle: Port stays busy\n---\n# Lingering sockets\n{BODY}",
    "comment": f"---\nsymptoms:\n  - Fails since PR #12 was merged\nmodule: one\nmodule: two\n---\n{BODY}",
    "odd date and tags": f"---\ndate: last spring\ntags: [{'long ' * 30}]\n---\n{BODY}",
    "long fields": f"---\ntitle: {'wordy ' * 50}\nsymptoms: {'again ' * 900}finally\n---\n{BODY}",
    "no body": "---\ntitle: Port stays busy\nsolution: Stop the server\n---\n",
    "long": f"---\ntitle: Port\n---\n{BODY * 2000}Lastly, wait.\n",
}


def words(text):
    return set(re.findall(r"[a-z0-9]+", text.lower()))


@pytest.mark.parametrize("name", INVALID | VALID)
def test_no_word_is_lost_and_only_invalid_front_matter_is_named(repo, name):
    text = (INVALID | VALID)[name]
    repo.write(PATH, text)
    reply = repo.json("import")
    (lesson,) = repo.data("recall")["lessons"]
    kept = " ".join([lesson["title"] or "", lesson["context"] or "", lesson["content"], *lesson["tags"]])
    assert words(text) - words(kept) <= {"title", "tags"}
    assert lesson["source_file"] == PATH
    assert any(PATH in warning for warning in reply["warnings"]) == (name in INVALID)
    assert repo.data("import")["imported"]["lessons"] == 0
