"""Authorship by line, from git-ai's notes."""

import json

import pytest

from uptake.changes.agent_notes import parsed

SESSION, LEGACY, PERSON = "s_c9883b05a2487d::t_9f8e7d6c5b4a32", "d9978a8723e02b52", "h_31dce776f88375"
METADATA = json.dumps({"schema_version": "authorship/3.0.0", "base_commit_sha": "", "prompts": {}})


def note(attested, metadata=METADATA):
    return f"{attested}---\n{metadata}"


def attach(known, commit, text):
    known.repo.git("notes", "--ref=ai", "add", "-f", "-m", text, commit)


def test_a_note_decides_by_line_even_if_it_comes_later_and_the_code_has_moved(known):
    one, two, three = map(known.function, ("one", "two", "three"))  # six lines each
    signed = known.commit({"my file.py": one + two + three, "b.py": known.function("unlisted")})
    unsigned = known.repo.commit({"c.py": known.function("plain") + known.function("helped")})
    known.repo.commit({"my file.py": three + one, "d.py": two})
    assert len(known.states()) == 4
    attach(known, signed, note(f'"my file.py"\n  {PERSON} 1-6\n  {SESSION} 7,8-10\n'))
    assert list(known.states()) == ["d.py::two"]
    attach(known, unsigned, note(f"c.py\n  {LEGACY} 9\n"))
    assert list(known.states()) == ["c.py::helped", "d.py::two"]
    attach(known, signed, "Not a note of git-ai's")
    known.repo.git("notes", "--ref=ai", "remove", unsigned)
    assert list(known.states()) == ["b.py::unlisted", "d.py::two", "my file.py::three", "my file.py::one"]


def test_notes_alone_are_enough(known):
    commit = known.repo.commit({"a.py": known.function("one")})
    assert known.states() == {}
    attach(known, commit, note(f"a.py\n  {SESSION} 1-999999999\n"))
    assert known.states(field="authorship") == {"a.py::one": "inferred"}


def test_a_lost_note_is_said_and_not_cached(known):
    commit = known.commit({"a.py": known.function("one") + known.function("two")})
    attach(known, commit, note(f"a.py\n  {SESSION} 2\n"))
    blob = known.repo.git("notes", "--ref=ai", "list", commit)
    file = known.repo.root / ".git/objects" / blob[:2] / blob[2:]
    aside = file.rename(file.with_name("aside"))
    assert known.repo.json("coverage")["degraded"]
    aside.rename(file)
    assert list(known.states()) == ["a.py::one"]


def test_keys_that_git_ai_writes_beyond_its_standard():
    text = note("a.py\n  human 1\n  ai_agent 2\n  00000000-0000-4000-8000-000000000000 3\n")
    assert parsed(text.encode()) == {"a.py": [range(2, 3), range(3, 4)]}


def test_odd_paths_and_line_ends():
    text = note(f'"a\tb\nc.py"\n  abc1234 1,3-4\né.py\r\n  {PERSON} 2\r\n')
    assert parsed(text.encode()) == {"a\tb\nc.py": [range(1, 2), range(3, 5)], "é.py": []}


@pytest.mark.parametrize(
    "text",
    [
        note(""),
        f"a.py\n  {SESSION} 1\n",
        note(f"  {SESSION} 1\n"),
        note("a.py\n  someone 1\n"),
        *(note(f"a.py\n  {SESSION} {lines}\n") for lines in ("0", "5-2", "1,", "x", "1-" + "9" * 5000)),
        *(
            note(f"a.py\n  {SESSION} 1\n", metadata)
            for metadata in ("{", "[]", "[" * 10_000, '{"schema_version": 3}', METADATA.replace("/3.", "/4."))
        ),
    ],
    ids=lambda text: text[-24:],
)
def test_a_note_that_is_malformed_or_says_nothing_is_passed_over(text):
    assert parsed(text.encode()) is None
