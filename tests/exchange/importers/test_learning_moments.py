import json

import pytest

LEDGER = "learning-moments/ledger.jsonl"


def test_the_ledger_gives_questions_answers_grades_and_costs(repo, samples):
    data = repo.data("import", samples / LEDGER)
    assert data["imported"] == {"lessons": 0, "questions": 9, "signals": 0}
    assert data["also_imported"] == {"attempt": 5, "grade": 4, "showing": 6, "model_call": 12}
    assert data["sources"][0]["imported"] + len(data["skipped"]) == 51
    assert data["skipped"][-1]["line"] == 51 and "lm_zzzz" in data["skipped"][-1]["reason"]
    assert [row["grade"] for row in repo.rows("SELECT grade FROM card ORDER BY question")] == [3, 2, 2]
    assert repo.rows("SELECT round(sum(cost_usd), 2) AS cost, sum(charged) AS charged FROM model_call") == [
        {"cost": 0.12, "charged": 0}
    ]
    assert [each["path"] for each in repo.data("status")["questions"]["open"]] == ["parcel/batch.py"]


def test_grades_become_cards_that_review_offers(repo, samples):
    repo.write("old.jsonl", (samples / LEDGER).read_text("utf-8").replace("2025-12-25", "2025-03-05"))
    repo.data("import", "old.jsonl")
    repo.configure({"privacy.ignore": ["parcel/auth.py"]})
    cards = {each["path"]: each for each in repo.data("review")["questions"]}
    assert cards.keys() == {"parcel/rates.py", "parcel/retry.py"}
    card = cards["parcel/rates.py"]
    assert (card["created_at"], card["source"]) == ("2025-03-05T17:08:50Z", "learning-moments")
    assert "fake clock past 300 seconds" in repo.uptake("answer", card["id"], "Move a fake clock.").stdout
    repo.data("override", card["id"], "--grade", "3")
    assert [each["path"] for each in repo.data("review")["questions"]] == ["parcel/retry.py"]
    assert "300 seconds" in repo.data("remember", "--question", card["id"])["lesson"]["content"]
    assert repo.data("coverage")["symbols"] == []


def test_a_ledger_that_has_grown_adds_only_what_is_new(repo, samples):
    lines = (samples / LEDGER).read_bytes().splitlines(keepends=True)
    noise = b'{"id": "lm_event_1", "timestamp": "2025-12-25T17:00:00Z", "type": "hook_completed"}\n'
    older = repo.write(".learning-moments/moments.jsonl", b"".join([noise, *lines[:5]]))
    assert repo.data("import", older)["also_imported"] == {"attempt": 1, "showing": 1, "model_call": 1}
    assert repo.data("import", samples / LEDGER)["imported"]["questions"] == 8
    assert len(repo.rows("SELECT * FROM attempt")) == 5


@pytest.mark.parametrize("torn", [0, 1, 20])
def test_a_torn_line_is_named_and_loses_no_question(repo, samples, torn):
    lines = (samples / LEDGER).read_bytes().splitlines()
    lines[torn] = lines[torn][:70]
    data = repo.data("import", repo.write("torn.jsonl", b"\n".join(lines)))
    assert data["imported"]["questions"] == 9
    assert [each["line"] for each in data["skipped"] if "not valid JSON" in each["reason"]] == [torn + 1]


def test_an_override_needs_no_answer_but_a_possible_grade(repo, samples):
    event = {"timestamp": "2025-12-25T18:00:00Z", "type": "grade_created", "source": "manual_override"}
    more = [json.dumps(event | {"moment_id": "LM_330A", "grade": grade}) for grade in (7, 1)]
    data = repo.data("import", "-", stdin=(samples / LEDGER).read_text("utf-8") + "\n".join(more))
    assert data["skipped"][-1]["reason"] == "Its grade is not from 0 to 3."
    assert sorted(row["grade"] for row in repo.rows("SELECT grade FROM card")) == [1, 2, 2, 3]
