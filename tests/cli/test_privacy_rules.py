"""The person's privacy rules hold wherever uptake runs, and nothing is read while they cannot be."""

import json

import pytest

from support import sample
from support.conversation import Conversation
from support.repository import Repository
from uptake.core.paths import is_private

SHARED = ".uptake/config.toml"
RULE = '[privacy]\nignore = ["clients/"]\n'
HIDDEN = "def quokka_rate(total):\n    if total >= 500:\n        return 3\n    return 1\n"
BROKEN = {
    "syntax": RULE + "[questions]\nper_hour = two\n",
    "section": RULE.replace("privacy", "privcy"),
    "key": RULE.replace("ignore", "ignored"),
    "capitals": RULE.replace("privacy", "Privacy"),
    "no section": 'ignore = ["clients/"]\n',
    "other section": RULE.replace("privacy", "select"),
    "type": '[privacy]\nignore = ["clients/", 3]\n',
    "table": "[privacy.ignore]\nclients = true\n",
    "array of tables": RULE.replace("[privacy]", "[[privacy]]"),
    "merge": f"<<<<<<< HEAD\n{RULE}=======\n>>>>>>> side\n",
    "utf-16": RULE.encode("utf-16"),
    "large": RULE + "#" * 200_000,
}
READERS = [
    "select --focus quokka",
    "teach HEAD",
    "quiz HEAD",
    "quiz --dry-run",
    "readme",
    "coverage",
    "extract",
]


@pytest.fixture
def firm(repo):
    repo.commit({"clients/acme.py": HIDDEN, sample.PATH: sample.SOURCE})
    return repo


def is_read(repo, *args, **how):
    chunks = repo.data("select", "--focus", "quokka rate", *args, **how)["chunks"]
    return "quokka_rate" in json.dumps(chunks)


def refusal(repo, command="select --focus quokka"):
    result = repo.json(*command.split())
    assert result["error"]["code"] == "bad_setting" and "quokka_rate" not in json.dumps(result), command
    return result["error"]["message"]


@pytest.mark.parametrize("content", BROKEN.values(), ids=BROKEN)
def test_nothing_is_read_under_a_rule_that_cannot_be(firm, content):
    firm.write(SHARED, content)
    assert SHARED in refusal(firm)


@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_every_reader_refuses_until_the_file_is_mended(firm, scope):
    assert is_read(firm)
    file = firm.write(firm.data("config", "list")["files"][scope], BROKEN["key"])
    for command in READERS:
        assert "did you mean privacy.ignore?" in refusal(firm, command)
    assert str(file) in firm.uptake("doctor").stdout
    firm.data("config", "unset", "privacy.ignored", "--scope", scope)
    assert is_read(firm)


def test_a_link_that_leads_nowhere_is_no_empty_file(firm):
    firm.private.mkdir()
    (firm.private / "config.toml").symlink_to("unmounted/config.toml")
    assert "leads nowhere" in refusal(firm)


@pytest.mark.parametrize("mistake", ["per_hour = 'two'", "per_huor = 2"])
def test_a_mistake_that_hides_no_rule_stops_no_reading(firm, mistake):
    firm.write(SHARED, f"[questions]\n{mistake}\n")
    assert is_read(firm)


def test_hooks_and_jobs_wait_and_lose_nothing(firm, model):
    firm.init()
    lesson = firm.remember("Retry only on server errors.", "--file", sample.PATH)
    firm.settle()
    before = model.calls()  # for the lesson's cues
    firm.write(SHARED, BROKEN["syntax"])
    chat = Conversation(firm)
    assert "reads no file" in chat.start().person
    chat.prompt()
    chat.write("clients/new.py", HIDDEN)
    chat.edit()
    assert not chat.finish().handle
    assert model.calls() == before and b"quokka" not in (firm.private / "record.db").read_bytes()
    firm.write(SHARED, RULE)
    chat.prompt()
    chat.finish()
    assert model.calls("selection") and not any("quokka" in call.stdin for call in model.calls())
    assert firm.data("show", lesson)


