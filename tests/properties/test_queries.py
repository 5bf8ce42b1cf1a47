from hypothesis import given

from support.fuzzing import UNSTORABLE, text_of
from support.lessons import LOCKFILE, MIGRATIONS
from uptake.actions.recall import recall
from uptake.lessons.search.matching import match
from uptake.project import Project
from uptake.text.words import units

NOW = 1_800_000_000
FTS = (" AND ", " NOT ", "NEAR(", "*", "^", '"', "content:", "-", "%", "_", "{", ")", "'; --", "C++", "a.B_c")
QUERIES = text_of(*FTS, *UNSTORABLE, "migr", "\u0301", "ǅ", "²", "\U0010ffff", "ก", "x" * 70, size=8)


def test_any_query_is_only_words(repo):
    repo.load([LOCKFILE, MIGRATIONS, "設定ファイルは UTF-8 で保存する。"])
    repo.settle()
    with Project.at(repo.root) as project:

        @given(QUERIES)
        def check(query):
            scores = [found.score for found in recall(project, query, NOW)]
            assert not query.strip() or scores == sorted(scores, reverse=True)
            found = recall(project, f"{query} pnpm lockfile", NOW)
            assert LOCKFILE in [each.lesson.content for each in found]
            assert all(each.reason.encode() for each in match([project.store], f"{query} pnpm lockfile"))

        check()


@given(QUERIES, QUERIES)
def test_a_texts_words_do_not_depend_on_its_neighbours(one, other):
    assert units(f"{one} {other}") == units(one) + units(other)
    assert all(unit and all(unit) for unit in units(one))
