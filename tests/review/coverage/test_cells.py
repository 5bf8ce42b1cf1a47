"""A notebook's cells in `coverage` and `quiz --path`."""

from support.notebooks import notebook

CELLS = ("md:# Sales", "df = load()\ndf = df.dropna()", "df.head()", "df = df.groupby('day')\ndf = df.sum()")


def test_a_cell_counts_without_a_branch_unless_it_is_one_line(known):
    known.commit({"a.ipynb": notebook(*CELLS), "b.py": known.function("load")})
    assert known.states(field="set_aside") == {
        "a.ipynb::<cell df>": None,
        "a.ipynb::<cell head>": "declaration",
        "a.ipynb::<cell df>#2": None,
        "b.py::load": None,
    }


def test_one_cell_is_named_by_its_number_or_its_name(known):
    known.commit({"a.ipynb": notebook(*CELLS)})
    assert list(known.states("a.ipynb::<cell df>")) == ["a.ipynb::<cell df>"]
    assert list(known.states("a.ipynb::4")) == ["a.ipynb::<cell df>#2"]
    assert known.asked("--path", "a.ipynb::4") == ["<cell df>#2"]
    assert "has no code" in known.repo.json("coverage", "a.ipynb::1")["error"]["message"]


def test_a_quiz_on_a_file_that_is_passed_over_says_why(known):
    known.commit({"a.ipynb": "{", "b.py": known.function("load").encode("utf-16")})
    for path, cause in {"a.ipynb": "not valid JSON", "b.py": "UTF-16"}.items():
        [warning] = known.repo.json("quiz", "--path", path)["warnings"]
        assert warning.startswith(path) and cause in warning
