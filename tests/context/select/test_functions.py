"""Which parts of a file are shown, and where a selection stops."""

from textwrap import indent

from support.notebooks import LEAK, notebook


def command(group, verb, flag="quiet", length=6):
    steps = "".join(f"    show({group}, {verb}, {flag}, step{n})\n" for n in range(length))
    return f"def {group}_{verb}({flag}):\n{steps}\n\n"


def test_the_function_that_is_meant_leads_and_its_faint_neighbours_are_left(repo, choose):
    others = [(group, verb) for group in ("keys", "logs", "models") for verb in ("list", "edit")]
    repo.commit({"cli.py": "".join(command(*each) for each in others) + command("tools", "list")})
    selection = choose("add a --json flag to tools list")
    assert [chunk.symbol for chunk in selection.chunks] == ["tools_list"]
    assert selection.dropped == [("the rest of cli.py", "low_rank")]


def test_beside_a_clear_winner_a_long_function_must_be_named(repo, choose):
    lengths = {"tools": 45, "models": 60}
    repo.commit(
        {"cli.py": "".join(command(group, "list", f"{group}_flag, tools", n) for group, n in lengths.items())}
    )

    def shown(focus):
        return {chunk.symbol for chunk in choose(focus).chunks}

    assert shown("add a flag to tools list") == {"tools_list"}
    assert shown("add a flag to tools list and models list") == {"tools_list", "models_list"}
    assert shown("add a flag to the list of tools") == {"tools_list", "models_list"}


def test_a_function_named_in_plain_words_is_a_match_whatever_else_is_said(repo, choose):
    repo.commit({"cli.py": command("aliases", "remove") + command("keys", "list")})
    assert [chunk.symbol for chunk in choose("aliases remove should fail nicely").chunks] == [
        "aliases_remove"
    ]
    assert choose("shell aliases should fail nicely").chunks == []


def test_a_class_that_is_named_keeps_its_long_methods(repo, choose):
    about = "    Runs a command to capture its stderr and stdout separately.\n" * 45
    method = indent(command("invoke", "it", "CliRunner", 50), "    ")
    repo.commit({"run.py": f'class CliRunner:\n    """\n{about}    """\n\n{method}'})
    shown = [chunk.symbol for chunk in choose("CliRunner should capture stderr").chunks]
    assert shown == ["CliRunner", "CliRunner.invoke_it"]


def test_functions_that_match_alike_all_come_before_a_test(repo, choose):
    verbs = {"add": "quiet", "edit": "force", "drop": "ask"}
    repo.commit({
        "cli.py": "".join(command("tools", *each) for each in verbs.items()),
        "tests/test_cli.py": "def test_tools():\n    assert tools(run)\n    assert tools(again)\n",
    })  # fmt: skip
    assert [chunk.kind for chunk in choose("tools").chunks] == ["code", "code", "code", "test"]


def test_a_notebook_is_shown_by_the_cell_and_without_its_outputs(repo, choose):
    cells = (
        "md:# Fares\n\n" + "Prose about nothing. " * 150,
        "rate = 2\n",
        "fare = tariff(zone)\n",
        "tip = 1\n",
    )
    repo.commit({"a.ipynb": notebook(*cells)})
    [chunk] = choose("tariff zone").chunks
    assert (chunk.content, chunk.symbol) == ("fare = tariff(zone)", "<cell fare>")
    assert chunk.heading.startswith("a.ipynb, cell 3, lines 1-1")
    assert choose(LEAK).chunks == []
    repo.write("a.ipynb", notebook(*cells[:3], "tip = 2\n", run=2))
    changed = [chunk for chunk in choose("", ["a.ipynb"]).chunks if "changed here" in chunk.reasons]
    assert [chunk.content for chunk in changed] == ["tip = 2"]


def test_code_that_cannot_be_read_is_counted_and_listed_with_its_reason(repo):
    repo.commit({"a.py": command("tools", "list"), "b.ipynb": "{", "c.py": "C = 1\n".encode("utf-16")})
    data = repo.data("select", "--focus", "tools", "--debug")
    assert data["scan"]["ignored"] == {"invalid_notebook": 1, "encoding": 1}
    assert [(file["path"], file["cause"]) for file in data["passed_over"]] == [
        ("b.ipynb", "invalid_notebook"),
        ("c.py", "encoding"),
    ]
    assert "c.py: It is in UTF-16" in repo.uptake("select", "--focus", "tools", "--debug").stderr
