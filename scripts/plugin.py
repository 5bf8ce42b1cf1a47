"""Write the Claude Code plugin and its marketplace from what `init` installs. A test checks for drift."""

import json
import tomllib
from pathlib import Path

from uptake.agents.claude import MOMENTS
from uptake.agents.event import BEFORE_TOOL
from uptake.install import claude, command_files

ROOT = Path(__file__).parent.parent
PLUGIN = ROOT / "plugin"
RUN = 'sh "${CLAUDE_PLUGIN_ROOT}/run"'


def files():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    about = {key: project[key] for key in ("name", "description")}
    maintainers = {"name": "The uptake maintainers"}
    lines = dict.fromkeys(MOMENTS.values(), f"{RUN} hook || true")
    groups = claude.hook_groups(lines | {BEFORE_TOOL: f"{RUN} hook before-tool || true"})
    documents = {
        ROOT / ".claude-plugin/marketplace.json": about
        | {"owner": maintainers, "plugins": [about | {"source": f"./{PLUGIN.name}"}]},
        PLUGIN / ".claude-plugin/plugin.json": about
        | {"version": project["version"], "author": maintainers, "license": project["license"]},
        PLUGIN / "hooks/hooks.json": {"hooks": {event: [group] for event, group in groups.items()}},
    }
    commands = {
        PLUGIN / f"commands/{slash.name}.md": claude.command_file(slash, RUN)
        for slash in command_files.load()
    }
    return {path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()} | commands


if __name__ == "__main__":
    for old in PLUGIN.glob("commands/*.md"):
        old.unlink()
    for path, text in files().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8", newline="\n")
