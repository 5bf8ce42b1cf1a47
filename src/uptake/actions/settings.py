"""Read and change settings. Without a project, there are only the user's own."""

from __future__ import annotations

import os

from uptake.core import kept_rules
from uptake.core.clients import BY_BACKEND
from uptake.core.settings import RULES, Settings, load_settings, settings_files
from uptake.project import Project, user_config_folder


def files_of(project: Project | None) -> dict[str, str]:
    return project.settings_files if project else settings_files(None, user_config_folder())


def read_settings(project: Project | None) -> Settings:
    return load_settings(files_of(project), project.repo if project else None)


def change_setting(project: Project | None, key: str, text: str | None, scope: str, now: float) -> Settings:
    """Set `key` to a value as it was typed, or with None remove it. Returns the settings then in force."""
    from uptake.actions.control import retry_jobs
    from uptake.project.edit_settings import parse_value, write_setting

    file, value = files_of(project)[scope], None if text is None else parse_value(key, text)
    if project and key == RULES and isinstance(value, list) and scope != "user":
        value = [_from_root(project, rule) if isinstance(rule, str) else rule for rule in value]
    write_setting(file, scope, key, value)
    if project and key == RULES and scope == "project":
        kept_rules.replace(project.repo, value if isinstance(value, list) else [], file)
    if key == "model.backend" and value in BY_BACKEND:  # it is now their choice, and no default
        write_setting(file, scope, "model.any_client", True)
    if project:
        retry_jobs(project, now)
    return read_settings(project)


def _from_root(project: Project, rule: str) -> str:
    """A path may have been typed from a subfolder. A bare name matches at any depth already."""
    fixed = os.path.dirname(rule.partition("*")[0]) if "*" in rule else rule
    if "/" not in rule.rstrip("/") or os.path.isabs(rule) or not os.path.exists(fixed or os.curdir):
        return rule
    means_root = not rule.startswith(("./", "../")) and os.path.exists(os.path.join(project.root, fixed))
    place = project.repo.relative(os.curdir)
    if means_root or not place:
        return rule
    return "/" + os.path.normpath(os.path.join(place, rule)).replace(os.sep, "/")
