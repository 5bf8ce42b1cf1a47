"""What counts as a lesson in a comment, a commit message and a summary."""

import pytest

from uptake.lessons.extraction import comments, summaries
from uptake.lessons.extraction.markers import is_placeholder, passages


def read(path, text):
    found = comments.in_comments(path, text, comments.lexer_for(path, text))
    return [(passage.text, symbol and symbol.name) for passage, symbol in found]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        *(
            (f"a.{e}", "# LEARNING: Keep it\n# sorted.\n")
            for e in "py rb sh yaml toml r pl ex tf ps1 jl".split()
        ),
        *((f"a.{e}", "// LEARNING: Keep it\n// sorted.\n") for e in "js jsx ts tsx mts go rs c cpp".split()),
        *(
            (f"a.{e}", "// LEARNING: Keep it\n// sorted.\n")
            for e in "java kt swift cs dart scala zig".split()
        ),
        *(
            (f"a.{e}", "/**\n * LEARNING: Keep it\n * sorted.\n */\n")
            for e in "js ts go rs java css c".split()
        ),
        *((f"a.{e}", "-- LEARNING: Keep it\n-- sorted.\n") for e in "sql lua hs elm".split()),
        *((f"a.{e}", "<!-- LEARNING: Keep it\n  sorted. -->\n") for e in "html xml vue svelte".split()),
        *((name, "# LEARNING: Keep it sorted.\n") for name in ("Dockerfile", "Makefile", ".gitignore")),
        ("a.fs", "// LEARNING: Keep it sorted.\n"),
        ("a.j2", "{# LEARNING: Keep it sorted. #}\n"),
        ("a.tsx", "f(<p>{/* LEARNING: Keep it sorted. */}</p>)\n"),
        ("a.clj", ";; LEARNING: Keep it sorted.\n"),
        ("a.ini", "; LEARNING: Keep it sorted.\n"),
        ("a.erl", "%% LEARNING: Keep it sorted.\n"),
        ("a.ml", "(* LEARNING: Keep it sorted. *)\n"),
        ("a.hs", "{- LEARNING: Keep it sorted. -}\n"),
        ("a.lua", "--[[ LEARNING: Keep it sorted. ]]\n"),
        ("a.rb", "=begin\nLEARNING: Keep it sorted.\n=end\n"),
        ("a.rs", "/// LEARNING: Keep it\n/// sorted.\n"),
        ("a.php", "<?php\n// LEARNING: Keep it sorted.\n"),
        ("a.vue", "<script>\n// LEARNING: Keep it sorted.\n</script>\n"),
        ("a.py", '"""LEARNING: Keep it sorted."""\n'),
        ("a.py", "f()  # LEARNING: Keep it\n     # sorted.\n# About g.\ng()\n"),
        ("a.py", "f()  # noqa  # LEARNING: Keep it sorted.\n"),
        ("a.py", "#Learning: Keep it sorted.\n# TODO: more\n"),
        ("a.js", "f(/* LEARNING: Keep it sorted. */ 1) // other\n"),
        ("a.js", "/* LEARNING: Keep it sorted. */\n/* other */\n"),
        ("a.js", "/**\n * LEARNING: Keep it sorted.\n * @param x the list\n */\n"),
        ("A.PY", "# LEARNING: Keep it sorted.\n#\n# Something else.\n"),
        ("bin/run", "#!/usr/bin/env node\n// LEARNING: Keep it sorted.\n"),
    ],
)
def test_comment_syntax(path, text):
    assert read(path, text) == [("Keep it sorted.", None)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'x = "# LEARNING: no"\n'),
        ("a.py", 'x = """\n# LEARNING: no\n"""\n'),
        ("a.py", 'f(\n    """\n    LEARNING: no\n    """\n)\n'),
        ("a.js", "const x = `\n// LEARNING: no\n`\n"),
        ("a.go", "var x = `\n// LEARNING: no\n`\n"),
        ("a.sh", "cat <<EOF\n# LEARNING: no\nEOF\n"),
        ("a.py", "# Finds LEARNING: markers.\n# MACHINE LEARNING: no\n"),
        ("a.py", "# It is about machine\n# learning: no\n"),
    ],
)
def test_strings_and_mentions_are_no_lessons(path, text):
    assert read(path, text) == []


def test_a_comment_belongs_to_the_symbol_below_it_or_around_it():
    text = (
        "# LEARNING: file\n\n# LEARNING: above\n@cache\ndef f():\n    # LEARNING: inside\n    return 1\n"
        'class A:\n    """LEARNING: docstring"""\n    def g(self):\n        return 2  # LEARNING: trailing\n'
        "    # LEARNING: method\n    def h(self):\n        pass\n"
    )
    expected = {
        "file": None,
        "above": "f",
        "inside": "f",
        "docstring": "A",
        "trailing": "A.g",
        "method": "A.h",
    }
    assert dict(read("a.py", text)) == expected
    assert read("a.rs", "/// LEARNING: doc\n#[inline]\nfn f() {}\n") == [("doc", "f")]
    assert read("a.ts", "/**\n * LEARNING: doc\n *\n * @returns 1\n */\nexport function f() {}\n") == [
        ("doc", "f")
    ]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Fix\n\nLEARNING: One\nline more.\nLEARNING: Two\n\nOther.", ["One line more.", "Two"]),
        ("LEARNING: Use Vec<T>\nCo-authored-by: A <a@example.com>", ["Use Vec<T>"]),
        ("Signed-off-by: A\nLEARNING: One\n  folded\nFixes #12", ["One folded"]),
        ("* LEARNING: One\n* Fix a typo", ["One"]),
        ("LEARNING:\n- One\n  more\n- Two", ["One more", "Two"]),
        ("LEARNING:\nOne", ["One"]),
        ("Fix it. LEARNING: One. LEARNING: Two", ["One.", "Two"]),
        ("Read LEARNING: markers\n\n```\nLEARNING: example\n```", []),
    ],
)
def test_commit_messages(message, expected):
    assert [passage.text for passage in passages(message.split("\n"))] == expected


SUMMARY = """\
# Summary
- Not one
```
## Learnings Captured
- Fenced
```
## 2. challenges encountered:
- One
  wrapped
  - because
### Later
1. Two
## Next
- Not one either

**Learnings Captured**
* [x] Three

**Files:**
* a.py

<!-- LEARNING: Four -->
`<!-- LEARNING: quoted -->`
"""


def test_summaries():
    tokens = summaries.parse(SUMMARY)
    assert [p.text for p in summaries.in_sections(tokens)] == ["One wrapped\n- because", "Two", "Three"]
    assert [(p.text, p.line) for p in summaries.in_html_comments(tokens)] == [("Four", 22)]


def test_placeholders():
    empty = [
        "None",
        "_none._",
        "N/A",
        "(none yet)",
        "No major challenges encountered",
        "[Describe it]",
        "...",
    ]
    assert all(map(is_placeholder, empty))
    assert not any(map(is_placeholder, ["Flaky sandbox", "None is not a valid key", "缓存会过期"]))
