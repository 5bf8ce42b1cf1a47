"""Which of a client's settings files gets our hooks.

A hook's command holds one machine's paths, so it may not go into a file that git tracks. The user's own
settings then serve the project, with a command that names it and does nothing in any other.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from uptake.agents.event import START
from uptake.install import user_hook
from uptake.install.hook_commands import MARK, is_only_for, own_commands
from uptake.install.hook_settings import HookSettings
from uptake.install.plan import FilePlan, InstallPlan, mentions
from uptake.install.shells import Shell, system_shell

# The command for each moment -> one group of hooks for each event.
Groups = Callable[[Mapping[str, str]], Mapping[str, dict[str, Any]]]


@dataclass(frozen=True)
class UserHooks:
    """The hooks for every repository, in the user's own settings."""

    agent: str
    file: Path
    shell: Shell = field(default_factory=system_shell)

    def install(
        self, plan: FilePlan, groups: Groups, offer_at: str = START, launch_variable: str = ""
    ) -> None:
        commands = user_hook.install(plan, self.agent, self.shell, offer_at, launch_variable)
        plan.contents[self.file] = self._settings().with_hooks(groups(commands))
        plan.places.append(("Hooks", plan.shown(self.file)))

    def uninstall(self, plan: FilePlan) -> bool:
        """Whether the commands can go too. They stay for a project whose own hooks are in this file."""
        user_hook.uninstall(plan, self.agent)
        if not self._is_mentioned():
            return user_hook.is_installed(self.agent) and not mentions(self.file, MARK)
        plan.contents[self.file] = rest = self._settings().with_hooks({})
        return MARK.encode() not in (rest or b"")

    def commands(self) -> dict[str, list[str]]:
        return self._settings().commands() if self._is_mentioned() else {}

    def _is_mentioned(self) -> bool:
        return mentions(self.file, MARK) or mentions(self.file, user_hook.SCRIPT)

    def _settings(self) -> HookSettings:
        return HookSettings(self.file, user_hook.is_its_command)


@dataclass(frozen=True)
class HookPlaces:
    plan: InstallPlan
    agent: str
    project_file: Path
    user_file: Path
    shell: Shell = field(default_factory=system_shell)

    @property
    def is_one_file(self) -> bool:
        """As when the repository is the home folder. The file is then treated as the user's."""
        return self.project_file.resolve() == self.user_file.resolve()

    @property
    def files(self) -> list[Path]:
        return [self.project_file, self.user_file]

    def install(self, groups: Groups, for_user: bool = False) -> None:
        plan = self.plan
        in_git = plan.is_tracked(self.project_file)
        for_user = for_user or in_git or self.is_one_file
        settings = self._user_settings() if for_user else HookSettings(self.project_file)
        commands = own_commands(self.agent, plan.repo, self.shell, only=for_user)
        plan.contents[settings.path] = settings.with_hooks(groups(commands))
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
        is_last = self.user_file in changes and MARK.encode() not in (changes[self.user_file] or b"")
        if is_last and not user_hook.is_installed(self.agent):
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
        trial = replace(self, plan=InstallPlan(self.plan.repo, moved_from=self.plan.moved_from))
        trial.uninstall()
        return self.user_file in trial.plan.changes()

    def commands(self) -> dict[str, list[str]]:
        """Event -> our commands. `doctor` runs them, so none comes from a file that git can bring."""
        is_own = not self.is_one_file and not self.plan.is_tracked(self.project_file)
        own = HookSettings(self.project_file).commands() if is_own else {}
        return own or self._user_settings().commands() or UserHooks(self.agent, self.user_file).commands()

    def _user_settings(self) -> HookSettings:
        places = list(filter(None, (self.plan.repo, self.plan.moved_from)))
        return HookSettings(
            self.user_file, lambda command: any(is_only_for(command, self.agent, repo) for repo in places)
        )

    def _remove_project_hooks(self) -> None:
        if mentions(self.project_file, MARK):
            self.plan.contents[self.project_file] = HookSettings(self.project_file).with_hooks({})

    def _remove_user_hooks(self) -> None:
        if mentions(self.user_file, MARK):
            self.plan.contents[self.user_file] = self._user_settings().with_hooks({})
