"""A notebook's script, and its symbols."""

import json

import pytest

from support.notebooks import LEAK, notebook
from uptake.code.complexity import has_behaviour
from uptake.code.dependencies import Dependencies
from uptake.code.repo_view import RepoView
from uptake.code.symbol_diff import FileChange, symbol_changes
from uptake.code.symbols import symbols
from uptake.core import git_files
from uptake.core.files import read_source
from uptake.core.notebooks import place, script_of
from uptake.core.passed_over import passed_over

CELLS = (
    "md:# Sales\n\n![chart](data:image/png;base64,leakedword==)",
    "%matplotlib inline\n!pip install pandas\nimport pandas as pd",
    "LIMIT = 3\n\ndef clean(rows):\n    return rows[:LIMIT]",
    "df = pd.read_csv('a.csv')\ndf = clean(df)",
    "",
    "%%sql\nSELECT * FROM sales WHERE total > 3",
)


def script(*cells, **how):
    return script_of(notebook(*cells, **how).encode()).decode()


def names(text):
    return [symbol.name for symbol in symbols("a.ipynb", text) if has_behaviour("a.ipynb", symbol)]


def changes(before, after):
    found = symbol_changes([FileChange("a.ipynb", script(*before), script(*after))])
    return [(each.name, [text for _, text in each.removed + each.added]) for each in found]


def test_a_script_has_only_the_cells_and_is_the_same_after_another_run():
    text = script(*CELLS)
    assert LEAK not in text and text == script(*CELLS, run=2)
    assert names(text) == ["LIMIT", "clean", "<cell df>", "<cell sql>"]
    line = text.split("\n").index("df = clean(df)") + 1
    assert place("a.ipynb", line, text) == "a.ipynb, cell 4, line 2"


def test_every_way_to_save_it_gives_the_same_script():
    saved = notebook("x = 'é'\ny = 2")
    document = json.loads(saved)
    document["cells"][0]["source"] = "x = 'é'\r\ny = 2\r\n"
    old = {"worksheets": [{"cells": [{"cell_type": "code", "input": ["x = 'é'\n", "y = 2"]}]}]}
    forms = [saved.replace("\n", "\r\n"), json.dumps(document, ensure_ascii=False), json.dumps(old)]
    scripts = {script_of(form.encode(code)) for form in forms for code in ("utf-8", "utf-8-sig", "utf-16")}
    assert scripts == {script_of(saved.encode())}


@pytest.mark.parametrize(
    "cell",
    [
        "if ready:\n    !ls -la {folder} # it's here\n    %cd ..",
        "files = !ls *.csv\nbest = %timeit -o f(1)",
        "!echo a \\\n   b (",
        "%%time\nx = f(1)",
        "%time x = f(\n    1)",
        "x = %time f(1)",
        "pd.read_csv?\n??clean",
        "pip install -U pandas",
        "x = (a\n     % b\n     != c)\ny = '''\n!kept\n'''",
        "# %%\nx = 1",
    ],
)
def test_magics_do_not_break_the_parse(cell):
    [symbol] = symbols("a.ipynb", script(cell))
    assert not symbol.node.has_error and symbol.cell.number == 1


def test_a_change_to_a_magic_is_a_change_and_a_broken_cell_spoils_no_other():
    assert changes(["!sort a > b"], ["!sort a < b"])
    assert changes([CELLS[5]], [CELLS[5].replace(">", "<")])
    assert "clean" in names(script("x = f('''", "def clean(): ...", "'''"))


def test_the_kernels_language_counts():
    assert names(script("md:It's", "function add(a) { return a }", language="JavaScript")) == ["add"]
    assert names(script("add <- function(a) a", "plot(x)", language="R")) == ["<cell add>", "<cell plot>"]


def test_cells_are_followed_when_others_come_between_and_when_their_name_changes():
    load, trim = "df = load(path)\ndf = df.dropna()", "df = df[df.total > 3]\nshow(df, wide=True)"
    assert changes([load, trim], ["md:New", trim, load]) == []
    assert changes([load, trim], [load, "df = other()", f"keep = 1\n{trim}"]) == [
        ("<cell df>#2", ["df = other()"]),
        ("<cell keep>", ["keep = 1"]),
    ]


def test_a_cell_uses_what_the_cells_above_it_last_defined(repo):
    first, second = "def f():\n    return 1 + 1 + 1", "def f():\n    return 2"
    cells = [first, "a = 0", second, "(b, a) = load()", "c = 3", "c = f()\na = a + c", first, "a = 9"]
    repo.write("a.ipynb", notebook(*cells))
    view = RepoView(str(repo.root), [])
    used = Dependencies(view).of("a.ipynb", view.symbols("a.ipynb")["<cell c>#2"])
    assert [each.symbol.cell.number for each in used] == [3, 4]


def test_a_search_finds_only_what_is_in_the_cells(repo):
    commit = repo.commit({"a.ipynb": notebook("if x:\n\ttidy(x)")})
    for where in (None, commit):
        found = [git_files.files_with_word(str(repo.root), where, w, ["*.ipynb"]) for w in ("tidy", "clean")]
        assert found == [["a.ipynb"], []]
        assert list(git_files.word_matches(str(repo.root), where, f"(tidy|{LEAK})", ["a.ipynb"])) == [
            ("a.ipynb", "tidy")
        ]


@pytest.mark.parametrize(
    ("name", "content", "cause", "words"),
    [
        ("a.ipynb", notebook("x")[:-40], "invalid_notebook", "not valid JSON"),
        ("a.ipynb", "[" * 100_000, "invalid_notebook", "not valid JSON"),
        ("a.ipynb", notebook("x").replace("\n ]", "\n<<<<<<< HEAD\n ]"), "invalid_notebook", "conflict"),
        ("a.ipynb", '{"cells": [3]}', "invalid_notebook", "no list of cells"),
        ("a.ipynb", '{"cells": [{"source": [{}]}]}', "invalid_notebook", "not text"),
        ("a.ipynb", notebook("x = 1\n" * 200_000), "too_large", "its cells"),
        ("a.py", "x = 1\n" * 200_000, "too_large", "1,000,000"),
        ("a.py", "x = 1\n".encode("utf-16"), "encoding", "UTF-16"),
    ],
    ids=range(8),
)
def test_a_file_with_no_text_has_a_cause(tmp_path, name, content, cause, words):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    found = passed_over(str(tmp_path), name)
    assert read_source(str(tmp_path), name) is None
    assert found.cause == cause and words in found.reason
