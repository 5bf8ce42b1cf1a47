"""Text in `<private>` tags is dropped, however they are typed and wherever it comes in."""

import pytest

from uptake.core.plain_text import clean
from uptake.core.redaction import redact

CLOSED = [
    "<private>a <private>b</private> QUOKKA</private>",
    "<private>a</private> QUOKKA</private>",
    "<PRIVATE>QUOKKA</Private>",
    "< private >QUOKKA< / private >",
    '<private reason="a & b">QUOKKA</private>',
    "<private note>QUOKKA</private >",
    "<private\n>a\nQUOKKA\n</private\n>",
    "&lt;private&gt;QUOKKA&lt;/private&gt;",
    r"\<private\>QUOKKA\</private\>",
    r"<private>QUOKKA<\private>",
]
UNPAIRED = [
    "<private> QUOKKA",
    "<private>\nQUOKKA",
    "<private>a <private>b</private> QUOKKA",
    "<private>a</private>\nQUOKKA\n</private>",
    '<private for="me"> QUOKKA',
    "<private/> QUOKKA <private/>",
    "<privte>QUOKKA</private>",
    "<private QUOKKA</private>",
    "<private>QUOKKA</privat>",
]


@pytest.mark.parametrize("marked", CLOSED)
@pytest.mark.parametrize("drop", [clean, redact])
def test_only_what_is_between_the_tags_goes(drop, marked):
    left = drop(f"Ship on Monday {marked} at noon")
    assert "QUOKKA" not in left and left.startswith("Ship on Monday ") and left.endswith(" at noon")
    assert left.count("\n") == marked.count("\n") and drop(left) == left


@pytest.mark.parametrize("marked", UNPAIRED)
def test_a_typed_tag_without_its_partner_hides_all_that_it_could_mean(marked):
    assert "QUOKKA" not in clean(f"Ship on Monday {marked}")


@pytest.mark.parametrize("text", ["Paste <private key> here.", "Use <private-ip> or <privateKey>."])
def test_a_placeholder_is_no_tag(text):
    assert clean(text) == text


@pytest.mark.parametrize("code", ["fn sign(key: Key<Private>) {}\n", 'END = "</private>"\nx = 1\n'])
def test_code_may_mention_a_tag(code):
    assert redact(code) == code


def test_no_field_of_a_lesson_or_note_keeps_it(repo):
    repo.commit_sample()
    marked = "<private>a <private>b</private> QUOKKA</private>"
    fields = [f"--{name}=Open {marked}" for name in ("title", "context", "topic")]
    repo.remember(f"Ship on Monday {marked}", *fields, "--tags=x,<private>a,QUOKKA,b</private>")
    repo.data("note", "The cache is cold on Mondays <private> QUOKKA")
    stored = b"".join(path.read_bytes() for path in repo.private.rglob("*") if path.is_file())
    assert b"Ship on Monday" in stored and b"cache is cold" in stored and b"quokka" not in stored.lower()
