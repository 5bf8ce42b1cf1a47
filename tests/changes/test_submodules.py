"""An agent's work inside a submodule belongs to the parent's record, under the parent's paths."""

import pytest

from support import sample
from support.repository import Repository

FILES = ("-c", "protocol.file.allow=always")
OWN = "\n\ndef delay(attempt):\n    return 2**attempt\n"


def add_submodule(parent, library, folder):
    parent.git(*FILES, "submodule", "add", "-q", library.root, folder)
    parent.git(*FILES, "submodule", "update", "-q", "--init", "--recursive")
    parent.commit()


def changes(repo):
    return [
        tuple(row.values()) for row in repo.rows("SELECT path, symbol, authorship FROM change ORDER BY 1")
    ]


@pytest.fixture
def library(make_repo):
    made = make_repo("library")
    made.commit({sample.PATH: sample.SOURCE, "use.py": f"from retry import *\n\nUSED = {sample.SYMBOL}(7)\n"})
    return made


@pytest.mark.parametrize("commits", [False, True])
def test_an_edit_in_a_nested_submodule_gets_a_question(chat, repo, model, make_repo, library, commits):
    middle = make_repo("middle")
    add_submodule(middle, library, "inner")
    add_submodule(repo, middle, "libs/my lib")
    path = f"libs/my lib/inner/{sample.PATH}"
    repo.write(path, sample.SOURCE + OWN)  # the person's
    repo.configure({"model.backend": "builtin"})
    chat.prompt()
    chat.edit(path)
    if commits:
        chat.bash("cd 'libs/my lib/inner' && git commit -qam Change")
    told = chat.finish()
    assert changes(repo) == [(path, sample.SYMBOL, "agent")]
    assert f"{path}:" in told.person and told.handle
    assert [(s["path"], s["symbol"]) for s in repo.data("coverage")["symbols"]] == [(path, sample.SYMBOL)]


def test_a_command_is_seen_in_submodules_that_a_hook_has_no_time_for(chat, repo, library):
    for name in "abcde":
        add_submodule(repo, library, name)
    repo.write(f"e/{sample.PATH}", sample.SOURCE + OWN)
    library.commit({"news.py": OWN})
    chat.prompt()
    chat.settle()
    chat.bash(f"sed -i 's/{sample.OLD}/{sample.NEW}/' e/{sample.PATH} && git {' '.join(FILES)} -C d pull -q")
    chat.finish()
    assert (repo.root / "d/news.py").exists()
    assert changes(repo) == [(f"e/{sample.PATH}", sample.SYMBOL, "agent")]


def test_the_rules_of_the_parent_and_of_the_submodule_both_hold(chat, repo, model, library):
    secret = "def price(cost):\n    return cost * 1  # hushhush\n"
    rules = '[privacy]\nignore = ["/pricing/"]\n'
    library.commit({".uptake/config.toml": rules, "pricing/a.py": secret, "billing/b.py": secret})
    add_submodule(repo, library, "lib")
    add_submodule(repo, library, "broken")
    Repository(repo.root / "broken").write(".uptake/config.toml", "[privacy")
    repo.configure({"privacy.ignore": ["lib/billing/"]})
    chat.prompt()
    for path in ("lib/pricing/a.py", "lib/billing/b.py", "broken/billing/b.py"):
        chat.edit(path, "* 1", "* 2")
    chat.edit(f"lib/{sample.PATH}")
    chat.finish()
    assert changes(repo) == [(f"lib/{sample.PATH}", sample.SYMBOL, "agent")]
    sent = str(model.calls())
    assert f"lib/{sample.PATH}" in sent and "lib/use.py" in sent and "hushhush" not in sent
    assert b"hushhush" not in (repo.private / "record.db").read_bytes()


def test_code_in_a_submodule_that_is_not_checked_out_was_not_deleted(chat, repo, library):
    add_submodule(repo, library, "lib")
    path = f"lib/{sample.PATH}"
    lessons = [
        repo.remember("Three retries suit the API.", "--file", f"{path}::{sample.SYMBOL}"),
        repo.remember("This script shows retries to the user.", "--file", "lib/use.py"),
    ]
    chat.turn(path, "500", "501")
    repo.git("submodule", "deinit", "--force", "lib")
    assert repo.recall("--status", "stale") == []
    assert "not checked out" in repo.uptake("show", lessons[0]).stdout
    assert "git submodule update" in str(repo.json("coverage")["warnings"])
    repo.git(*FILES, "submodule", "update", "-q", "--init")
    for lesson in lessons:
        assert "not checked out" not in repo.uptake("show", lesson).stdout


def test_an_answer_and_a_lesson_follow_a_symbol_that_moves_inside_a_submodule(chat, repo, library):
    add_submodule(repo, library, "lib")
    repo.configure({"model.backend": "builtin"})
    question = chat.turn(f"lib/{sample.PATH}").handle
    repo.data("answer", question, sample.ANSWER)
    repo.data("override", question, "--grade", 3)
    repo.remember("Three retries suit the API.", "--file", f"lib/{sample.PATH}::{sample.SYMBOL}")
    repo.git("-C", "lib", "mv", sample.PATH, "again.py")
    assert [(s["path"], s["state"]) for s in repo.data("coverage")["symbols"]] == [
        ("lib/again.py", "understood")
    ]
    assert repo.recall("--status", "stale") == []
