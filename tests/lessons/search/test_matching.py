"""Which lessons a prompt or an error brings up."""

import random

import pytest

from uptake.lessons import edit
from uptake.lessons.search import matching
from uptake.store import lessons

BUSY = "SQLite returns SQLITE_BUSY when a read transaction upgrades. Start writes with BEGIN IMMEDIATE."
PROMPT = "wrap the sqlite writes in a transaction"


def test_one_lesson_is_matched_only_when_it_bears_on_the_text(shelf):
    shelf.add(BUSY)
    assert shelf.match(PROMPT) == [BUSY]
    for text in ("", "?!", "ok, start", "read the file and return", "which sqlite is installed?"):
        assert shelf.match(text) == []


@pytest.mark.parametrize(
    ("lesson", "prompt"),
    [
        ("Run the tests with make test, not pytest directly.", "run the tests"),
        ("Never edit an applied migration.", "fix the migration"),
    ],
)
def test_among_a_few_lessons_the_subject_of_a_short_prompt_is_enough(shelf, lesson, prompt):
    shelf.add(lesson)
    assert shelf.match(prompt) == [lesson]
    shelf.add_all([BUSY, "Invoices are numbered yearly.", "Make sure to add and use a new one first."])
    assert shelf.match(prompt) == [lesson]
    for text in ("rename the migration", "port the tests of the kiosk to Zig", "ok"):
        assert lesson not in shelf.match(text)
    assert shelf.match("add a new one") == []


def test_a_chore_on_the_same_subject_brings_nothing(shelf):
    shelf.add("Terraform recreates the subnet when its zone changes.")
    assert shelf.match("move the terraform subnet to eu-west")
    assert not shelf.match("fix the spelling in the comments of the terraform subnet module")


def test_the_reason_has_only_words_of_the_lesson(shelf):
    shelf.add("Kubernetes evicts pods that have no memory request.")
    (found,) = matching.match(shelf.project.stores, "k8s evicted my pod, hunter2")
    assert found.reason == 'words that match "pods", "evicts", "kubernetes"'


def test_cues_are_matched_until_the_lesson_is_edited(shelf):
    lesson, prompt = shelf.add(BUSY), "the importer and the crawler trample each other"
    assert shelf.match(prompt) == []
    lessons.set_cues(shelf.project.store, lesson, "importer and crawler run together")
    assert shelf.match(prompt) == [BUSY]
    edit.revise(shelf.project, lesson, "edited", 2, content="Use one writer.")
    assert shelf.match(prompt) == []


def test_personal_lessons_match_and_archived_ones_do_not(shelf):
    shelf.add(BUSY, scope="personal")
    for lesson in shelf.add_all(f"Wrap sqlite writes in a transaction, {n}." for n in range(60)):
        edit.forget(shelf.project, lesson, 2)
    assert shelf.match(PROMPT) == [BUSY]


def test_hundreds_of_alike_lessons_still_match_best_first(shelf):
    best = shelf.add("The websocket reconnect backoff needs jitter.")
    shelf.add_all(f"Websocket reconnect backoff, note {number}." for number in range(500))
    assert len(shelf.match("fix the websocket reconnect backoff")) == 10
    assert shelf.match("add jitter to the websocket reconnect backoff")[0] == best.content
    assert shelf.match("open a websocket to the billing dashboard") == []


def test_the_ends_of_a_huge_prompt_are_read(shelf):
    shelf.add(BUSY)
    paste, request = "INFO served in 12 ms\n" * 50_000, "why SQLITE_BUSY in this transaction?\n"
    assert shelf.match(request + paste) == shelf.match(paste + request) == [BUSY]
    assert shelf.match(paste) == []


@pytest.mark.parametrize("seed", range(2))
def test_chance_overlaps_in_a_large_store_bring_nothing(shelf, seed):
    chance, words = random.Random(seed), [f"w{number}x" for number in range(150)]
    shelf.add(BUSY)
    shelf.add_all(" ".join(chance.sample(words, 12)) for _ in range(1500))
    for _ in range(20):
        some = " ".join(chance.sample(words, 2))
        assert shelf.match(f"{some} for the quarterly kiosk brochure") == []
        assert shelf.match(f"{PROMPT} {some}") == [BUSY]


def test_a_very_long_lesson_does_not_match_everything(shelf):
    words = [f"w{number}x" for number in range(2000)]
    shelf.add(" ".join(words))
    assert shelf.match(" ".join(words[::500])) == []


def test_a_rare_name_from_code_is_enough_in_a_short_text(shelf):
    shelf.add_all([BUSY, *(f"Invoices of depot w{number}x are numbered yearly." for number in range(30))])
    assert shelf.match("database is locked (SQLITE_BUSY)") == [BUSY]
    assert shelf.match("database is locked (PG_BUSY)") == []
