import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.fuzzing import damaged, text_of
from uptake.lessons.extraction import comments, markers, summaries

SENTENCES = st.lists(
    st.sampled_from(["retry", "Après", "漢字", "x=1", "it's", "`a`", "(b)", "50%"]), min_size=1
)
SYNTAX = (
    "LEARNING: ",
    "learnings:",
    "# ",
    "// ",
    "/*",
    "*/",
    "<!--",
    "-->",
    '"""',
    "- ",
    "```",
    "> ",
    "=begin",
)
NOISE = text_of(*SYNTAX, "\n## Learnings captured\n", "def f():", "{", "Signed-off-by: a", "<?php ")
SUMMARY = "# Session\n\n## Learnings captured\n\n- One\n  - under it\n- [x] Two\n\n<!-- LEARNING: Three -->\n"
COMMENTS = {
    "a.py": ("# ", "# ", ""),
    "a.ts": ("/* ", " * ", " */"),
    "a.go": ("// ", "// ", ""),
    "a.sql": ("-- ", "-- ", ""),
    "a.html": ("<!-- ", "  ", " -->"),
}


def in_code(path, text):
    return [passage for passage, _ in comments.in_comments(path, text, comments.lexer_for(path, text))]


def in_markdown(text):
    tokens = summaries.parse(text)
    return [*summaries.in_sections(tokens), *summaries.in_html_comments(tokens)]


@given(
    st.sampled_from(list(COMMENTS)),
    st.lists(SENTENCES.map(" ".join), min_size=1, max_size=3),
    st.integers(0, 3),
)
def test_a_wrapped_comment_is_one_lesson_at_its_line(path, lines, above):
    opener, margin, closer = COMMENTS[path]
    text = "\n" * above + f"{opener}LEARNING: " + f"\n{margin}".join(lines) + f"{closer}\n\nx\n"
    assert in_code(path, text) == [markers.Passage(" ".join(lines), above + 1)]


@given(st.sampled_from([*COMMENTS, "a.rb", "a.php", "a.sh", "a.yaml"]), NOISE)
def test_a_lesson_in_code_is_made_of_the_files_words_and_names_its_line(path, text):
    opener, _, closer = COMMENTS.get(path, ("<?php # " if path == "a.php" else "# ", "", ""))
    text = f"{opener}LEARNING: Planted{closer}\n\n{text}".replace("\r\n", "\n")
    found = in_code(path, text)
    assert markers.Passage("Planted", 1) in found
    for passage in found:
        assert "learning" in text.split("\n")[passage.line - 1].lower()
        assert all(word in text for word in passage.text.split())


@given(NOISE | damaged(SUMMARY, text_of(*SYNTAX, size=2)))
def test_a_lesson_in_markdown_is_made_of_the_files_words(text):
    text = f"<!-- LEARNING: Planted -->\n\n{text}".replace("\0", "")
    found = in_markdown(text)
    assert "Planted" in [passage.text for passage in found]
    for passage in found:
        assert all(word in text for word in passage.text.split())


@given(NOISE, SENTENCES.map(" ".join))
def test_nothing_after_a_blank_line_changes_a_commits_lesson(rest, lesson):
    first = next(markers.passages(f"Subject\n\nLEARNING: {lesson}\n\n{rest}".split("\n")))
    assert first == markers.Passage(lesson, 3)


@pytest.mark.parametrize("opening", ["- ", "> ", "*", "[", "!["])
def test_deep_nesting_does_not_hide_a_later_section(opening):
    closing = {"*": "*", "[": "](a)", "![": "](a)"}.get(opening, "")
    text = f"## Learnings captured\n\n- One\n\n# Other\n\n{opening * 3000}a{closing * 3000}\n"
    assert [passage.text for passage in in_markdown(text)] == ["One"]
