"""Git's arguments and output are known in one place."""

import ast
from pathlib import Path

import pytest

import uptake

SOURCE = Path(uptake.__file__).parent
RAW = {"git", "git_quickly", "split_z", "LITERAL"}
STARTERS = {"run", "Popen", "call", "check_call", "check_output", "system", "popen", "posix_spawnp", "execvp"}


def runs_git(node):
    match node:
        case ast.ImportFrom(module=str(module), names=names) if module.startswith("uptake.core.git"):
            return any(name.name in RAW for name in names)
        case ast.Attribute(value=ast.Name("git") | ast.Attribute(attr="git"), attr=name):
            return name in RAW
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(name), args=[first, *_]) if name in STARTERS:
            words = [each.value for each in ast.walk(first) if isinstance(each, ast.Constant)]
            return bool(words) and str(words[0]).split()[:1] == ["git"]
    return False


@pytest.mark.parametrize(
    "code",
    ["from uptake.core.git import git", "git.git(root, 'log')", "subprocess.run(['git', 'log'])"],
)
def test_each_way_to_run_git_is_seen(code):
    assert any(map(runs_git, ast.walk(ast.parse(code))))


def test_nothing_outside_the_git_modules_runs_git():
    others = set(SOURCE.rglob("*.py")) - set(SOURCE.glob("core/git*.py"))
    found = [
        f"{path.relative_to(SOURCE)}:{node.lineno}"
        for path in sorted(others)
        for node in ast.walk(ast.parse(path.read_bytes()))
        if runs_git(node)
    ]
    assert others and not found
