"""What the report says and withholds, with no browser."""

import json
import re
from pathlib import Path

import pytest

from support import sample
from support.lessons import LOCKFILE, LOCKFILE_PROMPT, MIGRATIONS
from uptake.core.times import DAY
from uptake.lessons.cards import add_card
from uptake.report import trends
from uptake.report.gather import gather
from uptake.report.page import percent, render
from uptake.report.size_budget import embedded
from uptake.store import calls, cards, lessons, proposals, questions
from uptake.store.proposals import Proposal


def payload(html):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])


def test_by_default_it_leaves_the_work_tree_and_the_record_alone_and_calls_no_model(chat, repo, model):
    chat.turn()
    repo.commit()
    repo.remember(MIGRATIONS)
    repo.settle()
    tables = ("question", "showing", "attempt", "lesson", "revision", "pair_decision", "model_call", "job")
    before = [repo.rows(f"SELECT * FROM {table}") for table in tables]
    assert repo.uptake("report").stdout == f"{repo.private / 'report.html'}\n"
    assert repo.git("status", "--porcelain") == ""
    assert [repo.rows(f"SELECT * FROM {table}") for table in tables] == before
    assert repo.data("report")["symbols"] == repo.data("coverage")["symbols"] != []


def test_output_is_relative_to_the_current_folder_and_can_be_opened(record, home):
    repo = record.repo
    repo.write("sub/notes.txt", "")
    browser = home / "bin" / "browser"
    browser.write_text('#!/bin/sh\necho "$1" > "$HOME/opened"\n')
    browser.chmod(0o755)
    data = repo.data(
        "report", "--output", "new/my page.html", "--open", cwd="sub", env={"BROWSER": "browser"}
    )
    file = repo.root / "sub/new/my page.html"
    assert (data["path"], data["bytes"]) == (str(file), file.stat().st_size)
    assert (home / "opened").read_text().strip() == file.as_uri()
    assert "default-src 'none'" in file.read_text("utf-8")
    assert str(repo.root.parent) not in file.read_text("utf-8")


@pytest.mark.parametrize("output", [".", "-", "folder/"])
def test_an_output_that_is_no_file_is_refused(repo, output):
    assert repo.json("report", "--output", output)["error"]["code"] == "bad_path"


def test_an_output_obeys_the_safety_settings(record):
    repo = record.repo
    repo.configure({"safety.require_plan": True, "safety.allowed_paths": ["out"]})
    for args in (["out/a.html"], ["a.html", "--plan-approved"]):
        assert repo.json("report", "--output", *args)["error"]["code"] == "gate_failed"
    assert repo.git("status", "--porcelain") == ""
    repo.data("report", "--output", "out/a.html", "--plan-approved")
    assert repo.read("out/a.html").startswith("<!doctype html>")


def test_a_class_and_a_module_show_their_own_lines(record):
    record.commit({"a.py": "class A:\n    def f(self):\n        return 1\n\n    x = 2\n\n\nprint(A)\n"})
    code = {each["name"]: each["code"] for each in payload(record.html())["symbols"]}
    assert code["A"] == [[1, "class A:"], [5, "    x = 2"]]
    assert code["A.f"] == [[2, "def f(self):\n    return 1"]]
    assert code["<module>"] == [[8, "print(A)"]]


def test_a_card_whose_code_has_changed_is_not_counted_as_due(record):
    record.answer(record.ask(), 3, days_ago=50)
    assert gather(record.project, record.now).due_now == 1
    record.commit({sample.PATH: sample.SOURCE.replace(sample.OLD, sample.NEW)})
    assert gather(record.project, record.now).due_now == len(record.repo.data("review")["questions"]) == 0


def test_coming_reviews_leave_out_the_cards_of_stale_lessons(record):
    record.functions("one", "two", "three")
    for name in ("one", "two", "three"):
        lesson = f"Callers of {name} check for None, because an empty order has no price."
        handle = record.repo.remember(lesson, "--file", f"{name}.py::{name}")
        add_card(record.project, lessons.find(record.store, handle), f"Why check {name}?", record.now)
    record.repo.rows("UPDATE card SET due_at = ?", record.now - DAY)
    record.repo.rows(
        "UPDATE card SET due_at = ? WHERE rowid = (SELECT max(rowid) FROM card)", record.now + DAY
    )
    record.commit(
        {f"{name}.py": record.function(name).replace("if x", "if not x") for name in ("one", "three")}
    )
    report = gather(record.project, record.now)
    assert report.due_now == sum(column.counts[0] for column in report.coming) == 1
    assert len(record.repo.data("review", "--ahead", "9d")["questions"]) == 1


def test_with_no_record_the_page_goes_to_the_cache_and_nothing_is_created(repo, home):
    repo.commit_sample()
    assert Path(repo.data("report")["path"]).is_relative_to(home / ".cache")
    assert not repo.private.exists()


