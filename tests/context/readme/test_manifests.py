import json

import pytest

# Path -> its text, its dependencies, those for development, and one of its commands.
MANIFESTS = {
    "pyproject.toml": (
        '[project]\nname = "shop"\ndependencies = ["httpx[http2]>=0.27", "kit @ file:///opt/me/kit"]\n'
        '[dependency-groups]\ndev = ["pytest", {include-group = "lint"}]\n[tool.uv]\n',
        ["httpx", "kit"], ["pytest"], "uv run pytest",
    ),
    "poet/pyproject.toml": (
        '[tool.poetry]\nname = "poet"\n[tool.poetry.dependencies]\npython = "^3.11"\nrich = "*"\n'
        '[tool.poetry.group.dev.dependencies]\nmypy = "*"\n',
        ["rich"], ["mypy"], "poetry install",
    ),
    "old/setup.cfg": (
        "[metadata]\nname = shop\n[options]\ninstall_requires =\n  attrs >= 20\n  six\n"
        "[options.extras_require]\ntesting = mock\n",
        ["attrs", "six"], ["mock"], 'pip install -e ".[testing]"',
    ),
    "older/setup.py": (
        'from setuptools import setup\nNEEDS = ["six>=1"]\nif WINDOWS:\n    NEEDS.append("colorama")\n'
        'setup(name="older", install_requires=NEEDS + ["attrs"], tests_require="nose")\n',
        ["six", "colorama", "attrs"], ["nose"], "pip install -e .",
    ),
    "requirements.txt": (
        "flask==3.0  # web\n\n-r base.txt\n-e /opt/me/kit\ngit+https://example.com/a.git\nredis\n",
        ["flask", "redis"], [], "pip install -r requirements.txt",
    ),
    "package.json": (
        json.dumps({
            "packageManager": "yarn@4.1.0", "scripts": {"test": "vitest"},
            "dependencies": {"jsonwebtoken": "^9.0.0"}, "devDependencies": {"vitest": "1"},
        }, indent=2),
        ["jsonwebtoken"], ["vitest"], "yarn run test",
    ),
    "Cargo.toml": (
        '[package]\nname = "shop"\ndescription.workspace = true\n[dependencies]\nserde = "1"\n'
        '[dev-dependencies]\ninsta = "1"\n',
        ["serde"], ["insta"], "cargo test",
    ),
    "go.mod": (
        "module example.com/shop\n\nrequire a.io/one v1.0.0\nrequire (\n\t// pinned (see below)\n"
        "\ta.io/two v1.2.0\n\ta.io/three v1.0.0 // indirect\n)\n",
        ["a.io/one", "a.io/two"], [], "go test ./...",
    ),
    "pom.xml": (
        '<?xml version="1.0"?>\n<project xmlns="http://maven.apache.org/POM/4.0.0"><dependencies>\n'
        "<dependency><artifactId>guava</artifactId></dependency>\n"
        "<dependency><artifactId>junit</artifactId><scope>test</scope></dependency></dependencies></project>\n",
        ["guava"], ["junit"], "mvn test",
    ),
    "build.gradle.kts": (
        'dependencies {\n  implementation("com.google:guava:33")\n  // api("a:old:1")\n'
        "  testImplementation(libs.junit)\n}\n",
        ["guava"], ["junit"], "gradle test",
    ),
    "Gemfile": (
        "group :test do\n  gem 'rspec'\nend\ngem \"rails\"\ngem 'pry', group: :development\n",
        ["rails"], ["rspec", "pry"], "bundle install",
    ),
    "composer.json": (
        json.dumps({"require": {"php": "^8", "psr/log": "3"}, "scripts": {"test": ["phpunit"]}}, indent=2),
        ["psr/log"], [], "composer run test",
    ),
    "CMakeLists.txt": (
        "PROJECT(shop C)\nfind_package(ZLIB REQUIRED)\n# find_package(Old)\nenable_testing()\n",
        ["ZLIB"], [], "ctest --test-dir build",
    ),
    "Makefile": ("CC := gcc\n.PHONY: lint\nlint: ## Check it\n\truff check\n", [], [], "make lint"),
    "justfile": ('set shell := ["sh"]\n# Serve it\nserve port="80":\n  run\n', [], [], "just serve"),
}  # fmt: skip


