"""learning-loop keeps every project's captures in one folder."""

import json


def test_another_projects_captures_are_left_out(repo, make_repo, home):
    for session, root in (("ours", repo.root), ("theirs", make_repo("other").root)):
        files = {
            f"learning-captures/{session}/scratch.md": f"[2026-01-05T10:00:00Z] [user] Keep {session} short",
            f"projects/{session}/{session}.jsonl": json.dumps({"type": "user", "cwd": str(root)}),
        }
        for name, text in files.items():
            (file := home / ".claude" / name).parent.mkdir(parents=True)
            file.write_text(text)
    [warning] = repo.json("import")["warnings"]
    [signal] = repo.rows("SELECT text FROM signal")
    assert "theirs" in warning and "ours" in signal["text"]
