"""A command and a method of one name each have their own callers and tests."""

from uptake.code.references import References
from uptake.code.symbols import symbols

FILES = {
    "app/__init__.py": "from .store import Collection\n",
    "app/store.py": "class Collection:\n    def embed_multi(self):\n        return 1\n",
    "app/cli.py": (
        "from app import Collection\n\ndef cli():\n    pass\n\n"
        "@cli.command()\ndef embed_multi():\n    Collection().embed_multi()\n"
    ),
    "app/jobs.py": "from .cli import embed_multi\n\ndef nightly():\n    embed_multi()\n",
    "app/other.py": "from elsewhere import embed_multi\n\ndef foreign():\n    embed_multi()\n",
    "examples/demo.py": "from app.cli import embed_multi\n\ndef demo():\n    embed_multi()\n",
    "tests/test_embed.py": (
        "from app import Collection\n\ndef test_method(collection):\n    assert collection.embed_multi()\n"
    ),
    "tests/test_running.py": (
        "from app.cli import cli\n\ndef test_command():\n    assert invoke(cli, ['embed-multi'])\n"
    ),
}


def users(repo, path, name):
    [symbol] = (each for each in symbols(path, FILES[path]) if each.name == name)
    return {use.symbol.name for use in References(str(repo.root), None, []).to(path, symbol)}


def test_each_has_its_own_users(repo):
    repo.commit(FILES)
    assert users(repo, "app/cli.py", "embed_multi") == {"nightly", "test_command"}
    assert users(repo, "app/store.py", "Collection.embed_multi") == {"embed_multi", "test_method"}


def test_teach_shows_the_commands_own(repo):
    repo.commit(FILES)
    repo.write("app/cli.py", FILES["app/cli.py"].replace("    Collection()", "    return Collection()"))
    assert [chunk["path"] for chunk in repo.data("teach")["tests"]] == ["tests/test_running.py"]


def test_teach_guesses_at_no_more_tests_when_each_change_has_its_own(repo):
    repo.commit(FILES)
    for number in range(3):
        changed = FILES["app/cli.py"] + f"\nLIMIT = {number}\n"
        repo.commit({"app/cli.py": changed, "tests/test_logs.py": f"def test_logs():\n    assert {number}\n"})
    repo.write("app/cli.py", changed.replace("    Collection()", "    return Collection()"))
    assert [chunk["path"] for chunk in repo.data("teach")["tests"]] == ["tests/test_running.py"]


def test_a_definition_is_found_behind_hundreds_of_nearer_uses(repo):
    uses = {f"app/use_{number}.py": "print(settle())\n" for number in range(210)}
    repo.commit({**uses, "lib/money.py": "def settle():\n    pass\n"})
    assert References(str(repo.root), None, []).files_defining("settle", "app/use_0.py") == ["lib/money.py"]
