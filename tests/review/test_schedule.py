"""When a card comes back."""


def test_a_graded_question_comes_back_at_growing_intervals(study):
    id = study.card()
    first = study.days(id)
    assert 1 <= first <= 7
    assert study.due() == []
    assert study.due("--ahead", "8d") == [id]
    study.wait(first)
    [question] = study.review()
    assert "key" not in question
    study.answer(id)
    assert study.days(id) > 2 * first


def test_an_override_repairs_the_schedule_and_a_skip_is_no_review(study, repo):
    id = study.card()
    passed = study.show(id)["due"]
    repo.data("override", id, "--grade", 0)
    assert study.show(id)["due"] < passed
    repo.data("override", id, "--grade", 3)
    assert study.due("--ahead", "8d") == [id]
    repo.data("skip", id)
    assert study.show(id)["due"] == passed


def test_certainty_lengthens_a_pass_and_brings_a_miss_back_first(study):
    id = study.card(3, "--confidence", 3)
    assert study.days(id) >= 7
    study.copies(1, grade=0)
    study.wait(60)
    study.answer(id, 0, "--confidence", 3)
    assert study.days(id) == 1
    study.wait(1)
    assert study.due()[0] == id


def test_a_backlog_is_capped_and_ordered_by_value(study, repo):
    study.card()
    study.copies(296, days_ago=10)
    oldest, missed = study.copies(2, days_ago=200), study.copies(2, grade=0, days_ago=3)
    due = study.due()
    assert (len(due), set(due[:2]), set(due[2:4])) == (10, set(missed), set(oldest))
    assert "290 more questions" in repo.uptake("review").stdout
    longer = study.due("--count", 120)
    assert (len(set(longer)), longer[:10]) == (120, due)
    repo.data("skip", due[0])
    assert study.due() == longer[1:11]


def test_a_clock_that_was_ahead(study, repo):
    id = study.card()
    usual = study.days(id)
    study.wait(-400)
    assert study.days(id) == usual
    study.wait(usual)
    assert study.due() == [id]
    repo.data("skip", id)
    study.answer(id, 0)
    assert [attempt["grade"] for attempt in study.show(id)["attempts"]] == [3, None, 0]
    assert study.days(id) == 1


def test_neither_a_clock_set_back_for_a_while_nor_a_time_zone_moves_a_card(study):
    id = study.card()
    usual = study.days(id)
    study.wait(-400)
    assert study.due() == []
    study.wait(400)
    assert study.days(id) == usual
    assert len({study.show(id, env={"TZ": zone})["due"] for zone in ("XXX-14", "XXX+12")}) == 1
