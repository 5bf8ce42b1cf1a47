"""Notice hooks that do not reach a worktree that was added after `init`."""

from __future__ import annotations

import os
from contextlib import suppress

from uptake.core.clients import CLIENTS
from uptake.core.errors import UptakeError
from uptake.core.repo import Repo


def unreached(repo: Repo) -> str | None:
    """What to tell the person, if a client's hooks are in the main work tree and there are others."""
    titles = []
    for client in CLIENTS.values():
        folder = os.path.join(repo.main_root, client.project_folder or client.folder)
        if client.shares_hooks or not os.path.isdir(folder):
            continue
        from uptake.install.hook_commands import is_only_for
        from uptake.install.installer import installer
        from uptake.install.plan import InstallPlan

        plan = InstallPlan(Repo(root=repo.main_root, common=repo.common))
        with suppress(UptakeError, OSError):  # `doctor` names a file that cannot be read
            own = installer(client.name)
            installed = own.installed_hooks(plan) if plan.has_worktrees and not own.user_hooks() else {}
            commands = (command for each in installed.values() for command in each)
            if not all(is_only_for(command, client.name, repo) for command in commands):
                titles.append(client.title)
    if not titles:
        return None
    return (
        f"Sessions of {' and '.join(titles)} in a linked worktree are not recorded. Run `uptake init` again."
    )
