"""Our hooks in a client's JSON settings, beside everyone else's."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from uptake.core.clients import CLIENTS
from uptake.core.errors import bad_client_settings
from uptake.core.files import read_whole, saved_like
from uptake.core.parsing import blanked, parse_json
from uptake.install import commented_json
from uptake.install.hook_commands import MARK

_COMMENTED = [Path(client.folder).name for client in CLIENTS.values() if client.commented_settings]


class HookSettings:
    """One settings file. `is_ours` tells which commands are uptake's, for this project."""

    def __init__(self, path: Path, is_ours: Callable[[str], bool] = lambda command: MARK in command) -> None:
        self.path, self._is_ours = path, is_ours
        self.original = read_whole(path)
        try:
            self._text = (self.original or b"").decode("utf-8-sig")
            # Where the client allows no comments, they are a fault worth naming.
            plain = blanked(self._text) if path.parent.name in _COMMENTED else self._text
            self._has_comments = plain != self._text
            self.document = parse_json(plain if plain.strip() else "{}")
        except UnicodeError:
            raise bad_client_settings(self.path, "is not UTF-8 text") from None
        except ValueError as error:
            raise bad_client_settings(self.path, f"is not valid JSON ({error})") from None
        hooks = (self.document.get("hooks") or {}) if isinstance(self.document, dict) else None
        if not isinstance(hooks, dict):
            raise bad_client_settings(self.path, 'is not an object with an object under "hooks"')
        self._hooks: dict[str, Any] = hooks

    def commands(self) -> dict[str, list[str]]:
        """Event -> our commands for it."""
        found = {
            event: [hook["command"] for group in _items(groups) for hook in self._ours(group)]
            for event, groups in self._hooks.items()
        }
        return {event: commands for event, commands in found.items() if commands}

    def with_hooks(self, wanted: Mapping[str, dict[str, Any]]) -> bytes | None:
        """The file with exactly these hooks of ours, one group for each event. None if nothing is left."""
        hooks = dict(self._hooks)
        for event in [*wanted, *self.commands()]:
            groups = self._hooks.get(event) or []
            if not isinstance(groups, list):
                raise bad_client_settings(self.path, f'has no list under "{event}"')
            if event in wanted and [group for group in groups if self._ours(group)] == [wanted[event]]:
                continue
            theirs = [kept for group in groups for kept in self._without_ours(group)]
            hooks[event] = [*theirs, wanted[event]] if event in wanted else theirs
            if not hooks[event]:
                del hooks[event]
        if hooks == self._hooks:
            return self.original
        document = self.document | {"hooks": hooks}
        if not hooks:
            del document["hooks"]
        return self._saved(document) if document or self._has_comments or self.path.is_symlink() else None

    def _ours(self, group: object) -> list[dict[str, Any]]:
        hooks = _items(group.get("hooks")) if isinstance(group, dict) else []
        return [hook for hook in hooks if isinstance(hook, dict) and self._is_ours(str(hook.get("command")))]

    def _without_ours(self, group: Any) -> list[Any]:
        if not (ours := self._ours(group)):
            return [group]
        theirs = [hook for hook in group["hooks"] if hook not in ours]
        return [group | {"hooks": theirs}] if theirs else []

    def _saved(self, document: dict[str, Any]) -> bytes:
        """In the file's own layout."""
        indent = re.search(r'\n([ \t]+)"', self._text)
        text = self._text.replace("\r\n", "\n")
        text = commented_json.changed(text, document, indent[1] if indent else "  ")
        if not document:
            text = re.sub(r"\A\{\s*\}", "{}", text)
        return saved_like(self.original or b"", text)


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
