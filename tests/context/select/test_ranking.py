"""What comes first for a task, and what is left out."""

import pytest

RETRY = "def buy_label(send):\n    # retry a carrier timeout\n    return send(attempts=3)\n"
FOCUS = "retry carrier timeout"
SHOP = {
    "shop/labels.py": RETRY,
    "shop/prices.py": "def round_price(amount):\n    return round(amount, 2)\n",
    "shop/stock.py": "def reserve(item):\n    raise ValueError('shelf count went negative', 409)\n",
    "shop/addons.py": "def load(names):\n    return [find(name) for name in names]\n",
    "shop/carts.py": "def load(names):\n    return [fetch(name, fresh=True) for name in names]\n",
    "tests/test_prices.py": "def test_cents():\n    assert round_price(1.234) == 1.23\n",
    "tests/test_labels.py": "def test_buying(post):\n    assert buy_label(post).printed\n",
}


def paths(selection):
    return list(dict.fromkeys(chunk.path for chunk in selection.chunks))


@pytest.mark.parametrize(
    ("focus", "first"),
    [
        ("Retries after carriers time out never stop", "shop/labels.py"),
        ("roundPrice is off by a cent", "shop/prices.py"),
        ("It says: shelf count went negative", "shop/stock.py"),
        ("Why a 409?", "shop/stock.py"),
        ("Crash in shop.stock", "shop/stock.py"),
        ("fix(stock): off by one", "shop/stock.py"),
        ("Load add-ons", "shop/addons.py"),
        ('Oops\n  File "/srv/shop/stock.py", line 2', "shop/stock.py"),
        ('Oops\n  File "C:\\app\\shop\\prices.py", line 2', "shop/prices.py"),
    ],
)
def test_a_task_leads_to_its_file(repo, choose, focus, first):
    repo.commit(SHOP)
    selection = choose(focus)
    assert paths(selection)[0] == first
    assert all(chunk.reasons for chunk in selection.chunks)


@pytest.mark.parametrize(
    "focus", ["zebra", "the and of", "?!", '" OR * NEAR(', "Kubernetes pods scale the wrong amount at night"]
)
def test_a_task_that_matches_nothing_or_one_stray_word_gives_nothing(repo, choose, focus):
    repo.commit(SHOP)
    assert choose(focus).chunks == []


def test_code_comes_before_its_test_its_docs_its_declarations_and_examples(repo, choose):
    repo.commit({
        "src/send.js": "function retry(carrier, timeout) {\n  return carrier.again(timeout)\n}\n",
        "src/send.d.ts": "export declare function retry(carrier: Carrier, timeout: number): void\n",
        "examples/send.js": "function retry(carrier, timeout) {\n  console.log(carrier, timeout)\n}\n",
        "test/send.test.js": "test('retry carrier timeout', () => {\n  assert(retry(carrier, timeout))\n})\n",
        "docs/send.md": "# Retry\n\nWe retry a carrier timeout.\n",
    })  # fmt: skip
    found = paths(choose(FOCUS))
    assert (found[0], len(found)) == ("src/send.js", 5)


def test_a_test_that_shares_one_stray_word_is_left_out(repo, choose):
    repo.commit(SHOP | {"docs/hosting.md": "# Kubernetes\n\nPods scale by load. Kubernetes restarts pods.\n"})
    repo.write("tests/test_carts.py", "def test_it():\n    assert load(some, other, words, here)\n")
    assert paths(choose("Kubernetes pods scale with load")) == ["docs/hosting.md"]


def test_a_changed_file_shows_what_changed_and_then_its_test(repo, choose):
    repo.commit(SHOP | {"shop/prices.py": SHOP["shop/prices.py"] + "\n\ndef tax(amount):\n    return 0\n"})
    repo.write("shop/prices.py", repo.read("shop/prices.py").replace("return 0", "return amount / 5"))
    selection = choose(FOCUS, ["shop/prices.py"])
    assert paths(selection)[:3] == ["shop/prices.py", "tests/test_prices.py", "shop/labels.py"]
    assert selection.chunks[0].symbol == "tax"


def test_uncommitted_work_wins_a_tie(repo, choose):
    repo.commit({"a.py": RETRY, "b.py": RETRY})
    repo.write("b.py", RETRY.replace("3", "4"))
    assert paths(choose(FOCUS)) == ["b.py"]


def test_the_budget_holds_and_functions_stay_whole(repo, choose):
    files = {
        f"{name}.py": f"def {name}(carrier):\n"
        + "".join(f"    retry({name}{n}, timeout)\n" for n in range(size))
        for name, size in (("air", 5), ("sea", 20), ("rail", 60), ("road", 90))
    }
    repo.commit(files)
    for budget in (1, 100, 400, 1000, 8000):
        selection = choose(FOCUS, budget=budget)
        assert selection.tokens <= budget
        assert all(f"{chunk.content}\n" == files[chunk.path] for chunk in selection.chunks)
        assert len(selection.chunks) + selection.suppressed.get("over_budget", 0) == len(files)


def test_copies_are_shown_once_and_take_no_place_from_other_files(repo, choose):
    other = "def wait(carrier):\n    # after a timeout, retry\n    carrier.poll(limit)\n"
    repo.commit({f"copy{n}/labels.py": RETRY for n in range(8)} | {"wait.py": other})
    selection = choose(FOCUS)
    assert sorted(paths(selection)) == ["copy0/labels.py", "wait.py"]
    assert selection.suppressed == {"near_duplicate": 7}


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("CHANGELOG.md", "# 1.2\n\nWe retry a carrier timeout.\n", "stale"),
        ("docs/archive/plan.md", "# Plan\n\nWe retry a carrier timeout.\n", "stale"),
        ("docs/plan.md", "# Plan\n\nStatus: superseded\n\nWe retry a carrier timeout.\n", "stale"),
        ("shop/labels_old.py", "def buy_label(carrier, timeout):\n    retry(carrier, timeout)\n", "stale"),
        ("LICENSE", "No one may retry a carrier timeout.\n", "boilerplate"),
        ("shop/labels.py", f"from carrier import retry, timeout\n\n{RETRY}", "boilerplate"),
    ],
)
def test_noise_is_counted_and_not_shown(repo, choose, path, text, reason):
    repo.commit({"shop/labels.py": RETRY, path: text})
    selection = choose(FOCUS)
    assert (paths(selection), selection.suppressed) == (["shop/labels.py"], {reason: 1})


def test_a_stale_file_hides_no_live_one_however_well_it_matches(repo, choose):
    repo.commit({"legacy/labels.py": RETRY, "shop/labels.py": "def buy_label(carrier):\n    carrier.go()\n"})
    assert paths(choose(FOCUS)) == ["shop/labels.py"]


def test_a_superseded_doc_hides_no_live_one(repo, choose):
    old = "# Retry a carrier timeout\n\nStatus: superseded\n\nWe retry a carrier timeout.\n"
    repo.commit(
        {"docs/retry.md": old, "docs/post.md": "# Post\n\nAfter a timeout, retry with the carrier.\n"}
    )
    assert paths(choose(FOCUS)) == ["docs/post.md"]


def test_old_material_is_shown_if_it_is_asked_for_or_all_there_is(repo, choose):
    repo.commit({"legacy/labels.py": RETRY, "CHANGELOG.md": "# 1.2\n\nA slow carrier is given longer.\n"})
    assert paths(choose(FOCUS)) == ["legacy/labels.py"]
    assert "CHANGELOG.md" in paths(choose("changelog: slow carrier"))
