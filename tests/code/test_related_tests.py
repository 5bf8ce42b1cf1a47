import pytest

from uptake.code.references import References
from uptake.code.related_tests import Hint, is_named_after, related_tests, shared_among, subject_of
from uptake.code.symbols import symbols
from uptake.core.paths import role_of


@pytest.mark.parametrize(
    "path",
    [
        "src/auth.ts",
        "src/auth.test.ts",
        "tests/test_auth.py",
        "tests/auth_tests.py",
        "spec/auth_spec.rb",
        "src/test/java/AuthTest.java",
        "auth/main.go",
        "auth/main_test.go",
        "auth/__init__.py",
        "auth/__tests__/index.test.js",
        "tests/auth/tests.py",
    ],
)
def test_a_file_and_its_tests_have_one_subject(path):
    assert subject_of(path) == "auth"


def test_a_test_may_bear_a_plain_name():
    assert is_named_after("tests/test_main.py", "app/main.py")
    assert not is_named_after("billing/main_test.go", "auth/main.go")


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("testing/fixtures.py", "test"),
        ("numpy/testing/utils.py", "code"),
        ("Tests/ShopTests/Cart.swift", "test"),
        ("Shop/CartTests.swift", "test"),
        ("Shop/CartTests.cs", "test"),
        ("shop/CartTest.kt", "test"),
        ("shop/tidy.kts", "code"),
        ("tidy.bash", "code"),
    ],
)
def test_every_command_agrees_on_what_is_a_test(path, role):
    assert role_of(path) == role


def test_of_many_namesakes_the_one_in_the_same_place_is_found():
    tests = [f"tests/{folder}/test_models.py" for folder in ("auth", "billing", "cart", "mail", "search")]
    assert related_tests(["src/cart/models.py"], tests, []) == {tests[2]: "named after src/cart/models.py"}


def test_a_use_counts_unless_it_is_common_or_in_a_helper():
    rare = shared_among(["tests/test_flow.py", "tests/conftest.py"], 1, "tests pay")
    common = shared_among([f"tests/test_{n}.py" for n in range(9)], 1, "tests log")
    found = related_tests(["shop.py"], [], [*rare, *common], [Hint("tests/test_other.py", 1)])
    assert found == {"tests/test_flow.py": "tests pay"}


def test_c_and_its_headers_and_cpp_are_one_family(repo):
    header = "static int area(int side) {\n  return side * side;\n}\n"
    caller = "int twice(void) {\n  return 2 * area(3);\n}\n"
    repo.commit({"shape.h": header, "one.c": caller, "tests/two.cpp": caller, "other.go": caller})
    references = References(str(repo.root), None, [])
    [area] = [symbol for symbol in symbols("shape.h", header) if symbol.name == "area"]
    assert [use.path for use in references.to("shape.h", area)] == ["one.c", "tests/two.cpp"]
    assert references.paths("test", ["shape.h"]) == ["tests/two.cpp"]


def test_select_and_teach_find_the_same_test(repo):
    repo.commit(
        {
            "auth/main.py": "def sign_in(user):\n    return user.is_known\n",
            "tests/auth_tests.py": "def test_a_stranger(client):\n    assert client.get('/').status == 401\n",
            "tests/main_menu_tests.py": "def test_menu(client):\n    assert client.get('/menu').ok\n",
        }
    )
    repo.write("auth/main.py", "def sign_in(user):\n    return user.is_known and not user.is_locked\n")
    chunks = repo.data("select", "--changed-files", "auth/main.py")["chunks"]
    assert [chunk["path"] for chunk in chunks] == ["auth/main.py", "tests/auth_tests.py"]
    assert repo.data("teach")["test_files"] == ["tests/auth_tests.py"]


def test_a_computed_property_is_used_without_brackets(repo):
    cart = "class Cart {\n    val total get() = 1\n}\n"
    repo.commit({"Cart.kt": cart, "Till.kt": "fun due(cart: Cart): Int {\n    return cart.total\n}\n"})
    [total] = [symbol for symbol in symbols("Cart.kt", cart) if symbol.short_name == "total"]
    assert [use.path for use in References(str(repo.root), None, []).to("Cart.kt", total)] == ["Till.kt"]
