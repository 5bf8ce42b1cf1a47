"""From a changed line to a graded answer, with real test runners."""

import shlex
import sys
import sysconfig
import venv

import pytest

from support.conversation import Conversation

FEES = "src/shop/fees.py"
BOUNDARY = "If `if amount >= 100:` became `if amount > 100:`, would a test fail, and which?"


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("", "tests/test_fees.py::test_free_from_the_limit"),
        ("-vv --color=yes", "tests/test_fees.py::test_free_from_the_limit"),
        ("--junitxml=out/report.xml >/dev/null", "tests.test_fees::test_free_from_the_limit"),
        ("| tail -n 9", "tests/test_fees.py::test_free_from_the_limit"),
    ],
)
def test_pytest_proves_the_key(shop, repo, options, name):
    shop.use(f"{shop.command} {options}")
    question = shop.ask()
    assert (question["question"], question["path"], question["line"]) == (BOUNDARY, FEES, 2)
    assert "test_free" not in str(question) + repo.uptake("show", question["id"], "--json").stdout
    result = repo.data("answer", question["id"], "Yes, test_free_from_the_limit")
    assert (result["grade"], result["grader"]) == (3, "tests")
    assert result["key"].startswith(f"Yes: 1 test failed: {name}.")


@pytest.mark.parametrize("reporter", ["tap", "spec", "junit"])
def test_node_proves_the_key(node_shop, repo, reporter):
    node_shop.use(f"node --test --test-reporter={reporter}")
    result = node_shop.answer("Yes, does not charge at the limit")
    assert result["grade"] == 3
    assert repo.rows("SELECT failed, passed FROM proof") == [
        {"failed": "does not charge at the limit", "passed": "charges a small order"}
    ]


def test_a_fault_that_no_test_notices_is_called_a_gap(shop, repo):
    repo.write("tests/test_fees.py", repo.read("tests/test_fees.py").replace("fee(100)", "fee(500)"))
    said = " ".join(repo.uptake("answer", shop.ask()["id"], "No, nothing tries exactly 100.").stdout.split())
    assert "3/3" in said
    assert "You have found a gap in the agent's tests" in said


def test_no_model_is_called_even_when_there_is_one(quick_shop, repo, model):
    repo.configure({"model.backend": "claude"})
    assert quick_shop.answer("No")["grade"] == 0
    repo.settle()
    assert model.calls() == []


def test_an_unclear_answer_is_left_for_the_person(quick_shop, repo):
    result = quick_shop.answer("Maybe, I am not sure")
    assert result["grade"] is None
    assert result["key"].startswith("Yes: the test command failed.")
    assert repo.data("override", result["id"], "--grade", "1")["grade"] == 1


def test_each_run_asks_about_a_new_fault_until_none_is_left(quick_shop, repo):
    assert quick_shop.ask()["question"] == BOUNDARY
    assert "became `if False:`" in quick_shop.ask()["question"]
    assert "No changed line" in repo.uptake("quiz", "--run-tests").stdout


def test_a_revision_is_tested_as_it_was(quick_shop, repo):
    commit = repo.commit()
    repo.commit({FEES: "def fee(amount):\n    return 7\n"})
    repo.write("src/shop/__init__.py", "raise SystemExit('half-written')\n")
    result = quick_shop.answer("No", commit)
    assert (result["question"], result["revision"], result["grade"]) == (BOUNDARY, commit, 0)


def test_a_fault_that_only_a_linter_objects_to_is_passed_over(shop):
    shop.use(f"! grep -q 'amount > 100' {FEES} && {shop.command}")
    assert "became `if False:`" in shop.ask()["question"]


def test_a_fault_that_loops_for_ever_is_an_outcome(quick_shop, repo):
    script = "from shop.fees import fee\nimport time\nwhile fee(100): time.sleep(1)"
    quick_shop.use(f"{shlex.quote(sys.executable)} -S -c {shlex.quote(script)}", timeout_seconds=3)
    result = quick_shop.answer("Yes, they hang")
    assert result["grade"] == 3
    assert "the tests hung" in result["key"]


@pytest.fixture
def editable(shop, repo):
    """An environment in the work tree, with the project installed in it as `pip install -e` does."""
    venv.create(repo.root / ".venv", symlinks=True)
    [packages] = repo.root.glob(".venv/lib/*/site-packages")
    (packages / "shop.pth").write_text(f"{repo.root / 'src'}\n{sysconfig.get_path('purelib')}\n")
    repo.write(".venv/.gitignore", "*\n")
    return shop


def test_an_editable_install_does_not_hide_the_fault(editable):
    editable.use("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 .venv/bin/python -m pytest")
    assert editable.answer("test_free_from_the_limit")["grade"] == 3


def test_tests_that_run_the_original_prove_nothing(editable):
    editable.use("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 .venv/bin/python -I -B -m pytest")
    error = editable.refusal()
    assert error["code"] == "copy_not_run"
    assert FEES in error["message"]


def test_a_workspace_package_leads_to_the_copy(node_shop, repo):
    repo.write(".gitignore", "node_modules\n")
    repo.write("node_modules/limit/index.js", "module.exports = 100\n")
    (repo.root / "node_modules/shop").symlink_to("..")
    tests = repo.read("test/fees.test.js").replace("../fees.js", "shop/fees.js")
    repo.write("test/fees.test.js", tests.replace("fee(100)", "fee(require('limit'))"))
    assert node_shop.answer("does not charge at the limit")["grade"] == 3


def test_a_language_with_no_grammar_and_a_runner_of_its_own(quick_shop, repo):
    repo.commit()
    repo.write("fee.sh", 'fee() {\n  if [ "$1" -ge 100 ]; then echo 0; else echo 5; fi\n}\n')
    quick_shop.use('. ./fee.sh && [ "$(fee 100)" = 0 ]')
    result = quick_shop.answer("Yes")
    assert "-gt 100" in result["question"]
    assert result["grade"] == 2


def test_a_file_saved_on_windows_gives_the_same_question(quick_shop, repo):
    repo.write(FEES, "\ufeff" + repo.read(FEES).replace("\n", "\r\n"))
    result = quick_shop.answer("No")
    assert (result["question"], result["grade"]) == (BOUNDARY, 0)


def test_it_is_answered_in_a_conversation(quick_shop, repo):
    handle = quick_shop.ask()["id"]
    chat = Conversation(repo)
    chat.start()
    told = chat.prompt(f"/uptake:answer {handle} No, they all pass")
    assert "0/3" in told.person
    assert "Expected answer: Yes" in told.person
