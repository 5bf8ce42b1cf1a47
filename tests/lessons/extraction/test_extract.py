"""`extract`, from the command line and at the end of a session."""

from support.conversation import Conversation

CODE = "def total(prices):\n    # LEARNING: {}\n    return sum(prices)\n"
CENTS = "Keep prices as integer cents."


def extracted(repo, *args):
    return [lesson["content"] for lesson in repo.data("extract", *args)["lessons"]]


def kept(repo):
    return sorted(lesson["content"] for lesson in repo.data("recall")["lessons"])


def test_every_source_is_read_once(repo):
    summary = (
        b"\xef\xbb\xbf## Learnings Captured\r\n- Freeze the clock\r\n## Challenges Encountered\r\n- None\r\n"
    )
    files = {"money.py": CODE.format(CENTS), ".gitignore": ".session/\n", ".session/history/1.md": summary}
    repo.commit(files, "Add money\n\nLEARNING: Retry only\nwith a key\nSigned-off-by: A <a@example.com>")
    expected = ["Freeze the clock", CENTS, "Retry only with a key"]
    assert extracted(repo, "--dry-run") == expected
    assert kept(repo) == []

    data = repo.data("extract")
    assert [lesson["content"] for lesson in data["lessons"]] == expected
    assert [lesson["source"] for lesson in data["lessons"]] == ["summary", "comment", "commit"]
    assert data["lessons"][1]["anchors"] == [{"path": "money.py", "symbol": "total"}]
    assert data["skipped"] == [{"where": ".session/history/1.md:4", "reason": "It is a placeholder."}]
    again = repo.data("extract")
    assert (again["lessons"], again["skipped"], again["files_read"]) == ([], [], 0)


def test_the_plural_marker_is_read_too(repo):
    repo.commit({"money.py": "# LEARNINGS:\n# - Round once\n"}, "Tidy\n\nLearnings:\n- Pin it\n- Retry it")
    assert extracted(repo) == ["Round once", "Pin it", "Retry it"]


def test_branches_and_rewritten_history(repo):
    assert extracted(repo) == []
    repo.commit(message="LEARNING: First")
    repo.git("switch", "-qc", "side")
    repo.commit(message="LEARNING: Side")
    repo.git("switch", "-q", "main")
    assert extracted(repo) == ["First"]
    repo.git("switch", "-q", "side")
    assert extracted(repo) == ["Side"]
    repo.git("commit", "--amend", "--allow-empty", "-qm", "LEARNING: Side\nLEARNING: Amended")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert extracted(repo) == ["Amended"]


def test_an_edited_comment_revises_its_lesson(repo):
    repo.commit({"money.py": CODE.format(CENTS)})
    (first,) = repo.data("extract")["lessons"]
    for text in ("Keep prices as integer pence.", "Floats drift when summed.", CENTS):
        repo.write("money.py", CODE.format(text))
        (lesson,) = repo.data("extract")["lessons"]
        assert (lesson["id"], lesson["outcome"], kept(repo)) == (first["id"], "revised", [text])


def test_another_branchs_comment_is_another_lesson(repo):
    repo.commit({"money.py": CODE.format(CENTS)})
    repo.data("extract")
    repo.git("switch", "-qc", "side")
    repo.commit({"money.py": CODE.format("An empty basket is free.")})
    repo.data("extract")
    assert kept(repo) == ["An empty basket is free.", CENTS]


def test_forgotten_and_purged_lessons_stay_away(repo):
    repo.commit({"a.py": CODE.format(CENTS), "b.py": CODE.format("Round once.")})
    first, second = repo.data("extract")["lessons"]
    repo.data("forget", first["id"])
    repo.data("forget", second["id"], "--purge")
    files = {"a.py": CODE.format(CENTS + " Always."), "b.py": CODE.format("Round only once.")}
    repo.commit(files, f"LEARNING: {CENTS}")
    assert extracted(repo) == kept(repo) == []


def test_privacy_and_generated_files(repo, tmp_path):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    repo.data("config", "set", "privacy.ignore", '["inner/"]')
    (tmp_path / "outside.py").write_text("# LEARNING: Linked\n")
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    files = dict.fromkeys((".env", "inner/a.py", "vendor/a.py", "api.py"), "# LEARNING: Hidden\n")
    files |= {".gitattributes": "api.py linguist-generated\n", "long.py": "# LEARNING: " + "word " * 5000}
    repo.commit(files, f"LEARNING: Rotate {token} monthly")
    data = repo.data("extract")
    (lesson,) = data["lessons"]
    assert lesson["content"].startswith("Rotate [REDACTED")
    assert [each["where"] for each in data["skipped"]] == ["api.py", "vendor/a.py", "long.py:1"]
    assert token.encode() not in (repo.private / "record.db").read_bytes()


def test_the_worker_extracts_when_a_session_ends_and_says_so_once(chat, repo):
    repo.commit(message="LEARNING: The carrier answers 200 when it throttles.")
    told = []
    for _ in range(2):
        chat.end()
        chat.settle()
        chat = Conversation(repo)
        told.append(chat.start().person)
    (lesson,) = repo.data("recall")["lessons"]
    assert [lesson["id"] in text for text in told] == [True, False]


def test_a_file_that_cannot_be_read_is_accounted_for(repo):
    repo.write("a.py", "# LEARNING: One\0\n")
    repo.write("b.unheard", "LEARNING: Two\n")
    reasons = {each["where"]: each["reason"] for each in repo.data("extract")["skipped"]}
    assert "NUL" in reasons["a.py"]
    assert "comment syntax" in reasons["b.unheard"]
