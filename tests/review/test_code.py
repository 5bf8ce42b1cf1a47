"""A card follows its code, and is retired with its logic."""

import pytest

from support import sample
from support.conversation import Conversation

ASKED = sample.SOURCE.replace(sample.OLD, sample.NEW)


@pytest.mark.parametrize(
    ("path", "symbol", "source"),
    [
        (sample.PATH, sample.SYMBOL, "# Retries.\n\n" + ASKED.replace("    ", "\t").replace("\n", "\r\n")),
        ("net/backoff.py", sample.SYMBOL, ASKED),
        (sample.PATH, "may_retry", ASKED.replace(sample.SYMBOL, "may_retry")),
    ],
    ids=["reformatted", "moved", "renamed"],
)
def test_the_card_is_kept(study, repo, path, symbol, source):
    id = study.card()
    study.wait(30)
    (repo.root / sample.PATH).unlink()
    assert study.due() == []
    repo.write(path, source)
    for question in (*study.review(), study.show(id)):
        assert (question["id"], question["path"], question["symbol"]) == (id, path, symbol)
    assert repo.data("status")["questions"]["due"] == 1


def test_a_change_of_logic_retires_the_key_until_it_is_undone(study, repo, model):
    id = study.card()
    study.wait(30)
    repo.write(sample.PATH, ASKED.replace("500", "400"))
    assert study.due() == []
    assert (study.show(id)["due"], study.show(id)["retired"]) == (None, True)
    assert repo.json("answer", id, "False")["error"]["code"] == "retired"
    assert repo.json("remember", "--question", id)["error"]["code"] == "retired"
    assert len(model.calls("grading")) == 1
    repo.write(sample.PATH, ASKED)
    assert study.due() == [id]


def test_a_private_file_hides_its_card_only_while_it_is_private(study, repo):
    id = study.card()
    study.wait(30)
    repo.configure({"privacy.ignore": [sample.PATH]})
    assert study.due() == []
    repo.configure({"privacy.ignore": []})
    assert study.due() == [id]


def test_a_card_that_was_left_open_is_retired_too(study, repo, model):
    id = study.card()
    study.wait(30)
    assert study.due() == [id]
    repo.write(sample.PATH, ASKED.replace("500", "400"))
    assert repo.json("answer", id, "False")["error"]["code"] == "retired"
    assert len(model.calls("grading")) == 1


@pytest.mark.parametrize(
    ("backend", "typed", "changed"),
    [
        ("claude", sample.ANSWER, True),
        ("builtin", f"/uptake:answer {sample.ANSWER}", True),
        ("builtin", f"/uptake:answer {sample.ANSWER}", False),
    ],
    ids=["typed", "slash", "same logic"],
)
def test_a_card_that_is_open_in_a_conversation_is_checked_again(study, repo, model, backend, typed, changed):
    id = study.card()
    key = study.show(id)["key"]
    study.wait(30)
    repo.configure({"model.backend": backend})
    chat = Conversation(repo)
    chat.start()
    repo.settle()
    assert study.due("--session", chat.session) == [id]
    repo.write(sample.PATH, ASKED.replace("500", "400") if changed else f"# Retries.\n\n{ASKED}")
    assert key not in chat.prompt(typed).person
    repo.settle()
    told = chat.prompt().person
    assert ("is withdrawn" in told, key in told) == (changed, not changed)
    assert len(model.calls("grading")) == 1


def test_a_new_question_is_graded_on_the_code_that_was_shown(study, repo):
    repo.write(sample.PATH, ASKED)
    [question] = repo.data("quiz")["questions"]
    repo.write(sample.PATH, ASKED.replace("500", "400"))
    done = repo.json("answer", question["id"], sample.ANSWER)
    assert done["data"]["grade"] is not None and "not today's" in done["warnings"][0]
    study.wait(30)
    assert study.due() == []
