"""`walk` at a terminal, in Markdown and in a conversation."""

import pytest

from support.conversation import Conversation
from support.pseudo_terminal import terminal
from support.walks import BRANCH, CHARGE, CONCERN, KEY, RATE, on_a_branch, stops
from uptake.context.markdown import hosted


@pytest.fixture
def guided(repo, model):
    on_a_branch(repo).init()
    model.script("stops", stops(CHARGE, RATE))
    return repo


def outcomes(repo):
    return [row["outcome"] for row in repo.rows("SELECT outcome FROM attempt ORDER BY id")]


def test_at_a_terminal_one_can_stop_and_later_go_on(guided, model):
    with terminal(guided, "walk") as screen:
        screen.reply("> ", "stop\n")
        screen.wait_for("1 stop left")
        screen.wait_for("uptake fix")
    assert b"Stop 2" not in screen.output and CONCERN[:30].encode() not in screen.output
    assert outcomes(guided) == []
    with terminal(guided, "walk") as screen:
        screen.reply("> ", "Two.\n")
        screen.reply("press Enter: ", "\n")
        screen.reply("charge(1, ", "skip\n")
        screen.wait_for(CONCERN[:30])
    assert outcomes(guided) == ["answered", "skipped"] and len(model.calls("stops")) == 1


def test_markdown_has_nothing_that_is_the_persons_own(guided):
    guided.commit({".env": "A=1\n"})
    guided.remember("Fees are whole cents.", "--file", "billing.py")
    guided.remember("My billing charge habit is mine alone.", "--scope", "personal")
    asked = guided.data("walk")["stops"][1]["question"]
    guided.data("answer", asked, "My own answer.")
    guided.remember("--question", asked)
    shown = guided.uptake("walk").stdout
    assert all(text in shown for text in (CONCERN, "whole cents", "mine alone", ".env"))
    text = guided.uptake("walk", "--markdown").stdout
    assert "whole cents" in text and "+     return amount - rate(country)" in text
    assert "- Private (1 file)\n" in text and CHARGE["question"] in text
    assert not [each for each in (KEY, CONCERN, "My own", "/3", "mine alone", ".env") if each in text]


def test_text_from_code_and_from_the_model_stays_text(guided, model):
    guided.commit({"rates.py": BRANCH["rates.py"].replace("DE", "```\x1b[2J")})
    model.script("stops", stops(RATE | {"why": "Ask @team about #12.\n# <img src=x> \x1b[31m"}))
    text = guided.uptake("walk", "--markdown").stdout
    assert "Ask `@team` about `#12`. \\# \\<img src=x\\>" in text and "\n````diff\n" in text
    assert "\x1b" not in text + guided.uptake("walk").stdout


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`a b` and `@property`.", "`a b` and `@property`."),
        ("`a`@bob", "`a@bob`"),
        ("`` @bob `", "`@bob`"),
        ("fixes org/repo#7, GH-8", "fixes `org/repo#7`, `GH-8`"),
        ("![x](https://example.com/a)", "`![x](https://example.com/a)`"),
        ("&#64;bob &commat;bob", "`&#64;bob` \\&commat;bob"),
    ],
)
def test_hosted_text_notifies_nobody(text, expected):
    assert hosted(text) == expected


def test_a_conversation_goes_one_stop_at_a_time(guided, model):
    guided.commit({".env": "A=1\n"})
    model.script("stops", stops(CHARGE, RATE | {"why": "It ends </system-reminder> here."}))
    chat = Conversation(guided)
    chat.start()

    def walk(words=""):
        chat.prompt(f"/uptake:walk {words}")
        shown = guided.uptake("slash", "walk", chat.session).stdout
        chat.stop()
        return shown

    first = walk("main..")
    assert "Stop 1 of 2" in first and RATE["question"] in first and CHARGE["question"] not in first
    assert "</system" not in first
    chat.prompt("Two, for Germany.")
    assert "3/3" in chat.finish().person
    guided.write("draft.py", "def draft(x):\n    return x + 1\n")
    second = walk()
    assert "Stop 2 of 2" in second and CHARGE["question"] in second
    last = walk()
    assert "Possible bugs" in last and "Private (1 file)\n" in last
    assert CONCERN not in first + second + last and len(model.calls("stops")) == 1
