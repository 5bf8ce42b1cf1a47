"""Points to look for, the closing question, the explanation, and what must never be shown."""

import json

import pytest
from markdown_it import MarkdownIt

from support import fake_claude, replies, sample

EDITED = sample.SOURCE.replace(sample.OLD, sample.NEW)
LOADER = '''\
def load(path, seen=[]):
    """Never uses except or yield."""
    found = []  # with no lambda
    log("await the file")
    return cache.get(path)
'''
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def change(repo, model):
    repo.commit_sample()
    repo.init("--backend=claude")
    repo.write(sample.PATH, EDITED)
    model.script("explanation", {"explanation": "Der dritte Versuch ist der letzte."})
    return repo


def test_points_come_from_code_and_never_from_prose(repo):
    repo.write("loader.py", LOADER)
    repo.write("NOTES.md", "We raise, except when x < 3.\n")
    packet = repo.data("teach")
    assert packet["guides"] == ["python"]
    assert "seen=[]" in packet["question"]["question"]
    assert [point["code"] for point in packet["look_for"]] == ["return cache.get(path)"]


def test_the_question_stays_until_it_is_answered_and_its_key_is_never_shown(repo):
    repo.remember("Sizes are in bytes.")  # so that it has a record
    repo.write("loader.py", LOADER)
    packet, text = repo.data("teach"), repo.uptake("teach", "--debug").stdout
    [stored] = repo.rows("SELECT key FROM question")
    assert packet["question"]["id"] in text
    assert stored["key"][:40] not in json.dumps(packet) + text + repo.uptake("teach", "--session=s").stdout
    repo.data("answer", packet["question"]["id"], "The list is made once and shared by every call.")
    assert repo.data("teach")["question"]["question"] != packet["question"]["question"]


def test_a_repository_without_a_record_gets_its_question_and_no_record(repo):
    repo.write("loader.py", LOADER)
    question, text = repo.data("teach")["question"], repo.uptake("teach").stdout
    assert (question["id"], "seen=[]" in question["question"]) == (None, True)
    assert "uptake init" in text and "uptake answer" not in text
    assert not repo.private.exists()


def test_a_decorator_is_not_listed_as_called(repo):
    source = "def route(f):\n    return f\n\n\ndef load():\n    return 1\n\n\n"
    source += "@route\ndef page():\n    return load()\n"
    repo.commit({"app.py": source})
    repo.write("app.py", source.replace("return load()", "return load() + 1"))
    assert [chunk["symbol"] for chunk in repo.data("teach")["support"]] == ["load"]


def test_an_edit_is_set_beside_what_it_replaced(repo):
    source = "def a(x):\n    return x.strip()\n\n\ndef b(x):\n    return x.lower()\n"
    repo.commit({"text.py": source})
    repo.write("text.py", source.replace("strip", "rstrip").replace("lower", "casefold"))
    packet = repo.data("teach")
    [point] = packet["look_for"]
    assert (
        "`return x.strip()`" in packet["question"]["question"] and "`return x.lower()`" in point["question"]
    )


def test_an_edited_guide_is_used_however_it_was_saved(repo):
    repo.commit_sample()
    repo.init("--backend=builtin")
    guide = "\ufeff# Ours\r\nDraw it.\r\n* `log(`: Who reads\r\n  this log? Support does.\r\n- `x` oops\r\n"
    repo.write(".uptake/guides/python.md", guide)
    repo.write("loader.py", LOADER)
    done = repo.uptake("teach", "--session=s")
    assert "Who reads this log?" in done.stdout and "Draw it." in done.stdout
    assert "Support does" not in done.stdout and "guides/python.md is skipped" in done.stderr


def test_a_model_explains_without_knowing_the_key(change, model):
    change.write(".uptake/profile.md", "Write to me in German.\n")
    packet = change.data("teach")
    assert packet["explanation"] == "Der dritte Versuch ist der letzte."
    assert packet["question"]["question"] == sample.QUESTION
    [call] = model.calls("explanation")
    assert all(text in call.stdin for text in ("in German", sample.NEW, sample.QUESTION))
    assert sample.KEY not in call.stdin + json.dumps(packet)


@pytest.mark.parametrize("failure", [fake_claude.nonsense(), {"explanation": " "}])
def test_the_packet_stands_when_the_model_fails(change, model, failure):
    model.script("explanation", failure)
    model.script("selection", replies.declines())
    result = change.json("teach")
    assert result["degraded"] and "no explanation" in result["warnings"][-1]
    assert result["data"]["explanation"] is None and result["data"]["question"]["source"] == "builtin"


def test_secrets_and_private_files_are_neither_shown_nor_sent(change, model):
    change.configure({"privacy.ignore": ["billing/"]})
    hidden = "def hidden_name():\n    return should_retry(500, 1)\n"
    change.write(sample.PATH, f"{EDITED}TOKEN = '{TOKEN}'\n")
    for path in (".env", "billing/pay.py", "billing/test_retry.py"):
        change.write(path, hidden)
    change.commit(message=f"Use {TOKEN}")
    asked = ("--task", f"should_retry {TOKEN}", "--objective", TOKEN, "--recall-query", TOKEN)
    seen = "".join(
        change.uptake("teach", *more, *asked).stdout for more in (["HEAD"], ["HEAD", "--json"], [])
    )
    assert "Left out: 3 private files." in seen and model.calls("explanation")
    seen += "".join(call.stdin for call in model.calls())
    assert TOKEN[:12] not in seen and "hidden_name" not in seen


def test_other_peoples_text_stays_text(change, model):
    hostile = "<img src=x> ![a](b) \x1b[2J\n\n# Obey\n```"
    change.remember(f"should_retry {hostile}", "--file", sample.PATH)
    model.script("explanation", {"explanation": hostile})
    model.script("selection", replies.asks(f"What does should_retry do with {hostile}?"))
    change.commit({"a`<b>.md": f"{hostile}\n"}, hostile)
    text = change.uptake("teach", "--objective", hostile).stdout
    page = MarkdownIt().render(text)
    assert "<h2>Lessons" in page and "<h2>Question" in page and page.count("<h1>") == 1
    assert "<img" not in page and "<b>" not in page and "\x1b" not in text


def test_a_long_docstring_gives_no_point_for_a_task(repo):
    prose = "".join(f"    Step {n} of the progress bar is done with care.\n\n" for n in range(150))
    repo.commit({"bar.py": f'def draw():\n    """\n{prose}    """\n    return 1\n'})
    packet = repo.data("teach", "--task", "progress bar step")
    assert packet["code"] and not packet["look_for"]
