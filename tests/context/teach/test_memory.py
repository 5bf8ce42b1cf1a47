"""Lessons in a packet, and the note that it may leave."""

from support.lessons import LOCKFILE

UNITS = "A session's expiresAt is in milliseconds, never seconds."


def recalled(repo, *args):
    return [lesson["id"] for lesson in repo.data("teach", *args)["lessons"]]


def test_lessons_come_by_file_by_code_by_objective_and_on_request(example):
    by_file = example.remember("Ask the platform team before touching this.", "--file", "src/auth.ts")
    by_code, other = example.remember(UNITS), example.remember(LOCKFILE)
    assert recalled(example) == [by_file, by_code]
    assert other in recalled(example, "--objective", "why npm install changes the lockfile")
    assert recalled(example, "--recall-query", "pnpm")[0] == other
    off = example.data("teach", "--no-recall")
    assert (off["lessons"], off["recall"]["status"]) == ([], "disabled")
    assert example.uptake("teach", "--no-recall", "--recall-query", "pnpm").returncode == 2


def test_lessons_have_a_budget_of_their_own(example):
    lesson = example.remember(UNITS)
    assert recalled(example, "--budget", 120) == [lesson]
    assert (
        example.data("teach", "--budget", 120)["code"]
        == example.data("teach", "--budget", 120, "--no-recall")["code"]
    )
    example.configure({"teach.lesson_budget": 5})
    assert recalled(example) == []


def test_a_stale_lesson_is_withheld(example):
    lesson = example.remember(UNITS, "--file", "src/sessions.ts::findSession")
    assert recalled(example) == [lesson]
    example.write("src/sessions.ts", "export const sessions = new Map();\n")
    assert recalled(example, "--recall-query", "milliseconds") == []


def test_a_damaged_record_is_a_warning_unless_recall_is_strict(example):
    example.remember(UNITS)
    (example.private / "record.db").write_bytes(b"not a database" * 100)
    result = example.json("teach")
    assert result["degraded"] and result["data"]["code"] and result["data"]["recall"]["status"] == "failed"
    assert example.json("teach", "--strict-recall")["error"]["code"] == "recall_failed"


def test_auto_remember_is_opt_in_sanitised_and_kept_once(example):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    task = f"expired session in {example.root}/src/auth.ts, /home/someone/log {token} <private>Acme</private>"
    assert example.data("teach", "--task", task)["remembered"] is None
    assert example.recall() == []
    note = example.data("teach", "--task", task, "--auto-remember")["remembered"]
    example.write("src/more.ts", "export function more() {\n  return 1;\n}\n")
    example.configure({"teach.auto_remember": True})
    again = example.data("teach", "--task", task)
    [lesson] = example.data("recall")["lessons"]
    assert again["remembered"] == lesson["id"] == note and again["lessons"] == []
    assert "requireSession" in lesson["content"]
    assert not [
        text for text in (token[:12], str(example.root), "someone", "Acme") if text in lesson["content"]
    ]
    example.configure({"safety.require_plan": True})
    assert example.json("teach", "--task", task)["error"]["code"] == "gate_failed"
