"""Read and change settings. Without a project, there are only the user's own."""

from __future__ import annotations

from uptake.core.settings import Settings, load_settings, settings_files
from uptake.project import Project, user_config_folder


def files_of(project: Project | None) -> dict[str, str]:
    return project.settings_files if project else settings_files(None, user_config_folder())


def read_settings(project: Project | None) -> Settings:
    return load_settings(files_of(project))


def change_setting(project: Project | None, key: str, text: str | None, scope: str, now: float) -> Settings:
    """Set `key` to a value as it was typed, or with None remove it. Returns the settings then in force."""
    from uptake.actions.control import retry_jobs
    from uptake.project.edit_settings import parse_value, write_setting

    write_setting(files_of(project)[scope], scope, key, None if text is None else parse_value(key, text))
    if project:
        retry_jobs(project, now)
    return read_settings(project)
