"""Stores that have the same revisions have the same lesson."""

import random

import pytest

from uptake.store import lessons, lifecycle
from uptake.store.lesson_fields import REVISED
from uptake.store.lessons import PROJECT, Lesson

CHANGES = {
    "content": "abc",
    "title": [None, "t"],
    "status": ["active", "archived"],
    "tags": [[], ["x"], ["y"]],
}


def hand_over(source, target, lesson, chance):
    history = lessons.revisions(source, lesson)
    for revision in chance.sample(history, len(history)):
        if not lessons.has_revision(target, revision.id):
            lessons.receive(target, lesson.but(**revision.fields), revision, 0)


def seen(store, lesson):
    found = lessons.find(store, lesson.id)
    return {name: getattr(found, name) for name in (*REVISED, "contested")}


@pytest.mark.parametrize("seed", range(25))
def test_any_edits_in_any_order_with_any_clocks_converge(tmp_path, seed):
    chance = random.Random(seed)
    stores = [lifecycle.open_store(tmp_path / name) for name in "abc"]
    for store in stores:
        store.execute("PRAGMA synchronous = OFF")
    lesson = Lesson(
        at=100, source="person", content="a", category="gotchas", categorised_by="rules", tags=[], anchors=[]
    )
    lessons.add(stores[0], lesson, PROJECT, "person")
    for store in stores[1:]:
        hand_over(stores[0], store, lesson, chance)
    for _ in range(20):
        source, target = chance.sample(stores, 2)
        name = chance.choice(list(CHANGES))
        lessons.revise(
            source, lesson, "person", "", chance.uniform(0, 200), **{name: chance.choice(CHANGES[name])}
        )
        if chance.random() < 0.4:
            hand_over(source, target, lesson, chance)
    for source in stores:
        for target in stores:
            hand_over(source, target, lesson, chance)
    fresh = lifecycle.open_store(tmp_path / "fresh")
    hand_over(stores[0], fresh, lesson, chance)
    assert [seen(store, lesson) for store in stores] == [seen(fresh, lesson)] * 3
    for store in (*stores, fresh):
        store.close()
