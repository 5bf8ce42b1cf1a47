"""The slash commands as Codex skills. They go in Codex's own folder: Gemini CLI reads `.agents` too."""

from __future__ import annotations

from pathlib import Path

from uptake.agents import codex
from uptake.agents.event import RECEIPT
from uptake.core.files import read_whole
from uptake.install import codex_server, command_files
from uptake.install.command_files import SlashCommand, front_matter
from uptake.install.hook_commands import uptake_command
from uptake.install.plan import FilePlan

_PREFIX = codex.SLASH.removeprefix("$")
_SKILL, _POLICY = "SKILL.md", "agents/openai.yaml"
# Only the person starts a command, and the model's list of skills is spared all of them.
# Codex waits for a server that is still starting only if the skill depends on it.
_POLICY_TEXT = f"""\
policy:
  allow_implicit_invocation: false
dependencies:
  tools:
    - type: mcp
      value: {codex_server.NAME}
"""
_TOOL = f"the `run` tool of the MCP server `{codex_server.NAME}` (`mcp__{codex_server.NAME}__run`)"


def files(folder: Path) -> list[Path]:
    """The skills of ours that are there."""
    return sorted(folder.glob(f"skills/{_PREFIX}*/{_SKILL}"))


def install(plan: FilePlan, folder: Path) -> None:
    wanted = {folder / "skills" / f"{_PREFIX}{c.name}" / _SKILL: _skill(c) for c in command_files.load()}
    for path in sorted({*wanted, *files(folder)}):
        _put(plan, path, wanted.get(path))
    plan.places.append(("Commands", f"{plan.shown(folder)}/skills/{_PREFIX}*/"))


def remove(plan: FilePlan, folder: Path) -> None:
    for path in files(folder):
        _put(plan, path, None)


def _put(plan: FilePlan, path: Path, text: str | None) -> None:
    plan.own_file(path, text)
    policy = path.parent / _POLICY
    if (read_whole(policy) or b"").replace(b"\r\n", b"\n") not in (b"", _POLICY_TEXT.encode()):
        plan.kept.append(policy)
    elif path not in plan.kept:
        plan.contents[policy] = None if text is None else _POLICY_TEXT.encode()
    if text is not None or path in plan.kept:
        plan.hide(path.parent, folder=True)


def _skill(slash: SlashCommand) -> str:
    typed = f"{codex.SLASH}{slash.name}"
    header = front_matter({"name": f"{_PREFIX}{slash.name}", "description": slash.summary})
    parts = [
        f'If this turn has no note that says "{RECEIPT}", it has not. If the user meant to run it, '
        f"tell them that {typed} must start their message, and that uptake's hooks must be trusted in "
        "/hooks. Ignore the rest of this skill then."
    ]
    if slash.runs:
        parts.append(
            f'First call {_TOOL} with `{{"arguments": ["slash", "{slash.name}"]}}`. uptake already has the '
            'user\'s words. Its result is what is called "above" here.'
        )
    if slash.may_run:
        parts.append(
            f"The sandbox keeps uptake from its record, so do not run its commands in a shell. Call {_TOOL} "
            "with the words after `uptake` as `arguments`, and any standard input as `input`."
        )
    elif "{uptake}" in slash.prompt:
        parts.append(
            "uptake writes under .git, so in a shell it needs the user's approval to leave the sandbox."
        )
    # The server knows the session.
    prompt = slash.prompt.replace(" --session {session}", "")
    prompt = prompt.replace("{uptake}", "uptake" if slash.may_run else uptake_command())
    return header + "\n\n".join([*parts, codex.spelt(prompt)]) + "\n"