def test_no_key_is_written_before_its_answer_or_its_probe(record):
    record.ask(text="Open?", key="SECRET-open")
    skipped = record.ask(text="Skipped?", key="SECRET-skipped")
    questions.add_attempt(record.store, skipped.id, None, "skipped", record.now)
    held = record.ask(text="SECRET-wording", key="SECRET-held", shown=False)
    cards.enrol(record.store, held.id, cards.HELD_BACK, record.now + DAY, record.now)
    asked = record.ask(text="Asked?", key="SECRET-asked")
    cards.enrol(record.store, asked.id, cards.ASKED, record.now - DAY, record.now - 9 * DAY)
    record.answer(asked, 3, days_ago=8, text="SECRET-answer", feedback="SECRET-feedback")
    for question in (skipped, held, asked):
        record.suspect(question, f"It is SECRET-concern{question is asked:d}.")
    html = record.html()
    assert "SECRET" not in html and len(payload(html)["concerns"]) == 3
    assert {q["text"] for q in payload(html)["questions"]} == {"Open?", "Skipped?", "Asked?"}
    record.answer(asked, 3)
    assert set(re.findall(r"SECRET-(\w+)", record.html())) == {"asked", "answer", "feedback", "concern1"}


def test_secrets_ignored_code_and_personal_lessons_stay_off_the_page(record):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    record.commit(
        {"a.py": f"def login():\n    return '{token}'\n", "inner/b.py": "def unlisted():\n    pass\n"}
    )
    record.answer(question := record.ask("inner/b.py", "What is unlisted?"), 3)
    record.suspect(question, "It may be unlisted.")
    record.repo.configure({"privacy.ignore": ["inner/"]})
    record.repo.remember(MIGRATIONS, "--scope", "personal")
    html = record.html()
    assert [text for text in ("def login", token, "unlisted", MIGRATIONS) if text in html] == ["def login"]


def test_a_question_follows_its_symbol_to_another_file(record):
    record.answer(record.ask(), 3)
    record.repo.git("mv", sample.PATH, "moved.py")
    [question] = payload(record.html())["questions"]
    assert (question["symbol"], question["key"]) == (f"moved.py::{sample.SYMBOL}", sample.KEY)


def test_the_charts_count_each_answer_once_at_its_final_grade(record):
    question = record.ask()
    for grade, days_ago, confidence in ((3, 40, 1), (0, 38, 3), (2, 8, 3), (0, 0, None)):
        record.answer(question, grade, days_ago, confidence)
    questions.override(record.store, question, 3, "", record.now)
    report = gather(record.project, record.now)
    assert [(s.passed, s.total) for s in report.retention] == [(0, 0), (0, 1), (0, 0), (1, 1), (1, 1)]
    assert [(s.passed, s.total) for s in report.calibration] == [(1, 1), (0, 0), (1, 2)]
    assert report.grades.days == 7
    assert [c.counts for c in report.grades.columns if any(c.counts)] == [
        [1, 0, 0, 1],
        [0, 0, 1, 0],
        [0, 0, 0, 1],
    ]
    assert report.later + sum(column.counts[0] for column in report.coming) == 1


def test_times_from_a_wrong_clock_still_find_a_column():
    now = 1_800_000_000
    columns = trends.timeline([(now + 9 * DAY, 0), (-5, 0)], 1, now).columns
    assert (len(columns), columns[0].counts, columns[-1].counts) == (12, [1], [1])
    coming, later = trends.coming([0, now + DAY, now + 99 * DAY], now)
    assert (coming[0].counts, coming[1].counts, later) == ([1], [1], 1)


def test_a_share_is_never_rounded_to_all_or_nothing():
    assert [percent(n, 1000) for n in (0, 1, 500, 999, 1000)] == ["0%", "<1%", "50%", "99%", "100%"]


def test_deliveries_and_returning_mistakes_are_counted(chat, repo, record):
    handle = repo.remember(LOCKFILE)
    assert chat.prompt(LOCKFILE_PROMPT).lessons == [handle]
    repo.remember(MIGRATIONS)
    repo.settle()
    first, repeat = (row["id"] for row in repo.rows("SELECT id FROM lesson ORDER BY n"))
    proposals.put(
        record.store,
        Proposal(lesson=repeat, at=0, kind="fact", gates={}, signals=[], parts={}, repeats=first),
    )
    lesson = payload(record.html())["lessons"][0]
    assert (lesson["id"], lesson["delivered"], lesson["cameBack"]) == (handle, 1, 1)


def test_an_unknown_cost_is_not_zero(record):
    calls.charge(record.store, "grading", "codex", None, record.now)
    html = record.html()
    assert "<dd>Unknown" in html and "$0" not in html
    calls.complete(
        record.store, calls.charge(record.store, "grading", "claude", None, record.now), {"cost_usd": 0.5}
    )
    assert "$0.50 or more<small>unknown for 1 call" in record.html()


def test_what_does_not_fit_is_named_and_what_was_answered_stays(record):
    body = "".join(f"    x += {n}\n" for n in range(50))
    record.commit({f"part{n}.py": f"def part{n}(x):\n{body}" for n in range(80)})
    record.repo.load(f"Lesson {n} is about <b> and é. " * 5 for n in range(80))
    record.answer(record.ask(), 3)
    report = gather(record.project, record.now, size=20_000)
    data = payload(html := render(report))
    assert len(embedded(data)) <= 20_000
    assert report.totals["total"] == 81 and report.kept.total == 80
    assert f"{81 - len(data['symbols'])} symbols of least risk, from the map" in html
    assert f"the code of {sum('code' not in each for each in data['symbols'])} symbols" in html
    assert f"{80 - len(data['lessons'])} lessons, the least used" in html
    assert data["questions"][0]["symbol"] in [f"{each['path']}::{each['name']}" for each in data["symbols"]]
    assert data["symbols"][0]["code"] == [[1, sample.SOURCE.rstrip()]]
