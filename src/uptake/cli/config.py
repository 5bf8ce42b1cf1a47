"""`config get`, `set`, `unset` and `list`."""

from __future__ import annotations

import json

import click

from uptake.actions.settings import change_setting, files_of, read_settings
from uptake.cli.framework import Data, Run, command, format_options
from uptake.core.options import OPTIONS
from uptake.core.repo import find_repo
from uptake.core.settings import Settings
from uptake.project import Project

_scope = click.option(
    "--scope",
    type=click.Choice(["local", "project", "user"], case_sensitive=False),
    default="local",
    help="local (the default): this clone. project: .uptake/config.toml. user: all your projects.",
)


def _project(run: Run) -> Project | None:
    return run.project if find_repo(".") else None


def _settings(run: Run) -> Settings:
    settings = read_settings(_project(run))
    run.warn_of(settings)
    return settings


def _described(settings: Settings, key: str) -> Data:
    return {"key": key, "value": settings.values[key], "origin": settings.origins.get(key, "default")}


def _typed(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _write(run: Run, key: str, value: str | None, scope: str) -> Data:
    project = _project(run) if scope == "user" else run.project
    settings, files = change_setting(project, key, value, scope, run.now), files_of(project)
    run.warn_of(settings)
    if key not in OPTIONS:
        run.say(f"{key} is removed from {files[scope]}.")
    else:
        origin = settings.origins.get(key, "default")
        run.say(f"{key} = {_typed(settings.values[key])} ({origin})")
        if value is not None and origin != scope and not OPTIONS[key].adds_up:
            run.warnings.append(
                f"It is saved, but the {origin} settings win: `uptake config unset {key} --scope {origin}`."
            )
    return (_described(settings, key) if key in settings.values else {"key": key}) | {"file": files[scope]}


@command("config get")
@click.argument("key", type=str.lower)
def _get(run: Run, key: str) -> Data:
    """Print one setting's value."""
    from uptake.project.edit_settings import option_named

    option_named(key)
    settings = _settings(run)
    run.verbatim(_typed(settings.values[key]))
    return _described(settings, key)


@command("config set", free_text=True)
@click.argument("key", type=str.lower)
@click.argument("value")
@_scope
def _set(run: Run, key: str, value: str, scope: str) -> Data:
    """Change a setting.

    \b
    uptake config set questions.per_hour 2
    uptake config set privacy.ignore "fixtures/,*.dump" --scope project
    """
    return _write(run, key, value, scope)


@command("config unset")
@click.argument("key")
@_scope
def _unset(run: Run, key: str, scope: str) -> Data:
    """Remove a setting from its file."""
    return _write(run, key, None, scope)


@command("config list")
def _list(run: Run) -> Data:
    """List every setting, with its value and where that comes from."""
    settings, files = _settings(run), files_of(_project(run))
    for key, option in OPTIONS.items():
        origin = f" ({settings.origins[key]})" if key in settings.origins else ""
        run.say(f"{key} = {_typed(settings.values[key]) or chr(34) * 2}{origin}", bold=bool(origin))
        run.say(f"    {option.about}", dim=True)
    run.say("\nFiles, strongest first:")
    run.table(list(reversed(files.items())))
    return {
        "settings": settings.values,
        "origins": {key: settings.origins.get(key, "default") for key in OPTIONS},
        "files": files,
    }


@click.group("config", commands=[_get, _set, _unset, _list])
@format_options
def config_command() -> None:
    """Read and change settings."""
