import pytest

# In each, the first file starts the program and uses the second, and only a comment names the third.
PROGRAMS = {
    "python": {
        "src/shop/cli.py": '"""\nimport shop.old\n"""\nfrom . import (\n  cart as c,\n)\ndef main(): pass\n',
        "src/shop/cart.py": 'class Cart:\n    """Holds what\n    is bought. More."""\n',
        "src/shop/old.py": "x = 1\n",
        "pyproject.toml": '[project.scripts]\nshop = "shop.cli:main"\n',
    },
    "typescript": {
        "src/index.ts": 'const glob = "/*";\nimport { Cart } from "./cart.js";\n// import "./old"\n',
        "src/cart.ts": "/**\n * Holds what is bought.\n * @since 1\n */\nexport class Cart {}\n",
        "src/old.ts": "let x;\n",
        "package.json": '{"exports": {".": {"import": "./dist/index.js"}}}',
    },
    "go": {
        "cmd/main.go": 'package main\nimport (\n\tc "a.io/shop/cart"\n)\n'
        "// c.Old\nfunc main() { _ = c.Cart{} }\n",
        "cart/cart.go": "package cart\n\n// Holds what is bought.\ntype Cart struct{}\nfunc tidy() {}\n",
        "cart/old.go": "package cart\ntype Old int\n",
        "go.mod": "module a.io/shop\n",
    },
    "rust": {
        "src/main.rs": "use crate::{shop::{cart::Cart as C}};\n// mod old;\nfn main() {}\n",
        "src/shop/cart.rs": "/// Holds what is bought.\n#[derive(Debug)]\npub struct Cart;\n"
        "mod test { fn t() {} }\n",
        "src/old.rs": "struct Old;\n",
    },
    "java": {
        "a/Main.java": "package a;\nimport b.*;\n// Old\nclass Main { public static void main(Cart c) {} }\n",
        "b/Cart.java": "package b;\n/** Holds what is bought. */\n@Entity\npublic class Cart {}\n",
        "a/Old.java": "package a;\nclass Old {}\n",
    },
    "c++": {
        "src/main.cpp": '#include <shop/cart.hpp>\n/*\n#include "old.h"\n*/\nint main() {}\n',
        "include/shop/cart.hpp": "/// Holds what is bought.\nclass Cart {};\n",
        "src/old.h": "int x;\n",
    },
    "ruby": {
        "lib/shop.rb": "require 'shop/cart'\n# require_relative 'old'\n",
        "lib/shop/cart.rb": "# Holds what is bought.\nclass Cart\nend\n",
        "lib/old.rb": "x = 1\n",
        "shop.gemspec": "Gem::Specification.new\n",
    },
    "php": {
        "public/index.php": "<?php\nuse Shop\\{Cart};\n// use Shop\\Old;\n",
        "src/Cart.php": "<?php\nnamespace Shop;\n/** Holds what is bought. */\nclass Cart {}\n",
        "src/Old.php": "<?php\nnamespace Shop;\nclass Old {}\n",
        "composer.json": "{}",
    },
}


@pytest.mark.parametrize("files", PROGRAMS.values(), ids=PROGRAMS)
def test_the_order_starts_at_the_entry_point_and_follows_its_imports(repo, files):
    repo.commit(files)
    data = repo.data("readme")
    first, second, _ = data["reading_order"]
    start, cart, *_ = files
    assert (first["path"], first["imports"]) == (start, [cart])
    assert (second["path"], second["why"]) == (cart, "Used by step 1.")
    assert [(each["name"], each["doc"]) for each in second["symbols"]] == [("Cart", "Holds what is bought.")]
    assert "n1 --> n2" in data["markdown"]


def test_a_large_tangle_makes_a_small_diagram(repo):
    imports = "".join(f"import part{n}\n" for n in range(30))
    repo.commit({f"part{n}.py": imports for n in range(450)})
    data = repo.data("readme")
    assert data["languages"] == [{"name": "Python", "files": 450, "lines": 13_500}]
    assert len(data["reading_order"]) == 12
    assert 11 <= data["markdown"].partition("```mermaid")[2].partition("```")[0].count("-->") <= 16


def test_tests_are_located_and_are_no_steps(repo):
    repo.commit({
        "cart.py": "def add(): pass\n",
        "examples/demo.py": "import cart\nif __name__ == '__main__': pass\n",
        "tests/test_all.py": "import cart\n",
        "tests/test_cart.py": "import cart\n",
        "web/cart.test.js": "it()\n",
    })  # fmt: skip
    data = repo.data("readme")
    assert [(step["path"], step["test"]) for step in data["reading_order"]] == [
        ("cart.py", "tests/test_cart.py")
    ]
    assert [(each["name"], each["files"]) for each in data["tests"]] == [("tests/", 2), ("*.test.js", 1)]
    assert data["entry_points"] == []


def test_a_focus_leads_with_the_task_and_adds_its_neighbours(repo):
    repo.commit({
        "main.py": "import billing\nif __name__ == '__main__': pass\n",
        "billing.py": "import money\ndef charge(card): pass\ndef refund_invoice(invoice): pass\n",
        "money.py": "def cents(): pass\n",
        "avatars.py": "def crop(): pass\n",
    })  # fmt: skip
    steps = repo.data("readme", "--focus", "refund_invoice fails")["reading_order"]
    assert (steps[0]["path"], steps[0]["symbols"][0]["name"]) == ("billing.py", "refund_invoice")
    assert {step["path"] for step in steps[1:]} == {"main.py", "money.py"}

    unmatched = repo.json("readme", "--focus", "zeppelin")
    assert "No code matches" in unmatched["warnings"][0]
    assert unmatched["data"] == repo.data("readme")
