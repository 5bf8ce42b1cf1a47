"""`select --input`."""

import json
from pathlib import Path

import pytest

from uptake.context.chunks import Limits
from uptake.context.select.given import select_given
from uptake.context.workspace import Workspace
from uptake.core.errors import UptakeError

SAMPLE = Path(__file__).with_name("lcs-chunks.json")
SELECT = ("select", "--focus", "retry carrier timeout", "--input")


def chunk(id, **fields):
    return {"id": id, "source": f"src/{id}.ts", "kind": "code", "content": f"carrier {id}"} | fields


@pytest.fixture
def select(repo):
    def run(document, changed=()):
        file = repo.write("in.json", document if isinstance(document, bytes) else json.dumps(document))
        return select_given(Workspace.at(str(repo.root)), str(file), "carrier", changed, Limits(999, 9, 0.1))

    return run


def names(selection):
    return [each.symbol for each in selection.chunks]


def test_the_sample_keeps_what_matters_and_its_output_can_be_read_again(repo):
    result = repo.json(*SELECT, SAMPLE)
    data = result["data"]
    kept = [each["symbol"] for each in data["chunks"]]
    assert kept == ["retry-code", "retry-test", "carrier-spec", "retry-memory"]
    assert data["suppressed"] == {"no_match": 3, "near_duplicate": 1}
    again = repo.data(*SELECT, "-", stdin=json.dumps(result))
    assert [each["symbol"] for each in again["chunks"]] == kept


@pytest.mark.parametrize("changed", [(), ("src/apple.ts", "src/pear.ts")])
@pytest.mark.parametrize(
    ("field", "low", "high"),
    [
        ("kind", "doc", "code"),
        *((hint, 0.1, 0.9) for hint in ("certainty", "recency", "teachingValue", "priority")),
    ],
)
def test_each_field_changes_the_order(select, field, low, high, changed):
    for first, second, order in ((low, high, ["pear", "apple"]), (high, low, ["apple", "pear"])):
        assert (
            names(select([chunk("apple", **{field: first}), chunk("pear", **{field: second})], changed))
            == order
        )


def test_a_changed_file_and_its_test_come_first_without_a_match(select):
    test = chunk("check", source="test/pear.test.ts", kind="test", content="expect(ripe)")
    given = [chunk("apple", priority=1), test, chunk("pear", source="./src/pear.ts", content="ripen()")]
    assert names(select(given, ["src/pear.ts"])) == ["pear", "check", "apple"]


def test_the_scan_policy_applies_to_files_and_not_to_other_sources(select):
    selection = select([
        chunk("env", source=".env"),
        chunk("lib", source="node_modules/a/b.js"),
        chunk("old", kind="log", recency=0),
        chunk("blank", source="carrier.ts", content=" "),
        chunk("talk", source="chat/password-reset", kind="chat", content='carrier password = "Zq7xJv9kWp2f"'),
    ])  # fmt: skip
    assert selection.suppressed == {"sensitive": 1, "generated": 1, "stale": 1, "empty": 1}
    assert "Zq7x" not in selection.chunks[0].content


def test_a_file_as_windows_saves_it_reads_the_same(select):
    text = json.dumps([chunk("apple", kind=" Code", content="carrier\r\nline\r\n", priority="0.5")])
    for encoding in ("utf-8-sig", "utf-16"):
        assert [(c.content, c.end_line) for c in select(text.encode(encoding)).chunks] == [
            ("carrier\nline", 2)
        ]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (b"", "is empty"),
        (b'{"chunks": [', "not valid JSON"),
        (b'["\xe9"]', "not UTF-8"),
        ({}, "no list of chunks"),
        ({"selected": []}, "no list of chunks"),
        ([chunk("a"), {"source": "b"}], "chunk 2"),
        ([chunk("a", kind="poem")], "none of code, test"),
        ([chunk("a", priority=7)], "priority"),
    ],
)
def test_an_unknown_shape_is_an_error_with_its_cause(select, document, cause):
    with pytest.raises(UptakeError, match=cause):
        select(document)


def test_an_empty_list_is_no_error(select):
    assert select({"chunks": []}).chunks == []
