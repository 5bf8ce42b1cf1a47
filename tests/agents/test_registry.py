"""A client needs its own modules and one entry in the registry, and nothing else."""

import ast
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

import uptake
from uptake.agents.protocols import Adapter, Config, Reader
from uptake.core.clients import CLIENTS, Client
from uptake.install.installer import Installer
from uptake.install.inventory import hook_imports
from uptake.models.backend import Backend

SOURCE = Path(uptake.__file__).parent
MAY_NAME_CLIENTS = (
    "core/clients.py",
    "install/plugin_note.py",  # Claude Code's own
    "server/commands.py",  # Codex's own, under the name that installed configurations run
    "server/client_folder.py",  # MCP hosts, of which uptake sets none up
    "changes/agent_commits.py",  # how any tool signs its commits
    "exchange/importers/",  # other tools' files and settings
    "agents/copilot.py",  # a variable that it sets under Claude Code's name
    "models/opencode.py",  # GitHub Copilot, as one of its providers
    "cli/help.py",  # an example
)


def parts(client):
    yield f"uptake.agents.{client.name}", Adapter
    yield f"uptake.agents.{client.name}_transcript", Reader
    yield f"uptake.install.{client.name}", Installer
    if client.backend:
        yield f"uptake.models.{client.backend}", Backend
    if client.has_memory:
        yield f"uptake.agents.{client.name}_config", Config


@pytest.mark.parametrize(("name", "protocol"), [part for each in CLIENTS.values() for part in parts(each)])
def test_each_part_of_a_client_fits_its_protocol(name, protocol):
    module = import_module(name)
    assert [field for field in inspect.get_annotations(protocol) if not hasattr(module, field)] == []
    methods = [(key, value) for key, value in vars(protocol).items() if not key.startswith("_")]
    assert methods
    for key, method in methods:
        wanted, found = inspect.signature(method), inspect.signature(getattr(module, key))
        assert list(found.parameters.values()) == list(wanted.parameters.values())[1:], key
        assert {*found.return_annotation.split(" | ")} <= {*wanted.return_annotation.split(" | ")}, key


@pytest.mark.parametrize("name", CLIENTS)
def test_its_entry_is_whole_and_its_adapter_is_audited(name):
    client = CLIENTS[name]
    assert [field for field in inspect.get_annotations(Client) if not hasattr(client, field)] == []
    assert bool(client.sends_to) == bool(client.backend)
    assert f"uptake.agents.{name}" in hook_imports()["uptake"]


def code_of(file):
    """Without comments and docstrings, which may explain by a client's example."""
    tree = ast.parse(file.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.unparse(tree)


def test_no_other_code_names_a_client():
    named = {}
    for file in SOURCE.rglob("*.py"):
        path = file.relative_to(SOURCE).as_posix()
        others = "|".join(name for name in CLIENTS if not file.stem.startswith(name))
        if path.startswith(MAY_NAME_CLIENTS) or not re.search(others, file.read_text("utf-8"), re.I):
            continue
        if found := re.findall(others, code_of(file), re.I):
            named[path] = found
    assert named == {}
