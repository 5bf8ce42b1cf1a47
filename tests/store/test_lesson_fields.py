"""A field that only a newer version knows is kept, and one that an older version lacks is not reset."""

import json
import typing
from contextlib import closing

import pytest

from uptake.store import lessons, lifecycle, records
from uptake.store.lesson_fields import DEFAULTS, FIELDS, MAX_UNKNOWN_CHARS, ORIGINAL, RESERVED, Field
from uptake.store.lessons import PROJECT, Lesson

ID, FIRST, SECOND, THIRD = (digit * 32 for digit in "a123")
SECRET = "x7Kq!9zWv2"


@pytest.fixture
def store(tmp_path):
    with closing(lifecycle.open_store(tmp_path)) as opened:
        yield opened


@pytest.fixture
def lesson(store):
    fields = DEFAULTS | {"status": "active", "content": "a", "category": "gotchas", "categorised_by": "rules"}
    return lessons.add(store, Lesson(**fields, at=100, source="person"), PROJECT, "person")


def revision(id, parent=None, **fields):
    envelope = {"type": "lesson", "scope": "project", "id": ID, "at": 100, "source": "person", "note": ""}
    said = {"status": "active", "content": "Retry twice.", "category": "gotchas", "categorised_by": "person"}
    return envelope | {"revision": id, "parent": parent, "revised_at": 100, "actor": "person"} | said | fields


def bring(repo, *revisions):
    file = repo.root.with_name("given.jsonl")
    file.write_text("\n".join(map(json.dumps, [{"type": "uptake-export", "version": 1}, *revisions])))
    return repo.data("import", file)


def exported(repo):
    rows = map(json.loads, repo.uptake("export", "--to", "jsonl").stdout.splitlines())
    return sorted((row for row in rows if row["type"] == "lesson"), key=lambda row: row["revision"])


def edited(repo, title):
    """What a local edit sends out."""
    repo.data("edit", "l-aaaa", "--title", title)
    (sent,) = [row for row in exported(repo) if row["title"] == title]
    return sent


def test_the_table_agrees_with_the_record_and_the_schema(store, lesson):
    columns = {row["name"] for row in store.rows("PRAGMA table_info(lesson)")}
    assert columns == Lesson.__annotations__.keys() >= DEFAULTS.keys()
    names = list(Lesson.__annotations__)
    assert set(names[names.index("status") : names.index("digest")]) == DEFAULTS.keys()
    for name, field in FIELDS.items():
        assert field.required or getattr(Lesson, name, field.default) == field.default
        if name not in ORIGINAL:  # an older store must be able to do without it
            assert hasattr(Lesson, name) and not field.default and not field.required
            assert field.form == Field.form or typing.get_origin(field.form) in (list, dict)
    (sent,) = [fields for kind, fields in records.every(store) if kind == "lesson"]
    assert sent.keys() - FIELDS.keys() <= RESERVED and RESERVED.isdisjoint(FIELDS)


def test_a_misspelt_field_is_refused(store, lesson):
    for wrong in ("titel", "scope"):
        with pytest.raises(TypeError, match=wrong):
            lesson.but(**{wrong: "t"})
    for wrong in ("titel", "cues"):
        with pytest.raises(TypeError, match=wrong):
            lessons.revise(store, lesson, "person", "", 200, **{wrong: None})


def test_an_old_revision_reads_with_defaults_and_merges(store, lesson):
    store.run("UPDATE revision SET fields = json_remove(fields, '$.topic', '$.anchors')")
    (old,) = lessons.revisions(store, lesson)
    assert old.fields == lesson.fields
    theirs = lesson.but(topic="retries", head="f" * 32)
    lessons.receive(store, theirs, lessons.revision_of(theirs, old.id, "person", ""), 200)
    assert lessons.find(store, lesson.id).fields == theirs.fields


def test_an_unknown_field_is_redacted_merged_and_sent_on(repo):
    check = {"pattern": "rm -rf", "enforced": True, "password": SECRET}
    bring(repo, revision(FIRST), revision(SECOND, FIRST, check=check), revision(THIRD, FIRST, topic="t"))
    sent = edited(repo, "Retries")
    assert sent["check"] == check | {"password": sent["check"]["password"]} and sent["topic"] == "t"
    assert SECRET not in json.dumps(exported(repo))


@pytest.mark.parametrize("parent", [None, FIRST, SECOND], ids=["unrelated", "concurrent", "later"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_revision_that_lacks_a_field_does_not_reset_it(repo, parent, order):
    given = [revision(FIRST), revision(SECOND, FIRST, owner="ops"), revision(THIRD, parent, tags=["old"])]
    bring(repo, *given[::order])
    assert "owner" not in exported(repo)[2]
    sent = edited(repo, "Retries")
    assert (sent["owner"], sent["tags"]) == ("ops", ["old"])


def test_only_a_change_to_empty_clears_a_field(repo):
    bring(repo, revision(FIRST), revision(SECOND, FIRST, owner="ops"), revision(THIRD, FIRST, owner=None))
    sent = edited(repo, "Retries")
    assert sent["owner"] == "ops"
    bring(repo, revision("e" * 32, sent["revision"], owner=None))
    assert edited(repo, "Again")["owner"] is None


@pytest.mark.parametrize("value", ["word " * MAX_UNKNOWN_CHARS, [[[[[[["deep"]]]]]]]], ids=["long", "deep"])
def test_an_unknown_field_past_the_limit_is_refused(repo, value):
    bring(repo, revision(FIRST), revision(SECOND, FIRST, extra=value))
    assert [row["revision"] for row in exported(repo)] == [FIRST]


def test_fields_that_are_too_long_only_together_leave_a_revision_that_others_accept(repo):
    half = "word " * (MAX_UNKNOWN_CHARS // 8)
    bring(repo, revision(FIRST), revision(SECOND, FIRST, one=half), revision(THIRD, FIRST, two=half))
    sent = edited(repo, "Retries")
    assert sent["one"] == half and "two" not in sent and exported(repo)[2]["two"] == half


def test_a_file_keeps_unknown_fields_and_gets_back_those_that_an_older_version_dropped(repo):
    repo.commit_sample()
    bring(repo, revision(FIRST, enforced=True))
    repo.data("sync", "git")
    (file,) = repo.root.glob(".uptake/lessons/*.md")
    by_hand = f"---\nowner: ops\npassword: {SECRET}\nscope: personal\nstatus: merged\n"
    file.write_text(file.read_text().replace("---\n", by_hand, 1))
    sent = edited(repo, "Retries")
    assert [sent[name] for name in ("owner", "enforced", "scope")] == ["ops", True, "project"]
    assert sent["status"] == "active"
    repo.data("sync", "git")
    (file,) = repo.root.glob(".uptake/lessons/*.md")  # no commit has it, so it took its new title's name
    assert "owner: ops\n" in file.read_text() and SECRET not in file.read_text()

    file.write_text(file.read_text().replace("owner: ops\n", "").replace("twice", "once"))
    assert repo.data("sync", "git")["written"] and not repo.data("sync", "git")["written"]
    assert "owner: ops\n" in file.read_text() and "Retry once." in file.read_text()

    file.write_text(file.read_text().replace("owner: ops\n", "owner:\n"))
    assert edited(repo, "Again")["owner"] == ""
