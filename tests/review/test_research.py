"""The experiment, and the CSV tables."""

import csv
import io
import os
import re
import time
from pathlib import Path

import pytest

from support import sample
from support.conversation import Conversation
from uptake.core.times import DAY
from uptake.review.experiment import newcombe


def test_there_is_no_experiment_unless_it_is_asked_for(chat, repo):
    assert chat.turn().handle
    assert repo.data("metrics")["experiment"] is None


def test_a_held_back_question_is_out_of_reach_until_the_delay_is_over(study, repo):
    repo.configure({"experiment.hold_back": 1.0})
    chat = Conversation(repo)
    chat.start()
    assert not chat.turn()
    for command in (
        "status",
        "review --ahead 30d",
        "export --to csv --table questions",
        "quiz",
        "quiz --unchecked",
    ):
        assert sample.QUESTION not in repo.uptake(*command.split(), "--json").stdout, command
    study.wait(7)
    [id] = study.due()
    study.answer(id)
    assert repo.data("metrics")["experiment"]["held_back"]["passed"] == 1
    assert "Too little data" in repo.uptake("metrics").stdout


def test_the_arms_are_compared_by_their_first_grade_after_the_delay(study, repo):
    study.card()
    for arm, passed in (("asked", 9), ("held_back", 3)):
        early = study.copies(1, days_ago=50)
        for id in early + study.copies(passed) + study.copies(10 - passed, grade=1):
            repo.rows("INSERT INTO trial VALUES (?, 0, ?, ?)", id, arm, time.time() - 40 * DAY)
    assert "+60 points (95% interval +17 to +81)" in repo.uptake("metrics").stdout


# Newcombe, Statistics in Medicine 17 (1998), 873-890, table II, method 10.
@pytest.mark.parametrize(
    ("one", "other", "interval"),
    [
        ((56, 70), (48, 80), (0.0524, 0.3339)),
        ((9, 10), (3, 10), (0.1705, 0.8090)),
        ((0, 10), (0, 20), (-0.1611, 0.2775)),
    ],
)
def test_the_interval_matches_the_published_examples(one, other, interval):
    assert newcombe(one, other)[1:] == pytest.approx(interval, abs=1e-4)


def test_the_tables_are_as_documented_and_can_leave_out_all_text(study, repo):
    study.card(1, "--confidence", 2)
    repo.data("export", "--to", "csv", "--output", "all/")
    repo.data("export", "--to", "csv", "--no-text", "--output", "bare")
    manual = (Path(__file__).parents[2] / "docs/review.md").read_text()
    documented = re.findall(r"^\| `(\w+)` \|[^|]+\|(.+)", manual, re.MULTILINE)
    assert len(documented) == len(list((repo.root / "all").iterdir()))
    for table, columns in documented:
        assert set(repo.read(f"all/{table}.csv").splitlines()[0].split(",")) == set(
            re.findall(r"`(\w+)`", columns)
        )
        for text in (sample.PATH, sample.SYMBOL, sample.ANSWER, sample.FEEDBACK, repo.root.name):
            assert text not in repo.read(f"bare/{table}.csv")
    [row] = csv.DictReader(io.StringIO(repo.read("bare/attempts.csv")))
    assert (row["confidence"], row["grade"], row["automatic_grade"]) == ("2", "1", "3")


def test_a_formula_stays_text(study, repo):
    id, answers = study.card(), ['=HYPERLINK("x"),\n"y"', "-1+2", "@SUM(A1)"]
    for answer in answers:
        repo.data("answer", id, "-", stdin=answer)
    rows = list(csv.DictReader(io.StringIO(repo.uptake("export", "--to", "csv").stdout)))
    assert [row["answer"] for row in rows[1:]] == [f"'{answer}" for answer in answers]


def test_attempts_keep_their_order_when_the_clock_goes_back(study, repo):
    id = study.card(0)
    study.wait(2)
    study.answer(id, 1)
    study.wait(-5)
    study.answer(id, 2)
    rows = csv.DictReader(io.StringIO(repo.uptake("export", "--to", "csv", "--output", "-").stdout))
    assert [
        (row["attempt"], row["grade"], row["days_since_answer"] and round(float(row["days_since_answer"])))
        for row in rows
    ] == [("1", "0", ""), ("2", "1", 2), ("3", "2", 0)]


def test_an_export_to_files_passes_the_gates_before_any_is_written(study, repo):
    def refusal(*args):
        return repo.json("export", "--to", "csv", "--output", *args)["error"]["code"]

    os.mkfifo(repo.root / "pipe")
    assert refusal("pipe") == "bad_output"
    (repo.root / "out/calls.csv").mkdir(parents=True)
    assert refusal("out") == "bad_output"
    assert os.listdir(repo.root / "out") == ["calls.csv"]
    repo.configure({"safety.require_plan": True, "safety.allowed_paths": ["study"]})
    assert refusal("study/") == refusal("elsewhere.csv", "--plan-approved") == "gate_failed"
    assert repo.data("export", "--to", "csv")["content"].startswith("question_id,")
    assert len(repo.data("export", "--to", "csv", "--output", "study/", "--plan-approved")["files"]) == 3
