import json
from contextlib import suppress

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from support.fuzzing import damaged, text_of
from uptake.core.errors import UptakeError
from uptake.lessons.drafts import LessonDraft
from uptake.store.lessons import Lesson
from uptake.sync.git import file_format
from uptake.text import front_matter

YAML = ("---\n", "...", ": ", " #", "- ", "[", "{", "}", "&a ", "*a", "!!", "|", ">", "no", "1.10", "? ", "%")
WORDS = text_of(*YAML, "\ntitle: ", "<<<<<<< ", "\\U99999999", "token=aB3dE5fG7hJ9kL1m", "ß", "İ", size=5)
ID = "0123456789abcdef" * 2
WRITTEN = """---
title: Retries: four at most
tags: [carrier, "limits"]
created: 2026-03-05T10:00:00Z
anchors:
- src/retry.py::backoff
- path: src/
---
The carrier bans a fifth try.
"""


def lesson_of(fields):
    return Lesson(**file_format.fields_of(fields), id=ID, at=1_700_000_000)


@given(WORDS, WORDS, WORDS, st.lists(WORDS, max_size=2), WORDS, st.lists(WORDS, max_size=2))
@example("a\r\r\nb", "", "a\x85b", [], "", ["\x85"])
@example("<<<<<<< ", "", "", [], "token=aB3dE5fG7hJ9kL1m", [])
def test_a_lesson_comes_back_from_its_file_as_it_was(content, title, context, tags, topic, paths):
    anchors = [{"path": f"src/x{path}".replace("..", "")} for path in paths if "\0" not in path]
    try:
        draft = LessonDraft(f"{content}.", title, context, "gotchas", tags, topic, anchors)
    except UptakeError:
        assume(False)
    text = file_format.render(lesson_of(vars(draft)))
    for saved in (text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")):
        parsed = file_format.parse(saved)
        assert (parsed.id, parsed.created, parsed.fields) == (
            ID,
            1_700_000_000,
            file_format.fields_of(vars(draft)),
        )


@given(damaged(WRITTEN.encode(), WORDS.map(str.encode) | st.binary(max_size=3)))
def test_a_damaged_file_is_a_fault_or_a_lesson_that_can_be_written_back(data):
    try:
        fields = file_format.parse(data).fields
    except file_format.BadLessonFile as fault:
        assert str(fault).encode()
    else:
        assert file_format.parse(file_format.render(lesson_of(fields)).encode()).fields == fields


@given(text_of(*YAML, "\nname: ", '"\\U99999999"', '"\\UFFFFFFFF"', "%YAML 1.1"), text_of("---\n"))
def test_front_matter_is_only_text_and_leaves_the_body_alone(header, body):
    with suppress(ValueError):
        fields, rest = front_matter.split(f"---\n{header}\n---\n{body}")
        assert rest.endswith(body)
        assert json.loads(json.dumps(fields)) == fields


def test_a_topic_is_redacted_before_it_loses_its_capitals():
    assert LessonDraft("Rotate it.", topic="Key AKIA" + "QWERTYUIOP2345ZX").topic.startswith("key [redacted")


def test_a_lesson_that_redaction_would_push_past_the_limit_is_refused():
    secret = " password=x7Kq!9z"
    assert LessonDraft("Rotate it.", title=secret).title.startswith("password=[REDACTED")
    with pytest.raises(UptakeError, match="limit of 200"):
        LessonDraft("Rotate it.", title=secret.rjust(200, "a"))


def test_an_alias_is_read_and_an_escape_past_unicode_is_named():
    assert front_matter.split("---\na: &x [b]\nc: *x\n---\n") == ({"a": ["b"], "c": ["b"]}, "")
    with pytest.raises(ValueError, match="not valid YAML"):
        front_matter.split('---\na: "\\UFFFFFFFF"\n---\n')