@pytest.mark.parametrize("saved", [("", "\n"), ("\ufeff\r\n", "\r\n"), ("", "\r")])
def test_each_kind_of_manifest_is_read_however_it_was_saved(repo, saved):
    for path, (text, *_) in MANIFESTS.items():
        repo.write(path, saved[0] + text.replace("\n", saved[1]))
    result = repo.json("readme")
    found = {each["path"]: each for each in result["data"]["manifests"]}
    assert result["warnings"] == []
    for path, (_, dependencies, for_development, command) in MANIFESTS.items():
        assert (found[path]["dependencies"], found[path]["dev_dependencies"]) == (
            dependencies,
            for_development,
        )
        assert command in [each["run"] for each in found[path]["commands"]]
    assert found["Makefile"]["commands"] == [{"run": "make lint", "does": "Check it"}]
    assert found["justfile"]["commands"] == [{"run": "just serve", "does": "Serve it"}]


def test_broken_manifests_are_named_and_the_rest_is_used(repo):
    broken = {
        "package.json": '{"name": ',
        "a/package.json": "[]",
        "b/package.json": '{"name": 3}',
        "pyproject.toml": '[project]\ndependencies = "flask"\n',
        "Cargo.toml": "[package",
        "setup.cfg": "name = x\n",
        "pom.xml": "<project>",
        "go.mod": "go 1.22\n",
        "requirements.txt": "flask\n".encode("utf-16"),
    }
    repo.commit({**broken, "Makefile": "test:\n\ttrue\n"})
    result = repo.json("readme")
    assert sorted(warning.split()[0] for warning in result["warnings"]) == sorted(broken)
    assert "`make test`" in result["data"]["markdown"]


def test_a_monorepo_shares_its_package_manager_and_links_its_packages(repo):
    repo.commit({
        "package.json": '{"name": "all"}',
        "pnpm-lock.yaml": "",
        "apps/web/package.json": '{"bin": {"web": "dist/cli.js"}, '
        '"scripts": {"a b": "x", "prea b": "y", "c": null}}',
        "apps/web/src/cli.ts": 'import { add } from "@all/sums";\n',
        "packages/sums/package.json": '{"name": "@all/sums"}',
        "packages/sums/src/index.ts": "export function add() {}\n",
        "node_modules/left/package.json": '{"name": "left"}',
        "tests/case/package.json": "{",
    })  # fmt: skip
    data = repo.data("readme")
    _, web, _ = data["manifests"]
    assert [each["run"] for each in web["commands"]] == ["pnpm run 'a b'"]
    assert data["entry_points"][0] == {"path": "apps/web/src/cli.ts", "why": "The `web` command starts here."}
    assert data["reading_order"][0]["imports"] == ["packages/sums/src/index.ts"]


def test_a_python_package_is_one_across_its_files_and_comes_before_its_tooling(repo):
    repo.commit({
        "package.json": '{"name": "linting", "devDependencies": {"eslint": "9"}}',
        "pyproject.toml": "[tool.pytest.ini_options]\n",
        "setup.cfg": "[metadata]\nname = shop\ndescription = Sells.\n",
        "setup.py": 'import setuptools\nopen("ran", "w")\nmore = dict(install_requires=["six"])\n'
        'setuptools.setup(entry_points="[console_scripts]\\nsell = shop.cli:main", **more)\n',
        "shop/__init__.py": "",
        "shop/cli.py": "def main(): pass\n",
        "shop/setup.py": "def setup(): pass\n",
    })  # fmt: skip
    data = repo.data("readme")
    shop, _ = data["manifests"]
    assert (data["name"], data["description"], shop["dependencies"]) == ("shop", "Sells.", ["six"])
    assert [each["run"] for each in shop["commands"]] == ["pip install -e .", "pytest"]
    assert data["entry_points"][0] == {"path": "shop/cli.py", "why": "The `sell` command starts here."}
    assert repo.git("status", "--short") == ""


def test_what_a_setup_script_computes_is_not_guessed(repo):
    repo.write(
        "setup.py",
        "from setuptools import setup\na = ['x']\n"
        + "a = [a, a]\n" * 60
        + 'setup(name=a, install_requires=["six", *open("needs.txt")])\n',
    )
    result = repo.json("readme")
    [found] = result["data"]["manifests"]
    assert (found["name"], found["dependencies"]) == ("", ["six"])
    assert result["warnings"] == ["setup.py computes its dependencies, so their list may be incomplete."]


def test_a_manifest_on_one_long_line_is_read(repo):
    names = [f"package-{number}" for number in range(300)]
    repo.write("package.json", json.dumps({"dependencies": dict.fromkeys(names, "1")}))
    assert repo.data("readme")["manifests"][0]["dependencies"] == names
