"""Small projects with one uncommitted guard, whose tests are run by the real pytest or node."""

import shlex
import shutil
import sys

import pytest

from support.real_client import unavailable

PYTHON = shlex.quote(sys.executable)
FEES = "src/shop/fees.py"
PYTHON_BEFORE = "def fee(amount):\n    return 5\n"
PYTHON_AFTER = "def fee(amount):\n    if amount >= 100:\n        return 0\n    return 5\n"
PYTHON_TESTS = """\
from shop.fees import fee

def test_small_orders_pay():
    assert fee(10) == 5

def test_free_from_the_limit():
    assert fee(100) == 0
"""
NODE_BEFORE = "exports.fee = function (amount) {\n  return 5\n}\n"
NODE_AFTER = "exports.fee = function (amount) {\n  if (amount >= 100) return 0\n  return 5\n}\n"
NODE_TESTS = """\
const { describe, it } = require('node:test')
const assert = require('node:assert')
const { fee } = require('../fees.js')

describe('fees', () => {
  it('charges a small order', () => assert.equal(fee(10), 5))
  it('does not charge at the limit', () => assert.equal(fee(100), 0))
  it.skip('charges abroad', () => {})
})
"""


class Shop:
    def __init__(self, repo, command):
        self.repo, self.command = repo, command
        repo.init("--backend", "builtin")
        self.use(command)

    def use(self, command, **settings):
        self.repo.configure({"tests.command": command} | {f"tests.{k}": v for k, v in settings.items()})

    def ask(self, *args):
        """The one question."""
        [question] = self.repo.data("quiz", "--run-tests", *args)["questions"]
        return question

    def answer(self, text, *args):
        return self.repo.data("answer", self.ask(*args)["id"], text)

    def refusal(self, *args):
        result = self.repo.json("quiz", "--run-tests", *args)
        assert result["status"] == "error", result
        assert self.repo.rows("SELECT * FROM question") == []
        return result["error"]


@pytest.fixture
def shop(repo):
    repo.commit({"src/shop/__init__.py": "", FEES: PYTHON_BEFORE, "tests/test_fees.py": PYTHON_TESTS})
    repo.write(FEES, PYTHON_AFTER)
    return Shop(repo, f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTHON} -m pytest -q")


@pytest.fixture
def quick_shop(shop):
    """Its one test is an assertion, for when the runner does not matter."""
    shop.command = f"{PYTHON} -S -c 'from shop.fees import fee; assert fee(100) == 0'"
    shop.use(shop.command)
    return shop


@pytest.fixture
def node_shop(repo):
    if not shutil.which("node"):
        unavailable("needs node")
    repo.commit({"fees.js": NODE_BEFORE, "test/fees.test.js": NODE_TESTS})
    repo.write("fees.js", NODE_AFTER)
    return Shop(repo, "node --test")


@pytest.fixture(autouse=True)
def needs_a_sandbox():
    if not shutil.which("bwrap" if sys.platform == "linux" else "sandbox-exec"):
        unavailable("needs bubblewrap")


@pytest.fixture(autouse=True)
def no_copy_is_left(home):
    yield
    assert list((home / "tmp").glob("uptake-tests-*")) == []
