"""`enforce --draft`, and the decisions on what it drafts."""

import pytest

from support.checks import NPM, refuses
from support.fake_claude import fails

AGENTS = "# Rules\n\n- Never run `npm`.\n- Keep functions small.\n- Never edit `generated/`.\n"
TABS = "Leave no debugger in the code."


def drafted(repo):
    return {each["content"]: each for each in repo.data("enforce", "--draft")["proposals"]}


@pytest.fixture
def plain(repo):
    repo.commit({"AGENTS.md": AGENTS})
    repo.init("--backend=builtin")
    return repo


@pytest.fixture
def with_model(repo, model):
    repo.commit({"README.md": "Hello\n"})
    repo.init("--backend=claude")
    return repo


def test_an_instruction_file_gives_drafts_that_refuse_nothing_until_approved(plain):
    found = drafted(plain)
    assert {text: each["check"]["kind"] for text, each in found.items()} == {
        "Never run `npm`.": "command",
        "Never edit `generated/`.": "path",
    }
    assert not refuses(plain)
    said = plain.uptake("approve", found["Never run `npm`."]["id"]).stdout
    assert "now refuses running `npm`" in said and refuses(plain)
    assert list(drafted(plain)) == ["Never edit `generated/`."]
    assert plain.read("AGENTS.md") == AGENTS


def test_undo_takes_back_each_check_in_turn_and_keeps_the_lesson(plain):
    found = drafted(plain)
    npm, path = found["Never run `npm`."]["id"], found["Never edit `generated/`."]["id"]
    plain.data("approve", npm, path)
    assert plain.data("undo")["lesson"]["id"] == path and refuses(plain)
    lesson = plain.data("undo")["lesson"]
    assert (lesson["id"], lesson["status"], lesson["check"]) == (npm, "active", None)
    assert not refuses(plain) and drafted(plain).keys() == found.keys()
    assert plain.json("undo")["error"]["code"] == "nothing_to_undo"


def test_one_that_was_rejected_or_removed_is_not_drafted_again(plain):
    first, second = (each["id"] for each in drafted(plain).values())
    plain.data("reject", first)
    plain.data("approve", second)
    plain.data("enforce", second, "--off")
    own = plain.remember("Never run `yarn`.")
    plain.data("enforce", own, "--command", "yarn")
    plain.data("enforce", own, "--off")
    assert drafted(plain) == {}
    assert plain.data("show", first)["lesson"]["status"] == "active"


def test_the_model_reads_many_rules_in_one_call_and_each_wording_once(with_model, model):
    with_model.remember(NPM)
    handle = with_model.remember("Keep functions small.")
    model.script("checks", {"checks": [{"rule": 1, "command": ["npm", "yarn"], "block": True}]})
    check = drafted(with_model)[NPM]["check"]
    assert (check["command"], check["block"]) == ("npm\nyarn", False)
    assert list(drafted(with_model)) == [NPM] and len(model.calls("checks")) == 1
    with_model.data("edit", handle, TABS)
    model.script("checks", {"checks": [{"rule": 1, "adds": ["debugger;"], "in": "*.js"}]})
    assert drafted(with_model)[TABS]["check"]["adds"] == "debugger;"
    assert NPM not in model.calls("checks")[-1].stdin


@pytest.mark.parametrize(
    "draft",
    [
        {"rule": 1},
        {"rule": 0, "command": ["npm"]},
        {"rule": 2, "command": ["npm"]},
        {"rule": 1, "path": "**"},
        {"rule": 1, "command": ["npm; rm -rf /"]},
        {"rule": 1, "command": ["npm"], "path": "web/"},
        {"rule": 1, "command": ["npm|pnpm"], "allowed": "pnpm install"},
        {"rule": 1, "adds": ["ghp_" + "a1B2c3" * 6]},
        "npm",
    ],
)
def test_code_drops_a_draft_that_is_not_valid(with_model, model, draft):
    with_model.remember(NPM)
    model.script("checks", {"checks": [draft]})
    assert drafted(with_model) == {} and len(model.calls("checks")) == 1


def test_when_the_model_fails_the_rules_stand_in_and_it_is_asked_again_later(with_model, model):
    with_model.remember("Never run `npm`.")
    with_model.remember(TABS)
    model.script("checks", fails(400), {"checks": [{"rule": 1, "adds": ["debugger;"]}]})
    result = with_model.json("enforce", "--draft")
    assert [each["content"] for each in result["data"]["proposals"]] == ["Never run `npm`."]
    assert "only the plainest rules" in result["warnings"][0]
    assert set(drafted(with_model)) == {"Never run `npm`.", TABS}


def test_a_purge_erases_the_draft(plain):
    handle = plain.remember("Never run `frobnicate`.")
    assert "Never run `frobnicate`." in drafted(plain)
    plain.data("forget", handle, "--purge")
    assert not plain.rows("SELECT 1 FROM drafted_check WHERE instr(enforce, 'frobnicate')")


@pytest.mark.parametrize("args", [(), ("l-1234", "--draft"), ("--draft", "--command", "npm")])
def test_it_takes_an_id_or_draft(plain, args):
    result = plain.uptake("enforce", *args)
    assert result.returncode == 2 and "--draft" in result.stderr
