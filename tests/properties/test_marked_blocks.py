"""Whatever someone's file holds, we change only what is ours, or refuse."""

import json
from pathlib import Path

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from support.fuzzing import damaged, json_values, mutated, text_of
from uptake.core.errors import UptakeError
from uptake.core.repo import Repo
from uptake.install import commented_json, exclusions
from uptake.install.hook_commands import hook_command
from uptake.install.hook_settings import HookSettings
from uptake.install.plan import InstallPlan
from uptake.store.lessons import Lesson
from uptake.wrapup.routes import documents, managed_section
from uptake.wrapup.routes.managed_section import END, START, Document

PIECES = ("# Title\n", "- item\n", "```\n", "~~~", "> ", "<!--", "-->", "<pre>", "<<<<<<< a\n", "@file")
MARKDOWN = text_of(*PIECES, "\udcff", f"{START}\n", f"{END}\n", "## Lessons\n")
BLOCK = f"# Rules\n\n{START}\n## Lessons\n\n- One <!-- l-aaaa -->\n  more\n- Theirs\n{END}\n\nAfter.\n"
FILES = MARKDOWN | damaged(BLOCK, text_of(*PIECES, size=1)) | damaged(BLOCK.replace("\n", "\r\n"), MARKDOWN)
PATH, HANDLE = Path("AGENTS.md"), "l-beef"


def parsed(text):
    try:
        return Document.parse(PATH, text)
    except UptakeError:
        assume(False)


@given(FILES)
def test_a_file_is_parsed_without_loss(text):
    assert parsed(text).text == text


@given(FILES, text_of(*PIECES, START, END, "<!-- l-aaaa -->").filter(str.strip))
@example("\r", "a")
def test_an_entry_is_found_again_and_leaves_no_trace(text, content):
    before = parsed(text)
    entry = documents.entry(Lesson(handle=HANDLE, content=content, context=None))
    after = Document.parse(PATH, before.with_entry(HANDLE, entry).text)
    assert managed_section.digest(after.entry(HANDLE)) == managed_section.digest(entry)
    assert after.with_entry(HANDLE, entry).text == after.text
    removed = after.without_entry(HANDLE)
    assert (removed if before.opening else removed.without_block()).text == text


def test_only_our_block_of_the_exclude_file_changes(tmp_path):
    path = tmp_path / "info" / "exclude"
    path.parent.mkdir()

    def hiding(*paths):
        plan = InstallPlan(Repo(root=str(tmp_path), common=str(tmp_path)), hidden=list(paths))
        exclusions.exclude(plan)
        path.write_bytes(plan.contents.get(path, path.read_bytes()))
        return path.read_bytes()

    theirs = text_of("*.log\n", "# uptake: start\n", "# uptake: en", "!keep", "\udcff")
    ends = text_of("*.log\n", "# uptake: end\n", "!keep")

    @given(
        theirs.map(managed_section.encoded),
        ends.map(managed_section.encoded),
        text_of("a/b", "*", "# uptake: end", size=3),
    )
    @example(b"", b"", "a/b\r")
    def check(above, below, hidden):
        path.write_bytes(above)
        once = hiding(hidden)
        assert once.startswith(above)
        assert hiding(hidden) == once
        path.write_bytes(once + below)
        assert hiding("other").endswith(below)
        ended = [above] if above.endswith(b"\n") or not above else [above + b"\n", above + b"\r\n"]
        if b"# uptake: start" not in above:
            assert hiding() in [each + below for each in ended]

    check()


THEIRS = {"type": "command", "command": "./lint.sh // not a comment"}
SETTINGS = {"model": "é", "hooks": {"Stop": [{"hooks": [THEIRS]}], "Other": [{"matcher": "/*", "hooks": []}]}}
GROUP = {"hooks": [{"type": "command", "command": hook_command("claude")}]}


def without_empty(document):
    hooks = {event: groups for event, groups in (document.get("hooks") or {}).items() if groups}
    return json.dumps(document | {"hooks": hooks}, sort_keys=True)


@pytest.mark.parametrize("folder", [".claude", ".gemini"])
def test_our_hooks_come_and_go_and_other_settings_stay(tmp_path, folder):
    path = tmp_path / folder / "settings.json"
    path.parent.mkdir()
    comments = st.sampled_from(["// note, } \n", '/* note " ] */', "\r\n", "/* note\n*/ ", " "])

    def with_hooks(wanted):
        path.write_bytes(HookSettings(path).with_hooks(wanted) or b"")
        return path.read_bytes()

    @given(
        mutated([SETTINGS]), st.lists(st.tuples(st.integers(0), comments), max_size=4 * (folder == ".gemini"))
    )
    def check(document, notes):
        lines = json.dumps(document, indent=1).splitlines(keepends=True)
        for at, note in notes:
            lines.insert(at % (len(lines) + 1), note)
        path.write_bytes("".join(lines).encode())
        try:
            once = with_hooks({"Stop": GROUP, "SessionStart": GROUP})
        except UptakeError:
            assume(False)
        assert HookSettings(path).commands().keys() == {"Stop", "SessionStart"}
        assert with_hooks({"Stop": GROUP, "SessionStart": GROUP}) == once
        assert with_hooks({}).count(b" note") == "".join(lines).count(" note")
        assert without_empty(HookSettings(path).document) == without_empty(document)

    check()


@given(mutated([SETTINGS]), mutated([SETTINGS]), json_values, st.sampled_from([None, 2]))
def test_commented_json_can_be_changed_to_any_document(old, new, added, indent):
    new["added"] = added
    text = commented_json.changed(f"// first\n{json.dumps(old, indent=indent)} /* last */", new, "  ")
    assert json.dumps(json.loads(commented_json.blanked(text)), sort_keys=True) == json.dumps(
        new, sort_keys=True
    )
    assert text.startswith("// first\n") and text.endswith("/* last */")
