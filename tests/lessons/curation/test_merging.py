"""Seeded properties of merging."""

import random

import pytest

from uptake.lessons import edit
from uptake.lessons.curation import merge
from uptake.lessons.curation.run import curate
from uptake.lessons.drafts import LessonDraft
from uptake.project import Project
from uptake.store import lessons

NOW = 1_800_000_000
WORDS = "cache Cache queue -r -R 30 300 -30 not never before after x>1 x<1 save save! pool".split()


@pytest.fixture
def project(repo):
    with Project.at(repo.root) as project:
        project.store.execute("PRAGMA synchronous = OFF")
        yield project


def state_of(project):
    return {
        lesson.handle: (lesson.status, lesson.merged_into, lesson.content, lesson.tags, lesson.anchors)
        for lesson in lessons.every(project.store, None)
    }


def labelled(chance, text, folders):
    anchors = [{"path": folder} for folder in chance.sample(folders, chance.randint(0, len(folders)))]
    return LessonDraft(text, tags=chance.sample(["a", "b", "c", "d"], chance.randint(0, 3)), anchors=anchors)


@pytest.mark.parametrize("seed", range(8))
def test_exactly_the_restatements_are_merged_and_each_merge_can_be_undone(project, seed):
    chance, meanings = random.Random(seed), {}
    for _ in range(15):
        words = chance.choices(WORDS, k=6)
        for _ in range(6):
            if chance.random() < 0.5:
                words = list(words)
                words[chance.randrange(6)] = chance.choice(WORDS)
            elif chance.random() < 0.3:
                words = chance.sample(words, 6)
            lead, gap = chance.choice(["Use", "use", "Note: Use"]), chance.choice([" ", "  "])
            text = gap.join([lead, *words, "here"]) + chance.choice(["", "."])
            lesson, _ = edit.remember(project, labelled(chance, text, ["src/"]), NOW)
            meanings[lesson.handle] = tuple(words)
    before = state_of(project)

    planned = curate(project, NOW, dry_run=True).merged
    assert state_of(project) == before
    merged = curate(project, NOW, dry_run=False).merged
    assert [pair.second.handle for pair in merged] == [pair.second.handle for pair in planned]
    assert all(meanings[pair.first.handle] == meanings[pair.second.handle] for pair in merged)
    assert sorted(meanings[each.handle] for each in lessons.every(project.store)) == sorted(
        {*meanings.values()}
    )
    assert curate(project, NOW, dry_run=False).merged == []

    for pair in chance.sample(merged, len(merged)):
        merge.restore(project, edit.require(project, pair.second.handle), NOW)
    assert state_of(project) == before
    assert curate(project, NOW, dry_run=False).merged == []


@pytest.mark.parametrize("seed", range(8))
def test_chains_of_merges_lose_nothing_and_come_apart_in_any_order(project, seed):
    chance = random.Random(seed)
    active = [
        edit.remember(project, labelled(chance, f"Lesson {number}", ["a/", "b/", "c/"]), NOW)[0]
        for number in range(8)
    ]
    before, merged = state_of(project), []
    labels = {label for lesson in active for label in lesson.tags + lesson.places}
    while len(active) > 1:
        merged.append(active.pop(chance.randrange(len(active))))
        keeper = merge.merge(project, chance.choice(active), merged[-1:], NOW)
    assert {*keeper.tags, *keeper.places} == labels
    for lesson in chance.sample(merged, len(merged)):
        merge.restore(project, lesson, NOW)
    assert state_of(project) == before
