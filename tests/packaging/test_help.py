"""`--help` and `--version`."""

import shlex
import sys
import tomllib
from pathlib import Path

import click
import yaml

from uptake.cli.command_list import DAILY, TASKS
from uptake.cli.main import uptake

ROOT = Path(__file__).parents[2]


def test_the_version_is_the_same_everywhere(repo):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert repo.uptake("--version").stdout == f"uptake {version}\n"
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == version


def test_the_first_help_fits_one_screen_and_leads_to_the_rest(repo):
    lines = repo.uptake("--help").stdout.splitlines()
    assert len(lines) <= 35 and max(map(len, lines)) <= 80
    assert set(DAILY) <= {line.split()[0] for line in lines if line}
    assert set(DAILY) <= {name for names in TASKS.values() for name in names}
    assert "`uptake help`" in lines[-1]


def test_help_with_a_name_is_that_commands_own_help(repo):
    for names in (["walk"], ["sync", "git"]):
        assert repo.uptake("help", *names).stdout == repo.uptake(*names, "--help").stdout
    misspelt = repo.uptake("help", "wlak")
    assert misspelt.returncode == 2 and "Did you mean walk?" in misspelt.stderr


def test_help_gives_each_command_its_own_summary_under_its_task(repo):
    sections = repo.uptake("help").stdout.split("\n\n")
    for task, names in TASKS.items():
        (section,) = (" ".join(each.split()) for each in sections if each.startswith(f"{task}:"))
        for name in names:
            summary = uptake.get_command(click.Context(uptake), name).get_short_help_str(100)
            assert summary and f"{name} {summary}" in section


def test_every_example_runs(repo):
    repo.commit_sample()
    repo.git("switch", "-qc", "side")
    repo.commit(
        {"src/limit.py": "def over(size):\n    if size > 9:\n        return True\n    return False\n"}
    )
    examples = [line[4:] for line in repo.uptake("help").stdout.splitlines() if line.startswith("  $ ")]
    assert len(examples) >= len(TASKS)
    for example in examples:
        done = repo.uptake(*shlex.split(example)[1:])
        assert done.returncode == 0, f"{example}: {done.stderr}"


def test_another_tools_word_leads_to_ours(repo):
    for typed, meant in {"search": "recall", "learn": "remember", "wrapup": "wrap-up"}.items():
        assert f"Did you mean {meant}?" in repo.uptake(typed).stderr


def test_help_imports_no_command(repo):
    imports = repo.run(sys.executable, "-I", "-v", "-m", "uptake", "--help").stderr
    assert "import 'uptake.cli.framework'" in imports
    modules = {module for names in TASKS.values() for module in names.values()}
    assert [module for module in modules if f"import 'uptake.cli.{module}'" in imports] == []
