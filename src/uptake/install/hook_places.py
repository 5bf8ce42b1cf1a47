"""Which of a client's settings files gets our hooks.

A hook's command holds one machine's paths, so it may not go into a file that git tracks. The user's own
settings then serve the project, with a command that names it and does nothing in any other.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from uptake.install.hook_settings import MARK, HookSettings, hook_command, python, unless_idle
from uptake.install.plan import InstallPlan, mentions

# The hook command, and that for the hook before a tool -> one group of hooks for each event.
Groups = Callable[[str, str], Mapping[str, dict[str, Any]]]


@dataclass(frozen=True)
class HookPlaces:
    plan: InstallPlan
    agent: str
    project_file: Path
    user_file: Path

    @property
    def is_one_file(self) -> bool:
        """As when the repository is the home folder. The file is then treated as the user's."""
        return self.project_file.resolve() == self.user_file.resolve()

    def install(self, groups: Groups, for_user: bool = False) -> None:
        plan = self.plan
        in_git = plan.is_tracked(self.project_file)
        for_user = for_user or in_git or self.is_one_file
        settings = self._user_settings() if for_user else HookSettings(self.project_file)
        command = hook_command(self.agent, plan.repo.common if for_user else None)
        plan.contents[settings.path] = settings.with_hooks(groups(command, unless_idle(plan.repo) + command))
        plan.places.append(("Hooks", plan.shown(settings.path)))
        if self.is_one_file:
            plan.hide(self.project_file)
        elif not for_user:
            plan.hide(self.project_file)
            self._remove_user_hooks()
        elif not in_git:
            self._remove_project_hooks()
        elif HookSettings(self.project_file).commands():
            plan.warnings.append(
                f"{plan.shown(self.project_file)} is in git and holds uptake's hooks, with one machine's "
                "paths. Run `uptake uninstall`, commit that file, and run `uptake init` again."
            )

    def uninstall(self) -> list[Path]:
        """The folders whose commands can go too. The user's serve every project whose hooks are there."""
        unused = []
        if not self.is_one_file:
            self._remove_project_hooks()
            unused.append(self.project_file.parent)
        self._remove_user_hooks()
        changes = self.plan.changes()
        if self.user_file in changes and MARK.encode() not in (changes[self.user_file] or b""):
            unused.append(self.user_file.parent)
        return unused

    def needs_user_folder(self, *other_files: Path) -> bool:
        """Our files hold one machine's paths, so they are never committed, and are in no linked worktree."""
        return (
            self.plan.has_worktrees
            or self.project_file.parent.is_file()
            or self.has_user_hooks()  # moving back may cost another review
            or any(map(self.plan.is_tracked, (self.project_file, *other_files)))
        )

    def has_user_hooks(self) -> bool:
        """Asked of a plan of its own, in which nothing else has been changed."""
        trial = replace(self, plan=InstallPlan(self.plan.repo))
        trial.uninstall()
        return self.user_file in trial.plan.changes()

    def commands(self) -> dict[str, list[str]]:
        """Event -> our commands. `doctor` runs them, so none comes from a file that git can bring."""
        is_own = not self.is_one_file and not self.plan.is_tracked(self.project_file)
        own = HookSettings(self.project_file).commands() if is_own else {}
        return own or self._user_settings().commands()

    def _user_settings(self) -> HookSettings:
        ending = hook_command(self.agent, self.plan.repo.common).removeprefix(python())
        return HookSettings(self.user_file, lambda command: command.endswith(ending))

    def _remove_project_hooks(self) -> None:
        if mentions(self.project_file, MARK):
            self.plan.contents[self.project_file] = HookSettings(self.project_file).with_hooks({})

    def _remove_user_hooks(self) -> None:
        if mentions(self.user_file, MARK):
            self.plan.contents[self.user_file] = self._user_settings().with_hooks({})
