"""A key is retired with the helpers, constants and tests that it rests on, and returns with them."""

import pytest

from support.conversation import Conversation
from uptake.project import Project
from uptake.questions.key_basis import Bases
from uptake.store import proofs, questions

FEES = """from shop.rates import rate


def fee(weight):
    if weight > 10:
        return rate(weight) * 2
    return rate(weight)
"""
RATES = """from shop.base import floor


def rate(weight):
    return max(floor(), weight)


def unrelated():
    return 1
"""
BASE = "LEAST = 3\n\n\ndef floor():\n    return LEAST\n"
TEST = "from shop.fees import fee\n\n\ndef test_light():\n    assert fee(1) == 3\n"
OTHER_TEST = "def test_other():\n    assert 1 + 1 == 2\n"
FILES = {"shop/fees.py": FEES, "shop/rates.py": RATES, "shop/base.py": BASE}


@pytest.fixture
def shop(repo):
    repo.commit({**FILES, "tests/test_fees.py": TEST, "tests/test_other.py": OTHER_TEST})
    repo.init("--backend=builtin")
    repo.write("shop/fees.py", FEES.replace(">", ">="))
    return repo


def ask(repo):
    [question] = repo.data("quiz")["questions"]
    return question["id"]


def card(repo):
    id = ask(repo)
    key = repo.data("answer", id, "It doubles at ten.")["key"]
    repo.data("override", id, "--grade", 3)
    return id, key


def standing(repo, id):
    """Whether `show` has the key, `review` the card, and what coverage says."""
    [state] = [
        each["state"] for each in repo.data("coverage", "--symbols")["symbols"] if each["symbol"] == "fee"
    ]
    due = [question["id"] for question in repo.data("review", "--ahead", "300d")["questions"]]
    return bool(repo.data("show", id)["question"]["key"]), id in due, state


HOLDS, RETIRED = (True, True, "understood"), (False, False, "changed")


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("shop/rates.py", "max", "min"), ("shop/base.py", "3", "4"), ("shop/rates.py", "shop.base", "other")],
    ids=["helper", "a helper's helper's constant", "import"],
)
def test_a_change_under_a_key_retires_it_until_it_is_undone(shop, path, old, new):
    id, key = card(shop)
    shop.write(path, FILES[path].replace(old, new))
    assert standing(shop, id) == RETIRED
    assert shop.json("answer", id, "Twice.")["error"]["code"] == "retired"
    assert shop.json("remember", "--question", id)["error"]["code"] == "retired"
    assert key not in str(shop.json("show", id))
    shop.write(path, FILES[path])
    assert standing(shop, id) == HOLDS


def test_layout_comments_moves_and_other_code_change_nothing(shop):
    id, _ = card(shop)
    (shop.root / "shop/base.py").unlink()
    shop.write("shop/least.py", BASE.replace("= 3", "= (3)  # cents").replace("(3)", " 3"))
    moved = RATES.replace("shop.base", "shop.least").replace("return 1", "return 2")
    shop.write("shop/rates.py", moved.replace("    ", "\t").replace("max(", "max( "))
    assert standing(shop, id) == HOLDS


def test_an_open_question_is_retired_by_a_helper(shop):
    id = ask(shop)
    shop.write("shop/base.py", BASE.replace("3", "4"))
    assert shop.json("answer", id, "Twice.")["error"]["code"] == "retired"


@pytest.mark.parametrize("committed", [True, False])
def test_a_card_of_the_first_release_gets_its_basis_from_history(shop, committed):
    id, _ = card(shop)
    if committed:
        shop.commit({"shop/fees.py": shop.read("shop/fees.py")})
    shop.rows("DELETE FROM key_basis")
    shop.rows("DELETE FROM basis_check")
    shop.write("shop/rates.py", RATES.replace("max", "min"))
    assert standing(shop, id) == RETIRED
    shop.write("shop/rates.py", RATES)
    assert standing(shop, id) == HOLDS


def proved(repo, failed):
    id, _ = card(repo)
    repo.rows("UPDATE question SET source = 'tests'")
    repo.rows("DELETE FROM basis_check")
    with Project.at(repo.root) as project:
        question = questions.require(project.store, id)
        outcome = "caught" if failed else "unnoticed"
        proofs.add(
            project.store, question.id, proofs.Proof(fault="f", outcome=outcome, failed=failed, passed=[])
        )
        assert Bases(project).holds(question)
    return id


def test_a_new_test_retires_the_key_that_no_test_noticed(shop):
    id = proved(shop, [])
    shop.write("README.md", "Unrelated.\n")
    (shop.root / "tests/test_other.py").unlink()
    shop.write("tests/test_fees.py", f"# Fees.\n{TEST}\n\n{OTHER_TEST}")
    assert standing(shop, id) == HOLDS
    added = shop.write("tests/deep/test_ten.py", "def test_ten():\n    assert checkout(10) == 20\n")
    assert standing(shop, id) == RETIRED
    added.unlink()
    assert standing(shop, id) == HOLDS


def test_the_key_that_a_test_failed_rests_on_that_test(shop):
    id = proved(shop, ["tests/test_fees.py::test_light[a.b]"])
    shop.write("tests/test_other.py", OTHER_TEST.replace("1 + 1", "2"))
    assert standing(shop, id) == HOLDS
    shop.write("tests/test_fees.py", TEST.replace("== 3", "> 0"))
    assert standing(shop, id) == RETIRED


def test_a_sparse_checkout_retires_nothing(shop):
    id, _ = card(shop)
    shop.commit({"shop/fees.py": shop.read("shop/fees.py")})
    shop.git("sparse-checkout", "set", "tests")
    assert not (shop.root / "shop").exists() and not shop.data("show", id)["question"]["retired"]


@pytest.mark.parametrize("changed", [True, False])
def test_a_waiting_question_is_checked_when_a_helpers_file_changes(shop, changed):
    shop.git("checkout", "shop/fees.py")
    chat = Conversation(shop)
    chat.start()
    chat.prompt()
    chat.edit("shop/fees.py", "> 10", ">= 10")
    shop.settle()
    assert len(shop.rows("SELECT 1 FROM offer")) == 1
    shop.write("shop/base.py", BASE.replace("3", "4") if changed else f"# Cents.\n{BASE}")
    assert "uptake q-" not in chat.stop().person
    shop.settle()
    chat.prompt()
    shop.settle()
    assert ("shop/fees.py" in chat.stop().person) == (not changed)


def test_the_report_leaves_a_retired_key_out(shop, tmp_path):
    card(shop)
    pages = []
    for source in (BASE, BASE.replace("3", "4")):
        shop.write("shop/base.py", source)
        shop.data("report", "--output", tmp_path / "report.html", "--force")
        pages.append((tmp_path / "report.html").read_text())
    assert ['"key":""' in page.replace('": "', '":"') for page in pages] == [False, True]
