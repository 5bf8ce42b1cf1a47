"""Decks, opened with Anki's own library."""

import html
import re
import time

import pytest
from anki.collection import Collection, ImportAnkiPackageRequest

from support import sample
from support.lessons import LOCKFILE, MIGRATIONS, explained, questioned

MARKUP = r"<img src=x onerror=alert(1)> & [sound:a.mp3] [$]x[/$] \(y\) {{Answer}} [[type:Answer]]" + "\nend"


@pytest.fixture
def anki(repo, tmp_path):
    """Exports the deck and imports it. Returns the cards, by the handle that each ends with."""
    collection = Collection(str(tmp_path / "collection.anki2"))

    def load():
        deck = tmp_path / "deck.apkg"
        repo.data("export", "--to", "anki", "--output", deck)
        collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(deck)))
        cards = [collection.get_card(id) for id in collection.find_cards("")]
        found = {card.note()["Source"].split()[-1]: card for card in cards}
        assert len(found) == len(cards)
        return found

    yield load
    collection.close()


@pytest.fixture
def question(repo, model):
    repo.commit_sample()
    repo.init()
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    return repo.data("quiz")["questions"][0]["id"]


def visible(page):
    page = re.sub(r"<style>.*?</style>", "", page, flags=re.DOTALL).replace("<br>", "\n")
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def test_a_key_is_exported_only_once_it_has_been_answered(repo, question, anki):
    assert anki() == {}
    repo.data("skip", question)
    assert anki() == {}
    repo.data("answer", question, sample.ANSWER)
    card = anki()[question]
    assert sample.QUESTION in visible(card.question()) and sample.NEW in visible(card.question())
    assert sample.KEY not in card.question() and sample.KEY in card.answer()
    assert card.col.decks.name(card.did) == "uptake::repo"


def test_what_is_no_longer_true_is_left_out(repo, model, question, anki):
    repo.data("answer", question, sample.ANSWER)
    explained(repo, model, "Why?", "Three tries at most.", "--file", f"{sample.PATH}::{sample.SYMBOL}")
    repo.data("forget", explained(repo, model, "Why?", MIGRATIONS))
    repo.remember("Only proposed.", "--propose")
    explained(repo, model, "", "Never edit generated/*.py.")
    kept = explained(repo, model, "Why?", LOCKFILE)
    repo.write(sample.PATH, sample.SOURCE.replace(sample.OLD, "attempt > 9"))
    assert list(anki()) == [kept]


def test_a_second_import_updates_the_note_and_keeps_its_schedule(repo, model, anki, home):
    repo.init()
    handle = explained(repo, model, "Why not npm?", LOCKFILE, "--tags", "two words")
    card = anki()[handle]
    assert LOCKFILE not in visible(card.question()) and "two_words" in card.note().tags
    card.col.sched.set_due_date([card.id], "9")
    questioned(model, handle, "Why a new migration?")
    repo.data("edit", handle, MIGRATIONS)
    repo.settle()
    time.sleep(1)  # Anki compares whole seconds
    [updated] = anki().values()
    assert (updated.id, updated.due) == (card.id, 9)
    assert MIGRATIONS in visible(updated.answer()) and LOCKFILE not in visible(updated.answer())
    assert list((home / "tmp").glob("tmp*")) == []


def test_text_stays_text(repo, model, anki):
    handle = explained(
        repo,
        model,
        "<b>`a<b`</b>?",
        MARKUP + "\x1f",
        "--title",
        "<b>`a<b`</b>",
        "--context",
        "<script>x</script>",
    )
    card = anki()[handle]
    assert MARKUP in visible(card.answer()) and card.answer_av_tags() == []
    assert not re.search(r"<img|<script|<b>|\\\(|\[\[type", card.answer())