def test_a_project_rule_outlives_git_clean(firm, model):
    firm.data("config", "set", "privacy.ignore", "clients/", "--scope", "project")
    firm.git("clean", "-xfd")
    firm.init()
    firm.data("quiz", "HEAD")
    assert model.calls() and not any("quokka" in call.stdin for call in model.calls())
    firm.data("delete-data", "--yes")
    assert not is_read(firm)
    firm.data("config", "unset", "privacy.ignore", "--scope", "project")
    assert is_read(firm)


def test_no_checkout_or_pull_drops_a_rule(firm):
    firm.configure({"model.backend": "builtin"})
    firm.commit({SHARED: "[questions]\nper_hour = 2\n"})
    firm.commit({SHARED: RULE})
    assert not is_read(firm)
    for older in ("HEAD~1", "HEAD~1"):  # with the file but not the rule, then without the file
        firm.git("checkout", older)
        assert not is_read(firm)
    side = firm.worktree()
    side.write(SHARED, "[questions]\nper_hour = 3\n")
    assert not is_read(side)


@pytest.mark.parametrize("tracked", [True, False])
def test_the_person_can_remove_a_rule_by_hand(firm, tracked):
    firm.configure({"model.backend": "builtin"})
    (firm.commit if tracked else lambda files: firm.write(SHARED, files[SHARED]))({SHARED: RULE})
    assert not is_read(firm)
    firm.write(SHARED, "[privacy]\nignore = []\n")
    assert is_read(firm)


def test_a_work_tree_with_its_own_file_has_the_main_ones_rules_too(firm):
    side = firm.worktree()
    firm.write(SHARED, RULE)
    side.write(SHARED, "[questions]\nper_hour = 3\n")
    assert not is_read(side)


def test_rules_hold_from_below_and_from_above(firm):
    firm.write(SHARED, RULE.replace("clients/", "/clients/"))
    assert not is_read(firm, cwd="clients")
    assert not is_read(firm, "--workspace", "clients")
    assert not is_read(firm, "--workspace", firm.root.parent)
    Repository.create(firm.root / "clients/inner").commit({"rate.py": HIDDEN})
    assert not is_read(firm, "--workspace", "clients/inner")


def test_a_rule_may_be_one_string_a_full_path_or_typed_from_a_subfolder(firm):
    for typed in ("'clients, other/'", f"['{firm.root}/clients']"):
        firm.write(".git/uptake/config.toml", f"[privacy]\nignore = {typed}\n")
        assert not is_read(firm)
    firm.data("config", "set", "privacy.ignore", "./acme.py", cwd="clients")
    assert not is_read(firm)


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        *((typed, "clients/new/a.py") for typed in ("./clients", "clients\\", "clients/ ", " CLIENTS")),
        *(
            (typed, "clients/new/a.py")
            for typed in (".\\clients\\*", "clients\new", "'clients/'", "x\nclients")
        ),
        ("*.{csv,tsv}", "a/b.tsv"),
        ("app/[id]/", "app/[id]/page.tsx"),
        ("caf\u00e9/", "cafe\u0301/a.py"),
    ],
)
def test_a_pattern_covers_what_it_means(pattern, path):
    assert is_private(path, [pattern]) and not is_private("src/a.py", [pattern])


@pytest.mark.parametrize("commit", [True, False])
def test_code_that_is_moved_under_a_rule_is_not_shown_as_a_deletion(firm, commit):
    firm.commit({"rates.py": HIDDEN.replace("quokka", "wombat")})
    firm.configure({"privacy.ignore": ["clients/"]})
    firm.git("mv", "rates.py", "clients/rates.py")
    firm.write(sample.PATH, sample.SOURCE.replace(sample.OLD, sample.NEW))
    if commit:
        firm.commit()
    revision = ["HEAD"] if commit else []
    for command in (["teach"], ["quiz", "--dry-run"]):
        shown = firm.uptake(*command, *revision).stdout
        assert sample.NEW in shown and "wombat" not in shown
