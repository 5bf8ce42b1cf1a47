"""A note on a page."""

import pytest

from support.notion import text_of

SECRET = "ghp_" + "Zx81Qw7LmN4pRt6Vb2Ys9KdE3fGh5JcU0aWo"
NOTE = f"""\
# Retries ✓

Keep **one** key, `as here`, and see [the guide](https://example.com/a) or [this](docs/a.md).<!-- quokka -->

## Steps
1. Send {SECRET}
   - once
     - only
> Slowly. <private>Ask the

quokka.</private>

```sh
make ship
```

| a | b |
|---|---|
"""


def test_markdown_becomes_blocks(repo, notion, sync):
    repo.remember("A lesson about a quokka.")
    assert sync("--note", repo.write("note.md", NOTE)) == (1, 0, 0, 0)
    [toggle] = notion.under()
    assert text_of(toggle).startswith("Retries ✓\n")
    blocks = notion.under(toggle["id"])
    assert [(block["type"], text_of(block).partition(":")[0]) for block in blocks] == [
        ("paragraph", "Keep one key, as here, and see the guide or this."),
        ("heading_2", "Steps"),
        ("numbered_list_item", "Send [REDACTED"),
        ("quote", "Slowly. [REDACTED"),
        ("code", "make ship"),
        ("code", "| a | b |\n|---|---|"),
    ]
    assert notion.texts(blocks[2]["id"]) == ["once", "only"]
    sent = str(notion.requests)
    assert "https://example.com/a" in sent and SECRET not in sent and "quokka" not in sent


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_note_saved_on_windows_is_the_same_note(repo, sync, encoding):
    sync("--note", "-", stdin=NOTE)
    assert sync("--note", repo.write("a.md", NOTE.replace("\n", "\r\n").encode(encoding))) == (0, 0, 0, 1)


def test_a_changed_note_takes_the_place_of_the_old_one(repo, notion, sync):
    sync("--note", "-", "--title", "Plan", stdin="First.")
    repo.remember("A lesson.")
    assert sync("--prune") == (1, 0, 0, 0)
    notion.fail(2, 503)
    assert repo.json("sync", "notion", "--note", "-", "--title", "Plan", stdin="Second.")["status"] == "error"
    assert notion.texts(notion.under()[0]["id"]) == ["First."]
    assert sync("--note", "-", "--title", "Plan", stdin="Second.") == (0, 1, 1, 0)
    note, lesson = notion.under()
    assert notion.texts(note["id"]) == ["Second."] and text_of(lesson).startswith("A lesson.")


def test_a_large_note_stays_within_the_limits(notion, sync):
    parts = [
        "*a* b " * 300,
        "é" * 120_000,
        "- wide\n" + "  - x\n" * 150,
        ("1. deep\n" + "   - y\n" * 60) * 20,
    ]
    assert sync("--note", "-", "--title", "Big", stdin="\n\n".join(parts)) == (1, 0, 0, 0)
    texts = list(map(text_of, notion.blocks.values()))
    assert [texts.count("x"), texts.count("y"), "".join(texts).count("é")] == [150, 1200, 120_000]
    assert {status for *_, status in notion.requests} == {200}


@pytest.mark.parametrize(
    ("content", "code"),
    [(b" \n", "empty"), (b"caf\xe9 noir", "bad_input"), (b"x" * 500_001, "too_large")],
    ids=["empty", "latin-1", "large"],
)
def test_refusals(repo, notion, content, code):
    assert repo.json("sync", "notion", "--note", repo.write("a.md", content))["error"]["code"] == code
    assert notion.requests == []
