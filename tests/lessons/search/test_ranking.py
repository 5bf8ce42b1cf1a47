"""What `recall` finds by words."""

import random

import pytest

from uptake.lessons import edit
from uptake.lessons.search import ranking

LESSONS = {
    "camel": "Call getUserProfile only after the HTTPServer has started.",
    "snake": "functools.lru_cache on a method keeps every instance alive.",
    "flag": "Push with --force-with-lease on shared branches.",
    "french": "Le déploiement échoue si la clé est périmée.",
    "chinese": "修改价格后必须清除缓存。",
    "japanese": "半角カタカナは検索の前に正規化すること。",
    "russian": "Миграции запускаются только вручную.",
    "cpp": "In C++ a moved-from vector may be empty.",
    "operator": "The ?? operator keeps zero, unlike ||.",
    "retry": "Retrying uploads needs an idempotency key.",
    "zone": "Store the timezone beside each booking in PostgreSQL.",
    "pods": "Kubernetes evicts whatever has no requests.",
}
PIECES = [
    *"\"'*^:()[]{}-+.,%_\\\0\n ",
    " AND ",
    " NEAR(",
    "NOT",
    "é",
    "\u0301",
    "缓",
    "ß",
    "İ",
    "²",
    "🙂",
    "\ud800",
    "a1B",
]


@pytest.fixture
def full(shelf):
    shelf.add_all(LESSONS.values())
    return shelf


def test_any_spelling_of_a_word_finds_its_lesson(full):
    queries = {
        "camel": ["getUserProfile", "user profile", "get_user_profile", "GETUSERPROFILE", "http server"],
        "snake": [
            "lru_cache",
            "lruCache",
            "lru",
            "functools",
            'File "x.py", line 3\n  @lru_cache(None)\nMemoryError',
        ],
        "flag": ["--force-with-lease", '"lease', "lease*"],
        "french": ["deploiement", "PÉRIMÉE", "de\u0301ploiement"],
        "chinese": ["缓存", "清除 价格", "价"],
        "japanese": ["正規化", "ｶﾀｶﾅ"],
        "russian": ["МИГРАЦИИ", "миграц"],
        "cpp": ["c++"],
        "operator": ["??", "||"],
        "retry": ["retried upload", "idempot"],
        "zone": ["time zone", "postgres"],
        "pods": ["k8s"],
    }
    found = {query: full.recall(query)[:1] for each in queries.values() for query in each}
    assert found == {query: [LESSONS[name]] for name, each in queries.items() for query in each}
    assert full.recall("giraffe") == []


@pytest.mark.parametrize("fields", [{"title": "Zebra"}, {"context": "On zebras"}, {"tags": ["zebra"]}])
def test_every_field_is_searched(full, fields):
    full.add("Mind the gap.", **fields)
    assert full.recall("zebra") == ["Mind the gap."]


def test_a_filter_reaches_past_better_matches(shelf):
    wanted = shelf.add("One old remark on the websocket, among many other things.", tags=["old"])
    shelf.add_all(f"Websocket reconnect {number}" for number in range(600))
    assert shelf.recall("websocket reconnect", tags=["old"]) == [wanted.content]
    assert len(shelf.recall("websocket", limit=1000)) == 601


def test_related_lessons_are_active_others_with_a_similarity(full):
    lesson = full.add("Retrying webhook uploads needs an idempotency key too.")
    edit.forget(full.project, full.add("Retrying uploads needs a key."), 2)
    (hit,) = ranking.related(full.project, lesson, 5)
    assert hit.lesson.content == LESSONS["retry"]
    assert 0.5 < hit.score < 1


def test_a_purge_leaves_no_word_in_the_file(full, repo):
    lesson = full.add("The xylophonic quokka guards it.")
    lesson = edit.revise(full.project, lesson, "edited", 2, content="The zeppelin quokka guards it.")
    edit.purge(full.project, lesson, 3)
    held = (repo.private / "record.db").read_bytes()
    assert [word for word in (b"ylophon", b"uokka", b"eppelin") if word in held] == []
    assert full.recall("lease") == [LESSONS["flag"]]


@pytest.mark.parametrize("seed", range(3))
def test_any_text_is_a_query_and_finds_itself(full, seed):
    chance = random.Random(seed)
    for _ in range(60):
        text = "".join(chance.choices(PIECES, k=chance.randint(1, 12)))
        lesson = full.add(f"{text} w{chance.getrandbits(40)}")
        assert len(full.recall(text, limit=3)) <= 3
        assert len(full.match(text)) <= 10
        assert lesson.content in full.recall(lesson.content, limit=500)


@pytest.mark.parametrize("seed", range(3))
def test_the_index_follows_any_run_of_changes(shelf, seed):
    chance, words, kept = random.Random(seed), [f"word{letter}x" for letter in "abcdefgh"], {}
    for step in range(50):
        content = " ".join([*chance.sample(words, 3), f"n{step}"])
        action = chance.choice(["add", "add", "edit", "forget", "purge"]) if kept else "add"
        old = None if action == "add" else kept.pop(chance.choice(sorted(kept)))
        if action == "add":
            new = shelf.add(content)
        elif action == "edit":
            new = edit.revise(shelf.project, old, "edited", step, content=content)
        elif action == "forget":
            new = edit.forget(shelf.project, old, step)
        else:
            edit.purge(shelf.project, old, step)
            continue
        kept[new.n] = new
    counts = shelf.project.store.pairs("SELECT * FROM term")
    for word in words:
        having = [lesson for lesson in kept.values() if word in lesson.content]
        assert counts.get(word, 0) == len(having)
        for status in ("active", "archived"):
            expected = {lesson.content for lesson in having if lesson.status == status}
            assert set(shelf.recall(word, status=status, limit=100)) == expected
