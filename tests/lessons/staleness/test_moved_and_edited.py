"""A lesson is not lost when its code is renamed or moved, and edited too."""

import pytest

CART = """\
def total(items):
    net = sum(item.price * item.count for item in items)
    shipping = 0 if net > 50 else 5
    return round(net + shipping, 2)
"""
EDITED = CART.replace("50", "75")
RENAMED = CART.replace("total", "grand_total")
BOTH = EDITED.replace("total", "grand_total")
SHORT = "def total(items):\n    return sum(item.price for item in items) * 2\n"
NEIGHBOURS = "".join(f"def a{n}(x):\n    y = x + {n}\n    return y\n" for n in range(40))
CLASS = "class Cart:\n  def add(self, x):\n    self.items.append(x)\n  def size(self):\n    return 1\n"


def cited(repo, text, symbol="total"):
    repo.commit({"cart.py": text})
    return repo.remember("Shipping is free above the threshold.", "--file", f"cart.py::{symbol}")


def withheld(repo, id):
    return repo.data("show", id)["lesson"]["withheld"]


@pytest.mark.parametrize(
    ("before", "commits", "symbol", "place"),
    [
        (CART, [{"cart.py": BOTH}], "total", "cart.py::grand_total"),
        (NEIGHBOURS + CART, [{"cart.py": NEIGHBOURS + BOTH}], "total", "cart.py::grand_total"),
        (SHORT, [{"cart.py": SHORT.replace("total", "due").replace("2", "3")}], "total", "cart.py::due"),
        (CART, [{"cart.py": "", "pay.py": RENAMED}, {"pay.py": BOTH}], "total", "pay.py::grand_total"),
        (CLASS, [{"cart.py": CLASS.replace("Cart", "Bag").replace("1", "2")}], "Cart", "cart.py::Bag"),
        ("LIMIT = 3\n", [{"cart.py": "", "pay.py": "LIMIT = 5\n"}], "LIMIT", "pay.py::LIMIT"),
    ],
    ids=["renamed", "in a long file", "short", "in two commits", "a class", "a moved constant"],
)
def test_it_is_stale_as_changed_until_it_is_confirmed(repo, before, commits, symbol, place):
    id = cited(repo, before, symbol)
    for files in commits:
        repo.commit(files)
    assert withheld(repo, id) == f"cart.py::{symbol} has changed"

    (anchor,) = repo.data("confirm", id)["lesson"]["anchors"]
    assert f"{anchor['path']}::{anchor['symbol']}" == place
    assert not withheld(repo, id)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (CART + BOTH, BOTH),
        (CART, "def label(user):\n    name = user.name.strip()\n    return name.title()\n"),
    ],
    ids=["an older look-alike", "something new"],
)
def test_another_function_is_not_taken_for_it(repo, before, after):
    id = cited(repo, before)
    repo.commit({"cart.py": after})
    assert withheld(repo, id) == "cart.py::total was deleted"
    assert repo.json("confirm", id)["error"]["code"] == "anchor_gone"


@pytest.mark.parametrize("path", ["cart.py", "pay.py"])
def test_it_is_followed_onto_a_name_that_held_something_else(repo, path):
    other = "def grand_total(items):\n    raise NotImplementedError\n"
    repo.commit({"pay.py": other})
    id = cited(repo, CART + other)
    repo.commit({"cart.py": other, path: RENAMED})
    assert not withheld(repo, id)


def test_it_is_followed_past_many_files_that_name_it_and_many_renames(repo):
    id = cited(repo, CART)
    users = {f"a{n}.py": f"print(total({n}))\n" for n in range(210)}
    repo.commit(users | {"cart.py": "", "z.py": CART})
    assert not withheld(repo, id)
    id = repo.remember("Totals are rounded once.", "--file", "z.py")
    for n in range(22):
        repo.git("mv", f"z{n or ''}.py", f"z{n + 1}.py")
        repo.git("commit", "-qm", "Rename")
    assert not withheld(repo, id)
