"""A skip has the same rules in a conversation and at the command line."""

from support import sample


def test_a_second_skip_changes_nothing_wherever_it_is_made(chat, repo):
    assert sample.QUESTION in chat.turn().person
    handle = repo.data("status")["questions"]["open"][0]["id"]
    assert f"{handle}: skipped" in chat.prompt("skip").person
    assert f"{handle}: skipped" in chat.prompt("/uptake:skip").person
    assert repo.data("skip", handle)["outcome"] == "skipped"
    assert repo.rows("SELECT outcome FROM attempt") == [{"outcome": "skipped"}]


def test_a_skip_cannot_take_an_answer_back(chat, repo):
    assert sample.QUESTION in chat.turn().person
    handle = repo.data("status")["questions"]["open"][0]["id"]
    repo.data("answer", handle, sample.ANSWER)
    assert "is answered, so there is nothing to skip" in chat.prompt("/uptake:skip").person
    assert repo.json("skip", handle)["error"]["code"] == "closed"
    assert repo.rows("SELECT outcome FROM attempt") == [{"outcome": "answered"}]
