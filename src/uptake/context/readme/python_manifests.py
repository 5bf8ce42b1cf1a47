"""A Python package, which may be declared across pyproject.toml, setup.cfg and setup.py."""

from __future__ import annotations

import configparser
import re
from collections.abc import Iterable
from posixpath import basename
from shlex import quote
from typing import Any

from uptake.context.readme.facts import Command, Manifest
from uptake.context.readme.manifest_parts import FOR_DEVELOPERS, File, installed
from uptake.context.readme.setup_script import setup_arguments
from uptake.core.parsing import parse_toml

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~;@#\\]|\s--)")
_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm"}
_EXTRAS = ("test", "tests", "testing", "dev")  # the first that a package has brings what its tests need
_SCRIPTS = ("console_scripts", "gui_scripts")
_PYTEST = Command("pytest", "run the tests")
_TOX = Command("tox", "run the checks in each environment")


def pyproject(file: File) -> Manifest:
    data = parse_toml(file.text)
    project, tools = data.get("project", {}), data.get("tool", {})
    poetry = tools.get("poetry", {})
    tool = next((name for name in ("poetry", "uv", "pdm") if name in tools), "pip")
    about = poetry | project
    found = Manifest(file.path, tool, about.get("name", ""), about.get("description", ""))
    found.dependencies = _names(project.get("dependencies", []))
    found.dependencies += [name for name in poetry.get("dependencies", {}) if name != "python"]
    _add_extras(found, project.get("optional-dependencies", {}))
    groups = [
        *data.get("dependency-groups", {}).values(),
        *(group.get("dependencies", {}) for group in poetry.get("group", {}).values()),
        *tools.get("pdm", {}).get("dev-dependencies", {}).values(),
        poetry.get("dev-dependencies", {}),
        tools.get("uv", {}).get("dev-dependencies", []),
    ]
    found.dev_dependencies += [name for group in groups for name in _names(group)]
    found.entries = installed(about.get("scripts", {}) | project.get("gui-scripts", {}))
    found.commands = [each for each in (_PYTEST, _TOX) if each.run in tools]
    return found


def setup_cfg(file: File) -> Manifest:
    data = _sections(file.text, file.path)
    about, options = data.get("metadata", {}), data.get("options", {})

    def listed(text: str) -> list[str]:
        """On one line, setuptools takes a semicolon to divide requirements. A marker is no name."""
        parts = text.split("\n") if "\n" in text else text.split(";")
        return [part for part in parts if not re.match(r"[^;]*[\"']", part)]

    description = about.get("description") or about.get("summary", "")
    found = _setuptools(
        file,
        {
            "name": about.get("name"),
            "description": None if description.startswith("file:") else description,
            "install_requires": listed(options.get("install_requires", "")),
            "tests_require": listed(options.get("tests_require", "")),
            "extras_require": {
                name: listed(group) for name, group in data.get("options.extras_require", {}).items()
            },
            "entry_points": data.get("options.entry_points") or data.get("entry_points"),
        },
    )
    found.commands = [
        each for section, each in (("tool:pytest", _PYTEST), ("tox:tox", _TOX)) if section in data
    ]
    return found


def setup_py(file: File) -> Manifest:
    # An ordinary module may have this name too.
    arguments = setup_arguments(file.text) if re.search("setuptools|distutils|skbuild", file.text) else None
    if arguments is None:
        return Manifest(file.path, "pip")
    if None in _lines(arguments.get("install_requires", [])):
        file.warnings.append(f"{file.path} computes its dependencies, so their list may be incomplete.")
    found = _setuptools(file, arguments)
    found.commands = [Command("pip install -e .")]
    return found


def requirements(file: File) -> Manifest:
    found = Manifest(file.path, "pip", commands=[Command(f"pip install -r {quote(basename(file.path))}")])
    group = found.dev_dependencies if FOR_DEVELOPERS.search(basename(file.path)) else found.dependencies
    group += _names(file.text.splitlines())
    return found


PARTS = {"pyproject.toml": pyproject, "setup.cfg": setup_cfg, "setup.py": setup_py}


