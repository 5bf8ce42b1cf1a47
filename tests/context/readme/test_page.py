import json
import re

import pytest
from markdown_it import MarkdownIt

from support.lessons import every_byte

CART = "def total(items):\n    return sum(items)\n"
PAGE = "README.LEARN.md"


@pytest.fixture
def shop(repo):
    repo.commit({"cart.py": CART, "main.py": "import cart\n", "tax.py": "def rate():\n    return 1\n"})
    return repo


@pytest.mark.parametrize("focus", [(), ("--focus", "the total of a cart")])
def test_the_page_is_the_same_each_time_and_is_not_its_own_input(shop, focus):
    printed = shop.uptake("readme", *focus).stdout
    assert "`cart.py`" in printed
    assert shop.git("status", "--short") == ""
    for _ in range(2):
        assert shop.data("readme", *focus, "--output", PAGE)["markdown"] == shop.read(PAGE) == printed
    assert PAGE not in [
        chunk["path"] for chunk in shop.data("select", "--focus", "reading order cart")["chunks"]
    ]


def test_a_dash_as_the_output_is_stdout_and_no_file(shop):
    assert "`cart.py`" in shop.uptake("readme", "--output", "-").stdout
    assert shop.git("status", "--short") == ""


def test_the_page_is_not_indexed_for_a_focus_even_where_generated_files_are(shop):
    shop.configure({"scan.skip_generated": False})
    first = shop.data("readme", "--focus", "cart total", "--output", PAGE)["markdown"]
    assert shop.data("readme", "--focus", "cart total")["markdown"] == first
    held = every_byte(shop.private / "index")
    assert "cart.py" in held and PAGE.lower() not in held


def test_a_subfolder_has_only_the_lessons_that_bear_on_it(shop):
    shop.commit({"api/routes.py": CART})
    shop.init()
    shop.remember("Totals are whole cents.", "--file", "cart.py")
    shop.remember("Routes are matched in order.", "--file", "api/routes.py")
    assert shop.data("readme", "--workspace", "api")["lessons"] == [
        {"content": "Routes are matched in order.", "places": ["routes.py"]}
    ]


def test_only_an_unedited_page_is_replaced(shop):
    shop.data("readme", "--output", PAGE)
    shop.write(PAGE, "\ufeff" + shop.read(PAGE).replace("\n", "\r\n"))
    shop.write("stock.py", "x = 1\n")
    shop.data("readme", "--output", PAGE)
    assert "`stock.py`" in shop.read(PAGE) and "\r\n" in shop.read(PAGE)

    shop.init()
    theirs = {
        PAGE: shop.read(PAGE) + "My note.\n",
        "README.md": "# Mine\n",
        "empty.md": "",
        "stamped.md": shop.read(".uptake/profile.md"),
    }
    for path, text in theirs.items():
        shop.write(path, text)
        assert shop.json("readme", "--output", path)["error"]["code"] == "not_ours"
        assert shop.read(path) == text
    assert shop.json("readme", "--output", ".")["error"]["code"] == "bad_output"


def test_a_write_can_need_approval(shop):
    shop.configure({"safety.require_plan": True})
    assert shop.json("readme", "--output", PAGE)["error"]["code"] == "gate_failed"
    assert not (shop.root / PAGE).exists()
    shop.data("readme", "--output", PAGE, "--plan-approved")
    assert shop.read(PAGE)


def test_only_the_projects_lessons_that_hold_are_shown(shop, home):
    shop.init()
    shop.remember("Totals are whole cents.", "--file", "cart.py::total")
    shop.remember("The rate is a percentage.", "--file", "tax.py::rate")
    shop.remember("I like short replies.", "--scope", "personal")
    shop.data("forget", shop.remember("Deploy on Fridays."))
    shop.remember(f"Run {shop.root}/seed.sh before {home}/bin/serve.")
    shop.write("tax.py", "def rate():\n    raise NotImplementedError\n")
    assert shop.data("readme")["lessons"] == [
        {"content": "Totals are whole cents.", "places": ["cart.py::total"]},
        {"content": "Run ./seed.sh before ~/bin/serve.", "places": []},
    ]


def test_the_scan_policy_holds(shop):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    shop.configure({"privacy.ignore": ["internal/"]})
    shop.commit({
        ".gitignore": "scratch.py\n",
        "scratch.py": CART,
        "internal/plans.py": CART,
        "internal/package.json": '{"name": "plans"}',
        "api_pb2.py": CART,
        "package.json": json.dumps({"scripts": {"ship": f"deploy {token}"}}),
    })  # fmt: skip
    told = json.dumps(shop.data("readme"))
    assert "npm run ship" in told
    assert [word for word in (token, "scratch", "plans", "pb2", str(shop.root)) if word in told] == []


@pytest.mark.parametrize("text", ["1. <b>a</b> [b](c) &amp; *d*", "# `a`` <i> ``` ~~b~~", "~~~ <!-- a"])
def test_other_peoples_text_stays_text(repo, text):
    name = '__a"]`<b>#1;'
    repo.commit({
        "package.json": json.dumps({"name": "shop", "description": text}),
        "main.js": f"import './{name.replace(chr(34), '')}.js'\nimport './b'\n",
        f"{name}.js": f"import './b'\n// {text}\nfunction f() {{}}\n",
        "b.js": "let b\n",
    })  # fmt: skip
    blocks = MarkdownIt().enable("strikethrough").parse(repo.data("readme")["markdown"])
    inline = [block.children for block in blocks if block.type == "inline"]
    assert {token.type for tokens in inline for token in tokens} == {"text", "code_inline"}
    assert "".join(token.content for token in inline[1]) == text
    [diagram] = [block.content for block in blocks if block.type == "fence"]
    assert "#95;#95;a#34;#93;#96;#60;b#62;#35;1#59;.js" in diagram
    assert all(
        re.fullmatch(r'  n\d+(\["[\w :./#;]+"\]| --> n\d+)', line) for line in diagram.splitlines()[1:]
    )


def test_a_plain_folder_and_an_empty_one(repo, tmp_path):
    assert "No source files were found." in repo.uptake("readme").stdout
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "tidy.lua").write_text("print(1)\n")
    data = repo.data("readme", "--workspace", folder)
    assert (data["name"], data["languages"][0]["name"]) == ("notes", "Lua")
    assert [step["path"] for step in data["reading_order"]] == ["tidy.lua"]


def test_a_suite_is_told_from_tools_that_a_package_ships(repo):
    repo.commit({
        "kit/__init__.py": "",
        "kit/commands/test.py": "def run(): pass\n",
        "kit/test/runner.py": "class Result:\n    def test_index(self): pass\n",
        "kit/tests/test_kit.py": "def test_it(): pass\n",
        "testing/test_all.py": "def test_it(): pass\n",
        "testing/acceptance.py": "x = 1\n",
    })  # fmt: skip
    data = repo.data("readme")
    assert {each["name"]: each["files"] for each in data["tests"]} == {"testing/": 2, "kit/tests/": 1}
    assert data["languages"][0]["files"] == 2
