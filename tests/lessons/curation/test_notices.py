import pytest

from support.conversation import Conversation

ALIKE = ("Kafka only orders messages within a partition.", "Message order in Kafka holds per partition.")
DOUBTFUL = ("Store uploads in S3.", "Store uploads on disk.")


def told(repo, backend, *texts):
    repo.commit_sample()
    repo.init("--backend", backend)
    repo.configure({"curation.every_sessions": 1})
    for text in texts:
        repo.remember(text)
    chat = Conversation(repo)
    first = chat.start().person
    repo.settle()
    return first + chat.prompt().person


def test_pairs_that_only_look_alike_wait_until_they_are_asked_for(repo):
    assert "found" not in told(repo, "builtin", *ALIKE, *DOUBTFUL)
    totals = repo.data("curate")["totals"]
    assert (totals["suggested"], totals["conflicts"]) == (1, 1)


@pytest.mark.parametrize(
    "opposite", ["Never squash commits before a merge.", "Do not squash commits before a merge"]
)
def test_a_plain_negation_is_told(repo, opposite):
    assert "found 1 conflict" in told(repo, "builtin", "Always squash commits before a merge.", opposite)


def test_what_a_model_confirms_is_told(repo, model):
    model.script("preparing", {"lessons": []})
    verdicts = [{"pair": 1, "verdict": "conflict"}, {"pair": 2, "verdict": "duplicate"}]
    model.script("pairs", {"pairs": verdicts})
    assert "found 1 conflict, found 1 duplicate" in told(repo, "claude", *ALIKE, *DOUBTFUL)


def test_the_model_sees_what_a_long_lesson_concludes(repo, model):
    model.script("preparing", {"lessons": []})
    model.script("pairs", {"pairs": []})
    background = "## Background\n\n" + "The importer reads supplier prices from many files. " * 40
    remedies = ["Parse every price with Decimal.", "Parse every price with Decimal, then round it once."]
    assert "found" not in told(
        repo, "claude", *(f"{background}\n\n## Solution\n\n{each}" for each in remedies)
    )
    assert all(each in model.calls("pairs")[0].stdin for each in remedies)