def package(parts: list[Manifest], file: File) -> Manifest:
    """One folder's manifests as one, under the file that names the package. `file` is any of them."""
    main, *others = sorted(parts, key=lambda each: (not each.name, not each.dependencies))
    tool = file.locked_by(_LOCKS) or next((each.tool for each in parts if each.tool != "pip"), "pip")
    found = Manifest(main.path, tool, main.name, also=[each.path for each in others if not each.is_empty])
    for each in (main, *others):
        found.description = found.description or each.description
        found.dependencies += each.dependencies
        found.dev_dependencies += [name for name in each.dev_dependencies if name != main.name]
        found.extras += each.extras
        found.entries += each.entries
    declared = [command for each in parts for command in each.commands]
    if found.name or found.dependencies or Command("pip install -e .") in declared:
        found.commands.append(Command(_install(tool, found.extras), "install it"))
    wanted = {_PYTEST.run: ("pytest.ini", "conftest.py", "tests/conftest.py"), _TOX.run: ("tox.ini",)}
    for check in (_PYTEST, _TOX):
        is_installed = check.run in found.dev_dependencies
        if is_installed or check in declared or file.beside(*wanted[check.run]):
            prefix = f"{tool} run " if tool != "pip" and (is_installed or check is _PYTEST) else ""
            found.commands.append(Command(prefix + check.run, check.does))
    found.commands += [
        Command(f"python {script}", "run the tests")
        for script in ("runtests.py", "tests/runtests.py")
        if file.beside(script)
    ]
    return found


def _install(tool: str, extras: list[str]) -> str:
    extra = next((name for name in _EXTRAS if name in extras), None)
    if tool == "pip":
        return f'pip install -e ".[{extra}]"' if extra else "pip install -e ."
    install, option = {"uv": ("sync", "--extra"), "poetry": ("install", "--extras")}.get(
        tool, ("install", "--group")
    )
    return f"{tool} {install} {option} {extra}" if extra else f"{tool} {install}"


def _setuptools(file: File, given: dict[str, Any]) -> Manifest:
    about = {key: value for key, value in given.items() if isinstance(value, str)}
    found = Manifest(file.path, "pip", about.get("name", ""), about.get("description", ""))
    found.dependencies = _names(_lines(given.get("install_requires")))
    found.dev_dependencies = _names(_lines(given.get("tests_require")))
    _add_extras(found, {name: _lines(group) for name, group in (given.get("extras_require") or {}).items()})
    points = given.get("entry_points") or {}
    if isinstance(points, str):
        sections = _sections("\n".join(map(str.strip, points.split("\n"))), "entry_points")
        points = {kind: [*map("=".join, scripts.items())] for kind, scripts in sections.items()}
    lines = [line for kind in _SCRIPTS for line in _lines(points.get(kind)) if line]
    scripts = (each for line in lines if (each := re.match(r"\s*([\w.-]+)\s*=\s*([\w.]+)", line)))
    programs = {basename(path): path for path in _lines(given.get("scripts")) if path}
    found.entries = installed({each[1]: each[2] for each in scripts} | programs)
    return found


def _add_extras(found: Manifest, extras: dict[str, Any]) -> None:
    for key, group in extras.items():
        name = key.partition(":")[0]  # a marker follows; with no name, the marker alone decides
        if not name:
            found.dependencies += _names(group)
            continue
        found.extras.append(name)
        found.dev_dependencies += _names(group) if FOR_DEVELOPERS.search(name) else []


def _sections(text: str, source: str) -> dict[str, dict[str, str]]:
    data = configparser.ConfigParser(interpolation=None)
    data.read_string(text, source)
    return {name: dict(section) for name, section in data.items()}


def _lines(value: Any) -> list[Any]:
    """setuptools takes a list, or one string with an item on each line."""
    return value if isinstance(value, list) else value.split("\n") if isinstance(value, str) else [None]


def _names(requirements: Iterable[object]) -> list[str]:
    """Without versions or URLs, which may be a path on one person's machine."""
    if isinstance(requirements, str):
        raise TypeError
    return [
        found[1] for each in requirements if isinstance(each, str) and (found := _REQUIREMENT.match(each))
    ]
