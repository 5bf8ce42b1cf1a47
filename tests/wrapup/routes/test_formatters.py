"""Our text passes Markdown formatters, and is still known for ours after they have rewritten it."""

import subprocess
from pathlib import Path

import pytest

from support.conversation import Conversation
from support.real_client import unavailable
from uptake.wrapup.routes import managed_section

TEXTS = [
    "Never edit __init__.py by hand",
    "Keep generated/*.py and **/*.snap out of <div> tags & [links](x), see https://example.com/a_b.",
    "Release:\n1. Tag it as @latest\n2. Run `npm publish @scope/name`\n# Then\n---\n> a ` b \\ ~~c~~",
    "Call it so:\n```js\nif (a)  {\n  b( )\n}\n```",
    "Say why in every commit message, since the log is all that a later reader has - and 80. Is the width.",
]
TOOLS = {
    "prettier": (["--check"], ["--write", "--prose-wrap=always", "--print-width=30"]),
    "mdformat": (["--check"], ["--wrap=30"]),
    "markdownlint": ([], ["--fix"]),
}
INSTALLED = Path(__file__).parents[3] / ".tools/formatters"
PROGRAMS = {name: INSTALLED / "node_modules/.bin" / name for name in TOOLS}
PROGRAMS["mdformat"] = INSTALLED / "python/bin/mdformat"


@pytest.mark.parametrize("tool", TOOLS)
def test_a_real_tool_accepts_the_text_and_cannot_strand_it(repo, desk, tool):
    if not PROGRAMS[tool].exists():
        unavailable(f"needs {tool}: run scripts/install-formatters")
    repo.write("CLAUDE.md", "# Ours\n\n## Lessons\n\nMine.\n")
    before = desk.tree()
    handles = [desk.keep(text) for text in TEXTS]
    handles += [desk.keep(f"{text}\n\nAgain.", "judgment") for text in TEXTS]
    handles.append(desk.keep("\n".join(TEXTS), title="All *of* it"))
    files = [str(path) for path in desk.tree() if path.suffix == ".md"]
    for flags in TOOLS[tool]:
        done = subprocess.run([PROGRAMS[tool], *flags, *files], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    for _ in handles:
        assert not desk.undo()
    assert desk.tree() == before


def test_a_name_that_looks_like_markup_is_written_as_code(repo, desk):
    handle = desk.keep(TEXTS[0])
    assert repo.read("CLAUDE.md") == (
        "<!-- uptake:start -->\n\n# Lessons\n\n"
        f"- Never edit `__init__.py` by hand <!-- {handle} -->\n\n<!-- uptake:end -->\n"
    )


@pytest.mark.parametrize("command", [["forget"], ["forget", "--purge"], ["edit", "Use bun."]])
def test_an_entry_of_the_first_release_is_known_after_formatting(repo, desk, command):
    repo.init("--backend=builtin")
    handle = desk.keep(TEXTS[0])
    written = f"- {TEXTS[0]} <!-- {handle} -->\n"
    repo.rows("UPDATE placement SET digest = ?", managed_section.digest(written))
    formatted = f"* Never edit **init**.py\n  by hand <!-- {handle} -->\n"
    repo.write(
        "CLAUDE.md", f"Mine.\n\n<!-- uptake:start -->\n\n## Lessons\n\n{formatted}<!-- uptake:end -->\n"
    )
    chat = Conversation(repo)
    assert chat.start().lessons + chat.prompt("edit __init__.py by hand").lessons == []
    result = repo.json(command[0], handle, *command[1:])
    assert result["status"] == "ok" and not result["warnings"]
    assert "init" not in repo.read("CLAUDE.md") and ("bun" in repo.read("CLAUDE.md")) == ("edit" in command)


def test_an_edit_of_punctuation_alone_is_written(repo, desk):
    repo.data("edit", desk.keep("Skip gen/*.py."), "Skip gen/**.py.")
    assert "`gen/**.py`" in repo.read("CLAUDE.md")
